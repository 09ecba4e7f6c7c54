use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::list_skill_names;
use super::repository::Repository;
use super::server::{MockResponse, MockServer, serve_git_request};
use crate::support::{Sandbox, assert_contains};

fn serve_repository() -> (Sandbox, Repository, MockServer, String) {
    let sandbox = Sandbox::new();
    sandbox.write_skill("kit/skills/knots", "calls: ropes\n", "Tie it.");
    sandbox.write_skill("kit/skills/ropes", "", "Coil it.");
    let script = sandbox.write_file("kit/skills/knots/tie.sh", "echo tied\n");
    fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.write_file("kit/manual.txt", "Nothing needs this.");
    let (repository, server) = (Repository::new(&sandbox, "kit"), MockServer::from_sandbox(&sandbox));
    let url = format!("{}/kit.git", server.url);
    (sandbox, repository, server, url)
}

fn is_cached(sandbox: &Sandbox, repository: &Repository, path: &str) -> bool {
    let directory = fs::read_dir(sandbox.home.join(".kitbag/cache/git-1")).unwrap().next().unwrap().unwrap().path();
    let objects = Repository { directory }.run_git(&["cat-file", "--batch-all-objects", "--batch-check"]);
    objects.contains(&repository.run_git(&["rev-parse", &format!("HEAD:{path}")]))
}

#[test]
fn fetches_only_required_blobs() {
    let (sandbox, repository, server, url) = serve_repository();
    assert_eq!(sandbox.run_json(&["source", "add", &url])["skills"], 2);
    assert!(is_cached(&sandbox, &repository, "skills/knots/SKILL.md"));
    assert!(!is_cached(&sandbox, &repository, "skills/knots/tie.sh"));
    sandbox.run_ok(&["add", "kit:skills/knots", "--yes"]);
    assert_ne!(fs::metadata(sandbox.locate_skill("knots").join("tie.sh")).unwrap().permissions().mode() & 0o100, 0);
    assert!(!is_cached(&sandbox, &repository, "manual.txt"));
    server.take_requests();
    sandbox.run_ok(&["add", "kit:skills/ropes"]);
    assert!(server.take_requests().is_empty());
}

#[test]
fn installs_the_synced_commit_without_the_cache() {
    let (sandbox, repository, _server, url) = serve_repository();
    sandbox.run_ok(&["source", "add", &url]);
    sandbox.write_skill("kit/skills/ropes", "", "Splice it.");
    let commit = repository.commit_all();
    fs::remove_dir_all(sandbox.home.join(".kitbag/cache/git-1")).unwrap();
    sandbox.run_ok(&["add", "kit:skills/ropes"]);
    assert_contains(&sandbox.read_file(sandbox.locate_skill("ropes").join("SKILL.md")), "Coil it.");
    assert_eq!(sandbox.run_json(&["source", "sync", "kit"])[0]["revision"], commit);
}

#[test]
fn resolves_slashed_branches_tags_and_short_ids() {
    let (sandbox, repository, _server, url) = serve_repository();
    let first = repository.run_git(&["rev-parse", "--short=9", "HEAD"]);
    repository.run_git(&["tag", "--annotate", "--message=One", "v1"]);
    repository.run_git(&["switch", "--quiet", "--create", "new/sails"]);
    sandbox.write_skill("kit/skills/sails", "", "Hoist it.");
    repository.commit_all();
    for reference in ["v1", &first] {
        assert_eq!(
            sandbox.run_and_pluck(&["add", &format!("{url}#{reference}"), "--list"], "name"),
            ["knots", "ropes"]
        );
    }
    sandbox.run_ok(&["add", &format!("{url}/blob/new/sails/skills/sails/SKILL.md")]);
    sandbox.run_ok(&["add", &format!("npx skills add {url}#main --skill ropes -g -y")]);
    assert_eq!(list_skill_names(&sandbox), ["ropes", "sails"]);
    assert_contains(&sandbox.run_err(&["add", &format!("{url}#gone")]), "no branch, tag or commit named gone");
}

#[test]
fn suggests_the_skills_that_an_installed_one_calls() {
    let (sandbox, _repository, _server, url) = serve_repository();
    let output = sandbox.run_command(&["add", &format!("{url}/tree/main/skills/knots"), "--yes"]);
    assert_contains(&String::from_utf8_lossy(&output.stderr), "--skill ropes");
    sandbox.run_ok(&["add", &format!("{url}#main:skills/knots"), "--skill", "ropes"]);
    assert_eq!(list_skill_names(&sandbox), ["knots", "ropes"]);
}

#[test]
fn supports_servers_without_protocol_v2_or_filters() {
    let (sandbox, repository, _server, url) = serve_repository();
    sandbox.write_file("home/.gitconfig", "[protocol]\nversion = 0\n");
    sandbox.run_ok(&["add", &url, "--skill", "ropes"]);
    repository.run_git(&["config", "uploadpack.allowFilter", "false"]);
    sandbox.run_ok(&["add", url.trim_end_matches(".git"), "--skill", "knots", "--yes"]);
    assert_eq!(list_skill_names(&sandbox), ["knots", "ropes"]);
}

