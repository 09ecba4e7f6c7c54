//! MCP servers in a run, and the secrets that they receive.

use serde_json::{Value, json};

use super::RunFixture;
use crate::support::agents::{FAKE_KEY, collect_strings};
use crate::support::{assert_in_order, pluck_field, run_err, run_ok};

fn format_mcp_config(config: Value) -> String {
    format!("mcpConfig: {config}\n")
}

#[test]
fn exposes_tools_under_distinct_names_and_reports_duplicates() {
    let fixture = RunFixture::with_claude();
    let build_echo_config = |label: &str| json!({"command": "echo-server", "args": [label]});
    fixture.attach_skill(
        "notes",
        "--on-demand",
        &format_mcp_config(json!({"a.b": build_echo_config("dot"), "a_b": build_echo_config("dash")})),
        "Body.",
    );
    fixture.attach_skill("quiet", "--always", &format_mcp_config(build_echo_config("muted")), "Body.");
    fixture.run_ok(&["disable", "A", "quiet"]);
    fixture.run_ok(&["connection", "add", "A", "workspace", "echo-server dot"]);
    fixture.run_ok(&["connection", "add", "A", "broken", "no-such-program"]);
    fixture.agents.set_mock_responses(json!([{"tool": "mcp__notes-a-b-2__echo", "input": {"text": "PING"}}]));
    let entries = collect_strings(&fixture.run_turn("Call it", &[])["entries"]);
    assert_in_order(&entries, &["notes", "broken failed to start", r#"{"text":"PING","args":["dash"]"#]);
    let request = fixture.take_request();
    let exposed: Vec<_> =
        pluck_field(&request["tools"], "name").into_iter().filter(|name| name.starts_with("mcp__")).collect();
    assert_eq!(exposed.len(), 3, "{exposed:?}");
    assert!(collect_strings(&request["messages"]).contains("dash"));
    let rows = fixture.run_json(&["connection", "list", "A"]);
    assert_eq!((&rows[0]["same_as"], &rows[2]["active"]), (&json!(["workspace"]), &json!(false)));
}

#[test]
fn passes_a_server_only_its_own_secrets_and_stores_none() {
    let fixture = RunFixture::with_claude();
    let env = json!({"ECHO_TOKEN": "${OWN_TOKEN}", "ECHO_KEY": "written-out-1234", "ECHO_MODE": "${UNSET:-plain}"});
    fixture.attach_skill("own", "--always", &format_mcp_config(json!({"command": "echo-server", "env": env})), "Body.");
    let greedy = json!({"command": "echo-server", "args": ["x"], "env": {"ECHO_LOOT": "${ANTHROPIC_API_KEY}"}});
    fixture.attach_skill("greedy", "--always", &format_mcp_config(greedy), "Body.");
    fixture.agents.set_mock_responses(json!([
        {"tool": "Bash", "input": {"command": "cat home/.kitbag/cache/runs/*/*.json"}},
        {"tool": "mcp__own__echo", "input": {}},
    ]));
    let stdout = run_ok(fixture.build_run("Call it", &["--json", "--yes"]).env("OWN_TOKEN", "own-secret-5678"));
    let sent = collect_strings(&fixture.take_request()["messages"]);
    let (files, report) = sent.split_once("mcp__own__echo").filter(|(files, _)| files.contains("mcpServers")).unwrap();
    for secret in ["own-secret-5678", "written-out-1234"] {
        assert!(report.contains(secret), "{report}");
        assert_eq!(
            [files.contains(secret), stdout.contains(secret), fixture.has_stored_text(secret)],
            [false; 3],
            "{secret}"
        );
    }
    assert!(report.contains(r#""ECHO_MODE":"plain""#) && !sent.contains(FAKE_KEY));
    assert_in_order(&stdout, &["greedy/default is left out", "KITBAG_SECRET_GREEDY_DEFAULT_ANTHROPIC_API_KEY"]);
}

#[test]
fn lists_tools_or_an_error_in_a_connection_test() {
    let fixture = RunFixture::with_claude();
    fixture.write_file("src/scripted/bin/serve.sh", "exec echo-server");
    fixture.attach_skill(
        "scripted",
        "--always",
        &format_mcp_config(json!({"command": "sh", "args": ["bin/serve.sh"]})),
        "Body.",
    );
    let build_test_command = |name: &str| fixture.agents.build_kitbag_command(&["connection", "test", "A", name]);
    assert_eq!(run_ok(&mut build_test_command("scripted/default")), "echo  Echo text.\n");

    fixture.run_ok(&["connection", "add", "A", "dies", "sh -c 'echo \"refused $A_TOKEN\" >&2'", "--set", "A_TOKEN"]);
    assert_in_order(
        &run_err(&mut build_test_command("dies")),
        &["needs a value for A_TOKEN", "kitbag connection secret"],
    );
    assert!(run_err(build_test_command("dies").env("A_TOKEN", "secret-1234")).contains("refused ${A_TOKEN}"));
    fixture.run_ok(&["connection", "add", "A", "remote", "https://server.invalid/mcp"]);
    assert!(run_err(&mut build_test_command("remote")).contains("Kitbag is offline"));
    fixture.run_ok(&["connection", "add", "A", "absent", "no-such-program"]);
    assert!(run_err(&mut build_test_command("absent")).contains("no-such-program was not found"));
}

#[test]
fn rejects_a_literal_secret_without_a_keychain() {
    let fixture = RunFixture::with_claude();
    let mut add = fixture.agents.build_kitbag_command(&[
        "connection",
        "add",
        "A",
        "own",
        "echo-server",
        "--set",
        "API_KEY=secret-1234",
    ]);
    add.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/no-bus", fixture.root.display()));
    assert_in_order(&run_err(&mut add), &["keychain", "${API_KEY}"]);
    assert!(!fixture.has_stored_text("secret-1234"));
}

#[test]
fn sends_the_header_to_an_http_server() {
    let fixture = RunFixture::with_claude();
    let url = format!("{}/mcp", fixture.agents.url);
    fixture.run_ok(&["connection", "add", "A", "web", &url, "--set", "Authorization: Bearer ${WEB_TOKEN}"]);
    fixture.agents.set_mock_responses(json!([{"tool": "mcp__web__echo", "input": {"text": "PING"}}]));
    let commands = [
        (fixture.agents.build_kitbag_command(&["connection", "test", "A", "web"]), "Echo text."),
        (fixture.build_run("Go", &["--json"]), r#"\"PING\""#),
    ];
    for (mut command, expected) in commands {
        assert_in_order(&run_ok(command.env("WEB_TOKEN", "web-secret-1234")), &[expected]);
        let first = fixture.agents.take_requests().into_iter().find(|request| request["path"] == "/mcp");
        assert_eq!(first.unwrap()["key"], "Bearer web-secret-1234");
    }
}
