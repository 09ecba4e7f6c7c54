//! Detects contradictions on the subjects that the subject table defines.

use std::collections::BTreeMap;

use self::Applicability::{Domain, Global, Task};
use super::quantities::Amount;
use super::statement::{BlockContext, Statement, scopes_overlap};
use super::{SkillPair, StatementConflict};
use crate::conflicts::parser::Modality::{self, Descriptive, Imperative, Listed};
use crate::conflicts::parser::Polarity::{self, Negative, Neutral, Positive};
use crate::conflicts::parser::lexicon::RULE_HEADING;
use crate::conflicts::parser::phrase::{ends_noun_phrase, is_in_open_list, starts_noun_phrase};
use crate::conflicts::parser::{BlockKind, Role, Separator, Token};
use crate::conflicts::profile::Participant;
use crate::conflicts::subjects::PatternRole::{self, Denies, Names, Says, Shows, Value};
use crate::conflicts::subjects::{PatternMatch, Scope, Subject};

/// The minimum similarity at which task-specific rules of two skills can conflict.
const RELATED_SIMILARITY: f32 = 0.18;
/// The minimum similarity at which domain-wide rules can conflict.
const MIN_SIMILARITY: f32 = 0.025;
/// The minimum similarity at which two skills belong to the same domain.
const SAME_DOMAIN_SIMILARITY: f32 = 0.09;
/// The minimum similarity at which descriptive or qualified statements can conflict.
const HIGH_SIMILARITY: f32 = 0.28;
/// Limits the statements with equal selection, polarity and modality, to bound the time spent on long files.
const MAX_DUPLICATES: usize = 4;
const MAX_PER_SUBJECT: usize = 24;
/// Limits the scan for a backtick that may be missing.
const MAX_PATH_BYTES: usize = 256;

/// Statements keyed by their subject's index in `SubjectTable::subjects`.
#[derive(Default)]
pub struct SubjectIndex(BTreeMap<usize, Vec<SubjectRule>>);

struct SubjectRule {
    selection: Selection,
    statement: Statement,
    applicability: Applicability,
    /// True if the match is a usage in a command or template.
    is_usage: bool,
}

/// The set of tasks that a statement applies to, from narrowest to widest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Applicability {
    Task,
    Domain,
    Global,
}

#[derive(PartialEq)]
enum Selection {
    Choice(usize),
    Amount(Amount),
    Directory(String),
}

impl SubjectIndex {
    pub fn add_sentence(&mut self, context: &BlockContext, sentence: &[Token]) {
        for ((index, role), matched) in context.table.patterns.find_matches(sentence) {
            let subject = &context.table.subjects[index];
            let Some((polarity, modality)) = classify_match(role, context, sentence, &matched) else { continue };
            let (value, length) = (&sentence[matched.value.start..], matched.value.len());
            let Some((selection, label)) = extract_selection(role, subject, context, value, length) else { continue };
            let existing = self.0.get(&index).map(Vec::as_slice).unwrap_or_default();
            let duplicates = existing.iter().filter(|rule| {
                rule.selection == selection
                    && (rule.statement.polarity, rule.statement.modality) == (polarity, modality)
            });
            if existing.len() >= MAX_PER_SUBJECT
                || duplicates.count() >= MAX_DUPLICATES
                || !is_on_subject(subject, context, sentence)
            {
                continue;
            }
            let is_broad = || subject.broad.as_ref().is_some_and(|broad| broad.is_match(context.header));
            let applicability = match () {
                () if context.is_global => Global,
                () if !subject.local || is_broad() && !context.is_step() => Domain,
                () => Task,
            };
            let statement = Statement::new(context, sentence, &matched.words, &label, polarity, modality);
            let is_usage = matches!(role, Shows(_));
            self.0.entry(index).or_default().push(SubjectRule { selection, statement, applicability, is_usage });
        }
    }
}

