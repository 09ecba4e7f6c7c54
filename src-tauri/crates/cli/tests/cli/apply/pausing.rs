//! A target is reconciled only while its recorded files exist.

use std::fs;

use super::{build_arguments, create_apply_sandbox, snapshot_tree};
use crate::support::Sandbox;

const GIT: &str = "git -C app -c user.name=test -c user.email=test@example.com";

fn list_statuses(sandbox: &Sandbox) -> Vec<String> {
    sandbox.run_and_pluck(&["applied"], "status")
}

#[test]
fn pauses_whenever_the_recorded_files_are_absent() {
    let scripts = [
        format!("{GIT} add -A && {GIT} commit -qm apply && {GIT} checkout -q release"),
        format!("{GIT} stash -qu"),
        "mv app unmounted && mkdir app".to_owned(),
        format!("rm -rf app && mkdir app && {GIT} init -q && echo Other > app/AGENTS.md"),
        "rm -r app/.agents/skills/spare".to_owned(),
    ];
    for script in scripts {
        let sandbox = create_apply_sandbox();
        sandbox.write_file("app/AGENTS.md", "House rule.\n");
        sandbox
            .run_shell(&format!("{GIT} init -q && {GIT} add -A && {GIT} commit -qm initial && {GIT} branch release"));
        sandbox.run_ok(&build_arguments("apply", "codex"));
        sandbox.run_shell(&script);
        let before = snapshot_tree(&sandbox.root.join("app"));
        assert_eq!(list_statuses(&sandbox), ["paused"], "{script}");
        let output = sandbox.run_command(&["detach", "Web", "first"]);
        assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("Paused"), "{output:?}");
        assert_eq!(snapshot_tree(&sandbox.root.join("app")), before, "{script}");

        sandbox.run_ok(&build_arguments("apply", "codex"));
        assert_eq!(list_statuses(&sandbox), ["active"], "{script}");
        assert!(sandbox.read_file("app/AGENTS.md").contains("Body of second."));
    }
}

#[test]
fn does_not_restore_a_removed_assistant_into_another_branch() {
    let sandbox = create_apply_sandbox();
    sandbox.run_shell(&format!("{GIT} init -q && {GIT} commit -qm initial --allow-empty"));
    sandbox.run_ok(&build_arguments("apply", "codex"));
    sandbox.run_ok(&["assistant", "remove", "Web", "--yes"]);
    sandbox.run_shell(&format!("{GIT} checkout -qb release"));
    sandbox.run_ok(&["assistant", "restore", "Web"]);
    assert!(!sandbox.root.join("app/AGENTS.md").exists());
    assert_eq!(list_statuses(&sandbox), ["paused"]);
}

#[test]
fn writes_nothing_when_unapplying_a_paused_target() {
    let sandbox = create_apply_sandbox();
    sandbox.run_ok(&build_arguments("apply", "codex,claude-code"));
    sandbox.run_shell("mv app unmounted && mkdir app");
    assert!(sandbox.run_ok(&build_arguments("unapply", "codex")).contains("It was paused"));
    assert!(snapshot_tree(&sandbox.root.join("app")).is_empty());
    assert_eq!(list_statuses(&sandbox), ["paused"]);
}

#[test]
fn retains_records_of_a_missing_directory_until_deleted() {
    let sandbox = create_apply_sandbox();
    sandbox.run_ok(&build_arguments("apply", "codex,claude-code"));
    fs::rename(sandbox.root.join("app"), sandbox.root.join("renamed")).unwrap();
    assert!(sandbox.run_err(&build_arguments("unapply", "codex")).contains("app is missing"));
    assert_eq!(list_statuses(&sandbox), ["paused", "paused"]);
    sandbox.run_ok(&[build_arguments("unapply", "codex"), vec!["--forget"]].concat());
    assert_eq!(sandbox.run_and_pluck(&["applied"], "tool"), ["claude-code"]);
}

#[test]
fn isolates_a_copied_home_from_the_original_targets() {
    let mut sandbox = create_apply_sandbox();
    sandbox.run_ok(&["apply", "Web", "--tool", "claude-code", "--yes"]);
    sandbox.run_ok(&build_arguments("apply", "codex"));
    sandbox.run_shell("cp -a home copy");
    let originals = [sandbox.root.join("app"), sandbox.home.clone()];
    let before = originals.each_ref().map(|root| snapshot_tree(root));
    sandbox.home = sandbox.root.join("copy");

    sandbox.run_ok(&["detach", "Web", "first"]);
    assert_eq!(list_statuses(&sandbox), ["paused", "paused"]);
    sandbox.run_ok(&["apply", "Web", "--tool", "claude-code", "--yes"]);
    assert!(!sandbox.home.join(".claude/skills/first").exists());
    sandbox.run_ok(&["unapply", "Web"]);
    assert!(!sandbox.home.join(".claude/skills/second").exists());
    assert_eq!(originals.each_ref().map(|root| snapshot_tree(root)), before);
}

#[test]
fn follows_into_a_new_branch_only_while_its_files_are_as_recorded() {
    let sandbox = create_apply_sandbox();
    sandbox.run_shell(&format!("{GIT} init -q"));
    sandbox.run_ok(&build_arguments("apply", "codex"));
    sandbox.run_shell(&format!("{GIT} add -A && {GIT} commit -qm first && {GIT} branch old && {GIT} checkout -qb new"));
    sandbox.run_ok(&["assistant", "edit", "Web", "--persona", "You build shops."]);
    assert!(sandbox.read_file("app/AGENTS.md").contains("You build shops."));

    sandbox.run_shell(&format!("{GIT} commit -qam second && {GIT} checkout -q old"));
    sandbox.run_ok(&["detach", "Web", "first"]);
    assert!(sandbox.run_err(&["add", "first", "--tool", "claude-code", "--project", "app"]).contains("is paused"));
    sandbox.run_shell(&format!("test -z \"$({GIT} status --porcelain)\""));
}

#[test]
fn drops_the_targets_of_a_deleted_directory_when_its_name_is_reused() {
    let sandbox = create_apply_sandbox();
    sandbox.run_ok(&["add", "spare", "--tool", "codex"]);
    fs::remove_dir_all(sandbox.locate_skill("spare")).unwrap();
    sandbox.run_ok(&["new", "spare"]);
    assert!(sandbox.read_file("home/.agents/skills/spare/SKILL.md").contains("Body of spare."));
    assert!(list_statuses(&sandbox).is_empty());
}
