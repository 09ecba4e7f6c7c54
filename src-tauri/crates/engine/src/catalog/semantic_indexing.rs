//! Embeds catalog entries and adds semantic similarity to search results.

use std::collections::HashSet;
use std::sync::{Arc, mpsc};
use std::thread;

use kitbag_domain::search::{self, Hit};
use kitbag_platform::events::Topic;
use kitbag_platform::{ErrorCode, Result};
use serde::Serialize;
use ts_rs::TS;

use super::{Catalog, CatalogEntry, Segment};
use crate::semantic::VectorKey;

/// Background indexing uses one thread per this many cores.
const CORES_PER_BACKGROUND_THREAD: usize = 4;

fn get_core_count() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

#[derive(Debug, Serialize, TS)]
pub struct SemanticSearchStatus {
    pub on: bool,
    /// The number of skills that have a vector.
    pub indexed: usize,
    pub skills: usize,
}

impl Catalog {
    /// Embeds new entries after each change to the catalog or the library, until the process exits.
    pub(crate) fn run_semantic_indexer(&self) -> Result<()> {
        let (sender, changes) = mpsc::sync_channel(1);
        self.events.listeners.add_listener(move |topic| {
            if matches!(topic, Topic::Catalog | Topic::Library) {
                let _ = sender.try_send(());
            }
        });
        loop {
            match self.embed_missing_entries(get_core_count().div_ceil(CORES_PER_BACKGROUND_THREAD)) {
                Err(error) if error.code != ErrorCode::Cancelled => log::warn!("semantic indexing failed: {error}"),
                _ => {}
            }
            if changes.recv().is_err() {
                return Ok(());
            }
        }
    }

    pub fn get_semantic_search_status(&self) -> Result<SemanticSearchStatus> {
        let (segments, vectors) = (self.load_catalog()?.segments, self.semantic.load_vectors()?);
        let iter_entries = || segments.iter().flat_map(|segment| &segment.entries);
        Ok(SemanticSearchStatus {
            on: self.semantic.is_enabled(),
            indexed: iter_entries().filter(|entry| vectors.get_vector(&make_vector_key(entry)).is_some()).count(),
            skills: iter_entries().count(),
        })
    }

    fn compute_similarities(&self, segments: &[Arc<Segment>], query: &str) -> Result<Option<Vec<Vec<Option<f32>>>>> {
        let vectors = self.semantic.load_vectors()?;
        let Some(query_text) = search::extract_embedding_text(query).filter(|_| !vectors.is_empty()) else {
            return Ok(None);
        };
        let Some(embedder) = self.semantic.load_embedder()? else { return Ok(None) };
        let query_vector = embedder.embed_query(&query_text)?;
        let score_segment = |segment: &Arc<Segment>| {
            segment
                .entries
                .iter()
                .map(|entry| Some(vectors.get_vector(&make_vector_key(entry))?.compute_cosine(&query_vector)))
                .collect()
        };
        Ok(Some(segments.iter().map(score_segment).collect()))
    }

    /// Combines keyword `hits` with semantic similarity. Returns them unchanged if no model is available.
    pub(super) fn merge_semantic_hits(&self, segments: &[Arc<Segment>], query: &str, hits: Vec<Hit>) -> Vec<Hit> {
        match self
            .compute_similarities(segments, query)
            .inspect_err(|error| log::warn!("semantic search failed: {error}"))
        {
            Ok(Some(similarities)) => search::merge_semantic_scores(query, hits, similarities),
            _ => hits,
        }
    }

    /// Embeds every catalog entry that has no vector, on all cores.
    pub fn build_semantic_index(&self) -> Result<()> {
        self.embed_missing_entries(get_core_count())
    }

    fn embed_missing_entries(&self, thread_count: usize) -> Result<()> {
        let Some(embedder) = self.semantic.load_embedder()? else { return Ok(()) };
        let (segments, stored_vectors) = (self.load_catalog()?.segments, self.semantic.load_vectors()?);
        let mut used_keys = HashSet::new();
        // The library segments are last, and are embedded first.
        let entries = segments.iter().rev().flat_map(|segment| &segment.entries);
        let missing_entries: Vec<_> = entries
            .filter(|entry| {
                used_keys.insert(make_vector_key(entry)) && stored_vectors.get_vector(&make_vector_key(entry)).is_none()
            })
            .collect();
        if missing_entries.is_empty() {
            return Ok(());
        }
        let mut vectors = Arc::unwrap_or_clone(stored_vectors);
        vectors.prune_vectors(&used_keys);
        let inputs: Vec<_> =
            missing_entries.into_iter().map(|entry| (make_vector_key(entry), format_embedding_text(entry))).collect();
        let result = self.semantic.embed_batch(&embedder, &inputs, thread_count, &mut vectors);
        self.semantic.save_vectors(&embedder, &vectors)?;
        result.inspect(|()| self.events.publish_topics(&[Topic::Catalog]))
    }
}

fn format_embedding_text(entry: &CatalogEntry) -> String {
    format!("{}: {}", entry.summary.name.replace(['-', '_'], " "), entry.summary.description)
}

fn make_vector_key(entry: &CatalogEntry) -> VectorKey {
    entry.digest.as_bytes().first_chunk().copied().unwrap_or_default()
}
