//! Computes an import plan without modifying the library or any assistant.

use std::sync::Arc;

use kitbag_domain::capabilities::Capability;
use kitbag_domain::merge::{FileDiff, diff_directories};
use kitbag_domain::sharing::{Grant, SharedDecision, SharedSkill};
use kitbag_domain::stack::{Stack, StackedSkill};
use kitbag_platform::Result;
use kitbag_platform::files::get_file_name;
use serde::Serialize;
use ts_rs::TS;

use super::collect::{parse_shared_settings, to_shared_settings, unmute_skills};
use super::fetch::FetchedSkill;
use super::file::{read_shared_file, resolve_shared_file};
use super::name_resolution::LocalCopy;
use super::{ImportRequest, Sharing};
use crate::assistants::{Assistant, Attachment, Decision, Provider, ReviewedConflict, make_numbered_name};

#[derive(Debug, Serialize, TS)]
pub struct ImportPlan {
    /// The hash of the file. Pass it as `approved` to execute the import.
    pub hash: String,
    pub status: ImportStatus,
    /// The id of the assistant after the import.
    pub id: String,
    /// The assistant's local name.
    pub name: String,
    /// The requested name, which differs from `name` if another assistant uses it.
    pub wanted_name: String,
    pub persona: String,
    /// The persona of the replaced assistant, if it differs from `persona`.
    pub earlier_persona: Option<String>,
    pub provider: Provider,
    pub model: Option<String>,
    /// The permissions that the assistant's settings grant.
    pub grants: Vec<Grant>,
    pub skills: Vec<PlannedSkill>,
    /// The skills that are detached from the replaced assistant. They remain in the library.
    pub detached: Vec<String>,
    /// The number of imported decisions.
    pub decisions: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ImportStatus {
    New,
    /// Replaces the assistant of the same name, whose previous version moves to the trash.
    Replace,
    Unchanged,
}

#[derive(Debug, Serialize, TS)]
pub struct PlannedSkill {
    #[serde(flatten)]
    pub attachment: Attachment,
    /// The skill's name in the file, which differs from `name` after a name collision.
    pub name_in_file: String,
    pub step: ImportStep,
    /// The file diffs, if `step` is `update`.
    pub changes: Vec<FileDiff>,
    /// The other assistants that use the skill, if `step` is `update`.
    pub also_used_by: Vec<String>,
    /// The source repository, or `None` if the skill is embedded in the file.
    pub source: Option<String>,
    pub commit: Option<String>,
    /// The capabilities to approve. Empty if the assistant already has the identical skill enabled.
    pub review: Vec<Capability>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ImportStep {
    Install,
    /// Replaces the library skill, and archives its previous version.
    Update,
    /// The library already contains an identical skill.
    Keep,
}

pub struct PreparedImport {
    pub plan: ImportPlan,
    pub assistant: Assistant,
    /// The existing assistant that the import replaces.
    pub replaced: Option<Assistant>,
    /// The fetched skills, in the order of `plan.skills`.
    pub fetched: Vec<FetchedSkill>,
    /// The stack after the import, with local skill names.
    pub stack: Stack,
    pub decisions: Vec<SharedDecision>,
}

impl Sharing {
    /// Fetches and verifies every skill, so that errors occur before anything is written.
    pub fn plan_import(&self, request: ImportRequest) -> Result<ImportPlan> {
        Ok(self.prepare_import(&request)?.plan)
    }

