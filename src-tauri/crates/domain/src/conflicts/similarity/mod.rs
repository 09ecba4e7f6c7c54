//! Measures how similar the purposes of two skills are, using TF-IDF vectors.

mod terms;
mod warning;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use self::terms::compute_description_idf;
pub use self::terms::{Term, TermCache, compute_body_idf};
pub use self::warning::detect_same_purpose;
use super::parser::lexicon::NEGATOR;
use super::parser::{Separator, Token, tokenize_range};
use crate::skill::Skill;
use crate::text::truncate_chars;

/// The maximum description length that any supported tool sends to the model.
pub const MAX_DESCRIPTION_CHARS: usize = 1_536;
/// The number of leading body terms used to represent a skill's purpose.
pub const MAX_BODY_TERMS: usize = 500;
const MIN_ACRONYM_CHARS: usize = 3;
const NAME_WEIGHT: f32 = 3.0;
const LATER_SENTENCE_WEIGHT: f32 = 0.7;
/// The exponent for sublinear term frequency scaling.
const SATURATION: f32 = 0.7;
/// Descriptions that share this many consecutive terms are assumed to come from one template.
const TEMPLATE_NGRAM_SIZE: usize = 5;
/// Terms with a lower IDF, such as "create", do not indicate a specialization.
const MIN_SPECIFIC_IDF: f32 = 1.5;

/// The terms and TF-IDF vectors that represent a skill's purpose.
#[derive(Default)]
pub struct PurposeVector {
    slug: String,
    name: Vec<Term>,
    /// The terms of the name and of the description's first sentence.
    headline: FxHashSet<Term>,
    /// The concatenated description and `when_to_use`.
    text: String,
    /// The terms of `text` with their byte ranges, in order, excluding "not for" clauses.
    tokens: Vec<(Term, Range<usize>)>,
    /// The terms that occur only in "not for" clauses.
    excluded_terms: FxHashSet<Term>,
    description: TermVector,
    body: TermVector,
}

/// A sparse vector of term weights with unit L2 norm.
#[derive(Default)]
struct TermVector(FxHashMap<Term, f32>);

impl PurposeVector {
    /// Builds the vectors of `skill`. `body_terms` contains the leading terms of its body.
    pub fn from_skill(skill: &Skill, body_terms: &[Term], terms: &mut TermCache) -> Self {
        let text = format!("{}\n{}", skill.description, skill.when_to_use.as_deref().unwrap_or_default());
        let mut purpose = Self {
            slug: skill.to_local_name(),
            text: truncate_chars(&text, MAX_DESCRIPTION_CHARS).to_owned(),
            ..Self::default()
        };
        let name = purpose.slug.replace('-', " ");
        let mut counts: FxHashMap<Term, f32> = FxHashMap::default();
        for term in tokenize_range(&name, 0..name.len()).iter().filter_map(|word| terms.get_term(word)) {
            if counts.insert(term, NAME_WEIGHT).is_none() {
                purpose.name.push(term);
            }
        }
        purpose.headline.extend(&purpose.name);
        let lowercase = purpose.text.to_ascii_lowercase();
        let words = tokenize_range(&lowercase, 0..lowercase.len());
        for (index, sentence) in words.chunk_by(|_, next| next.separator < Separator::Sentence).enumerate() {
            let (included, excluded) = sentence.split_at(find_exclusion_start(sentence));
            purpose.excluded_terms.extend(excluded.iter().filter_map(|word| terms.get_term(word)));
            for word in included {
                let Some(term) = terms.get_term(word) else {
                    // A stop word has no weight, but extends the range of a phrase such as "pull requests".
                    let phrase = purpose.tokens.last_mut().filter(|(_, range)| range.end + 1 == word.range.start);
                    if let Some((_, range)) = phrase.filter(|_| word.is_content() && word.separator <= Separator::Space)
                    {
                        range.end = word.range.end;
                    }
                    continue;
                };
                *counts.entry(term).or_default() += if index == 0 { 1.0 } else { LATER_SENTENCE_WEIGHT };
                purpose.tokens.push((term, word.range.clone()));
                purpose.headline.extend((index == 0).then_some(term));
            }
        }
        purpose.excluded_terms.retain(|term| !counts.contains_key(term));
        purpose.description = TermVector::new(&counts, compute_description_idf);
        counts.values_mut().for_each(|count| *count *= 2.0);
        body_terms.iter().for_each(|term| *counts.entry(*term).or_default() += 1.0);
        purpose.body = TermVector::new(&counts, compute_body_idf);
        purpose
    }

