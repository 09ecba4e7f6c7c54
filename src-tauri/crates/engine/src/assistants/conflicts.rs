//! Finds an assistant's conflicts and stores the decisions about them.

use std::collections::HashMap;

use kitbag_domain::conflicts::{Budget, Conflict, ConflictKind, ConflictLevel, Decision, ReviewedConflict};
use kitbag_domain::invocation::ModelFinding;
use kitbag_domain::name::make_unique_name;
use kitbag_domain::stack::{Stack, StackedSkill};
use kitbag_platform::database::Sql;
use kitbag_platform::files::find_skill_file;
use kitbag_platform::{Error, ErrorCode, Result};
use serde::Deserialize;
use ts_rs::TS;

use super::stack::read_stacked_skill;
use super::{Assistant, AssistantView, Assistants};
use crate::store::decisions::{list_decisions, set_decision};
use crate::store::findings::{insert_finding, list_findings};

#[derive(Debug, Deserialize, TS)]
pub struct SettleConflict {
    pub assistant: String,
    pub conflict: String,
    /// The decision to store. `None` reopens the conflict.
    pub decision: Option<Decision>,
}

impl Assistants {
    /// Stores `decision` for the conflict, and propagates it to equivalent contradictions.
    pub fn settle_conflict(
        &self,
        SettleConflict { assistant, conflict: id, decision }: SettleConflict,
    ) -> Result<AssistantView> {
        let (loaded, conflicts) = self.load_with_conflicts(self.find_assistant(&assistant)?)?;
        let reviewed =
            find_conflict_by_prefix(&conflicts, &id).map_err(|error| error.with_context(&loaded.assistant.name))?;
        let conflict = &reviewed.conflict;
        if let Some(Decision::Follow(skill)) = &decision
            && conflict.to_resolution(skill).is_none()
        {
            let error = Error::invalid(format!("{skill} is not one side of a contradiction in conflict {id}"));
            return Err(error.with_hint(format!(
                "This is about {}. Only a contradiction has sides to follow.",
                conflict.skills.join(" and ")
            )));
        }
        let assistant = self.update_assistant(&assistant, |sql, assistant| {
            set_decision(sql, &assistant.id, &conflict.id, decision.as_ref())?;
            for (other_id, implied) in reviewed.propagate_decision(decision.as_ref(), &conflicts) {
                set_decision(sql, &assistant.id, other_id, implied.as_ref())?;
            }
            Ok(assistant)
        })?;
        self.build_view(assistant)
    }

    /// Returns the conflicts of a stack that consists of the skill files or directories at `paths`, in that order.
    pub fn find_conflicts_between(&self, paths: &[String]) -> Result<Vec<Conflict>> {
        let mut stack = Stack::default();
        for raw_path in paths {
            let path = self.home.resolve_path(raw_path)?;
            let file = if path.is_file() { Some(path) } else { find_skill_file(&path) };
            let stacked = read_stacked_skill(
                &file.ok_or_else(|| Error::not_found(format!("There is no SKILL.md in {raw_path}")))?,
            );
            if let Some(diagnostic) = stacked.skill.find_fatal_diagnostic() {
                return Err(Error::invalid(diagnostic.to_string()).with_context(raw_path));
            }
            stack
                .skills
                .push(StackedSkill { name: make_unique_stack_name(&stack, stacked.name.clone(), ""), ..stacked });
        }
        Ok(self.get_detector().find_conflicts(&stack, &Budget::default()))
    }

    pub(crate) fn find_conflicts(&self, stack: &Stack) -> Result<Vec<Conflict>> {
        Ok(self.get_detector().find_conflicts(stack, &self.settings.load_preferences()?.budget))
    }

    /// Returns the detected conflicts and the stored findings whose quotes still match, by descending severity.
    pub(crate) fn list_reviewed_conflicts(
        &self,
        assistant: &Assistant,
        stack: &Stack,
    ) -> Result<Vec<ReviewedConflict>> {
        let (decisions, findings) = self
            .database
            .with_connection(|sql| Ok((assistant.list_decisions(sql)?, list_findings(sql, &assistant.id)?)))?;
        let decisions: HashMap<String, Option<String>> = decisions.into_iter().collect();
        let attach_decision = |conflict: Conflict, by_model| {
            let decision = decisions.get(&conflict.id).map(|follow| Decision::from_follow(follow.clone()));
            ReviewedConflict { conflict, decision, by_model }
        };
        let mut conflicts: Vec<_> =
            self.find_conflicts(stack)?.into_iter().map(|conflict| attach_decision(conflict, false)).collect();
        let is_severe = |reviewed: &&ReviewedConflict| {
            reviewed.conflict.level == ConflictLevel::Warning && reviewed.conflict.kind == ConflictKind::Contradiction
        };
        for conflict in findings.iter().filter_map(|finding| finding.verify_quotes(stack)) {
            let reviewed = attach_decision(conflict, true);
            if !conflicts.iter().any(|existing| existing.covers_conflict(&reviewed)) {
                conflicts.insert(conflicts.iter().take_while(is_severe).count(), reviewed);
            }
        }
        Ok(conflicts)
    }
}

impl Assistant {
    /// Stores `finding` and returns its conflict id, or returns `None` if its quotes do not occur in `stack`.
    pub(crate) fn store_finding(&self, sql: &mut Sql, stack: &Stack, finding: &ModelFinding) -> Result<Option<String>> {
        let Some(conflict) = finding.verify_quotes(stack) else { return Ok(None) };
        insert_finding(sql, &self.id, finding)?;
        Ok(Some(conflict.id))
    }

    pub(crate) fn list_decisions(&self, sql: &mut Sql) -> Result<Vec<(String, Option<String>)>> {
        list_decisions(sql, &self.id)
    }
}

/// Returns the only conflict whose id starts with `prefix`.
fn find_conflict_by_prefix<'a>(conflicts: &'a [ReviewedConflict], prefix: &str) -> Result<&'a ReviewedConflict> {
    let mut matches =
        conflicts.iter().filter(|reviewed| !prefix.is_empty() && reviewed.conflict.id.starts_with(prefix));
    match (matches.next(), matches.next()) {
        (Some(conflict), None) => Ok(conflict),
        (None, _) => {
            Err(Error::not_found(format!("there is no conflict {prefix}")).with_hint("See `kitbag conflicts`."))
        }
        _ => Err(Error::new(ErrorCode::Ambiguous, format!("several conflicts start with {prefix}"))
            .with_hint("Pass a longer prefix of the id.")),
    }
}

pub(crate) fn make_unique_stack_name(stack: &Stack, name: String, qualifier: &str) -> String {
    let is_taken = |name: &str| stack.skills.iter().any(|stacked| stacked.name == name);
    if is_taken(&name) { make_unique_name(&name, qualifier, is_taken) } else { name }
}
