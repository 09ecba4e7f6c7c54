//! The read-only MCP tools that expose installed skills to an agent.

use std::collections::HashSet;

use kitbag_domain::invocation::{format_loaded_skill, is_model_invocable, is_supporting_file};
use kitbag_domain::redaction::Redactor;
use kitbag_domain::stack::{Mode, Stack, StackedSkill};
use kitbag_domain::text::{collapse_whitespace, truncate_chars};
use kitbag_platform::files::read_tracked_files;
use kitbag_platform::{Error, Result};
use serde::Serialize;

use super::Sharing;
use crate::assistants::read_stacked_skill;
use crate::catalog::{SearchRequest, SkillReference};

const MAX_DESCRIPTION_CHARS: usize = 1024;
const MAX_LISTED_FILES: usize = 100;

/// Selects the skills that are exposed to an agent.
#[derive(Debug, Clone)]
pub struct SkillFilter {
    /// The assistant whose enabled skills are exposed. `None` exposes the whole library.
    pub assistant: Option<String>,
    /// The model that skills must be in scope for. Defaults to the assistant's model.
    pub model: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct ExposedSkill {
    pub name: String,
    pub description: String,
}

struct ResolvedFilter {
    /// The exposed skill names, or `None` for the whole library.
    names: Option<HashSet<String>>,
    /// An empty stack that only provides the model to `Stack::is_active`.
    stack: Stack,
}

impl Sharing {
    /// Returns up to `limit` exposed skills that match `query`, by descending relevance.
    pub fn find_exposed_skills(
        &self,
        request: &SkillFilter,
        query: &str,
        limit: usize,
        redactor: &mut Redactor,
    ) -> Result<Vec<ExposedSkill>> {
        let filter = self.resolve_filter(request)?;
        let items = self
            .catalog
            .search_catalog(SearchRequest {
                query: query.to_owned(),
                installed: Some(true),
                ..SearchRequest::default()
            })?
            .cards;
        let mut seen_names = HashSet::new();
        let names = items.into_iter().filter_map(|item| item.local_name).filter(|name| seen_names.insert(name.clone()));
        let skills = names.filter_map(|name| self.read_exposed_skill(&filter, &name).ok()).take(limit).map(|stacked| {
            // Redaction precedes truncation, which could leave a prefix of a secret.
            redactor.register_connections(&stacked.skill.connections);
            let description = truncate_chars(
                &collapse_whitespace(&redactor.redact_text(&stacked.skill.description)),
                MAX_DESCRIPTION_CHARS,
            )
            .to_owned();
            ExposedSkill { name: stacked.name, description }
        });
        Ok(skills.collect())
    }

    /// Returns the instructions of the skill `name` and its supporting file paths. The caller applies `redactor`.
    pub fn load_exposed_skill(
        &self,
        request: &SkillFilter,
        name: &str,
        arguments: &str,
        redactor: &mut Redactor,
    ) -> Result<String> {
        let stacked = self.read_exposed_skill(&self.resolve_filter(request)?, name)?;
        let files = self.catalog.get_skill_detail(SkillReference { skill: stacked.name.clone() })?.files;
        let paths = files.iter().map(|file| &file.path).filter(|path| is_supporting_file(path));
        let file_list: String = paths.take(MAX_LISTED_FILES).map(|path| format!("\n- {path}")).collect();
        redactor.register_connections(&stacked.skill.connections);
        let message = format_loaded_skill(&stacked, arguments);
        Ok(if file_list.is_empty() {
            message
        } else {
            format!("{}\n\nSupporting files:{file_list}", message.trim_end())
        })
    }

    pub fn read_exposed_file(
        &self,
        request: &SkillFilter,
        name: &str,
        path: &str,
        redactor: &mut Redactor,
    ) -> Result<String> {
        let stacked = self.read_exposed_skill(&self.resolve_filter(request)?, name)?;
        let path = path.trim_start_matches("./");
        let directory = read_tracked_files(&self.home.get_skills_directory().join(&stacked.name))?;
        redactor.register_connections(&stacked.skill.connections);
        redactor.redact_requested_file(&directory, path).map_err(Error::invalid)
    }

    fn resolve_filter(&self, request: &SkillFilter) -> Result<ResolvedFilter> {
        let assistant = request.assistant.as_deref().map(|name| self.assistants.find_assistant(name)).transpose()?;
        let attachments =
            assistant.as_ref().map(|assistant| self.database.with_connection(|sql| assistant.load_attachments(sql)));
        let names = attachments.transpose()?.map(|attachments| {
            attachments.into_iter().filter(|attachment| attachment.enabled).map(|attachment| attachment.name).collect()
        });
        let model = request.model.clone().or(assistant.and_then(|assistant| assistant.settings.model));
        Ok(ResolvedFilter { names, stack: Stack { model, ..Stack::default() } })
    }

    fn read_exposed_skill(&self, filter: &ResolvedFilter, name: &str) -> Result<StackedSkill> {
        let is_in_scope = filter.names.as_ref().is_none_or(|names| names.contains(name));
        let file = is_in_scope.then(|| self.library.find_installed_skill_file(name).ok()).flatten();
        file.map(|file| StackedSkill { name: name.to_owned(), mode: Mode::OnDemand, ..read_stacked_skill(&file) })
            .filter(|stacked| filter.stack.is_active(stacked) && is_model_invocable(stacked))
            .ok_or_else(|| Error::not_found(format!("No skill named {name} is available to this agent")))
    }
}