    /// Returns the mean cosine similarity of the description and body vectors, from 0 to 1.
    pub fn compute_similarity(&self, other: &Self) -> f32 {
        (self.description.compute_cosine(&other.description) + self.body.compute_cosine(&other.body)) / 2.0
    }

    /// Returns a score that reaches about 1 when the model could select either skill for the same request.
    pub fn compute_overlap(&self, other: &Self) -> f32 {
        let description = self.description.compute_cosine(&other.description);
        let is_acronym = self.is_acronym_of(other) || other.is_acronym_of(self);
        let names_overlap = is_acronym || self.name.iter().any(|term| other.name.contains(term));
        // One shared term is insufficient, because skills from one team all mention its product.
        if description < 0.1 || !names_overlap && self.description.count_shared_terms(&other.description) < 2 {
            return 0.0;
        }
        // The model selects skills by description, so the contribution of body similarity is capped.
        let body = self.body.compute_cosine(&other.body).min(description + 0.2);
        let (left, right) = if is_acronym { (1.0, 1.0) } else { (self.score_name(other), other.score_name(self)) };
        description + body + 0.3 * left.min(right) + 0.2 * left.max(right) - self.compute_penalty(other)
    }

    /// Returns whether the names share their first term and one is more specific, like `python` and `python-testing`.
    pub fn differs_in_specificity(&self, other: &Self) -> bool {
        let is_narrower = |left: &Self, right: &Self| {
            let mut unique = left.name.iter().filter(|term| !right.name.contains(term)).peekable();
            unique.peek().is_some() && unique.all(|term| !right.headline.contains(term))
        };
        self.name.first() == other.name.first() && (is_narrower(self, other) || is_narrower(other, self))
    }

    /// Returns whether `text`, which belongs to the skill `owner`, references this skill by name.
    pub fn is_named_in(&self, text: &str, owner: &Self) -> bool {
        has_reference(text, &self.slug, &owner.slug)
    }

    /// Returns whether this skill's name is the acronym of the name of `other`, like `tdd`.
    fn is_acronym_of(&self, other: &Self) -> bool {
        self.slug.len() >= MIN_ACRONYM_CHARS
            && self.slug.chars().eq(other.slug.split('-').filter_map(|word| word.chars().next()))
    }

    /// Returns the IDF-weighted fraction of this skill's name terms that occur in `other`.
    fn score_name(&self, other: &Self) -> f32 {
        let presence = |term: &Term| match () {
            () if other.name.contains(term) => 1.0,
            () if other.description.contains(term) => 0.8,
            () if other.body.contains(term) => 0.5,
            () => 0.0,
        };
        let covered: f32 = self.name.iter().map(|term| compute_description_idf(*term) * presence(term)).sum();
        covered / self.name.iter().map(|term| compute_description_idf(*term)).sum::<f32>().max(1.0)
    }

    /// Sums the weights of the signals that the two skills are intentionally distinct.
    fn compute_penalty(&self, other: &Self) -> f32 {
        if self.slug == other.slug || self.is_acronym_of(other) || other.is_acronym_of(self) {
            return 0.0;
        }
        let both = |test: fn(&Self, &Self) -> bool| test(self, other) && test(other, self);
        let either = |test: fn(&Self, &Self) -> bool| test(self, other) || test(other, self);
        let names_differ = both(|this, other| this.name.iter().any(|term| !other.name.contains(term)));
        let has_unique_term: fn(&Self, &Self) -> bool =
            |this, other| this.name.iter().any(|term| !other.description.contains(term));
        let signals = [
            (both(has_unique_term), 0.3),
            (either(Self::is_specialization_of), 0.35),
            (names_differ && self.slug.split('-').next() == other.slug.split('-').next(), 0.5),
            (names_differ && both(|this, other| this.name.iter().any(|term| !other.headline.contains(term))), 0.15),
            (names_differ && self.has_same_template(other), 0.6),
            (either(|this, other| this.name.iter().any(|term| other.excluded_terms.contains(term))), 0.4),
            (either(|this, other| other.is_named_in(&this.text, this)), 2.0),
        ];
        signals.iter().filter(|(present, _)| *present).map(|(_, weight)| weight).sum()
    }

