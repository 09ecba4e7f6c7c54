use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::support::{Sandbox, pluck_field};

#[test]
fn copies_the_directory_with_its_modes() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("src/demo", "", "Body");
    fs::set_permissions(sandbox.write_file("src/demo/scripts/go.sh", "echo hi"), fs::Permissions::from_mode(0o755))
        .unwrap();
    sandbox.write_file("src/demo/.hidden/__init__.py", "");
    sandbox.write_file("src/demo/logo.bin", [0, 255, 13, 10]);
    sandbox.write_file("src/demo/.git/config", "");
    fs::create_dir(sandbox.root.join("src/demo/empty")).unwrap();
    symlink("scripts/go.sh", sandbox.root.join("src/demo/go")).unwrap();

    assert_eq!(sandbox.run_ok(&["add", "./src/demo"]), "Installed demo\n");
    let directory = sandbox.locate_skill("demo");
    assert_eq!(directory.join("scripts/go.sh").metadata().unwrap().permissions().mode() & 0o777, 0o755);
    assert_eq!(fs::read(directory.join("logo.bin")).unwrap(), [0, 255, 13, 10]);
    assert_eq!(directory.join("go").read_link().unwrap().to_str(), Some("scripts/go.sh"));
    assert!(
        directory.join(".hidden/__init__.py").is_file()
            && directory.join("empty").is_dir()
            && !directory.join(".git").exists()
    );
    let listed = &sandbox.run_json(&["list"])[0];
    assert_eq!((&listed["dir"], &listed["modified"]), (&json!(directory), &json!(false)));
}

#[test]
fn preserves_edits_when_reinstalling_from_an_equivalent_path() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "Body");
    sandbox.write_file(sandbox.locate_skill("demo").join("SKILL.md"), "Mine now");
    assert_eq!(sandbox.run_ok(&["add", "./src", "--skill", "demo"]), "demo is already installed\n");
    assert_eq!(sandbox.read_file(sandbox.locate_skill("demo").join("SKILL.md")), "Mine now");
    assert_eq!(sandbox.run_json(&["list"])[0]["modified"], true);
}

#[test]
fn suggests_another_name_on_a_name_collision() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "One");
    sandbox.write_skill("twin/demo", "", "One");
    sandbox.write_skill("other/demo", "", "Two");
    assert_eq!(sandbox.run_ok(&["add", "./twin"]), "demo is already installed\n");
    assert!(sandbox.run_err(&["add", "./other", "--yes"]).contains("--as demo-other"));
    sandbox.run_ok(&["add", "./other", "--as", "Demo Other"]);
    assert_eq!(sandbox.run_and_pluck(&["list"], "name"), ["demo", "demo-other"]);
    assert_eq!(
        sandbox.read_file(sandbox.locate_skill("demo-other").join("SKILL.md")),
        sandbox.read_file("other/demo/SKILL.md")
    );
    assert!(sandbox.read_file(sandbox.locate_skill("demo").join("SKILL.md")).contains("One"));
}

#[test]
fn requires_approval_for_capabilities() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("src/db", "mcpConfig: {command: npx, args: [-y, db-server]}\n", "Body");
    let stderr = sandbox.run_err(&["add", "./src/db"]);
    assert!(stderr.contains("npx -y db-server") && stderr.contains("--yes"), "{stderr}");
    assert!(sandbox.run_ok(&["add", "./src/db", "--dry-run"]).contains("npx -y db-server"));
    assert!(!sandbox.locate_skill("db").exists());
    sandbox.run_ok(&["add", "./src/db", "--yes"]);
    assert!(sandbox.locate_skill("db").exists());
}

#[test]
fn installs_the_valid_skills_of_a_failing_batch() {
    let sandbox = Sandbox::new();
    for name in ["good", "leaky", "代码", "审查"] {
        sandbox.write_skill(&format!("src/{name}"), "", "Body");
    }
    symlink("../good/SKILL.md", sandbox.root.join("src/leaky/key")).unwrap();
    sandbox.write_file("src/huge/SKILL.md", "x".repeat(3 << 20));
    assert!(sandbox.run_err(&["add", "./src"]).contains("--all"));
    let errors = sandbox.run_err(&["add", "./src", "--all"]);
    assert!(errors.contains("the link key") && errors.contains("2 MiB"), "{errors}");
    assert_eq!(sandbox.run_and_pluck(&["list"], "name"), ["good", "代码", "审查"]);
}

#[test]
fn lists_every_skill_file_of_a_source() {
    let sandbox = Sandbox::new();
    sandbox.write_file("src/broken/SKILL.md", "---\nname: broken\ndescription: Fine.\ntags: [a\n---\n");
    sandbox.write_file("src/.dot/lower/skill.md", "# Lower\n\nFirst line.");
    sandbox.write_file("src/notes.md", "Not a skill");
    sandbox.write_skill("elsewhere/linked", "", "Body");
    symlink("../elsewhere/linked", sandbox.root.join("src/linked")).unwrap();
    symlink("..", sandbox.root.join("src/broken/loop")).unwrap();
    let listed = sandbox.run_json(&["add", "./src", "--list"]);
    assert_eq!(pluck_field(&listed, "path"), [".dot/lower/skill.md", "broken/SKILL.md", "linked/SKILL.md"]);
    assert_eq!(pluck_field(&listed, "description"), ["First line.", "Fine.", "About linked."]);
    assert_eq!(listed[1]["problems"][0]["line"], 4);
}

#[test]
fn installs_a_single_markdown_file() {
    let sandbox = Sandbox::new();
    sandbox.write_file("notes/tidy.md", "# Tidy\n\nKeeps things neat.\n");
    sandbox.write_file("notes/private.md", "Not for sharing");
    sandbox.run_ok(&["add", "./notes/tidy.md"]);
    assert_eq!(sandbox.run_and_pluck(&["list"], "description"), ["Keeps things neat."]);
    assert_eq!(fs::read_dir(sandbox.locate_skill("tidy")).unwrap().count(), 1);
}

#[test]
fn escapes_terminal_control_characters() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("loud", "", "Before\x1b]0;title\x07after");
    assert!(sandbox.run_ok(&["show", "loud"]).contains("Before\\u{1b}]0;title\\u{7}after"));
}

#[cfg(unix)]
#[test]
fn excludes_a_virtual_environment_from_every_copy() {
    let sandbox = Sandbox::new();
    let add_environment = |directory: std::path::PathBuf| {
        let config_file = sandbox.write_file(directory.join(".venv/pyvenv.cfg"), "home = /usr/bin");
        std::os::unix::fs::symlink("/usr/bin/python3", config_file.with_file_name("python")).unwrap();
    };
    for (command, name) in [("add", "added"), ("adopt", "adopted")] {
        sandbox.write_skill(name, "", "Body");
        add_environment(sandbox.root.join(name));
        sandbox.run_ok(&[command, &format!("./{name}")]);
        assert!(!sandbox.locate_skill(name).join(".venv").exists());
    }
    add_environment(sandbox.locate_skill("added"));
    sandbox.create_assistant("coder", &["added"]);
    sandbox.run_ok(&["apply", "coder", "--tool", "claude-code", "--yes"]);
    assert_eq!(std::fs::read_dir(sandbox.home.join(".claude/skills/added")).unwrap().count(), 1);
    sandbox.run_ok(&["export", "coder", "--out", "coder.toml"]);
    assert!(!sandbox.read_file("coder.toml").contains("pyvenv"));
}
