//! The apply and unapply operations.

use std::path::{Path, PathBuf};

use kitbag_domain::name::make_unique_name;
use kitbag_domain::tools::{self, Tool};
use kitbag_platform::events::Topic;
use kitbag_platform::files::{FileLock, exists_no_follow};
use kitbag_platform::{Error, ErrorCode, Result};
use serde::Deserialize;
use ts_rs::TS;

use super::manifest::{AppliedItem, AppliedSubject, ApplyManifest};
use super::pause::find_absent_files;
use super::plan::PlanBuilder;
use super::target::{ApplyTarget, canonicalize_prefix};
use super::{Applier, ApplyChoice, ApplyPlacement, ApplyPlan, untracked};
use crate::library::Approval;
use crate::projects::ProjectReference;
use crate::tools::require_tool;

pub(super) const APPLY_LOCK: &str = "applied skills";

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ApplyRequest {
    /// The name or id of an assistant, which replaces the one that is applied to `tools`.
    pub assistant: Option<String>,
    /// Library skills to apply without an assistant.
    pub skills: Option<Vec<String>>,
    pub tools: Vec<String>,
    /// `None` selects the user's directories.
    pub project: Option<String>,
    pub choice: Option<ApplyChoice>,
    /// Approves the skills' pending capabilities. A dry run plans as if they were approved.
    pub approval: Option<Approval>,
    /// The `placement` of a [`super::Applied`], which undoes an unapply.
    pub placement: Option<ApplyPlacement>,
    pub dry_run: Option<bool>,
}

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct UnapplyRequest {
    /// If this and `skills` are both absent, everything that is applied to `tools` is removed.
    pub assistant: Option<String>,
    pub skills: Option<Vec<String>>,
    /// An empty list selects every tool.
    pub tools: Vec<String>,
    pub project: Option<String>,
    /// Deletes the record even though the project's directory is missing.
    pub forget: Option<bool>,
    pub dry_run: Option<bool>,
}

impl Applier {
    pub fn apply_to_tools(&self, request: ApplyRequest) -> Result<ApplyPlan> {
        let target = self.resolve_target(request.project.as_deref())?;
        let subjects = self.resolve_subjects(request.assistant.as_deref(), request.skills.as_deref())?;
        request.skills.iter().flatten().try_for_each(|name| self.library.find_installed_skill_file(name).map(drop))?;
        let tools = self.resolve_tools(&request.tools, request.project.as_deref())?;
        if tools.is_empty() || subjects.is_empty() {
            return Err(Error::invalid("Choose a tool, and an assistant or a skill"));
        }
        let is_dry_run = request.dry_run == Some(true);
        let approval = if is_dry_run { Approval::Everything } else { request.approval.clone().unwrap_or_default() };

        let lock = FileLock::acquire(&self.home, APPLY_LOCK)?;
        let mut others = self.list_manifests()?;
        let stored = others.remove(&target.get_key()).unwrap_or_default();
        // Installing a single skill asks for no confirmation, so it must not resume what else is paused here.
        if !stored.applications.is_empty()
            && request.assistant.is_none()
            && stored.applications.iter().all(|item| !subjects.contains(&item.subject))
            && let Some(reason) = self.find_pause_reason(&target, &stored)
        {
            let error =
                Error::new(ErrorCode::WouldOverwrite, format!("What is applied here is paused, because {reason}"));
            return Err(error.with_hint("Resume or unapply it first; see `kitbag applied`."));
        }
        let mut manifest = ApplyManifest { paused: None, ..self.relocate_manifest(&target, stored.clone())? };
        self.track_removed_skills(&mut manifest)?;
        let mut added = Vec::new();
        for (tool, subject) in tools.iter().flat_map(|tool| subjects.iter().map(move |subject| (tool, subject))) {
            let is_replaced = |old: &mut AppliedItem| {
                let are_assistants =
                    matches!((&old.subject, subject), (AppliedSubject::Assistant(_), AppliedSubject::Assistant(_)));
                old.tool == tool.id && (are_assistants || old.subject == *subject)
            };
            let old = manifest.applications.extract_if(.., is_replaced).last().filter(|_| request.choice.is_none());
            let aliases = request.placement.as_ref().map(|placement| placement.aliases.clone());
            let aliases = aliases.or(old.map(|old| old.aliases)).unwrap_or_default();
            aliases.values().try_for_each(|alias| check_alias(alias))?;
            added.push(AppliedItem { aliases, ..self.create_item(tool, subject, &target)? });
        }
        if request.choice == Some(ApplyChoice::Beside) {
            self.assign_aliases(&target, &manifest, &mut added, &approval)?;
        }
        let count = manifest.applications.len();
        let index = request.placement.map_or(count, |placement| placement.index.min(count));
        manifest.applications.splice(index..index, added.clone());
        manifest.input_digest =
            self.compute_input_digest(&ApplyManifest { unapproved_skills: Default::default(), ..manifest.clone() })?;
        let (mut builder, desired) = self.build_plan(&target, &manifest, &approval)?;
        untracked::adopt_untracked_blocks(&mut builder, &desired, &added, &others);
        self.add_plan_warnings(&mut builder, &desired, &added, &stored)?;
        if let Some(user_manifest) = others.get("") {
            self.check_user_assistants(&mut builder, &added, user_manifest);
        }
        discard_blocked_skills(&mut builder, &added);
        if !is_dry_run {
            desired
                .approved
                .iter()
                .try_for_each(|(name, directory)| self.library.approve_capabilities(name, directory))?;
            let result = self.commit_plan(&builder, &stored);
            drop(lock);
            // An approval also releases the other targets that were waiting for it.
            self.events.publish_topics(if desired.approved.is_empty() {
                &[Topic::Discovery]
            } else {
                &[Topic::Discovery, Topic::Library]
            });
            result?;
            request.project.map(|project| self.projects.add_project(ProjectReference { project })).transpose()?;
        }
        Ok(builder.plan)
    }

