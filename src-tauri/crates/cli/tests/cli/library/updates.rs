use std::fs;

use kitbag_domain::merge::MergeSide;
use kitbag_engine::library::{Approval, UpdateSkills, UpdateStatus};

use super::{edit_skill, find_row, get_prompt, read_skill, read_tree};
use crate::support::{Sandbox, open_engine, pluck_field};

const BODY: &str = "One\n\nTwo\n\nThree";

fn create_demo_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", BODY);
    sandbox
}

fn edit_upstream(sandbox: &Sandbox, old: &str, new: &str) {
    sandbox.write_file("src/demo/SKILL.md", sandbox.read_file("src/demo/SKILL.md").replace(old, new));
}

#[test]
fn preserves_edits_in_an_update_and_undoes_it() {
    let sandbox = create_demo_sandbox();
    edit_skill(&sandbox, "demo", "One", "Mine");
    sandbox.write_file(sandbox.locate_skill("demo").join("templates/own.md"), "Own");
    sandbox.write_file(sandbox.locate_skill("demo").join(".git/HEAD"), "History");
    for path in ["vendor/.git/HEAD", "vendor/code.txt", "vendor/module/.git", "deep/bare/.git/HEAD"] {
        sandbox.write_file(sandbox.locate_skill("demo").join(path), "Nested");
    }
    edit_upstream(&sandbox, "Three", "Theirs");
    let before = read_tree(&sandbox.locate_skill("demo"));

    let diff = sandbox.run_ok(&["diff", "demo"]);
    assert!(diff.contains("-One\n+Mine") && diff.contains("-Three\n+Theirs"), "{diff}");
    assert_eq!(sandbox.run_and_pluck(&["outdated"], "status"), ["outdated"]);
    assert!(sandbox.run_ok(&["list"]).contains("edited, outdated"));
    assert_eq!(read_tree(&sandbox.locate_skill("demo")), before);

    sandbox.run_ok(&["update"]);
    let mut expected = before.clone();
    expected.insert("SKILL.md".into(), before["SKILL.md"].replace("Three", "Theirs"));
    assert_eq!(read_tree(&sandbox.locate_skill("demo")), expected);
    assert_eq!(sandbox.run_and_pluck(&["update"], "status"), ["current"]);

    sandbox.run_ok(&["restore", "demo"]);
    assert_eq!(read_tree(&sandbox.locate_skill("demo")), before);
    assert_eq!(find_row(&sandbox, "demo")["standing"], "outdated");
    assert_eq!(sandbox.run_and_pluck(&["versions", "demo"], "reason"), ["restored", "updated"]);
}

#[test]
fn changes_nothing_until_a_merge_conflict_is_resolved() {
    for (side, expected) in [("mine", "Mine\n"), ("theirs", "Theirs\n"), ("both", "Mine\nTheirs\n")] {
        let sandbox = create_demo_sandbox();
        sandbox.create_assistant("Web", &["demo"]);
        edit_skill(&sandbox, "demo", "Two", "Mine");
        edit_upstream(&sandbox, "Two\n\nThree", "Theirs\n\nFour");
        let before = get_prompt(&sandbox, "Web");
        let stderr = sandbox.run_err(&["update", "--yes"]);
        assert!(["SKILL.md:7", "Mine", "Theirs", "--keep"].iter().all(|part| stderr.contains(part)), "{stderr}");
        assert_eq!(get_prompt(&sandbox, "Web"), before);
        sandbox.run_ok(&["update", "demo", "--keep", side]);
        assert!(get_prompt(&sandbox, "Web").contains(&format!("One\n\n{expected}\nFour")));
    }
}

#[test]
fn requires_approval_for_capabilities_added_upstream() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "Status: !`git status`\n\nOld");
    sandbox.install_skill("plain", "", "Old");
    edit_upstream(&sandbox, "Old", "New");
    sandbox.run_ok(&["update"]);
    edit_upstream(&sandbox, "git status", "git push");
    sandbox.write_skill("src/plain", "", "New");
    assert!(sandbox.run_err(&["update"]).contains("git push"));
    assert!(read_skill(&sandbox, "demo").contains("git status") && read_skill(&sandbox, "plain").contains("New"));
    sandbox.run_ok(&["update", "--yes"]);
    assert!(read_skill(&sandbox, "demo").contains("git push"));
}

#[test]
fn retains_and_labels_a_skill_deleted_upstream() {
    let sandbox = Sandbox::new();
    for directory in ["repo/skills/demo", "repo/skills/other"] {
        sandbox.write_skill(directory, "", BODY);
    }
    sandbox.run_ok(&["add", "./repo", "--skill", "demo"]);
    let before = read_tree(&sandbox.locate_skill("demo"));
    for deleted_path in ["repo/skills/demo", "repo"] {
        fs::remove_dir_all(sandbox.root.join(deleted_path)).unwrap();
        assert_eq!(sandbox.run_and_pluck(&["update"], "status"), ["gone"]);
        assert_eq!(read_tree(&sandbox.locate_skill("demo")), before);
        assert!(sandbox.run_ok(&["list"]).contains("gone upstream"));
    }
}

