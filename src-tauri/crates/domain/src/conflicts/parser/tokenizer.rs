//! Splits text into tokens that store their byte range and preceding separator.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use super::lexicon::{self, Class, FUNCTION_WORD};

/// Longer sentences are split, to bound the work on text without periods.
const MAX_SENTENCE_WORDS: usize = 120;
/// Longer quoted text is treated as an example instead of a name.
const MAX_QUOTED_NAME_WORDS: usize = 3;
const SYMBOLS: &str = "%<>≤≥❌✗✘🚫⛔👎✅✓✔👍";

/// The hash of a word without its inflectional suffix.
pub type Stem = u64;

/// The separator between a token and its predecessor, from weakest to strongest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Separator {
    /// A separator inside a compound such as `kebab-case` or `StyleSheet.create`.
    Joined,
    #[default]
    Space,
    Comma,
    /// A colon, dash, arrow or vertical bar.
    Label,
    Semicolon,
    Sentence,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Polarity {
    Positive,
    Negative,
    /// The token is part of a condition, a reason or an example.
    #[default]
    Neutral,
}

/// The strength of an instruction, from weakest to strongest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Modality {
    /// A description, or a command in a code fence.
    #[default]
    Descriptive,
    /// A fragment without a verb in a list or table.
    Listed,
    Imperative,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    Verb,
    /// Part of the noun phrase that is required or forbidden.
    Object,
    /// The object of a specific action verb, such as "squash".
    Patient,
    /// Part of a leading conditional clause.
    Condition,
    #[default]
    Other,
}

#[derive(Debug, Clone, Default)]
pub struct Token<'a> {
    pub text: &'a str,
    pub stem: Stem,
    pub class: Class,
    pub range: Range<usize>,
    pub separator: Separator,
    pub in_code: bool,
    /// True if the token is in a question or in long quoted text.
    pub is_cited: bool,
    pub in_brackets: bool,
    pub polarity: Polarity,
    pub modality: Modality,
    pub role: Role,
}

impl Token<'_> {
    pub fn has_class(&self, class: Class) -> bool {
        self.class & class != 0
    }

    /// Returns whether the token is alphanumeric and not a function word.
    pub fn is_content(&self) -> bool {
        !self.has_class(FUNCTION_WORD) && self.text.starts_with(char::is_alphanumeric)
    }

    /// Returns whether the token has the verb role, or is an unknown uninflected word that starts a sentence.
    pub fn may_be_verb(&self) -> bool {
        let is_inflected = ["s", "ing", "ed"].iter().any(|suffix| self.text.ends_with(suffix));
        self.role == Role::Verb
            || self.separator == Separator::Sentence && self.class == 0 && !self.in_code && !is_inflected
    }

    pub fn parse_number(&self) -> Option<f64> {
        const NAMES: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
        if self.text.starts_with(|ch: char| ch.is_ascii_digit()) {
            return self.text.replace(',', "").parse().ok();
        }
        NAMES.iter().zip(1..).find(|(name, _)| **name == self.text).map(|(_, number)| f64::from(number))
    }
}

/// Hashes `word` without its suffix. Unlike a full stemmer it does not allocate, because it runs on every token.
pub fn stem_word(word: &str) -> Stem {
    let strip = |word: &'_ str, suffix: &str| word.strip_suffix(suffix).map(str::len).filter(|length| *length >= 3);
    let singular = strip(word, "s").filter(|_| !word.ends_with("ss") && !word.ends_with("us"));
    let word = &word[..singular.unwrap_or(word.len())];
    let suffix = ["ing", "ied", "ed", "ie", "e", "y"].iter().find_map(|suffix| strip(word, suffix));
    let root = &word.as_bytes()[..suffix.unwrap_or(word.len())];
    match *root {
        // A three-letter root keeps its silent e, so that "pipe" differs from "pip" and "naming" equals "name".
        [first, second, third] if suffix.is_some() && b"aeiouy".contains(&second) && !b"aeiouwxy".contains(&third) => {
            FxBuildHasher.hash_one(&[first, second, third, b'e'][..])
        }
        [_, _, .., before, last] if before == last => FxBuildHasher.hash_one(&root[..root.len() - 1]),
        _ => FxBuildHasher.hash_one(root),
    }
}

pub fn split_sentences<'a, 'b>(words: &'a [Token<'b>]) -> impl Iterator<Item = &'a [Token<'b>]> {
    words.chunk_by(|_, next| next.separator < Separator::Sentence)
}

/// Tokenizes `text[range]`, which must be in ASCII lowercase.
pub fn tokenize_range(text: &str, range: Range<usize>) -> Vec<Token<'_>> {
    let mut tokenizer = Tokenizer { text: &text[..range.end], separator: Separator::Sentence, ..Tokenizer::default() };
    tokenizer.words.reserve(range.len() / 5);
    let mut offset = range.start;
    while let Some(ch) = tokenizer.text[offset..].chars().next() {
        offset =
            if ch.is_alphanumeric() { tokenizer.scan_word(offset) } else { tokenizer.scan_punctuation(offset, ch) };
    }
    let mut words = tokenizer.words;
    // A function word inside a compound, as in `no-op` or `sign-off`, is treated as a content word.
    for index in 1..words.len() {
        if words[index].separator == Separator::Joined {
            words[index - 1].class &= lexicon::FILLER | lexicon::HEDGE;
            words[index].class &= lexicon::FILLER;
        }
    }
    words
}

#[derive(Default)]
struct Tokenizer<'a> {
    text: &'a str,
    words: Vec<Token<'a>>,
    separator: Separator,
    in_code: bool,
    depth: usize,
    quote_start: Option<usize>,
    sentence_start: usize,
}

