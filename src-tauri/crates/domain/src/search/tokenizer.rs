//! Tokenizes and stems text for indexing and querying.

use std::cell::RefCell;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const MAX_WORD_BYTES: usize = 24;
const MAX_CACHED_STEMS: usize = 30_000;

static STOP_WORDS: LazyLock<FxHashSet<Word>> = LazyLock::new(|| {
    iter_entries(include_str!("../../../../builtin/search/stop-words.txt")).flat_map(tokenize_text).collect()
});

/// A lowercase word, truncated to `MAX_WORD_BYTES` and stored inline to avoid allocation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word([u8; MAX_WORD_BYTES]);

impl Word {
    pub fn new(text: &str) -> Self {
        let length = text.floor_char_boundary(MAX_WORD_BYTES);
        let mut bytes = [0; MAX_WORD_BYTES];
        bytes[..length].copy_from_slice(&text.as_bytes()[..length]);
        Self(bytes)
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0[..self.0.iter().position(|byte| *byte == 0).unwrap_or(MAX_WORD_BYTES)]
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(self.as_bytes()).unwrap_or_default()
    }

    pub fn is_number(&self) -> bool {
        self.0.iter().take_while(|byte| **byte != 0).all(u8::is_ascii_digit)
    }

    /// Returns the memoized stem of the word, or `None` for a stop word.
    pub fn to_stem(self) -> Option<Self> {
        thread_local!(static STEMS: RefCell<FxHashMap<Word, Option<Word>>> = RefCell::default());
        STEMS.with_borrow_mut(|stems| {
            if stems.len() > MAX_CACHED_STEMS {
                stems.clear();
            }
            *stems.entry(self).or_insert_with(|| (!STOP_WORDS.contains(&self)).then(|| compute_stem(self.as_str())))
        })
    }

    /// Returns the stem, or the word itself if it is a stop word.
    pub fn to_normal_form(self) -> Self {
        self.to_stem().unwrap_or(self)
    }
}

fn compute_stem(word: &str) -> Word {
    let stem_english = |word: &str| Word::new(&Stemmer::create(Algorithm::English).stem(word));
    let british = ["isation", "isations", "ise", "ised", "ises", "ising", "iser"];
    let british = british.iter().find_map(|suffix| Some((word.strip_suffix(suffix)?, &suffix[2..])));
    match (word, british) {
        ("ios" | "https", _) => Word::new(word),
        ("added" | "adding", _) => Word::new("add"),
        ("gpus" | "cpus" | "prs" | "vms", _) => Word::new(&word[..word.len() - 1]),
        (_, Some((root, suffix))) if root.len() > 3 => stem_english(&format!("{root}iz{suffix}")),
        // The stemmer does not handle plural acronyms such as "pdfs" and "llms".
        _ if word.len() > 3 && !word.contains(['a', 'e', 'i', 'o', 'u', 'y']) && !word.ends_with("ss") => {
            Word::new(word.strip_suffix('s').unwrap_or(word))
        }
        _ => stem_english(word),
    }
}

/// Returns the lines of `list` that are neither empty nor comments.
pub fn iter_entries(list: &str) -> impl Iterator<Item = &str> {
    list.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

pub fn tokenize_text(text: &str) -> Vec<Word> {
    let mut words = Vec::new();
    for_each_word(text, |word| words.push(word));
    words
}

pub fn extract_stems(text: &str) -> Vec<Word> {
    tokenize_text(text).into_iter().filter_map(Word::to_stem).collect()
}

/// Returns `name` in lowercase without accents or punctuation.
pub fn make_name_key(name: &str) -> String {
    tokenize_text(name).iter().map(Word::as_str).collect()
}

/// Calls `visit` for each word of `text`. Scripts without word spacing yield character bigrams.
pub fn for_each_word(text: &str, mut visit: impl FnMut(Word)) {
    let bytes = text.as_bytes();
    let is_word_byte = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    let mut end = 0;
    while let Some(gap) = bytes[end..].iter().position(is_word_byte) {
        let start = end + gap;
        end = start + bytes[start..].iter().take_while(|byte| is_word_byte(byte)).count();
        let (before, piece, after) = (&text[..start], &text[start..end], &text[end..]);
        if piece.is_ascii() {
            let mut word = Word::new(piece);
            word.0.make_ascii_lowercase();
            visit(expand_symbols(before, word, after));
        } else {
            for_each_unicode_word(before, &fold_text(piece), after, &mut visit);
        }
    }
}

fn for_each_unicode_word(before_all: &str, text: &str, after_all: &str, visit: &mut impl FnMut(Word)) {
    let mut rest = text;
    while let Some(start) = rest.find(is_word_char) {
        let (before, from) = rest.split_at(start);
        let unspaced = from.starts_with(is_unspaced);
        let end = from.find(|ch| !is_word_char(ch) || is_unspaced(ch) != unspaced).unwrap_or(from.len());
        let (word, after) = from.split_at(end);
        if unspaced {
            for_each_bigram(word, visit);
        } else {
            let before = if from.len() == text.len() { before_all } else { before };
            visit(expand_symbols(before, Word::new(word), if after.is_empty() { after_all } else { after }));
        }
        rest = after;
    }
}

/// Maps C++, C#, F# and .NET to distinct alphabetic tokens, using the text `before` and `after` the word.
fn expand_symbols(before: &str, word: Word, after: &str) -> Word {
    match word.0 {
        [b'c', 0, ..] if after.starts_with("++") => Word::new("cpp"),
        [b'c', 0, ..] if after.starts_with('#') => Word::new("csharp"),
        [b'f', 0, ..] if after.starts_with('#') => Word::new("fsharp"),
        [b'n', b'e', b't', 0, ..] if before.ends_with('.') => Word::new("dotnet"),
        _ => word,
    }
}

fn for_each_bigram(run: &str, visit: &mut impl FnMut(Word)) {
    let bounds: Vec<usize> = run.char_indices().map(|(start, _)| start).chain([run.len()]).collect();
    if bounds.len() == 2 {
        visit(Word::new(run));
    }
    bounds.windows(3).for_each(|pair| visit(Word::new(&run[pair[0]..pair[2]])));
}

/// Converts `text` to lowercase NFKC, and removes Latin, Greek and Cyrillic diacritics.
fn fold_text(text: &str) -> String {
    let is_retained = |ch: &char| !matches!(ch, '\u{300}'..='\u{36f}' | '\u{fe00}'..='\u{fe0f}' | '™' | '\u{ad}');
    text.chars().filter(is_retained).nfkd().filter(is_retained).nfc().flat_map(char::to_lowercase).collect()
}

fn is_word_char(ch: char) -> bool {
    ch.is_alphanumeric() || is_combining_mark(ch)
}

/// Returns whether `ch` is Thai, kana, Han or Hangul.
fn is_unspaced(ch: char) -> bool {
    matches!(ch,
        '\u{e00}'..='\u{e7f}' | '\u{3005}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{323af}')
}
