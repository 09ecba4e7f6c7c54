//! Counts the occurrences of each stem in each field of a skill.

use rustc_hash::FxHashMap;

use super::tokenizer::{self, Word};
use crate::skill::Skill;
use crate::text::truncate_chars;

const MAX_SUMMARY_CHARS: usize = 2_000;
/// Only the start of the body is indexed, because it names the subject and keeps the index small.
const MAX_BODY_WORDS: usize = 1_200;
const MAX_BODY_CHARS: usize = 40_000;
/// The first words of a description get extra weight, because they state the skill's purpose.
const LEADING_WORD_COUNT: usize = 12;

#[derive(Debug, Clone, Copy, Default)]
pub struct FieldCounts {
    pub name: u16,
    pub description: u16,
    /// The subset of `description` within its first `LEADING_WORD_COUNT` words.
    pub leading: u16,
    pub tags: u16,
    pub body: u16,
    /// The subset of `body` in headings.
    pub headings: u16,
}

#[derive(Debug, Default)]
pub struct TermFrequencies {
    pub stems: FxHashMap<Word, FieldCounts>,
    /// The unstemmed words of the name, the description and the tags.
    pub summary: [Vec<Word>; 3],
    pub name_length: usize,
    pub description_length: usize,
    pub body_length: usize,
}

impl TermFrequencies {
    pub fn from_skill(skill: &Skill) -> Self {
        let description = format!("{} {}", skill.description, skill.when_to_use.as_deref().unwrap_or_default());
        let summary = [&skill.name, &description, &skill.tags.join(" ")].map(|text| {
            let words = tokenizer::tokenize_text(truncate_chars(text, MAX_SUMMARY_CHARS));
            words.into_iter().filter(|word| word.to_stem().is_some()).collect::<Vec<_>>()
        });
        let mut counts =
            Self { name_length: summary[0].len(), description_length: summary[1].len(), ..Self::default() };
        counts.stems.reserve(400);
        for (field, words) in summary.iter().enumerate() {
            for (position, word) in words.iter().enumerate() {
                let count = counts.stems.entry(word.to_normal_form()).or_default();
                *[&mut count.name, &mut count.description, &mut count.tags][field] += 1;
                count.leading += u16::from(field == 1 && position < LEADING_WORD_COUNT);
            }
        }
        counts.summary = summary;
        counts.add_prose(truncate_chars(skill.get_body(), MAX_BODY_CHARS));
        counts
    }

    fn add_prose(&mut self, body: &str) {
        let mut in_code = false;
        for line in body.lines().map(str::trim_start) {
            let is_fence = line.starts_with("```") || line.starts_with("~~~");
            in_code ^= is_fence;
            if in_code || is_fence {
                continue;
            }
            tokenizer::for_each_word(line, |word| {
                if let Some(stem) = word.to_stem().filter(|stem| self.body_length < MAX_BODY_WORDS && !stem.is_number())
                {
                    let count = self.stems.entry(stem).or_default();
                    count.body += 1;
                    count.headings += u16::from(line.starts_with('#'));
                    self.body_length += 1;
                }
            });
            if self.body_length == MAX_BODY_WORDS {
                return;
            }
        }
    }
}
