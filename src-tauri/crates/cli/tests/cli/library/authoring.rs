use super::read_skill;
use crate::support::Sandbox;

#[test]
fn creates_a_valid_skill_without_overwriting() {
    let sandbox = Sandbox::new();
    sandbox.run_ok(&["new", "plain"]);
    sandbox.run_ok(&[
        "new",
        "full",
        "--description",
        "Use when: \"C\" #1 --- fails",
        "--category",
        "Notes",
        "--instructions",
        "- Go",
    ]);
    sandbox.run_ok(&["check", "--strict", "plain", "full"]);
    let listed = &sandbox.run_json(&["list"])[0];
    assert_eq!([&listed["description"], &listed["category"]], ["Use when: \"C\" #1 --- fails", "Notes"]);
    assert!(sandbox.run_err(&["new", "full"]).contains("already"));
    assert!(sandbox.run_err(&["new", "Bad Name"]).contains("bad-name"));
    assert!(sandbox.run_err(&["new", "blank", "--description", " "]).contains("description"));
}

#[test]
fn reports_file_and_line_and_fails_on_advice_only_if_strict() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("skills/advised", "", "[guide](guide.md)");
    assert!(sandbox.run_ok(&["check", "skills/advised/"]).contains("SKILL.md:5: advice: The link to guide.md"));
    sandbox.run_err(&["check", "--strict", "skills/advised/SKILL.md"]);
    for path in [".", "SKILL.md", "../advised", "../advised/../advised/."] {
        let output =
            sandbox.build_command(&["check", path]).current_dir(sandbox.root.join("skills/advised")).output().unwrap();
        assert!(output.status.success(), "{path}: {output:?}");
    }
    let file = sandbox.write_file("skills/wrong/SKILL.md", "---\ndescription: Use when lost.\nname: other\n---\n");
    let output = sandbox.run_command(&["check", "skills"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stdout).unwrap().contains(&format!("{}:3: error", file.display())));
    assert!(sandbox.run_err(&["check", "home"]).contains("no SKILL.md"));
}

#[test]
fn installs_and_fixes_a_description_with_an_unquoted_colon() {
    let sandbox = Sandbox::new();
    let unquoted = "\u{feff}---\r\nname: demo\r\ndescription: Use when: lost\r\n---\r\nText\r\n";
    sandbox.write_file("src/demo/SKILL.md", unquoted);
    assert!(sandbox.run_ok(&["add", "./src/demo"]).contains("needs quotes"));
    sandbox.run_ok(&["check", "--fix", "--strict", "demo"]);
    assert_eq!(read_skill(&sandbox, "demo"), "---\r\nname: demo\r\ndescription: \"Use when: lost\"\r\n---\r\nText\r\n");
    sandbox.run_ok(&["restore", "demo"]);
    assert_eq!(read_skill(&sandbox, "demo"), unquoted);
}

#[test]
fn creates_a_skill_in_a_project() {
    let sandbox = Sandbox::new();
    sandbox.write_file("project/README.md", "");
    sandbox.run_ok(&["new", "demo", "--project", "project"]);
    sandbox.run_ok(&["check", "--strict", "project/.claude/skills/demo"]);
    assert!(!sandbox.locate_skill("demo").exists());
}
