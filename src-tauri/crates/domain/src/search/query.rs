//! Parses a query into concepts, each with its weighted variants.

use super::lexicon::{self, Variant};
use super::multi_index::MultiIndex;
use super::spelling;
use super::tokenizer::{self, Word};
use crate::text::truncate_chars;

const MAX_QUERY_CHARS: usize = 6_000;
/// A query with more words is a long query, which gets no prefix completion, spelling correction or phrase filter.
const MAX_SHORT_QUERY_WORDS: usize = 25;
/// For a long query, the number of concepts that are searched, and the number of those that keep their variants.
const MAX_CONCEPTS: usize = 60;
const MAX_EXPANDED_CONCEPTS: usize = 25;
const LOW_WEIGHT: f32 = 0.4;
const TASK_WORD_WEIGHT: f32 = 0.25;
/// The extra weight of a long query's first word relative to its last, because tasks state their subject first.
const LEADING_BONUS: f32 = 0.7;
const REPEAT_SATURATION: f32 = 2.0;
const CORRECTION_WEIGHT: f32 = 0.9;
/// The weight of completions of a prefix that is itself a word: in a single-word query, and after other words.
const COMPLETION_WEIGHTS: [f32; 2] = [0.5, 0.25];
const QUOTES: [char; 8] = ['"', '“', '”', '„', '«', '»', '「', '」'];

pub struct Query {
    pub concepts: Vec<Concept>,
    /// Adjacent stems, each pair with the weight of matching it as a phrase.
    pub bigrams: Vec<([Word; 2], f32)>,
    /// The stems of each quoted phrase.
    pub quoted: Vec<Vec<Word>>,
    pub is_long: bool,
}

#[derive(Default)]
pub struct Concept {
    /// The normalized words: one word, or an expression from the synonym list.
    forms: Vec<Word>,
    /// The stem to look up. `None` for a stop word, and for an expression, whose words are separate concepts.
    pub stem: Option<Word>,
    pub variants: Vec<Variant>,
    pub weight: f32,
    count: f32,
}

/// Returns the stems of each quoted phrase in `text`, or nothing for a long query.
pub fn parse_quoted_phrases(text: &str) -> Vec<Vec<Word>> {
    if is_long_query(text) {
        return Vec::new();
    }
    let pieces: Vec<&str> = text.split(QUOTES).collect();
    let closed = pieces[..pieces.len() - 1].iter().skip(1).step_by(2);
    closed.map(|quoted| tokenizer::extract_stems(quoted)).filter(|stems| !stems.is_empty()).collect()
}

pub fn is_long_query(text: &str) -> bool {
    tokenizer::tokenize_text(truncate_chars(text, MAX_QUERY_CHARS)).len() > MAX_SHORT_QUERY_WORDS
}

impl Query {
    pub fn parse(corpus: &MultiIndex, text: &str) -> Self {
        let text = truncate_chars(text, MAX_QUERY_CHARS);
        if is_long_query(text) { Self::from_long_text(corpus, text) } else { Self::from_short_text(corpus, text) }
    }

    fn from_short_text(corpus: &MultiIndex, text: &str) -> Self {
        let mut query =
            Self { concepts: Vec::new(), bigrams: Vec::new(), quoted: parse_quoted_phrases(text), is_long: false };
        let tokens = tokenizer::tokenize_text(text);
        let is_single = tokens.iter().rev().skip(1).all(|word| word.to_stem().is_none());
        let mut forms = Vec::new();
        let mut candidates = Vec::new();
        for (position, word) in tokens.iter().enumerate() {
            let is_prefix = position + 1 == tokens.len() && text.ends_with(char::is_alphanumeric);
            let (resolved, variants) = match word.to_stem() {
                Some(stem) if query.quoted.iter().flatten().any(|quoted| *quoted == stem) => (vec![stem], Vec::new()),
                Some(_) => resolve_word(corpus, *word, is_prefix, is_single),
                None if is_prefix && is_single => (vec![*word], spelling::find_completions(corpus, *word, 1.0)),
                None => (vec![*word], Vec::new()),
            };
            candidates.extend(variants.into_iter().map(|variant| (resolved[0], variant)));
            forms.extend(resolved.into_iter().map(|form| (form, word.to_stem().is_some())));
        }
        for pair in tokens.windows(2).filter(|pair| pair[0].to_stem().is_some()) {
            let compound = spelling::find_compound(corpus, pair[0], pair[1]);
            let variant = |stem| Variant { stems: vec![stem], weight: CORRECTION_WEIGHT };
            let halves = pair.iter().filter_map(|word| word.to_stem());
            candidates.extend(halves.filter_map(|half| Some((half, variant(compound?)))));
        }
        query.add_concepts(&forms);
        for (matched, variants) in lexicon::find_expansions(&forms.iter().map(|(form, _)| *form).collect::<Vec<_>>()) {
            variants.into_iter().for_each(|variant| query.upsert_concept(&matched).add_variant(variant));
        }
        for (form, variant) in candidates {
            query.upsert_concept(&[form]).add_variant(variant);
        }
        for concept in &mut query.concepts {
            // A single-word query with a summary match gets no neighbours: "vue" must not return React.
            let stem = concept.stem.filter(|stem| !is_single || corpus.count_document_frequency(*stem).in_summary == 0);
            stem.into_iter().flat_map(lexicon::find_neighbours).for_each(|variant| concept.add_variant(variant));
        }
        query.add_bigrams(&forms);
        query
    }

