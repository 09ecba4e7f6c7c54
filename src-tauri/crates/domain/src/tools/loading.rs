//! Predicts how a tool loads the skills in its directories.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;
use ts_rs::TS;

use super::{CompatibilityIssue, ListingPolicy, NameCollisionPolicy, ToolBehavior, ToolScope};

/// The characters that a listing line needs in addition to the name and description.
const LINE_OVERHEAD_CHARS: usize = 4;

/// A skill in one of a tool's directories. Within a scope, candidates are ordered nearest directory first.
pub struct CandidateSkill<'a> {
    /// The name that this tool assigns to the skill.
    pub name: String,
    pub path: &'a str,
    pub scope: ToolScope,
    pub issues: Vec<CompatibilityIssue>,
    pub description_characters: usize,
    /// Whether the skill sets `disable-model-invocation`.
    pub is_manual: bool,
    pub use_count: u64,
}

/// The result of loading a skill, ordered from worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LoadStatus {
    Rejected,
    /// Another skill with the same name is loaded instead.
    Shadowed,
    /// Another skill has the same name, and the tool has no precedence rule.
    Ambiguous,
    Misread,
    /// The model receives the name but not the description.
    NameOnly,
    /// Only the user can invoke the skill.
    Manual,
    Loaded,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LoadResult {
    pub status: LoadStatus,
    pub reason: Option<String>,
}

impl LoadStatus {
    pub fn is_loaded(self) -> bool {
        self > Self::Shadowed
    }
}

/// Returns one result for each of `candidates`, in order. `listing_budget` is in characters.
pub fn predict_load_results(
    tool: &ToolBehavior,
    candidates: &[CandidateSkill],
    listing_budget: usize,
) -> Vec<LoadResult> {
    let mut results: Vec<_> = candidates.iter().map(|skill| check_compatibility(tool, skill)).collect();
    resolve_name_collisions(tool, candidates, &mut results);
    if tool.listing == ListingPolicy::Budget {
        apply_listing_budget(tool, candidates, &mut results, listing_budget);
    }
    results
}

impl LoadResult {
    fn new(fate: LoadStatus, reason: impl Into<String>) -> Self {
        Self { status: fate, reason: Some(reason.into()) }
    }

    fn downgrade_result(&mut self, other: Self) {
        if other.status < self.status {
            *self = other;
        }
    }
}

fn check_compatibility(tool: &ToolBehavior, skill: &CandidateSkill) -> LoadResult {
    let find_issue = |flaws: &[CompatibilityIssue]| skill.issues.iter().copied().find(|issue| flaws.contains(issue));
    if let Some(issue) = find_issue(&tool.rejects) {
        LoadResult::new(LoadStatus::Rejected, issue.describe_cause())
    } else if let Some(issue) = find_issue(&tool.misreads) {
        LoadResult::new(LoadStatus::Misread, issue.describe_cause())
    } else if let Some(max_chars) =
        tool.max_description_chars.filter(|max_chars| skill.description_characters > *max_chars)
    {
        LoadResult::new(LoadStatus::Misread, format!("the description is cut at {max_chars} characters"))
    } else if tool.supports_manual_invocation && skill.is_manual {
        LoadResult::new(LoadStatus::Manual, "it sets disable-model-invocation")
    } else {
        LoadResult { status: LoadStatus::Loaded, reason: None }
    }
}

fn resolve_name_collisions(tool: &ToolBehavior, candidates: &[CandidateSkill], results: &mut [LoadResult]) {
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, skill) in candidates.iter().enumerate().filter(|(index, _)| results[*index].status.is_loaded()) {
        by_name.entry(&skill.name).or_default().push(index);
    }
    let winning_scope = if tool.clash == NameCollisionPolicy::UserWins { ToolScope::User } else { ToolScope::Project };
    let is_preferred = |skill: &CandidateSkill| {
        skill.path.split(['/', '\\']).any(|part| Some(part) == tool.preferred_directory.as_deref())
    };
    for mut colliding in by_name.into_values().filter(|colliding| colliding.len() > 1) {
        colliding.sort_by_key(|&index| (candidates[index].scope != winning_scope, !is_preferred(&candidates[index])));
        for (rank, &index) in colliding.iter().enumerate() {
            let other = candidates[colliding[usize::from(rank == 0)]].path;
            results[index].downgrade_result(match tool.clash {
                NameCollisionPolicy::BothListed => LoadResult::new(
                    LoadStatus::Ambiguous,
                    format!("{other} is listed too, and invoking the name loads neither"),
                ),
                NameCollisionPolicy::Unpredictable => LoadResult::new(
                    LoadStatus::Ambiguous,
                    format!("whether this or {other} is loaded changes from run to run"),
                ),
                _ if rank == 0 => continue,
                _ => LoadResult::new(LoadStatus::Shadowed, format!("{other} is loaded instead")),
            });
        }
    }
}

fn apply_listing_budget(tool: &ToolBehavior, candidates: &[CandidateSkill], results: &mut [LoadResult], budget: usize) {
    let is_listed = |index: &usize| results[*index].status.is_loaded() && !candidates[*index].is_manual;
    let mut listed: Vec<_> = (0..candidates.len()).filter(is_listed).collect();
    listed.sort_by_key(|&index| Reverse(candidates[index].use_count));
    let name_chars: usize =
        listed.iter().map(|&index| candidates[index].name.chars().count() + LINE_OVERHEAD_CHARS).sum();
    let mut remaining_chars = budget.saturating_sub(tool.bundled_listing_characters + name_chars);
    for index in listed {
        let size = candidates[index].description_characters.min(tool.max_description_chars.unwrap_or(usize::MAX));
        match remaining_chars.checked_sub(size) {
            Some(rest) => remaining_chars = rest,
            None => results[index].downgrade_result(LoadResult::new(
                LoadStatus::NameOnly,
                format!("its description falls outside a listing budget of {budget} characters"),
            )),
        }
    }
}
