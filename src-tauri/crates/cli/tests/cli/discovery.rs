use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::support::{Sandbox, pluck_field};

#[track_caller]
fn find_by_name<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|item| item["name"] == name).unwrap_or_else(|| panic!("no {name} in {list}"))
}

#[test]
fn finds_every_layout_once_and_reports_symlink_loops() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("home/.agents/skills/shared", "", "Text.");
    sandbox.write_skill("home/.cursor/skills/shared", "", "Text.");
    sandbox.write_file("home/.claude/skills/README.md", "# Not a skill");
    symlink("../../.agents/skills/shared", sandbox.home.join(".claude/skills/shared")).unwrap();
    symlink("..", sandbox.home.join(".claude/skills/up")).unwrap();
    sandbox.write_file("home/.jeikcode/skills/flat.md", "# Flat\n\nOne file.");
    sandbox.write_skill("home/.claude/plugins/cache/market/kit/1.0/skills/plugged", "", "Text.");
    sandbox.write_file("home/.claude/skills.sh", "touch ran\n# Skill: Scripted\n# Does things.\n");
    sandbox.write_file("home/.claude.json", r#"{"skillUsage":{"shared":{"usageCount":7}}}"#);
    sandbox.write_skill("elsewhere/group/added", "", "Text.");

    let skills = sandbox.run_json(&["scan", "--add-folder", "elsewhere"]);
    assert_eq!(pluck_field(&skills, "name"), ["shared", "flat", "added", "plugged", "Scripted"]);
    let shared = find_by_name(&skills, "shared");
    assert_eq!((shared["places"].as_array().unwrap().len(), &shared["uses"]), (3, &json!(7)));
    assert!(
        ["claude-code", "codex", "cursor"]
            .iter()
            .all(|tool| shared["tools"].as_array().unwrap().contains(&json!(tool)))
    );
    assert_eq!(find_by_name(&skills, "Scripted")["description"], "Does things.");
    assert!(sandbox.run_for_stderr(&["scan"]).contains("skills/up: this link loops"));
    assert!(!sandbox.root.join("ran").exists());

    sandbox.write_file("home/.jeikcode/skills/flat.md", "# Flat\n\nTwo file.");
    assert_eq!(find_by_name(&sandbox.run_json(&["scan"]), "flat")["description"], "Two file.");
}

#[test]
fn applies_a_directory_variable_only_to_its_tool() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("moved/skills/here", "", "Text.");
    let output =
        sandbox.build_command(&["scan", "--json"]).env("CLAUDE_CONFIG_DIR", sandbox.root.join("moved")).output();
    let skills: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    assert_eq!(find_by_name(&skills, "here")["tools"], json!(["claude-code"]));
}

#[test]
fn shadows_a_user_skill_unless_keep_both_is_set() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("home/.claude/skills/deploy", "", "The user's.");
    sandbox.write_skill("app/.claude/skills/deploy", "", "The project's.");
    sandbox.write_file("app/skills.sh", "# Skill: Lint\n");
    let skills = sandbox.run_json(&["scan", "--project", "app"]);
    assert_eq!(pluck_field(&skills, "scope"), ["user", "project", "project"]);
    assert_eq!((&skills[0]["shadowed"], &skills[1]["shadowed"]), (&json!(true), &json!(false)));
    assert!(
        sandbox
            .run_ok(&["prompt", "--project", "app"])
            .ends_with("\n\n- **deploy**: About deploy.\n- **lint**: Lint\n")
    );
    assert!(!sandbox.run_ok(&["prompt", "--project", "app", "--bodies"]).contains("The user's."));

    sandbox.run_ok(&["project", "edit", "app", "--keep-both", "true"]);
    let both = sandbox.run_ok(&["prompt", "--project", "app", "--bodies"]);
    assert!(both.find("The user's.").unwrap() < both.find("The project's.").unwrap());
}