impl<'a> Tokenizer<'a> {
    fn scan_word(&mut self, start: usize) -> usize {
        let rest = &self.text[start..];
        // URLs produce no tokens.
        if rest.starts_with("https://") || rest.starts_with("http://") {
            let url = &rest[..rest.find(|ch: char| ch.is_whitespace() || "`)>\"|".contains(ch)).unwrap_or(rest.len())];
            return start + url.trim_end_matches(['.', ',', ';', ':']).len();
        }
        let digit_at = |index: usize| rest.as_bytes().get(index).is_some_and(u8::is_ascii_digit);
        let is_number = digit_at(0);
        let is_end = |(index, ch): &(usize, char)| match ch {
            '.' | ',' => !(is_number && digit_at(index + 1)),
            _ if is_number => !ch.is_ascii_digit(),
            '+' | '#' => !matches!(&rest[..*index], "c" | "c+" | "f"),
            _ => !ch.is_alphanumeric(),
        };
        let (word, rest) = rest.split_at(rest.char_indices().find(is_end).map_or(rest.len(), |(index, _)| index));
        let suffix = rest.strip_prefix(['\'', '’']).filter(|_| !self.in_code).unwrap_or_default();
        let suffix_length = suffix.bytes().take_while(u8::is_ascii_alphabetic).count();
        let end = if suffix_length == 0 { start + word.len() } else { self.text.len() - suffix.len() + suffix_length };
        if &suffix[..suffix_length] == "t" || word == "cannot" {
            let verb = if word.starts_with("can") { "must" } else { word.strip_suffix('n').unwrap_or(word) };
            self.push_token(verb, start..end);
            self.separator = Separator::Space;
            self.push_token("not", start..end);
        } else {
            self.push_token(word, start..end);
        }
        end
    }

    fn push_token(&mut self, text: &'a str, range: Range<usize>) {
        if self.separator == Separator::Sentence || self.words.len() - self.sentence_start >= MAX_SENTENCE_WORDS {
            (self.separator, self.sentence_start) = (Separator::Sentence, self.words.len());
        }
        self.words.push(Token {
            text,
            stem: stem_word(text),
            class: if self.in_code { 0 } else { lexicon::lookup_class(text) },
            range,
            separator: std::mem::replace(&mut self.separator, Separator::Joined),
            in_code: self.in_code,
            in_brackets: self.depth > 0,
            ..Token::default()
        });
    }

    fn scan_punctuation(&mut self, offset: usize, ch: char) -> usize {
        let end = offset + ch.len_utf8();
        let (before, rest) = (&self.text[..offset], &self.text[end..]);
        let is_infix = self.separator == Separator::Joined && rest.starts_with(char::is_alphanumeric);
        let separator = match ch {
            ' ' => Separator::Space,
            '`' => {
                self.in_code = !self.in_code;
                self.separator = self.separator.max(Separator::Space);
                return self.text.len() - rest.trim_start_matches('`').len();
            }
            '-' | '_' | '.' | '–' if is_infix => Separator::Joined,
            '/' | ':' | '@' if is_infix && self.in_code => Separator::Joined,
            _ if self.in_code => Separator::Space,
            ']' if rest.starts_with('(') => {
                let url_end = rest.find([')', ' ', '\n', ']']).unwrap_or(rest.len());
                return end + url_end + usize::from(rest[url_end..].starts_with(')'));
            }
            '(' | ')' => {
                self.depth = if ch == '(' { self.depth + 1 } else { self.depth.saturating_sub(1) };
                Separator::Space
            }
            '"' | '“' | '”' => {
                self.toggle_quote();
                Separator::Space
            }
            ',' | '/' => Separator::Comma,
            '.' if self.follows_abbreviation() || rest.starts_with(char::is_alphanumeric) => Separator::Space,
            '!' if rest.starts_with(char::is_alphanumeric) => Separator::Space,
            '?' if self.quote_start.is_none() && self.depth == 0 => {
                self.words[self.sentence_start..].iter_mut().for_each(|word| word.is_cited = true);
                Separator::Sentence
            }
            '.' | '!' | '?' => Separator::Sentence,
            ';' => Separator::Semicolon,
            '-' if rest.starts_with('>') => return self.merge_separator(Separator::Label, end + 1),
            '-' if !rest.starts_with(char::is_whitespace) => Separator::Space,
            ':' | '—' | '–' | '-' | '→' | '|' => Separator::Label,
            '>' if ["\n", "\n ", "\n  ", "> ", ">"].iter().any(|mark| before.ends_with(mark)) => Separator::Space,
            _ if SYMBOLS.contains(ch) => {
                self.separator = self.separator.max(Separator::Space);
                self.push_token(&self.text[offset..end], offset..end);
                Separator::Space
            }
            _ => Separator::Space,
        };
        self.merge_separator(separator, end)
    }

    fn merge_separator(&mut self, separator: Separator, end: usize) -> usize {
        let enclosed = self.depth > 0 || self.quote_start.is_some();
        self.separator = self.separator.max(if enclosed { separator.min(Separator::Comma) } else { separator });
        end
    }

    fn toggle_quote(&mut self) {
        match self.quote_start.take() {
            None => self.quote_start = Some(self.words.len()),
            Some(start) if self.words.len() - start > MAX_QUOTED_NAME_WORDS => {
                self.words[start..].iter_mut().for_each(|word| word.is_cited = true);
            }
            Some(start) => self.words[start..].iter_mut().for_each(|word| word.class = 0),
        }
    }

    fn follows_abbreviation(&self) -> bool {
        let [.., before, last] = &self.words[..] else { return false };
        matches!((before.text, last.text), ("e", "g") | ("i", "e") | (_, "vs"))
    }
}
