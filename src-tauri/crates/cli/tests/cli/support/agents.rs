//! Runs real agent clients in a network namespace that has only loopback and a mock model API. Requires Linux,
//! `unshare`, `nsenter`, `ip`, Node.js, and `npm ci` in `tests/`.

use std::cell::Cell;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::support::Sandbox;

pub const FAKE_KEY: &str = "not-a-real-key";
/// The system programs that are symlinked into the sandbox's `PATH` directory.
const SYSTEM_PROGRAMS: [&str; 12] =
    ["node", "sh", "bash", "env", "git", "cat", "ls", "sleep", "touch", "dirname", "uname", "ip"];

/// A network namespace that uses a [`Sandbox`]'s directories and is destroyed on drop.
pub struct AgentSandbox {
    mock_server: Child,
    root: PathBuf,
    home: PathBuf,
    /// The number of bytes of the request log that `take_requests` has already returned.
    log_offset: Cell<usize>,
    /// The only directory on `PATH`. It contains the pinned clients and the mock MCP server `echo-server`.
    pub bin: PathBuf,
    /// The origin of the mock model API, such as `http://127.0.0.1:4000`.
    pub url: String,
}

impl AgentSandbox {
    pub fn new(sandbox: &Sandbox) -> Self {
        let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests").canonicalize().unwrap();
        let npm_bin_directory = tests.join("node_modules/.bin");
        assert!(npm_bin_directory.join("claude").exists(), "run `npm ci` in {}", tests.display());
        let bin = sandbox.root.join("mock-server/bin");
        fs::create_dir_all(&bin).unwrap();
        for name in SYSTEM_PROGRAMS {
            symlink(find_system_program(name), bin.join(name)).unwrap();
        }
        for client in ["claude", "codex", "gemini", "opencode"] {
            symlink(npm_bin_directory.join(client), bin.join(client)).unwrap();
        }
        for name in ["model-api", "echo-server"] {
            let (node, tests) = (bin.join("node"), tests.display());
            let script = format!("#!/bin/sh\nexec {node:?} '{tests}/mocks/{name}.ts' \"$@\"\n");
            fs::write(bin.join(format!("{name}.draft")), script).unwrap();
            // A concurrent fork can inherit the write descriptor and cause ETXTBSY, so `cp` creates the executable.
            Command::new("cp").args([format!("{name}.draft"), name.to_owned()]).current_dir(&bin).status().unwrap();
            fs::set_permissions(bin.join(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
        let mut command = Command::new(find_system_program("unshare"));
        command.args(["-rn", "sh", "-c", "ip link set lo up && exec model-api ."]).env_clear().env("PATH", &bin);
        command.current_dir(sandbox.root.join("mock-server")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut mock_server = command.spawn().unwrap();
        let mut port = String::new();
        BufReader::new(mock_server.stdout.take().unwrap()).read_line(&mut port).unwrap();
        assert!(!port.is_empty(), "the mock server did not start in a network namespace");
        let url = format!("http://127.0.0.1:{}", port.trim());
        Self { mock_server, root: sandbox.root.clone(), home: sandbox.home.clone(), log_offset: Cell::new(0), bin, url }
    }

    /// Builds a command that runs `program` in the namespace, with Claude Code configured for the mock API.
    pub fn build_command(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Command {
        let mut command = Command::new(find_system_program("nsenter"));
        command.args(["--target", &self.mock_server.id().to_string(), "--user", "--net", "--preserve-credentials"]);
        command.arg(self.bin.join(program)).args(arguments).current_dir(&self.root).stdin(Stdio::null()).env_clear();
        command.env("PATH", &self.bin).env("HOME", &self.home).env("KITBAG_OFFLINE", "1");
        command.env("CLAUDE_CODE_TMPDIR", self.root.join("mock-server")).env("CLAUDE_CODE_MAX_RETRIES", "0");
        command.env("ANTHROPIC_BASE_URL", &self.url).env("ANTHROPIC_API_KEY", FAKE_KEY);
        command
    }

    pub fn build_kitbag_command(&self, arguments: &[&str]) -> Command {
        self.build_command(env!("CARGO_BIN_EXE_kitbag"), arguments)
    }

    /// Sets the mock API's next responses to `steps`, in the format of `tests/mocks/model-api.ts`.
    pub fn set_mock_responses(&self, steps: Value) {
        fs::write(self.root.join("mock-server/script.json"), steps.to_string()).unwrap();
    }

    /// Returns the requests received since the previous call, each as `{path, key, body}`.
    pub fn take_requests(&self) -> Vec<Value> {
        let log = fs::read(self.root.join("mock-server/requests.jsonl")).unwrap_or_default();
        // The mock server may still be writing the last line.
        let end = log.iter().rposition(|byte| *byte == b'\n').map_or(0, |index| index + 1);
        let lines = std::str::from_utf8(&log[self.log_offset.replace(end)..end]).unwrap();
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl Drop for AgentSandbox {
    fn drop(&mut self) {
        // `wait` closes the server's stdin, which makes it exit.
        let _ = self.mock_server.wait();
    }
}

/// Concatenates every string in `value` in document order, one per line.
pub fn collect_strings(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(items) => items.iter().map(collect_strings).collect(),
        Value::Object(fields) => fields.values().map(collect_strings).collect(),
        _ => String::new(),
    }
}

fn find_system_program(name: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap();
    let directories = std::env::split_paths(&path).chain(["/usr/sbin", "/sbin"].map(PathBuf::from));
    directories
        .map(|directory| directory.join(name))
        .find(|file| file.is_file())
        .unwrap_or_else(|| panic!("install {name}"))
}
