//! Detects stacks whose prompt or on-demand list exceeds the budget.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::finding::{Conflict, ConflictKind, ConflictLevel};
use crate::prompt::{PartKind, compose_prompt, format_listing_line};
use crate::stack::{Mode, Stack};

const MAX_REPORTED_SKILLS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Budget {
    /// The maximum length of the on-demand list that the client sends to the model untruncated.
    pub listing_characters: usize,
    pub prompt_tokens: usize,
}

impl Default for Budget {
    /// Returns Claude Code's listing budget for a 200,000-token context window, and a quarter of that window.
    fn default() -> Self {
        Self { listing_characters: 8_000, prompt_tokens: 50_000 }
    }
}

/// Returns the length of the on-demand list of `stack`, in characters.
pub fn count_listing_chars(stack: &Stack) -> usize {
    measure_listing(stack).iter().map(|(_, size)| size).sum()
}

fn measure_listing(stack: &Stack) -> Vec<(String, usize)> {
    let on_demand = stack.iter_active_in_mode(Mode::OnDemand);
    on_demand.map(|stacked| (stacked.name.clone(), format_listing_line(stacked).chars().count())).collect()
}

pub(super) fn detect_overruns(stack: &Stack, budget: &Budget) -> Vec<Conflict> {
    let mut conflicts = Vec::new();
    let char_count = count_listing_chars(stack);
    if char_count > budget.listing_characters {
        let summary = format!(
            "The on-demand list has {char_count} characters, over the budget of {}, so the model may not see \
             every description. Mute the skills that you seldom need.",
            budget.listing_characters
        );
        conflicts.push(build_overrun("On-demand list", summary, measure_listing(stack)));
    }
    let prompt = compose_prompt(stack, &[]);
    if prompt.tokens > budget.prompt_tokens {
        let summary = format!(
            "The prompt has about {} tokens, over the budget of {}. Load the largest skills on demand.",
            prompt.tokens, budget.prompt_tokens
        );
        let always = prompt.parts.into_iter().filter(|part| part.kind == PartKind::Always);
        let sizes = always.filter_map(|part| Some((part.skill?, part.tokens))).collect();
        conflicts.push(build_overrun("Prompt size", summary, sizes));
    }
    conflicts
}

/// Builds a budget warning that lists only the `MAX_REPORTED_SKILLS` largest entries of `sizes`.
fn build_overrun(subject: &str, summary: String, sizes: Vec<(String, usize)>) -> Conflict {
    let mut largest: Vec<_> = sizes.into_iter().enumerate().collect();
    largest.sort_by_key(|(_, (_, size))| std::cmp::Reverse(*size));
    largest.truncate(MAX_REPORTED_SKILLS);
    largest.sort();
    Conflict {
        skills: largest.into_iter().map(|(_, (name, _))| name).collect(),
        subject: subject.to_owned(),
        summary,
        ..Conflict::new(ConflictKind::Budget, ConflictLevel::Warning, [subject])
    }
}
