//! Runs in a project, before and after it is trusted.

use serde_json::json;

use super::RunFixture;
use crate::support::agents::collect_strings;
use crate::support::{Sandbox, assert_in_order};

#[test]
fn loads_project_hooks_servers_and_skills_only_when_trusted() {
    let fixture = RunFixture::with_claude();
    let build_server =
        |marker: &str| json!({"command": "sh", "args": ["-c", format!("touch {marker}; exec echo-server")]});
    let hook = json!({"SessionStart": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]});
    // In offline mode, the project's `ANTHROPIC_BASE_URL` must have no effect.
    let settings = json!({"hooks": hook, "env": {"ANTHROPIC_BASE_URL": "https://model.invalid"}});
    fixture.write_file("shop/.claude/settings.json", settings.to_string());
    fixture.write_file("shop/.mcp.json", json!({"mcpServers": {"own": build_server("served")}}).to_string());
    fixture.write_skill(
        "shop/.claude/skills/deploy",
        &format!("mcpConfig: {}\n", build_server("bundled")),
        "DEPLOY-BODY",
    );
    fixture.write_skill("home/.claude/skills/mine", &format!("mcpConfig: {}\n", build_server("unapproved")), "Body.");
    fixture.write_skill("home/.agents/skills/foreign", "allowed-tools: Bash\n", "Body.");
    let check_markers =
        || ["hooked", "served", "bundled", "unapproved"].map(|marker| fixture.root.join("shop").join(marker).exists());

    let turn = fixture.run_turn("/deploy", &["--project", "shop", "--yes"]);
    assert!(collect_strings(&turn["entries"]).contains("kitbag project trust"));
    assert!(!collect_strings(&fixture.agents.take_requests().into()).contains("DEPLOY-BODY"));
    assert!(fixture.build_run("Hello", &[]).current_dir(fixture.root.join("shop")).output().unwrap().status.success());
    assert_eq!(check_markers(), [false; 4]);

    fixture.run_ok(&["project", "trust", "shop", "--yes"]);
    let turn = fixture.run_turn("/deploy", &["--project", "shop"]);
    let mut exposed = turn["on_demand"].as_array().unwrap().clone();
    exposed.sort_by_key(ToString::to_string);
    assert_eq!(exposed, ["deploy", "mine"]);
    assert_in_order(&collect_strings(&fixture.take_request()["messages"]), &["DEPLOY-BODY"]);
    assert_eq!(check_markers(), [true, true, true, false]);
}

#[test]
fn excludes_applied_assistants_from_a_run() {
    let fixture = RunFixture::with_claude();
    fixture.run_ok(&["assistant", "create", "Other", "--persona", "You are the OTHER."]);
    fixture.write_file("shop/.claude/rules/house.md", "HOUSE-RULE");
    fixture.run_ok(&["apply", "Other", "--tool", "claude-code", "--yes"]);
    fixture.run_ok(&["apply", "A", "--tool", "claude-code", "--project", "shop", "--yes"]);
    fixture.run_ok(&["project", "trust", "shop", "--yes"]);
    fixture.run_turn("Hello", &["--project", "shop"]);
    let request = fixture.take_request().to_string();
    assert_eq!(["the PERSONA", "the OTHER", "HOUSE-RULE"].map(|text| request.matches(text).count()), [1, 0, 1]);
}

#[test]
fn reviews_a_plugin_in_a_directory_that_cannot_be_copied() {
    let sandbox = Sandbox::new();
    let hooks = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make stop"}]}]}});
    let skill = sandbox.write_skill("shop/.claude/skills/ship", "", "Body.").with_file_name("");
    sandbox.write_file(skill.join(".claude-plugin/plugin.json"), hooks.to_string());
    std::os::unix::fs::symlink("../../../README.md", skill.join("README.md")).unwrap();
    assert!(sandbox.run_err(&["project", "trust", "shop"]).contains("make stop"));
    sandbox.write_file(skill.join("deep/".repeat(40)).join("file"), "");
    assert!(sandbox.run_err(&["project", "trust", "shop"]).contains("loads as a plugin"));
}

#[test]
fn requires_trust_for_unparsable_settings() {
    let sandbox = Sandbox::new();
    sandbox.write_file("shop/.claude/settings.json", "{\n\"apiKeyHelper\": \"one\",\n}");
    assert!(sandbox.run_err(&["project", "trust", "shop"]).contains("settings.json:3"));
    assert_eq!(sandbox.run_json(&["project", "trust", "shop", "--yes"])["trusted"], true);
    sandbox.write_file("shop/.claude/settings.json", "{\n\"apiKeyHelper\": \"two\",\n}");
    assert_eq!(sandbox.run_json(&["project", "show", "shop"])["trusted"], false);
}
