//! Checks the model requests that the real Claude Code sends.

use std::fs;

use kitbag_domain::invocation::fill_arguments;
use serde_json::json;

use super::RunFixture;
use crate::support::agents::collect_strings;
use crate::support::{assert_in_order, pluck_field, run_err, run_ok};

#[test]
fn sends_the_persona_and_current_stack_in_order() {
    let fixture = RunFixture::with_claude();
    for name in ["one", "two", "muted"] {
        fixture.attach_skill(name, "--always", "", &format!("BODY-{name}"));
    }
    fixture.run_ok(&["disable", "A", "muted"]);
    fixture.agents.set_mock_responses(json!([{"text": "First answer."}]));
    assert_eq!(run_ok(&mut fixture.build_run("First question.", &[])), "First answer.\n");
    let request = fixture.take_request();
    assert_in_order(&collect_strings(&request["system"]), &["You are the PERSONA.", "BODY-one", "BODY-two"]);
    assert!(!collect_strings(&request).contains("BODY-muted") && !collect_strings(&request).contains("About muted"));

    fixture.run_ok(&["move", "A", "two", "1"]);
    fs::write(fixture.locate_skill("one").join("SKILL.md"), "EDITED-one").unwrap();
    let turn = fixture.run_turn("Second question.", &["--continue"]);
    let request = fixture.take_request();
    assert_in_order(&collect_strings(&request["system"]), &["BODY-two", "EDITED-one"]);
    assert_in_order(&collect_strings(&request["messages"]), &["First question.", "First answer.", "Second question."]);
    assert_eq!((&turn["number"], &turn["in_prompt"]), (&json!(1), &json!(["two", "one"])));
    let separate_turn = fixture.run_turn("A new chat.", &[]);
    let get_cost = |turn: &serde_json::Value| turn["usage"]["cost"].as_f64().unwrap();
    assert!((get_cost(&turn) - get_cost(&separate_turn)).abs() < 1e-9, "the cost is the turn's, not the session's");
    assert_eq!(turn["usage"]["input_tokens"], 100);
}

#[test]
fn appends_decisions_to_a_200_kb_prompt() {
    let fixture = RunFixture::with_claude();
    fixture.attach_skill("long", "--always", "", &format!("{}THE-END", "A line of filler text.\n".repeat(9000)));
    fixture.attach_skill("uses-npm", "--always", "", "Always use npm to install packages.");
    fixture.attach_skill("uses-pnpm", "--always", "", "Always use pnpm to install packages, never npm.");
    let conflicts = fixture.run_json(&["conflicts", "A"]);
    fixture.run_ok(&["settle", "A", pluck_field(&conflicts, "id")[0], "--follow", "uses-npm"]);
    fixture.run_turn("Hello", &[]);
    let system = collect_strings(&fixture.take_request()["system"]);
    assert!(system.len() > 200_000);
    assert_in_order(&system, &["THE-END", "## Decisions", "Follow uses-npm", "Disregard uses-pnpm"]);
}

#[test]
fn retains_client_instructions_without_a_persona_or_on_request() {
    let fixture = RunFixture::with_claude();
    let capture_system_prompt = || {
        fixture.run_turn("Hello", &[]);
        collect_strings(&fixture.take_request()["system"])
    };
    let replaced = capture_system_prompt();
    fixture.edit_assistant(&["--keep-tool-instructions", "true", "--model", "haiku"]);
    let retained = capture_system_prompt();
    assert!(retained.len() > replaced.len() + 1000 && retained.contains("You are the PERSONA."));
    fixture.edit_assistant(&["--keep-tool-instructions", "false", "--persona", ""]);
    assert!(capture_system_prompt().len() > replaced.len() + 1000);
    assert!(fixture.run_turn("Hello", &[])["model"].as_str().unwrap().contains("haiku"));
}

#[test]
fn loads_an_on_demand_skill_only_when_invoked() {
    let fixture = RunFixture::with_claude();
    fixture.write_file("src/guide/notes/more.md", "SUPPORTING-TEXT");
    fixture.attach_skill("guide", "--on-demand", "allowed-tools: Read\n", "GUIDE-BODY for $0");
    fixture.write_file("home/.claude/skills/guide/SKILL.md", "---\ndescription: NOT-ATTACHED\n---\nOther.");
    let first = fixture.run_turn("Hello", &[]);
    let sent = collect_strings(&fixture.take_request());
    assert!(
        sent.contains("kitbag:guide: About guide.") && !sent.contains("GUIDE-BODY") && !sent.contains("NOT-ATTACHED")
    );

    let chat = first["chat"].as_str().unwrap();
    let linked = fixture.home.join(format!(".kitbag/cache/runs/{chat}/kitbag/skills/guide/notes/more.md"));
    let build_read_call = |file| json!({"tool": "Read", "input": {"file_path": file}});
    fixture.agents.set_mock_responses(json!([{"tool": "Skill", "input": {"skill": "kitbag:guide", "args": "model"}}]));
    assert_eq!(fixture.run_turn("Use it", &["--continue"])["invoked"], json!(["guide"]));
    assert!(collect_strings(&fixture.take_request()).contains("GUIDE-BODY for model"));
    for file in [linked.clone(), fixture.locate_skill("guide").join("notes/more.md")] {
        fixture.agents.set_mock_responses(json!([build_read_call(file)]));
        let call = fixture.run_turn("Read on", &["--continue"])["entries"][0].take();
        assert!(call["permission"].is_null() && collect_strings(&call["output"]).contains("SUPPORTING-TEXT"), "{call}");
    }
    assert!(!linked.exists());

    assert_eq!(fixture.run_turn("/guide user", &[])["invoked"], json!(["guide"]));
    assert!(collect_strings(&fixture.take_request()).contains("GUIDE-BODY for user"));
}

