//! A linear classifier over the stems of a skill's name, description and instructions.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::BUILT_IN_CATEGORIES;
use crate::search::term_frequencies::{FieldCounts, TermFrequencies};
use crate::search::tokenizer::{Word, iter_entries};

/// The key of the bias row in `weights.tsv`. It cannot collide with a stem.
const BIAS_KEY: &str = "*";
/// The weights of the normalized name, description and body vectors.
const FIELD_WEIGHTS: [f32; 3] = [0.5, 1.0, 1.6];
/// Lower bounds for each field's norm, so that normalization does not amplify a few common words.
const MIN_FIELD_NORMS: [f32; 3] = [3.0, 8.0, 25.0];
/// The score, excluding bias, that at least one category must reach for a prediction.
const MIN_SCORE: f32 = 12.0;

struct StemWeights {
    idf: f32,
    weights: [i16; BUILT_IN_CATEGORIES.len()],
}

static ROWS: LazyLock<FxHashMap<Word, StemWeights>> = LazyLock::new(|| {
    let rows = iter_entries(include_str!("../../../../builtin/categories/weights.tsv")).map(|line| {
        let (stem, numbers) = line.split_once('\t').unwrap_or((line, ""));
        let mut numbers = numbers.split('\t').map(|number| number.parse::<i16>().unwrap_or(0));
        let idf = f32::from(numbers.next().unwrap_or(0)) / 10.0;
        (Word::new(stem), StemWeights { idf, weights: BUILT_IN_CATEGORIES.map(|_| numbers.next().unwrap_or(0)) })
    });
    rows.collect()
});

/// Returns the highest-scoring of `candidates`, or `None` if no category reaches `MIN_SCORE`.
pub fn predict_category(counts: &TermFrequencies, candidates: &[&str]) -> Option<&'static str> {
    let scores = compute_scores(counts);
    let bias = ROWS.get(&Word::new(BIAS_KEY))?.weights;
    let score = |category: usize| scores[category] + f32::from(bias[category]);
    let allowed =
        (0..BUILT_IN_CATEGORIES.len()).filter(|category| candidates.contains(&BUILT_IN_CATEGORIES[*category]));
    let best = allowed.max_by(|left, right| score(*left).total_cmp(&score(*right)))?;
    scores.iter().any(|sum| *sum >= MIN_SCORE).then_some(BUILT_IN_CATEGORIES[best])
}

/// Returns, per category, the dot product of its weights with the normalized TF-IDF vector of each field.
fn compute_scores(counts: &TermFrequencies) -> [f32; BUILT_IN_CATEGORIES.len()] {
    let rows = counts.stems.iter().filter_map(|(stem, count)| Some((ROWS.get(stem)?, count)));
    let values: Vec<_> =
        rows.map(|(row, count)| (row, scale_frequencies(count).map(|frequency| frequency * row.idf))).collect();
    let scales = [0, 1, 2].map(|field| {
        let norm = values.iter().map(|(_, value)| value[field].powi(2)).sum::<f32>().sqrt();
        FIELD_WEIGHTS[field] / norm.max(MIN_FIELD_NORMS[field])
    });
    let mut scores = [0.0; BUILT_IN_CATEGORIES.len()];
    for (row, value) in values {
        let value: f32 = value.iter().zip(scales).map(|(value, scale)| value * scale).sum();
        scores.iter_mut().zip(row.weights).for_each(|(sum, weight)| *sum += value * f32::from(weight));
    }
    scores
}

fn scale_frequencies(count: &FieldCounts) -> [f32; 3] {
    let frequency = [count.name, count.description + count.leading + count.tags, count.body + count.headings];
    frequency.map(|frequency| if frequency < 2 { f32::from(frequency) } else { f32::from(frequency + 1).log2() })
}
