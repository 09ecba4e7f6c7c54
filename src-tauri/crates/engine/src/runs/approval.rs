//! Blocks runs and connection tests that would use a library skill's unapproved capabilities.

use kitbag_domain::stack::StackedSkill;
use kitbag_platform::{Error, ErrorCode, Result};

use super::{ConnectionReference, Runs};
use crate::assistants::{AssistantReference, Provider};
use crate::library::{InstalledName, PendingApproval};

impl Runs {
    /// Returns the skills that block a run. An API provider starts no server, hook or command, so it has none.
    pub fn list_run_approvals(&self, reference: AssistantReference) -> Result<Vec<PendingApproval>> {
        let loaded = self.assistants.load_assistant(self.assistants.find_assistant(&reference.assistant)?)?;
        let is_claude_code = loaded.assistant.settings.provider == Provider::ClaudeCode;
        self.find_unapproved_skills(loaded.stack.iter_active().filter(|_| is_claude_code))
    }

    /// Returns the skill that declares the connection, if it blocks a connection test.
    pub fn list_connection_approvals(&self, reference: &ConnectionReference) -> Result<Vec<PendingApproval>> {
        let stack = self.assistants.load_assistant(self.assistants.find_assistant(&reference.assistant)?)?.stack;
        self.find_unapproved_skills(
            stack.skills.iter().filter(|skill| declares_connection(skill, &reference.connection)),
        )
    }

    /// Fails with `NeedsApproval` if one of `skills` has an unapproved capability.
    pub(super) fn require_approval<'a>(&self, skills: impl Iterator<Item = &'a StackedSkill>) -> Result<()> {
        let unapproved = self.find_unapproved_skills(skills)?;
        if unapproved.is_empty() {
            return Ok(());
        }
        let describe_skill = |skill: &PendingApproval| {
            let mut labels: Vec<_> = skill.review.iter().map(|capability| capability.kind.get_label()).collect();
            labels.dedup();
            format!("{} ({})", skill.name, labels.join(", "))
        };
        let descriptions = unapproved.iter().map(describe_skill).collect::<Vec<_>>().join("; ");
        Err(Error::new(
            ErrorCode::NeedsApproval,
            format!("Nothing was started, because a skill needs approval: {descriptions}"),
        )
        .with_hint("Open the skill in the Library, read what it can do and choose Approve. Or mute it in the stack."))
    }

    fn find_unapproved_skills<'a>(
        &self,
        skills: impl Iterator<Item = &'a StackedSkill>,
    ) -> Result<Vec<PendingApproval>> {
        let mut unapproved = Vec::new();
        for StackedSkill { name, path, .. } in skills {
            // A project's skills are covered by the project's trust.
            if std::path::Path::new(path).starts_with(self.home.get_skills_directory().join(name)) {
                let pending =
                    self.library.get_pending_approval(InstalledName { name: name.clone() }).map_err(|error| {
                        error.with_context(format!("Cannot review the capabilities of the skill {name}"))
                    })?;
                unapproved.extend((!pending.review.is_empty()).then_some(pending));
            }
        }
        Ok(unapproved)
    }
}

/// A skill's connection is named `SKILL/SERVER`.
pub(super) fn declares_connection(skill: &StackedSkill, connection_name: &str) -> bool {
    connection_name.split_once('/').is_some_and(|(skill_name, _)| skill_name == skill.name)
}
