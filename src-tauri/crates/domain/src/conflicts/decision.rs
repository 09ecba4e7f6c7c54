//! The user's decisions about conflicts, and their propagation to equivalent conflicts.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Conflict, ConflictLevel, Evidence};

#[derive(Debug, Clone, Serialize, TS)]
pub struct ReviewedConflict {
    #[serde(flatten)]
    pub conflict: Conflict,
    /// The stored decision, or `None` if the conflict is open.
    pub decision: Option<Decision>,
    /// Whether a model reported the conflict in a deep review.
    pub by_model: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// Gives precedence to the skill with this name, or to `persona`.
    Follow(String),
    /// Marks the conflict as a false positive.
    Dismiss,
}

impl Decision {
    /// Converts the stored form, in which a `follow` of `None` is a dismissal.
    pub fn from_follow(follow: Option<String>) -> Self {
        follow.map_or(Self::Dismiss, Self::Follow)
    }
}

impl ReviewedConflict {
    pub fn is_open_warning(&self) -> bool {
        self.decision.is_none() && self.conflict.level == ConflictLevel::Warning
    }

    /// Returns whether `other` is redundant: it has the same id, or it is open and `self` reports all of its lines.
    pub fn covers_conflict(&self, other: &Self) -> bool {
        let (left, right) = (&self.conflict, &other.conflict);
        let is_quoted =
            |line: &Evidence| left.evidence.iter().any(|item| (&item.skill, item.line) == (&line.skill, line.line));
        let is_subset = (left.kind, left.level) == (right.kind, right.level) && right.evidence.iter().all(is_quoted);
        left.id == right.id || (is_subset && other.decision.is_none())
    }

    /// Returns the id and the new decision of each other item of `conflicts` that changes when `self.decision` becomes
    /// `decision`. A conflict whose decision differs from the one that `self.decision` implies is not changed.
    pub fn propagate_decision<'a>(
        &self,
        decision: Option<&Decision>,
        conflicts: &'a [Self],
    ) -> Vec<(&'a str, Option<Decision>)> {
        let compute_change = |other: &'a Self| {
            let [before, after] = [self.decision.as_ref(), decision].map(|decision| {
                let Decision::Follow(skill) = decision? else { return None };
                self.conflict
                    .find_equivalent_winner(skill, &other.conflict)
                    .map(|skill| Decision::Follow(skill.to_owned()))
            });
            let is_changed = before != after && (other.decision.is_none() || other.decision == before);
            is_changed.then_some((other.conflict.id.as_str(), after))
        };
        conflicts.iter().filter(|other| other.conflict.id != self.conflict.id).filter_map(compute_change).collect()
    }
}
