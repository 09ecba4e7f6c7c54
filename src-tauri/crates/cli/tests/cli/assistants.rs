use serde_json::{Value, json};

use crate::support::{Sandbox, pluck_field};

fn create_stack_sandbox(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run_ok(&["assistant", "create", "Web", "--persona", "Be kind."]);
    for name in names {
        sandbox.install_skill(name, "", &format!("Do {name}."));
        sandbox.run_ok(&["attach", "Web", name]);
    }
    sandbox
}

fn list_prompt_sections(sandbox: &Sandbox, assistant: &str) -> Vec<String> {
    sandbox
        .run_ok(&["prompt", assistant])
        .lines()
        .filter_map(|line| line.strip_prefix("## Skill: "))
        .map(str::to_owned)
        .collect()
}

fn filter_by_kind(conflicts: &Value, kind: &str) -> Vec<Value> {
    conflicts.as_array().unwrap().iter().filter(|conflict| conflict["kind"] == kind).cloned().collect()
}

#[test]
fn updates_the_prompt_after_each_stack_edit() {
    let sandbox = create_stack_sandbox(&["a", "b", "c"]);
    assert_eq!(sandbox.run_json(&["prompt", "web"])["system"], "Be kind.");
    for (edit, expected) in [
        ("move Web c 1", "c a b"),
        ("move Web c 9", "a b c"),
        ("attach Web b --priority -5", "b a c"),
        ("disable Web a", "b c"),
        ("attach Web a", "b c"),
        ("enable Web a", "b a c"),
        ("attach Web b --on-demand", "a c"),
        ("attach Web b --always", "b a c"),
        ("detach Web a", "b c"),
        ("attach Web a", "b c a"),
    ] {
        sandbox.run_ok(&edit.split(' ').collect::<Vec<_>>());
        assert_eq!(list_prompt_sections(&sandbox, "Web").join(" "), expected, "after {edit}");
    }
}

#[test]
fn changes_nothing_when_an_edit_fails() {
    let sandbox = create_stack_sandbox(&["a"]);
    sandbox.install_skill("b", "", "Body");
    assert!(sandbox.run_err(&["attach", "Web", "b", "../skills/b"]).contains("No skill named"));
    assert!(sandbox.run_err(&["disable", "Web", "a", "b"]).contains("not attached"));
    assert!(sandbox.run_err(&["assistant", "create", "WEB"]).contains("already exists"));
    assert_eq!(sandbox.run_command(&["move", "Web", "a", "first"]).status.code(), Some(2));
    assert_eq!(list_prompt_sections(&sandbox, "Web"), ["a"]);
}

#[test]
fn includes_external_library_edits_in_the_prompt() {
    let sandbox = create_stack_sandbox(&["a"]);
    sandbox.write_file(sandbox.locate_skill("a").join("SKILL.md"), "Changed.");
    sandbox.write_file(sandbox.locate_skill("a").join("notes.md"), "");
    let expected = format!(
        "## Skill: a\n\nIts supporting files are in `{}`.\n\nChanged.\n\n",
        sandbox.locate_skill("a").display()
    );
    assert_eq!(sandbox.run_json(&["prompt", "Web"])["append"], expected);
}

#[test]
fn duplicates_removes_and_restores_an_assistant() {
    let sandbox = create_stack_sandbox(&["a", "b"]);
    sandbox.run_ok(&["assistant", "duplicate", "Web"]);
    sandbox.run_ok(&["move", "Web 2", "b", "1"]);
    let before = sandbox.run_ok(&["prompt", "Web"]);
    sandbox.run_ok(&["assistant", "remove", "Web"]);
    assert_eq!(sandbox.run_and_pluck(&["assistant", "list"], "name"), ["Web 2"]);
    sandbox.run_ok(&["assistant", "restore", "Web"]);
    assert_eq!(sandbox.run_ok(&["prompt", "Web"]), before);
    assert_eq!(list_prompt_sections(&sandbox, "Web 2"), ["b", "a"]);
}

#[test]
fn creates_every_template_without_warnings() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("tdd", "", "My own way.");
    for template in pluck_field(&sandbox.run_json(&["assistant", "templates"]), "id") {
        sandbox.run_ok(&["assistant", "create", template, "--template", template]);
    }
    for assistant in sandbox.run_json(&["assistant", "list"]).as_array().unwrap() {
        assert!(assistant["skills"].as_u64() > Some(1) && assistant["warnings"] == 0, "{assistant}");
    }
    assert_eq!(list_prompt_sections(&sandbox, "software-engineer"), ["tdd-kitbag"]);
}

