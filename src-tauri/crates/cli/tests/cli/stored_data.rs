//! Data stored by the first release must load completely and stay usable. See `fixtures/format-v1/README.md`.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use kitbag_engine::library::InstalledName;
use kitbag_engine::runs::ChatReference;
use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, execute_sql, open_engine, pluck_field};

const FIXTURE_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-v1/root");
const ORIGINAL_ROOT: &str = "/tmp/kitbag-fixture";
const COLUMNS_WITH_PATHS: [(&str, &[&str]); 6] = [
    ("settings", &["value"]),
    ("sources", &["link", "account"]),
    ("origins", &["place", "origin"]),
    ("chats", &["folder"]),
    ("projects", &["path"]),
    ("applied", &["project", "ledger"]),
];

/// Copies the fixture into a sandbox, as if the release had written it there.
fn load_fixture() -> Sandbox {
    let sandbox = Sandbox::new();
    let root = sandbox.root.display();
    sandbox.run_shell(&format!(
        "cp -a '{FIXTURE_DIRECTORY}/.' . && git -c init.defaultBranch=main -c advice.detachedHead=false clone -q plugin.bundle plugin &&
        grep -rlI {ORIGINAL_ROOT} . | xargs sed -i 's|{ORIGINAL_ROOT}|{root}|g'"
    ));
    let rewrite_rule = format!("[url \"file://{root}/plugin\"]\ninsteadOf = https://git.invalid/boat.git\n");
    sandbox.write_file("home/.gitconfig", rewrite_rule);
    let mut statements = String::new();
    for (table, names) in COLUMNS_WITH_PATHS {
        for name in names {
            statements += &format!("UPDATE {table} SET {name} = replace({name}, '{ORIGINAL_ROOT}', '{root}');");
        }
    }
    execute_sql(&sandbox, &statements);
    sandbox
}

#[track_caller]
fn find_item<'a>(list: &'a Value, field: &str, value: &str) -> &'a Value {
    let item = list.as_array().unwrap().iter().find(|item| item[field] == value);
    item.unwrap_or_else(|| panic!("no item has {field} = {value}: {list}"))
}

#[track_caller]
fn assert_fields(actual: &Value, expected: &Value) {
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&actual[field], value, "field {field} of {actual}");
    }
}

/// Compares each conflict that the release had decided with the present one of the same id.
#[track_caller]
fn assert_decisions_retained(sandbox: &Sandbox, is_included: impl Fn(&Value) -> bool) {
    let released: Vec<Value> = serde_json::from_str(&sandbox.read_file("conflicts.json")).unwrap();
    let decided: Vec<_> = released.iter().filter(|conflict| !conflict["decision"].is_null()).collect();
    assert_eq!(decided.len(), 8);
    let conflicts = sandbox.run_json(&["conflicts", "Web", "--all"]);
    for conflict in decided.into_iter().filter(|conflict| is_included(conflict)) {
        let expected = json!({"kind": conflict["kind"], "decision": conflict["decision"]});
        assert_fields(find_item(&conflicts, "id", conflict["id"].as_str().unwrap()), &expected);
    }
    assert_contains(&sandbox.run_ok(&["prompt", "Web"]), "Follow packages");
}

#[test]
fn retains_conflict_decisions() {
    assert_decisions_retained(&load_fixture(), |_| true);
}

#[test]
fn merges_an_edited_skill_against_its_stored_base() {
    let sandbox = load_fixture();
    let skills = sandbox.run_json(&["list"]);
    let modified = skills.as_array().unwrap().iter().filter(|skill| skill["modified"] == true);
    assert_eq!(modified.map(|skill| &skill["name"]).collect::<Vec<_>>(), ["notes"]);
    assert_fields(find_item(&skills, "name", "notes"), &json!({"source": "kit", "standing": "current"}));
    assert_eq!(find_item(&skills, "name", "sails")["pinned"], true);

    sandbox.write_file("kit/notes/SKILL.md", sandbox.read_file("kit/notes/SKILL.md").replace("Version 2", "Version 3"));
    sandbox.run_ok(&["update", "notes"]);
    let directory = sandbox.locate_skill("notes");
    assert_contains(
        &sandbox.read_file(directory.join("SKILL.md")),
        "My first line.\n\nSecond line.\n\nThird line.\n\nVersion 3",
    );
    assert!(directory.join("alias.sh").is_symlink());
    assert_ne!(fs::metadata(directory.join("list.sh")).unwrap().permissions().mode() & 0o100, 0);
}

