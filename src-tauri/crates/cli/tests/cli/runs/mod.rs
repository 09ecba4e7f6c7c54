//! Tests of runs, which assert on the requests that the mock model API receives.
#![cfg(target_os = "linux")]

mod api;
mod approval;
mod claude;
mod claude_failures;
mod connections;
mod isolation;
mod projects;
mod review;

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::agents::AgentSandbox;
use crate::support::{Sandbox, run_ok};

/// An assistant named `A`, and a network namespace to run it in.
struct RunFixture {
    agents: AgentSandbox,
    sandbox: Sandbox,
}

impl std::ops::Deref for RunFixture {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl RunFixture {
    fn with_claude() -> Self {
        let sandbox = Sandbox::new();
        sandbox.run_ok(&["assistant", "create", "A", "--persona", "You are the PERSONA."]);
        Self { agents: AgentSandbox::new(&sandbox), sandbox }
    }

    fn with_api(provider: &str) -> Self {
        let fixture = Self::with_claude();
        fixture.edit_assistant(&["--provider", provider, "--base-url", &format!("{}/v1", fixture.agents.url)]);
        fixture
    }

    fn edit_assistant(&self, fields: &[&str]) {
        self.sandbox.run_ok(&[&["assistant", "edit", "A"], fields].concat());
    }

    fn attach_skill(&self, name: &str, mode: &str, fields: &str, body: &str) {
        self.sandbox.install_skill(name, fields, body);
        self.sandbox.run_ok(&["attach", "A", name, mode]);
    }

    fn build_run(&self, message: &str, arguments: &[&str]) -> Command {
        self.agents.build_kitbag_command(&[&["run", "A", "-p", message], arguments].concat())
    }

    /// Sends `message`, asserts success, and returns the turn as JSON.
    #[track_caller]
    fn run_turn(&self, message: &str, arguments: &[&str]) -> Value {
        serde_json::from_str(&run_ok(self.build_run(message, arguments).arg("--json"))).unwrap()
    }

    /// Returns the body of the latest request, and discards the previous requests.
    #[track_caller]
    fn take_request(&self) -> Value {
        self.agents.take_requests().pop().expect("no request arrived")["body"].take()
    }

    /// Returns whether `text` occurs in a file under `.kitbag`, excluding `skills` and `versions`.
    fn has_stored_text(&self, text: &str) -> bool {
        let mut grep = Command::new("grep");
        grep.args(["-rqF", "--exclude-dir=skills", "--exclude-dir=versions", text])
            .arg(self.sandbox.home.join(".kitbag"));
        grep.status().unwrap().success()
    }
}

#[track_caller]
fn wait_until(mut predicate: impl FnMut() -> bool) {
    let started = Instant::now();
    while !predicate() {
        assert!(started.elapsed() < Duration::from_secs(120), "wait_until timed out after 120 s");
        std::thread::sleep(Duration::from_millis(50));
    }
}
