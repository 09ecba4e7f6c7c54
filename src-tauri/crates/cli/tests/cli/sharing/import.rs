use std::fs;

use super::{FILE, IMPORT, assert_empty, create_author, create_teammate, export_web, get_prompt};
use crate::support::Sandbox;

#[test]
fn reproduces_the_prompt_and_imports_idempotently() {
    let author = create_author();
    author.run_ok(&["add", "tdd", "--to", "Web", "--on-demand"]);
    author.run_ok(&["attach", "Web", "legacy", "--priority", "-3"]);
    let file = export_web(&author);
    for saved in [file.clone(), format!("\u{feff}{}", file.replace('\n', "\r\n"))] {
        let teammate = create_teammate(saved);
        teammate.run_ok(&IMPORT);
        assert!(get_prompt(&teammate, "Web").contains("## Decisions"));
        assert_eq!(get_prompt(&teammate, "Web"), get_prompt(&author, "Web"));
        assert_eq!(teammate.run_json(&["import", FILE])["status"], "unchanged");
        assert_eq!(teammate.run_json(&["list"])[2]["source"], "kitbag", "the starter is known as one");
    }
}

#[test]
fn resolves_a_directory_to_its_only_assistant_file() {
    let author = create_author();
    author.run_ok(&["export", "Web"]);
    let teammate = create_teammate(author.read_file(FILE));
    assert_eq!(teammate.run_json(&["import", ".", "--dry-run"])["name"], "Web");
    teammate.write_file(".kitbag/other.kitbag.toml", author.read_file(FILE));
    assert!(teammate.run_err(&["import", "."]).contains("Choose one of other.kitbag.toml, web.kitbag.toml"));
    assert!(teammate.run_err(&["import", "home"]).contains("holds no NAME.kitbag.toml"));
}

#[test]
fn shows_capabilities_in_the_plan_before_importing() {
    let author = create_author();
    author.install_skill("shell", "allowed-tools: Bash(rm *)\n", "Tidy up.");
    author.run_ok(&["attach", "Web", "shell"]);
    let settings = "[settings]\nbase_url = 'http://127.0.0.1:9/v1'\nallowed_tools = ['Write']\n\
        connections = [{name = 'own', command = 'node', args = ['own.js'], env = {NODE_OPTIONS = '-r x'}}]\n";
    let teammate = create_teammate(export_web(&author).replace("[settings]\n", settings));
    let stderr = teammate.run_err(&["import", FILE]);
    assert!(stderr.contains("--yes"), "{stderr}");
    for plan in [stderr, teammate.run_ok(&["import", FILE, "--dry-run", "--yes"])] {
        for expected in ["Bash(rm *)", "http://127.0.0.1:9/v1", "Write", "NODE_OPTIONS=-r x node own.js", "legacy"] {
            assert!(plan.contains(expected), "{expected} is not in {plan}");
        }
    }
    assert_empty(&teammate);
}

#[test]
fn rejects_an_invalid_file_without_changes() {
    let file = export_web(&create_author());
    for (from, to, cause) in [
        ("use yarn to install packages.\n'''", "use bun.\n'''", "legacy: its files do not match the hash"),
        (
            "Be brief.",
            "<<<<<<< HEAD\nBe brief.\n=======\nBe kind.\n>>>>>>> main\n",
            "line 6 is a merge conflict marker",
        ),
        ("format = 1", "format = 2", "Update Kitbag"),
        ("claude-code", "abacus", "provider: unknown variant `abacus`"),
        ("name = \"Web\"", "name = \" \"", "name takes 1 to"),
        ("path = \"SKILL.md\"", "path = \"../SKILL.md\"", "does not stay inside"),
    ] {
        assert!(file.contains(from), "{from}");
        let teammate = create_teammate(file.replace(from, to));
        let stderr = teammate.run_err(&IMPORT);
        assert!(stderr.contains(cause), "{stderr}");
        assert_empty(&teammate);
    }
}

