//! A view of several indexes as one corpus, with global document ids and summed statistics.

use rustc_hash::FxHashMap;

use super::index::Index;
use super::terms::PackedTermWeight;
use super::tokenizer::Word;

/// The typical fraction of a stem's documents that have it in the summary. A higher fraction raises its weight.
const TYPICAL_SUMMARY_RATIO: f32 = 0.2;

pub struct MultiIndex<'a> {
    /// Each index, paired with the global id of its first document.
    segments: Vec<(usize, &'a Index)>,
    pub document_count: usize,
}

/// An occurrence of a stem or phrase in one document.
#[derive(Clone, Copy)]
pub struct TermMatch {
    pub document: usize,
    pub strength: f32,
    /// The number of words in the skill's name that the match covers.
    pub name_words: u8,
    pub in_summary: bool,
}

impl TermMatch {
    fn new(document: usize, packed: PackedTermWeight, in_summary: bool) -> Self {
        Self { document, strength: packed.to_strength(), name_words: packed.is_in_name().into(), in_summary }
    }
}

/// The number of documents that contain a stem.
#[derive(Clone, Copy, Default)]
pub struct DocumentFrequency {
    pub in_summary: usize,
    pub total: usize,
}

impl<'a> MultiIndex<'a> {
    pub fn new(indexes: &[&'a Index]) -> Self {
        let mut corpus = Self { segments: Vec::new(), document_count: 0 };
        for index in indexes {
            corpus.segments.push((corpus.document_count, index));
            corpus.document_count += index.count_documents();
        }
        corpus
    }

    pub fn iter_segments(&self) -> impl Iterator<Item = (usize, &'a Index)> {
        self.segments.iter().copied()
    }

    fn find_rows(&self, stem: Word) -> impl Iterator<Item = (usize, &'a Index, usize)> {
        self.iter_segments().filter_map(move |(offset, index)| Some((offset, index, index.find_row(stem)?)))
    }

    pub fn count_document_frequency(&self, stem: Word) -> DocumentFrequency {
        self.find_rows(stem).fold(DocumentFrequency::default(), |sum, (_, index, row)| {
            let [in_summary, in_body] = index.count_postings(row);
            DocumentFrequency { in_summary: sum.in_summary + in_summary, total: sum.total + in_summary + in_body }
        })
    }

    /// Returns the BM25 inverse document frequency (IDF) of a term that occurs in `frequency` documents.
    pub fn compute_idf(&self, frequency: f32) -> f32 {
        ((self.document_count as f32 + 1.0) / (frequency + 0.5)).ln()
    }

    /// Returns the IDF of `stem`, multiplied by its relative summary ratio raised to the power `topicality`.
    pub fn compute_term_weight(&self, stem: Word, topicality: f32) -> f32 {
        let DocumentFrequency { in_summary, total } = self.count_document_frequency(stem);
        let summary_ratio = (in_summary as f32 + 0.2) / (total as f32 + 2.0);
        self.compute_idf((in_summary + total) as f32 / 2.0) * (summary_ratio / TYPICAL_SUMMARY_RATIO).powf(topicality)
    }

    pub fn for_each_match(&self, stem: Word, with_bodies: bool, mut visit: impl FnMut(TermMatch)) {
        for (offset, index, row) in self.find_rows(stem) {
            index.iter_summary_postings(row).for_each(|(id, packed)| visit(TermMatch::new(offset + id, packed, true)));
            if with_bodies {
                index
                    .iter_body_postings(row)
                    .for_each(|(id, packed)| visit(TermMatch::new(offset + id, packed, false)));
            }
        }
    }

    /// Returns the documents whose summary contains `stems` consecutively, each with the minimum strength of those
    /// stems.
    pub fn find_phrase(&self, stems: &[Word]) -> Vec<TermMatch> {
        let mut matches = Vec::new();
        for (offset, index) in self.iter_segments() {
            let rows: Option<Vec<usize>> = stems.iter().map(|stem| index.find_row(*stem)).collect();
            let Some(rows @ [first_row, other_rows @ ..]) = rows.as_deref() else { continue };
            let mut others: Vec<_> =
                other_rows.iter().map(|row| index.iter_summary_postings(*row).peekable()).collect();
            for (document, packed) in index.iter_summary_postings(*first_row) {
                let mut matched = TermMatch::new(offset + document, packed, true);
                let has_all = others.iter_mut().all(|postings| {
                    while postings.next_if(|(other, _)| *other < document).is_some() {}
                    postings.next_if(|(other, _)| *other == document).is_some_and(|(_, packed)| {
                        matched.strength = matched.strength.min(packed.to_strength());
                        matched.name_words = matched.name_words.saturating_add(packed.is_in_name().into());
                        true
                    })
                });
                if has_all && index.has_phrase(document, rows) {
                    matches.push(matched);
                }
            }
        }
        matches
    }

    /// Returns the summary words that start with `prefix` and satisfy `predicate`, by descending frequency.
    pub fn find_spellings(&self, prefix: &[u8], predicate: impl Fn(&[u8]) -> bool) -> Vec<(Word, u32)> {
        let mut frequencies = FxHashMap::<&[u8], u32>::default();
        let spellings = self.iter_segments().flat_map(|(_, index)| index.find_spellings(prefix));
        for (word, count) in spellings.filter(|(word, _)| predicate(word)) {
            let sum = frequencies.entry(word).or_default();
            *sum = sum.saturating_add(count);
        }
        let decode = |(word, count)| Some((Word::new(str::from_utf8(word).ok()?), count));
        let mut words: Vec<_> = frequencies.into_iter().filter_map(decode).collect();
        words.sort_unstable_by_key(|(word, count)| (std::cmp::Reverse(*count), *word));
        words
    }
}
