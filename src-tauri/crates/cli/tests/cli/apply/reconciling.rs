//! Reconciliation of applied targets after a change, and how commands report it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;

use super::{build_arguments, create_apply_sandbox, snapshot_tree};
use crate::support::pluck_field;

const HOOK: &str = "hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: echo pulled\n";

#[test]
fn reports_updated_projects_and_fails_when_a_file_cannot_be_written() {
    let sandbox = create_apply_sandbox();
    sandbox.run_ok(&build_arguments("apply", "codex"));
    assert!(sandbox.run_for_stderr(&["detach", "Web", "spare"]).contains("Updated the applied files in"));
    sandbox.run_shell("chmod 444 app/AGENTS.md");
    sandbox.write_skill("src/first", "", "Version two.");
    assert!(sandbox.run_err(&["update", "first"]).contains("AGENTS.md is read-only"));
    assert_eq!(sandbox.run_and_pluck(&["applied"], "status"), ["stale"]);
    assert_eq!(sandbox.run_for_stderr(&["assistant", "create", "Unrelated"]), "");
}

#[test]
fn skips_targets_after_an_unrelated_change() {
    let sandbox = create_apply_sandbox();
    sandbox.run_ok(&build_arguments("apply", "codex"));
    for arguments in [&["new", "unrelated"][..], &["assistant", "create", "Other"], &["attach", "Other", "first"]] {
        assert!(
            sandbox.run_with_wrapper(&["strace", "-f", "-e", "trace=%file", "-o", "trace"], arguments).status.success()
        );
        let trace = sandbox.read_file("trace");
        assert!(trace.contains("kitbag.db") && !trace.contains(sandbox.root.join("app").to_str().unwrap()));
    }
}

#[test]
fn retains_the_applied_files_of_an_unreadable_skill() {
    let scripts = [
        "mv home/.kitbag/skills unavailable",
        "rm -r home/.kitbag/skills/served",
        ": > home/.kitbag/skills/served/SKILL.md",
        "ln -s /outside home/.kitbag/skills/served/link",
    ];
    for script in scripts {
        let sandbox = create_apply_sandbox();
        sandbox.install_skill("served", "mcpConfig:\n  command: server\n", "Body of served.");
        sandbox.run_ok(&["attach", "Web", "served"]);
        sandbox.run_ok(&build_arguments("apply", "claude-code"));
        sandbox.run_ok(&["add", "spare", "--tool", "codex", "--project", "app"]);
        let before = snapshot_tree(&sandbox.root.join("app"));
        sandbox.run_shell(script);
        let warnings = sandbox.run_for_stderr(&["assistant", "edit", "Web", "--name", "Web"]);
        assert!(warnings.contains("served keeps its last applied version"), "{script}: {warnings}");
        assert_eq!(snapshot_tree(&sandbox.root.join("app")), before, "{script}");
        assert_eq!(sandbox.run_and_pluck(&["applied"], "status"), ["stale", "stale"]);
    }
}

#[test]
fn withholds_an_unapproved_hook() {
    let sandbox = create_apply_sandbox();
    sandbox.run_ok(&build_arguments("apply", "claude-code"));
    sandbox.write_skill("home/.kitbag/skills/first", &format!("{HOOK}mcpConfig:\n  command: pulled\n"), "Also pulled.");
    sandbox.run_err(&["detach", "Web", "second"]);
    assert!(snapshot_tree(&sandbox.root.join("app")).values().all(|content| !content.contains("pulled")));
    assert!(!sandbox.root.join("app/.claude/skills/second").exists());
    assert!(sandbox.run_err(&["add", "first", "--tool", "codex"]).contains("not approved"));
    assert!(!sandbox.home.join(".agents/skills/first").exists());

    assert!(sandbox.run_ok(&build_arguments("apply", "claude-code")).contains("echo pulled"));
    assert!(sandbox.read_file("app/.claude/skills/first/SKILL.md").contains("echo pulled"));
    sandbox.run_ok(&["add", "first", "--tool", "codex"]);
}

#[test]
fn restores_targets_only_for_a_restored_skill() {
    let sandbox = create_apply_sandbox();
    let copy = sandbox.home.join(".agents/skills/spare");
    sandbox.run_ok(&["add", "spare", "--tool", "codex"]);
    sandbox.run_ok(&["remove", "spare", "--yes"]);
    assert!(!copy.exists());
    sandbox.run_ok(&["restore", "spare"]);
    assert!(copy.exists());
    sandbox.run_ok(&["remove", "spare", "--yes"]);
    sandbox.run_ok(&["new", "spare"]);
    sandbox.run_ok(&["trash", "--empty", "--yes"]);
    assert!(!copy.exists());
    assert_eq!(sandbox.run_json(&["applied"]), json!([]));
}

