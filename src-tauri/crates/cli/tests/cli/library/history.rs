//! Tests that versions, drafts and stack indexes follow a skill's identity, and that an undo reverts one action.

use std::fs;

use kitbag_engine::ErrorCode;
use kitbag_engine::library::{InstalledName, SkillDraft, UndoChange};
use serde_json::json;

use super::{edit_skill, find_row, read_skill};
use crate::support::{Sandbox, open_engine, pluck_field};

/// Installs `notes` with one previous version and one draft.
fn install_with_history(sandbox: &Sandbox) {
    sandbox.install_skill("notes", "", "First");
    sandbox.write_skill("src/notes", "", "Second");
    sandbox.run_ok(&["update"]);
    let draft = SkillDraft { name: "notes".into(), path: "todo.md".into(), text: "Unsaved".into(), version: None };
    open_engine(sandbox).save_draft(draft).unwrap();
}

/// Returns the version count and the draft count of the skill `name`.
fn count_history(sandbox: &Sandbox, name: &str) -> (usize, usize) {
    let (engine, request) = (open_engine(sandbox), || InstalledName { name: name.into() });
    (engine.list_versions(request()).unwrap().len(), engine.list_drafts(request()).unwrap().len())
}

#[test]
fn moves_history_with_the_trash_entry() {
    let sandbox = Sandbox::new();
    install_with_history(&sandbox);
    sandbox.run_ok(&["remove", "notes"]);
    sandbox.run_ok(&["new", "notes"]);
    assert_eq!(count_history(&sandbox, "notes"), (0, 0));

    sandbox.run_ok(&["restore", "notes", "--as", "renamed"]);
    assert_eq!([count_history(&sandbox, "notes"), count_history(&sandbox, "renamed")], [(0, 0), (1, 1)]);
    sandbox.run_ok(&["restore", "renamed"]);
    assert!(read_skill(&sandbox, "renamed").contains("First") && !read_skill(&sandbox, "notes").contains("First"));
    assert!(find_row(&sandbox, "notes")["source"].is_null() && find_row(&sandbox, "renamed")["source"] == "notes");
}

#[test]
fn trashes_orphaned_history_when_a_name_is_reused() {
    let sandbox = Sandbox::new();
    install_with_history(&sandbox);
    fs::remove_dir_all(sandbox.locate_skill("notes")).unwrap();
    sandbox.run_ok(&["new", "notes"]);
    assert_eq!(count_history(&sandbox, "notes"), (0, 0));
    sandbox.run_ok(&["restore", "notes", "--as", "recovered"]);
    assert_eq!(count_history(&sandbox, "recovered"), (1, 1));
}

#[test]
fn restores_a_skill_at_its_stack_index() {
    let sandbox = Sandbox::new();
    ["a", "b", "c", "d"].iter().for_each(|name| sandbox.install_skill(name, "", "Text"));
    sandbox.create_assistant("Web", &["a", "b", "c", "d"]);
    let engine = open_engine(&sandbox);
    let move_skill = |skill: &str, position: usize| {
        engine
            .call_operation("move_skill", json!({ "assistant": "Web", "skill": skill, "position": position }))
            .unwrap()
    };
    let list_stack = || pluck_field(&sandbox.run_json(&["assistant", "show", "Web"])["stack"], "name").concat();

    sandbox.run_ok(&["remove", "a", "b", "c"]);
    ["c", "a", "b"].iter().for_each(|name| drop(sandbox.run_ok(&["restore", name])));
    assert_eq!(list_stack(), "abcd");
    sandbox.run_ok(&["remove", "b"]);
    move_skill("d", 1);
    sandbox.run_ok(&["restore", "b"]);
    assert_eq!(list_stack(), "dbac");
}

#[test]
fn rejects_an_undo_after_a_later_edit() {
    let sandbox = Sandbox::new();
    install_with_history(&sandbox);
    let engine = open_engine(&sandbox);
    let undo = |id: &str| engine.undo_change(UndoChange { name: "notes".into(), id: id.into() });
    let versions = sandbox.run_json(&["versions", "notes"]);
    let version_id = pluck_field(&versions, "id")[0];

    edit_skill(&sandbox, "notes", "Second", "Later");
    assert_eq!(undo(version_id).unwrap_err().code, ErrorCode::WouldOverwrite);
    assert!(read_skill(&sandbox, "notes").contains("Later"));
    edit_skill(&sandbox, "notes", "Later", "Second");
    let replaced_version = undo(version_id).unwrap().replaced_version.unwrap();
    assert!(read_skill(&sandbox, "notes").contains("First") && find_row(&sandbox, "notes")["standing"] == "outdated");
    undo(&replaced_version).unwrap();
    assert!(read_skill(&sandbox, "notes").contains("Second") && find_row(&sandbox, "notes")["standing"] == "current");
}

#[test]
fn restores_the_matching_trash_entry_on_undo() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("notes", "", "First");
    let id = sandbox.run_json(&["remove", "notes"])[0]["id"].as_str().unwrap().to_owned();
    sandbox.run_ok(&["new", "notes"]);
    sandbox.run_ok(&["remove", "notes"]);
    open_engine(&sandbox).undo_change(UndoChange { name: "notes".into(), id }).unwrap();
    assert!(read_skill(&sandbox, "notes").contains("First"));
}
