//! Looks up stems in the built-in word lists: synonyms, query expansions and low-weight words.

use std::cmp::Ordering;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::tokenizer::{self, Word, iter_entries};

const SYNONYM_WEIGHT: f32 = 0.68;
const ONE_WAY_WEIGHT: f32 = 0.72;
const EXPANSION_WEIGHT: f32 = 0.75;
const NEIGHBOURS: &str = include_str!("../../../../builtin/search/neighbours.txt");

static LOW_WEIGHT_WORDS: LazyLock<FxHashSet<Word>> =
    LazyLock::new(|| parse_stem_set(include_str!("../../../../builtin/search/low-weight-words.txt")));
static TASK_WORDS: LazyLock<FxHashSet<Word>> =
    LazyLock::new(|| parse_stem_set(include_str!("../../../../builtin/search/task-words.txt")));

/// Synonym rules, keyed by the expression's first two bytes, which stemming preserves. They are tokenized lazily.
static RELATIONS: LazyLock<FxHashMap<&[u8], Vec<Relation>>> = LazyLock::new(|| {
    let mut relations = FxHashMap::<&[u8], Vec<Relation>>::default();
    for line in iter_entries(include_str!("../../../../builtin/search/synonyms.txt")) {
        let (from, to, weight) =
            line.split_once(" > ").map_or((line, line, SYNONYM_WEIGHT), |(from, to)| (from, to, ONE_WAY_WEIGHT));
        for expression in from.split(", ") {
            relations.entry(get_prefix(expression.as_bytes())).or_default().push(Relation { expression, to, weight });
        }
    }
    relations
});

struct Relation {
    expression: &'static str,
    to: &'static str,
    weight: f32,
}

/// An alternative for a term or phrase of a query.
#[derive(Debug, Clone)]
pub struct Variant {
    /// One stem, or several that must match as a phrase.
    pub stems: Vec<Word>,
    /// The weight relative to a literal query term, at most 1.
    pub weight: f32,
}

fn parse_stem_set(list: &str) -> FxHashSet<Word> {
    iter_entries(list).flat_map(tokenizer::extract_stems).collect()
}

fn get_prefix(word: &[u8]) -> &[u8] {
    &word[..word.iter().take(2).take_while(|ch| **ch != b' ').count()]
}

fn parse_forms(expression: &str) -> Vec<Word> {
    tokenizer::tokenize_text(expression).into_iter().map(Word::to_normal_form).collect()
}

pub fn is_low_weight(stem: Word) -> bool {
    LOW_WEIGHT_WORDS.contains(&stem)
}

pub fn is_task_word(stem: Word) -> bool {
    TASK_WORDS.contains(&stem)
}

/// Returns `(expression length, variant)` for each synonym of an expression that is a prefix of `forms`.
pub fn find_synonyms(forms: &[Word]) -> Vec<(usize, Variant)> {
    let mut variants = Vec::new();
    for relation in forms.first().and_then(|first| RELATIONS.get(get_prefix(first.as_bytes()))).into_iter().flatten() {
        let expression = parse_forms(relation.expression);
        if forms.starts_with(&expression) {
            let others = relation.to.split(", ").map(tokenizer::extract_stems).filter(|stems| *stems != expression);
            variants.extend(others.map(|stems| (expression.len(), Variant { stems, weight: relation.weight })));
        }
    }
    variants
}

/// Returns the matched forms and the variants of each expansion rule whose two term groups both occur in `forms`.
pub fn find_expansions(forms: &[Word]) -> Vec<(Vec<Word>, Vec<Variant>)> {
    let find_match = |group: &str| {
        let may_occur = |expression: &&str| {
            forms.iter().any(|form| get_prefix(form.as_bytes()) == get_prefix(expression.as_bytes()))
        };
        let mut expressions = group.split(',').map(str::trim).filter(may_occur).map(parse_forms);
        expressions.find(|expression| forms.windows(expression.len()).any(|window| window == expression))
    };
    let apply_rule = |line: &str| {
        let (first, rest) = line.split_once('+')?;
        let (second, to) = rest.split_once('>')?;
        let (first, second) = (find_match(first)?, find_match(second)?);
        let variants =
            to.split(',').map(|to| Variant { stems: tokenizer::extract_stems(to), weight: EXPANSION_WEIGHT });
        (first != second).then(|| ([first, second].concat(), variants.collect()))
    };
    iter_entries(include_str!("../../../../builtin/search/query-expansions.txt")).filter_map(apply_rule).collect()
}

/// Returns the semantically nearest stems to `stem`.
pub fn find_neighbours(stem: Word) -> impl Iterator<Item = Variant> {
    find_neighbour_line(stem.as_str()).into_iter().flat_map(str::split_whitespace).filter_map(|neighbour| {
        let (stem, percent) = neighbour.split_once(':')?;
        Some(Variant { stems: vec![Word::new(stem)], weight: percent.parse::<f32>().ok()? / 100.0 })
    })
}

/// Returns whether `stem` is in a word list, in which case it is not spell-corrected.
pub fn is_known_word(stem: Word) -> bool {
    find_neighbour_line(stem.as_str()).is_some() || !find_synonyms(&[stem]).is_empty()
}

/// Finds the line for `stem` by binary search in the unparsed `NEIGHBOURS` text, whose comment lines sort first.
fn find_neighbour_line(stem: &str) -> Option<&'static str> {
    let mut rest = NEIGHBOURS;
    while !rest.is_empty() {
        let start = rest[..rest.floor_char_boundary(rest.len() / 2)].rfind('\n').map_or(0, |end| end + 1);
        let (line, after) = rest[start..].split_once('\n').unwrap_or((&rest[start..], ""));
        let (key, neighbours) = line.split_once(' ').unwrap_or((line.trim_end(), ""));
        match stem.cmp(key) {
            Ordering::Equal => return Some(neighbours),
            Ordering::Less => rest = &rest[..start],
            Ordering::Greater => rest = after,
        }
    }
    None
}