#[test]
fn skips_a_pinned_skill() {
    let sandbox = create_demo_sandbox();
    sandbox.run_ok(&["pin", "demo"]);
    edit_upstream(&sandbox, "Two", "Theirs");
    assert_eq!(sandbox.run_and_pluck(&["update", "demo"], "status"), ["pinned"]);
    sandbox.run_ok(&["unpin", "demo"]);
    assert_eq!(sandbox.run_and_pluck(&["update"], "status"), ["updated"]);
}

#[test]
fn updates_equally_named_skills_from_their_own_sources() {
    let sandbox = create_demo_sandbox();
    sandbox.write_skill("second/demo", "", "Second");
    sandbox.run_ok(&["add", "./second/demo", "--as", "alias"]);
    sandbox.write_skill("second/demo", "", "Second, newer");
    assert_eq!(sandbox.run_and_pluck(&["update"], "status"), ["updated", "current"]);
    assert!(read_skill(&sandbox, "alias").contains("newer") && read_skill(&sandbox, "demo").contains(BODY));
}

#[cfg(unix)]
#[test]
fn preserves_bytes_modes_and_dotfiles_in_an_update() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = create_demo_sandbox();
    edit_upstream(&sandbox, "\n", "\r\n");
    let script = sandbox.write_file("src/demo/run.sh", "#!/bin/sh\n");
    fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
    ["src/demo/.env.example", "src/demo/pkg/__init__.py"].iter().for_each(|path| drop(sandbox.write_file(path, "")));
    sandbox.run_ok(&["update"]);
    assert_eq!(read_tree(&sandbox.locate_skill("demo")), read_tree(&sandbox.root.join("src/demo")));
    assert_eq!(fs::metadata(sandbox.locate_skill("demo").join("run.sh")).unwrap().permissions().mode() & 0o777, 0o755);
    sandbox.write_file(sandbox.locate_skill("demo").join("pkg/__pycache__/a.pyc"), "");
    assert_eq!(find_row(&sandbox, "demo")["modified"], false);
}

#[test]
fn rejects_an_invalid_upstream_version() {
    let sandbox = create_demo_sandbox();
    sandbox.write_file("src/demo/SKILL.md", "");
    assert!(sandbox.run_err(&["update", "--yes"]).contains("empty"));
    assert!(read_skill(&sandbox, "demo").contains(BODY));
}

#[test]
fn reports_a_merge_conflict_without_a_merge_base() {
    let sandbox = create_demo_sandbox();
    fs::remove_dir_all(sandbox.home.join(".kitbag/versions/bases")).unwrap();
    edit_skill(&sandbox, "demo", "One", "Mine");
    edit_upstream(&sandbox, "Three", "Theirs");
    assert!(sandbox.run_err(&["update", "--yes"]).contains("clashes"));
    assert!(read_skill(&sandbox, "demo").contains("Mine"));
}

#[test]
fn tracks_the_commits_of_git_skills() {
    let sandbox = Sandbox::new();
    let commit_all = || {
        let run_git = |arguments: &[&str]| {
            let mut command = std::process::Command::new("git");
            command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(arguments);
            let output = command.current_dir(sandbox.root.join("repo")).env("HOME", &sandbox.home).output().unwrap();
            String::from_utf8(output.stdout).unwrap().trim().to_owned()
        };
        run_git(&["init"]);
        run_git(&["add", "-A"]);
        run_git(&["commit", "-m", "Publish"]);
        run_git(&["rev-parse", "HEAD"])
    };
    for name in ["changed", "dropped", "edited", "same"] {
        sandbox.write_skill(&format!("repo/skills/{name}"), "", BODY);
    }
    let first = commit_all();
    sandbox.run_ok(&["add", &format!("file://{}", sandbox.root.join("repo").display()), "--all"]);
    edit_skill(&sandbox, "edited", "One", "Mine");
    for name in ["changed", "edited"] {
        sandbox.write_skill(&format!("repo/skills/{name}"), "", &BODY.replace("Three", "Theirs"));
    }
    fs::remove_dir_all(sandbox.root.join("repo/skills/dropped")).unwrap();
    let second = commit_all();

    assert_eq!(sandbox.run_and_pluck(&["update"], "status"), ["updated", "gone", "updated", "current"]);
    assert_eq!(pluck_field(&sandbox.run_json(&["list"]), "revision"), [&second, &first, &second, &first]);
    assert!(read_skill(&sandbox, "edited").contains("Mine\n\nTwo\n\nTheirs"));

    fs::rename(sandbox.root.join("repo"), sandbox.root.join("elsewhere")).unwrap();
    sandbox.run_err(&["update"]);
    assert_eq!(find_row(&sandbox, "same")["standing"], "current", "an unreachable source is not a skill gone");
}

