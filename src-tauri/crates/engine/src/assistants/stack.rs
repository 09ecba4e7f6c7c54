//! Loads an assistant and reads its skills from disk, without caching.

use std::path::Path;
use std::sync::Arc;

use fs_err as fs;
use kitbag_domain::prompt::{ConflictResolution, Prompt, compose_prompt};
use kitbag_domain::redaction::Redactor;
use kitbag_domain::skill::{OVERRIDES_FILE, SKILL_FILE, is_skill_file};
use kitbag_domain::skill_directory::is_generated_file;
use kitbag_domain::stack::{Stack, StackedSkill};
use kitbag_platform::Result;
use kitbag_platform::files::{create_unreadable_skill, get_file_name, read_skill};
use rayon::prelude::*;

use super::{Assistant, AssistantReference, Assistants, Attachment, Decision, ReviewedConflict};

/// The input of the prompt preview, a run, Apply and an export.
pub struct LoadedAssistant {
    pub assistant: Assistant,
    /// The attachments, in the order of `stack.skills`.
    pub attachments: Vec<Attachment>,
    pub stack: Stack,
    /// The conflicts that have a decision.
    pub settled: Vec<ReviewedConflict>,
}

impl LoadedAssistant {
    pub fn list_resolutions(&self) -> Vec<ConflictResolution> {
        let to_resolution = |reviewed: &ReviewedConflict| match &reviewed.decision {
            Some(Decision::Follow(skill)) => reviewed.conflict.to_resolution(skill),
            _ => None,
        };
        self.settled.iter().filter_map(to_resolution).collect()
    }

    pub fn build_prompt(&self) -> Prompt {
        compose_prompt(&self.stack, &self.list_resolutions())
    }
}

impl Assistants {
    /// Returns the prompt of `assistant`, with connection secrets replaced by placeholders.
    pub fn get_prompt(&self, AssistantReference { assistant }: AssistantReference) -> Result<Prompt> {
        let mut prompt = self.load_assistant(self.find_assistant(&assistant)?)?.build_prompt();
        Redactor::default().redact_connections(&mut prompt.connections);
        Ok(prompt)
    }

    /// Returns the persona and the stack of `assistant` as one redacted text.
    pub fn get_combined_prompt(&self, assistant: AssistantReference) -> Result<String> {
        Ok(Redactor::default().redact_text(&self.get_prompt(assistant)?.to_combined_text()))
    }

    /// Loads `assistant`. Skips conflict detection if it has no decisions, because only those affect the prompt.
    pub(crate) fn load_assistant(&self, assistant: Assistant) -> Result<LoadedAssistant> {
        let (attachments, stack) = self.load_stack(&assistant)?;
        self.load_decisions(assistant, attachments, stack)
    }

    pub(crate) fn load_stack(&self, assistant: &Assistant) -> Result<(Vec<Attachment>, Stack)> {
        let attachments = self.database.with_connection(|sql| assistant.load_attachments(sql))?;
        let stack = self.read_stack(assistant, &attachments);
        Ok((attachments, stack))
    }

    pub(crate) fn load_decisions(
        &self,
        assistant: Assistant,
        attachments: Vec<Attachment>,
        stack: Stack,
    ) -> Result<LoadedAssistant> {
        let has_decisions = !self.database.with_connection(|sql| assistant.list_decisions(sql))?.is_empty();
        let mut settled = if has_decisions { self.list_reviewed_conflicts(&assistant, &stack)? } else { Vec::new() };
        settled.retain(|reviewed| reviewed.decision.is_some());
        Ok(LoadedAssistant { assistant, attachments, stack, settled })
    }

    /// Loads `assistant`, and also returns its open and settled conflicts by descending severity.
    pub(crate) fn load_with_conflicts(&self, assistant: Assistant) -> Result<(LoadedAssistant, Vec<ReviewedConflict>)> {
        let (attachments, stack) = self.load_stack(&assistant)?;
        let conflicts = self.list_reviewed_conflicts(&assistant, &stack)?;
        let settled = conflicts.iter().filter(|reviewed| reviewed.decision.is_some()).cloned().collect();
        Ok((LoadedAssistant { assistant, attachments, stack, settled }, conflicts))
    }

    fn read_stack(&self, assistant: &Assistant, attachments: &[Attachment]) -> Stack {
        Stack {
            persona: assistant.persona.clone(),
            model: assistant.settings.model.clone(),
            skills: attachments.par_iter().map(|attachment| self.read_attached_skill(attachment)).collect(),
            connections: assistant.settings.connections.clone(),
        }
    }

    fn read_attached_skill(&self, Attachment { name, enabled, mode, .. }: &Attachment) -> StackedSkill {
        let stacked = match self.library.find_installed_skill_file(name) {
            Ok(file) => read_stacked_skill(&file),
            Err(error) => {
                let file = self.home.get_skills_directory().join(name).join(SKILL_FILE);
                StackedSkill::new(name, file.display().to_string(), Arc::new(create_unreadable_skill(name, &error)))
            }
        };
        StackedSkill { name: name.clone(), enabled: *enabled, mode: *mode, ..stacked }
    }
}

/// Reads `file`, a `SKILL.md` or a flat skill file, as an enabled `Mode::Always` skill.
pub fn read_stacked_skill(file: &Path) -> StackedSkill {
    let skill = read_skill(file);
    let directory =
        file.parent().filter(|directory| is_skill_file(&get_file_name(file)) && has_supporting_files(directory));
    let stacked = StackedSkill::new(skill.to_local_name(), file.display().to_string(), Arc::new(skill));
    StackedSkill { directory: directory.map(|directory| directory.display().to_string()), ..stacked }
}

fn has_supporting_files(directory: &Path) -> bool {
    let mut names = fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| get_file_name(&entry.path()));
    names.any(|name| !is_skill_file(&name) && name != OVERRIDES_FILE && !is_generated_file(&name))
}
