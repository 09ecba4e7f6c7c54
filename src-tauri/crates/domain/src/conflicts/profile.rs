//! The cacheable per-skill analysis that all checks read.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::contradiction::{BlockContext, StatementIndex};
use super::parser::{BlockKind, Document, Modality, Role, Stem, Token, annotate_tokens, tokenize_range};
use super::similarity::{MAX_BODY_TERMS, MAX_DESCRIPTION_CHARS, PurposeVector, TermCache};
use super::subjects::{Scope, SubjectTable};
use crate::category;
use crate::skill::Skill;
use crate::text::truncate_chars;

/// A body of at most this many words is treated as a list of rules that apply to every task, like a persona's.
const MAX_RULE_LIST_WORDS: usize = 60;
/// Headings are truncated to this length, because they are matched again for each block below them.
const MAX_HEADING_BYTES: usize = 160;
const INTRO_BLOCK_COUNT: usize = 2;
/// Prose with more than one non-ASCII letter per this many letters is classified as non-English.
const MIN_CHARS_PER_NON_ASCII: usize = 30;

#[derive(Default)]
pub struct Profile {
    pub category: String,
    pub purpose: PurposeVector,
    pub scope: Scope,
    /// The stems of the skill's name and description.
    pub topic: FxHashSet<Stem>,
    pub statements: StatementIndex,
}

/// An active skill or the persona, with its profile.
pub struct Participant<'a> {
    pub name: &'a str,
    pub path: &'a str,
    pub skill: &'a Skill,
    pub profile: &'a Profile,
}

impl Participant<'_> {
    /// Returns whether this skill's body mentions `other` by name.
    pub fn references_skill(&self, other: &Self) -> bool {
        other.profile.purpose.is_named_in(self.skill.get_body(), &self.profile.purpose)
    }
}

impl Profile {
    pub fn from_skill(skill: &Skill, is_persona: bool, table: &SubjectTable, terms: &mut TermCache) -> Self {
        let text = skill.text.to_ascii_lowercase();
        let document = Document::parse(&text, text.len() - skill.get_body().len());
        let name = skill.to_local_name().replace('-', " ");
        let header =
            format!("{name}. {}", truncate_chars(&skill.description, MAX_DESCRIPTION_CHARS)).to_ascii_lowercase();
        let header = if is_persona { Vec::new() } else { tokenize_range(&header, 0..header.len()) };
        let scope = table.scopes.merge_scopes(detect_fence_scope(&document, table), table.scopes.detect_scope(&header));
        let is_general = table.general.as_ref().is_some_and(|general| general.is_match(&header));
        let is_global =
            is_persona || is_general || skill.get_body().split_whitespace().nth(MAX_RULE_LIST_WORDS).is_none();

        let intro_scope = if is_global { Scope::default() } else { detect_intro_scope(&document, &text, table) };
        let rule_scope = table.scopes.merge_scopes(intro_scope, scope);
        let imperatives_only = !is_global && is_non_english(&document, &text);
        let mut statements = StatementIndex::default();
        let (mut intro, mut labels, mut headings) = (Vec::new(), Vec::new(), Vec::new());
        for block in &document.blocks {
            let mut words = tokenize_range(&text, block.range.clone());
            annotate_tokens(&mut words, block);
            if block.kind != BlockKind::FencedLine {
                intro.extend(words.iter().filter_map(|word| terms.get_term(word)).take(MAX_BODY_TERMS - intro.len()));
            }
            let is_imperative = |word: &Token| word.role == Role::Verb && word.modality == Modality::Imperative;
            if imperatives_only && !words.iter().any(is_imperative) {
                continue;
            }
            if !block.iter_labels().eq(&labels) {
                labels = block.iter_labels().cloned().collect();
                let truncate = |label: &Range<usize>| {
                    label.start..text.floor_char_boundary(label.end.min(label.start + MAX_HEADING_BYTES))
                };
                headings = labels.iter().flat_map(|label| tokenize_range(&text, truncate(label))).collect();
            }
            let (text, words, headings, header) = (&text, &words, &headings, &header);
            let context = BlockContext { table, text, block, words, headings, header, scope: rule_scope, is_global };
            statements.add_block(&context, terms);
        }
        Self {
            category: category::classify_library_skill(skill),
            purpose: PurposeVector::from_skill(skill, &intro, terms),
            scope,
            topic: header.iter().map(|word| word.stem).collect(),
            statements,
        }
    }
}

/// Returns the language or platform named in the first `INTRO_BLOCK_COUNT` blocks of `document`.
fn detect_intro_scope(document: &Document, text: &str, table: &SubjectTable) -> Scope {
    let intro =
        document.blocks.iter().take(INTRO_BLOCK_COUNT).flat_map(|block| tokenize_range(text, block.range.clone()));
    table.scopes.detect_scope(&intro.collect::<Vec<_>>())
}

/// Returns whether the prose is not English, in which case isolated English words must not parse as instructions.
fn is_non_english(document: &Document, text: &str) -> bool {
    let prose = document.blocks.iter().filter(|block| block.kind != BlockKind::FencedLine);
    let chars = prose.flat_map(|block| text[block.range.clone()].chars()).filter(|ch| ch.is_alphabetic());
    let (total, non_ascii) =
        chars.fold((0, 0), |(total, non_ascii), ch| (total + 1, non_ascii + usize::from(!ch.is_ascii())));
    non_ascii * MIN_CHARS_PER_NON_ASCII > total
}

/// Returns the language of more than two thirds of the code fences, or an empty scope.
fn detect_fence_scope(document: &Document, table: &SubjectTable) -> Scope {
    let mut counts: FxHashMap<Scope, usize> = FxHashMap::default();
    for fence in &document.fences {
        let label = format!("`fence {fence}`");
        *counts.entry(table.scopes.detect_scope(&tokenize_range(&label, 0..label.len()))).or_default() += 1;
    }
    counts.remove(&Scope::default());
    let total: usize = counts.values().sum();
    let dominant = counts.into_iter().find(|(_, count)| *count >= 2 && count * 3 > total * 2);
    dominant.map(|(scope, _)| scope).unwrap_or_default()
}
