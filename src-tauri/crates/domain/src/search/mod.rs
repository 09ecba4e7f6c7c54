//! Full-text search over skills. `docs/search.md` describes the ranking method and its weights.

mod hybrid;
mod index;
mod lexicon;
mod multi_index;
mod packed;
mod query;
mod scoring;
mod spelling;
pub(crate) mod term_frequencies;
mod terms;
pub(crate) mod tokenizer;

pub use self::hybrid::{extract_embedding_text, merge_semantic_scores};
pub use self::index::Index;
use self::multi_index::MultiIndex;
use self::query::Query;
pub use self::terms::Terms;
use crate::skill::Skill;
use crate::text::truncate_chars;

/// The cache format version. Increment it when a change invalidates stored indexes, summaries or categories.
pub const CACHE_FORMAT_VERSION: u32 = 3;

/// Added to the score of a skill whose name equals the query. It exceeds every other possible score.
const EXACT_NAME_BONUS: f32 = 10.0;
const MAX_SIMILARITY_CHARS: usize = 1_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// The position of the matching index in the `indexes` argument.
    pub index: usize,
    pub document: usize,
    pub score: f32,
}

/// Returns the unsorted matches for `query`. Its last word is treated as a prefix unless a separator follows it.
pub fn rank_skills(indexes: &[&Index], query: &str) -> Vec<Hit> {
    let corpus = MultiIndex::new(indexes);
    scoring::score_documents(&corpus, &Query::parse(&corpus, query), query)
}

/// Returns the unsorted skills that are similar to `skill`, including `skill` itself if it is indexed.
pub fn find_similar_skills(indexes: &[&Index], skill: &Skill) -> Vec<Hit> {
    let corpus = MultiIndex::new(indexes);
    let summary = format!("{0} {0} {1} {2}", skill.name, skill.description, skill.tags.join(" "));
    scoring::score_documents(
        &corpus,
        &Query::from_long_text(&corpus, truncate_chars(&summary, MAX_SIMILARITY_CHARS)),
        "",
    )
}
