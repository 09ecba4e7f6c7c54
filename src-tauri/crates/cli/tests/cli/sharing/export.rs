use super::{FILE, create_author, create_teammate, export_web, get_prompt};
use crate::support::Sandbox;

#[test]
fn exports_a_readable_and_deterministic_file() {
    let author = create_author();
    let file = export_web(&author);
    for line in ["name = \"Web\"", "Be brief.", "Always use pnpm to install packages.", "follow = \"house\""] {
        assert!(file.lines().any(|actual| actual.starts_with(line)), "{line} is not a line of {file}");
    }
    author.run_ok(&["export", "Web", "--out", "team/"]);
    assert_eq!(author.read_file(format!("team/{FILE}")), file);
    let teammate = create_teammate(&file);
    teammate.run_ok(&["import", FILE, "--yes"]);
    assert_eq!(export_web(&teammate), file);
}

#[test]
fn redacts_secrets_and_home_paths_in_every_export() {
    let author = create_author();
    let config = serde_json::json!({
        "db": {"command": author.home.join("bin/db"), "args": ["--token", "hush1"], "env": {"API_KEY": "hush2"}},
        "web": {"url": "https://me:hush3@a.test/?key=hush4", "headers": {"Authorization": "Bearer hush5"}},
    });
    author.write_file("src/data/.env", "PASSWORD=hush6");
    author.install_skill("data", &format!("mcpConfig: {config}\n"), "Query the data.");
    author.run_ok(&["attach", "Web", "data"]);
    author.run_ok(&["assistant", "edit", "Web", "--persona", &format!("Keep notes in {}.", author.home.display())]);

    let stderr = String::from_utf8(author.run_command(&["export", "Web", "--out", FILE]).stderr).unwrap();
    assert!(
        stderr.contains("data/SKILL.md:4: ${API_KEY} stands for a secret") && stderr.contains("data/.env was left out"),
        "{stderr}"
    );
    author.run_ok(&["export", "Web", "--out", "plugin", "--format", "claude-plugin"]);
    for file in [FILE, "plugin/.mcp.json", "plugin/agents/web.md", "plugin/skills/data/SKILL.md"] {
        let text = author.read_file(file);
        assert!(!text.contains("hush") && !text.contains(author.root.to_str().unwrap()), "{text}");
    }
    assert!(!author.root.join("plugin/skills/data/.env").exists());

    let teammate = create_teammate(author.read_file(FILE));
    teammate.run_ok(&["import", FILE, "--yes"]);
    assert!(get_prompt(&teammate, "Web").contains(r#""command":"${HOME}/bin/db","args":["--token","${TOKEN}"]"#));
    assert_eq!(author.run_json(&["import", FILE])["status"], "unchanged");
}

#[test]
fn overwrites_only_a_previous_export() {
    let author = create_author();
    author.write_file("notes", "mine");
    for arguments in [["Web", "kitbag"], ["house", "zip"]] {
        let stderr = author.run_err(&["export", arguments[0], "--format", arguments[1], "--out", "notes"]);
        assert!(stderr.contains("Kitbag did not write it"), "{stderr}");
    }
    assert_eq!(author.read_file("notes"), "mine");

    export_web(&author);
    author.run_ok(&["disable", "Web", "legacy"]);
    let file = export_web(&author);
    assert!(!author.home.join(".kitbag/versions/exports").exists(), "an untouched export holds nobody's work");
    let edited = file.replace("Be brief.", "<<<<<<< HEAD\nBe kind.");
    author.write_file(FILE, &edited);
    assert_eq!(export_web(&author), file);
    let archived = std::fs::read_dir(author.home.join(".kitbag/versions/exports")).unwrap().next().unwrap().unwrap();
    assert_eq!(author.read_file(archived.path()), edited);
}

#[test]
fn replaces_a_plugin_only_if_unedited() {
    let author = create_author();
    let export = ["export", "Web", "--format", "claude-plugin", "--out", "plugin"];
    author.write_file("plugin/README.md", "mine");
    author.run_ok(&export);
    author.run_ok(&["disable", "Web", "legacy"]);
    author.run_ok(&export);
    assert!(!author.root.join("plugin/skills/legacy").exists());
    assert_eq!(author.read_file("plugin/README.md"), "mine");

    author.write_file("plugin/skills/house/extra.md", "mine too");
    assert!(author.run_err(&export).contains("plugin/skills exists, and is not as an earlier export left it"));
    assert_eq!(author.read_file("plugin/skills/house/extra.md"), "mine too");
}

#[test]
fn installs_an_exported_zip_as_the_same_skill() {
    let author = Sandbox::new();
    author.write_file("src/art/logo.png", [0x89, 0, 0xff]);
    author.install_skill("art", "", "Draw.");
    author.run_ok(&["export", "art", "--out", "art.zip"]);
    author.run_ok(&["export", "art", "--format", "zip", "--out", "."]);
    let other = Sandbox::new();
    other.run_ok(&["add", author.root.join("art.zip").to_str().unwrap()]);
    assert_eq!(other.run_and_pluck(&["list"], "name"), ["art"]);
    for file in ["SKILL.md", "logo.png"] {
        let [copy, original] =
            [&other, &author].map(|sandbox| std::fs::read(sandbox.locate_skill("art").join(file)).unwrap());
        assert_eq!(copy, original);
    }
}
