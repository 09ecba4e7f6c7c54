//! Checks the model requests of real agent clients after Apply. `./dev test-clients` runs the ignored tests.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{assert_first_in_order, create_apply_sandbox};
use crate::support::agents::{AgentSandbox, FAKE_KEY, collect_strings};
use crate::support::run_ok;

fn assert_received_until_unapplied(tool: &str, client: impl Fn(&AgentSandbox) -> Command) {
    for scope in [&["--project", "app"][..], &[]] {
        let sandbox = create_apply_sandbox();
        // This skill is not attached, so its name can come only from the client's own skill listing.
        sandbox.write_file(
            "src/lone/SKILL.md",
            "\u{feff}\n---\nname: Lone Wolf\ndescription: Tabs --- or #2: spaces\n---\nAlone.",
        );
        sandbox.write_file("app/AGENTS.md", "House rule.\n");
        sandbox.write_file("home/.gemini/settings.json", r#"{"security":{"auth":{"selectedType":"gemini-api-key"}}}"#);
        let agents = AgentSandbox::new(&sandbox);
        let capture_requests = || {
            run_ok(client(&agents).current_dir(sandbox.root.join("app")));
            collect_strings(&agents.take_requests().into())
        };
        sandbox.run_ok(&[&["apply", "Web", "--yes", "--tool", tool], scope].concat());
        sandbox.run_ok(&[&["add", "./src/lone", "--tool", tool], scope].concat());
        let sent = capture_requests();
        assert_first_in_order(
            &sent,
            &["You build sites.", "Body of first.", "Body of second.", "**spare**: About spare."],
        );
        assert!(sent.contains("lone-wolf") && !sent.contains("Body of spare."));
        assert!(tool == "codex" || sent.contains("Tabs --- or #2: spaces"));

        sandbox.run_ok(&[&["unapply", "--tool", tool], scope].concat());
        let sent = capture_requests();
        assert!(
            !sent.is_empty()
                && ["You build sites.", "Body of", "About spare.", "lone-wolf"].iter().all(|ours| !sent.contains(ours))
        );
    }
}

fn build_client_command(agents: &AgentSandbox, name: &str, arguments: &[&str]) -> Command {
    let program = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/clients/node_modules/.bin").join(name);
    assert!(program.exists(), "run `npm ci` in tests/clients");
    agents.build_command(program, arguments)
}

#[test]
fn applies_to_claude_code() {
    assert_received_until_unapplied("claude-code", |agents| agents.build_command("claude", &["-p", "hi"]));
}

#[test]
#[ignore = "run by ./dev test-clients"]
fn applies_to_codex() {
    assert_received_until_unapplied("codex", |agents| {
        let provider = format!(
            r#"model_providers.local={{name="local",base_url="{}/v1",env_key="KEY",wire_api="responses"}}"#,
            agents.url
        );
        let mut codex = build_client_command(
            agents,
            "codex",
            &["exec", "--skip-git-repo-check", "-c", "model_provider=local", "-c", &provider, "hi"],
        );
        codex.env("KEY", FAKE_KEY);
        codex
    });
}

#[test]
#[ignore = "run by ./dev test-clients"]
fn generates_valid_codex_connection_config() {
    let sandbox = create_apply_sandbox();
    let servers = json!({
        "db": {"command": "serve", "env": {"API_KEY": "${API_KEY}"}},
        "web": {"url": "http://127.0.0.1:9", "headers": {"Authorization": "Bearer ${TOKEN}", "X-Key": "${KEY}"}},
    });
    sandbox.install_skill("served", &format!("mcpConfig: {servers}\n"), "Use it.");
    sandbox.run_ok(&["attach", "Web", "served"]);
    let plan = sandbox.run_json(&["apply", "Web", "--tool", "codex", "--dry-run"]);
    sandbox.write_file("home/.codex/config.toml", plan["pastes"][0]["text"].as_str().unwrap());
    let listed = run_ok(&mut build_client_command(&AgentSandbox::new(&sandbox), "codex", &["mcp", "list", "--json"]));
    let listed: Value = serde_json::from_str(&listed).unwrap();
    assert_eq!(listed[0]["transport"]["env_vars"], json!(["API_KEY"]));
    assert_eq!(listed[1]["transport"]["bearer_token_env_var"], "TOKEN");
    assert_eq!(listed[1]["transport"]["env_http_headers"], json!({"X-Key": "KEY"}));
}

#[test]
#[ignore = "run by ./dev test-clients"]
fn applies_to_gemini_cli() {
    assert_received_until_unapplied("gemini-cli", |agents| {
        let mut gemini = build_client_command(agents, "gemini", &["-p", "hi", "-m", "gemini-2.5-flash"]);
        gemini.envs([
            ("GEMINI_API_KEY", FAKE_KEY),
            ("GOOGLE_GEMINI_BASE_URL", &agents.url),
            ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
        ]);
        gemini
    });
}

#[test]
#[ignore = "run by ./dev test-clients"]
fn applies_to_opencode() {
    assert_received_until_unapplied("opencode", |agents| {
        let options = json!({"baseURL": format!("{}/v1", agents.url), "apiKey": FAKE_KEY});
        let provider = json!({"npm": "@ai-sdk/openai-compatible", "models": {"m": {}}, "options": options});
        let mut opencode = build_client_command(agents, "opencode", &["run", "--title", "t", "hi"]);
        opencode
            .env("OPENCODE_CONFIG_CONTENT", json!({"model": "local/m", "provider": {"local": provider}}).to_string());
        opencode.envs([("OPENCODE_DISABLE_MODELS_FETCH", "1"), ("OPENCODE_DISABLE_AUTOUPDATE", "1")]);
        opencode
    });
}
