//! Maps a category declared by an author to candidate built-in categories.

use std::sync::LazyLock;

use crate::search::tokenizer::{Word, extract_stems, iter_entries};

const AMBIGUOUS_MARKER: char = '?';

struct Alias {
    stems: Vec<Word>,
    category: &'static str,
    is_ambiguous: bool,
}

static ALIASES: LazyLock<Vec<Alias>> = LazyLock::new(|| {
    let lists = iter_entries(include_str!("../../../../builtin/categories/declared.txt"))
        .filter_map(|line| line.split_once(": "));
    let aliases = lists.flat_map(|(category, names)| {
        names.split(", ").map(move |name| Alias {
            stems: extract_stems(name),
            category,
            is_ambiguous: name.ends_with(AMBIGUOUS_MARKER),
        })
    });
    aliases.collect()
});

pub fn find_candidates(declared: &str) -> Vec<&'static str> {
    if declared.is_empty() {
        return Vec::new();
    }
    let tokenizations = [extract_stems(declared), extract_stems(&split_camel_case(declared))];
    let is_match = |alias: &&Alias| {
        tokenizations.iter().any(|words| words.windows(alias.stems.len()).any(|window| window == alias.stems))
    };
    let matches: Vec<&Alias> = ALIASES.iter().filter(is_match).collect();
    let all_ambiguous = matches.iter().all(|alias| alias.is_ambiguous);
    let mut categories: Vec<_> =
        matches.iter().filter(|alias| all_ambiguous || !alias.is_ambiguous).map(|alias| alias.category).collect();
    categories.dedup();
    categories
}

/// Inserts a space before each uppercase letter of `name`, as in `BigDataAndAnalytics`.
fn split_camel_case(name: &str) -> String {
    name.chars().flat_map(|ch| ch.is_uppercase().then_some(' ').into_iter().chain([ch])).collect()
}
