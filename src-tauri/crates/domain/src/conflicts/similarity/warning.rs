//! Builds the conflict for two skills with the same purpose.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::terms::compute_description_idf;
use super::{PurposeVector, Term};
use crate::conflicts::finding::{Conflict, ConflictKind, ConflictLevel, Evidence};
use crate::conflicts::profile::Participant;
use crate::conflicts::subjects::Scopes;
use crate::name::make_slug;
use crate::text::collapse_whitespace;

const MIN_OVERLAP: f32 = 0.84;
/// Below this score, a general and a specialized skill produce a note, because they are often combined intentionally.
const MIN_WARNING_OVERLAP: f32 = 1.25;
/// Subtracted from the score when one skill's body references the other.
const REFERENCE_PENALTY: f32 = 0.3;
const MAX_TRIGGERS: usize = 5;

pub fn detect_same_purpose(scopes: &Scopes, left: &Participant, right: &Participant) -> Option<Conflict> {
    let (left_purpose, right_purpose) = (&left.profile.purpose, &right.profile.purpose);
    let overlap = left_purpose.compute_overlap(right_purpose);
    if overlap < MIN_OVERLAP {
        return None;
    }
    let sides = [(left, right), (right, left)];
    let calls = sides.iter().any(|(from, to)| {
        let mut calls = from.skill.calls.iter().map(|call| make_slug(call));
        calls.any(|call| call == to.name || call == to.profile.purpose.slug)
    });
    let has_reference = sides.iter().any(|(from, to)| from.references_skill(to));
    let is_disjoint =
        scopes.iter_dimensions().any(|dimension| left.profile.scope.is_disjoint_in(right.profile.scope, dimension));
    if calls || is_disjoint || has_reference && overlap - REFERENCE_PENALTY < MIN_OVERLAP {
        return None;
    }
    let triggers = select_triggers(left_purpose, right_purpose);
    let is_uncertain = overlap < MIN_WARNING_OVERLAP && left_purpose.differs_in_specificity(right_purpose);
    Some(Conflict {
        skills: vec![left.name.to_owned(), right.name.to_owned()],
        subject: "Same job".to_owned(),
        summary: format!("{} and {} answer the same requests, so the model may pick either.", left.name, right.name),
        evidence: sides.iter().map(|(from, to)| quote_description(from, &to.profile.purpose)).collect(),
        triggers,
        ..Conflict::new(
            ConflictKind::SameJob,
            if is_uncertain { ConflictLevel::Note } else { ConflictLevel::Warning },
            [left, right].map(|side| format!("{}\n{}", side.name, collapse_whitespace(&side.profile.purpose.text))),
        )
    })
}

/// Returns the terms and byte range of each phrase in the description of `purpose` whose terms `other` also contains.
fn find_shared_phrases(purpose: &PurposeVector, other: &PurposeVector) -> Vec<(Vec<Term>, Range<usize>)> {
    let shared: Vec<_> = purpose.tokens.iter().filter(|(term, _)| other.description.contains(term)).collect();
    let phrases =
        shared.chunk_by(|(_, left), (_, next)| matches!(purpose.text.get(left.end..next.start), Some(" " | "-" | ".")));
    phrases
        .map(|words| (words.iter().map(|(term, _)| *term).collect(), words[0].1.start..words[words.len() - 1].1.end))
        .collect()
}

/// Returns the shared phrases with the highest total IDF, skipping those that add no new term.
fn select_triggers(left: &PurposeVector, right: &PurposeVector) -> Vec<String> {
    let mut phrases = Vec::new();
    for (purpose, other) in [(left, right), (right, left)] {
        for (terms, range) in find_shared_phrases(purpose, other) {
            let weight: f32 = terms.iter().map(|term| compute_description_idf(*term)).sum();
            phrases.push((weight, &purpose.text[range], terms));
        }
    }
    phrases.sort_by(|left, right| right.0.total_cmp(&left.0).then(left.1.cmp(right.1)));
    let mut seen = FxHashSet::default();
    phrases.retain(|(_, _, terms)| {
        let seen_count = seen.len();
        seen.extend(terms.iter().copied());
        seen.len() > seen_count
    });
    phrases.into_iter().take(MAX_TRIGGERS).map(|(_, text, _)| text.to_owned()).collect()
}

fn quote_description(participant: &Participant, other: &PurposeVector) -> Evidence {
    let purpose = &participant.profile.purpose;
    let marks: Vec<_> = find_shared_phrases(purpose, other).into_iter().map(|(_, range)| range).collect();
    let skill = participant.skill;
    let in_body =
        || Some(Evidence::from_quote(participant.name, participant.path, &skill.text, &skill.description)?.line);
    Evidence {
        line: skill.find_field_line("description").or_else(in_body).unwrap_or(1),
        ..Evidence::from_range(participant.name, participant.path, &purpose.text, 0..purpose.text.len(), &marks)
    }
}
