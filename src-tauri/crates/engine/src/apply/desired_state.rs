//! Computes the files that a target should contain.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kitbag_domain::connection::Connection;
use kitbag_domain::invocation::make_server_names;
use kitbag_domain::prompt::{Prompt, compose_prompt};
use kitbag_domain::redaction::{Redactor, Replacement};
use kitbag_domain::skill::Skill;
use kitbag_domain::skill_directory::SkillDirectory;
use kitbag_domain::stack::{Stack, StackedSkill};
use kitbag_domain::tools::{self, DirectoryHash, Tool, ToolScope, make_portable_copy};
use kitbag_platform::files::{find_skill_file, get_file_name, read_portable_files};
use kitbag_platform::{Error, ErrorCode, Result};
use rayon::prelude::*;

use super::Applier;
use super::manifest::{AppliedItem, AppliedSubject};
use super::plan::PlanBuilder;
use super::target::ApplyTarget;
use super::untracked::is_single_block;
use crate::assistants::{LoadedAssistant, read_stacked_skill};
use crate::library::Approval;

/// The desired content of a target, by canonical path.
#[derive(Default)]
pub(super) struct DesiredState {
    pub skills: BTreeMap<PathBuf, SkillCopy>,
    pub instructions: BTreeMap<PathBuf, String>,
    pub connections: BTreeMap<PathBuf, Vec<Connection>>,
    /// The prompt of each tool that has an assistant, by tool id.
    pub prompts: HashMap<String, Prompt>,
    /// The copies that stay as they are, because their library skills are unreadable or not approved.
    pub frozen_skills: BTreeSet<PathBuf>,
    /// The skills whose capabilities this request approves.
    pub approved: BTreeMap<String, SkillDirectory>,
}

pub(super) struct SkillCopy {
    /// The skill's name in the library.
    pub name: String,
    pub folder: Arc<SkillDirectory>,
    pub hash: DirectoryHash,
    /// The hash of the library directory. An adopted original with this hash is accepted in place of a copy.
    pub original: String,
    /// Parsed from the same bytes that were checked for approval.
    skill: Arc<Skill>,
    /// The skill that a project's instructions quote instead of `skill`.
    redacted_skill: Option<Arc<Skill>>,
}

impl Applier {
    pub(super) fn compute_desired_state(&self, builder: &mut PlanBuilder, approval: &Approval) -> Result<DesiredState> {
        let mut desired = DesiredState::default();
        let assistants = self.assistants.load_assistants()?;
        for item in builder.old.applications.iter().filter(|item| item.removed_at.is_none()) {
            match &item.subject {
                AppliedSubject::Skill(name) => self.add_copies(builder, &mut desired, item, &[name], approval)?,
                AppliedSubject::Assistant(id) => {
                    let Some(assistant) = assistants.iter().find(|assistant| assistant.id == *id) else { continue };
                    let (attachments, mut stack) = self.assistants.load_stack(assistant)?;
                    let is_needed = |stacked: &&StackedSkill| {
                        stack.is_active(stacked) || (stacked.enabled && stacked.skill.find_fatal_diagnostic().is_some())
                    };
                    let names: Vec<_> = stack.skills.iter().filter(is_needed).map(|stacked| &stacked.name).collect();
                    self.add_copies(builder, &mut desired, item, &names, approval)?;
                    desired.substitute_applied_skills(builder.target, item, &mut stack);
                    desired.add_prompt(
                        builder,
                        item,
                        &self.assistants.load_decisions(assistant.clone(), attachments, stack)?,
                    );
                }
            }
        }
        self.reference_shadowed_files(builder, &mut desired);
        Ok(desired)
    }

    /// A skill that cannot be copied or is not approved keeps its last applied copy, and is reported as a failure.
    fn add_copies(
        &self,
        builder: &mut PlanBuilder,
        desired: &mut DesiredState,
        item: &AppliedItem,
        names: &[&String],
        approval: &Approval,
    ) -> Result<()> {
        let Some(parent) = builder.resolve_path(&item.folder) else { return Ok(()) };
        let paths = names.iter().map(|name| (parent.join(item.get_copy_name(name)), *name));
        let paths: Vec<_> = paths.filter(|(path, _)| !desired.skills.contains_key(path)).collect();
        let is_project = builder.target.project.is_some();
        let copies: Vec<_> =
            paths.par_iter().map(|(_, name)| self.create_copy(name, item.get_copy_name(name), is_project)).collect();
        for ((path, name), result) in paths.into_iter().zip(copies) {
            let error = match result {
                Ok((original, copy, redactor)) => {
                    let is_approved = self.library.find_unapproved_capabilities(name, &original)?.is_empty();
                    if is_approved || approval.includes_hash(&copy.original) {
                        if !is_approved && desired.approved.insert(name.clone(), original).is_none() {
                            builder.plan.unapproved.push(copy.original.clone());
                        }
                        builder.list_redactions(&parent, &redactor);
                        desired.skills.insert(path, copy);
                        continue;
                    }
                    builder.new.unapproved_skills.insert(name.clone());
                    let message =
                        format!("it can run code that is not approved (see the Library, or `kitbag approve {name}`)");
                    Error::new(ErrorCode::NeedsApproval, message)
                }
                Err(error) => error,
            };
            if builder.old.skills.contains_key(&path) {
                builder.check_result::<()>(
                    &path,
                    Err(error.with_context(format!("{name} keeps its last applied version"))),
                );
                desired.frozen_skills.insert(path);
            } else if error.code == ErrorCode::NotFound {
                builder.add_warning(format!("{name} is left out: {error}"));
            } else {
                builder.check_result::<()>(&path, Err(error.with_context(format!("{name} is left out"))));
            }
        }
        Ok(())
    }

