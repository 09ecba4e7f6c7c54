//! A capability requires approval unless an approved install, an approved update or the editor added it.

use kitbag_engine::ErrorCode;
use kitbag_engine::library::{ApproveSkill, InstalledName, SaveSkillFile, SkillDraft, SkillPath};

use super::edit_skill;
use crate::support::{Sandbox, open_engine, pluck_field};

/// Returns the text of each unapproved capability of the skill `name`.
fn list_pending_texts(sandbox: &Sandbox, name: &str) -> Vec<String> {
    let pending = sandbox.run_json(&["approve", name, "--dry-run"]);
    let reviews = pending.as_array().unwrap().iter().flat_map(|skill| pluck_field(&skill["review"], "text"));
    reviews.map(str::to_owned).collect()
}

#[track_caller]
fn assert_pending(sandbox: &Sandbox, name: &str, expected: &[&str]) {
    let pending = list_pending_texts(sandbox, name);
    let is_match =
        pending.len() == expected.len() && pending.iter().zip(expected).all(|(text, part)| text.contains(part));
    assert!(is_match, "expected {expected:?}, got {pending:?}");
}

fn save_in_editor(sandbox: &Sandbox, old: &str, new: &str) {
    let (engine, name, path) = (open_engine(sandbox), "demo".to_owned(), "SKILL.md".to_owned());
    let file = engine.open_skill_file(SkillPath { name: name.clone(), path: path.clone() }).unwrap();
    let draft = SkillDraft { name, path, text: file.text.unwrap().replace(old, new), version: file.version };
    engine.save_skill_file(SaveSkillFile { draft, as_utf8: None }).unwrap();
}

#[test]
fn requires_approval_for_an_external_capability() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "!`echo installed`\nEnd");
    sandbox.run_ok(&["new", "created", "--instructions", "!`echo typed`"]);
    assert_eq!(sandbox.run_and_pluck(&["approve", "--dry-run"], "name"), [""; 0]);

    edit_skill(&sandbox, "demo", "End", "!`echo pulled`");
    sandbox.write_skill("home/.kitbag/skills/cloned", "", "!`echo cloned`");
    assert!(sandbox.run_err(&["approve", "demo"]).contains("echo pulled"));
    assert_pending(&sandbox, "demo", &["echo pulled"]);
    assert_eq!(sandbox.run_and_pluck(&["approve", "--yes"], "name"), ["cloned", "demo"]);
    assert_pending(&sandbox, "demo", &[]);
}

#[test]
fn requires_approval_for_a_changed_script_only_if_it_can_run() {
    let sandbox = Sandbox::new();
    for (name, body, expected) in [("demo", "!`sh run.sh`", &["run.sh"][..]), ("text", "Text", &[])] {
        sandbox.write_file(format!("src/{name}/run.sh"), "echo first");
        sandbox.install_skill(name, "", body);
        sandbox.write_file(sandbox.locate_skill(name).join("run.sh"), "echo second");
        assert_pending(&sandbox, name, expected);
    }
}

#[test]
fn approves_only_capabilities_added_by_an_editor_save() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "Start\nEnd");
    edit_skill(&sandbox, "demo", "Start", "!`echo pulled`");
    save_in_editor(&sandbox, "End", "!`echo typed`");
    assert_pending(&sandbox, "demo", &["echo pulled"]);
    save_in_editor(&sandbox, "echo pulled", "echo pulled twice");
    assert_pending(&sandbox, "demo", &["echo pulled twice"]);
}

#[test]
fn approves_only_capabilities_added_by_an_update() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "!`echo installed`\n\nMiddle\n\nEnd");
    edit_skill(&sandbox, "demo", "Middle", "!`echo pulled`");
    sandbox.write_skill("src/demo", "", "!`echo installed`\n\n!`echo pulled`\n\nEnd");
    sandbox.run_ok(&["update"]);
    assert_pending(&sandbox, "demo", &["echo pulled"]);
    sandbox.write_skill("src/demo", "", "!`echo installed`\n\n!`echo pulled`\n\n!`echo updated`");
    sandbox.run_ok(&["update", "--yes"]);
    assert_pending(&sandbox, "demo", &["echo pulled"]);
}

