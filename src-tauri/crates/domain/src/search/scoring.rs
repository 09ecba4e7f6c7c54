//! Accumulates the score of each document for a query.

use super::multi_index::{MultiIndex, TermMatch};
use super::query::{Concept, Query};
use super::tokenizer::{self, Word, make_name_key};
use super::{EXACT_NAME_BONUS, Hit};

/// The weight of a concept's matching variants other than the best one.
const SECONDARY_VARIANT_WEIGHT: f32 = 0.15;
const BIGRAM_WEIGHT: f32 = 0.45;
/// The relative bonus for a name that starts with the query.
const NAME_PREFIX_BONUS: f32 = 0.3;
/// Ranks a name that starts with a multi-word query above all other matches, whose scores are at most 1.
const MULTI_WORD_PREFIX_BONUS: f32 = 1.0;

struct ScoringParams {
    topicality: f32,
    /// The relative bonus for a name whose words all match the query.
    name_bonus: f32,
    /// The exponent applied to the coverage of the query's concepts.
    completeness: f32,
    /// Partial matches below this fraction of the best score are dropped.
    cutoff: f32,
}

const SHORT_QUERY: ScoringParams =
    ScoringParams { topicality: 0.25, name_bonus: 0.3, completeness: 0.45, cutoff: 0.22 };
const LONG_QUERY: ScoringParams = ScoringParams { topicality: 0.35, name_bonus: 0.2, completeness: 0.0, cutoff: 0.3 };

/// The accumulated score of one document.
#[derive(Clone, Copy, Default)]
struct DocumentScore {
    score: f32,
    coverage: f32,
    name_words: f32,
    /// The number of literal query terms in the document's summary.
    summary_words: u16,
}

/// The score of one document for the current concept.
#[derive(Clone, Copy, Default)]
struct ConceptScore {
    best: f32,
    sum: f32,
    coverage: f32,
    name_words: f32,
}

struct Scorer<'a> {
    corpus: &'a MultiIndex<'a>,
    params: ScoringParams,
    totals: Vec<DocumentScore>,
    partials: Vec<ConceptScore>,
    /// The documents with a nonzero entry in `partials`.
    touched: Vec<usize>,
}

/// Returns the matches with scores normalized to 1, plus a bonus if `text` equals or is a prefix of the name.
pub fn score_documents(corpus: &MultiIndex, query: &Query, text: &str) -> Vec<Hit> {
    let mut scorer = Scorer {
        corpus,
        params: if query.is_long { LONG_QUERY } else { SHORT_QUERY },
        totals: vec![DocumentScore::default(); corpus.document_count],
        partials: vec![ConceptScore::default(); corpus.document_count],
        touched: Vec::new(),
    };
    query.concepts.iter().for_each(|concept| scorer.add_concept(concept, !query.is_long));
    query.bigrams.iter().for_each(|(stems, weight)| scorer.add_bigram(stems, *weight));
    query.quoted.iter().for_each(|stems| scorer.require_phrase(stems));
    scorer.into_hits(query, make_name_key(text).as_bytes(), tokenizer::tokenize_text(text).len() > 1)
}

