//! A real git repository in a sandbox.

use std::path::PathBuf;
use std::process::Command;

use crate::support::Sandbox;

pub struct Repository {
    pub directory: PathBuf,
}

impl Repository {
    /// Initializes a repository in the sandbox's `directory`, and commits its files on `main`.
    pub fn new(sandbox: &Sandbox, directory: &str) -> Self {
        let repository = Self { directory: sandbox.root.join(directory) };
        repository.run_git(&["init", "--quiet", "--initial-branch=main"]);
        repository.run_git(&["config", "uploadpack.allowFilter", "true"]);
        repository.commit_all();
        repository
    }

    /// Commits every change, and returns the commit id.
    pub fn commit_all(&self) -> String {
        self.run_git(&["add", "--all"]);
        self.run_git(&["commit", "--quiet", "--allow-empty", "--message=Change"]);
        self.run_git(&["rev-parse", "HEAD"])
    }

    pub fn format_url(&self) -> String {
        format!("file://{}", self.directory.display())
    }

    #[track_caller]
    pub fn run_git(&self, arguments: &[&str]) -> String {
        let mut command = Command::new("git");
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(&self.directory);
        let output =
            command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(arguments).output();
        let output = output.unwrap();
        assert!(output.status.success(), "git {arguments:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }
}