#[test]
fn retains_approvals_and_adds_none_on_restore() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "!`echo first`");
    sandbox.write_skill("src/demo", "", "!`echo second`");
    sandbox.run_ok(&["update", "--yes"]);
    edit_skill(&sandbox, "demo", "About", "!`echo pulled` About");
    sandbox.run_ok(&["restore", "demo"]);
    assert_pending(&sandbox, "demo", &[]);
    sandbox.run_ok(&["restore", "demo"]);
    assert_pending(&sandbox, "demo", &["echo pulled"]);

    sandbox.run_ok(&["remove", "demo"]);
    sandbox.write_skill("home/.kitbag/skills/demo", "", "!`echo second`");
    assert_pending(&sandbox, "demo", &["echo second"]);
    sandbox.run_ok(&["restore", "demo", "--as", "renamed"]);
    assert_pending(&sandbox, "renamed", &["echo pulled"]);
}

#[test]
fn rejects_approval_if_files_changed_after_the_review() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("home/.kitbag/skills/demo", "", "!`echo reviewed`");
    let engine = open_engine(&sandbox);
    let hash = engine.get_pending_approval(InstalledName { name: "demo".into() }).unwrap().hash;
    edit_skill(&sandbox, "demo", "reviewed", "replaced");
    assert_eq!(
        engine.approve_skill(ApproveSkill { name: "demo".into(), hash }).unwrap_err().code,
        ErrorCode::HashMismatch
    );
    assert_pending(&sandbox, "demo", &["echo replaced"]);
}

#[test]
fn requires_approval_for_a_changed_file_that_a_script_sources() {
    let sandbox = Sandbox::new();
    for (path, text) in [("run.sh", ". lib/helper"), ("lib/helper", "echo first"), ("notes.md", "First")] {
        sandbox.write_file(format!("src/demo/{path}"), text);
    }
    sandbox.install_skill("demo", "", "!`sh run.sh`");
    assert_pending(&sandbox, "demo", &[]);
    sandbox.write_file("src/demo/notes.md", "Second");
    sandbox.run_ok(&["update"]);
    assert_pending(&sandbox, "demo", &[]);

    sandbox.write_file("src/demo/lib/helper", "echo updated");
    sandbox.run_err(&["update"]);
    let helper_path = sandbox.locate_skill("demo").join("lib/helper");
    assert_eq!(sandbox.read_file(&helper_path), "echo first");
    sandbox.run_ok(&["update", "--yes"]);
    assert_pending(&sandbox, "demo", &[]);
    sandbox.write_file(&helper_path, "echo pulled");
    assert_pending(&sandbox, "demo", &["lib/helper"]);
}

#[test]
fn requires_approval_for_a_plugin_export_only() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "End");
    sandbox.create_assistant("Web", &["demo"]);
    sandbox.write_skill("home/.kitbag/skills/demo", "mcpConfig: {command: pulled-server}\n", "End");
    let export_arguments = ["export", "Web", "--format", "claude-plugin", "--out", "plugin"];
    let stderr = sandbox.run_err(&export_arguments);
    assert!(stderr.contains("starts a server") && stderr.contains("kitbag approve demo"), "{stderr}");
    assert!(!sandbox.root.join("plugin").exists());
    sandbox.run_ok(&["export", "Web", "--out", "web.kitbag.toml"]);
    sandbox.run_ok(&["export", "demo", "--out", "demo.zip"]);

    sandbox.run_ok(&["approve", "demo", "--yes"]);
    sandbox.run_ok(&export_arguments);
    assert!(sandbox.read_file("plugin/.mcp.json").contains("pulled-server"));
}