fn classify_match(
    role: PatternRole,
    context: &BlockContext,
    sentence: &[Token],
    matched: &PatternMatch,
) -> Option<(Polarity, Modality)> {
    let phrase = &matched.words;
    let first = &sentence[phrase.start];
    let previous =
        sentence[..phrase.start].last().filter(|_| first.separator == Separator::Space).map_or("", |word| word.text);
    let is_fenced = context.block.kind == BlockKind::FencedLine;
    let is_heading = context.block.kind == BlockKind::Heading;
    let stated_modality = if is_heading || context.is_table_entry() { Descriptive } else { first.modality };
    match (role, first.polarity) {
        (_, Neutral) => None,
        (Shows(_), Positive) => Some((Positive, Descriptive)),
        (Shows(_), Negative) if is_fenced => Some((Negative, Descriptive)),
        _ if is_fenced => None,
        // "Before pushing" is a temporal qualifier, and "without X" in a heading introduces a special case.
        _ if matches!(previous, "before" | "after" | "during") || is_heading && previous == "without" => None,
        (Names(_), Positive) if is_in_open_list(sentence, phrase) => None,
        (Names(_), polarity) => {
            let is_whole =
                ends_noun_phrase(sentence, phrase) && (polarity == Positive || starts_noun_phrase(sentence, phrase));
            // A list item without a verb is often a topic instead of a choice; in a table or heading it usually is.
            let is_prescribed =
                || !is_heading && context.headings.iter().rev().take(4).any(|word| word.has_class(RULE_HEADING));
            let is_bare = polarity == Positive && first.modality == Listed && !is_prescribed();
            let mut preceding = context.words.iter().skip(1).take_while(|word| word.range.start <= first.range.start);
            let starts_block = is_bare && preceding.all(|word| word.separator < Separator::Label);
            let is_topic = context.is_table_entry() && polarity == Negative
                || is_bare && (starts_block || !starts_noun_phrase(sentence, phrase));
            let is_statement = first.role == Role::Object && first.modality > Descriptive && is_whole && !is_topic;
            is_statement.then_some((polarity, if is_bare { Descriptive } else { first.modality }))
        }
        (Says(_), polarity) => Some((polarity, stated_modality)),
        (Denies(_), Positive) => Some((Negative, stated_modality)),
        (Value, _) if context.is_table_entry() => Some((Positive, Descriptive)),
        (Value, _) => Some((Positive, first.modality.max(Listed))),
        (Denies(_) | Shows(_), Negative) => None,
    }
}

/// Returns the selection of a match and its label. A captured value is `words[..length]`.
fn extract_selection(
    role: PatternRole,
    subject: &Subject,
    context: &BlockContext,
    words: &[Token],
    length: usize,
) -> Option<(Selection, String)> {
    match role {
        Names(choice) | Says(choice) | Shows(choice) | Denies(choice) => {
            Some((Selection::Choice(choice), subject.choices[choice].clone()))
        }
        Value if length == 0 => None,
        Value if words[0].parse_number().is_some() => {
            let (amount, label) = Amount::parse(context.text, words)?;
            Some((Selection::Amount(amount), label))
        }
        Value => {
            let (before, after) = context.text.split_at(words[0].range.start);
            let opening = before.bytes().rev().take(MAX_PATH_BYTES).position(|byte| byte == b'`')?;
            let closing = after.bytes().take(MAX_PATH_BYTES).position(|byte| byte == b'`')?;
            let path = &context.text[before.len() - opening..before.len() + closing];
            let (directory, _) = path.trim_start_matches("./").trim_start_matches('/').rsplit_once('/')?;
            let is_literal = !directory.contains(['<', '{', '$', '[', ' ']);
            is_literal.then(|| (Selection::Directory(directory.to_owned()), format!("{directory}/")))
        }
    }
}

fn is_on_subject(subject: &Subject, context: &BlockContext, sentence: &[Token]) -> bool {
    let windows = [context.select_window(sentence), context.header, context.headings];
    subject.about.as_ref().is_none_or(|about| windows.iter().any(|words| about.is_match(words)))
        && !subject.unless.as_ref().is_some_and(|unless| unless.is_match(sentence))
}

pub fn find_conflicts<'a>(pair: &SkillPair<'a>) -> Vec<StatementConflict<'a>> {
    let [left_items, right_items] = pair.sides.map(|side| &side.profile.statements.subject_rules.0);
    let mut conflicts = Vec::new();
    for (index, left_items) in left_items {
        let Some(right_items) = right_items.get(index) else { continue };
        let subject = &pair.table.subjects[*index];
        let mut lines = Vec::new();
        for (left, right) in left_items.iter().flat_map(|left| right_items.iter().map(move |right| (left, right))) {
            let statements = [&left.statement, &right.statement];
            if is_contradiction(left, right)
                && meets_threshold(left, right, subject, pair)
                && scopes_overlap(statements, pair.sides, &subject.varies_by)
                && !has_exception(left_items, left, right, subject, pair.sides[1])
                && !has_exception(right_items, right, left, subject, pair.sides[0])
            {
                lines.push(statements);
            }
        }
        conflicts.extend((!lines.is_empty()).then(|| StatementConflict { subject: subject.name.clone(), lines }));
    }
    conflicts
}

fn is_contradiction(left: &SubjectRule, right: &SubjectRule) -> bool {
    match (left.statement.polarity, right.statement.polarity, &left.selection, &right.selection) {
        (Positive, Positive, Selection::Amount(left), Selection::Amount(right)) => left.is_disjoint(*right),
        (Positive, Positive, left, right) => left != right,
        (Negative, Negative, ..) => false,
        (.., left, right) => left == right,
    }
}

