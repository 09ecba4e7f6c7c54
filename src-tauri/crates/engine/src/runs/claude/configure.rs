//! Configures a Claude Code process with an assistant's persona, stack, connections and permissions.

use std::path::{Path, PathBuf};

use fs_err as fs;
use kitbag_domain::connection::Connection;
use kitbag_domain::invocation::{build_mcp_config, is_supporting_file, make_server_names, render_plugin_skill_file};
use kitbag_domain::redaction::KnownSecrets;
use kitbag_domain::skill::SKILL_FILE;
use kitbag_domain::stack::{Stack, StackedSkill};
use kitbag_platform::Result;
use kitbag_platform::files::get_file_name;
use serde_json::{Value, json};

use super::launch::ClaudeLaunch;
use crate::runs::Runs;
use crate::runs::turn_context::TurnContext;

/// Claude Code names the skills of a run `kitbag:<name>`, and also `<name>` if no other skill has that name.
pub const PLUGIN_NAME: &str = "kitbag";
/// The fraction of the context window for the skill listing. The default fits only a few descriptions.
const SKILL_LISTING_FRACTION: f64 = 0.05;
/// The file that Apply writes an assistant to. It is excluded, since it would add a second prompt to the run.
const APPLIED_INSTRUCTIONS_GLOB: &str = "**/rules/kitbag.md";

impl Runs {
    /// Returns a notice for each directory or connection that was omitted.
    pub(super) fn configure_launch(
        &self,
        launch: &mut ClaudeLaunch,
        context: &TurnContext,
        secrets: &mut KnownSecrets,
    ) -> Result<Vec<String>> {
        self.require_approval(context.loaded.stack.iter_active())?;
        let (settings, prompt) = (&context.loaded.assistant.settings, context.loaded.build_prompt());
        let appended = if settings.keep_tool_instructions { prompt.to_combined_text() } else { prompt.append };
        if !settings.keep_tool_instructions && !prompt.system.trim().is_empty() {
            launch.pass_file("--system-prompt-file", "persona.md", &prompt.system)?;
        }
        if !appended.is_empty() {
            launch.pass_file("--append-system-prompt-file", "stack.md", &appended)?;
        }
        if context.directory == self.get_workspace_directory(&context.loaded.assistant.id) {
            fs::create_dir_all(&context.directory)?;
        }
        // User settings can contain the login. Project settings require trust, since Claude Code runs their hooks
        // unprompted.
        let sources = if context.is_trusted == Some(true) { "user,project,local" } else { "user" };
        launch.command.current_dir(
            dunce::canonicalize(&context.directory)
                .map_err(|cause| kitbag_platform::Error::from(cause).with_context(context.directory.display()))?,
        );
        launch.command.arg(format!("--setting-sources={sources}"));
        launch.command.args(settings.allowed_tools.iter().map(|rule| format!("--allowedTools={rule}")));
        let mut notices = Vec::new();
        for raw_path in &settings.folders {
            let directory = self.home.resolve_path(raw_path)?;
            if directory.is_dir() {
                launch.command.arg("--add-dir").arg(directory);
            } else {
                notices.push(format!("The assistant's folder {raw_path} is not there, so it is left out."));
            }
        }
        let mut allowed = write_plugin(launch, &context.loaded.stack)?;
        self.pass_connections(launch, &context.loaded.stack, prompt.connections, secrets, &mut notices)?;
        allowed.extend(launch.servers.iter().map(|(server, _)| format!("mcp__{server}")));
        launch.settings["permissions"]["allow"] = allowed.into();
        launch.settings["disableBundledSkills"] = true.into();
        launch.settings["skillListingBudgetFraction"] = SKILL_LISTING_FRACTION.into();
        launch.settings["skillOverrides"] = self.build_skill_overrides(context);
        launch.settings["claudeMdExcludes"] = json!([APPLIED_INSTRUCTIONS_GLOB]);
        Ok(notices)
    }