#[test]
fn substitutes_arguments_identically_to_the_client() {
    let fixture = RunFixture::with_claude();
    let body = r#"<all $ARGUMENTS; $0, $1, $2; $ARGUMENTS[1] $ARGUMENTS[9] $9 $01 $1x; $from-$to $other $from[0] ${from};
\$1 \\$1 \$from \$x; $1.50 $1,000 $1. $1[; awk -F: '{print $1, $0}' awk '$1 > 3' '{print $1}'>"#;
    fixture.attach_skill("fill", "--on-demand", "arguments: [from, to]\n", body);
    for arguments in ["", r#"one "two words" $0"#, "it's #5", r#"a\ b '' C:\dir"#] {
        fixture.run_turn(&format!("/fill {arguments}"), &[]);
        assert_in_order(
            &collect_strings(&fixture.take_request()["messages"]),
            &[&fill_arguments(body, &["from", "to"], arguments)],
        );
    }
}

#[test]
fn runs_a_tool_only_when_allowed() {
    let fixture = RunFixture::with_claude();
    let run_touch = |file: &str, arguments: &[&str]| {
        fixture.agents.set_mock_responses(json!([{"tool": "Bash", "input": {"command": format!("touch {file}")}}]));
        let call = fixture.run_turn("Go", arguments)["entries"][0].take();
        assert_eq!(call["summary"], format!("touch {file}"));
        (call["permission"].clone(), fixture.root.join(file).exists())
    };
    assert_eq!(run_touch("denied", &[]), (json!("denied"), false));
    assert_eq!(run_touch("approved", &["--yes"]), (json!("allowed"), true));
    fixture.edit_assistant(&["--allow-tool", "Bash(touch *)"]);
    assert_eq!(run_touch("listed", &[]), (json!(null), true));
}

#[test]
fn uses_the_login_in_user_settings_without_modifying_them() {
    let fixture = RunFixture::with_claude();
    let settings = json!({"env": {"ANTHROPIC_API_KEY": "key-from-settings", "ANTHROPIC_BASE_URL": fixture.agents.url}});
    fixture.write_file("home/.claude/settings.json", settings.to_string());
    run_ok(fixture.build_run("Hello", &[]).env_remove("ANTHROPIC_API_KEY").env_remove("ANTHROPIC_BASE_URL"));
    assert_eq!(fixture.agents.take_requests()[0]["key"], "key-from-settings");
    assert_eq!(fixture.read_file("home/.claude/settings.json"), settings.to_string());
}

#[test]
fn resumes_a_chat_after_the_client_deletes_its_session() {
    let fixture = RunFixture::with_claude();
    fixture.attach_skill("guide", "--on-demand", "", "GUIDE-BODY $0");
    let private = fixture.write_file("private.txt", "PRIVATE-TEXT");
    fixture.agents.set_mock_responses(json!([{"text": format!("First answer, see @{}", private.display())}]));
    fixture.run_turn("First question.", &[]);
    fs::remove_dir_all(fixture.home.join(".claude/projects")).unwrap();
    assert_eq!(fixture.run_turn("/guide again", &["--continue"])["invoked"], json!(["guide"]));
    let sent = collect_strings(&fixture.take_request()["messages"]);
    assert_in_order(&sent, &["First question.", "First answer", "GUIDE-BODY again"]);
    assert!(!sent.contains("PRIVATE-TEXT"));
}

#[test]
fn handles_slash_commands_locally_and_rejects_a_muted_skill() {
    let fixture = RunFixture::with_claude();
    fixture.attach_skill("first", "--always", "", "Body.");
    fixture.attach_skill("later", "--on-demand", "", "Body.");
    fixture.attach_skill("quiet", "--always", "", "Body.");
    fixture.run_ok(&["disable", "A", "quiet"]);
    for command in ["/skills", "/reload"] {
        assert_in_order(
            &run_ok(&mut fixture.build_run(command, &[])),
            &["/first", "On demand", "/later", "`quiet` is muted"],
        );
    }
    assert!(run_err(&mut fixture.build_run("/quiet now", &[])).contains("quiet is muted"));
    assert!(fixture.agents.take_requests().is_empty());
}

#[test]
fn grants_permissions_for_paths_with_special_characters() {
    let fixture = RunFixture::with_claude();
    let home = fixture.root.join("my (odd) [home]*");
    let run_kitbag = |arguments: &[&str]| {
        run_ok(fixture.agents.build_kitbag_command(arguments).env("KITBAG_HOME", &home).current_dir(&fixture.home))
    };
    let skill = fixture.write_skill("src/审查", "", "REVIEW-BODY $0");
    fixture.write_file("src/审查/notes.md", "SUPPORTING-TEXT");
    fixture.write_file("extra, too/notes.md", "EXTRA-TEXT");
    run_kitbag(&["assistant", "create", "B", "--folder", "../extra, too"]);
    run_kitbag(&["add", skill.to_str().unwrap(), "--to", "B", "--yes"]);
    let files = [home.join("skills/审查/notes.md"), fixture.root.join("extra, too/notes.md")];
    fixture.agents.set_mock_responses(json!(files.map(|file| json!({"tool": "Read", "input": {"file_path": file}}))));
    run_kitbag(&["run", "B", "-p", "/审查 now"]);
    assert_in_order(
        &collect_strings(&fixture.take_request()["messages"]),
        &["REVIEW-BODY now", "SUPPORTING-TEXT", "EXTRA-TEXT"],
    );
}
