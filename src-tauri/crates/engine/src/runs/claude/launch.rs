//! Locates Claude Code, checks that it may start, and builds its command line and temporary files.

use std::path::{Path, PathBuf};
use std::process::Command;

use fs_err as fs;
use kitbag_platform::{Error, Result};
use serde_json::{Value, json};

use super::offline::{BASE_URL_VARIABLE, ClientVariables};
use super::run_directory::RunDirectory;
use crate::assistants::AssistantSettings;
use crate::runs::Runs;

const RETRIES_VARIABLE: &str = "CLAUDE_CODE_MAX_RETRIES";

pub struct ClaudeLaunch {
    pub command: Command,
    pub directory: RunDirectory,
    /// The settings of this process. Claude Code ignores all of them if one value has the wrong type.
    pub settings: Value,
    /// Pairs of an MCP server name and the corresponding connection name.
    pub servers: Vec<(String, String)>,
}

impl Runs {
    /// Returns the program named by `KITBAG_CLAUDE`, or `claude`, from `PATH` or the installer's directories.
    pub fn find_claude_program(&self) -> Result<PathBuf> {
        let name = self.environment.get_user_variable("KITBAG_CLAUDE").unwrap_or_else(|| "claude".to_owned());
        let install_directories =
            [".local/bin", ".claude/local"].map(|directory| self.home.user_directory.join(directory));
        self.environment.find_program(&name, &install_directories).ok_or_else(|| {
            Error::not_found("Claude Code was not found").with_hint(
                "Install it with `npm install -g @anthropic-ai/claude-code`, set KITBAG_CLAUDE to its path, \
                or give the assistant another provider.",
            )
        })
    }

    /// Returns the program, and the variables that restrict its model requests to loopback in offline mode.
    pub(in crate::runs) fn check_claude(
        &self,
        settings: &AssistantSettings,
        trusted_project: Option<&Path>,
    ) -> Result<(PathBuf, ClientVariables)> {
        if settings.base_url.is_some() {
            let error =
                Error::invalid("Claude Code takes no base URL from an assistant, since your login would be sent to it");
            return Err(error.with_hint(format!(
                "Clear the base URL and set {BASE_URL_VARIABLE} instead, or choose another provider."
            )));
        }
        let program = self.find_claude_program()?;
        Ok((
            program,
            if self.network.is_offline()? {
                self.build_offline_variables(trusted_project)?
            } else {
                ClientVariables::new()
            },
        ))
    }

    /// Returns Claude Code's configuration directory. `CLAUDE_CONFIG_DIR` may come from the login shell.
    pub(in crate::runs) fn get_claude_directory(&self) -> PathBuf {
        self.environment
            .get_user_variable("CLAUDE_CONFIG_DIR")
            .map_or_else(|| self.tools.resolve_claude_home(), PathBuf::from)
    }

    /// `name` names the run directory. It must be stable within a chat, since previous turns contain its path.
    pub(super) fn prepare_launch(
        &self,
        name: &str,
        settings: &AssistantSettings,
        trusted_project: Option<&Path>,
    ) -> Result<ClaudeLaunch> {
        let (program, offline_variables) = self.check_claude(settings, trusted_project)?;
        let mut command = self.environment.create_user_command(program);
        command.args(settings.model.iter().map(|model| format!("--model={model}"))).envs(&offline_variables);
        let directory = RunDirectory::create(&self.home.get_cache_directory().join("runs"), name)?;
        // The variables are repeated in `--settings`, which takes precedence over project settings.
        Ok(ClaudeLaunch { command, directory, settings: json!({"env": offline_variables}), servers: Vec::new() })
    }
}

impl ClaudeLaunch {
    /// Passes `content` to `flag` in a file, since arguments have a size limit and are visible to other processes.
    pub fn pass_file(&mut self, flag: &str, name: &str, content: &str) -> Result<()> {
        let file = self.directory.path.join(name);
        fs::write(&file, content)?;
        self.command.arg(flag).arg(file);
        Ok(())
    }

    /// Selects non-interactive mode, with JSON Lines on stdin and stdout.
    pub fn enable_streaming(&mut self, runs: &Runs) {
        self.command.args(["-p", "--input-format", "stream-json", "--output-format", "stream-json"]);
        self.command.args(["--verbose", "--include-partial-messages"]);
        // Background tasks would be killed at the end of the turn.
        self.command.env("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");
        // With the default of ten retries, an invalid key is reported only after minutes.
        self.command.env(
            RETRIES_VARIABLE,
            runs.environment.get_user_variable(RETRIES_VARIABLE).unwrap_or_else(|| "3".to_owned()),
        );
    }

    pub fn into_command(mut self) -> Result<(Command, RunDirectory)> {
        self.pass_file("--settings", "settings.json", &self.settings.to_string())?;
        Ok((self.command, self.directory))
    }
}
