//! A temporary home directory, and the helpers that all test modules share.

#[cfg(target_os = "linux")]
pub mod agents;
#[cfg(target_os = "linux")]
mod faults;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Arc;

use kitbag_engine::{Clock, Engine, Environment};
use serde_json::Value;
use tempfile::TempDir;

pub struct Sandbox {
    _directory: TempDir,
    /// The working directory, which contains `home`.
    pub root: PathBuf,
    pub home: PathBuf,
}

impl Sandbox {
    pub fn new() -> Self {
        let directory = TempDir::new().unwrap();
        let root = directory.path().canonicalize().unwrap();
        fs::create_dir(root.join("home")).unwrap();
        Self { home: root.join("home"), root, _directory: directory }
    }

    /// Builds a `kitbag` command that runs offline, with a cleared environment and no terminal.
    pub fn build_command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kitbag"));
        command.args(arguments).current_dir(&self.root).stdin(Stdio::null()).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", &self.home).env("KITBAG_OFFLINE", "1");
        command
    }

    pub fn run_command(&self, arguments: &[&str]) -> Output {
        self.build_command(arguments).output().unwrap()
    }

    #[track_caller]
    pub fn run_ok(&self, arguments: &[&str]) -> String {
        run_ok(&mut self.build_command(arguments))
    }

    #[track_caller]
    pub fn run_err(&self, arguments: &[&str]) -> String {
        run_err(&mut self.build_command(arguments))
    }

    #[track_caller]
    pub fn run_json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.run_ok(&[&["--json"], arguments].concat())).unwrap()
    }

    /// Returns the string `field` of each item of the command's JSON output.
    #[track_caller]
    pub fn run_and_pluck(&self, arguments: &[&str], field: &str) -> Vec<String> {
        pluck_field(&self.run_json(arguments), field).into_iter().map(str::to_owned).collect()
    }

    /// Asserts that the command succeeds, and returns its stderr.
    #[track_caller]
    pub fn run_for_stderr(&self, arguments: &[&str]) -> String {
        let output = self.run_command(arguments);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// Creates the assistant `name`, and runs `attach` on it with `attach_arguments`.
    pub fn create_assistant(&self, name: &str, attach_arguments: &[&str]) {
        self.run_ok(&["assistant", "create", name]);
        self.run_ok(&[&["attach", name], attach_arguments].concat());
    }

    /// Writes `content` to `path`, relative to the working directory, and returns the absolute path.
    pub fn write_file(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, content).unwrap();
        file
    }

    #[track_caller]
    pub fn read_file(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Writes a skill named after `directory`. `fields` contains additional frontmatter lines.
    pub fn write_skill(&self, directory: &str, fields: &str, body: &str) -> PathBuf {
        let name = directory.rsplit('/').next().unwrap();
        self.write_file(
            format!("{directory}/SKILL.md"),
            format!("---\nname: {name}\ndescription: About {name}.\n{fields}---\n{body}\n"),
        )
    }

    /// Writes the skill `name` under `src/` and installs it.
    pub fn install_skill(&self, name: &str, fields: &str, body: &str) {
        self.write_skill(&format!("src/{name}"), fields, body);
        self.run_ok(&["add", &format!("./src/{name}"), "--yes"]);
    }

    /// Returns the library directory of the skill `name`.
    pub fn locate_skill(&self, name: &str) -> PathBuf {
        self.home.join(".kitbag/skills").join(name)
    }
}

/// Returns the string `field` of each item of the JSON array `list`.
#[track_caller]
pub fn pluck_field<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}

pub fn open_engine(sandbox: &Sandbox) -> Arc<Engine> {
    Engine::open(Environment::from_variables([("HOME", sandbox.home.as_os_str())]), Clock::System).unwrap()
}

/// Runs `statements` on the sandbox's database, outside Kitbag.
#[track_caller]
pub fn execute_sql(sandbox: &Sandbox, statements: &str) {
    let script =
        "const db = new (require('node:sqlite').DatabaseSync)(process.argv[1]); db.exec(process.argv[2]); db.close()";
    let database = sandbox.home.join(".kitbag/kitbag.db");
    let output = Command::new("node").args(["-e", script]).arg(database).arg(statements).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[track_caller]
pub fn assert_contains(text: &str, expected: &str) {
    assert!(text.contains(expected), "{expected:?} is not in: {text}");
}

#[track_caller]
pub fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("{part:?} is missing or out of order in:\n{text}")).1
    });
}

/// Asserts that `command` exits with 1, and returns its stderr.
#[track_caller]
pub fn run_err(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

/// Asserts that `command` succeeds, and returns its stdout.
#[track_caller]
pub fn run_ok(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?} failed: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}
