use kitbag_domain::text::compute_sha256_hex;
use serde_json::json;

use super::repository::Repository;
use super::server::{MockResponse, MockServer};
use super::{format_skill, list_skill_names};
use crate::support::{Sandbox, assert_contains, pluck_field};

#[test]
fn reports_each_download_error_and_retries() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("knots", "", "Tie it.");
    let server = MockServer::from_sandbox(&sandbox);
    let url = format!("{}/knots/SKILL.md?token=made-up", server.url);
    let limited = MockResponse::Complete(429, "Retry-After: 90\r\n".to_owned(), Vec::new());
    for (response, cause) in
        [(MockResponse::with_status(404), "HTTP 404"), (limited, "in 90 s"), (MockResponse::Truncated, "broke off")]
    {
        server.inject_fault(response, usize::MAX);
        let message = sandbox.run_err(&["add", &url]);
        assert!(message.contains(cause) && !message.contains("made-up"), "{message}");
    }
    server.inject_fault(MockResponse::Stalled, 1);
    let output = sandbox.build_command(&["add", &url]).env("KITBAG_TIMEOUT", "1").output().unwrap();
    assert_contains(&String::from_utf8_lossy(&output.stderr), "timed out");
    server.inject_fault(MockResponse::Truncated, 1);
    sandbox.run_ok(&["add", &url]);
    assert_eq!(list_skill_names(&sandbox), ["knots"]);
}

#[test]
fn verifies_the_digests_of_an_index() {
    let sandbox = Sandbox::new();
    let build_entry = |name: &str, kind: &str, content: &str| {
        sandbox.write_file(format!("files/{name}"), format_skill(name));
        json!({ "name": name, "type": kind, "url": format!("/files/{name}"), "digest": format!("sha256:{}", compute_sha256_hex(content)) })
    };
    let skills = [
        build_entry("knots", "skill-md", &format_skill("knots")),
        build_entry("ropes", "skill-md", "other"),
        build_entry("sails", "film", ""),
    ];
    let index = json!({ "$schema": "https://schemas.agentskills.io/discovery/0.2.0/schema.json", "skills": skills });
    sandbox.write_file(".well-known/agent-skills/index.json", index.to_string());
    let server = MockServer::from_sandbox(&sandbox);
    let source = sandbox.run_json(&["source", "add", &server.url, "--name", "site"]);
    assert_eq!(
        (pluck_field(&source["left_out"], "path"), pluck_field(&source["skipped"], "name")),
        (vec!["ropes"], vec!["sails"])
    );
    server.take_requests();
    sandbox.run_ok(&["add", "site:knots"]);
    assert!(server.take_requests().is_empty());
    assert_contains(&sandbox.run_err(&["add", &server.url, "--skill", "ropes"]), "does not match the digest");
    assert_contains(&sandbox.run_err(&["add", &format!("{}/other", server.url)]), "not found");
}

#[test]
fn installs_from_a_legacy_index() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("docs/.well-known/skills/knots", "", "Tie it.");
    sandbox.write_file("docs/.well-known/skills/knots/notes/a.md", "A loop.");
    let skills =
        json!([{ "name": "knots", "files": ["SKILL.md", "notes/a.md"] }, { "name": "bad", "files": ["../x"] }]);
    sandbox.write_file("docs/.well-known/skills/index.json", json!({ "skills": skills }).to_string());
    sandbox.run_ok(&["add", &format!("{}/docs", MockServer::from_sandbox(&sandbox).url)]);
    assert_eq!(sandbox.read_file(sandbox.locate_skill("knots").join("notes/a.md")), "A loop.");
}

#[test]
fn fetches_remote_plugins_and_skips_unsupported_ones() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("market/near/skills/knots", "", "Tie it.");
    sandbox.write_skill("far/plugin/skills/ropes", "", "Coil it.");
    let (repository, server) = (Repository::new(&sandbox, "far"), MockServer::from_sandbox(&sandbox));
    let pinned = repository.commit_all();
    sandbox.write_skill("far/plugin/skills/ropes", "", "Splice it.");
    repository.commit_all();
    let plugins = json!([
        { "name": "near", "source": "./near" },
        { "name": "runs", "source": { "source": "command", "command": "touch ran" } },
        { "name": "far", "source": { "source": "git-subdir", "url": format!("{}/far", server.url), "path": "plugin", "sha": pinned } },
        { "name": "odd", "source": { "source": "pigeon" } },
        { "name": "gone", "source": { "source": "url", "url": format!("{}/gone.git", server.url) } },
    ]);
    sandbox.write_file("market/.claude-plugin/marketplace.json", json!({ "plugins": plugins }).to_string());
    let source = sandbox.run_json(&["source", "add", "market/.claude-plugin/marketplace.json"]);
    assert_eq!(pluck_field(&source["skipped"], "name"), ["runs", "odd", "gone"]);
    assert_eq!(sandbox.run_and_pluck(&["search", "--source", "market"], "name"), ["knots", "ropes"]);
    sandbox.run_ok(&["add", "./market", "--skill", "ropes", "--as", "by-link"]);
    sandbox.run_ok(&["add", "market:@far/skills/ropes", "--as", "by-id"]);
    for name in ["by-link", "by-id"] {
        assert_contains(&sandbox.read_file(sandbox.locate_skill(name).join("SKILL.md")), "Coil it.");
    }
    assert!(!sandbox.root.join("ran").exists());
}

#[test]
fn queries_skills_sh_only_on_request() {
    let sandbox = Sandbox::new();
    let skills = json!([{ "name": "Knots", "skillId": "knots", "source": "boat/kit", "installs": 7 }, { "name": "x", "source": "/x" }]);
    let server = MockServer::start_server(move |_| MockResponse::with_body(json!({ "skills": skills }).to_string()));
    let run_kitbag = |arguments: &[&str]| {
        sandbox.build_command(arguments).env("KITBAG_SKILLS_SH", &server.url).output().unwrap().stdout
    };
    run_kitbag(&["search", "knots"]);
    let stdout = String::from_utf8(run_kitbag(&["source", "search", "c++ & knots"])).unwrap();
    assert_eq!(stdout, "Knots  7 installs  kitbag add https://github.com/boat/kit --skill knots\n");
    assert_eq!(server.take_requests(), ["/api/search?q=c%2B%2B+%26+knots&limit=20"]);
}
