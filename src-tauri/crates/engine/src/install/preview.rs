//! Previews the conflicts that attaching a skill would cause.

use std::sync::Arc;

use kitbag_domain::conflicts::{Conflict, ConflictLevel};
use kitbag_domain::stack::{Mode, StackedSkill};
use kitbag_platform::Result;
use serde::Deserialize;
use ts_rs::TS;

use super::InstallService;
use crate::assistants::make_unique_stack_name;

#[derive(Debug, Deserialize, TS)]
pub struct PreviewConflicts {
    pub assistant: String,
    /// A local name or a catalog id.
    pub skill: String,
}

impl InstallService {
    /// Returns the warnings that attaching `skill` to `assistant` would add, or none if it is already attached.
    pub fn preview_conflicts(&self, PreviewConflicts { assistant, skill }: PreviewConflicts) -> Result<Vec<Conflict>> {
        let mut stack = self.assistants.load_assistant(self.assistants.find_assistant(&assistant)?)?.stack;
        let resolved = self.catalog.resolve_skill(&skill, &self.tasks.start_task(format!("skill:{skill}")))?;
        let is_attached = |name: &str| stack.skills.iter().any(|stacked| stacked.name == name);
        if resolved.local_name.as_deref().is_some_and(is_attached) {
            return Ok(Vec::new());
        }
        let skill = resolved.source_tree.read_skill(&resolved.path, true);
        let name = make_unique_stack_name(
            &stack,
            resolved.local_name.unwrap_or_else(|| skill.to_local_name()),
            &resolved.source,
        );
        stack
            .skills
            .push(StackedSkill { mode: Mode::Always, ..StackedSkill::new(&name, resolved.id, Arc::new(skill)) });
        let mut conflicts = self.assistants.find_conflicts(&stack)?;
        conflicts.retain(|conflict| {
            conflict.level == ConflictLevel::Warning && conflict.missing.is_none() && conflict.skills.contains(&name)
        });
        Ok(conflicts)
    }
}