    pub fn from_long_text(corpus: &MultiIndex, text: &str) -> Self {
        let mut query = Self { concepts: Vec::new(), bigrams: Vec::new(), quoted: Vec::new(), is_long: true };
        let words = tokenizer::tokenize_text(text).into_iter();
        let is_content = |word: Word| word.to_stem().is_some() && !word.is_number() && word.as_bytes().len() > 1;
        let forms: Vec<_> = words.map(|word| (word.to_normal_form(), is_content(word))).collect();
        query.add_concepts(&forms);
        let priority = |concept: &Concept| {
            let stem = concept.stem.or(concept.forms.last().copied()).unwrap_or_default();
            let is_unmatched = concept.variants.is_empty() && corpus.count_document_frequency(stem).total == 0;
            if is_unmatched { 0 } else { (1000.0 * concept.weight * corpus.compute_term_weight(stem, 0.0)) as u32 }
        };
        query.concepts.sort_by_cached_key(|concept| std::cmp::Reverse(priority(concept)));
        query.concepts.truncate(MAX_CONCEPTS);
        query.concepts.iter_mut().skip(MAX_EXPANDED_CONCEPTS).for_each(|concept| concept.variants.clear());
        query.add_bigrams(&forms);
        query
    }

    /// Adds concepts for `marked`, in which each normalized word is paired with whether it is a content word.
    fn add_concepts(&mut self, marked: &[(Word, bool)]) {
        let forms: Vec<Word> = marked.iter().map(|(form, _)| *form).collect();
        let is_long = self.is_long;
        for (position, (form, is_content)) in marked.iter().copied().enumerate() {
            if is_content {
                let concept = self.upsert_concept(&[form]);
                if concept.stem.replace(form).is_none() {
                    let position_weight = 1.0 - position as f32 / forms.len() as f32;
                    concept.weight = compute_base_weight(form, is_long.then_some(position_weight));
                }
                concept.count += 1.0;
            }
            for (length, variant) in lexicon::find_synonyms(&forms[position..]) {
                if is_content || length > 1 {
                    self.upsert_concept(&forms[position..position + length]).add_variant(variant);
                }
            }
        }
        for concept in self.concepts.iter_mut().filter(|concept| concept.count > 1.0) {
            concept.weight *= concept.count * (1.0 + REPEAT_SATURATION) / (concept.count + REPEAT_SATURATION);
        }
    }

    fn add_bigrams(&mut self, marked: &[(Word, bool)]) {
        let weight =
            |stem: Word| Some(self.concepts.iter().find(|concept| concept.stem == Some(stem))?.weight.min(1.0));
        let stems: Vec<Word> = marked.iter().filter(|(_, is_content)| *is_content).map(|(form, _)| *form).collect();
        for pair in stems.array_windows::<2>() {
            if let (Some(first), Some(second)) = (weight(pair[0]), weight(pair[1]))
                && self.bigrams.iter().all(|(existing, _)| existing != pair)
            {
                self.bigrams.push((*pair, first.min(second)));
            }
        }
    }

    fn upsert_concept(&mut self, forms: &[Word]) -> &mut Concept {
        let position = self.concepts.iter().position(|concept| concept.forms == forms).unwrap_or_else(|| {
            self.concepts.push(Concept { forms: forms.to_vec(), weight: 1.0, ..Concept::default() });
            self.concepts.len() - 1
        });
        &mut self.concepts[position]
    }
}

impl Concept {
    fn add_variant(&mut self, variant: Variant) {
        match self.variants.iter_mut().find(|existing| existing.stems == variant.stems) {
            Some(existing) => existing.weight = existing.weight.max(variant.weight),
            None if self.stem.is_some() && variant.stems == self.forms => {}
            None => self.variants.push(variant),
        }
    }
}

/// Returns the initial weight of `stem`. In a long query, `position_weight` decreases from 1 to 0 along the text.
fn compute_base_weight(stem: Word, position_weight: Option<f32>) -> f32 {
    let base = if lexicon::is_low_weight(stem) { LOW_WEIGHT } else { 1.0 };
    let in_task = |position_weight: f32| {
        (1.0 + LEADING_BONUS * position_weight) * if lexicon::is_task_word(stem) { TASK_WORD_WEIGHT } else { 1.0 }
    };
    base * position_weight.map_or(1.0, in_task)
}

/// Returns the stems of `word` after spelling correction, and the variants of the first stem.
fn resolve_word(corpus: &MultiIndex, word: Word, is_prefix: bool, is_single: bool) -> (Vec<Word>, Vec<Variant>) {
    let stem = word.to_normal_form();
    let frequency = corpus.count_document_frequency(stem);
    let is_word = frequency.in_summary > 0 || frequency.total > 2 || lexicon::is_known_word(stem);
    let weight = if is_word { COMPLETION_WEIGHTS[usize::from(!is_single)] } else { CORRECTION_WEIGHT };
    let completions = if is_prefix { spelling::find_completions(corpus, word, weight) } else { Vec::new() };
    if is_word || !completions.is_empty() {
        return (vec![stem], completions);
    }
    let split_compound = || spelling::split_compound(corpus, word).map(Vec::from);
    match spelling::find_correction(corpus, word).map(|stem| vec![stem]).or_else(split_compound) {
        Some(stems) if frequency.total == 0 => (stems, Vec::new()),
        stems => (vec![stem], Vec::from_iter(stems.map(|stems| Variant { stems, weight: CORRECTION_WEIGHT }))),
    }
}
