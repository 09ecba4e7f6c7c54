//! Combines embedding similarity with keyword scores.

use unicode_normalization::UnicodeNormalization;

use super::Hit;
use super::query::{is_long_query, parse_quoted_phrases};
use crate::text::truncate_chars;

/// The weight of the similarity, relative to a top keyword score of 1. Keywords are more reliable in long queries.
const SHORT_QUERY_WEIGHT: f32 = 2.1;
const LONG_QUERY_WEIGHT: f32 = 1.2;
/// A skill without a keyword match needs this similarity, both absolute and relative to the maximum.
const MIN_SIMILARITY: f32 = 0.3;
const MIN_RELATIVE_SIMILARITY: f32 = 0.75;
/// A query without keyword matches may be nonsense, which has moderate similarity to many skills.
const MIN_SIMILARITY_WITHOUT_HITS: f32 = 0.4;
const MIN_LATIN_CHARS: usize = 4;
/// Only the start of a long query is embedded, because a task usually states its subject first.
const MAX_EMBEDDED_WORDS: usize = 45;
const MAX_EMBEDDED_CHARS: usize = 1_000;

/// Returns the prefix of `query` to embed, or `None` if it is too short or not in Latin script.
pub fn extract_embedding_text(query: &str) -> Option<String> {
    let prefix = truncate_chars(query, MAX_EMBEDDED_CHARS)
        .split_whitespace()
        .take(MAX_EMBEDDED_WORDS)
        .collect::<Vec<_>>()
        .join(" ");
    let (latin, other): (Vec<char>, Vec<char>) =
        prefix.nfkd().filter(|ch| ch.is_alphabetic()).partition(char::is_ascii);
    (latin.len() >= MIN_LATIN_CHARS && latin.len() > 3 * other.len()).then_some(prefix)
}

/// Merges `similarities[index][document]`, each skill's cosine similarity to `query`, into the keyword `hits`.
pub fn merge_semantic_scores(query: &str, mut hits: Vec<Hit>, mut similarities: Vec<Vec<Option<f32>>>) -> Vec<Hit> {
    let weight = if is_long_query(query) { LONG_QUERY_WEIGHT } else { SHORT_QUERY_WEIGHT };
    let max_similarity = similarities.iter().flatten().flatten().copied().fold(0.0, f32::max);
    for hit in &mut hits {
        let similarity = similarities.get_mut(hit.index).and_then(|index| index.get_mut(hit.document)?.take());
        // Estimate the similarity of a skill that has no embedding yet, so that it keeps its rank.
        hit.score += weight * similarity.unwrap_or(max_similarity * hit.score.min(1.0).midpoint(1.0));
    }
    if parse_quoted_phrases(query).is_empty() {
        let threshold = if hits.is_empty() { MIN_SIMILARITY_WITHOUT_HITS } else { MIN_SIMILARITY };
        let threshold = threshold.max(MIN_RELATIVE_SIMILARITY * max_similarity);
        for (index, documents) in similarities.iter().enumerate() {
            hits.extend(documents.iter().enumerate().filter_map(|(document, cosine)| {
                Some(Hit { index, document, score: weight * cosine.filter(|cosine| *cosine >= threshold)? })
            }));
        }
    }
    hits
}
