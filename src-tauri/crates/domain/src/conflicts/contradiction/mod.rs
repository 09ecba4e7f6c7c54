//! Detects pairs of instructions that contradict each other.

mod negations;
mod quantities;
mod statement;
mod subject_rules;

use std::cell::LazyCell;

pub use self::statement::BlockContext;
use self::statement::Statement;
use super::finding::Conflict;
use super::parser::split_sentences;
use super::profile::Participant;
use super::similarity::TermCache;
use super::subjects::SubjectTable;
use crate::stack::Stack;

/// The maximum number of additional lines quoted per skill.
const MAX_REPEATS: usize = 2;

/// The positive and negative statements of one skill, indexed for each detection rule.
#[derive(Default)]
pub struct StatementIndex {
    subject_rules: subject_rules::SubjectIndex,
    negations: negations::ObjectIndex,
    quantities: quantities::QuantityIndex,
}

impl StatementIndex {
    pub fn add_block(&mut self, context: &BlockContext, terms: &mut TermCache) {
        for sentence in split_sentences(context.words) {
            self.subject_rules.add_sentence(context, sentence);
            self.negations.add_sentence(context, sentence, terms);
            self.quantities.add_sentence(context, sentence, terms);
        }
    }
}

/// Two skills that are being compared.
struct SkillPair<'a> {
    table: &'a SubjectTable,
    sides: [&'a Participant<'a>; 2],
    /// Returns the similarity of the two skills. It is computed lazily, because few pairs need it.
    similarity: &'a dyn Fn() -> f32,
}

/// The pairs of statements that conflict on one subject.
struct StatementConflict<'a> {
    subject: String,
    lines: Vec<[&'a Statement; 2]>,
}

/// Returns the contradictions between `left` and `right` with their weights, independent of argument order.
pub fn detect_contradictions(
    table: &SubjectTable,
    stack: &Stack,
    left: &Participant,
    right: &Participant,
) -> Vec<(u8, Conflict)> {
    let sides = if left.name <= right.name { [left, right] } else { [right, left] };
    let similarity = LazyCell::new(|| sides[0].profile.purpose.compute_similarity(&sides[1].profile.purpose));
    let pair = SkillPair { table, sides, similarity: &|| *similarity };
    let mut conflicts = subject_rules::find_conflicts(&pair);
    let mut generic = negations::find_conflicts(&pair);
    generic.extend(quantities::find_conflicts(&pair));
    // Skills by one author often partition a task: each forbids what the other is responsible for.
    if left.skill.author.is_some() && left.skill.author == right.skill.author {
        generic.iter_mut().for_each(|conflict| conflict.lines.retain(|lines| is_policy_conflict(*lines, sides)));
    }
    generic.retain(|item| !(item.lines.is_empty() || left.references_skill(right) || right.references_skill(left)));
    // Skip results of the generic rules that duplicate a match from the subject table, which has a better label.
    for mut conflict in generic {
        let is_quoted = |side: usize, line: &Statement| {
            conflicts.iter().flat_map(|item| &item.lines).any(|lines| lines[side].quote_range == line.quote_range)
        };
        if !conflict.lines.iter().any(|[left, right]| is_quoted(0, left) && is_quoted(1, right)) {
            conflict.lines.truncate(MAX_REPEATS * MAX_REPEATS);
            conflicts.push(conflict);
        }
    }
    let mut results: Vec<(u8, Conflict)> = Vec::new();
    for (weight, conflict) in conflicts.into_iter().map(|conflict| build_conflict(stack, sides, conflict)) {
        if results.iter().all(|(_, existing)| existing.id != conflict.id) {
            results.push((weight, conflict));
        }
    }
    results
}

/// Returns whether both `lines` say "always" or "never", or both name a product.
fn is_policy_conflict(lines: [&Statement; 2], sides: [&Participant; 2]) -> bool {
    lines.iter().all(|line| line.is_emphatic) || [0, 1].into_iter().all(|side| lines[side].is_proper_noun(sides[side]))
}

fn build_conflict(stack: &Stack, sides: [&Participant; 2], mut conflict: StatementConflict) -> (u8, Conflict) {
    let weight = |[left, right]: &[&Statement; 2]| left.modality as u8 + right.modality as u8;
    conflict.lines.sort_by_key(|lines| (std::cmp::Reverse(weight(lines)), lines.map(Statement::to_sort_key)));
    let first = conflict.lines[0];
    let repeats = [0, 1].map(|side| {
        let mut lines = vec![first[side]];
        // With three or more choices, a repetition must share a choice with the first pair.
        for candidate in conflict.lines.iter().filter(|lines| {
            lines[1 - side].choice == first[1 - side].choice || lines[side].choice == first[side].choice
        }) {
            if lines.len() <= MAX_REPEATS && lines.iter().all(|line| line.quote_range != candidate[side].quote_range) {
                lines.push(candidate[side]);
            }
        }
        lines
    });
    let interleaved =
        (1..=MAX_REPEATS).flat_map(|index| [0, 1].map(|side| Some(repeats[side].get(index)?.to_evidence(sides[side]))));
    let lines = [0, 1].map(|side| first[side].to_evidence(sides[side]));
    (weight(&first), Conflict::from_evidence(stack, &conflict.subject, lines, interleaved.flatten().collect()))
}
