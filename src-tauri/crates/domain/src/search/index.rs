//! The inverted index of one source.

use std::iter;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::packed::{Rows, read_varint, write_varint};
use super::terms::{PackedTermWeight, Terms};
use super::tokenizer::Word;

/// An inverted index over the skills of one source. A document id is a skill's position in the input.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Index {
    /// The sorted stems. A stem has the same row number in `in_summary` and `in_body`.
    stems: Rows,
    /// Postings lists: a varint count, then a varint id delta and a [`PackedTermWeight`] per document.
    in_summary: Rows,
    in_body: Rows,
    /// The sorted, unstemmed words of all summaries, for prefix completion and spelling correction.
    spellings: Rows,
    spelling_counts: Vec<u32>,
    /// Each document's summary as varints of `stem row + 1`, with a zero terminating each field.
    summaries: Rows,
    name_keys: Rows,
}

#[derive(Default)]
struct Postings {
    count: usize,
    last: usize,
    bytes: Vec<u8>,
}

impl Postings {
    fn push(&mut self, document: usize, packed: PackedTermWeight) {
        write_varint(&mut self.bytes, document - self.last);
        self.bytes.push(packed.0);
        self.last = document;
        self.count += 1;
    }

    fn to_row(&self) -> Vec<u8> {
        let mut row = Vec::new();
        if self.count > 0 {
            write_varint(&mut row, self.count);
            row.extend(&self.bytes);
        }
        row
    }
}

impl Index {
    pub fn new(documents: Vec<Terms>) -> Self {
        let mut postings = FxHashMap::<Word, [Postings; 2]>::default();
        let mut spellings = FxHashMap::<Word, u32>::default();
        for (document, terms) in documents.iter().enumerate() {
            for term in &terms.terms {
                postings.entry(term.stem).or_default()[usize::from(term.in_summary)].push(document, term.packed);
            }
            terms.summary.iter().flatten().for_each(|word| *spellings.entry(*word).or_default() += 1);
        }
        let (postings, spellings) = (sort_entries(postings), sort_entries(spellings));
        let rows: FxHashMap<Word, usize> = postings.iter().enumerate().map(|(row, (stem, _))| (*stem, row)).collect();
        let encode_summary = |terms: &Terms| {
            let mut bytes = Vec::new();
            for field in &terms.summary {
                field.iter().for_each(|word| write_varint(&mut bytes, rows[&word.to_normal_form()] + 1));
                bytes.push(0);
            }
            bytes
        };
        Self {
            stems: postings.iter().map(|(stem, _)| stem.as_bytes()).collect(),
            in_summary: postings.iter().map(|(_, [_, in_summary])| in_summary.to_row()).collect(),
            in_body: postings.iter().map(|(_, [in_body, _])| in_body.to_row()).collect(),
            spellings: spellings.iter().map(|(word, _)| word.as_bytes()).collect(),
            spelling_counts: spellings.iter().map(|(_, count)| *count).collect(),
            summaries: documents.iter().map(encode_summary).collect(),
            name_keys: documents.iter().map(|terms| &terms.name_key).collect(),
        }
    }

    pub(super) fn count_documents(&self) -> usize {
        self.name_keys.len()
    }

    pub(super) fn get_name_key(&self, document: usize) -> &[u8] {
        self.name_keys.get(document)
    }

    pub(super) fn count_name_words(&self, document: usize) -> usize {
        self.decode_summary(document).take_while(|number| *number > 0).count()
    }

    pub(super) fn find_row(&self, stem: Word) -> Option<usize> {
        let row = self.stems.find_lower_bound(stem.as_bytes());
        (row < self.stems.len() && self.stems.get(row) == stem.as_bytes()).then_some(row)
    }

    /// Returns the number of documents with the stem at `row` in the summary, and with it only in the body.
    pub(super) fn count_postings(&self, row: usize) -> [usize; 2] {
        [&self.in_summary, &self.in_body].map(|rows| read_varint(&mut rows.get(row)).unwrap_or(0))
    }

    pub(super) fn iter_summary_postings(&self, row: usize) -> impl Iterator<Item = (usize, PackedTermWeight)> {
        self.decode_postings(self.in_summary.get(row))
    }

    pub(super) fn iter_body_postings(&self, row: usize) -> impl Iterator<Item = (usize, PackedTermWeight)> {
        self.decode_postings(self.in_body.get(row))
    }

    fn decode_postings(&self, mut bytes: &[u8]) -> impl Iterator<Item = (usize, PackedTermWeight)> {
        read_varint(&mut bytes);
        let (mut document, documents) = (0, self.count_documents());
        iter::from_fn(move || {
            document += read_varint(&mut bytes)?;
            (document < documents).then_some((document, PackedTermWeight(*bytes.split_off_first()?)))
        })
    }

    /// Returns whether the stems at `rows` occur consecutively in the summary of `document`.
    pub(super) fn has_phrase(&self, document: usize, rows: &[usize]) -> bool {
        let mut rest = self.summaries.get(document);
        while let Some(first) = read_varint(&mut rest) {
            let mut next = rest;
            if first == rows[0] + 1 && rows[1..].iter().all(|row| read_varint(&mut next) == Some(row + 1)) {
                return true;
            }
        }
        false
    }

    fn decode_summary(&self, document: usize) -> impl Iterator<Item = usize> {
        let mut bytes = self.summaries.get(document);
        iter::from_fn(move || read_varint(&mut bytes))
    }

    /// Returns the summary words that start with `prefix`, each with its frequency.
    pub(super) fn find_spellings(&self, prefix: &[u8]) -> impl Iterator<Item = (&[u8], u32)> {
        let rows = self.spelling_counts.iter().enumerate().skip(self.spellings.find_lower_bound(prefix));
        rows.map(|(row, count)| (self.spellings.get(row), *count)).take_while(move |(word, _)| word.starts_with(prefix))
    }
}

fn sort_entries<Value>(map: FxHashMap<Word, Value>) -> Vec<(Word, Value)> {
    let mut entries = Vec::from_iter(map);
    entries.sort_unstable_by_key(|(word, _)| *word);
    entries
}
