use serde_json::json;

use super::FILE;
use super::secrets::create_secrets_sandbox;
use crate::support::Sandbox;

const TOKEN: &str = "ghp_hushR4nW2kD7xQ5mT9bH3vL6pC1s";

fn capture_output(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let output = sandbox.run_command(arguments);
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn redacts_the_output_of_every_command() {
    let sandbox = create_secrets_sandbox();
    sandbox.install_skill("third", "", &format!("Always use npm to install packages with {TOKEN}."));
    sandbox.run_ok(&["attach", "Web", "third"]);
    sandbox.run_ok(&["assistant", "edit", "Web", "--persona", "Log in with password: hush77pw"]);
    for line in [
        "conflicts Web",
        "conflicts --skills src/vault src/twin src/third",
        "assistant show Web",
        "prompt Web",
        "prompt Web --project .",
        "show vault",
        "show third",
        &format!("show {TOKEN}"),
    ] {
        for line in [line.to_owned(), format!("{line} --json")] {
            let printed = capture_output(&sandbox, &line.split(' ').collect::<Vec<_>>());
            assert!(printed.contains("${") && !printed.contains("hush"), "{line}: {printed}");
        }
    }
    assert!(sandbox.read_file(sandbox.locate_skill("third").join("SKILL.md")).contains(TOKEN));
}

#[test]
fn redacts_truncated_descriptions_and_the_index() {
    let sandbox = Sandbox::new();
    let description = format!("{} {TOKEN}", "word ".repeat(15));
    sandbox.write_file("src/a/SKILL.md", format!("---\nname: a\ndescription: {description}\n---\nWork.\n"));
    sandbox.run_ok(&["add", "./src/a"]);
    sandbox.run_ok(&["docs", "src"]);
    for text in [sandbox.run_ok(&["list"]), sandbox.read_file("src/SKILLS.md")] {
        assert!(text.contains("${API") && !text.contains("hush"), "{text}");
    }
}

#[test]
fn lists_each_replacement_in_an_export() {
    let sandbox = Sandbox::new();
    sandbox.write_file("src/a/client.py", format!("KEY = load_key()\n\napi_key = \"{TOKEN}\"\n"));
    sandbox.install_skill("a", "", "Work.");
    sandbox.create_assistant("Web", &["a"]);
    let exported = sandbox.run_json(&["export", "Web", "--out", FILE]);
    assert_eq!(exported["replacements"], json!([{"path": "a/client.py", "line": 3, "variable": "API_KEY"}]));
    assert!(sandbox.read_file(FILE).contains("KEY = load_key()\n\napi_key = \"${API_KEY}\"\n"));
}

#[test]
fn omits_gitignored_files_from_an_export() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("a", "", "Work.");
    let skill_directory = sandbox.locate_skill("a");
    let rules = "# comment\n*.log\n!keep.log\n/top.txt\ncache/\n!cache/a.txt\ndocs/**/draft.md\n\\#tmp\nv[^0-9].txt \n";
    sandbox.write_file(skill_directory.join(".gitignore"), rules);
    sandbox.write_file(skill_directory.join("sub/.gitignore"), "!b.log\r\n/local.json\r\n");
    let paths = "a.log keep.log top.txt sub/top.txt cache/a.txt sub/cache/b.txt other/cache docs/draft.md \
        docs/x/y/draft.md draft.md #tmp va.txt v1.txt sub/b.log sub/c.log sub/local.json sub/x/local.json local.json";
    paths.split(' ').for_each(|path| drop(sandbox.write_file(skill_directory.join(path), "text")));
    sandbox.create_assistant("Web", &["a"]);
    let printed = capture_output(&sandbox, &["export", "Web", "--format", "claude-plugin", "--out", "plugin"]);
    assert!(printed.contains("a/cache/ was left out"), "{printed}");

    let run_git = |arguments: &[&str]| {
        let mut command = std::process::Command::new("git");
        command.args(arguments).current_dir(&skill_directory).env("HOME", &sandbox.home);
        command.output().unwrap().status.success()
    };
    assert!(run_git(&["init"]));
    for path in paths.split(' ') {
        let is_exported = sandbox.root.join("plugin/skills/a").join(path).exists();
        assert_eq!(is_exported, !run_git(&["check-ignore", path]), "{path}");
    }
}

#[test]
fn redacts_connection_secrets_in_merge_conflicts() {
    let sandbox = Sandbox::new();
    let format_fields = |secret| format!("mcpConfig:\n  command: echo\n  env:\n    DB_PASS: {secret}\n");
    sandbox.write_file("src/a/notes.txt", "base\n");
    sandbox.write_skill("src/a", &format_fields("hush8vK2mXold"), "Work.");
    sandbox.run_ok(&["add", "./src/a", "--yes"]);
    sandbox.write_file(sandbox.locate_skill("a").join("notes.txt"), "mine hush8vK2mXold\n");
    for upstream_secret in ["hush8vK2mXold", "hush8vK2mXnew"] {
        sandbox.write_skill("src/a", &format_fields(upstream_secret), "Work.");
        sandbox.write_file("src/a/notes.txt", format!("theirs {upstream_secret}\n"));
        for arguments in [&["update", "a"][..], &["update", "a", "--json"], &["diff", "a"]] {
            let printed = capture_output(&sandbox, arguments);
            assert!(printed.contains("mine ${") && !printed.contains("hush"), "{arguments:?}: {printed}");
        }
    }
}
