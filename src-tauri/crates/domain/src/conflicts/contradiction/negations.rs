//! Detects a noun phrase that one skill forbids and a related skill requires.

use std::collections::BTreeMap;
use std::ops::Range;

use super::statement::{BlockContext, Statement, scopes_overlap};
use super::{SkillPair, StatementConflict};
use crate::conflicts::parser::lexicon::{BAN_VERB, DETERMINER, FILLER, GENERIC, USE_VERB};
use crate::conflicts::parser::{Modality, Polarity, Role, Separator, Stem, Token};
use crate::conflicts::similarity::{TermCache, compute_body_idf};

const RELATED_SIMILARITY: f32 = 0.25;
/// At this similarity, a ban on "gradients" also conflicts with a narrower phrase such as "soft gradients".
const HIGH_SIMILARITY: f32 = 0.35;
const MAX_PHRASE_WORDS: usize = 5;
/// Phrases with a lower total IDF, such as "files", are too ambiguous to compare across skills.
const MIN_PHRASE_IDF: f32 = 3.6;
const MAX_PER_PHRASE: usize = 6;
const MAX_PHRASES: usize = 2_000;

/// Statements keyed by stems: the verb, unless it is generic like "use", then the noun phrase in reverse order.
#[derive(Default)]
pub struct ObjectIndex {
    required: BTreeMap<Vec<Stem>, Vec<Statement>>,
    forbidden: BTreeMap<Vec<Stem>, Vec<Statement>>,
}

impl ObjectIndex {
    pub fn add_sentence(&mut self, context: &BlockContext, sentence: &[Token], terms: &mut TermCache) {
        // Skip table data, the ordering of steps ("until", "without") and descriptions ("not supported").
        if context.is_table_entry()
            || sentence.iter().any(|word| matches!(word.text, "until" | "without" | "supported"))
        {
            return;
        }
        for phrase in find_object_phrases(sentence) {
            let last = &sentence[phrase.end - 1];
            let words = || sentence[phrase.clone()].iter().filter(|word| word.is_content() && !word.has_class(FILLER));
            let idf: f32 = words().filter_map(|word| terms.get_term(word)).map(compute_body_idf).sum();
            let index = if last.polarity == Polarity::Positive { &mut self.required } else { &mut self.forbidden };
            let source = &context.text[sentence[phrase.start].range.start..last.range.end];
            // An identifier such as `node_count` is a parameter of one procedure, not a policy.
            if idf < MIN_PHRASE_IDF
                || last.in_code && source.contains('_')
                || index.len() >= MAX_PHRASES
                || words().all(|word| word.has_class(GENERIC) || word.parse_number().is_some())
            {
                continue;
            }
            // The key starts with the verb, so that "flag cycles" does not prefix-match a ban on "cycles".
            let verb = words().filter(|word| word.role == Role::Verb);
            let key = verb.chain(words().rev().filter(|word| word.role != Role::Verb));
            let statements = index.entry(key.map(|word| word.stem).collect()).or_default();
            if statements.len() < MAX_PER_PHRASE {
                let label = source.replace(['`', '*', '"'], "");
                statements.push(Statement::new(context, sentence, &phrase, &label, last.polarity, last.modality));
            }
        }
    }
}

/// Returns the token ranges of the objects of imperative clauses in `sentence`.
fn find_object_phrases(sentence: &[Token]) -> Vec<Range<usize>> {
    let is_part = |word: &Token| {
        matches!(word.role, Role::Object | Role::Patient)
            && word.polarity != Polarity::Neutral
            && word.modality == Modality::Imperative
            && (word.is_content() || word.separator == Separator::Joined)
    };
    let mut phrases = Vec::new();
    let mut start = 0;
    for run in sentence.chunk_by(|previous, next| {
        let is_adjacent = next.separator <= Separator::Space && previous.in_brackets == next.in_brackets;
        is_adjacent && is_part(previous) && is_part(next)
    }) {
        let range = start..start + run.len();
        start = range.end;
        let precedes_of = sentence.get(range.end).is_some_and(|next| next.text == "of");
        if !is_part(&run[0]) || run.len() > MAX_PHRASE_WORDS || precedes_of {
            continue;
        }
        let before = sentence[..range.start].iter().rposition(|word| !word.has_class(DETERMINER) || word.text == "of");
        match (run[0].role, before) {
            (_, Some(before))
                if sentence[before].text == "of"
                    && before > 0
                    && sentence[before - 1].is_content()
                    && !matches!(sentence[before - 1].text, "use" | "favor" | "favour") => {}
            (Role::Object, _) => phrases.push(range),
            (_, Some(verb)) if sentence[verb].role == Role::Verb && !sentence[verb].has_class(USE_VERB | BAN_VERB) => {
                phrases.push(verb..range.end);
            }
            _ => {}
        }
    }
    phrases
}

pub fn find_conflicts<'a>(pair: &SkillPair<'a>) -> Vec<StatementConflict<'a>> {
    let indexes = pair.sides.map(|side| &side.profile.statements.negations);
    let mut conflicts = Vec::new();
    for ban_side in [0, 1] {
        let (banning, requiring) = (indexes[ban_side], indexes[1 - ban_side]);
        for (key, bans) in &banning.forbidden {
            let matches = requiring.required.range(key.clone()..).take_while(|(required, _)| required.starts_with(key));
            let matches = matches.filter(|(required, _)| {
                (pair.similarity)() >= if *required == key { RELATED_SIMILARITY } else { HIGH_SIMILARITY }
            });
            let rules: Vec<_> = matches.flat_map(|(_, rules)| rules).take(MAX_PER_PHRASE).collect();
            let also_requires =
                || banning.required.range(key.clone()..).next().is_some_and(|(required, _)| required.starts_with(key));
            if rules.is_empty() || also_requires() || requiring.forbidden.contains_key(key) {
                continue;
            }
            let dimensions: Vec<_> = pair.table.scopes.iter_dimensions().collect();
            let lines = bans
                .iter()
                .flat_map(|ban| rules.iter().map(move |&rule| if ban_side == 0 { [ban, rule] } else { [rule, ban] }));
            let lines: Vec<_> = lines.filter(|lines| scopes_overlap(*lines, pair.sides, &dimensions)).collect();
            conflicts.extend(
                (!lines.is_empty()).then(|| StatementConflict { subject: format!("“{}”", rules[0].choice), lines }),
            );
        }
    }
    conflicts
}
