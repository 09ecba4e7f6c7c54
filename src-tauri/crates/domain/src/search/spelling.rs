//! Prefix completion, spelling correction and compound splitting for query words.

use strsim::osa_distance;

use super::lexicon::Variant;
use super::multi_index::MultiIndex;
use super::tokenizer::Word;

const MAX_COMPLETIONS: usize = 24;
const MIN_CORRECTED_LENGTH: usize = 4;
const MIN_LENGTH_FOR_TWO_EDITS: usize = 7;
const MIN_PART_LENGTH: usize = 3;

/// Returns the most frequent words that start with `prefix`, weighted by frequency to offset their IDF.
pub fn find_completions(corpus: &MultiIndex, prefix: Word, weight: f32) -> Vec<Variant> {
    let words = corpus.find_spellings(prefix.as_bytes(), |word| word != prefix.as_bytes());
    let max_count = words.first().map_or(1.0, |(_, count)| *count as f32);
    let variant = |(word, count): &(Word, u32)| Variant {
        stems: vec![word.to_normal_form()],
        weight: weight * (*count as f32 / max_count).powf(0.2),
    };
    words.iter().take(MAX_COMPLETIONS).map(variant).collect()
}

/// Returns the stem of the indexed word with the smallest edit distance to `input`; frequency breaks ties.
pub fn find_correction(corpus: &MultiIndex, input: Word) -> Option<Word> {
    let (text, stem) = (input.as_str(), input.to_normal_form());
    if text.len() < MIN_CORRECTED_LENGTH || !text.bytes().all(|ch| ch.is_ascii_alphabetic()) {
        return None;
    }
    let max_edits = if text.len() < MIN_LENGTH_FOR_TWO_EDITS { 1 } else { 2 };
    let mask = compute_char_mask(input.as_bytes());
    let may_be_near = |word: &[u8]| {
        word.len().abs_diff(text.len()) <= max_edits
            && (compute_char_mask(word) ^ mask).count_ones() as usize <= 2 * max_edits
    };
    let distance = |word: Word| match osa_distance(text, word.as_str()) {
        // Compare by stem, to accept a word with a phonetically misspelled suffix.
        3 if max_edits == 2 && word.as_str().starts_with(&text[..text.len() - 2]) => {
            osa_distance(stem.as_str(), word.as_str())
        }
        distance => distance,
    };
    let candidates = corpus.find_spellings(&input.as_bytes()[..1], may_be_near).into_iter();
    let near =
        candidates.map(|(word, _)| (distance(word), word)).filter(|(distance, _)| (1..=max_edits).contains(distance));
    match near.min_by_key(|(distance, _)| *distance) {
        Some((_, word)) => word.to_stem(),
        None if text.len() > MIN_CORRECTED_LENGTH => correct_first_char(corpus, text),
        None => None,
    }
}

/// Returns the most frequent stem that differs from `text` by one edit at the first character.
fn correct_first_char(corpus: &MultiIndex, text: &str) -> Option<Word> {
    let (first, second, rest) = (&text[..1], &text[1..2], &text[2..]);
    let replaced = ('a'..='z').flat_map(|ch| [format!("{ch}{second}{rest}"), format!("{ch}{text}")]);
    let words = replaced.chain([format!("{second}{first}{rest}"), format!("{second}{rest}")]);
    let counted = words
        .filter_map(|word| Word::new(&word).to_stem())
        .map(|stem| (corpus.count_document_frequency(stem).in_summary, stem));
    counted.max().filter(|(count, _)| *count > 0).map(|(_, stem)| stem)
}

fn compute_char_mask(word: &[u8]) -> u32 {
    word.iter().fold(0, |set, ch| set | 1 << (ch % 32))
}

/// Splits `input` into two stems that occur consecutively in some summary.
pub fn split_compound(corpus: &MultiIndex, input: Word) -> Option<[Word; 2]> {
    let text = input.as_str();
    (MIN_PART_LENGTH..=text.len().checked_sub(MIN_PART_LENGTH)?).find_map(|middle| {
        let (first, second) = text.split_at_checked(middle)?;
        let stems = [Word::new(first).to_stem()?, Word::new(second).to_stem()?];
        (!corpus.find_phrase(&stems).is_empty()).then_some(stems)
    })
}

/// Returns the stem of `first` and `second` concatenated, if some summary contains it.
pub fn find_compound(corpus: &MultiIndex, first: Word, second: Word) -> Option<Word> {
    let text = format!("{}{}", first.as_str(), second.as_str());
    let stem = Word::new(&text)
        .to_stem()
        .filter(|stem| text.is_ascii() && stem.as_bytes().len() > first.as_bytes().len() + 1)?;
    (corpus.count_document_frequency(stem).in_summary > 0).then_some(stem)
}
