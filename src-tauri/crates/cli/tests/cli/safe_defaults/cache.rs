use std::fs;
use std::process::Command;

use crate::sources::repository::Repository;
use crate::sources::server::{MockResponse, MockServer};
use crate::support::Sandbox;

/// Returns the number of clones, downloads and index files.
fn count_entries(sandbox: &Sandbox) -> [usize; 3] {
    let cache = sandbox.home.join(".kitbag/cache");
    ["git-1", "downloads", "catalog"].map(|name| fs::read_dir(cache.join(name)).map_or(0, Iterator::count))
}

fn expire_entries(sandbox: &Sandbox) {
    let mut command = Command::new("find");
    command.arg(sandbox.home.join(".kitbag/cache")).args(["-exec", "touch", "-t", "202001010000", "{}", "+"]);
    assert!(command.status().unwrap().success());
}

fn create_server(sandbox: &Sandbox) -> MockServer {
    for name in ["knots", "ropes"] {
        sandbox.write_skill(&format!("{name}-kit/skills/{name}"), "", "Text");
        Repository::new(sandbox, &format!("{name}-kit"));
    }
    sandbox.write_skill("web/sails", "", "Text");
    sandbox.write_skill("web/oars", "", "Text");
    MockServer::from_sandbox(sandbox)
}

#[test]
fn deletes_only_unshared_entries_of_a_removed_source() {
    let sandbox = Sandbox::new();
    let server = create_server(&sandbox);
    for (path, name) in [("knots-kit.git", "a"), ("knots-kit.git#main:skills", "b"), ("web/sails/SKILL.md", "c")] {
        sandbox.run_ok(&["source", "add", &format!("{}/{path}", server.url), "--name", name]);
    }
    assert_eq!(count_entries(&sandbox), [1, 1, 3]);
    for (name, expected) in [("a", [1, 1, 2]), ("b", [0, 1, 1]), ("c", [0, 0, 0])] {
        sandbox.run_ok(&["source", "remove", name]);
        assert_eq!(count_entries(&sandbox), expected, "after removing {name}");
    }
}

#[test]
fn expires_only_entries_that_no_source_uses() {
    let sandbox = Sandbox::new();
    let server = create_server(&sandbox);
    for path in ["knots-kit.git", "web/sails/SKILL.md"] {
        sandbox.run_ok(&["source", "add", &format!("{}/{path}", server.url)]);
    }
    for path in ["ropes-kit.git", "web/oars/SKILL.md"] {
        sandbox.run_ok(&["add", &format!("{}/{path}", server.url), "--list"]);
    }
    sandbox.run_ok(&["source", "sync"]);
    assert_eq!(count_entries(&sandbox), [2, 2, 2]);

    let temporary_file = sandbox.write_file("home/.kitbag/cache/.kitbag-abc123", "");
    expire_entries(&sandbox);
    server.inject_fault(MockResponse::with_status(404), usize::MAX);
    sandbox.run_ok(&["add", "knots-kit:skills/knots"]);
    sandbox.run_ok(&["add", "sails:."]);
    assert_eq!(count_entries(&sandbox), [1, 1, 2]);
    assert!(!temporary_file.exists());
}
