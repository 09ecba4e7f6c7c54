//! The inputs of a turn. They are loaded for each turn, so edits to the stack apply to the next message.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use kitbag_domain::capabilities::list_capability_kinds;
use kitbag_domain::conflicts::ConflictKind;
use kitbag_domain::invocation::SlashCommand;
use kitbag_domain::skill::OVERRIDES_FILE;
use kitbag_domain::stack::{Mode, StackedSkill};
use kitbag_domain::text::collapse_whitespace;
use kitbag_platform::{Error, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Runs;
use crate::assistants::{LoadedAssistant, Provider, ReviewedConflict};
use crate::projects::{ProjectReference, ProjectView};

#[derive(Debug, Deserialize, TS)]
pub struct ChatScope {
    pub assistant: String,
    pub project: Option<String>,
}

/// A skill that `/name` invokes.
#[derive(Debug, Serialize, TS)]
pub struct LoadedSkill {
    pub name: String,
    pub description: String,
    pub mode: Mode,
    pub argument_hint: Option<String>,
}

pub struct TurnContext {
    /// Includes the skills of a trusted project.
    pub loaded: LoadedAssistant,
    conflicts: Vec<ReviewedConflict>,
    /// The working directory of tool calls.
    pub directory: PathBuf,
    /// `None` if the chat has no project.
    pub is_trusted: Option<bool>,
}

#[derive(Clone, Copy)]
pub struct SkillInvocation<'a> {
    pub stacked: &'a StackedSkill,
    pub arguments: &'a str,
}

impl Runs {
    pub fn list_loaded_skills(&self, ChatScope { assistant, project }: ChatScope) -> Result<Vec<LoadedSkill>> {
        let stack = self.load_turn_context(&assistant, project.as_deref(), None)?.loaded.stack;
        let describe_skill = |stacked: &StackedSkill| LoadedSkill {
            name: stacked.name.clone(),
            description: collapse_whitespace(&stacked.skill.description),
            mode: stacked.mode,
            argument_hint: stacked
                .skill
                .get_field("argument-hint")
                .and_then(|hint| hint.as_str())
                .map(collapse_whitespace),
        };
        Ok(stack.iter_active().map(describe_skill).collect())
    }

    pub(super) fn load_turn_context(
        &self,
        assistant: &str,
        project: Option<&str>,
        directory: Option<&str>,
    ) -> Result<TurnContext> {
        let (mut loaded, conflicts) =
            self.assistants.load_with_conflicts(self.assistants.find_assistant(assistant)?)?;
        let Some(project) = project else {
            let directory = directory.map_or_else(|| self.get_workspace_directory(&loaded.assistant.id), PathBuf::from);
            return Ok(TurnContext { loaded, conflicts, directory, is_trusted: None });
        };
        let directory = self.home.resolve_existing_directory(project)?;
        let ProjectView { trusted, review, .. } =
            self.projects.get_project_view(ProjectReference { project: project.to_owned() })?;
        if trusted {
            let attached_count = loaded.stack.skills.len();
            self.projects.add_project_skills(&mut loaded.stack, &directory)?;
            let approved: Vec<PathBuf> = review.iter().map(|capability| directory.join(&capability.path)).collect();
            let discovered = loaded.stack.skills.split_off(attached_count);
            loaded.stack.skills.extend(
                discovered.into_iter().filter_map(|stacked| self.restrict_unapproved_skill(stacked, &approved)),
            );
        }
        Ok(TurnContext { loaded, conflicts, directory, is_trusted: Some(trusted) })
    }

    /// Omits a discovered skill that has unapproved capabilities. Discovery includes user-level skills of every tool,
    /// which a project's trust does not cover.
    fn restrict_unapproved_skill(&self, mut stacked: StackedSkill, approved: &[PathBuf]) -> Option<StackedSkill> {
        let file = Path::new(&stacked.path);
        let can_run =
            list_capability_kinds(&stacked.skill, std::iter::empty()).iter().any(|kind| kind.needs_approval());
        if !can_run || approved.iter().any(|path| path == file || *path == file.with_file_name(OVERRIDES_FILE)) {
            return Some(stacked);
        }
        // Claude Code loads the skills in its configuration directory regardless, except for their MCP servers.
        let is_claude_skill = file.starts_with(self.get_claude_directory());
        Arc::make_mut(&mut stacked.skill).connections.clear();
        is_claude_skill.then_some(stacked)
    }