    pub(super) fn prepare_import(&self, request: &ImportRequest) -> Result<PreparedImport> {
        let file = resolve_shared_file(&self.home.resolve_path(&request.path)?)?;
        let (shared, hash) = read_shared_file(&file)?;
        let grants = shared.settings.list_grants();
        let settings =
            parse_shared_settings(shared.settings.clone()).map_err(|error| error.with_context(get_file_name(&file)))?;
        let name = request.name.clone().unwrap_or_else(|| shared.name.clone());
        let mut assistant = Assistant::new(name, shared.persona.clone(), settings);
        assistant.normalize_and_validate()?;

        let replaced = self.find_assistant_to_replace(&assistant.name, request.replace)?;
        let attached =
            replaced.as_ref().map(|previous| self.database.with_connection(|sql| previous.load_attachments(sql)));
        let attached = attached.transpose()?.unwrap_or_default();
        let task = self.tasks.start_task(format!("import:{}", request.path));
        let fetched =
            self.fetch_skills(&shared.skills, self.resolve_skill_names(&shared, replaced.as_ref())?, &task)?;
        let plan_entry = |(shared, fetched)| self.plan_skill(shared, fetched, replaced.as_ref(), &attached);
        let skills = shared.skills.iter().zip(&fetched).map(plan_entry).collect::<Result<Vec<_>>>()?;
        let stack = build_stack(&assistant, &shared.skills, &fetched);
        let resolve_local_name = |name: &str| {
            let skill = skills.iter().find(|skill| skill.name_in_file == name);
            skill.map_or(name, |skill| &skill.attachment.name).to_owned()
        };
        let renamed = shared.decisions.iter().map(|decision| decision.rename_skills(resolve_local_name));
        let conflicts = self.find_conflicts_including_muted(&stack)?;
        let decisions: Vec<_> =
            renamed.filter(|decision| decision.is_applicable(&unmute_skills(&stack), &conflicts)).collect();

        let is_detached = |name: &String| fetched.iter().all(|skill| skill.resolved.name != *name);
        let plan = ImportPlan {
            hash,
            status: ImportStatus::New,
            id: assistant.id.clone(),
            name: assistant.name.clone(),
            wanted_name: assistant.name.clone(),
            persona: assistant.persona.clone(),
            earlier_persona: None,
            provider: assistant.settings.provider,
            model: assistant.settings.model.clone(),
            grants,
            detached: attached.into_iter().map(|old| old.name).filter(is_detached).collect(),
            skills,
            decisions: decisions.len(),
        };
        let mut prepared = PreparedImport { plan, assistant, replaced, fetched, stack, decisions };
        self.resolve_assistant(&mut prepared, request.replace == Some(true))?;
        Ok(prepared)
    }

    fn plan_skill(
        &self,
        shared: &SharedSkill,
        FetchedSkill { resolved, candidate }: &FetchedSkill,
        replaced: Option<&Assistant>,
        attached: &[Attachment],
    ) -> Result<PlannedSkill> {
        let (name, &SharedSkill { priority, enabled, mode, .. }) = (resolved.name.clone(), shared);
        let (step, changes, mut also_used_by) = match &resolved.local_copy {
            LocalCopy::Absent => (ImportStep::Install, Vec::new(), Vec::new()),
            LocalCopy::Identical(_) => (ImportStep::Keep, Vec::new(), Vec::new()),
            LocalCopy::Outdated(old) => (
                ImportStep::Update,
                diff_directories(old, &candidate.directory),
                self.library.list_assistants_with_skill(&name)?,
            ),
        };
        also_used_by.retain(|assistant_name| replaced.is_none_or(|assistant| assistant.name != *assistant_name));
        let is_in_use = step == ImportStep::Keep && attached.iter().any(|old| old.name == name && old.enabled);
        Ok(PlannedSkill {
            attachment: Attachment { name, priority, enabled, mode },
            name_in_file: shared.name.clone(),
            step,
            changes,
            also_used_by,
            source: shared.source.clone().filter(|_| shared.files.is_empty()),
            commit: shared.commit.clone().filter(|_| shared.files.is_empty()),
            review: if is_in_use { Vec::new() } else { candidate.outcome.review.clone() },
        })
    }