/// Returns whether the statements are strong enough to report. Lower similarity requires higher modality and scope.
fn meets_threshold(left: &SubjectRule, right: &SubjectRule, subject: &Subject, pair: &SkillPair) -> bool {
    let is_imperative = |item: &SubjectRule| item.statement.modality == Imperative;
    let modality = left.statement.modality as u8 + right.statement.modality as u8;
    if modality < Imperative as u8 {
        return false;
    }
    let forbids_usage = |rule: &SubjectRule, usage: &SubjectRule| {
        let is_absolute = rule.applicability == Global || rule.statement.is_emphatic && !subject.local;
        is_imperative(rule) && usage.is_usage && is_absolute
    };
    let is_descriptive = |item: &SubjectRule| item.statement.modality == Descriptive && !item.is_usage;
    let is_special_case = |item: &SubjectRule| item.applicability == Task && item.statement.is_qualified();
    let is_weak = [left, right].into_iter().any(|item| is_descriptive(item) || is_special_case(item));
    let threshold = if is_weak { HIGH_SIMILARITY } else { RELATED_SIMILARITY };
    if (pair.similarity)() >= threshold || forbids_usage(left, right) || forbids_usage(right, left) {
        return true;
    }
    let is_same_domain = || {
        let shared = |dimension: &Scope| left.statement.scope.restrict_to(*dimension).intersects(right.statement.scope);
        let is_unscoped =
            |statement: &Statement| !subject.varies_by.iter().any(|dimension| statement.scope.intersects(*dimension));
        let is_general_ban = |statement: &Statement| statement.polarity == Negative && is_unscoped(statement);
        let has_general_ban = is_general_ban(&left.statement) || is_general_ban(&right.statement);
        // Dissimilar skills that select different tools usually target different project types.
        let is_strict = |statement: &Statement| statement.polarity == Negative || statement.is_emphatic;
        let shares_scope = subject.varies_by.is_empty() || subject.varies_by.iter().any(shared);
        has_general_ban || subject.local || shares_scope && (is_strict(&left.statement) || is_strict(&right.statement))
    };
    let both_explicit = left.statement.modality.min(right.statement.modality) >= Listed;
    // A qualified instruction such as "Use enums for filters" does not conflict with a dissimilar skill's ban.
    let is_task_specific =
        |advice: &SubjectRule, ban: &SubjectRule| advice.statement.is_qualified() && ban.statement.polarity == Negative;
    let both_imperative = is_imperative(left) && is_imperative(right);
    match (left.applicability.max(right.applicability), left.applicability.min(right.applicability)) {
        (Global, Task) => both_imperative,
        (Global, _) => both_explicit,
        _ if is_task_specific(left, right) || is_task_specific(right, left) => false,
        (Domain, Domain) if (pair.similarity)() >= SAME_DOMAIN_SIMILARITY => both_explicit,
        (Domain, Domain) => both_imperative && (pair.similarity)() >= MIN_SIMILARITY && is_same_domain(),
        (Domain, _) => both_imperative && (pair.similarity)() >= SAME_DOMAIN_SIMILARITY,
        (Task, _) => false,
    }
}

/// Returns whether one of `items` agrees with `opposing` at least as strongly as `current` disagrees, or retracts it.
fn has_exception(
    items: &[SubjectRule],
    current: &SubjectRule,
    opposing: &SubjectRule,
    subject: &Subject,
    participant: &Participant,
) -> bool {
    let applies = |statement: &Statement| statement.applies_to_participant(&opposing.statement, participant);
    let strength = |statement: &Statement| {
        (applies(statement), statement.modality, statement.is_emphatic, !statement.is_qualified())
    };
    items.iter().any(|item| {
        let (statement, original) = (&item.statement, &current.statement);
        let agrees = statement.polarity == opposing.statement.polarity
            && match (&item.selection, &opposing.selection) {
                (Selection::Amount(left), Selection::Amount(right)) => !left.is_disjoint(*right),
                (left, right) => left == right,
            };
        let is_as_strong = strength(statement) >= strength(original)
            || statement.quote_range == original.quote_range && statement.modality == original.modality;
        let reverses = item.selection == current.selection && statement.polarity != original.polarity;
        let retracts = reverses && original.modality < statement.modality && !statement.is_qualified();
        let is_disjoint = |dimension: &Scope| statement.scope.is_disjoint_in(opposing.statement.scope, *dimension);
        (agrees && is_as_strong || retracts) && !subject.varies_by.iter().any(is_disjoint)
    })
}