#[test]
fn restores_the_trash_and_previous_versions() {
    let sandbox = load_fixture();
    let trash = sandbox.run_json(&["trash"]);
    assert_eq!(pluck_field(&trash, "name"), ["Former", "retired"]);
    sandbox.run_ok(&["assistant", "restore", "Former"]);
    assert_contains(&sandbox.run_ok(&["prompt", "Former"]), "You were removed.");
    sandbox.run_ok(&["restore", "retired"]);
    assert_contains(&sandbox.run_ok(&["prompt", "Web"]), "**retired**: Is no longer needed.");
    assert_fields(
        find_item(&sandbox.run_json(&["list"]), "name", "retired"),
        &json!({"source": "kit", "modified": false}),
    );

    assert_eq!(sandbox.run_and_pluck(&["versions", "notes"], "reason"), ["updated"]);
    sandbox.run_ok(&["restore", "notes"]);
    assert_contains(&sandbox.read_file(sandbox.locate_skill("notes").join("SKILL.md")), "Version 1.");
}

#[test]
fn rolls_back_an_interrupted_removal() {
    let sandbox = load_fixture();
    sandbox.run_shell("cp -a interrupted/. home/.kitbag");
    // The release records the removal in the database before it moves the directory.
    execute_sql(&sandbox, "DELETE FROM attachments WHERE skill = 'haiku'; DELETE FROM origins WHERE name = 'haiku'");
    assert_eq!(find_item(&sandbox.run_json(&["list"]), "name", "haiku")["source"], "kit");
    assert_eq!(sandbox.run_json(&["assistant", "show", "Web"])["stack"][5]["name"], "haiku");
}

#[test]
fn loads_a_chat_and_a_draft() {
    let sandbox = load_fixture();
    let chats = sandbox.run_json(&["chats", "Web"]);
    assert_eq!(pluck_field(&chats, "title"), ["Take a note."]);
    let engine = open_engine(&sandbox);
    let chat = json!(engine.view_chat(ChatReference { chat: pluck_field(&chats, "id")[0].to_owned() }).unwrap());
    let turn = &chat["turns"][0];
    assert_fields(turn, &json!({"message": "Take a note.", "state": "done", "on_demand": ["notes"]}));
    assert_eq!(pluck_field(&turn["entries"], "kind"), ["notice", "tool", "text"]);
    assert_fields(&turn["entries"][1], &json!({"name": "load_skill", "failed": false}));
    assert_eq!(turn["entries"][2]["text"], "Noted.");

    let drafts = json!(engine.list_drafts(InstalledName { name: "notes".to_owned() }).unwrap());
    assert_fields(&drafts[0], &json!({"path": "ideas.md", "text": "Unsaved text."}));
}

