//! Checks exported plugins and the MCP server against the real Claude Code.
#![cfg(target_os = "linux")]

use serde_json::json;

use super::{create_author, extract_examples};
use crate::support::agents::{AgentSandbox, collect_strings};
use crate::support::{Sandbox, run_ok};

#[test]
fn runs_the_documented_sharing_examples() {
    let sandbox = Sandbox::new();
    let agents = AgentSandbox::new(&sandbox);
    run_ok(&mut agents.build_command("sh", &["-c", &extract_examples("sharing.md")]));
    assert!(collect_strings(&agents.take_requests().into()).contains("## Skill: "));
    assert!(run_ok(&mut agents.build_command("claude", &["plugin", "list"])).contains("web@web"));
}

#[test]
fn exports_a_valid_plugin_with_prompt_skills_and_connections() {
    let author = create_author();
    author.write_file("src/echo/notes.md", "Notes.");
    author.install_skill("echo", "mcpConfig: {command: echo-server}\n", "Echo things.");
    author.install_skill("later", "", "The body that waits.");
    author.run_ok(&["attach", "Web", "echo"]);
    author.run_ok(&["attach", "Web", "later", "--on-demand"]);
    author.run_ok(&["export", "Web", "--format", "claude-plugin", "--out", "plugin"]);
    let agents = AgentSandbox::new(&author);
    for target in ["plugin", "plugin/.claude-plugin/plugin.json"] {
        run_ok(&mut agents.build_command("claude", &["plugin", "validate", "--strict", target]));
    }

    let send_message = |message| {
        let mut claude =
            agents.build_command("claude", &["--plugin-dir", "plugin", "--agent", "web:web", "-p", message]);
        // Without these variables, the first request does not wait for a slow MCP server.
        run_ok(claude.envs([
            ("MCP_CONNECTION_NONBLOCKING", "false"),
            ("MCP_CONNECT_TIMEOUT_MS", "120000"),
            ("ENABLE_TOOL_SEARCH", "false"),
        ]));
        collect_strings(&agents.take_requests().into())
    };
    let sent = send_message("hi");
    let library = author.home.join(".kitbag").display().to_string();
    let expected =
        author.run_ok(&["prompt", "Web"]).replace(&library, &author.root.join("plugin").display().to_string());
    assert!(sent.contains(expected.trim_end()), "{expected} is not in {sent}");
    assert!(sent.contains("mcp__plugin_web_echo__echo") && !sent.contains("The body that waits."));
    assert!(send_message("/later").contains("The body that waits."));
}

#[test]
fn serves_the_library_to_claude_code_over_mcp() {
    let sandbox = Sandbox::new();
    sandbox.write_file("src/sourdough/flour.md", "Use rye flour.");
    sandbox.install_skill("sourdough", "", "Feed the starter first.");
    let agents = AgentSandbox::new(&sandbox);
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_kitbag"), agents.bin.join("kitbag")).unwrap();
    run_ok(&mut agents.build_command("sh", &["-c", &extract_examples("mcp.md")]));

    agents.set_mock_responses(json!([
        {"tool": "mcp__kitbag__find_skills", "input": {"task": "bake sourdough"}},
        {"tool": "mcp__kitbag__load_skill", "input": {"name": "sourdough"}},
        {"tool": "mcp__kitbag__read_skill_file", "input": {"name": "sourdough", "path": "flour.md"}},
    ]));
    run_ok(
        agents
            .build_command("claude", &["-p", "Bake", "--allowedTools", "mcp__kitbag"])
            .env("ENABLE_TOOL_SEARCH", "false"),
    );
    let sent = collect_strings(&agents.take_requests().into());
    for answer in ["- sourdough: About sourdough.", "Feed the starter first.", "Use rye flour."] {
        assert!(sent.contains(answer), "{answer} did not reach the model");
    }
}