    pub fn unapply_from_tools(&self, request: UnapplyRequest) -> Result<ApplyPlan> {
        let project = request.project.as_deref();
        let target =
            self.resolve_target(project).or_else(|_| self.resolve_missing_target(project.unwrap_or_default()))?;
        let subjects = self.resolve_subjects(request.assistant.as_deref(), request.skills.as_deref())?;
        let tools = request.tools.iter().map(|tool_name| require_tool(tool_name)).collect::<Result<Vec<_>>>()?;
        let is_dry_run = request.dry_run == Some(true);

        let lock = FileLock::acquire(&self.home, APPLY_LOCK)?;
        let mut others = self.list_manifests()?;
        let stored = others.remove(&target.get_key()).unwrap_or_default();
        let mut manifest = self.relocate_manifest(&target, stored.clone())?;
        manifest.paused = self.find_pause_reason(&target, &manifest);
        let is_selected = |old: &AppliedItem| {
            (subjects.is_empty() || subjects.contains(&old.subject))
                && (tools.is_empty() || tools.iter().any(|tool| tool.id == old.tool))
        };
        let removed: Vec<_> = manifest.applications.extract_if(.., |old| is_selected(old)).collect();
        if let Some(project) = target.project.as_ref().filter(|project| !project.is_dir()) {
            if request.forget != Some(true) {
                let error = Error::not_found(format!("The directory {} is missing", project.display()));
                return Err(
                    error.with_hint("If it moved, apply there again. To delete only the record, pass --forget.")
                );
            }
            let manifest = if manifest.applications.is_empty() { ApplyManifest::default() } else { manifest };
            (!is_dry_run).then(|| self.store_manifest(&target.get_key(), &manifest)).transpose()?;
            drop(lock);
            self.events.publish_topics(&[Topic::Discovery]);
            return Ok(ApplyPlan::default());
        }
        manifest.input_digest = self.compute_input_digest(&manifest)?;
        let (mut builder, after) = self.build_plan(&target, &manifest, &Approval::Nothing)?;
        let removed_manifest = ApplyManifest { applications: removed.clone(), ..ApplyManifest::default() };
        let before = self.build_plan(&target, &removed_manifest, &Approval::Everything)?.1;
        let is_for_skills = request.assistant.is_none() && !subjects.is_empty();
        let files = if is_for_skills { Vec::new() } else { self.list_instruction_files(&tools, &target) };
        untracked::report_leftovers(&mut builder, [&before, &after], &files);
        others.retain(|_, other| other.applications.iter().any(is_selected));
        self.add_removal_warnings(&mut builder, &removed, others.keys());
        if let Some(reason) = find_absent_files(&target, &manifest, None).filter(|_| !removed.is_empty()) {
            builder.add_warning(format!(
                "It was paused, because {reason}. Files on another branch or in a stash stay there."
            ));
        }
        if !is_dry_run {
            let result = self.commit_plan(&builder, &stored);
            drop(lock);
            self.events.publish_topics(&[Topic::Discovery]);
            result?;
        }
        Ok(builder.plan)
    }

    fn resolve_missing_target(&self, project: &str) -> Result<ApplyTarget> {
        let path = self.home.resolve_path(project)?;
        Ok(self.create_target(&canonicalize_prefix(&path).unwrap_or(path).to_string_lossy()))
    }

    /// Whether `input` names a library skill and no existing path.
    pub fn is_in_library(&self, input: &str) -> bool {
        self.library.find_installed_skill_file(input).is_ok() && !Path::new(input).exists()
    }

