use std::fs;

use super::{edit_skill, find_row, get_prompt, read_skill, read_tree};
use crate::support::Sandbox;

#[test]
fn restores_a_removed_skill_with_its_attachments() {
    let sandbox = Sandbox::new();
    ["first", "second"].iter().for_each(|name| sandbox.install_skill(name, "", "Text"));
    sandbox.create_assistant("Web", &["first", "second", "--on-demand"]);
    sandbox.write_file(sandbox.locate_skill("first").join("notes.md"), "Mine");
    let before = (read_tree(&sandbox.locate_skill("first")), get_prompt(&sandbox, "Web"), find_row(&sandbox, "first"));

    assert!(sandbox.run_ok(&["remove", "first", "--dry-run"]).contains("used by Web"));
    assert!(sandbox.run_ok(&["remove", "first"]).contains("used by Web"));
    assert!(!sandbox.locate_skill("first").exists() && !get_prompt(&sandbox, "Web").contains("first"));
    assert_eq!(sandbox.run_and_pluck(&["trash"], "name"), ["first"]);

    sandbox.run_ok(&["restore", "first"]);
    assert_eq!(
        (read_tree(&sandbox.locate_skill("first")), get_prompt(&sandbox, "Web"), find_row(&sandbox, "first")),
        before
    );
    assert_eq!(sandbox.run_and_pluck(&["trash"], "name"), [""; 0]);
}

#[test]
fn rejects_a_restore_on_a_name_collision() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "Removed");
    sandbox.run_ok(&["remove", "demo"]);
    sandbox.run_ok(&["new", "demo", "--instructions", "Newer"]);
    assert!(sandbox.run_err(&["restore", "demo"]).contains("--as"));
    sandbox.run_ok(&["restore", "demo", "--as", "older"]);
    assert!(read_skill(&sandbox, "demo").contains("Newer") && read_skill(&sandbox, "older").contains("Removed"));
    assert!(find_row(&sandbox, "demo")["source"].is_null() && find_row(&sandbox, "older")["source"] == "demo");
}

#[test]
fn removes_nothing_outside_the_library() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "Text");
    let source = read_tree(&sandbox.root.join("src"));
    let errors =
        sandbox.run_err(&["remove", "..", "../backups", "", sandbox.root.join("src").to_str().unwrap(), "demo"]);
    assert_eq!(errors.matches("No skill named").count(), 4);
    assert_eq!(sandbox.run_json(&["trash", "--empty"])["deleted"], 1);
    assert_eq!(read_tree(&sandbox.root.join("src")), source);
}

#[test]
fn ignores_installing_a_library_directory_onto_itself() {
    let sandbox = Sandbox::new();
    sandbox.run_ok(&["new", "demo"]);
    let before = read_tree(&sandbox.locate_skill("demo"));
    assert_eq!(sandbox.run_json(&["add", sandbox.locate_skill("demo").to_str().unwrap()])[0]["status"], "unchanged");
    assert_eq!(read_tree(&sandbox.locate_skill("demo")), before);
}

#[cfg(unix)]
#[test]
fn preserves_a_symlinked_skill_directory() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "Published");
    let user_file = sandbox.write_skill("own/demo", "", "Mine");
    fs::remove_dir_all(sandbox.locate_skill("demo")).unwrap();
    std::os::unix::fs::symlink(user_file.parent().unwrap(), sandbox.locate_skill("demo")).unwrap();
    sandbox.write_skill("src/demo", "", "Newer");
    sandbox.write_skill("other/demo", "", "Other");
    assert!(sandbox.run_err(&["update", "--yes", "--keep", "theirs"]).contains("link"));
    sandbox.run_err(&["add", "./other/demo", "--yes"]);
    assert!(sandbox.locate_skill("demo").is_symlink());
    sandbox.run_ok(&["remove", "demo"]);
    sandbox.run_ok(&["trash", "--empty"]);
    assert!(sandbox.read_file(user_file).contains("Mine"));
}

#[test]
fn distinguishes_non_latin_names_in_the_trash() {
    let sandbox = Sandbox::new();
    ["写作", "翻译"].iter().for_each(|name| sandbox.install_skill(name, "", name));
    sandbox.run_ok(&["remove", "写作", "翻译"]);
    sandbox.run_ok(&["restore", "翻译"]);
    assert_eq!(sandbox.run_and_pluck(&["list"], "name"), ["翻译"]);
}

#[test]
fn deletes_only_removed_items_when_emptying_the_trash() {
    let sandbox = Sandbox::new();
    for name in ["kept", "dropped"] {
        sandbox.install_skill(name, "", "Old");
        sandbox.write_skill(&format!("src/{name}"), "", "New");
    }
    sandbox.run_ok(&["update"]);
    sandbox.run_ok(&["remove", "dropped"]);
    sandbox.run_ok(&["assistant", "create", "Web"]);
    sandbox.run_ok(&["assistant", "remove", "Web", "--yes"]);
    assert_eq!(sandbox.run_and_pluck(&["trash"], "kind"), ["assistant", "skill"]);

    assert_eq!(sandbox.run_json(&["trash", "--empty"])["deleted"], 2);
    assert_eq!(sandbox.run_and_pluck(&["trash"], "name"), [""; 0]);
    sandbox.run_err(&["restore", "dropped"]);
    let packs = fs::read_dir(sandbox.home.join(".kitbag/versions/bases")).unwrap();
    assert_eq!(packs.count(), 2, "one for each version of the skill that stays");
    sandbox.run_ok(&["restore", "kept"]);
    edit_skill(&sandbox, "kept", "About", "All about");
    sandbox.run_ok(&["update"]);
    assert!(read_skill(&sandbox, "kept").contains("All about kept.\n---\nNew"));
}

#[test]
fn quarantines_an_unreadable_journal() {
    let sandbox = Sandbox::new();
    sandbox.write_file("home/.kitbag/staging/library/.plan", "");
    sandbox.write_skill("home/.kitbag/staging/library/demo", "", "Earlier");
    sandbox.run_ok(&["new", "other"]);
    assert!(sandbox.run_for_stderr(&["list"]).contains("journal of an interrupted"));
    let mut directories = fs::read_dir(sandbox.home.join(".kitbag")).unwrap().map(|entry| entry.unwrap().path());
    assert!(directories.any(|directory| directory.join("demo/SKILL.md").exists()));
}