#[cfg(unix)]
#[test]
fn preserves_untracked_paths_across_updates_and_restores() {
    let sandbox = create_demo_sandbox();
    let directory = sandbox.locate_skill("demo");
    let notes = sandbox.write_file("notes.md", "Mine");
    sandbox.write_file(directory.join("scripts/.venv/pyvenv.cfg"), "home = /usr/bin");
    for symlink_path in ["scripts/.venv/python", "notes.md"] {
        std::os::unix::fs::symlink(&notes, directory.join(symlink_path)).unwrap();
    }
    assert_eq!(find_row(&sandbox, "demo")["modified"], false);
    let before = read_tree(&directory);

    edit_upstream(&sandbox, "Three", "Theirs");
    sandbox.run_ok(&["update"]);
    let mut expected = before.clone();
    expected.insert("SKILL.md".into(), before["SKILL.md"].replace("Three", "Theirs"));
    assert_eq!(read_tree(&directory), expected);
    sandbox.run_ok(&["restore", "demo"]);
    assert_eq!(read_tree(&directory), before);
    assert_eq!(fs::read_link(directory.join("notes.md")).unwrap(), notes);
}

#[test]
fn merges_adjacent_edits_and_combines_descriptions() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "- One\n- Two");
    edit_skill(&sandbox, "demo", "One", "Mine");
    edit_upstream(&sandbox, "Two", "Theirs");
    sandbox.run_ok(&["update"]);
    assert!(read_skill(&sandbox, "demo").contains("- Mine\n- Theirs"));

    edit_skill(&sandbox, "demo", "About", "Local");
    edit_upstream(&sandbox, "About", "Upstream");
    sandbox.run_ok(&["update", "--keep", "both"]);
    let text = read_skill(&sandbox, "demo");
    let descriptions: Vec<_> = text.lines().filter(|line| line.starts_with("description:")).collect();
    assert!(matches!(descriptions[..], [line] if line.contains("Local") && line.contains("Upstream")), "{text}");
    sandbox.run_ok(&["check", "demo"]);
}

#[test]
fn validates_and_reviews_an_edited_merge_result() {
    let sandbox = create_demo_sandbox();
    edit_skill(&sandbox, "demo", "Two", "Mine");
    edit_upstream(&sandbox, "Two", "Theirs");
    let original = read_skill(&sandbox, "demo");
    let engine = open_engine(&sandbox);
    let run_update = |request| engine.update_skills(request).unwrap().remove(0);
    assert!(run_update(UpdateSkills::default()).text_merges.is_empty());
    let conflicted = run_update(UpdateSkills { include_text_merges: Some(true), ..UpdateSkills::default() });
    assert_eq!(conflicted.text_merges[0].render_text(|_| MergeSide::Both), original.replace("Mine", "Mine\nTheirs"));
    let submit_text = |path: &str, text: &str, approval| {
        run_update(UpdateSkills {
            choices: Some([(conflicted.fingerprint.clone(), vec![MergeSide::Mine])].into()),
            resolved_texts: Some([(conflicted.fingerprint.clone(), [(path.into(), text.into())].into())].into()),
            approval,
            ..UpdateSkills::default()
        })
    };

    let duplicate_key = original.replace("description:", "description: Second\ndescription:");
    for (path, text) in [("SKILL.md", &*duplicate_key), ("SKILL.md", ""), ("SKILL.md", "\0"), ("other.md", "Text")] {
        assert_eq!(submit_text(path, text, None).status, UpdateStatus::Failed, "{path}: {text}");
    }
    let resolved = original.replace("Mine", "Status: !`git status`");
    let unapproved = submit_text("SKILL.md", &resolved, None);
    assert_eq!((unapproved.status, read_skill(&sandbox, "demo")), (UpdateStatus::NeedsApproval, original));

    edit_skill(&sandbox, "demo", "One", "Concurrent");
    assert_eq!(submit_text("SKILL.md", &resolved, Some(Approval::Everything)).status, UpdateStatus::Clashes);
    edit_skill(&sandbox, "demo", "Concurrent", "One");
    let approved = submit_text("SKILL.md", &resolved, Some(Approval::Reviewed(vec![unapproved.hash])));
    assert_eq!((approved.status, read_skill(&sandbox, "demo")), (UpdateStatus::Updated, resolved));
}

#[cfg(unix)]
#[test]
fn merges_mode_changes_from_either_side() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new();
    let upstream_script = sandbox.write_file("src/demo/upstream.sh", "true\n");
    sandbox.write_file("src/demo/local.sh", "true\n");
    sandbox.install_skill("demo", "", BODY);
    let installed_scripts = ["local.sh", "upstream.sh"].map(|path| sandbox.locate_skill("demo").join(path));
    for script in [&installed_scripts[0], &upstream_script] {
        fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
    }
    assert!(sandbox.run_ok(&["diff", "demo"]).contains("upstream.sh is now executable"));
    assert_eq!(sandbox.run_and_pluck(&["update"], "status"), ["updated"]);
    sandbox.write_file("src/demo/local.sh", "false\n");
    sandbox.run_ok(&["update"]);
    assert_eq!(installed_scripts.map(|script| script.metadata().unwrap().permissions().mode() & 0o777), [0o755; 2]);
}
