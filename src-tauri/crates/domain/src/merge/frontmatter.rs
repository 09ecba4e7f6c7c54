//! Three-way merging of frontmatter by key, so that no resolution duplicates a key or breaks its YAML.

use std::collections::HashMap;

use serde_yaml::{Mapping, Value};

use super::MergeSide;
use super::lines::merge_lines;
use super::text::{MergeSegment, TextConflict, has_conflicts, render_segments};
use crate::edit::{quote_yaml_string, to_inline_yaml};
use crate::lint::validate_description;
use crate::skill::frontmatter::Frontmatter;

/// Keys whose string value is prose, so that two values can be concatenated.
const PROSE_KEYS: [&str; 4] = ["description", "when_to_use", "when-to-use", "compatibility"];
/// A larger entry is not parsed: YAML parsing is quadratic in the nesting depth.
const MAX_ENTRY_BYTES: usize = 16 * 1024;

/// A Markdown file, split at its top-level frontmatter keys.
#[derive(Default)]
struct KeyedDocument<'a> {
    /// The opening fence, and comments before the first key.
    head: &'a str,
    keys: Vec<&'a str>,
    /// The line number and source text of each top-level entry, by key.
    entries: HashMap<&'a str, (usize, &'a str)>,
    /// The closing fence and the body.
    tail: &'a str,
    tail_line: usize,
}

impl<'a> KeyedDocument<'a> {
    /// Returns `None` if the frontmatter is missing or unclosed, or has a duplicate key.
    fn parse(text: &'a str) -> Option<Self> {
        let frontmatter = Frontmatter::parse(text);
        let end = frontmatter.range.as_ref().filter(|_| frontmatter.diagnostic.is_none())?.end;
        let parsed = frontmatter.parse_entries();
        let offsets: Vec<_> = parsed.iter().map(|entry| entry.range.start).chain([end]).collect();
        let entries: HashMap<_, _> = (parsed.iter().zip(offsets.windows(2)))
            .map(|(entry, bounds)| (entry.key, (entry.line, &text[bounds[0]..bounds[1]])))
            .collect();
        (entries.len() == parsed.len()).then(|| Self {
            head: &text[..offsets[0]],
            keys: parsed.iter().map(|entry| entry.key).collect(),
            entries,
            tail: &text[end..],
            tail_line: text[..end].matches('\n').count() + 1,
        })
    }

    /// Returns an empty string if the document lacks `key`.
    fn get_entry(&self, key: &str) -> &'a str {
        self.entries.get(key).map_or("", |(_, text)| text)
    }

    fn list_shared_keys(&self, other: &Self) -> Vec<&'a str> {
        self.keys.iter().copied().filter(|key| other.entries.contains_key(key)).collect()
    }
}

/// Merges whole files. Returns `None` unless `mine` and `theirs` both have well-formed frontmatter.
pub(super) fn merge_frontmatter([base, mine, theirs]: [&str; 3]) -> Option<Vec<MergeSegment>> {
    let has_base = !base.is_empty();
    let (mine, theirs) = (KeyedDocument::parse(mine)?, KeyedDocument::parse(theirs)?);
    let base = match Frontmatter::parse(base).range {
        Some(_) => KeyedDocument::parse(base)?,
        None => KeyedDocument { tail: base, ..KeyedDocument::default() },
    };
    let documents = [&base, &mine, &theirs];
    let mut segments = merge_lines(documents.map(|document| document.head), 1);
    let is_reordered = mine.list_shared_keys(&base) != base.list_shared_keys(&mine);
    for key in if is_reordered || !has_base { order_keys(&mine, &theirs) } else { order_keys(&theirs, &mine) } {
        let line = mine.entries.get(key).map_or(mine.tail_line, |(line, _)| *line);
        segments.push(merge_entry(key, line, documents.map(|document| document.get_entry(key)), has_base));
    }
    segments.extend(merge_lines(documents.map(|document| document.tail), mine.tail_line));
    Some(segments)
}

