//! Predicts which skills a tool loads, and finds the conflicts among them.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use kitbag_domain::conflicts::{Conflict, ConflictKind};
use kitbag_domain::stack::{Mode, Stack, StackedSkill};
use kitbag_domain::tools::{
    self, CandidateSkill, ListingPolicy, LoadResult, LoadStatus, Tool, ToolBehavior, ToolScope,
};
use kitbag_platform::files::get_file_name;
use kitbag_platform::{Error, ErrorCode, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Scanner;
use super::walk::ScanEntry;
use crate::assistants::{make_unique_stack_name, read_stacked_skill};
use crate::tools::require_tool;

/// The maximum number of skills to compare. The comparison is pairwise, so its cost is quadratic.
const MAX_COMPARED_SKILLS: usize = 200;

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ToolViewRequest {
    pub tool: String,
    pub project: Option<String>,
    /// The maximum length of `skills` and of `conflicts`.
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, TS)]
pub struct ToolView {
    pub name: &'static str,
    pub found: usize,
    pub loaded: usize,
    /// The skills, sorted by load status, most severe first.
    pub skills: Vec<ToolSkill>,
    /// Whether the tool lists skill names without descriptions.
    pub lists_names_only: bool,
    pub instruction_files: Vec<String>,
    /// The conflicts among the loaded skills and the instruction files.
    pub conflicts: Vec<Conflict>,
    /// The number of loaded skills that were compared. Project skills take priority, then the most used.
    pub compared: usize,
}

#[derive(Debug, Serialize, TS)]
pub struct ToolSkill {
    pub name: String,
    pub path: String,
    pub fate: LoadStatus,
    pub reason: Option<String>,
}

impl Scanner {
    pub fn get_tool_view(&self, ToolViewRequest { tool, project, limit }: ToolViewRequest) -> Result<ToolView> {
        let tool = require_tool(&tool)?;
        let make_untested_error =
            || Error::new(ErrorCode::Unsupported, format!("Kitbag has no loading rules for {}", tool.name));
        let tested = tool.tested.as_ref().ok_or_else(make_untested_error)?;
        let project = project.map(|project| self.home.resolve_existing_directory(&project)).transpose()?;
        let mut roots = self.list_roots(project.as_deref())?;
        roots.retain(|root| root.tools.contains(&tool.id.as_str()));
        let (mut entries, _) = self.walk_roots(&roots, true);
        // A tool loads a file once, however many symlinks point to it.
        let mut seen_paths = HashSet::new();
        entries.retain(|entry| seen_paths.insert(entry.real_path.clone()));
        let usage_counts = self.read_usage_counts();
        let candidates: Vec<_> = entries.iter().map(|entry| make_candidate(tested, entry, &usage_counts)).collect();
        let load_results = tools::predict_load_results(
            tested,
            &candidates,
            self.settings.load_preferences()?.budget.listing_characters,
        );

        let mut loaded: Vec<_> =
            (0..candidates.len()).filter(|&index| load_results[index].status.is_loaded()).collect();
        loaded.sort_by_key(|&index| std::cmp::Reverse((candidates[index].scope, candidates[index].use_count)));
        let mut seen_digests = HashSet::new();
        let distinct =
            loaded.iter().map(|&index| &entries[index]).filter(|skill| seen_digests.insert(&skill.metadata.digest));
        let compared: Vec<_> = distinct.take(MAX_COMPARED_SKILLS).collect();
        let instructions = self.read_instruction_files(tool, tested, project.as_deref());
        let instruction_files = instructions.iter().map(|file| file.path.clone()).collect();
        let mut conflicts = self.find_conflicts_among(instructions, &compared)?;

        let to_tool_skill = |(skill, LoadResult { status: fate, reason }): (CandidateSkill, _)| ToolSkill {
            name: skill.name,
            path: skill.path.to_owned(),
            fate,
            reason,
        };
        let mut skills: Vec<_> = candidates.into_iter().zip(load_results).map(to_tool_skill).collect();
        skills.sort_by_key(|skill| skill.fate);
        skills.truncate(limit.unwrap_or(usize::MAX));
        conflicts.truncate(limit.unwrap_or(usize::MAX));
        Ok(ToolView {
            name: &tool.name,
            found: entries.len(),
            loaded: loaded.len(),
            skills,
            lists_names_only: tested.listing == ListingPolicy::NamesOnly,
            instruction_files,
            conflicts,
            compared: if compared.len() < MAX_COMPARED_SKILLS { loaded.len() } else { MAX_COMPARED_SKILLS },
        })
    }

    /// Reads the instruction files of `tool` without Kitbag's block, which only repeats the loaded skills.
    fn read_instruction_files(&self, tool: &Tool, tested: &ToolBehavior, project: Option<&Path>) -> Vec<StackedSkill> {
        let find_existing_file =
            |path: &String| self.tools.resolve_tool_path(tool, path, project).filter(|file| file.is_file());
        let primary_files = [ToolScope::User, ToolScope::Project].into_iter().filter_map(|scope| {
            let fallbacks = tested.falls_back_on.iter().filter(|path| ToolScope::from_path(path) == scope);
            tool.get_instruction_files(scope).iter().chain(fallbacks).find_map(find_existing_file)
        });
        let read_instruction_file = |file: std::path::PathBuf| {
            let stacked = read_stacked_skill(&file);
            let text = tools::block::mask_block(&stacked.skill.text);
            let skill = kitbag_domain::skill::Skill::parse(&stacked.name, text.as_bytes(), None);
            skill.find_fatal_diagnostic().is_none().then(|| StackedSkill {
                name: get_file_name(&file),
                skill: skill.into(),
                ..stacked
            })
        };
        primary_files
            .chain(tested.also_reads.iter().filter_map(find_existing_file))
            .filter_map(read_instruction_file)
            .collect()
    }

    fn find_conflicts_among(&self, instructions: Vec<StackedSkill>, skills: &[&ScanEntry]) -> Result<Vec<Conflict>> {
        let stacked_skills =
            skills.par_iter().map(|entry| StackedSkill { mode: Mode::OnDemand, ..read_stacked_skill(&entry.file) });
        let mut stack = Stack::default();
        for stacked in instructions.into_iter().chain(stacked_skills.collect::<Vec<_>>()) {
            stack
                .skills
                .push(StackedSkill { name: make_unique_stack_name(&stack, stacked.name.clone(), ""), ..stacked });
        }
        let mut conflicts = self.assistants.find_conflicts(&stack)?;
        conflicts.retain(|conflict| conflict.kind <= ConflictKind::DuplicateTools);
        Ok(conflicts)
    }
}

fn make_candidate<'a>(
    tool: &ToolBehavior,
    entry: &'a ScanEntry,
    usage_counts: &HashMap<String, u64>,
) -> CandidateSkill<'a> {
    CandidateSkill {
        name: if tool.names_by_folder { entry.format_directory_name() } else { entry.metadata.name.clone() },
        path: entry.file.to_str().unwrap_or_default(),
        scope: entry.root.scope,
        issues: [&*entry.issues, &entry.metadata.issues].concat(),
        description_characters: entry.metadata.description.chars().count(),
        is_manual: entry.metadata.is_manual,
        use_count: usage_counts.get(&entry.format_directory_name()).copied().unwrap_or(0),
    }
}