#[test]
fn renames_colliding_skills_and_remaps_decisions() {
    let author = create_author();
    let teammate = create_teammate(export_web(&author));
    teammate.install_skill("house", "", "My own rules.");
    teammate.run_ok(&["assistant", "create", "web", "--persona", "Mine."]);
    teammate.run_ok(&IMPORT);
    assert_eq!(teammate.run_json(&IMPORT)["status"], "unchanged");

    assert_eq!(teammate.run_and_pluck(&["assistant", "list"], "name"), ["web", "Web 2"]);
    assert_eq!(teammate.run_and_pluck(&["list"], "name"), ["house", "house-web", "legacy"]);
    assert!(teammate.read_file(teammate.locate_skill("house").join("SKILL.md")).contains("My own rules."));
    assert_eq!(teammate.run_ok(&["prompt", "web"]), "Mine.\n");
    assert_eq!(get_prompt(&teammate, "Web 2"), get_prompt(&author, "Web").replace("house", "house-web"));
}

#[test]
fn imports_the_decision_of_a_muted_skill() {
    let author = create_author();
    author.run_ok(&["disable", "Web", "legacy"]);
    let teammate = create_teammate(export_web(&author));
    teammate.run_ok(&IMPORT);
    assert_eq!(teammate.run_json(&IMPORT)["status"], "unchanged");
    teammate.run_ok(&["enable", "Web", "legacy"]);
    assert!(get_prompt(&teammate, "Web").contains("Follow house"));
}

#[test]
fn imports_a_decision_without_a_detected_conflict() {
    let author = Sandbox::new();
    author.install_skill("one", "", "Greet the reader warmly.");
    author.install_skill("two", "", "Be exact. Open with the numbers.");
    author.create_assistant("Web", &["one", "two"]);
    let decision = "[[decisions]]\nkind = 'contradiction'\nsubject = 'Opening'\nskills = ['one', 'two']\nfollow = 'one'\n\
        lines = [{skill = 'one', text = 'Greet the reader warmly.'}, {skill = 'two', text = 'Open with the numbers.'}]";
    let teammate = create_teammate(export_web(&author) + decision);
    teammate.run_ok(&IMPORT);
    assert!(teammate.run_ok(&["prompt", "Web"]).contains("- Opening\n  - Follow one: \"Greet the reader warmly.\""));
    assert_eq!(teammate.run_json(&IMPORT)["status"], "unchanged");

    let next = super::create_teammate(export_web(&teammate));
    next.run_ok(&IMPORT);
    assert_eq!(get_prompt(&next, "Web"), get_prompt(&teammate, "Web"));
}

#[cfg(unix)]
#[test]
fn round_trips_every_kind_of_file() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let author = create_author();
    let house = author.locate_skill("house");
    let files: [(&str, &[u8]); 3] =
        [("logo.png", b"\x89\0\xff"), ("run", b"#!/bin/sh\n"), ("notes/git.md", b"<<<<<<< ours \r\n'''\"\"\"\\")];
    files.iter().for_each(|(path, bytes)| _ = author.write_file(house.join(path), bytes));
    fs::set_permissions(house.join("run"), fs::Permissions::from_mode(0o755)).unwrap();
    symlink("notes/git.md", house.join("alias")).unwrap();
    let teammate = create_teammate(export_web(&author).replace('\n', "\r\n"));
    teammate.run_ok(&IMPORT);

    let copy = teammate.locate_skill("house");
    for (path, bytes) in files {
        assert_eq!(fs::read(copy.join(path)).unwrap(), bytes);
        assert_eq!(fs::metadata(copy.join(path)).unwrap().permissions().mode() & 0o100 != 0, path == "run");
    }
    assert_eq!(fs::read_link(copy.join("alias")).unwrap().to_str(), Some("notes/git.md"));
    assert_eq!(get_prompt(&teammate, "Web"), get_prompt(&author, "Web"));
}
