//! Adds warnings, capability reviews and configuration snippets to a plan.

use std::collections::HashSet;

use kitbag_domain::capabilities::{self, Capability, CapabilityKind};
use kitbag_domain::prompt::Prompt;
use kitbag_domain::tools::{self, NameCollisionPolicy, Tool, ToolScope, format_config_snippet};
use kitbag_platform::Result;

use super::Applier;
use super::desired_state::{DesiredState, has_local_path};
use super::manifest::{AppliedItem, AppliedSubject, ApplyManifest};
use super::plan::{ConfigSnippet, FileOperation, PlanBuilder};
use super::skills::is_copy;
use super::target::canonicalize_prefix;

impl Applier {
    pub(super) fn add_plan_warnings(
        &self,
        builder: &mut PlanBuilder,
        desired: &DesiredState,
        added: &[AppliedItem],
        stored: &ApplyManifest,
    ) -> Result<()> {
        self.set_affected_tools(builder, added);
        builder.plan.review = list_capabilities(builder, desired, added);
        for item in added {
            let (AppliedSubject::Assistant(_), Some(tool)) = (&item.subject, tools::find_tool(&item.tool)) else {
                continue;
            };
            for old in stored.applications.iter().filter(|old| old.subject != item.subject) {
                let AppliedSubject::Assistant(id) = &old.subject else { continue };
                let (Ok(other), Some(other_tool)) = (self.assistants.find_assistant(id), tools::find_tool(&old.tool))
                else {
                    continue;
                };
                let is_shared = old.folder == item.folder && added.iter().all(|new| new.tool != old.tool);
                if old.tool == tool.id {
                    builder.add_warning(format!("This takes the place of {} in {}.", other.name, tool.name));
                } else if is_shared {
                    builder.add_warning(format!(
                        "{} has {} in the same folder, so both tools see the skills of both.",
                        other_tool.name, other.name
                    ));
                }
                if is_shared && old.get_instruction_file().is_some_and(|file| Some(file) == item.get_instruction_file())
                {
                    builder.add_warning(format!(
                        "{} reads the same instruction file, and gets these instructions too.",
                        other_tool.name
                    ));
                }
            }
            if let Some(prompt) = desired.prompts.get(&tool.id) {
                self.check_instructions(builder, tool, item, prompt);
                add_config_snippets(builder, tool, prompt);
            }
        }
        added
            .iter()
            .filter_map(|item| tools::find_tool(&item.tool))
            .for_each(|tool| self.check_shadowing(builder, desired, tool));
        Ok(())
    }

    /// Warns that a tool loads the assistants in `user_manifest` together with those in `added`.
    pub(super) fn check_user_assistants(
        &self,
        builder: &mut PlanBuilder,
        added: &[AppliedItem],
        user_manifest: &ApplyManifest,
    ) {
        for old in user_manifest.applications.iter().filter(|old| !old.instructions.is_empty()) {
            let (AppliedSubject::Assistant(id), Some(tool)) = (&old.subject, tools::find_tool(&old.tool)) else {
                continue;
            };
            let is_joined =
                added.iter().any(|new| new.tool == old.tool && matches!(new.subject, AppliedSubject::Assistant(_)));
            if let Some(assistant) = self.assistants.find_assistant(id).ok().filter(|_| is_joined) {
                builder.add_warning(format!(
                    "{} also has {} applied for the user, so here it gets both sets of instructions.",
                    tool.name, assistant.name
                ));
            }
        }
    }

