use std::collections::BTreeMap;
use std::fs;

use serde_json::json;

use crate::support::{Sandbox, pluck_field};

#[test]
fn provides_starters_offline_in_every_category() {
    let sandbox = Sandbox::new();
    let starters = sandbox.run_json(&["search", "--limit", "0"]);
    let mut counts = BTreeMap::new();
    for starter in starters.as_array().unwrap() {
        assert_eq!((&starter["problems"], &starter["abilities"]), (&json!([]), &json!([])), "{}", starter["name"]);
        *counts.entry(starter["category"].as_str().unwrap()).or_insert(0) += 1;
    }
    assert!(
        counts.len() == 14 && counts.values().all(|count| *count >= 2) && counts.values().sum::<u64>() >= 36,
        "{counts:?}"
    );
    for category in sandbox.run_json(&["categories"]).as_array().unwrap() {
        assert_eq!(category["count"], counts[category["name"].as_str().unwrap()]);
    }
    assert_eq!(sandbox.run_json(&["search", "code-review"])[0]["id"], "kitbag:code-review");
}

#[test]
fn distinguishes_equal_names_from_different_sources() {
    let sandbox = Sandbox::new();
    for source in ["left", "right"] {
        sandbox.write_skill(&format!("{source}/skills/quokka"), "", source);
        sandbox.run_ok(&["source", "add", &format!("./{source}")]);
    }
    assert!(sandbox.run_err(&["add", "quokka"]).contains("left:skills/quokka, right:skills/quokka"));
    sandbox.run_ok(&["add", "right:skills/quokka"]);
    assert_eq!(pluck_field(&sandbox.run_json(&["search", "quokka"]), "source").len(), 2);
    assert_eq!(sandbox.run_and_pluck(&["search", "--installed"], "id"), ["right:skills/quokka"]);
}

#[test]
fn filters_search_results() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("team/a", "tags: [lang:go]\ncategory: Security\nmodel-scope: opus\n", "Body");
    sandbox.write_skill("team/b", "tags: lang:rust, go-live\ncategory: Media\n", "Body");
    sandbox.run_ok(&["source", "add", "./team"]);
    for (filter, value, expected) in [
        ("--tag", "lang:go", "a"),
        ("--tag", "go", "a"),
        ("--tag", "lang:", "a b"),
        ("--category", "media", "b"),
        ("--model", "haiku", "b"),
    ] {
        assert_eq!(
            pluck_field(&sandbox.run_json(&["search", "--source", "team", filter, value]), "name").join(" "),
            expected,
            "{filter} {value}"
        );
    }
}

#[test]
fn indexes_local_skills_and_their_edits() {
    let sandbox = Sandbox::new();
    let write_description = |description: &str| {
        sandbox.write_file(
            sandbox.locate_skill("mine").join("SKILL.md"),
            format!("---\nname: mine\ndescription: {description}\ncategory: Zookeeping\n---\n"),
        )
    };
    write_description("Feeds wombats.");
    assert_eq!(sandbox.run_and_pluck(&["search", "wombats"], "id"), ["library:mine"]);
    write_description("Feeds quokkas.");
    assert_eq!(sandbox.run_and_pluck(&["search", "quokkas"], "description"), ["Feeds quokkas."]);
    assert!(pluck_field(&sandbox.run_json(&["categories"]), "name").contains(&"Zookeeping"));
}

#[test]
fn rebuilds_a_deleted_cache() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("team/quokka", "", "Body");
    sandbox.run_ok(&["source", "add", "./team"]);
    sandbox.run_ok(&["add", "quokka"]);
    let before = sandbox.run_json(&["search", "quokka"]);
    fs::remove_dir_all(sandbox.home.join(".kitbag/cache")).unwrap();
    assert_eq!(sandbox.run_json(&["search", "quokka"]), before);
    assert_eq!(before[0]["installed"], true);
}

#[test]
fn rejects_an_unknown_filter_value() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run_err(&["search", "--source", "kitbog"]).contains("no source named kitbog"));
    assert!(sandbox.run_err(&["search", "--category", "Devlopment"]).contains("no category named Devlopment"));
    assert_eq!(sandbox.run_json(&["search", "--category", "other"]), json!([]));
}

#[test]
fn prefers_a_directory_to_a_catalog_name_only_if_it_contains_skills() {
    let sandbox = Sandbox::new();
    sandbox.write_file("research/notes.md", "Not a skill");
    sandbox.write_skill("audit", "", "My own");
    sandbox.run_ok(&["add", "research"]);
    sandbox.run_ok(&["add", "audit"]);
    assert_eq!(sandbox.run_and_pluck(&["list"], "source"), ["audit", "kitbag"]);
}

#[test]
fn reindexes_a_directory_only_after_a_file_changes() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("team/quokka", "license: MIT\n", "Body");
    sandbox.run_ok(&["source", "add", "./team"]);
    let index = fs::read_dir(sandbox.home.join(".kitbag/cache/catalog")).unwrap().next().unwrap().unwrap().path();
    let read_mtime = || index.metadata().unwrap().modified().unwrap();
    let before = read_mtime();
    sandbox.run_ok(&["source", "sync", "team"]);
    assert_eq!(read_mtime(), before);
    sandbox.write_skill("team/quokka", "license: ISC\n", "Body");
    sandbox.run_ok(&["source", "sync", "team"]);
    assert_eq!(sandbox.run_and_pluck(&["search", "quokka"], "license"), ["ISC"]);
}

#[test]
fn installs_a_nested_skill_by_source_and_name() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("team/plugins/kitchen/skills/quince", "", "Peel it.");
    sandbox.run_ok(&["source", "add", "./team"]);
    assert!(sandbox.run_ok(&["search", "quince"]).starts_with("team:quince "));
    assert_eq!(sandbox.run_ok(&["add", "team:quince"]), "Installed quince\n");
}