    fn resolve_assistant(&self, prepared: &mut PreparedImport, is_replace_requested: bool) -> Result<()> {
        let candidates = if is_replace_requested {
            Vec::from_iter(prepared.replaced.clone())
        } else {
            self.find_assistants_by_base_name(&prepared.assistant.name)?
        };
        let mut identical = None;
        for other in &candidates {
            if identical.is_none() && self.matches_import(other, prepared)? {
                identical = Some(other.clone());
            }
        }
        let PreparedImport { plan, assistant, replaced, .. } = prepared;
        if let Some(identical) = identical {
            plan.status = ImportStatus::Unchanged;
            plan.detached.clear();
            *assistant = identical;
        } else if let Some(previous) = replaced.clone() {
            plan.status = ImportStatus::Replace;
            let persona = self.redaction.create_export_redactor().redact_text(&previous.persona);
            plan.earlier_persona = Some(persona).filter(|persona| *persona != plan.persona);
            self.preserve_local_settings(previous, assistant);
        } else {
            assistant.name = self.database.with_connection(|sql| make_numbered_name(sql, &assistant.name))?;
        }
        (plan.id, plan.name) = (assistant.id.clone(), assistant.name.clone());
        Ok(())
    }

    /// Returns whether `other` equals the prepared assistant, ignoring the values that an export redacts or omits.
    fn matches_import(
        &self,
        other: &Assistant,
        PreparedImport { plan, assistant, decisions, .. }: &PreparedImport,
    ) -> Result<bool> {
        let redact_assistant = |assistant: &Assistant| {
            let mut redactor = self.redaction.create_export_redactor();
            (redactor.redact_text(&assistant.persona), to_shared_settings(&assistant.settings, &mut redactor))
        };
        let attachments = self.database.with_connection(|sql| other.load_attachments(sql))?;
        if plan.skills.iter().any(|skill| skill.step != ImportStep::Keep)
            || redact_assistant(other) != redact_assistant(assistant)
            || !attachments.iter().eq(plan.skills.iter().map(|skill| &skill.attachment))
        {
            return Ok(false);
        }
        let settled = self.list_settled_conflicts(&self.assistants.load_assistant(other.clone())?)?;
        let is_same_decision = |shared: &SharedDecision, reviewed: &ReviewedConflict| {
            shared.matches_conflict(&reviewed.conflict)
                && reviewed.decision == Some(Decision::from_follow(shared.follow.clone()))
        };
        Ok(decisions.iter().all(|shared| settled.iter().any(|reviewed| is_same_decision(shared, reviewed)))
            && settled.iter().all(|reviewed| decisions.iter().any(|shared| is_same_decision(shared, reviewed))))
    }

    /// Copies the id, name, directories and unchanged unredacted connections of `previous` to `assistant`.
    fn preserve_local_settings(&self, previous: Assistant, assistant: &mut Assistant) {
        for local_connection in previous.settings.connections {
            let shared = self.redaction.create_export_redactor().redact_connection(&local_connection);
            assistant
                .settings
                .connections
                .iter_mut()
                .filter(|connection| **connection == shared)
                .for_each(|connection| *connection = local_connection.clone());
        }
        (assistant.id, assistant.name, assistant.settings.folders) =
            (previous.id, previous.name, previous.settings.folders);
    }
}

fn build_stack(assistant: &Assistant, skills: &[SharedSkill], fetched: &[FetchedSkill]) -> Stack {
    let to_stacked = |(shared, FetchedSkill { resolved, candidate }): (&SharedSkill, &FetchedSkill)| {
        let name = &resolved.name;
        let stacked = StackedSkill::new(name, name, Arc::new(candidate.directory.parse_skill(name)));
        StackedSkill { enabled: shared.enabled, mode: shared.mode, ..stacked }
    };
    Stack {
        persona: assistant.persona.clone(),
        model: assistant.settings.model.clone(),
        connections: assistant.settings.connections.clone(),
        skills: skills.iter().zip(fetched).map(to_stacked).collect(),
    }
}
