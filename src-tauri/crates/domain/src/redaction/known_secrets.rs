//! Literal secret values, which are replaced wherever they occur.

use std::collections::BTreeMap;
use std::ops::Bound::{Included, Unbounded};

use serde_json::Value;

use super::values::is_distinctive;
use super::variables::format_variable;
use super::{SecretMatch, apply_edits};

/// Shorter values, and words such as the password `postgres`, also occur in ordinary text.
const MIN_VALUE_BYTES: usize = 6;
const MAX_WORD_BYTES: usize = 15;
/// Longer detected values are replaced only where they are detected, which bounds the cost of a comparison.
const MAX_DETECTED_BYTES: usize = 512;

/// An ordered map rather than an automaton, so that an insertion between two searches needs no rebuild.
#[derive(Clone, Default)]
pub struct KnownSecrets {
    names: BTreeMap<Vec<u8>, String>,
    /// Indexed by the first two bytes of a value. Empty until the first insertion.
    prefixes: Vec<bool>,
}

impl KnownSecrets {
    /// Adds a `value` that is certainly a secret, unless it is too short or is a word.
    pub fn insert_secret(&mut self, name: &str, value: &str) {
        let is_word = value.len() <= MAX_WORD_BYTES && value.chars().all(char::is_alphabetic);
        if value.len() < MIN_VALUE_BYTES || is_word {
            return;
        }
        self.prefixes.resize(1 << 16, false);
        let literal = Value::from(value).to_string();
        for spelling in [value, &literal[1..literal.len() - 1]] {
            self.prefixes[compute_prefix_index(spelling.as_bytes())] = true;
            self.names.entry(spelling.into()).or_insert_with(|| format_variable(name));
        }
    }

    /// Adds a `value` that a heuristic classified, if it cannot be mistaken for ordinary text.
    pub(super) fn insert_candidate(&mut self, name: &str, value: &str) {
        if value.len() <= MAX_DETECTED_BYTES && is_distinctive(value) {
            self.insert_secret(name, value);
        }
    }

    /// Replaces the known values only. Unlike detection, this is reliable on streamed text.
    pub fn redact_text(&self, text: &str) -> String {
        apply_edits(text, &self.find_matches(text).map(|secret| (secret.range, secret.name)).collect::<Vec<_>>())
    }

    pub fn redact_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.redact_text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.redact_json(field)),
            _ => {}
        }
    }

    /// Returns the length of `text` without a suffix that is the start of a known value.
    pub fn compute_safe_length(&self, text: &str) -> usize {
        let max_length = self.names.keys().map(Vec::len).max().unwrap_or(0);
        let starts_value = |start: &usize| {
            let suffix = &text.as_bytes()[*start..];
            let successor = self.names.range::<[u8], _>((Included(suffix), Unbounded)).next();
            successor.is_some_and(|(value, _)| value.starts_with(suffix))
        };
        (text.len().saturating_sub(max_length)..text.len()).find(starts_value).unwrap_or(text.len())
    }

    pub(super) fn count_values(&self) -> usize {
        self.names.len()
    }

    /// Returns disjoint leftmost-longest matches.
    pub(super) fn find_matches<'a>(&'a self, text: &'a str) -> impl Iterator<Item = SecretMatch> + 'a {
        let bytes = text.as_bytes();
        let mut offset = if self.names.is_empty() { bytes.len() } else { 0 };
        std::iter::from_fn(move || {
            while offset + MIN_VALUE_BYTES <= bytes.len() {
                let start = offset;
                offset += 1;
                if self.prefixes[compute_prefix_index(&bytes[start..])]
                    && let Some((length, name)) = self.find_longest_prefix(&bytes[start..])
                {
                    offset = start + length;
                    return Some(SecretMatch { range: start..offset, name: name.to_owned() });
                }
            }
            None
        })
    }

    fn find_longest_prefix(&self, mut bytes: &[u8]) -> Option<(usize, &str)> {
        while bytes.len() >= MIN_VALUE_BYTES {
            let (value, name) = self.names.range::<[u8], _>((Unbounded, Included(bytes))).next_back()?;
            let common_length = value.iter().zip(bytes).take_while(|(left, right)| left == right).count();
            if common_length == value.len() {
                return Some((common_length, name));
            }
            bytes = &bytes[..common_length];
        }
        None
    }
}

fn compute_prefix_index(bytes: &[u8]) -> usize {
    (bytes[0] as usize) << 8 | bytes[1] as usize
}
