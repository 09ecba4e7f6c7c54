//! Resolves the skills that are in effect in a project.

use std::collections::HashSet;
use std::path::Path;

use kitbag_domain::name::make_unique_name;
use kitbag_domain::prompt::{Prompt, compose_prompt};
use kitbag_domain::redaction::Redactor;
use kitbag_domain::stack::{Mode, Stack, StackedSkill};
use kitbag_domain::tools::ToolScope;
use kitbag_platform::Result;
use rayon::prelude::*;

use super::Projects;
use crate::assistants::read_stacked_skill;
use crate::discovery::{DiscoveredSkill, RootKind};
use crate::store::projects::read_project_settings;

pub struct ProjectPromptRequest {
    pub project: String,
    pub assistant: Option<String>,
    /// If true, includes only the discovered skills that match the project's technologies.
    pub for_stack: bool,
    /// If true, includes the skills' bodies instead of the on-demand listing.
    pub include_bodies: bool,
}

impl Projects {
    pub fn build_project_prompt(&self, request: ProjectPromptRequest) -> Result<Prompt> {
        let project = self.home.resolve_existing_directory(&request.project)?;
        let loaded = request
            .assistant
            .map(|name| self.assistants.load_assistant(self.assistants.find_assistant(&name)?))
            .transpose()?;
        let (rulings, mut stack) = loaded.map(|loaded| (loaded.list_resolutions(), loaded.stack)).unwrap_or_default();
        let attached_count = stack.skills.len();
        self.add_project_skills(&mut stack, &project)?;
        let mut added = stack.skills.split_off(attached_count);
        if request.for_stack {
            let matcher = self.create_matcher(&project)?;
            added.retain(|stacked| {
                matcher.compute_relevance(&stacked.name, &stacked.skill.description, &stacked.skill.tags).is_some()
            });
        }
        let mode = if request.include_bodies { Mode::Always } else { Mode::OnDemand };
        stack.skills.extend(added.into_iter().map(|stacked| StackedSkill { mode, ..stacked }));
        let mut prompt = compose_prompt(&stack, &rulings);
        let mut redactor = Redactor::default();
        redactor.redact_connections(&mut prompt.connections);
        for text in prompt.parts.iter_mut().map(|part| &mut part.text).chain([&mut prompt.system, &mut prompt.append]) {
            *text = redactor.redact_text(text);
        }
        Ok(prompt)
    }

    /// Appends the effective skills of `project` to `stack` as on-demand skills, except names that `stack` contains.
    pub(crate) fn add_project_skills(&self, stack: &mut Stack, project: &Path) -> Result<()> {
        let mut discovered = self.discovery.scan_skills(Some(&project.to_string_lossy()))?.skills;
        let is_built_in = |skill: &DiscoveredSkill| Path::new(&skill.path).iter().any(|part| part == ".system");
        // Plugin skills and the built-in skills under `.system` are specific to one tool.
        discovered.retain(|skill| !skill.shadowed && skill.kind != RootKind::Plugin && !is_built_in(skill));
        discovered.retain(|skill| !stack.skills.iter().any(|attached| attached.name == skill.local_name));
        discovered.retain(|skill| !skill.problems.iter().any(|problem| problem.kind.is_fatal()));
        let keep_both =
            self.database.with_connection(|sql| read_project_settings(sql, &dunce::canonicalize(project)?))?.keep_both;
        let mut seen_keys = HashSet::new();
        discovered.retain(|skill| {
            seen_keys.insert((skill.local_name.clone(), skill.scope, keep_both && skill.kind == RootKind::Script))
        });
        let mut skills: Vec<_> = discovered.par_iter().map(load_on_demand_skill).collect();
        let mut used_names = HashSet::new();
        for (stacked, skill) in skills.iter_mut().zip(&discovered).rev() {
            if used_names.contains(&stacked.name) {
                let scope = if skill.scope == ToolScope::User { "user" } else { "project" };
                stacked.name = make_unique_name(&stacked.name, scope, |name| used_names.contains(name));
            }
            used_names.insert(stacked.name.clone());
        }
        stack.skills.extend(skills);
        Ok(())
    }
}

fn load_on_demand_skill(skill: &DiscoveredSkill) -> StackedSkill {
    let stacked = match skill.kind {
        RootKind::Script => StackedSkill::new(&skill.local_name, &skill.path, skill.read_skill().into()),
        _ => read_stacked_skill(Path::new(&skill.path)),
    };
    StackedSkill { mode: Mode::OnDemand, ..stacked }
}
