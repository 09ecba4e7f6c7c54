//! The assistant views that the frontend and the CLI display.

use kitbag_domain::conflicts::{Budget, count_listing_chars};
use kitbag_domain::prompt::{PartKind, Prompt};
use kitbag_domain::skill::Diagnostic;
use kitbag_domain::stack::StackedSkill;
use kitbag_platform::{Error, Result};
use serde::Serialize;
use ts_rs::TS;

use super::{Assistant, AssistantReference, Assistants, Attachment, Provider, ReviewedConflict};

#[derive(Debug, Serialize, TS)]
pub struct AssistantSummary {
    pub id: String,
    pub name: String,
    pub provider: Provider,
    pub model: Option<String>,
    pub skills: usize,
    /// The number of open conflicts with the level `warning`.
    pub warnings: usize,
}

#[derive(Debug, Serialize, TS)]
pub struct AssistantView {
    #[serde(flatten)]
    pub assistant: Assistant,
    pub stack: Vec<StackRow>,
    /// The open and settled conflicts, by descending severity.
    pub conflicts: Vec<ReviewedConflict>,
    /// The error that prevented the use of the user's `subjects.toml`.
    pub subjects_problem: Option<Error>,
    /// The estimated token count of the whole prompt.
    pub tokens: usize,
    pub persona_tokens: usize,
    pub listing_characters: usize,
    pub budget: Budget,
}

#[derive(Debug, Serialize, TS)]
pub struct StackRow {
    #[serde(flatten)]
    pub attachment: Attachment,
    pub description: String,
    /// The estimated number of tokens that the skill adds to the prompt.
    pub tokens: usize,
    /// Whether the skill is enabled, readable and in scope for the model.
    pub active: bool,
    /// The fatal diagnostic, if the skill is unreadable.
    pub problem: Option<Diagnostic>,
}

impl Assistants {
    pub fn list_assistants(&self) -> Result<Vec<AssistantSummary>> {
        let build_summary = |assistant: Assistant| {
            let (loaded, conflicts) = self.load_with_conflicts(assistant)?;
            let warnings = conflicts.iter().filter(|conflict| conflict.is_open_warning()).count();
            let Assistant { id, name, settings, .. } = loaded.assistant;
            Ok(AssistantSummary {
                id,
                name,
                provider: settings.provider,
                model: settings.model,
                skills: loaded.attachments.len(),
                warnings,
            })
        };
        self.load_assistants()?.into_iter().map(build_summary).collect()
    }

    pub fn get_assistant_view(&self, AssistantReference { assistant }: AssistantReference) -> Result<AssistantView> {
        self.build_view(self.find_assistant(&assistant)?)
    }

    pub(super) fn build_view(&self, assistant: Assistant) -> Result<AssistantView> {
        let (loaded, conflicts) = self.load_with_conflicts(assistant)?;
        let prompt = loaded.build_prompt();
        let rows = loaded.attachments.into_iter().zip(&loaded.stack.skills).map(|(attachment, stacked)| StackRow {
            attachment,
            description: stacked.skill.description.clone(),
            tokens: count_skill_tokens(stacked, &prompt),
            active: loaded.stack.is_active(stacked),
            problem: stacked.skill.find_fatal_diagnostic().cloned(),
        });
        Ok(AssistantView {
            stack: rows.collect(),
            assistant: loaded.assistant,
            conflicts,
            subjects_problem: self.get_subjects_error(),
            tokens: prompt.tokens,
            persona_tokens: prompt
                .parts
                .iter()
                .find(|part| part.kind == PartKind::Persona)
                .map_or(0, |part| part.tokens),
            listing_characters: count_listing_chars(&loaded.stack),
            budget: self.settings.load_preferences()?.budget,
        })
    }
}

fn count_skill_tokens(stacked: &StackedSkill, prompt: &Prompt) -> usize {
    prompt.parts.iter().find(|part| part.skill.as_ref() == Some(&stacked.name)).map_or(0, |part| part.tokens)
}
