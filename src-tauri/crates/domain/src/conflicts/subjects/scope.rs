//! Scopes: the languages, frameworks and text types that an instruction applies to.

use std::collections::BTreeMap;

use super::pattern::{Pattern, PatternSet, Phrases};
use crate::conflicts::parser::Token;

const SCOPES: &str = include_str!("../../../../../builtin/subjects/scopes.toml");
/// Text that names more topics of one dimension is treated as unrestricted in that dimension.
const MAX_TOPICS: u32 = 2;

/// A bit set of topics, such as Python and Django.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Scope(u128);

#[derive(Default)]
pub struct Scopes {
    /// Maps each dimension name, such as "language", to the mask of its topics.
    dimensions: BTreeMap<String, Scope>,
    patterns: PatternSet<Scope>,
}

impl Scopes {
    pub fn load_scopes() -> Result<Self, String> {
        let table: BTreeMap<String, BTreeMap<String, String>> =
            toml::from_str(SCOPES).map_err(|error| error.to_string())?;
        let mut scopes = Self::default();
        let mut bits = (0..u128::BITS).map(|bit| Scope(1 << bit));
        for (dimension, topics) in table {
            let mask = scopes.dimensions.entry(dimension).or_default();
            for source in topics.values() {
                let topic = bits.next().ok_or("scopes.toml defines more than 128 topics")?;
                scopes.patterns.insert(&Pattern::parse(source, &Phrases::new())?, topic);
                mask.0 |= topic.0;
            }
        }
        Ok(scopes)
    }

    pub fn find_dimension(&self, name: &str) -> Result<Scope, String> {
        self.dimensions.get(name).copied().ok_or_else(|| {
            let names: Vec<_> = self.dimensions.keys().map(String::as_str).collect();
            format!("`{name}` is not one of {}", names.join(", "))
        })
    }

    pub fn iter_dimensions(&self) -> impl Iterator<Item = Scope> {
        self.dimensions.values().copied()
    }

    pub fn detect_scope(&self, words: &[Token]) -> Scope {
        let named = self.patterns.find_matches(words).fold(0, |mask, (topic, _)| mask | topic.0);
        let topics = self.iter_dimensions().map(|dimension| dimension.0 & named);
        Scope(topics.filter(|topics| topics.count_ones() <= MAX_TOPICS).sum())
    }

    /// Returns `inner`, with the topics of `outer` in each dimension that `inner` leaves empty.
    pub fn merge_scopes(&self, outer: Scope, inner: Scope) -> Scope {
        let unspecified = self.iter_dimensions().filter(|dimension| !inner.intersects(*dimension));
        Scope(unspecified.fold(inner.0, |mask, dimension| mask | outer.0 & dimension.0))
    }
}

impl Scope {
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn restrict_to(self, dimension: Self) -> Self {
        Self(self.0 & dimension.0)
    }

    /// Returns whether both scopes have topics in `dimension` and share none of them.
    pub fn is_disjoint_in(self, other: Self, dimension: Self) -> bool {
        self.intersects(dimension) && other.intersects(dimension) && !self.restrict_to(dimension).intersects(other)
    }
}