/// Returns the keys of `primary`, with each key that only `secondary` has placed after its predecessor there.
fn order_keys<'a>(primary: &KeyedDocument<'a>, secondary: &KeyedDocument<'a>) -> Vec<&'a str> {
    let mut successors: HashMap<Option<&str>, Vec<&'a str>> = HashMap::new();
    let mut predecessor = None;
    for &key in &secondary.keys {
        if primary.entries.contains_key(key) {
            predecessor = Some(key);
        } else {
            successors.entry(predecessor).or_default().push(key);
        }
    }
    let mut keys = successors.remove(&None).unwrap_or_default();
    for &key in &primary.keys {
        keys.push(key);
        keys.extend(successors.remove(&Some(key)).unwrap_or_default());
    }
    keys
}

fn merge_entry(key: &str, line: usize, texts: [&str; 3], has_base: bool) -> MergeSegment {
    let [base, mine, theirs] = texts;
    if mine == theirs || (has_base && base == theirs) {
        return MergeSegment::Merged { text: mine.to_owned() };
    }
    if has_base && base == mine {
        return MergeSegment::Merged { text: theirs.to_owned() };
    }
    if mine.is_empty() || theirs.is_empty() {
        let both = Some(format!("{mine}{theirs}"));
        return MergeSegment::Conflict(TextConflict { line, mine: mine.to_owned(), theirs: theirs.to_owned(), both });
    }
    let segments = merge_lines(texts, line);
    let render_valid = |side| Some(render_segments(&segments, |_| side)).filter(|text| parse_value(text).is_some());
    match render_valid(MergeSide::Mine) {
        Some(text) if !has_conflicts(&segments) => MergeSegment::Merged { text },
        my_result => MergeSegment::Conflict(TextConflict {
            line,
            mine: my_result.unwrap_or_else(|| mine.to_owned()),
            theirs: render_valid(MergeSide::Theirs).unwrap_or_else(|| theirs.to_owned()),
            both: render_valid(MergeSide::Both).or_else(|| combine_values(key, texts)).filter(|text| {
                let description = parse_value(text).filter(|_| key == "description");
                description.as_ref().and_then(Value::as_str).and_then(validate_description).is_none()
            }),
        }),
    }
}

/// Returns `None` unless `entry` is valid YAML with exactly one top-level key.
fn parse_value(entry: &str) -> Option<Value> {
    let mapping: Mapping = (entry.len() <= MAX_ENTRY_BYTES).then(|| serde_yaml::from_str(entry).ok())??;
    mapping.values().next().filter(|_| mapping.len() == 1).cloned()
}

/// Returns one entry with both values: the concatenation of prose, or the union of lists without removed items.
fn combine_values(key: &str, entries: [&str; 3]) -> Option<String> {
    // Recover a value that contains an unquoted colon, which is invalid YAML.
    let parse_unquoted = |entry: &str| Some(entry.split_once(':')?.1.trim().into());
    let value = match entries.map(|entry| parse_value(entry).or_else(|| parse_unquoted(entry))) {
        [_, Some(Value::String(mine)), Some(Value::String(theirs))] if PROSE_KEYS.contains(&key) => {
            match (mine.trim(), theirs.trim()) {
                (mine, theirs) if mine.contains(theirs) => quote_yaml_string(mine),
                (mine, theirs) if theirs.contains(mine) => quote_yaml_string(theirs),
                (mine, theirs) => quote_yaml_string(&format!("{mine} {theirs}")),
            }
        }
        [base, Some(Value::Sequence(mine)), Some(Value::Sequence(theirs))] => {
            let base = base.as_ref().and_then(Value::as_sequence);
            let is_added = |item: &Value| base.is_none_or(|base| !base.contains(item));
            let my_items = mine.iter().filter(|item| is_added(item) || theirs.contains(item));
            let their_items = theirs.iter().filter(|item| is_added(item) && !mine.contains(item));
            to_inline_yaml(&serde_json::to_value(my_items.chain(their_items).collect::<Vec<_>>()).ok()?)
        }
        _ => return None,
    };
    let comments: String = entries[1].split_inclusive('\n').filter(|line| line.starts_with('#')).collect();
    Some(format!("{key}: {value}\n{comments}"))
}
