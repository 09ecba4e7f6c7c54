use serde_json::json;

use super::list_skill_names;
use super::repository::Repository;
use super::server::MockServer;
use crate::support::{Sandbox, assert_contains, pluck_field};

#[test]
fn classifies_every_file_as_an_item_a_copy_or_excluded() {
    let sandbox = Sandbox::new();
    let directories = ["skills/knots", ".tool/knots", "docs/ja-JP/skills/knots", "skills/mail-templates", "template"];
    for directory in directories.into_iter().chain(["lint/tests/fixtures/odd", "skills/knots/assets/demo"]) {
        sandbox.write_skill(&format!("kit/{directory}"), "", directory);
    }
    sandbox.write_file("kit/skills/empty/SKILL.md", "");
    sandbox.write_file("kit/LICENSE", "MIT License");
    sandbox.write_file("kit/skills/knots/LICENSE.txt", "All rights reserved.");
    let source = sandbox.run_json(&["source", "add", "kit"]);
    assert_eq!([&source["files"], &source["skills"], &source["copies"]], [8, 2, 2]);
    assert_eq!(pluck_field(&source["problems"], "path"), ["skills/empty/SKILL.md"]);
    assert_contains(&sandbox.run_ok(&["source", "show", "kit"]), "Left out template/SKILL.md: it is a template");
    let items = sandbox.run_json(&["search", "--source", "kit"]);
    assert_eq!(pluck_field(&items, "path"), ["skills/knots/SKILL.md", "skills/mail-templates/SKILL.md"]);
    assert_eq!(items[0]["copies"], json!([".tool/knots/SKILL.md", "docs/ja-JP/skills/knots/SKILL.md"]));
    assert_eq!(pluck_field(&items, "license"), ["See LICENSE.txt", "MIT"]);
    assert_eq!(sandbox.run_json(&["add", "./kit", "--list"]).as_array().unwrap().len(), 8);
}

#[test]
fn reports_offline_default_sources_in_one_line() {
    let sandbox = Sandbox::new();
    let output = sandbox.run_command(&["source", "sync"]);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && stderr.lines().count() == 1 && stderr.contains("offline"), "{output:?}");
    assert_contains(&sandbox.run_err(&["source", "sync", "openai/skills"]), "offline");
    assert_contains(&sandbox.run_err(&["add", "git@host.invalid:boat/kit.git"]), "offline");
}

#[test]
fn syncs_and_permanently_removes_a_default_source() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("kit/knots", "", "Tie it.");
    Repository::new(&sandbox, "kit");
    let server = MockServer::from_sandbox(&sandbox);
    sandbox.write_file(
        "home/.gitconfig",
        format!("[url \"{}/kit\"]\ninsteadOf = https://github.com/openai/skills\n", server.url),
    );
    sandbox.run_ok(&["source", "sync"]);
    assert_eq!(sandbox.run_json(&["search", "knots", "--official"])[0]["id"], "openai/skills:knots");
    sandbox.run_ok(&["add", "openai/skills@knots"]);
    sandbox.run_ok(&["source", "remove", "openai/skills"]);
    sandbox.run_ok(&["source", "sync"]);
    assert!(!pluck_field(&sandbox.run_json(&["source", "list"]), "name").contains(&"openai/skills"));
    assert_eq!(list_skill_names(&sandbox), ["knots"]);
}

#[test]
fn assigns_distinct_names_and_replaces_an_unsynced_default() {
    let sandbox = Sandbox::new();
    for owner in ["boat", "yard", "dock"] {
        sandbox.write_skill(&format!("{owner}/skills/knots"), "", owner);
    }
    sandbox.run_ok(&["source", "list"]);
    assert_eq!(sandbox.run_json(&["source", "add", "boat/skills"])["name"], "skills");
    assert_eq!(sandbox.run_json(&["source", "add", "yard/skills"])["name"], "yard/skills");
    assert_contains(&sandbox.run_err(&["source", "add", "dock/skills", "--name", "skills"]), "Another source is named");
    assert_eq!(sandbox.run_json(&["source", "add", "dock/skills", "--name", "openai/skills"])["official"], false);
}

#[test]
fn requires_a_terminal_to_browse() {
    assert_contains(&Sandbox::new().run_err(&["browse"]), "needs a terminal");
}
