use std::fs;
use std::os::unix::fs::symlink;
use std::process::Stdio;

use super::{build_arguments, create_apply_sandbox, snapshot_tree};

#[test]
fn preserves_unmanaged_skills_and_symlinks() {
    let sandbox = create_apply_sandbox();
    sandbox.write_skill("app/.agents/skills/first", "", "Mine.");
    sandbox.write_skill("app/linked", "", "Linked.");
    symlink("../../linked", sandbox.root.join("app/.agents/skills/second")).unwrap();
    let before = snapshot_tree(&sandbox.root.join("app"));

    let stderr = sandbox.run_err(&build_arguments("apply", "codex"));
    assert!(stderr.contains("first was not written by Kitbag") && stderr.contains("second is a link of yours"));
    assert!(sandbox.root.join("app/.agents/skills/spare").exists());
    sandbox.run_ok(&[build_arguments("apply", "codex"), vec!["--keep-mine"]].concat());
    sandbox.run_ok(&[build_arguments("apply", "codex"), vec!["--beside"]].concat());
    assert!(sandbox.read_file("app/.agents/skills/first-kitbag/SKILL.md").contains("name: first-kitbag\n"));
    assert!(sandbox.read_file("app/AGENTS.md").contains("`.agents/skills/first-kitbag`"));
    sandbox.run_ok(&build_arguments("unapply", "codex"));
    assert_eq!(snapshot_tree(&sandbox.root.join("app")), before);
}

#[test]
fn preserves_user_edits_to_applied_files() {
    let sandbox = create_apply_sandbox();
    sandbox.run_ok(&build_arguments("apply", "codex"));
    sandbox.write_file("app/.agents/skills/first/mine.md", "Mine.");
    let edited = sandbox.read_file("app/AGENTS.md").replace("sites", "shops");
    sandbox.write_file("app/AGENTS.md", &edited);
    sandbox.run_ok(&["detach", "Web", "first"]);
    assert!(sandbox.run_ok(&["applied"]).contains("AGENTS.md has a Kitbag block that was edited"));
    sandbox.run_ok(&build_arguments("unapply", "codex"));
    assert_eq!(
        (sandbox.read_file("app/.agents/skills/first/mine.md"), sandbox.read_file("app/AGENTS.md")),
        ("Mine.".into(), edited)
    );
    assert!(!sandbox.root.join("app/.agents/skills/second").exists());
}

#[test]
fn rejects_symlinks_that_leave_the_project() {
    let sandbox = create_apply_sandbox();
    sandbox.write_file("outside/profile", "Untouched.");
    symlink("../outside", sandbox.root.join("app/.agents")).unwrap();
    symlink("../outside/profile", sandbox.root.join("app/AGENTS.md")).unwrap();
    symlink("../outside/new", sandbox.root.join("app/GEMINI.md")).unwrap();
    let before = snapshot_tree(&sandbox.root.join("outside"));
    assert!(sandbox.run_err(&build_arguments("apply", "codex,gemini-cli")).contains("leads outside the project"));
    assert_eq!(snapshot_tree(&sandbox.root.join("outside")), before);
}

#[test]
fn rejects_a_tool_directory_that_resolves_to_the_library() {
    let sandbox = create_apply_sandbox();
    fs::create_dir(sandbox.home.join(".agents")).unwrap();
    symlink(sandbox.locate_skill(""), sandbox.home.join(".agents/skills")).unwrap();
    let before = snapshot_tree(&sandbox.locate_skill(""));
    assert!(sandbox.run_err(&["apply", "Web", "--tool", "codex", "--yes"]).contains("into Kitbag's library"));
    sandbox.run_ok(&["unapply", "Web"]);
    assert_eq!(snapshot_tree(&sandbox.locate_skill("")), before);
}

#[test]
fn recovers_from_a_kill_without_partial_skills() {
    let sandbox = create_apply_sandbox();
    for number in 0..300 {
        sandbox.write_file(format!("home/.kitbag/skills/first/part-{number}.md"), "Text.");
    }
    let mut child =
        sandbox.build_command(&build_arguments("apply", "claude-code,codex")).stdout(Stdio::null()).spawn().unwrap();
    while !sandbox.root.join("app/.agents").exists() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let count_files = || fs::read_dir(sandbox.root.join("app/.agents/skills/first")).map(Iterator::count).ok();
    assert!(matches!(count_files(), None | Some(302)));
    sandbox.run_ok(&["list"]);
    assert_eq!(count_files(), Some(302));
    sandbox.run_ok(&["unapply", "Web", "--project", "app"]);
    assert!(snapshot_tree(&sandbox.root.join("app")).is_empty());
}

#[test]
fn serializes_concurrent_applies() {
    let sandbox = create_apply_sandbox();
    let spawn_apply =
        |tool| sandbox.build_command(&build_arguments("apply", tool)).stdout(Stdio::null()).spawn().unwrap();
    for mut child in [spawn_apply("codex"), spawn_apply("opencode")] {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(sandbox.read_file("app/AGENTS.md").matches("Body of first.").count(), 1);
    assert_eq!(sandbox.run_json(&["applied"]).as_array().unwrap().len(), 2);
}
