//! Importing a newer file of an existing assistant.

use super::{FILE, IMPORT, create_author, create_teammate, export_web, get_prompt};
use crate::support::{Sandbox, pluck_field};

const REPLACE: [&str; 4] = ["import", FILE, "--replace", "--yes"];

/// Returns the author's sandbox, and a teammate's sandbox that has imported Web.
fn create_team() -> (Sandbox, Sandbox) {
    let author = create_author();
    let teammate = create_teammate(export_web(&author));
    teammate.run_ok(&IMPORT);
    (author, teammate)
}

fn add_line(sandbox: &Sandbox, skill: &str, line: &str) {
    let file = sandbox.locate_skill(skill).join("SKILL.md");
    sandbox.write_file(&file, format!("{}\n{line}\n", sandbox.read_file(&file)));
}

fn export_edit(author: &Sandbox, teammate: &Sandbox, line: &str) {
    add_line(author, "house", line);
    teammate.write_file(FILE, export_web(author));
}

fn join_names(sandbox: &Sandbox, list: &[&str]) -> String {
    pluck_field(&sandbox.run_json(list), "name").join(", ")
}

#[test]
fn updates_imported_skills_and_archives_previous_versions() {
    let (author, teammate) = create_team();
    teammate.create_assistant("Mine", &["house"]);
    let id = teammate.run_json(&IMPORT)["id"].clone();
    author.run_ok(&["detach", "Web", "legacy"]);
    export_edit(&author, &teammate, "Second.");
    let plan = teammate.run_ok(&["import", FILE, "--dry-run"]);
    for expected in ["Update Web", "update from the file, for Mine too", "Detach legacy"] {
        assert!(plan.contains(expected), "{expected} is not in {plan}");
    }
    assert_eq!(teammate.run_json(&IMPORT)["id"], id);
    export_edit(&author, &teammate, "Third.");
    teammate.run_ok(&IMPORT);

    assert_eq!(get_prompt(&teammate, "Web"), get_prompt(&author, "Web"));
    assert_eq!(join_names(&teammate, &["list"]), "house, legacy");
    assert_eq!(teammate.run_json(&IMPORT)["status"], "unchanged");
    teammate.run_ok(&["restore", "house"]);
    assert!(teammate.read_file(teammate.locate_skill("house").join("SKILL.md")).ends_with("Second.\n"));
}

#[test]
fn preserves_an_edited_skill_and_updates_a_single_copy() {
    let (author, teammate) = create_team();
    add_line(&teammate, "house", "My own line.");
    for line in ["Second.", "Third."] {
        export_edit(&author, &teammate, line);
        teammate.run_ok(&REPLACE);
        assert_eq!(get_prompt(&teammate, "Web"), get_prompt(&author, "Web").replace("house", "house-web"));
    }
    assert_eq!(join_names(&teammate, &["list"]), "house, house-web, legacy");
    assert!(teammate.read_file(teammate.locate_skill("house").join("SKILL.md")).ends_with("My own line.\n"));
}

#[test]
fn preserves_a_skill_installed_before_the_import() {
    let author = create_author();
    let teammate = create_teammate(export_web(&author));
    teammate.install_skill("house", "", "Always use pnpm to install packages.");
    teammate.run_ok(&IMPORT);
    export_edit(&author, &teammate, "Second.");
    teammate.run_ok(&REPLACE);
    assert!(!teammate.read_file(teammate.locate_skill("house").join("SKILL.md")).contains("Second."));
}

#[test]
fn replaces_an_edited_assistant_only_with_the_replace_flag() {
    let (author, teammate) = create_team();
    teammate.run_ok(&["assistant", "edit", "Web", "--persona", "Mine."]);
    let before = get_prompt(&teammate, "Web");
    let conflict = author.run_json(&["conflicts", "Web", "--all"])[0]["id"].clone();
    author.run_ok(&["settle", "Web", conflict.as_str().unwrap(), "--reopen"]);
    teammate.write_file(FILE, export_web(&author));
    assert_eq!(teammate.run_json(&["import", FILE, "--dry-run"])["name"], "Web 2");
    assert!(teammate.run_ok(&["import", FILE, "--replace", "--dry-run"]).contains("New persona: You build sites."));

    teammate.run_ok(&REPLACE);
    assert_eq!(get_prompt(&teammate, "Web"), get_prompt(&author, "Web"));
    teammate.run_ok(&["assistant", "restore", "Web before import"]);
    assert_eq!(get_prompt(&teammate, "Web before import"), before);
}

#[test]
fn updates_an_assistant_imported_under_a_numbered_name() {
    let author = create_author();
    let teammate = create_teammate(export_web(&author));
    teammate.run_ok(&["assistant", "create", "Web"]);
    teammate.run_ok(&IMPORT);
    export_edit(&author, &teammate, "Second.");
    teammate.run_ok(&IMPORT);
    assert_eq!(join_names(&teammate, &["assistant", "list"]), "Web, Web 2");
    assert_eq!(get_prompt(&teammate, "Web 2"), get_prompt(&author, "Web"));
}

#[test]
fn imports_a_teammates_change_into_the_original() {
    let (author, teammate) = create_team();
    export_edit(&teammate, &author, "From the teammate.");
    assert_eq!(author.run_json(&["import", FILE, "--dry-run"])["status"], "new");
    author.run_ok(&REPLACE);
    assert_eq!(get_prompt(&author, "Web"), get_prompt(&teammate, "Web"));
}

#[cfg(target_os = "linux")]
#[test]
fn completes_an_import_after_a_kill() {
    let (author, teammate) = create_team();
    author.install_skill("fresh", "", "New here.");
    author.run_ok(&["attach", "Web", "fresh"]);
    export_edit(&author, &teammate, "Second.");
    let read_house_skill = |sandbox: &Sandbox| sandbox.read_file(sandbox.locate_skill("house").join("SKILL.md"));
    let (old, expected) = (read_house_skill(&teammate), get_prompt(&author, "Web"));
    let mut was_updated = Vec::new();
    teammate.kill_at_each_call(&IMPORT, &[("?rename,?renameat", 1), ("renameat2", 1), ("pwrite64", 5)], &[], |fault| {
        assert_eq!(join_names(&teammate, &["assistant", "list"]), "Web", "{fault:?}");
        assert!([&old, &read_house_skill(&author)].contains(&&read_house_skill(&teammate)), "{fault:?}");
        was_updated.push(read_house_skill(&teammate) != old);
        teammate.run_ok(&IMPORT);
        assert_eq!(get_prompt(&teammate, "Web"), expected, "{fault:?}");
        assert_eq!(join_names(&teammate, &["list"]), "fresh, house, legacy", "{fault:?}");
        let previous = teammate.run_json(&["versions", "house"])[0]["dir"].as_str().unwrap().to_owned();
        assert_eq!(teammate.read_file(format!("{previous}/SKILL.md")), old, "{fault:?}");
    });
    assert!(was_updated.contains(&true) && was_updated.contains(&false));
}
