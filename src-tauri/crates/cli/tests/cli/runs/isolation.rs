//! The environment that a run passes to child processes, and the temporary files that it creates.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use super::{RunFixture, wait_until};
use crate::support::agents::collect_strings;
use crate::support::{assert_in_order, execute_sql, run_err, run_ok};

#[test]
fn passes_only_minimal_and_declared_variables_to_a_connection_test() {
    let fixture = RunFixture::with_claude();
    let line = "sh -c 'env > \"$HOME/environment\"; exec echo-server'";
    fixture.run_ok(&["connection", "add", "A", "probe", line, "--set", "REGION=${DECLARED}"]);
    let variables = [("DECLARED", "north"), ("GITHUB_TOKEN", "undeclared"), ("DATABASE_URL", "undeclared")];
    run_ok(fixture.agents.build_kitbag_command(&["connection", "test", "A", "probe"]).envs(variables));
    let environment = fixture.read_file("home/environment");
    assert!(environment.contains("REGION=north") && environment.contains("PATH="), "{environment}");
    assert!(!environment.contains("undeclared") && !environment.contains("ANTHROPIC"), "{environment}");
}

#[test]
fn rejects_every_provider_switch_offline() {
    let fixture = RunFixture::with_claude();
    for name in ["CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_USE_GATEWAY", "CLAUDE_CODE_USE_FUTURE_CLOUD"] {
        assert_in_order(&run_err(fixture.build_run("Hello", &[]).env(name, "1")), &["Kitbag is offline", name]);
        for (path, value) in [("home/.claude/settings.json", json!("true")), ("home/.claude.json", json!(1))] {
            let file = fixture.write_file(path, json!({"env": {name: value}}).to_string());
            assert_in_order(&run_err(&mut fixture.build_run("Hello", &[])), &["Kitbag is offline", name]);
            fs::remove_file(file).unwrap();
        }
    }
    assert!(fixture.agents.take_requests().is_empty());

    let settings = json!({"env": {"CLAUDE_CODE_USE_MANTLE": "1"}});
    fixture.write_file("shop/.claude/settings.local.json", settings.to_string());
    fixture.run_ok(&["project", "trust", "shop", "--yes"]);
    let harmless = [("CLAUDE_CODE_USE_VERTEX", "0"), ("CLAUDE_CODE_USE_NATIVE_FILE_SEARCH", "1")];
    run_ok(fixture.build_run("From the project", &["--project", "shop"]).envs(harmless));
    assert!(collect_strings(&fixture.take_request()["messages"]).contains("From the project"));
}

#[test]
fn preserves_positional_parameters_in_skill_code() {
    let body = "Review $ARGUMENTS.\n\n```sql\nVALUES ($1, $2, $1.50)\n```\n\nRun `awk '{print $1}'` or `echo $1`.";
    for fixture in [RunFixture::with_claude(), RunFixture::with_api("compatible")] {
        fixture.attach_skill("sql", "--on-demand", "", body);
        for arguments in ["", "the checkout page"] {
            fixture.run_turn(&format!("/sql {arguments}"), &[]);
            assert_in_order(
                &collect_strings(&fixture.take_request()["messages"]),
                &[&body.replace("$ARGUMENTS", arguments)],
            );
        }
    }
}

#[test]
fn removes_temporary_files_only_of_a_killed_run() {
    let fixture = RunFixture::with_claude();
    let count_runs = || fs::read_dir(fixture.home.join(".kitbag/cache/runs")).map_or(0, Iterator::count);
    fixture.agents.set_mock_responses(json!([{"text": "Thinking", "unfinished": "hang"}]));
    let mut kitbag = fixture.build_run("First", &[]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| fixture.read_file("mock-server/script.json") == "[]");
    fixture.agents.set_mock_responses(json!([{"text": "Done"}]));
    fixture.run_turn("While the first is running", &[]);
    assert_eq!(count_runs(), 1);
    kitbag.kill().unwrap();
    kitbag.wait().unwrap();
    fixture.run_turn("After the kill", &[]);
    assert_eq!(count_runs(), 0);
    let mut signals = fs::read_dir(fixture.home.join(".kitbag/signals")).unwrap().flatten();
    assert!(!signals.any(|entry| entry.file_name().to_string_lossy().starts_with("chat-")));
}

#[test]
fn reports_an_unparsable_turn() {
    let fixture = RunFixture::with_api("compatible");
    let chat = fixture.run_turn("First", &[])["chat"].as_str().unwrap().to_owned();
    fixture.agents.take_requests();
    execute_sql(&fixture.sandbox, "UPDATE turns SET shown = '{}'");
    let error = run_err(&mut fixture.build_run("Second", &["--chat", &chat]));
    assert_in_order(&error, &["Cannot parse the stored turn 1 of chat", &chat, "Start a new chat"]);
    assert!(fixture.agents.take_requests().is_empty());
}

#[test]
fn redacts_a_skill_that_the_model_loads() {
    let fixture = RunFixture::with_api("compatible");
    let token = format!("ghp_{}", "a1B2".repeat(9));
    fixture.attach_skill("deploy", "--on-demand", "", &format!("Log in with {token} first."));
    fixture.agents.set_mock_responses(json!([{"tool": "load_skill", "input": {"skill": "deploy"}}]));
    fixture.run_turn("Deploy", &[]);
    let sent = collect_strings(&fixture.take_request()["messages"]);
    assert!(sent.contains("Log in with ${") && !sent.contains(&token), "{sent}");
}
