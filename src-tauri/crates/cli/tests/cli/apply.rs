mod clients;
mod moved;
mod pausing;
mod reconciling;
mod safety;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Sandbox, pluck_field};

/// Returns the content or symlink target of every entry below `root`, by path.
fn snapshot_tree(root: &Path) -> BTreeMap<PathBuf, String> {
    let mut entries = BTreeMap::new();
    for entry in fs::read_dir(root).unwrap().flatten() {
        let (path, kind) = (entry.path(), entry.file_type().unwrap());
        let content = if kind.is_file() {
            fs::read(&path).unwrap().escape_ascii().to_string()
        } else {
            format!("{:?}", fs::read_link(&path).ok())
        };
        entries.extend(if kind.is_dir() { snapshot_tree(&path) } else { BTreeMap::new() });
        entries.insert(path, content);
    }
    entries
}

/// Creates the assistant Web (`first` and `second` always on, `spare` on demand) and the empty project `app`.
fn create_apply_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_file("src/first/notes.md", "More.");
    for name in ["first", "second", "spare"] {
        sandbox.install_skill(name, "", &format!("Body of {name}."));
    }
    sandbox.run_ok(&["assistant", "create", "Web", "--persona", "You build sites."]);
    sandbox.run_ok(&["attach", "Web", "first", "second"]);
    sandbox.run_ok(&["attach", "Web", "spare", "--on-demand"]);
    fs::create_dir(sandbox.root.join("app")).unwrap();
    sandbox
}

fn build_arguments<'a>(command: &'a str, tool: &'a str) -> Vec<&'a str> {
    vec![command, "Web", "--tool", tool, "--project", "app", "--yes"]
}

#[track_caller]
fn assert_first_in_order(text: &str, parts: &[&str]) {
    let positions: Vec<_> = parts.iter().map(|part| text.find(part).unwrap_or_else(|| panic!("no {part}"))).collect();
    assert!(positions.is_sorted(), "{parts:?} are at {positions:?}");
}

#[test]
fn writes_nothing_before_approval() {
    let sandbox = create_apply_sandbox();
    assert!(sandbox.run_err(&["apply", "Web", "--tool", "codex", "--project", "app"]).contains("--yes"));
    let plan = sandbox.run_json(&["apply", "Web", "--tool", "codex", "--project", "app", "--dry-run"]);
    assert_eq!(pluck_field(&plan["changes"], "part"), ["skill", "instructions"]);
    assert_eq!(plan["changes"][0]["path"], ".agents/skills");
    assert_eq!(plan["changes"][0]["skills"], json!(["first", "second", "spare"]));
    assert!(plan["also_affects"].as_array().unwrap().contains(&json!("OpenCode")));
    assert!(snapshot_tree(&sandbox.root.join("app")).is_empty());
}

#[test]
fn restores_the_original_project_on_unapply() {
    let sandbox = create_apply_sandbox();
    sandbox.install_skill("served", "mcpConfig:\n  command: server\n  env:\n    API_KEY: hunter2\n", "Use it.");
    sandbox.run_ok(&["attach", "Web", "served"]);
    sandbox.write_file("app/docs/rules.md", b"\xef\xbb\xbf# Rules\r\nCaf\xe9, no final newline");
    std::os::unix::fs::symlink("docs/rules.md", sandbox.root.join("app/AGENTS.md")).unwrap();
    sandbox.write_file("app/.mcp.json", "{ \"mcpServers\" : {\"mine\":{\"command\":\"x\"}} }");
    let before = snapshot_tree(&sandbox.root.join("app"));

    sandbox.run_ok(&build_arguments("apply", "claude-code,codex,gemini-cli,opencode,cursor"));
    let rules = sandbox.read_file("app/.claude/rules/kitbag.md");
    assert_first_in_order(
        &rules,
        &["You build sites.", "`.claude/skills/first`", "Body of first.", "Body of second.", "**spare**"],
    );
    let servers: Value = serde_json::from_str(&sandbox.read_file("app/.mcp.json")).unwrap();
    assert_eq!(servers["mcpServers"]["served"]["env"]["API_KEY"], "${API_KEY}");
    assert!(sandbox.root.join("app/AGENTS.md").is_symlink());
    for (path, content) in snapshot_tree(&sandbox.root.join("app")) {
        assert!(!content.contains("hunter2") && !content.contains(sandbox.root.to_str().unwrap()), "{path:?}");
    }

    sandbox.run_ok(&["unapply", "Web", "--project", "app"]);
    assert_eq!(snapshot_tree(&sandbox.root.join("app")), before);
    assert_eq!(sandbox.run_json(&["applied"]), json!([]));
}

#[test]
fn restores_a_blank_mcp_file_and_reports_an_invalid_one() {
    let sandbox = create_apply_sandbox();
    sandbox.install_skill("served", "mcpConfig:\n  command: server\n", "Use it.");
    sandbox.run_ok(&["attach", "Web", "served"]);
    for blank in ["", "\n", "\u{feff}\r\n"] {
        sandbox.write_file("app/.mcp.json", blank);
        sandbox.run_ok(&build_arguments("apply", "claude-code"));
        let servers: Value = serde_json::from_str(&sandbox.read_file("app/.mcp.json")).unwrap();
        assert_eq!(servers["mcpServers"]["served"]["command"], "server");
        sandbox.run_ok(&build_arguments("unapply", "claude-code"));
        assert_eq!(sandbox.read_file("app/.mcp.json"), blank);
    }
    sandbox.write_file("app/.mcp.json", "{\n// Ours\n}");
    assert_first_in_order(
        &sandbox.run_err(&build_arguments("apply", "claude-code")),
        &[".mcp.json is not valid JSON", "line 2"],
    );
}

