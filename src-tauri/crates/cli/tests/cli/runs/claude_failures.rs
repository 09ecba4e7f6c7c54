//! Claude Code errors: a missing binary, rejected requests and orphaned processes.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use super::{RunFixture, wait_until};
use crate::support::{assert_in_order, pluck_field, run_err};

#[test]
fn includes_a_hint_in_each_client_error_and_stores_the_message() {
    let fixture = RunFixture::with_claude();
    assert_in_order(
        &run_err(fixture.build_run("Logged out", &[]).env_remove("ANTHROPIC_API_KEY")),
        &["Not logged in", "type /login"],
    );
    for (status, hint) in [(401, "/login"), (429, "Wait a minute")] {
        fixture.agents.set_mock_responses(json!([{"status": status, "repeat": true}]));
        assert_in_order(&run_err(&mut fixture.build_run("Refused", &[])), &[&status.to_string(), hint]);
    }
    fixture.agents.set_mock_responses(json!([{"text": "Half an", "unfinished": "cut", "repeat": true}]));
    assert_in_order(&run_err(&mut fixture.build_run("Cut", &[])), &["Claude Code failed", "send the message again"]);
    fs::remove_file(fixture.agents.bin.join("claude")).unwrap();
    assert_in_order(&run_err(&mut fixture.build_run("Missing", &[])), &["not found", "npm install"]);
    let broken = run_err(fixture.build_run("Broken", &[]).env("KITBAG_CLAUDE", fixture.agents.bin.join("node")));
    assert_in_order(&broken, &["ended without an answer", "bad option", "claude update"]);
    let chats = fixture.run_json(&["chats", "A"]);
    assert_eq!(pluck_field(&chats, "title"), ["Broken", "Missing", "Cut", "Refused", "Refused", "Logged out"]);
}

#[test]
fn fails_when_the_client_rejects_a_skill() {
    let fixture = RunFixture::with_claude();
    fixture.attach_skill("shell", "--on-demand", "", "!`touch made`");
    assert_in_order(
        &run_err(&mut fixture.build_run("/shell", &[])),
        &["did not load shell", "touch made", "allowed tools"],
    );
}

#[test]
fn starts_the_client_offline_only_for_a_loopback_url() {
    let fixture = RunFixture::with_claude();
    let assert_offline_error =
        |command: &mut std::process::Command| assert!(run_err(command).contains("Kitbag is offline"));
    assert_offline_error(fixture.build_run("Hello", &[]).env_remove("ANTHROPIC_BASE_URL"));
    assert_offline_error(fixture.build_run("Hello", &[]).env("CLAUDE_CODE_USE_BEDROCK", "1"));
    fixture.write_file("home/.claude/settings.json", r#"{"env": {"ANTHROPIC_BASE_URL": "https://model.invalid"}}"#);
    assert_offline_error(&mut fixture.build_run("Hello", &[]));
    fixture.edit_assistant(&["--base-url", &fixture.agents.url]);
    assert!(run_err(&mut fixture.build_run("Hello", &[])).contains("takes no base URL"));
    assert!(fixture.agents.take_requests().is_empty());
}

#[test]
fn terminates_all_descendants_even_when_killed() {
    let fixture = RunFixture::with_claude();
    let server_command = "sh -c 'trap \"\" TERM; sleep 600 & exec echo-server'";
    fixture.run_ok(&["connection", "add", "A", "lingering", server_command]);
    // Every descendant of the run inherits `HOME`, which identifies it in `/proc`.
    let home_entry = format!("HOME={}\0", fixture.home.display());
    let list_descendants = || -> Vec<String> {
        let read = |path: std::path::PathBuf| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
        let processes = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        processes
            .filter(|path| read(path.join("environ")).contains(&home_entry))
            .map(|path| read(path.join("cmdline")))
            .collect()
    };
    fixture.run_turn("Hello", &[]);
    wait_until(|| list_descendants().is_empty());

    fixture.agents.set_mock_responses(json!([{"tool": "Bash", "input": {"command": "sleep 500"}}]));
    let mut kitbag = fixture.build_run("Go", &["--yes"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| list_descendants().iter().any(|line| line == "sleep\x00500\0"));
    assert!(run_err(&mut fixture.build_run("Meanwhile", &["--continue"])).contains("still answering"));
    kitbag.kill().unwrap();
    kitbag.wait().unwrap();
    wait_until(|| list_descendants().is_empty());
    assert_eq!(fixture.run_turn("Again", &["--continue"])["number"], 1);
}
