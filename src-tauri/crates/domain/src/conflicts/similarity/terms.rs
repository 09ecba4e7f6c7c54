//! Normalizes words to terms and computes their inverse document frequency (IDF).

use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

use crate::conflicts::parser::{Stem, Token, stem_word};

const FREQUENCIES: &str = include_str!("../../../../../builtin/subjects/frequencies.txt");
/// The damped number of skills from which `FREQUENCIES` was computed.
const CORPUS_SIZE: f32 = 1_220.0;
/// `FREQUENCIES` omits terms below this document frequency.
const MIN_FREQUENCY: f32 = 3.0;

/// Words that are common in descriptions regardless of the skill's purpose.
const STOP_WORDS: &str = "use user skill ask want need mention say trigger invoke request help helper expert expertise \
    guide guidance guideline best practice pattern pro comprehensive include cover provide work development develop \
    developer specialist engineer master modern advanced proper follow focus based rule convention principle support \
    claude someone do be have senior basics";
const SYNONYMS: [&str; 24] = [
    "go golang",
    "postgres postgresql",
    "accessibility a11y wcag",
    "kubernetes k8s",
    "javascript js",
    "typescript ts",
    "documentation docs",
    "create generate generator build builder write writer make draft drafter produce author creation creator implement",
    "debug debugger diagnose diagnosis troubleshoot",
    "analyze analysis analyse analyzer analyst",
    "pr prs pull",
    "repository repo",
    "config configure",
    "app application",
    "database db",
    "optimize optimise tune",
    "simplify simplifier",
    "summarize summary summarise",
    "review reviewer",
    "test tester",
    "audit auditor",
    "presentation slides deck powerpoint pptx",
    "spreadsheet excel xlsx",
    "spec specification",
];

/// The hash of a stemmed word. Synonyms map to the same term.
pub type Term = Stem;

struct Vocabulary {
    /// Maps a synonym to its canonical term, and a stop word to `None`.
    replacements: FxHashMap<Term, Option<Term>>,
    /// The document frequency of each term in descriptions and in bodies.
    frequencies: FxHashMap<Term, [f32; 2]>,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let mut replacements: FxHashMap<_, _> =
        STOP_WORDS.split_whitespace().map(|word| (stem_word(&stem_english(word)), None)).collect();
    for group in SYNONYMS {
        let terms: Vec<_> = group.split(' ').map(|word| stem_word(&stem_english(word))).collect();
        replacements.extend(terms.iter().map(|term| (*term, Some(terms[0]))));
    }
    let mut frequencies = FxHashMap::default();
    for line in FREQUENCIES.lines().filter(|line| !line.starts_with('#')) {
        let mut fields = line.split(' ');
        let counts = [(); 2].map(|()| fields.next().and_then(|count| count.parse().ok()).unwrap_or(0.0));
        frequencies.extend(fields.map(|root| (stem_word(root), counts)));
    }
    Vocabulary { replacements, frequencies }
});

fn stem_english(word: &str) -> std::borrow::Cow<'_, str> {
    Stemmer::create(Algorithm::English).stem(word)
}

/// Memoizes the term of each word, because stemming is slow.
#[derive(Default)]
pub struct TermCache(FxHashMap<Stem, Option<Term>>);

impl TermCache {
    pub fn get_term(&mut self, word: &Token) -> Option<Term> {
        if !word.is_content() || word.text.len() < 2 || word.parse_number().is_some() {
            return None;
        }
        *self.0.entry(std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, word.text)).or_insert_with(|| {
            let term = stem_word(&stem_english(word.text));
            VOCABULARY.replacements.get(&term).copied().unwrap_or(Some(term))
        })
    }
}

/// Returns the IDF of `term` in descriptions, from 0 to about 5.6.
pub fn compute_description_idf(term: Term) -> f32 {
    compute_idf(term, 0)
}

pub fn compute_body_idf(term: Term) -> f32 {
    compute_idf(term, 1)
}

fn compute_idf(term: Term, column: usize) -> f32 {
    let frequency = VOCABULARY.frequencies.get(&term).map_or(0.0, |counts| counts[column]);
    (CORPUS_SIZE / (frequency.max(MIN_FREQUENCY) + 2.0)).ln().max(0.0)
}
