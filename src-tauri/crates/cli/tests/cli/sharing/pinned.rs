//! Skills that an export references by repository and commit.

use serde_json::json;

use super::rest::RestClient;
use super::{FILE, IMPORT, assert_empty, create_teammate, export_web, get_prompt};
use crate::sources::repository::Repository;
use crate::sources::server::{MockResponse, MockServer};
use crate::support::Sandbox;

struct Team {
    author: Sandbox,
    repository: Repository,
    server: MockServer,
    url: String,
}

/// Creates an author whose assistant Web has two skills from a repository on a loopback server.
fn create_team() -> Team {
    let author = Sandbox::new();
    author.write_skill("team/skills/lint", "", "Lint as first published.");
    author.write_file("team/skills/lint/rules.md", "Rules.");
    author.write_skill("team/skills/ship", "", "Ship as first published.");
    let (repository, server) = (Repository::new(&author, "team"), MockServer::from_sandbox(&author));
    let url = format!("{}/team.git", server.url);
    author.run_ok(&["assistant", "create", "Web"]);
    author.run_ok(&["add", &url, "--all", "--to", "Web"]);
    Team { author, repository, server, url }
}

#[test]
fn imports_the_pinned_commit_after_upstream_changes() {
    let Team { author, repository, server: _server, .. } = create_team();
    author.write_file(author.locate_skill("ship").join("SKILL.md"), "Ship as edited.");
    let file = export_web(&author);
    assert!(file.contains(repository.run_git(&["rev-parse", "HEAD"]).trim()));
    assert!(!file.contains("Lint as first published.") && file.contains("Ship as edited."), "{file}");

    author.write_skill("team/skills/lint", "", "Lint as published later.");
    repository.commit_all();
    let teammate = create_teammate(&file);
    teammate.run_ok(&["import", FILE, "--yes"]);
    assert_eq!(get_prompt(&teammate, "Web"), get_prompt(&author, "Web"));
    teammate.run_ok(&["update", "lint", "--yes"]);
    assert!(get_prompt(&teammate, "Web").contains("Lint as published later."));
}

#[test]
fn preserves_a_newer_installed_version() {
    let Team { author, repository, server: _server, url } = create_team();
    let teammate = create_teammate(export_web(&author));
    author.write_skill("team/skills/lint", "", "Lint as published later.");
    repository.commit_all();
    teammate.run_ok(&["add", &url, "--skill", "lint"]);
    teammate.run_ok(&["import", FILE, "--yes"]);
    assert!(get_prompt(&teammate, "Web").contains("Lint as first published."));
    assert!(teammate.read_file(teammate.locate_skill("lint").join("SKILL.md")).contains("Lint as published later."));
}

#[test]
fn updates_a_skill_to_a_newer_pin() {
    let Team { author, repository, server: _server, .. } = create_team();
    let teammate = create_teammate(export_web(&author));
    teammate.run_ok(&IMPORT);
    for (sandbox, text) in [(&teammate, "Lint, second."), (&author, "Lint, third.")] {
        author.write_skill("team/skills/lint", "", text);
        repository.commit_all();
        sandbox.run_ok(&["update", "lint", "--yes"]);
    }
    teammate.write_file(FILE, export_web(&author));
    teammate.run_ok(&IMPORT);
    assert_eq!(get_prompt(&teammate, "Web"), get_prompt(&author, "Web"));
    assert_eq!(teammate.run_and_pluck(&["update", "lint"], "status"), ["current"]);
}

#[test]
fn rejects_an_invalid_pin_without_changes() {
    let Team { author, repository, server, url } = create_team();
    author.install_skill("own", "", "Mine.");
    author.run_ok(&["attach", "Web", "own", "--priority", "-1"]);
    let file = export_web(&author);
    let import_with_error = |file: &str| {
        let teammate = create_teammate(file);
        let stderr = teammate.run_err(&["import", FILE, "--yes"]);
        assert_empty(&teammate);
        assert!(stderr.contains("lint: "), "{stderr}");
        stderr
    };
    assert!(import_with_error(&file.replace("skills/lint/", "skills/ship/")).contains("do not match the hash"));
    let source = file.lines().find(|line| line.starts_with("source = ")).unwrap();
    assert!(source.contains(url.trim_end_matches(".git")));
    assert!(
        import_with_error(&file.replace(source, &format!("source = {:?}", repository.format_url())))
            .contains("must be a remote")
    );
    import_with_error(&file.replace(repository.run_git(&["rev-parse", "HEAD"]).trim(), &"a".repeat(40)));
    server.inject_fault(MockResponse::with_status(404), usize::MAX);
    import_with_error(&file);
}

#[test]
fn embeds_a_skill_from_a_local_repository() {
    let Team { author, repository, .. } = create_team();
    author.run_ok(&["remove", "lint", "ship", "--yes"]);
    author.run_ok(&["add", &repository.format_url(), "--all", "--to", "Web"]);
    let file = export_web(&author);
    assert!(file.contains("Lint as first published.") && !file.contains(author.root.to_str().unwrap()), "{file}");
}

#[test]
fn installs_from_git_through_the_rest_api() {
    let Team { author, server, url, .. } = create_team();
    author.write_skill("single", "", "The only one.");
    Repository::new(&author, "single");
    let sandbox = Sandbox::new();
    let api = RestClient::start_server(&sandbox);
    api.assert_response(201, "POST /api/skills/install", &json!({"name": "lint", "source": "git", "gitUrl": url}));
    api.assert_response(404, "POST /api/skills/install/git", &json!({"name": "absent", "gitUrl": url}));
    let single = format!("{}/single.git", server.url);
    api.assert_response(201, "POST /api/skills/install/git", &json!({"name": "mine", "gitUrl": single}));
    assert_eq!(sandbox.run_and_pluck(&["list"], "name"), ["lint", "mine"]);
}
