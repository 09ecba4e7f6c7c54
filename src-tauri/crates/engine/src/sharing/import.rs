//! Executes an import, and rolls it back on error. After a crash each skill is intact, and a retry completes it.

use kitbag_domain::conflicts::Conflict;
use kitbag_domain::stack::Stack;
use kitbag_domain::text::{compute_sha256_hex, truncate_chars};
use kitbag_platform::database::Sql;
use kitbag_platform::events::Topic;
use kitbag_platform::files::FileLock;
use kitbag_platform::{Error, ErrorCode, Result};
use serde::Deserialize;
use ts_rs::TS;

use super::collect::unmute_skills;
use super::fetch::FetchedSkill;
use super::name_resolution::LocalCopy;
use super::plan::PreparedImport;
use super::{ImportPlan, ImportStatus, ImportStep, Sharing};
use crate::assistants::{Assistant, Decision, make_numbered_name};
use crate::library::{Approval, InstallOutcome, InstallStatus, Installer, RemoveSkills, RestoreSkillRequest};
use crate::store::assistants::mark_assistant_removed;
use crate::store::attachments::replace_attachments;
use crate::store::decisions::{delete_decisions, set_decision};
use crate::store::sharing as store;

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ImportRequest {
    /// The shared file, or a directory that contains exactly one.
    pub path: String,
    /// Overrides the assistant's name in the file.
    pub name: Option<String>,
    /// Whether to replace the assistant of the same name instead of adding a numeric suffix. By default, only an
    /// assistant that is unmodified since its import is replaced.
    pub replace: Option<bool>,
    /// The `ImportPlan::hash` that the user approved.
    pub approved: Option<String>,
}

impl Sharing {
    pub fn import_assistant(&self, request: ImportRequest) -> Result<ImportPlan> {
        let lock = FileLock::acquire(&self.home, "import")?;
        let mut prepared = self.prepare_import(&request)?;
        if prepared.plan.status == ImportStatus::Unchanged {
            return Ok(prepared.plan);
        }
        if request.approved.as_ref() != Some(&prepared.plan.hash) {
            let message = format!("Cannot import {}: the file is not the one that was reviewed", request.path);
            return Err(Error::new(ErrorCode::NeedsApproval, message).with_hint("Review it again."));
        }
        let outcomes = self.install_fetched_skills(&prepared.plan, std::mem::take(&mut prepared.fetched))?;
        let install_error = outcomes.iter().find_map(|outcome| outcome.failure.clone());
        if let Err(error) = install_error.map_or_else(|| self.store_assistant(&prepared), Err) {
            self.roll_back_skills(&prepared.plan, &outcomes)?;
            return Err(error);
        }
        drop(lock);
        self.events.publish_topics(&[Topic::Assistants]);
        Ok(prepared.plan)
    }

    fn install_fetched_skills(&self, plan: &ImportPlan, fetched: Vec<FetchedSkill>) -> Result<Vec<InstallOutcome>> {
        // The hashes are recorded before installation, so that after a crash no imported skill appears user-authored.
        self.database.with_transaction(|sql| {
            let mut incoming = plan.skills.iter().zip(&fetched).filter(|(skill, _)| skill.step != ImportStep::Keep);
            incoming.try_for_each(|(skill, FetchedSkill { resolved, candidate })| {
                store::record_shared_skill(sql, &resolved.name, &skill.name_in_file, &candidate.outcome.hash)
            })
        })?;
        let approval = Approval::Everything;
        let mut installer = Installer::begin_install(&self.library, &approval, false)?;
        let mut new_candidates = Vec::new();
        for FetchedSkill { resolved, candidate } in fetched {
            match resolved.local_copy {
                LocalCopy::Absent => new_candidates.push(candidate),
                LocalCopy::Outdated(old) => installer.replace_skill(candidate, &old.compute_hash())?,
                LocalCopy::Identical(_) => {}
            }
        }
        installer.add_candidates(new_candidates)?;
        installer.outcomes().iter().find_map(|outcome| outcome.failure.clone()).map_or(Ok(()), Err)?;
        installer.commit()
    }

    fn roll_back_skills(&self, plan: &ImportPlan, outcomes: &[InstallOutcome]) -> Result<()> {
        let list_installed_names = |step| {
            let planned = plan.skills.iter().filter(move |skill| skill.step == step);
            planned.map(|skill| skill.attachment.name.clone()).filter(|name| {
                outcomes.iter().any(|outcome| outcome.name == *name && outcome.status == InstallStatus::Installed)
            })
        };
        list_installed_names(ImportStep::Update).try_for_each(|name| {
            self.library.restore_skill(RestoreSkillRequest { name, ..RestoreSkillRequest::default() }).map(drop)
        })?;
        self.library
            .remove_skills(RemoveSkills { names: list_installed_names(ImportStep::Install).collect(), dry_run: None })
            .map(drop)
    }

    /// Returns the conflicts of `stack`, followed by its conflicts with every skill enabled.
    pub(super) fn find_conflicts_including_muted(&self, stack: &Stack) -> Result<Vec<Conflict>> {
        let mut conflicts = self.assistants.find_conflicts(stack)?;
        if stack.skills.iter().any(|stacked| !stacked.enabled) {
            conflicts.extend(self.assistants.find_conflicts(&unmute_skills(stack))?);
        }
        Ok(conflicts)
    }

    fn store_assistant(
        &self,
        PreparedImport { plan, assistant, replaced, stack, decisions, .. }: &PreparedImport,
    ) -> Result<()> {
        let conflicts = self.find_conflicts_including_muted(stack)?;
        let attachments: Vec<_> = plan.skills.iter().map(|skill| skill.attachment.clone()).collect();
        self.database.with_transaction(|sql| {
            if let Some(previous) = replaced {
                let name = make_numbered_name(sql, &format!("{} before import", truncate_chars(&previous.name, 80)))?;
                let backup = previous.insert_copy(sql, name)?;
                mark_assistant_removed(sql, &backup.id, self.clock.get_time_ms())?;
                delete_decisions(sql, &previous.id)?;
            }
            let assistant = assistant.clone().validate_and_store(sql)?;
            replace_attachments(sql, &assistant.id, &attachments)?;
            for shared in decisions {
                let matches = conflicts.iter().filter(|conflict| shared.matches_conflict(conflict));
                let mut ids: Vec<_> = matches.map(|conflict| conflict.id.clone()).collect();
                if let Some(finding) = shared.to_model_finding().filter(|_| ids.is_empty()) {
                    ids.extend(assistant.store_finding(sql, &unmute_skills(stack), &finding)?);
                }
                let decision = Decision::from_follow(shared.follow.clone());
                ids.iter().try_for_each(|id| set_decision(sql, &assistant.id, id, Some(&decision)))?;
            }
            let assistant_hash = hash_assistant(sql, &assistant)?;
            store::record_import(sql, &assistant.id, &plan.hash, &assistant_hash)
        })
    }
}

/// Hashes every field that an import replaces, which excludes `settings.folders`. The result is persisted.
pub(super) fn hash_assistant(sql: &mut Sql, assistant: &Assistant) -> Result<String> {
    let mut settings = assistant.settings.clone();
    settings.folders.clear();
    let fields = (&assistant.persona, settings, assistant.load_attachments(sql)?, assistant.list_decisions(sql)?);
    Ok(compute_sha256_hex(serde_json::to_vec(&fields)?))
}
