//! Computes the BM25F term weights of one skill, without the corpus-dependent IDF factor.

use rustc_hash::FxHashSet;

use super::term_frequencies::{FieldCounts, TermFrequencies};
use super::tokenizer::{self, Word};
use crate::category;
use crate::skill::Skill;

const SATURATION: f32 = 2.0;
const NAME: Field = Field { weight: 2.1, average_length: 2.2, normalization: 0.3 };
const DESCRIPTION: Field = Field { weight: 1.0, average_length: 32.0, normalization: 0.5 };
const BODY: Field = Field { weight: 0.12, average_length: 450.0, normalization: 0.8 };
/// The extra count for an occurrence at the start of the description, or in a heading.
const LEADING_BONUS: f32 = 0.5;
const HEADING_BONUS: f32 = 1.7;
const TAG_WEIGHT: f32 = 1.0;
const CATEGORY_WEIGHT: f32 = 0.15;
/// Translations are no longer merged into a skill that has this many terms.
const MAX_TERMS: usize = 2_000;

struct Field {
    weight: f32,
    average_length: f32,
    normalization: f32,
}

impl Field {
    fn normalize_count(&self, count: f32, length: usize) -> f32 {
        self.weight * count / (1.0 - self.normalization + self.normalization * length as f32 / self.average_length)
    }
}

/// A term weight in one byte: 7 bits of strength, and a low bit that is set if the name contains the term.
#[derive(Debug, Clone, Copy)]
pub struct PackedTermWeight(pub u8);

impl PackedTermWeight {
    fn new(frequency: f32, is_in_name: bool) -> Self {
        let strength = (127.0 * frequency / (frequency + SATURATION)).round().max(1.0) as u8;
        Self(strength << 1 | u8::from(is_in_name))
    }

    /// Returns the saturated term frequency, in the range (0, 1].
    pub fn to_strength(self) -> f32 {
        f32::from(self.0 >> 1) / 127.0
    }

    pub fn is_in_name(self) -> bool {
        self.0 & 1 == 1
    }
}

#[derive(Debug, Clone, Copy)]
pub struct WeightedTerm {
    pub stem: Word,
    pub packed: PackedTermWeight,
    /// True if the stem occurs in the name, the description or a tag.
    pub in_summary: bool,
}

/// The indexable terms of one skill.
#[derive(Debug, Clone)]
pub struct Terms {
    pub(super) name_key: String,
    pub(super) summary: [Vec<Word>; 3],
    pub(super) terms: Vec<WeightedTerm>,
}

impl Terms {
    pub fn from_skill(skill: &Skill, category: &str) -> Self {
        Self::from_frequencies(skill, category, TermFrequencies::from_skill(skill))
    }

    /// Returns the terms and the catalog category of `skill`, tokenizing it only once.
    pub fn analyze_catalog_skill(skill: &Skill) -> (Self, String) {
        let counts = TermFrequencies::from_skill(skill);
        let category = category::classify_with_counts(skill, || &counts);
        (Self::from_frequencies(skill, &category, counts), category)
    }

    fn from_frequencies(skill: &Skill, category: &str, mut counts: TermFrequencies) -> Self {
        let category = tokenizer::extract_stems(category);
        for stem in &category {
            counts.stems.entry(*stem).or_default();
        }
        let term = |(stem, count): (&Word, &FieldCounts)| {
            let in_description = f32::from(count.description) + LEADING_BONUS * f32::from(count.leading);
            let in_body = f32::from(count.body) + HEADING_BONUS * f32::from(count.headings);
            let frequency = NAME.normalize_count(count.name.into(), counts.name_length)
                + DESCRIPTION.normalize_count(in_description, counts.description_length)
                + BODY.normalize_count(in_body, counts.body_length)
                + TAG_WEIGHT * f32::from(count.tags > 0)
                + CATEGORY_WEIGHT * f32::from(category.contains(stem));
            let in_summary = count.name + count.description + count.tags > 0;
            WeightedTerm { stem: *stem, packed: PackedTermWeight::new(frequency, count.name > 0), in_summary }
        };
        let terms = counts.stems.iter().map(term).collect();
        Self { name_key: tokenizer::make_name_key(&skill.name), terms, summary: counts.summary }
    }

    /// Adds the description terms of `translation`, so that queries in its language match this skill.
    pub fn merge_translation(&mut self, translation: &Self) {
        let existing: FxHashSet<Word> = self.terms.iter().map(|term| term.stem).collect();
        let in_description: FxHashSet<Word> = translation.summary[1].iter().map(|word| word.to_normal_form()).collect();
        let is_new = |stem: &Word| in_description.contains(stem) && !existing.contains(stem);
        let added: Vec<&WeightedTerm> = translation.terms.iter().filter(|term| is_new(&term.stem)).collect();
        if !added.is_empty() && self.terms.len() < MAX_TERMS {
            self.terms.extend(added);
            self.summary[2].extend(&translation.summary[1]);
        }
    }
}