    /// Returns whether the name and description share a rare term that the description of `other` lacks.
    fn is_specialization_of(&self, other: &Self) -> bool {
        let is_repeated = |term: &Term| self.tokens.iter().any(|(other_term, _)| other_term == term);
        self.name.iter().any(|term| {
            is_repeated(term) && !other.description.contains(term) && compute_description_idf(*term) > MIN_SPECIFIC_IDF
        })
    }

    fn has_same_template(&self, other: &Self) -> bool {
        let terms = |purpose: &Self| purpose.tokens.iter().map(|(term, _)| *term).collect::<Vec<_>>();
        let (left_terms, right_terms) = (terms(self), terms(other));
        let ngrams: FxHashSet<_> = left_terms.windows(TEMPLATE_NGRAM_SIZE).collect();
        right_terms.windows(TEMPLATE_NGRAM_SIZE).any(|ngram| ngrams.contains(ngram))
    }
}

/// Returns whether `text` references the skill `name`. A single word must be `/name`, "see name" or "name skill".
fn has_reference(text: &str, name: &str, own_name: &str) -> bool {
    let in_word = |ch: char| ch.is_alphanumeric() || ch == '-';
    !own_name.contains(name)
        && text.match_indices(name).any(|(start, _)| {
            let (before, after) = (&text[..start], &text[start + name.len()..]);
            let is_reference = name.contains('-')
                || before.ends_with(" /")
                || before.ends_with("see ")
                || after.trim_start_matches('`').starts_with(" skill");
            is_reference && !before.ends_with(in_word) && !after.starts_with(in_word)
        })
}

/// Returns the index of the token that starts a "not for" clause, or the length of `sentence` if there is none.
fn find_exclusion_start(sentence: &[Token]) -> usize {
    let has = |text: &str| sentence.iter().any(|word| word.text == text);
    let redirects = matches!(sentence[0].text, "for" | "if" | "when") && (has("see") || has("use") || has("instead"));
    if redirects && sentence[0].text != "when" || has("instead") && !has("of") || sentence[0].text == "see" {
        return 0;
    }
    let is_exclusion = |pair: &[Token]| {
        pair[0].has_class(NEGATOR)
            && matches!(pair[1].text, "for" | "use" | "when" | "trigger" | "invoke" | "intended" | "cover" | "a" | "to")
            || pair[0].text == "skip" && matches!(pair[1].text, "for" | "when" | "if")
    };
    sentence.windows(2).position(is_exclusion).unwrap_or(sentence.len())
}

impl TermVector {
    fn new(counts: &FxHashMap<Term, f32>, idf: fn(Term) -> f32) -> Self {
        let mut weights: FxHashMap<_, _> =
            counts.iter().map(|(term, count)| (*term, count.powf(SATURATION) * idf(*term))).collect();
        let length = weights.values().map(|weight| weight * weight).sum::<f32>().sqrt().max(f32::EPSILON);
        weights.values_mut().for_each(|weight| *weight /= length);
        Self(weights)
    }

    fn contains(&self, term: &Term) -> bool {
        self.0.contains_key(term)
    }

    fn count_shared_terms(&self, other: &Self) -> usize {
        self.0.keys().filter(|term| other.contains(term)).count()
    }

    fn compute_cosine(&self, other: &Self) -> f32 {
        self.0.iter().filter_map(|(term, weight)| Some(weight * other.0.get(term)?)).sum()
    }
}