#[test]
fn detects_duplicate_tools_by_command_and_arguments() {
    let sandbox = create_stack_sandbox(&[]);
    for (name, package) in [("a", "files"), ("b", "database"), ("c", "files")] {
        sandbox.install_skill(
            name,
            &format!("mcpConfig: {{command: npx, args: [{package}], env: {{API_KEY: s3cret-value}}}}\n"),
            "Body",
        );
        sandbox.run_ok(&["attach", "Web", name]);
    }
    let duplicates = filter_by_kind(&sandbox.run_json(&["conflicts", "Web"]), "duplicate_tools");
    assert_eq!(duplicates.iter().map(|conflict| &conflict["skills"]).collect::<Vec<_>>(), [&json!(["a", "c"])]);
    let prompt = sandbox.run_json(&["prompt", "Web"]);
    assert_eq!(pluck_field(&prompt["connections"], "name"), ["a/default", "b/default", "c/default"]);
    assert!(!prompt.to_string().contains("s3cret-value"));
}

#[test]
fn retains_a_decision_until_reopened_or_its_line_changes() {
    let sandbox = create_stack_sandbox(&[]);
    sandbox.install_skill("one", "", "Use pnpm for every install. Never run npm.");
    sandbox.install_skill("two", "", "Always add packages with npm install.");
    sandbox.run_ok(&["attach", "Web", "one", "two"]);
    let list_unresolved = || filter_by_kind(&sandbox.run_json(&["conflicts", "Web"]), "contradiction");
    let has_resolution = || sandbox.run_ok(&["prompt", "Web"]).contains("Follow one");
    let conflict = list_unresolved().remove(0);
    let id = conflict["id"].as_str().unwrap();
    assert_eq!((&conflict["evidence"][0]["line"], &conflict["last_word"]), (&json!(5), &json!("two")));

    sandbox.run_err(&["settle", "Web", id, "--follow", "persona"]);
    sandbox.run_ok(&["settle", "Web", id, "--follow", "one"]);
    sandbox.run_ok(&["move", "Web", "two", "1"]);
    assert_eq!((list_unresolved().len(), has_resolution()), (0, true));
    sandbox.run_ok(&["settle", "Web", id, "--reopen"]);
    assert_eq!((list_unresolved().len(), has_resolution()), (1, false));
    sandbox.run_ok(&["settle", "Web", id, "--follow", "one"]);
    sandbox.write_file(sandbox.locate_skill("two").join("SKILL.md"), "Always use npm install for new packages.");
    assert_eq!((list_unresolved().len(), has_resolution()), (1, false));
}

#[test]
fn reports_an_unreadable_skill_with_the_prompt() {
    let sandbox = create_stack_sandbox(&["a", "b"]);
    sandbox.write_file(sandbox.locate_skill("a").join("SKILL.md"), "");
    assert_eq!(sandbox.run_command(&["prompt", "Web"]).stderr, b"a is left out: the file is empty\n");
    assert_eq!(list_prompt_sections(&sandbox, "Web"), ["b"]);
}

#[test]
fn warns_about_invalid_subjects_and_still_detects_conflicts() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("one", "", "Always use pnpm.");
    sandbox.install_skill("other", "", "Always use yarn.");
    sandbox.write_file("home/.kitbag/subjects.toml", "\n[[subject");
    sandbox.create_assistant("coder", &["one", "other"]);
    sandbox.run_ok(&["prompt", "coder"]);
    let output = sandbox.run_command(&["conflicts", "coder"]);
    assert!(
        output.status.success() && String::from_utf8_lossy(&output.stdout).contains("Package manager"),
        "{output:?}"
    );
    assert!(String::from_utf8_lossy(&output.stderr).contains("subjects.toml, line 2"), "{output:?}");
}

#[test]
fn propagates_a_decision_to_conflicts_on_the_same_line() {
    let sandbox = Sandbox::new();
    for (name, body) in [("one", "Always use pnpm."), ("two", "Use pnpm."), ("odd", "Always use yarn.")] {
        sandbox.install_skill(name, "", body);
    }
    sandbox.create_assistant("coder", &["one", "two", "odd"]);
    let count_unresolved = || {
        pluck_field(&sandbox.run_json(&["conflicts", "coder"]), "kind")
            .iter()
            .filter(|kind| **kind == "contradiction")
            .count()
    };
    let first = sandbox.run_json(&["conflicts", "coder"])[0].clone();
    let (id_prefix, winner) = (&first["id"].as_str().unwrap()[..6], first["skills"][0].as_str().unwrap());
    assert_eq!(count_unresolved(), 2);
    sandbox.run_ok(&["settle", "coder", id_prefix, "--follow", winner]);
    assert_eq!(count_unresolved(), 0);
    sandbox.run_ok(&["settle", "coder", id_prefix, "--reopen"]);
    assert_eq!(count_unresolved(), 2);
}