    /// Adds the warnings for an unapply. `other_keys` lists the other targets that have the same assistant or skill.
    pub(super) fn add_removal_warnings<'a>(
        &self,
        builder: &mut PlanBuilder,
        removed: &[AppliedItem],
        other_keys: impl Iterator<Item = &'a String>,
    ) {
        let describe =
            |key: &String| if key.is_empty() { "for the user".to_owned() } else { format!("in the project {key}") };
        if removed.is_empty() {
            builder.add_warning(format!("That is not applied {}.", describe(&builder.target.get_key())));
            other_keys.for_each(|key| builder.add_warning(format!("It is applied {}.", describe(key))));
        }
        self.set_affected_tools(builder, removed);
        let shares = |retained: &&AppliedItem| {
            removed.iter().any(|old| old.folder == retained.folder && old.subject == retained.subject)
        };
        for tool in
            builder.old.applications.iter().filter(shares).filter_map(|retained| tools::find_tool(&retained.tool))
        {
            builder.add_warning(format!(
                "It stays applied to {}, which shares the folder, so its skills stay there.",
                tool.name
            ));
        }
    }

    /// Sets `also_affects` to the installed or tested tools that read a directory of `applications`.
    fn set_affected_tools(&self, builder: &mut PlanBuilder, applications: &[AppliedItem]) {
        let folders: HashSet<_> =
            applications.iter().filter_map(|item| canonicalize_prefix(&item.folder).ok()).collect();
        let reads_any = |tool: &&Tool| {
            let read = self.tools.resolve_skill_directories(
                tool,
                builder.target.get_scope(),
                builder.target.project.as_deref(),
            );
            read.iter().filter_map(|folder| canonicalize_prefix(folder).ok()).any(|folder| folders.contains(&folder))
        };
        let others = tools::list_tools().iter().filter(|tool| applications.iter().all(|item| item.tool != tool.id));
        let others = others.filter(|tool| tool.tested.is_some() || self.tools.is_tool_installed(tool));
        builder.plan.also_affects = others.filter(reads_any).map(|tool| tool.name.as_str()).collect();
    }

    fn check_instructions(&self, builder: &mut PlanBuilder, tool: &Tool, item: &AppliedItem, prompt: &Prompt) {
        let (target, text) = (builder.target, prompt.to_combined_text());
        let Some((tested, file)) = tool.tested.as_ref().zip(item.get_instruction_file()) else {
            let title = format!(
                "{} gets only the skills. For the persona and the order, add this to its instructions",
                tool.name
            );
            return builder.plan.pastes.extend((!text.is_empty()).then_some(ConfigSnippet { title, text }));
        };
        let real = canonicalize_prefix(file).unwrap_or_default();
        let written = builder.writes.iter().find_map(|write| match write {
            FileOperation::File { path, content: Some(bytes), .. } if *path == real => Some(bytes.len()),
            _ => None,
        });
        let size = written.or_else(|| Some(file.metadata().ok()?.len() as usize)).unwrap_or(0);
        if let Some(max_bytes) =
            tested.most_project_instruction_bytes.filter(|max_bytes| target.project.is_some() && size > *max_bytes)
        {
            builder.add_warning(format!(
                "{} would cut {} short: it reads {max_bytes} bytes, and the file has {size}. Load large skills on demand.",
                tool.name,
                target.format_path(file)
            ));
        }
        let fallback = self.find_fallback_file(tool, target);
        if let Some(fallback) = fallback.filter(|_| written.is_some() && !file.exists()) {
            builder.add_warning(format!(
                "Once {} exists, {} no longer loads {} by itself, so the block tells it to read that file.",
                target.format_path(file),
                tool.name,
                target.format_path(&fallback)
            ));
        }
    }

    fn check_shadowing(&self, builder: &mut PlanBuilder, desired: &DesiredState, tool: &Tool) {
        let (Some(tested), Ok(folder)) = (&tool.tested, self.resolve_skills_directory(tool, builder.target)) else {
            return;
        };
        if tested.clash != NameCollisionPolicy::UserWins || builder.target.project.is_none() {
            return;
        }
        let (folder, users) = (
            canonicalize_prefix(&folder).unwrap_or(folder),
            self.tools.resolve_skill_directories(tool, ToolScope::User, None),
        );
        for (path, copy) in &desired.skills {
            let Ok(name) = path.strip_prefix(&folder) else { continue };
            let shadowing = users.iter().map(|user| user.join(name)).find(|path| path.is_dir());
            if let Some(shadowing) = shadowing.filter(|shadowing| !is_copy(shadowing, copy)) {
                builder.add_warning(format!(
                    "{} loads {} instead of the project's copy.",
                    tool.name,
                    shadowing.display()
                ));
            }
        }
    }
}

impl PlanBuilder<'_> {
    pub fn add_warning(&mut self, warning: String) {
        self.plan.warnings.extend((!self.plan.warnings.contains(&warning)).then_some(warning));
    }
}

fn add_config_snippets(builder: &mut PlanBuilder, tool: &Tool, prompt: &Prompt) {
    let is_written = builder.target.project.is_some()
        && tool.tested.as_ref().is_some_and(|tested| tested.project_connections.is_some());
    let unwritten: Vec<_> =
        prompt.connections.iter().filter(|connection| !is_written || has_local_path(connection)).cloned().collect();
    if !unwritten.is_empty() {
        let (target, text) = format_config_snippet(tool, &unwritten);
        let reason = if is_written { "These connections name a path outside the project. " } else { "" };
        builder.plan.pastes.push(ConfigSnippet {
            title: format!("{reason}For {}'s connections, add this to {target}", tool.name),
            text,
        });
    }
}

fn list_capabilities(builder: &PlanBuilder, desired: &DesiredState, added: &[AppliedItem]) -> Vec<Capability> {
    let mut names = HashSet::new();
    let written = builder.writes.iter().filter_map(|write| desired.skills.get(write.get_path()));
    let written =
        written.chain(desired.skills.values().filter(|copy| builder.plan.unapproved.contains(&copy.original)));
    let mut review = Vec::new();
    for copy in written.filter(|copy| names.insert(&copy.name)) {
        let abilities = capabilities::list_capabilities(&copy.folder.parse_skill(&copy.name), &copy.folder).into_iter();
        let gated = abilities.filter(|ability| ability.kind.needs_approval());
        review.extend(gated.map(|ability| Capability { path: format!("{}/{}", copy.name, ability.path), ..ability }));
    }
    let prompts = added.iter().filter_map(|item| desired.prompts.get(&item.tool)).take(1);
    review.extend(prompts.flat_map(|prompt| &prompt.connections).map(|connection| Capability {
        kind: CapabilityKind::Connection,
        path: connection.name.clone(),
        line: None,
        text: connection.format_command_line(),
    }));
    review
}
