//! Export, import, `SKILLS.md`, and the REST and MCP servers.

mod clients;
mod export;
mod import;
mod index;
mod mcp;
mod pinned;
mod redaction;
mod reimport;
mod replacement;
mod rest;
mod secrets;

use std::path::Path;

use serde_json::Value;

use crate::support::Sandbox;

const FILE: &str = "web.kitbag.toml";
const IMPORT: [&str; 3] = ["import", FILE, "--yes"];

/// Creates a sandbox whose assistant Web has two contradicting skills, settled in favour of `house`.
fn create_author() -> Sandbox {
    let author = Sandbox::new();
    author.install_skill("house", "", "Always use pnpm to install packages.");
    author.install_skill("legacy", "", "Always use yarn to install packages.");
    author.run_ok(&["assistant", "create", "Web", "--persona", "You build sites.\nBe brief."]);
    author.run_ok(&["attach", "Web", "house", "legacy"]);
    let conflicts = author.run_json(&["conflicts", "Web"]);
    assert_eq!(conflicts[0]["kind"], "contradiction");
    author.run_ok(&["settle", "Web", conflicts[0]["id"].as_str().unwrap(), "--follow", "house"]);
    author
}

fn export_web(author: &Sandbox) -> String {
    author.run_ok(&["export", "Web", "--out", FILE]);
    author.read_file(FILE)
}

/// Creates a sandbox that contains `file` at [`FILE`], not yet imported.
fn create_teammate(file: impl AsRef<[u8]>) -> Sandbox {
    let teammate = Sandbox::new();
    teammate.write_file(FILE, file);
    teammate
}

/// Returns the prompt of `assistant`, with the home directory replaced by `~`.
fn get_prompt(sandbox: &Sandbox, assistant: &str) -> String {
    let Value::Object(prompt) = sandbox.run_json(&["prompt", assistant]) else { panic!("a prompt is an object") };
    let parts = ["system", "append", "connections"].map(|part| prompt[part].to_string());
    parts.join("\n").replace(sandbox.home.to_str().unwrap(), "~")
}

#[track_caller]
fn assert_empty(sandbox: &Sandbox) {
    assert_eq!(sandbox.run_json(&["list"]), serde_json::json!([]));
    assert_eq!(sandbox.run_json(&["assistant", "list"]), serde_json::json!([]));
}

/// Concatenates the `sh` code blocks of `docs/{page}` into a script that runs the `kitbag` under test.
fn extract_examples(page: &str) -> String {
    let page = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../docs").join(page)).unwrap();
    let script: String = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(!script.is_empty());
    let programs = Path::new(env!("CARGO_BIN_EXE_kitbag")).parent().unwrap();
    format!("set -e\nPATH={programs:?}:$PATH\n{script}")
}