    /// Resolves `tool_names`, and fails if a tool has no skills directory in the scope of `project`.
    pub fn resolve_tools(&self, tool_names: &[String], project: Option<&str>) -> Result<Vec<&'static Tool>> {
        let target = self.resolve_target(project)?;
        let mut tools: Vec<&Tool> = Vec::new();
        for tool in tool_names.iter().map(|name| require_tool(name)) {
            let tool = tool?;
            self.resolve_skills_directory(tool, &target)?;
            tools.extend(tools.iter().all(|other| other.id != tool.id).then_some(tool));
        }
        Ok(tools)
    }

    fn resolve_subjects(&self, assistant: Option<&str>, skills: Option<&[String]>) -> Result<Vec<AppliedSubject>> {
        let assistant = assistant.map(|name| self.assistants.find_assistant(name)).transpose()?;
        let skills: std::collections::BTreeSet<_> = skills.into_iter().flatten().cloned().collect();
        Ok(assistant
            .map(|assistant| AppliedSubject::Assistant(assistant.id))
            .into_iter()
            .chain(skills.into_iter().map(AppliedSubject::Skill))
            .collect())
    }

    pub(super) fn resolve_skills_directory(&self, tool: &Tool, target: &ApplyTarget) -> Result<PathBuf> {
        let scope = if target.project.is_some() { "in a project" } else { "outside a project" };
        let missing = || Error::new(ErrorCode::Unsupported, format!("{} has no skills folder {scope}", tool.name));
        self.tools
            .resolve_skill_directories(tool, target.get_scope(), target.project.as_deref())
            .into_iter()
            .next()
            .ok_or_else(missing)
    }

    /// Returns the canonical instruction files of `selected_tools`, or of every tool if that is empty.
    fn list_instruction_files(&self, selected_tools: &[&Tool], target: &ApplyTarget) -> Vec<PathBuf> {
        let selected = tools::list_tools()
            .iter()
            .filter(|tool| selected_tools.is_empty() || selected_tools.iter().any(|one| one.id == tool.id));
        let files = selected.flat_map(|tool| self.resolve_instruction_paths(tool, target));
        files.filter_map(|file| target.resolve_path(&file).ok()).collect()
    }

    fn resolve_instruction_paths(&self, tool: &Tool, target: &ApplyTarget) -> Vec<PathBuf> {
        let files = tool.get_instruction_files(target.get_scope()).iter();
        files.filter_map(|file| self.tools.resolve_tool_path(tool, file, target.project.as_deref())).collect()
    }

    pub(super) fn create_item(
        &self,
        tool: &Tool,
        subject: &AppliedSubject,
        target: &ApplyTarget,
    ) -> Result<AppliedItem> {
        Ok(AppliedItem {
            tool: tool.id.clone(),
            subject: subject.clone(),
            folder: self.resolve_skills_directory(tool, target)?,
            instructions: self.resolve_instruction_paths(tool, target),
            aliases: Default::default(),
            applied_at: self.clock.get_time_ms(),
            removed_at: None,
        })
    }

    /// Assigns each conflicting skill one unused alias, shared by all of `added` so that their copies are identical.
    fn assign_aliases(
        &self,
        target: &ApplyTarget,
        old: &ApplyManifest,
        added: &mut [AppliedItem],
        approval: &Approval,
    ) -> Result<()> {
        let manifest = ApplyManifest { applications: [&old.applications[..], added].concat(), ..old.clone() };
        let obstacles = self.build_plan(target, &manifest, approval)?.0.plan.obstacles;
        for name in obstacles.into_iter().filter_map(|obstacle| obstacle.skill) {
            let is_users = |path: &Path| {
                exists_no_follow(path)
                    && !target.resolve_path(path).is_ok_and(|real| manifest.skills.contains_key(&real))
            };
            let is_taken = |alias: &str| {
                self.library.find_installed_skill_file(alias).is_ok()
                    || manifest.applications.iter().any(|one| is_users(&one.folder.join(alias)))
            };
            let alias = make_unique_name(&name, "kitbag", is_taken);
            added.iter_mut().for_each(|new| drop(new.aliases.insert(name.clone(), alias.clone())));
        }
        Ok(())
    }
}

fn check_alias(alias: &str) -> Result<()> {
    let is_valid = !alias.is_empty() && alias == kitbag_domain::name::make_slug(alias);
    if is_valid { Ok(()) } else { Err(Error::invalid(format!("The alias {alias:?} is not a valid skill name"))) }
}

/// Drops each single skill of `added` that could not be written from the manifest, and fills `applied_to`.
fn discard_blocked_skills(builder: &mut PlanBuilder, added: &[AppliedItem]) {
    for item in added {
        let obstacle = match (&item.subject, builder.target.resolve_path(&item.folder)) {
            (AppliedSubject::Skill(name), Ok(directory)) => {
                let path = directory.join(item.get_copy_name(name));
                let obstacle = builder.plan.obstacles.iter().find(|obstacle| Path::new(&obstacle.path) == path);
                obstacle.filter(|_| !builder.new.skills.contains_key(&path)).map(|one| one.message.clone())
            }
            (_, directory) => {
                directory.err().filter(|_| matches!(item.subject, AppliedSubject::Skill(_))).map(|error| error.message)
            }
        };
        let tool_name = tools::find_tool(&item.tool).map(|tool| tool.name.as_str());
        match obstacle {
            Some(message) => {
                builder.new.applications.retain(|other| other != item);
                builder.new.held_back.retain(|other| *other != message);
                builder.new.failures.retain(|other| *other != message);
            }
            None => builder.plan.applied_to.extend(tool_name.filter(|name| !builder.plan.applied_to.contains(name))),
        }
    }
}