#[test]
fn retains_settings_connections_and_projects() {
    let sandbox = load_fixture();
    let engine = open_engine(&sandbox);
    assert_eq!(
        json!(engine.get_settings().unwrap().preferences),
        json!({"offline": true, "theme": "dark", "budget": {"listing_characters": 7000, "prompt_tokens": 90}})
    );
    assert_eq!(engine.list_scan_directories().unwrap(), [sandbox.root.join("plugin").display().to_string()]);
    assert_fields(
        &json!(engine.find_assistant("Web").unwrap().settings),
        &json!({"provider": "compatible", "model": "sonnet", "keep_tool_instructions": true, "allowed_tools": ["Read"]}),
    );
    let connections = sandbox.run_json(&["connection", "list", "Web"]);
    assert_eq!(find_item(&connections, "name", "helpdesk")["line"], "ticket-server");
    assert_contains(&find_item(&connections, "name", "wiki").to_string(), r#""found_in":"keychain""#);

    let project = sandbox.run_json(&["project", "show", "shop"]);
    assert_fields(&project, &json!({"trusted": true, "keep_both": true, "corrected": true}));
    assert_eq!(pluck_field(&project["technologies"], "name"), ["React", "PostgreSQL"]);
}

#[test]
fn retains_source_states_and_sync_results() {
    let sandbox = load_fixture();
    let sources = sandbox.run_json(&["source", "list"]);
    let kit = find_item(&sources, "name", "kit");
    assert_fields(kit, &json!({"state": "ready", "skills": 10}));
    assert_eq!(pluck_field(&kit["left_out"], "path"), ["empty/SKILL.md", "template/SKILL.md"]);
    assert_eq!(pluck_field(&kit["problems"], "kind"), ["empty"]);
    assert_eq!(pluck_field(&find_item(&sources, "name", "market")["skipped"], "name"), ["tool"]);
    assert_eq!(find_item(&sources, "name", "openai/skills")["state"], "disabled");
    assert!(!pluck_field(&sources, "name").contains(&"anthropics/skills"));
}

#[test]
fn updates_and_removes_applied_files() {
    let sandbox = load_fixture();
    let applied = sandbox.run_json(&["applied"]);
    for (tool, name) in [("claude-code", "Web"), ("codex", "Web"), ("gemini-cli", "gate")] {
        assert_fields(find_item(&applied, "tool", tool), &json!({"name": name, "held_back": []}));
    }
    sandbox.run_ok(&["assistant", "edit", "Web", "--persona", "You build shops."]);
    assert_contains(&sandbox.read_file("shop/AGENTS.md"), "You build shops.");
    assert_contains(&sandbox.read_file("shop/.claude/rules/kitbag.md"), "## Skill: gate-kitbag");
    assert!(sandbox.root.join("shop/.claude/skills/notes/list.sh").exists());

    sandbox.run_ok(&["unapply", "Web", "--project", "shop"]);
    sandbox.run_ok(&["unapply", "--skill", "gate", "--tool", "gemini-cli"]);
    sandbox.run_shell("find shop home/.gemini ! -type d 2>/dev/null | LC_ALL=C sort >remaining");
    let expected = ["shop/.claude/skills/deploy/SKILL.md", "shop/.claude/skills/gate/SKILL.md", "shop/AGENTS.md"];
    assert_eq!(sandbox.read_file("remaining").lines().collect::<Vec<_>>(), expected);
    assert_eq!(sandbox.read_file("shop/AGENTS.md"), "# Shop rules\n");
    assert_eq!(sandbox.run_json(&["applied"]), json!([]));
}

#[test]
fn imports_an_exported_assistant_into_an_empty_home() {
    let sandbox = load_fixture();
    for file in ["Web.kitbag.toml", "Team.kitbag.toml"] {
        assert_eq!(sandbox.run_json(&["import", file, "--dry-run"])["status"], "unchanged", "{file}");
    }
    // Only an assistant that is unchanged since its import is replaced by a newer file.
    sandbox.write_file("Team.kitbag.toml", sandbox.read_file("Team.kitbag.toml").replace("imported", "updated"));
    assert_eq!(sandbox.run_json(&["import", "Team.kitbag.toml", "--dry-run"])["status"], "replace");
    let expected_stack = sandbox.run_json(&["assistant", "show", "Web"])["stack"].take();

    fs::remove_dir_all(sandbox.home.join(".kitbag")).unwrap();
    sandbox.run_ok(&["import", "Web.kitbag.toml", "--yes"]);
    assert_eq!(
        pluck_field(&sandbox.run_json(&["assistant", "show", "Web"])["stack"], "name"),
        pluck_field(&expected_stack, "name")
    );
    assert_contains(&sandbox.read_file(sandbox.locate_skill("notes").join("SKILL.md")), "My first line.");
    assert_contains(&sandbox.read_file(sandbox.locate_skill("sails").join("SKILL.md")), "Hoist it.");
    // The budget is a preference, which the file does not contain.
    assert_decisions_retained(&sandbox, |conflict| conflict["kind"] != "budget");
}
