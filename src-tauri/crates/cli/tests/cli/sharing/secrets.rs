use serde_json::{Value, json};

use crate::support::Sandbox;

fn format_mcp_config(key: &str) -> String {
    format!("mcpConfig:\n  command: serve\n  env:\n    API_KEY: {key}\n")
}

/// Creates the assistant Web with `vault` and `twin`, and the uninstalled `src/other`. Every secret starts with `hush`.
pub fn create_secrets_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_file("src/vault/notes.md", "The key is hush1234.");
    sandbox.write_file("src/vault/.env", "PASSWORD=hush5678");
    let body = "Log in with hush1234.\n\nAlways use pnpm to install packages with the key hush1234.";
    sandbox.install_skill("vault", &format_mcp_config("hush1234"), body);
    sandbox.install_skill("twin", &format_mcp_config("hush4321"), "Always use yarn to install packages.");
    sandbox.write_skill("src/other", &format_mcp_config("hush8765"), "Work.");
    sandbox.create_assistant("Web", &["vault", "twin"]);
    sandbox
}

#[test]
fn omits_secret_files_and_assigns_distinct_placeholders() {
    let sandbox = Sandbox::new();
    let private_paths = [".envrc", ".npmrc", "sub/prod.env", "credentials.json"];
    for path in private_paths.iter().chain(&[".env.example"]) {
        sandbox.write_file(format!("src/a/{path}"), "_authToken=hush");
    }
    sandbox.install_skill("a", &format_mcp_config("AAAA1111"), "Work.");
    sandbox.install_skill("b", &format_mcp_config("BBBB2222"), "Rest.");
    sandbox.write_file("app/README.md", "An app.");
    sandbox.create_assistant("Web", &["a", "b"]);
    sandbox.run_ok(&["apply", "Web", "--yes", "--tool", "claude-code", "--project", "app"]);
    sandbox.run_ok(&["export", "Web", "--format", "claude-plugin", "--out", "plugin"]);
    sandbox.run_ok(&["export", "Web", "--out", "web.kitbag.toml"]);
    for path in private_paths {
        assert!(!sandbox.read_file("web.kitbag.toml").contains(path), "{path}");
    }
    for (root, skills, first) in [("app", ".claude/skills", "${A_API_KEY}"), ("plugin", "skills", "${API_KEY}")] {
        let copy = sandbox.root.join(root).join(skills).join("a");
        assert!(
            copy.join(".env.example").exists() && private_paths.iter().all(|path| !copy.join(path).exists()),
            "{root}"
        );
        let file: Value = serde_json::from_str(&sandbox.read_file(format!("{root}/.mcp.json"))).unwrap();
        let keys = ["a", "b"].map(|name| &file["mcpServers"][name]["env"]["API_KEY"]);
        assert_eq!(keys, [&json!(first), &json!("${B_API_KEY}")]);
    }
}

#[test]
fn redacts_show_diff_and_update() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("a", &format_mcp_config("hunter"), "Work.");
    let detail = sandbox.run_json(&["show", "a"]);
    assert!(detail["frontmatter"].as_str().unwrap().contains(&format_mcp_config("${API_KEY}")), "{detail}");

    let file = sandbox.locate_skill("a").join("SKILL.md");
    sandbox.write_file(&file, sandbox.read_file(&file).replace("hunter", "hunted"));
    sandbox.write_file(sandbox.locate_skill("a").join(".env"), "A=hunting");
    sandbox.write_skill("src/a", &format_mcp_config("huntress"), "Work.");
    assert!(sandbox.run_ok(&["diff", "a"]).contains("-    API_KEY: ${API_KEY}\n+    API_KEY: ${API_KEY_2}\n"));
    for line in ["diff a", "diff a --json", "update a", "update a --json", "update a --json --yes --keep theirs"] {
        let output = sandbox.run_command(&line.split(' ').collect::<Vec<_>>());
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!printed.contains("hunt") && (line.contains("--keep") || printed.contains("${API_KEY")), "{printed}");
    }
}

#[test]
fn redacts_a_description_in_listings_but_not_on_disk() {
    let sandbox = Sandbox::new();
    let text = "---\nname: pay\ndescription: Refunds with PAY_TOKEN=hush0123456789abcdef on oauth2-compatible shops.\n---\nWork.\n";
    sandbox.write_file(".claude/skills/pay/SKILL.md", text);
    sandbox.write_file("src/pay/SKILL.md", text);
    sandbox.run_ok(&["add", "./src/pay"]);
    sandbox.create_assistant("Web", &["pay", "--on-demand"]);
    for line in ["list", "show pay", "search refunds", "scan --project .", "add ./src --list", "prompt Web"] {
        let printed = sandbox.run_json(&line.split(' ').collect::<Vec<_>>()).to_string();
        assert!(
            printed.contains("PAY_TOKEN=${PAY_TOKEN} on oauth2-compatible") && !printed.contains("hush"),
            "{printed}"
        );
    }
    assert_eq!(sandbox.read_file(sandbox.locate_skill("pay").join("SKILL.md")), text);
}