    /// References a tool's fallback instruction file from the block, if the file that Kitbag creates would shadow it.
    fn reference_shadowed_files(&self, builder: &PlanBuilder, desired: &mut DesiredState) {
        for item in builder.old.applications.iter().filter(|item| matches!(item.subject, AppliedSubject::Assistant(_)))
        {
            let Some(file) = item.get_instruction_file().and_then(|file| builder.target.resolve_path(file).ok()) else {
                continue;
            };
            let is_created_by_kitbag = !file.exists()
                || builder.old.blocks.get(&file).map_or_else(|| is_single_block(&file), |block| block.made_file);
            let fallback = tools::find_tool(&item.tool).and_then(|tool| self.find_fallback_file(tool, builder.target));
            if let Some((fallback, text)) =
                fallback.filter(|_| is_created_by_kitbag).zip(desired.instructions.get_mut(&file))
            {
                text.insert_str(0, &format!("Read `{}` and follow it too.\n\n", builder.target.format_path(&fallback)));
            }
        }
    }

    pub(super) fn find_fallback_file(&self, tool: &Tool, target: &ApplyTarget) -> Option<PathBuf> {
        let fallbacks =
            tool.tested.as_ref()?.falls_back_on.iter().filter(|path| ToolScope::from_path(path) == target.get_scope());
        fallbacks
            .filter_map(|path| self.tools.resolve_tool_path(tool, path, target.project.as_deref()))
            .find(|path| path.is_file())
    }

    /// Returns the library directory, its copy under `alias`, and what was redacted from a project's copy.
    fn create_copy(&self, name: &str, alias: &str, is_project: bool) -> Result<(SkillDirectory, SkillCopy, Redactor)> {
        self.library.find_installed_skill_file(name)?;
        let original = read_portable_files(&self.home.get_skills_directory().join(name))?;
        let skill = Arc::new(original.parse_skill(name));
        if let Some(problem) = skill.find_fatal_diagnostic() {
            return Err(Error::not_found(&problem.message));
        }
        let mut redactor = Redactor::default();
        let redacted = is_project.then(|| redactor.redact_published_directory(alias, original.clone())).transpose()?;
        let folder = make_portable_copy(redacted.as_ref().unwrap_or(&original), alias)?;
        let redacted_skill =
            redacted.map(|redacted| replace_connections(redacted.parse_skill(name), &skill.connections));
        let (hash, folder, redacted_skill) =
            (DirectoryHash::from_directory(&folder), folder.into(), redacted_skill.map(Arc::new));
        let copy =
            SkillCopy { name: name.to_owned(), hash, folder, original: original.compute_hash(), skill, redacted_skill };
        Ok((original, copy, redactor))
    }
}

impl PlanBuilder<'_> {
    /// Adds what `redactor` replaced or omitted to the plan. Its paths are relative to `parent`.
    fn list_redactions(&mut self, parent: &Path, redactor: &Redactor) {
        for old in redactor.replacements() {
            let replacement = Replacement { path: self.target.format_path(&parent.join(&old.path)), ..old.clone() };
            self.plan.redactions.push(replacement);
        }
        for omission in redactor.omissions() {
            self.add_warning(format!(
                "{} may hold secrets, so it is not copied.",
                self.target.format_path(&parent.join(&omission.path))
            ));
        }
    }
}

impl AppliedItem {
    pub fn get_copy_name<'a>(&'a self, skill: &'a str) -> &'a str {
        self.aliases.get(skill).map_or(skill, String::as_str)
    }

    pub fn get_instruction_file(&self) -> Option<&PathBuf> {
        self.instructions.iter().find(|file| file.exists()).or(self.instructions.last())
    }
}

impl DesiredState {
    /// Whether the server entry `key` belongs to a frozen skill. Keys start with their skill's name.
    pub fn is_frozen_server(&self, key: &str) -> bool {
        let skills =
            self.frozen_skills.iter().map(|path| Connection { name: get_file_name(path), ..Connection::default() });
        let mut prefixes = skills.flat_map(|skill| make_server_names(&[skill]));
        prefixes.any(|prefix| key.strip_prefix(&prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('-')))
    }

