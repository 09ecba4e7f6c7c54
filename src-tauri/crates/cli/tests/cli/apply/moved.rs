use std::fs;

use super::{build_arguments, create_apply_sandbox, snapshot_tree};
use crate::support::Sandbox;

/// Applies Web to `tools` in the project `old`, then renames the directory to `app`.
fn apply_and_move(sandbox: &Sandbox, tools: &str) {
    fs::rename(sandbox.root.join("app"), sandbox.root.join("old")).unwrap();
    sandbox.run_ok(&["apply", "Web", "--tool", tools, "--project", "old", "--yes"]);
    fs::rename(sandbox.root.join("old"), sandbox.root.join("app")).unwrap();
}

#[test]
fn adopts_applied_files_in_a_moved_project() {
    let sandbox = create_apply_sandbox();
    sandbox.install_skill("served", "mcpConfig:\n  command: server\n", "Use it.");
    sandbox.run_ok(&["attach", "Web", "served"]);
    sandbox.write_file("app/GEMINI.md", "No final newline");
    sandbox.write_file("app/CLAUDE.md", "House rule.\n");
    let before = snapshot_tree(&sandbox.root.join("app"));
    let tools = "claude-code,gemini-cli,opencode";
    apply_and_move(&sandbox, tools);

    assert!(sandbox.run_for_stderr(&["unapply", "Web", "--project", "app"]).contains("AGENTS.md has a Kitbag block"));
    assert!(sandbox.run_ok(&build_arguments("apply", tools)).contains("AGENTS.md has this block already"));
    sandbox.run_ok(&["detach", "Web", "first"]);
    assert!(!sandbox.read_file("app/AGENTS.md").contains("Body of first."));
    assert!(!sandbox.root.join("app/.agents/skills/first").exists());
    sandbox.run_ok(&["unapply", "Web", "--project", "app"]);
    assert_eq!(snapshot_tree(&sandbox.root.join("app")), before);
}

#[test]
fn adopts_a_block_without_a_database_record() {
    let sandbox = create_apply_sandbox();
    sandbox.write_file("app/AGENTS.md", "House rule.\n");
    apply_and_move(&sandbox, "codex");
    sandbox.run_ok(&["unapply", "Web", "--project", "old", "--forget"]);
    sandbox.run_ok(&build_arguments("apply", "codex"));
    sandbox.run_ok(&build_arguments("unapply", "codex"));
    assert_eq!(sandbox.read_file("app/AGENTS.md"), "House rule.\n");
    assert!(!sandbox.root.join("app/.agents/skills/first").exists());
}

#[test]
fn retains_and_reports_an_adopted_original_on_unapply() {
    let sandbox = create_apply_sandbox();
    let text = "---\nname: own\ndescription: \"Use when testing.\"\n---\nMine.\n";
    sandbox.write_file("app/.agents/skills/own/SKILL.md", text);
    sandbox.run_ok(&["adopt", "app/.agents/skills/own"]);
    sandbox.run_ok(&["attach", "Web", "own"]);
    apply_and_move(&sandbox, "codex");
    sandbox.run_ok(&build_arguments("apply", "codex"));
    assert!(
        sandbox
            .run_for_stderr(&build_arguments("unapply", "codex"))
            .contains("skills/own was not written here by Kitbag")
    );
    assert_eq!(sandbox.read_file("app/.agents/skills/own/SKILL.md"), text);
    assert!(!sandbox.root.join("app/.agents/skills/first").exists());
}

#[test]
fn reconciles_a_clone_after_a_pull_and_an_import() {
    let (author, teammate) = (create_apply_sandbox(), Sandbox::new());
    author.install_skill("served", "mcpConfig:\n  command: server\n", "Use it.");
    author.run_ok(&["attach", "Web", "served"]);
    author.run_ok(&build_arguments("apply", "claude-code"));
    author.run_ok(&["export", "Web", "--out", "web.kitbag.toml"]);
    teammate.run_ok(&["import", author.root.to_str().unwrap(), "--yes"]);
    fs::create_dir(teammate.root.join("app")).unwrap();
    teammate.run_ok(&build_arguments("apply", "claude-code"));

    author.write_skill("home/.kitbag/skills/served", "mcpConfig:\n  command: newer\n", "Use it more.");
    author.run_ok(&["approve", "served", "--yes"]);
    author.install_skill("later", "", "Body of later.");
    author.run_ok(&["attach", "Web", "later"]);
    author.run_ok(&["export", "Web", "--out", "app"]);
    teammate.run_shell(&format!("rm -r app && cp -r {:?} app", author.root.join("app")));
    teammate.run_ok(&["import", "app", "--yes"]);

    teammate.run_ok(&["detach", "Web", "served", "later"]);
    assert!(!teammate.read_file("app/.claude/rules/kitbag.md").contains("Body of later."));
    teammate.run_ok(&build_arguments("unapply", "claude-code"));
    assert_eq!(
        Vec::from_iter(snapshot_tree(&teammate.root.join("app")).into_keys()),
        [teammate.root.join("app/web.kitbag.toml")]
    );
}
