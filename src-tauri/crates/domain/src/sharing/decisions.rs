//! Portable conflict decisions, matched by content because a conflict id changes when a skill is renamed.

use serde::{Deserialize, Serialize};

use crate::conflicts::{Conflict, ConflictKind};
use crate::invocation::{ModelFinding, Quote};
use crate::stack::Stack;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SharedDecision {
    pub kind: ConflictKind,
    pub subject: String,
    #[serde(default)]
    pub skills: Vec<String>,
    /// The winning skill name or persona, or `None` if the conflict was dismissed.
    pub follow: Option<String>,
    /// The two quotes of a contradiction; empty for other kinds.
    #[serde(default)]
    pub lines: Vec<Quote>,
}

impl SharedDecision {
    pub fn from_conflict(conflict: &Conflict, follow: Option<String>) -> Self {
        let side_count = if conflict.kind == ConflictKind::Contradiction { 2 } else { 0 };
        let lines = conflict.evidence.iter().take(side_count);
        Self {
            kind: conflict.kind,
            subject: conflict.subject.clone(),
            skills: conflict.skills.clone(),
            follow,
            lines: lines.map(|line| Quote { skill: line.skill.clone(), text: line.get_instruction_text() }).collect(),
        }
    }

    #[must_use]
    pub fn rename_skills(&self, rename: impl Fn(&str) -> String) -> Self {
        let mut renamed = self.clone();
        let quoted = renamed.lines.iter_mut().map(|line| &mut line.skill);
        renamed.skills.iter_mut().chain(&mut renamed.follow).chain(quoted).for_each(|name| *name = rename(name));
        renamed
    }

    pub fn matches_conflict(&self, conflict: &Conflict) -> bool {
        let is_quoted = |line: &Quote| {
            conflict
                .evidence
                .iter()
                .any(|evidence| evidence.skill == line.skill && evidence.get_instruction_text() == line.text)
        };
        self.kind == conflict.kind
            && self.skills.len() == conflict.skills.len()
            && self.skills.iter().all(|name| conflict.skills.contains(name))
            && self.lines.iter().all(is_quoted)
            && (conflict.missing.is_none() || self.subject == conflict.subject)
    }

    /// Converts a contradiction to a finding, for conflicts that only the author's model or custom subjects detect.
    pub fn to_model_finding(&self) -> Option<ModelFinding> {
        Some(ModelFinding { subject: self.subject.clone(), quotes: self.lines.clone().try_into().ok()? })
    }

    /// Returns whether this decision matches one of `conflicts`, or its quotes occur in `stack`.
    pub fn is_applicable(&self, stack: &Stack, conflicts: &[Conflict]) -> bool {
        conflicts.iter().any(|conflict| self.matches_conflict(conflict))
            || self.to_model_finding().is_some_and(|claim| claim.verify_quotes(stack).is_some())
    }

    pub(super) fn has_valid_winner(&self) -> bool {
        self.follow.as_ref().is_none_or(|side| self.lines.iter().any(|line| line.skill == *side))
    }
}