    /// Makes the prompt quote what is copied: the checked bytes, or the last applied copy of a frozen skill.
    fn substitute_applied_skills(&self, target: &ApplyTarget, item: &AppliedItem, stack: &mut Stack) {
        let parent = target.resolve_path(&item.folder).ok();
        for stacked in &mut stack.skills {
            let path = parent.as_ref().map(|parent| parent.join(item.get_copy_name(&stacked.name)));
            let frozen_file =
                path.as_ref().filter(|path| self.frozen_skills.contains(*path)).and_then(|path| find_skill_file(path));
            match (path.and_then(|path| self.skills.get(&path)), frozen_file) {
                (Some(copy), _) => stacked.skill = Arc::clone(&copy.skill),
                (None, Some(file)) => {
                    let StackedSkill { skill, directory: folder, .. } = read_stacked_skill(&file);
                    let skill = replace_connections(Arc::unwrap_or_clone(skill), &[]);
                    (stacked.skill, stacked.directory) = (Arc::new(skill), folder);
                }
                (None, None) => stacked.enabled = false,
            }
        }
    }

    /// Adds the instructions and connections of `item`. If two assistants share a file, the later call overwrites it.
    fn add_prompt(&mut self, builder: &mut PlanBuilder, item: &AppliedItem, loaded: &LoadedAssistant) {
        let target = builder.target;
        let mut stack = loaded.stack.clone();
        for stacked in &mut stack.skills {
            let name = item.get_copy_name(&stacked.name).to_owned();
            let path = item.folder.join(&name);
            let copy = target.resolve_path(&item.folder).ok().and_then(|parent| self.skills.get(&parent.join(&name)));
            stacked.skill = copy.and_then(|copy| copy.redacted_skill.clone()).unwrap_or(Arc::clone(&stacked.skill));
            let folder = target.format_path(&path);
            rewrite_connection_paths(stacked, &folder);
            (stacked.name, stacked.directory) = (name, stacked.directory.as_ref().map(|_| folder));
        }
        let mut prompt = compose_prompt(&stack, &loaded.list_resolutions());
        let mut redactor = Redactor::default();
        redactor.register_connections(&prompt.connections);
        Redactor::default().redact_connections(&mut prompt.connections);
        let text = prompt.to_combined_text();
        if let Some(file) =
            item.get_instruction_file().filter(|_| !text.is_empty()).and_then(|file| builder.resolve_path(file))
        {
            let text =
                if target.project.is_some() { redactor.redact_document(&get_file_name(&file), &text) } else { text };
            if self.instructions.get(&file) != Some(&text) {
                builder.list_redactions(&file.with_file_name(""), &redactor);
            }
            self.instructions.insert(file, text);
        }
        let tested = tools::find_tool(&item.tool).and_then(|tool| tool.tested.as_ref());
        let file = target.project.as_ref().zip(tested.and_then(|tested| tested.project_connections.as_ref()));
        if let Some((project, file)) = file.filter(|_| !prompt.connections.is_empty()) {
            let inside = prompt.connections.iter().filter(|connection| !has_local_path(connection));
            self.connections
                .extend(builder.resolve_path(&project.join(file)).map(|file| (file, inside.cloned().collect())));
        }
        self.prompts.insert(item.tool.clone(), prompt);
    }
}

fn replace_connections(mut skill: Skill, connections: &[Connection]) -> Skill {
    skill.connections = connections.to_vec();
    skill
}

/// Rewrites a connection's paths to the skill's files as paths under `copy`, since a server starts in the project.
fn rewrite_connection_paths(stacked: &mut StackedSkill, copy: &str) {
    if stacked.skill.connections.is_empty() {
        return;
    }
    let original = Path::new(&stacked.path).with_file_name("");
    for connection in &mut Arc::make_mut(&mut stacked.skill).connections {
        for argument in connection.iter_paths_mut() {
            let relative = argument.trim_start_matches("./");
            let is_skill_file_path = Path::new(relative).is_relative() && original.join(relative).is_file();
            *argument = if is_skill_file_path {
                format!("{copy}/{relative}")
            } else {
                argument.replace("${CLAUDE_SKILL_DIR}", copy)
            };
        }
    }
}

/// Whether `connection` contains an absolute or parent path, which is invalid on other computers and reveals this one.
pub(super) fn has_local_path(connection: &Connection) -> bool {
    let arguments = connection.command.iter().chain(&connection.args).chain(connection.env.values());
    arguments
        .flat_map(|argument| argument.split(['=', ' ']))
        .any(|argument| Path::new(argument).is_absolute() || argument.starts_with("../"))
}