#[test]
fn applies_the_loading_rules_of_each_tool() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("home/.claude/skills/deploy", "", "The user's.");
    sandbox.write_skill("app/.claude/skills/deploy", "", "The project's.");
    sandbox.write_file("app/.agents/skills/marked/SKILL.md", "\u{feff}---\nname: marked\ndescription: Marked.\n---\n");
    sandbox.write_skill("app/.agents/skills/packages", "", "Always use pnpm to install packages. Never use npm.");
    sandbox.write_file("app/AGENTS.md", "# Rules\n\nAlways use npm to install packages.\n");
    let scan_tool = |tool| sandbox.run_json(&["scan", "--project", "app", "--tool", tool]);
    let claude = scan_tool("claude-code");
    assert_eq!(pluck_field(&claude["skills"], "fate"), ["shadowed", "loaded"]);
    assert!(pluck_field(&claude["skills"], "path")[0].contains("/app/"));
    let codex = scan_tool("codex");
    assert_eq!(find_by_name(&codex["skills"], "marked")["reason"], "the file starts with a byte order mark");
    assert_eq!(codex["conflicts"][0]["skills"], json!(["AGENTS.md", "packages"]));
    assert_eq!(find_by_name(&scan_tool("gemini-cli")["skills"], "marked")["fate"], "loaded");
}

#[test]
fn copies_an_adopted_skill_and_detects_its_upstream() {
    let sandbox = Sandbox::new();
    let original = sandbox.write_skill("home/.agents/skills/review", "", "Text.");
    let entry = json!({"source": "owner/repo", "sourceType": "github", "skillPath": "skills/review/SKILL.md"});
    sandbox.write_file("home/.agents/.skill-lock.json", json!({"version": 3, "skills": {"review": entry}}).to_string());
    sandbox.write_file("home/.claude/skills/flat.md", "# Flat\n\nOne file.");
    sandbox.write_skill("home/.claude/skills/eager", "allowed-tools: Bash\n", "Text.");
    sandbox.run_ok(&["adopt", original.to_str().unwrap(), "~/.claude/skills/flat.md"]);
    assert!(sandbox.run_err(&["adopt", "~/.claude/skills/eager"]).contains("--yes"));
    let library = sandbox.run_json(&["list"]);
    assert_eq!(pluck_field(&library, "name"), ["flat", "review"]);
    assert_eq!(find_by_name(&library, "review")["source"], "owner/repo");
    assert_eq!(sandbox.read_file(original), sandbox.read_file(sandbox.locate_skill("review").join("SKILL.md")));
}

#[test]
fn suggests_skills_for_detected_or_configured_technologies() {
    let sandbox = Sandbox::new();
    sandbox.write_file("app/package.json", "\u{feff}{\"dependencies\": {\"react\": \"19\"}}");
    sandbox.write_file("src/kit/SKILL.md", "---\nname: kit\ndescription: Write a Vue component.\n---\nText.");
    sandbox.run_ok(&["add", "./src/kit"]);
    let skills = sandbox.run_json(&["suggest", "--project", "app", "--limit", "0"]);
    assert_eq!(
        (&skills[0]["name"], &skills[0]["reason"]),
        (&json!("react-components"), &json!("This project uses React"))
    );
    assert!(!pluck_field(&skills, "name").contains(&"kit"));
    sandbox.run_ok(&["project", "edit", "app", "--stack", "vue"]);
    assert_eq!(sandbox.run_json(&["suggest", "--project", "app"])[0]["name"], "kit");
}

#[test]
fn revokes_trust_when_capabilities_change() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("app/.claude/skills/status", "", "Now: !`git status`");
    assert!(sandbox.run_err(&["project", "trust", "app"]).contains("git status"));
    assert_eq!(sandbox.run_json(&["project", "trust", "app", "--yes"])["trusted"], true);
    sandbox.write_skill("app/.claude/skills/status", "", "More words.\n\nNow: !`git status`");
    assert_eq!(sandbox.run_json(&["project", "show", "app"])["trusted"], true);
    sandbox.write_file("app/.claude/settings.json", r#"{"hooks": {"Stop": [{"command": "make"}]}}"#);
    assert_eq!(sandbox.run_json(&["project", "show", "app"])["trusted"], false);
}