#[test]
fn retains_edits_saved_during_staging() {
    let sandbox = create_apply_sandbox();
    sandbox.run_ok(&build_arguments("apply", "codex"));
    sandbox.write_skill("src/first", "", "Version two.");
    // Staging starts after planning, and its first flush is delayed for long enough to save the edits.
    let wrapper = ["strace", "-f", "-qq", "-o", "/dev/null", "--inject=fsync:delay_enter=100000"];
    let is_staging = || {
        let mut entries = fs::read_dir(sandbox.root.join("app/.agents")).unwrap().flatten();
        entries.any(|entry| entry.file_name().to_string_lossy().starts_with(".kitbag-staging"))
    };
    let output = std::thread::scope(|scope| {
        let update = scope.spawn(|| sandbox.run_with_wrapper(&wrapper, &["update", "first"]));
        while !is_staging() && !update.is_finished() {
            std::thread::yield_now();
        }
        sandbox.run_shell("echo Edit | tee -a app/AGENTS.md app/.agents/skills/first/SKILL.md >/dev/null");
        update.join().unwrap()
    });
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    assert!(sandbox.read_file("app/.agents/skills/first/SKILL.md").ends_with("Edit\n"));
    sandbox.run_ok(&["detach", "Web", "spare"]);
    let instructions = sandbox.read_file("app/AGENTS.md");
    assert!(instructions.ends_with("Edit\n") && instructions.contains("Version two."));
}

#[test]
fn completes_an_interrupted_reconciliation_on_the_next_command() {
    let sandbox = create_apply_sandbox();
    sandbox.run_ok(&build_arguments("apply", "codex"));
    sandbox.write_skill("src/first", "", "Version two.");
    let lock = fs::File::open(sandbox.home.join(".kitbag/signals/applied skills.lock")).unwrap();
    lock.lock().unwrap();
    let mut update = sandbox.build_command(&["update", "first"]).stdout(Stdio::null()).spawn().unwrap();
    while !sandbox.read_file("home/.kitbag/skills/first/SKILL.md").contains("two")
        && update.try_wait().unwrap().is_none()
    {
        std::thread::yield_now();
    }
    update.kill().unwrap();
    update.wait().unwrap();
    lock.unlock().unwrap();
    sandbox.run_ok(&["list"]);
    assert!(sandbox.read_file("app/.agents/skills/first/SKILL.md").contains("Version two."));
}

#[test]
fn treats_a_mode_change_as_a_change_on_either_side() {
    let sandbox = create_apply_sandbox();
    let copy = sandbox.root.join("app/.agents/skills/first/notes.md");
    let is_executable = || copy.metadata().unwrap().permissions().mode() & 0o100 != 0;
    sandbox.run_ok(&build_arguments("apply", "codex"));
    sandbox.run_shell("chmod +x home/.kitbag/skills/first/notes.md");
    sandbox.run_ok(&["detach", "Web", "spare"]);
    assert!(is_executable());
    sandbox.run_shell("chmod -x app/.agents/skills/first/notes.md");
    assert!(sandbox.run_for_stderr(&["detach", "Web", "first"]).contains("Updated"));
    assert!(!is_executable());
}

#[test]
fn reports_the_edited_copy_of_a_detached_skill_on_unapply() {
    let sandbox = create_apply_sandbox();
    sandbox.run_ok(&build_arguments("apply", "codex"));
    sandbox.write_file("app/.agents/skills/first/mine.md", "Mine.");
    sandbox.run_ok(&["detach", "Web", "first"]);
    assert!(sandbox.run_for_stderr(&build_arguments("unapply", "codex")).contains("skills/first was edited"));
    assert_eq!(sandbox.run_json(&["applied"]), json!([]));
}

#[test]
fn records_nothing_for_a_skill_that_was_not_written() {
    let sandbox = create_apply_sandbox();
    sandbox.write_skill("home/.claude/skills/first", "", "Mine.");
    let plan = sandbox.run_json(&["add", "first", "--tool", "claude-code,codex", "--keep-mine"]);
    assert_eq!(plan["applied_to"], json!(["Codex"]));
    assert_eq!(sandbox.run_and_pluck(&["applied"], "tool"), ["codex"]);
}

#[test]
fn shows_an_assistant_as_replaced_when_another_takes_its_instruction_file() {
    let sandbox = create_apply_sandbox();
    sandbox.run_ok(&["assistant", "create", "Other", "--persona", "You edit."]);
    sandbox.run_ok(&build_arguments("apply", "codex"));
    sandbox.run_ok(&["apply", "Other", "--tool", "opencode", "--project", "app", "--yes"]);
    assert_eq!(sandbox.run_and_pluck(&["applied"], "status"), ["replaced", "active"]);
}

#[test]
fn redacts_project_files_and_lists_each_replacement() {
    let sandbox = create_apply_sandbox();
    let secrets = ["sk-ant-api03-Fk3mQ9xT2bW7nR5cY8hL4d", "Jp6vN2sD9kQ4wZ7c", "Rt5mB8xK3nV6qL2y"];
    sandbox.write_file("src/keyed/config.yaml", format!("password: {}\n", secrets[1]));
    sandbox.install_skill("keyed", "", &format!("Call it with {}.", secrets[0]));
    sandbox.run_ok(&["attach", "Web", "keyed"]);
    sandbox.run_ok(&["assistant", "edit", "Web", "--persona", &format!("Send Authorization: Bearer {}", secrets[2])]);
    let plan = sandbox.run_json(&build_arguments("apply", "codex"));
    let paths = pluck_field(&plan["redactions"], "path");
    for path in ["AGENTS.md", ".agents/skills/keyed/SKILL.md", ".agents/skills/keyed/config.yaml"] {
        assert!(paths.contains(&path), "{path} is not in {paths:?}");
    }
    for (path, content) in snapshot_tree(&sandbox.root.join("app")) {
        assert!(secrets.iter().all(|secret| !content.contains(secret)), "{path:?}");
    }
}