    /// Returns `skillOverrides` that hide the skills outside the stack from the model. The user can still invoke them.
    fn build_skill_overrides(&self, context: &TurnContext) -> Value {
        let list_skill_names = |directory: PathBuf| {
            fs::read_dir(directory.join("skills"))
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| get_file_name(&entry.path()))
        };
        let project = (context.is_trusted == Some(true)).then(|| list_skill_names(context.directory.join(".claude")));
        let names = list_skill_names(self.get_claude_directory()).chain(project.into_iter().flatten());
        names.map(|name| (name, "user-invocable-only")).collect()
    }

    fn pass_connections(
        &self,
        launch: &mut ClaudeLaunch,
        stack: &Stack,
        connections: Vec<Connection>,
        secrets: &mut KnownSecrets,
        notices: &mut Vec<String>,
    ) -> Result<()> {
        let mut cleared_variables = self.list_reserved_variables();
        let mut resolved = Vec::new();
        for connection in connections {
            match self.resolve_connection(stack, &connection, secrets) {
                Ok(mut server) => {
                    // Expanded and secret values are passed in the environment, so that `mcp.json` contains only
                    // references.
                    for (value, redacted) in server.values_mut().zip(connection.to_redacted().values_mut()) {
                        if !value.is_empty() && (value != redacted || value.contains("${")) {
                            let variable = format!("KITBAG_SECRET_{}", cleared_variables.len());
                            launch.command.env(&variable, std::mem::replace(value, format!("${{{variable}}}")));
                            cleared_variables.push(variable);
                        }
                    }
                    resolved.push(server);
                }
                Err(error) => {
                    let hint = error.hint.unwrap_or_default();
                    notices.push(format!("The connection {} is left out. {}. {hint}", connection.name, error.message));
                }
            }
        }
        if resolved.is_empty() {
            return Ok(());
        }
        // A server inherits Claude Code's environment, so clear the login and the other servers' secrets.
        for server in &mut resolved {
            let declared = std::mem::take(&mut server.env);
            server.env =
                cleared_variables.iter().map(|variable| (variable.clone(), String::new())).chain(declared).collect();
        }
        let mut config = build_mcp_config(&resolved);
        for server in config["mcpServers"].as_object_mut().into_iter().flat_map(|servers| servers.values_mut()) {
            server["alwaysLoad"] = true.into();
        }
        launch.servers =
            make_server_names(&resolved).into_iter().zip(resolved.into_iter().map(|server| server.name)).collect();
        launch.pass_file("--mcp-config", "mcp.json", &config.to_string())
    }
}

/// Writes `stack` as a plugin, and returns the permission rules for invoking its skills and reading their files.
fn write_plugin(launch: &mut ClaudeLaunch, stack: &Stack) -> Result<Vec<String>> {
    let plugin = launch.directory.path.join(PLUGIN_NAME);
    let mut rules = Vec::new();
    for stacked in stack.iter_active() {
        let destination = plugin.join("skills").join(&stacked.name);
        fs::create_dir_all(&destination)?;
        fs::write(destination.join(SKILL_FILE), render_plugin_skill_file(stacked))?;
        rules.extend([format!("Skill({PLUGIN_NAME}:{})", stacked.name), format!("Skill({})", stacked.name)]);
        if let StackedSkill { directory: Some(directory), .. } = stacked {
            // For a symlink, Claude Code requires a rule for both the path and its target.
            let target = dunce::canonicalize(directory)?;
            link_supporting_files(&target, &destination)?;
            rules.extend([format_read_rule(Path::new(directory)), format_read_rule(&target)]);
        }
    }
    if !rules.is_empty() {
        rules.push(format_read_rule(&plugin));
        launch.command.arg("--plugin-dir").arg(plugin);
    }
    Ok(rules)
}

#[cfg(unix)]
fn link_supporting_files(directory: &Path, destination: &Path) -> Result<()> {
    for entry in fs::read_dir(directory)? {
        let path = entry?.path();
        if is_supporting_file(&get_file_name(&path)) {
            fs::os::unix::fs::symlink(&path, destination.join(get_file_name(&path)))?;
        }
    }
    Ok(())
}

/// Copies the files, since creating a symlink requires a privilege on Windows.
#[cfg(not(unix))]
fn link_supporting_files(directory: &Path, destination: &Path) -> Result<()> {
    let mut files = kitbag_platform::files::read_portable_folder(directory)?.into_files();
    files.retain(|file| is_supporting(&file.path));
    kitbag_platform::files::write_folder(destination, &kitbag_domain::skill_directory::SkillFolder::new(files)?)
}

/// Claude Code parses the path as a gitignore pattern, with `//` for the root and `/c/` for a drive.
fn format_read_rule(directory: &Path) -> String {
    let path = directory.display().to_string();
    let path = match path.split_once(":\\").filter(|_| cfg!(windows)) {
        Some((drive, rest)) => format!("/{}/{}", drive.to_lowercase(), rest.replace('\\', "/")),
        None => path,
    };
    let escape_character =
        |character: char| if "[]*?()\\".contains(character) { format!("\\{character}") } else { character.to_string() };
    format!("Read(/{}/**)", path.chars().map(escape_character).collect::<String>())
}