impl Scorer<'_> {
    fn add_concept(&mut self, concept: &Concept, variants_in_bodies: bool) {
        let (corpus, topicality) = (self.corpus, self.params.topicality);
        let base_boost = concept.stem.map(|stem| corpus.compute_term_weight(stem, topicality));
        if let (Some(stem), Some(boost)) = (concept.stem, base_boost) {
            corpus.for_each_match(stem, true, |hit| {
                self.totals[hit.document].summary_words += u16::from(hit.in_summary);
                self.add_match(hit, boost, 1.0);
            });
        }
        // Limit the weight of a rare variant of a common word.
        let dampen = |boost: f32| base_boost.map_or(boost, |base| boost.min(boost.midpoint(base)));
        for variant in &concept.variants {
            if let [stem] = variant.stems[..] {
                let boost = dampen(corpus.compute_term_weight(stem, topicality));
                corpus.for_each_match(stem, variants_in_bodies, |hit| self.add_match(hit, boost, variant.weight));
            } else {
                let matches = corpus.find_phrase(&variant.stems);
                let boost = dampen(corpus.compute_idf(matches.len() as f32));
                matches.into_iter().for_each(|hit| self.add_match(hit, boost, variant.weight));
            }
        }
        for document in self.touched.drain(..) {
            let (partial, total) = (std::mem::take(&mut self.partials[document]), &mut self.totals[document]);
            total.score += concept.weight
                * (partial.best + SECONDARY_VARIANT_WEIGHT * partial.best.min(partial.sum - partial.best));
            total.coverage += concept.weight * partial.coverage;
            total.name_words += concept.weight.min(1.0) * partial.name_words;
        }
    }

    fn add_match(&mut self, hit: TermMatch, boost: f32, weight: f32) {
        let partial = &mut self.partials[hit.document];
        if partial.coverage == 0.0 {
            self.touched.push(hit.document);
        }
        let strength = weight * hit.strength;
        partial.best = partial.best.max(strength * boost);
        partial.sum += strength * boost;
        partial.coverage = partial.coverage.max(strength);
        partial.name_words = partial.name_words.max(weight * f32::from(hit.name_words));
    }

    fn add_bigram(&mut self, stems: &[Word], weight: f32) {
        let matches = self.corpus.find_phrase(stems);
        let boost = BIGRAM_WEIGHT * weight * self.corpus.compute_idf(matches.len() as f32);
        matches.iter().for_each(|hit| self.totals[hit.document].score += boost * hit.strength);
    }

    /// Clears the score of documents whose summary lacks the phrase `stems`. Body positions are not indexed, so if no
    /// summary matches, documents that contain all `stems` in any field are retained.
    fn require_phrase(&mut self, stems: &[Word]) {
        let mut match_counts = vec![0; self.totals.len()];
        let in_order = self.corpus.find_phrase(stems);
        in_order.iter().for_each(|hit| match_counts[hit.document] = stems.len());
        if in_order.is_empty() || stems.len() == 1 {
            for stem in stems {
                self.corpus.for_each_match(*stem, true, |hit| match_counts[hit.document] += 1);
            }
        }
        for (total, _) in self.totals.iter_mut().zip(match_counts).filter(|(_, count)| *count < stems.len()) {
            *total = DocumentScore::default();
        }
    }

    fn into_hits(self, query: &Query, name: &[u8], has_several_words: bool) -> Vec<Hit> {
        let literal_count = query.concepts.iter().filter(|concept| concept.stem.is_some()).count();
        let mut matches = Vec::new();
        for (position, (offset, index)) in self.corpus.iter_segments().enumerate() {
            for (document, total) in self.totals[offset..offset + index.count_documents()].iter().enumerate() {
                let name_suffix = index.get_name_key(document).strip_prefix(name).filter(|_| !name.is_empty());
                let is_exact = name_suffix.is_some_and(<[u8]>::is_empty);
                let is_name_prefix = name_suffix.is_some() && query.quoted.is_empty();
                if total.score == 0.0 && !is_name_prefix && !is_exact {
                    continue;
                }
                let mut score = total.score * total.coverage.powf(self.params.completeness);
                if total.name_words > 0.0 {
                    let name_coverage = (total.name_words / index.count_name_words(document).max(1) as f32).min(1.0);
                    score *= 1.0 + self.params.name_bonus * name_coverage;
                }
                score *= 1.0 + NAME_PREFIX_BONUS * f32::from(is_name_prefix);
                let is_full_match =
                    is_name_prefix || (literal_count > 0 && usize::from(total.summary_words) == literal_count);
                let bonus = EXACT_NAME_BONUS * f32::from(is_exact)
                    + MULTI_WORD_PREFIX_BONUS * f32::from(is_name_prefix && has_several_words);
                matches.push((Hit { index: position, document, score }, is_full_match, bonus));
            }
        }
        let best = matches.iter().map(|(hit, ..)| hit.score).fold(f32::MIN_POSITIVE, f32::max);
        let retained = matches.into_iter().filter_map(|(hit, is_full_match, bonus)| {
            let score = hit.score / best + bonus;
            (is_full_match || score >= self.params.cutoff).then_some(Hit { score, ..hit })
        });
        retained.collect()
    }
}
