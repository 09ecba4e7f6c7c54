//! Settings, projects and sources: concurrent updates, Undo, and values that cannot be parsed.

use std::fs;
use std::process::Stdio;

use kitbag_engine::projects::ProjectReference;
use kitbag_engine::settings::{PreferenceChanges, Theme};
use serde_json::json;

use crate::sources::repository::Repository;
use crate::support::{Sandbox, assert_contains, execute_sql, open_engine, pluck_field};

const PROCESS_COUNT: usize = 24;

fn run_concurrently(sandbox: &Sandbox, commands: impl Iterator<Item = String>) {
    let spawn = |line: String| {
        let arguments: Vec<_> = line.split(' ').collect();
        sandbox.build_command(&arguments).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for child in commands.map(spawn).collect::<Vec<_>>() {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

#[test]
fn stores_concurrently_added_directories_and_sources() {
    let sandbox = Sandbox::new();
    for index in 0..PROCESS_COUNT {
        sandbox.write_skill(&format!("{index}/skills/skill-{index}"), "", "Text");
    }
    run_concurrently(&sandbox, (0..PROCESS_COUNT).map(|index| format!("scan --add-folder {index}")));
    assert_eq!(open_engine(&sandbox).list_scan_directories().unwrap().len(), PROCESS_COUNT);

    // All of these paths have the same default source name, `skills`.
    run_concurrently(&sandbox, (0..PROCESS_COUNT).map(|index| format!("source add ./{index}/skills")));
    let sources = sandbox.run_json(&["source", "list"]);
    let added = sources.as_array().unwrap().iter().filter(|source| source["skills"] == 1);
    assert_eq!(added.count(), PROCESS_COUNT);
}

#[test]
fn merges_concurrent_project_changes() {
    let sandbox = Sandbox::new();
    for index in 0..PROCESS_COUNT / 3 {
        sandbox.write_file(format!("{index}/README"), "");
        let commands = ["trust {} --yes", "edit {} --keep-both true", "edit {} --stack rust"];
        run_concurrently(
            &sandbox,
            commands.iter().map(|line| format!("project {}", line.replace("{}", &index.to_string()))),
        );
        let view = sandbox.run_json(&["project", "show", &index.to_string()]);
        assert_eq!([&view["trusted"], &view["keep_both"], &view["corrected"]], [true; 3]);
    }
}

#[test]
fn merges_concurrent_preference_changes() {
    let sandbox = Sandbox::new();
    let changes = [
        PreferenceChanges { offline: Some(true), ..Default::default() },
        PreferenceChanges { theme: Some(Theme::Dark), ..Default::default() },
        PreferenceChanges { prompt_tokens: Some(11), ..Default::default() },
        PreferenceChanges { listing_characters: Some(22), ..Default::default() },
    ];
    std::thread::scope(|scope| {
        for change in changes {
            scope.spawn(|| open_engine(&sandbox).save_preferences(change).unwrap());
        }
    });
    assert_eq!(
        json!(open_engine(&sandbox).get_settings().unwrap().preferences),
        json!({"offline": true, "theme": "dark", "budget": {"prompt_tokens": 11, "listing_characters": 22}})
    );
}

#[test]
fn restores_the_settings_and_index_of_a_project() {
    let sandbox = Sandbox::new();
    for name in ["first", "second", "third"] {
        sandbox.write_file(format!("{name}/README"), "");
    }
    sandbox.run_ok(&["project", "edit", "first", "--stack", "rust", "--keep-both", "true"]);
    let expected = sandbox.run_json(&["project", "trust", "first", "--yes"]);
    sandbox.run_ok(&["project", "add", "second"]);
    let engine = open_engine(&sandbox);
    let remove = |name: &str| {
        engine.remove_project(ProjectReference { project: sandbox.root.join(name).display().to_string() }).unwrap()
    };

    let removed = remove("first");
    assert_eq!(sandbox.run_json(&["project", "show", "first"])["trusted"], false);
    engine.restore_project(removed).unwrap();
    assert_eq!(sandbox.run_json(&["project", "show", "first"]), expected);

    // `third` reuses the row id of `second`, whose directory is missing.
    fs::remove_dir_all(sandbox.root.join("second")).unwrap();
    let removed = remove("second");
    sandbox.run_ok(&["project", "add", "third"]);
    engine.restore_project(removed).unwrap();
    assert_eq!(sandbox.run_and_pluck(&["project", "list"], "name"), ["first", "third", "second"]);
}

#[test]
fn reports_the_outcome_of_adding_a_source() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("kit/knots", "", "Tie it.");
    sandbox.write_skill("other/ropes", "", "Coil it.");
    sandbox.run_ok(&["source", "add", "./kit"]);
    assert_contains(&sandbox.run_ok(&["source", "add", "./kit"]), "kit is already a source");
    assert_contains(&sandbox.run_err(&["source", "add", "./kit", "--name", "new"]), "already a source, named kit");

    let output = sandbox.run_command(&["source", "add", "./other", "--name", "openai/skills"]);
    assert_contains(&String::from_utf8_lossy(&output.stderr), "replaces the default source");

    sandbox.write_file("empty/notes.txt", "No skills.");
    let url = Repository::new(&sandbox, "empty").format_url();
    assert_contains(&sandbox.run_err(&["source", "add", &url]), "has no skills, so it was not added");
    assert!(!pluck_field(&sandbox.run_json(&["source", "list"]), "link").contains(&url.as_str()));
}

#[test]
fn reports_and_preserves_an_unparsable_stored_value() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("kit/knots", "", "Tie it.");
    sandbox.run_ok(&["source", "add", "./kit"]);
    sandbox.run_ok(&["project", "add", "kit"]);
    execute_sql(
        &sandbox,
        "UPDATE sources SET account = '{' WHERE name = 'kit'; UPDATE projects SET technologies = '[';
            INSERT INTO settings VALUES ('added_folders', '7')",
    );
    assert_contains(&sandbox.run_err(&["scan", "--add-folder", "kit"]), "stored setting added_folders");
    assert_contains(&sandbox.run_err(&["project", "show", "kit"]), "stored technologies of project");
    assert_contains(&sandbox.run_ok(&["source", "show", "kit"]), "stored sync result of source kit");
    assert_contains(&sandbox.run_ok(&["doctor"]), "stored sync result of source kit");
    assert_eq!(sandbox.run_json(&["source", "sync", "kit"])[0]["state"], "ready");
}

#[test]
fn restores_the_backup_despite_an_unreadable_corruption_report() {
    let sandbox = Sandbox::new();
    sandbox.run_ok(&["assistant", "create", "Web"]);
    sandbox.write_file("home/.kitbag/kitbag.db", "");
    sandbox.run_ok(&["list"]);
    sandbox.write_file("home/.kitbag/damaged/notice.json", "{");
    assert!(sandbox.run_json(&["backup"])["backup_at"].is_number());
    sandbox.run_ok(&["backup", "--restore"]);
    assert_eq!(sandbox.run_and_pluck(&["assistant", "list"], "name"), ["Web"]);
}