#[test]
fn reports_overlap_between_user_and_project_targets() {
    let sandbox = create_apply_sandbox();
    sandbox.run_ok(&["apply", "Web", "--tool", "claude-code", "--yes"]);
    sandbox.write_file("home/.claude/skills/second/mine.md", "Mine.");
    let plan = sandbox.run_ok(&build_arguments("apply", "claude-code"));
    assert!(plan.contains("also has Web applied for the user"), "{plan}");
    assert!(plan.contains("second instead of") && !plan.contains("first instead of"), "{plan}");
    sandbox.run_ok(&["unapply", "Web"]);
    assert_first_in_order(
        &sandbox.run_ok(&["unapply", "Web"]),
        &["not applied for the user", "It is applied in the project"],
    );
}

#[test]
fn reconciles_after_stack_and_library_changes() {
    let sandbox = create_apply_sandbox();
    sandbox.run_ok(&build_arguments("apply", "codex"));
    sandbox.run_ok(&["move", "Web", "second", "1"]);
    assert_first_in_order(&sandbox.read_file("app/AGENTS.md"), &["Body of second.", "Body of first."]);
    sandbox.write_skill("home/.kitbag/skills/first", "", "Edited.");
    sandbox.run_ok(&["disable", "Web", "second"]);
    assert!(!sandbox.root.join("app/.agents/skills/second").exists());
    assert!(sandbox.read_file("app/.agents/skills/first/SKILL.md").contains("Edited."));
    sandbox.run_ok(&["assistant", "remove", "Web", "--yes"]);
    assert!(snapshot_tree(&sandbox.root.join("app")).is_empty());
}

#[test]
fn replaces_the_assistant_and_retains_standalone_skills() {
    let sandbox = create_apply_sandbox();
    sandbox.run_ok(&["assistant", "create", "Other", "--persona", "You edit."]);
    sandbox.run_ok(&["attach", "Other", "second"]);
    sandbox.run_ok(&["add", "spare", "--tool", "claude-code"]);
    sandbox.run_ok(&["apply", "Web", "--tool", "claude-code", "--yes"]);
    sandbox.run_ok(&["apply", "Other", "--tool", "claude-code", "--yes"]);
    assert_eq!(sandbox.run_and_pluck(&["scan"], "name"), ["second", "spare"]);
    assert!(!sandbox.read_file("home/.claude/rules/kitbag.md").contains("You build sites."));
    sandbox.run_ok(&["unapply", "--tool", "claude-code"]);
    assert!(!sandbox.home.join(".claude").exists());
}

#[test]
fn retains_a_shared_directory_until_its_last_tool_is_unapplied() {
    let sandbox = create_apply_sandbox();
    sandbox.run_ok(&build_arguments("apply", "codex,opencode"));
    assert!(sandbox.run_ok(&build_arguments("unapply", "codex")).contains("stays applied to OpenCode"));
    assert!(sandbox.read_file("app/AGENTS.md").contains("Body of first."));
    sandbox.run_ok(&build_arguments("unapply", "opencode"));
    assert!(snapshot_tree(&sandbox.root.join("app")).is_empty());
}

#[test]
fn warns_when_codex_would_truncate_the_instructions() {
    let sandbox = create_apply_sandbox();
    sandbox.write_file("app/AGENTS.md", "A long line of rules.\n".repeat(1_500));
    assert!(sandbox.run_ok(&build_arguments("apply", "codex")).contains("Codex would cut AGENTS.md short"));
}

#[test]
fn references_the_instruction_file_that_a_new_one_shadows() {
    let sandbox = create_apply_sandbox();
    sandbox.write_file("app/CLAUDE.md", "House rule.\n");
    sandbox.run_ok(&build_arguments("apply", "opencode"));
    sandbox.run_ok(&["detach", "Web", "first"]);
    assert!(sandbox.read_file("app/AGENTS.md").contains("Read `CLAUDE.md` and follow it too."));
}

#[test]
fn lists_unreadable_skills_in_the_plan() {
    let sandbox = create_apply_sandbox();
    fs::remove_dir_all(sandbox.locate_skill("first")).unwrap();
    sandbox.write_file(sandbox.locate_skill("second").join("SKILL.md"), "");
    let plan = sandbox.run_ok(&build_arguments("apply", "codex"));
    assert_first_in_order(&plan, &["first is left out", "second is left out"]);
    assert!(!plan.contains("spare is left out"));
}

#[test]
fn lists_every_step_in_a_dry_run_of_add() {
    let sandbox = create_apply_sandbox();
    sandbox.write_skill("src/new", "", "Text.");
    let arguments = ["add", "./src/new", "--to", "Web", "--tool", "claude-code", "--dry-run"];
    let steps = "Would install new\nWould attach new to Web\nWould install new to Claude Code";
    assert_eq!(sandbox.run_ok(&arguments).trim_end(), steps);
    assert_eq!(pluck_field(&sandbox.run_json(&arguments), "status"), ["planned"]);
    assert!(!sandbox.locate_skill("new").exists() && !sandbox.home.join(".claude").exists());
}

#[test]
fn reports_attachments_and_warnings_after_add() {
    let sandbox = create_apply_sandbox();
    let output = sandbox.run_command(&["add", "tdd", "--to", "web"]);
    assert!(String::from_utf8(output.stderr).unwrap().contains("kitbag add kitbag:diagnose --to \"web\" --on-demand"));
    assert_first_in_order(
        &String::from_utf8(output.stdout).unwrap(),
        &["Attached tdd to Web", "see `kitbag conflicts"],
    );
    sandbox.run_ok(&["add", "kitbag:diagnose", "--to", "web", "--on-demand"]);
}
