//! A resolved assistant: the input of prompt composition and conflict detection.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::connection::Connection;
use crate::skill::Skill;

/// The name that identifies the persona wherever a skill name is expected.
pub const PERSONA: &str = "persona";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// The instructions are included in every prompt.
    #[default]
    Always,
    /// Only the description is included in every prompt; the instructions load on invocation.
    OnDemand,
}

#[derive(Debug, Clone, Default)]
pub struct Stack {
    pub persona: String,
    pub model: Option<String>,
    /// The skills in ascending priority: a later skill overrides an earlier one.
    pub skills: Vec<StackedSkill>,
    /// The connections defined on the assistant rather than by its skills.
    pub connections: Vec<Connection>,
}

#[derive(Debug, Clone)]
pub struct StackedSkill {
    /// The skill's name in the library.
    pub name: String,
    pub skill: Arc<Skill>,
    /// The path of `SKILL.md`, which conflict evidence cites.
    pub path: String,
    /// The directory path to include in the prompt, if the skill has supporting files.
    pub directory: Option<String>,
    pub mode: Mode,
    pub enabled: bool,
}

impl StackedSkill {
    /// Creates an enabled entry in [`Mode::Always`] without supporting files.
    pub fn new(name: impl Into<String>, path: impl Into<String>, skill: Arc<Skill>) -> Self {
        Self { name: name.into(), skill, path: path.into(), directory: None, mode: Mode::Always, enabled: true }
    }
}

impl Stack {
    /// Returns whether `stacked` is enabled, in scope for the stack's model and free of fatal diagnostics.
    pub fn is_active(&self, stacked: &StackedSkill) -> bool {
        stacked.enabled
            && stacked.skill.model_scope.allows_model(self.model.as_deref())
            && stacked.skill.find_fatal_diagnostic().is_none()
    }

    pub fn iter_active(&self) -> impl Iterator<Item = &StackedSkill> {
        self.skills.iter().filter(|stacked| self.is_active(stacked))
    }

    pub fn iter_active_in_mode(&self, mode: Mode) -> impl Iterator<Item = &StackedSkill> {
        self.iter_active().filter(move |stacked| stacked.mode == mode)
    }
}