    /// Returns the persistent working directory for chats without a project or directory.
    pub(super) fn get_workspace_directory(&self, assistant_id: &str) -> PathBuf {
        self.home.root.join("workspaces").join(assistant_id)
    }
}

impl TurnContext {
    pub fn get_trusted_project(&self) -> Option<&Path> {
        (self.is_trusted == Some(true)).then_some(&self.directory)
    }

    /// Returns `None` if no attached skill has the name of `command`. Fails if that skill is inactive.
    pub fn resolve_invocation<'a>(&'a self, command: &SlashCommand<'a>) -> Result<Option<SkillInvocation<'a>>> {
        let stack = &self.loaded.stack;
        let has_name = |stacked: &&StackedSkill| stacked.name == command.name;
        if let Some(stacked) = stack.iter_active().find(has_name) {
            return Ok(Some(SkillInvocation { stacked, arguments: command.arguments }));
        }
        let Some(stacked) = stack.skills.iter().find(has_name) else { return Ok(None) };
        let error = Error::invalid(format!("{} {}", stacked.name, describe_exclusion(stacked)));
        Err(error.with_hint("Change that in the assistant's stack, and send the message again."))
    }

    /// Returns the Markdown output of `/skills` or `/reload`, or `None` for any other `command`.
    pub fn run_local_command(&self, command: &SlashCommand) -> Option<String> {
        let heading = match command.name.as_str() {
            "skills" => None,
            "reload" => Some("Read the stack again, as happens before every turn.".to_owned()),
            _ => return None,
        };
        let stack = &self.loaded.stack;
        let format_group = |title: &str, lines: Vec<String>| {
            (!lines.is_empty()).then(|| format!("{title}:\n\n- {}", lines.join("\n- ")))
        };
        let list_names = |mode| stack.iter_active_in_mode(mode).map(|stacked| format!("`/{}`", stacked.name)).collect();
        let inactive = stack.skills.iter().filter(|stacked| !stack.is_active(stacked));
        let sections = [
            heading,
            format_group("In every prompt, in this order", list_names(Mode::Always)),
            format_group("On demand", list_names(Mode::OnDemand)),
            format_group(
                "Left out",
                inactive.map(|stacked| format!("`{}` {}", stacked.name, describe_exclusion(stacked))).collect(),
            ),
            stack.skills.is_empty().then(|| "No skills are attached.".to_owned()),
        ];
        Some(sections.into_iter().flatten().collect::<Vec<_>>().join("\n\n"))
    }

    /// Returns the notices for the first turn of a chat.
    pub fn list_initial_notices(&self) -> Vec<String> {
        let LoadedAssistant { assistant, stack, .. } = &self.loaded;
        let unreadable =
            stack.skills.iter().filter(|stacked| stacked.enabled && stacked.skill.find_fatal_diagnostic().is_some());
        let mut notices: Vec<String> =
            unreadable.map(|stacked| format!("{} {}.", stacked.name, describe_exclusion(stacked))).collect();
        let settings = &assistant.settings;
        if settings.provider == Provider::ClaudeCode {
            let open =
                self.conflicts.iter().filter(|reviewed| reviewed.decision.is_none()).map(|reviewed| &reviewed.conflict);
            let duplicates = open.filter(|conflict| conflict.kind == ConflictKind::DuplicateTools);
            notices.extend(duplicates.map(|conflict| conflict.summary.clone()));
        } else if !(self.loaded.build_prompt().connections.is_empty()
            && settings.allowed_tools.is_empty()
            && settings.folders.is_empty())
        {
            notices
                .push("Connections, allowed tools and folders apply only to Claude Code, so they are not used.".into());
        }
        let has_project_config =
            [".claude", ".mcp.json", ".agents", "CLAUDE.md"].iter().any(|name| self.directory.join(name).exists());
        if self.is_trusted == Some(false) && has_project_config {
            notices.push("This project's own skills, settings, hooks and servers stay off until you trust it, under Projects or with `kitbag project trust`.".into());
        }
        notices
    }
}

fn describe_exclusion(stacked: &StackedSkill) -> String {
    match stacked.skill.find_fatal_diagnostic() {
        Some(problem) => format!("cannot be read: {}", problem.message),
        None if stacked.enabled => "is not meant for this model".to_owned(),
        None => "is muted".to_owned(),
    }
}