#[test]
fn reports_each_git_error_and_retains_the_catalog() {
    let (sandbox, _repository, server, url) = serve_repository();
    sandbox.run_ok(&["source", "add", &url]);
    let faults = [
        (MockResponse::with_status(404), "not found"),
        (MockResponse::with_status(429), "429"),
        (MockResponse::with_status(401), "refused access"),
    ];
    for (response, cause) in faults.into_iter().chain([(MockResponse::Truncated, "broke off")]) {
        server.inject_fault(response, usize::MAX);
        assert_contains(&sandbox.run_err(&["source", "sync"]), cause);
    }
    server.inject_fault(MockResponse::Stalled, usize::MAX);
    let output = sandbox.build_command(&["source", "sync"]).env("KITBAG_TIMEOUT", "1").output().unwrap();
    assert_contains(&String::from_utf8_lossy(&output.stderr), "timed out");
    assert_eq!(sandbox.run_and_pluck(&["search", "--source", "kit"], "name"), ["knots", "ropes"]);
    server.inject_fault(MockResponse::with_status(429), 1);
    assert_eq!(sandbox.run_json(&["source", "sync", "kit"])[0]["state"], "ready");
}

#[test]
fn uses_a_url_credential_without_storing_it() {
    let (sandbox, _repository, _server, _) = serve_repository();
    let root = sandbox.root.clone();
    let server = MockServer::start_server(move |request| match request.headers.get("authorization") {
        Some(_) => serve_git_request(&root, request),
        None => MockResponse::Complete(401, "WWW-Authenticate: Basic realm=\"kit\"\r\n".to_owned(), Vec::new()),
    });
    let url = server.url.replace("://", "://me:made-up-secret@") + "/kit.git";
    assert_eq!(sandbox.run_json(&["source", "add", &url])["link"], format!("{}/kit.git", server.url));
    sandbox.run_ok(&["add", "kit:skills/knots", "--yes"]);
    let search = std::process::Command::new("grep").args(["-r", "made-up-secret"]).arg(&sandbox.home).output().unwrap();
    assert_eq!(search.status.code(), Some(1), "{search:?}");
}

#[test]
fn reads_committed_content_without_running_filters() {
    let (sandbox, repository, _server, _) = serve_repository();
    fs::create_dir_all(sandbox.root.join("kit/.tool/knots")).unwrap();
    symlink("../../skills/knots/SKILL.md", sandbox.root.join("kit/.tool/knots/SKILL.md")).unwrap();
    symlink("../../manual.txt", sandbox.root.join("kit/skills/ropes/manual.txt")).unwrap();
    sandbox.write_file("kit/.gitattributes", "* filter=shout\n");
    repository.commit_all();
    sandbox.write_skill("kit/skills/draft", "", "Not committed.");
    sandbox.write_file("home/.gitconfig", "[filter \"shout\"]\nsmudge = tr a-z A-Z\n");
    let source = sandbox.run_json(&["source", "add", &repository.format_url()]);
    assert_eq!([&source["skills"], &source["copies"]], [2, 1]);
    sandbox.run_ok(&["add", &repository.format_url(), "--skill", ".tool/knots/SKILL.md", "--yes"]);
    assert_eq!(sandbox.read_file(sandbox.locate_skill("knots").join("tie.sh")), "echo tied\n");
    assert_contains(&sandbox.run_err(&["add", "kit:skills/ropes"]), "the link manual.txt");
}

#[test]
fn downloads_a_github_archive_without_git() {
    let (sandbox, repository, server, url) = serve_repository();
    let archive = sandbox.write_file("boat/kit/tar.gz/HEAD", "");
    repository.run_git(&["archive", "--format=tar.gz", "--prefix=kit-main/", "-o", archive.to_str().unwrap(), "HEAD"]);
    let add_source = |url: &str| {
        let mut command = sandbox.build_command(&["--json", "source", "add", url]);
        command.env("PATH", &sandbox.home).env("KITBAG_GITHUB_ARCHIVES", &server.url).output().unwrap()
    };
    assert_contains(
        &String::from_utf8_lossy(&add_source("github:boat/kit").stdout),
        &repository.run_git(&["rev-parse", "HEAD"]),
    );
    assert_contains(&String::from_utf8_lossy(&add_source(&url).stderr), "needs git");
}

#[test]
fn reports_a_merge_conflict_on_the_first_update_of_an_adopted_skill() {
    let (sandbox, _repository, _server, url) = serve_repository();
    sandbox.write_skill("home/.agents/skills/ropes", "", "Coil it my way.");
    let entry = serde_json::json!({"sourceType": "git", "sourceUrl": url, "skillPath": "skills/ropes/SKILL.md"});
    sandbox.write_file("home/.agents/.skill-lock.json", serde_json::json!({"skills": {"ropes": entry}}).to_string());
    sandbox.run_ok(&["adopt", "~/.agents/skills/ropes"]);
    assert_contains(&sandbox.run_err(&["update", "ropes", "--yes"]), "clashes with your edits");
    assert_contains(&sandbox.read_file(sandbox.locate_skill("ropes").join("SKILL.md")), "Coil it my way.");
}
