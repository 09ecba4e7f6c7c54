//! Detects related skills that specify different numbers for the same metric.

use super::statement::{BlockContext, Statement, scopes_overlap};
use super::{SkillPair, StatementConflict};
use crate::conflicts::parser::{BlockKind, Modality, Polarity, Separator, Stem, Token};
use crate::conflicts::similarity::{Term, TermCache, compute_body_idf};
use crate::conflicts::subjects::count_amount_tokens;

const RELATED_SIMILARITY: f32 = 0.25;
/// The minimum IDF-weighted Dice coefficient between the terms of two sentences.
const MIN_OVERLAP: f32 = 0.62;
const MIN_SHARED_IDF: f32 = 4.0;
const MAX_QUANTITIES: usize = 100;
const UNITS: &str = "% character char word line sentence paragraph bullet item slide page question step level file \
    px pt rem ms second minute hour day week month year kb mb token hashtag retry attempt round option example color \
    font tag keyword link email parameter argument";

/// A closed numeric range. For a single number, `low` equals `high`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Amount {
    low: f64,
    high: f64,
    /// True if the amount is a lower bound, as in "at least 3".
    is_minimum: bool,
}

impl Amount {
    /// Parses the amount at the start of `words`, and returns it with its source text, including the unit.
    pub fn parse(text: &str, words: &[Token]) -> Option<(Self, String)> {
        let length = count_amount_tokens(words)?;
        let unit = words.get(length).filter(|word| is_unit(word));
        let label = &text[words[0].range.start..unit.unwrap_or(&words[length - 1]).range.end];
        let before = &text[..words[0].range.start];
        let is_minimum = ["at least ", "minimum ", "minimum of "].iter().any(|prefix| before.ends_with(prefix));
        let amount = Self { low: words[0].parse_number()?, high: words[length - 1].parse_number()?, is_minimum };
        Some((amount, label.replace(['*', '`'], "")))
    }

    /// Returns whether no value satisfies both amounts. Two ranges that share only an endpoint count as disjoint.
    pub fn is_disjoint(self, other: Self) -> bool {
        if self.is_minimum != other.is_minimum {
            return if self.is_minimum { self.low > other.high } else { other.low > self.high };
        }
        let (start, end) = (self.low.max(other.low), self.high.min(other.high));
        start > end || start == end && self.low < self.high && other.low < other.high
    }
}

fn is_unit(word: &Token) -> bool {
    word.separator <= Separator::Space
        && UNITS.split_whitespace().any(|unit| unit == word.text || Some(unit) == word.text.strip_suffix('s'))
}

#[derive(Default)]
pub struct QuantityIndex(Vec<Quantity>);

struct Quantity {
    amount: Amount,
    unit: Stem,
    /// The remaining terms of the sentence, each with its IDF.
    terms: Vec<(Term, f32)>,
    statement: Statement,
}

impl QuantityIndex {
    pub fn add_sentence(&mut self, context: &BlockContext, sentence: &[Token], terms: &mut TermCache) {
        let is_digit = |word: &Token| word.text.starts_with(|ch: char| ch.is_ascii_digit());
        let Some(start) = sentence.iter().position(is_digit) else { return };
        let first = &sentence[start];
        if !matches!(context.block.kind, BlockKind::Item | BlockKind::Paragraph)
            || first.separator == Separator::Joined
            || first.is_cited
            || first.modality == Modality::Descriptive
            || self.0.len() >= MAX_QUANTITIES
        {
            return;
        }
        let Some(end) = count_amount_tokens(&sentence[start..]).map(|length| start + length) else { return };
        // Skip sentences with a second number, because their terms cannot be attributed to one of them.
        let Some(unit) = sentence.get(end).filter(|unit| is_unit(unit) && !sentence[end..].iter().any(is_digit)) else {
            return;
        };
        let Some((amount, label)) = Amount::parse(context.text, &sentence[start..]) else { return };
        let mut other_terms: Vec<_> =
            sentence.iter().filter(|word| word.stem != unit.stem).filter_map(|word| terms.get_term(word)).collect();
        other_terms.sort_unstable();
        other_terms.dedup();
        self.0.push(Quantity {
            amount,
            unit: unit.stem,
            terms: other_terms.into_iter().map(|term| (term, compute_body_idf(term))).collect(),
            statement: Statement::new(context, sentence, &(start..end + 1), &label, Polarity::Positive, first.modality),
        });
    }
}

impl Quantity {
    fn has_same_metric(&self, other: &Self) -> bool {
        let sum_idf = |terms: &mut dyn Iterator<Item = &(Term, f32)>| terms.map(|(_, idf)| idf).sum::<f32>();
        let shared = || self.terms.iter().filter(|term| other.terms.contains(term));
        self.unit == other.unit && shared().count() >= 2 && {
            let (shared, total) = (sum_idf(&mut shared()), sum_idf(&mut self.terms.iter().chain(&other.terms)));
            shared >= MIN_SHARED_IDF && 2.0 * shared >= MIN_OVERLAP * total
        }
    }
}

pub fn find_conflicts<'a>(pair: &SkillPair<'a>) -> Vec<StatementConflict<'a>> {
    let [left_items, right_items] = pair.sides.map(|side| &side.profile.statements.quantities.0);
    let mut conflicts = Vec::new();
    for (left, right) in left_items.iter().flat_map(|left| right_items.iter().map(move |right| (left, right))) {
        // A skill that states both quantities defines a scale, which is not a conflict.
        let has_compatible = |items: &[Quantity], opposing: &Quantity| {
            items.iter().any(|item| !item.amount.is_disjoint(opposing.amount) && item.has_same_metric(opposing))
        };
        let lines = [&left.statement, &right.statement];
        if left.amount.is_disjoint(right.amount)
            && left.has_same_metric(right)
            && (pair.similarity)() >= RELATED_SIMILARITY
            && !has_compatible(left_items, right)
            && !has_compatible(right_items, left)
            && scopes_overlap(lines, pair.sides, &pair.table.scopes.iter_dimensions().collect::<Vec<_>>())
        {
            conflicts.push(StatementConflict { subject: "Different figures".to_owned(), lines: vec![lines] });
        }
    }
    conflicts
}
