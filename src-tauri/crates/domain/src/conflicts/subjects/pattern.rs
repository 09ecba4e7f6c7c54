//! Parses word patterns and matches them against token stems by backtracking.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::conflicts::parser::lexicon::{FILLER, NEGATOR};
use crate::conflicts::parser::{Separator, Stem, Token, tokenize_range};

const MAX_SKIPPED_WORDS: usize = 4;
/// Limits a path capture, because an unclosed backtick marks all remaining tokens as code.
const MAX_PATH_WORDS: usize = 32;
const MAX_DEPTH: usize = 16;
/// Limits backtracking in patterns with many optional groups.
const MAX_STEPS: usize = 2_000;

/// Named patterns that other patterns reference as `$name`.
pub type Phrases = BTreeMap<String, Pattern>;

#[derive(Debug, Clone)]
pub struct Pattern(Arc<[Vec<Node>]>);

#[derive(Debug)]
enum Node {
    Token {
        stem: Stem,
        in_code: bool,
    },
    Either(Pattern),
    Optional(Pattern),
    /// `...` skips up to `MAX_SKIPPED_WORDS` tokens.
    Skip,
    /// `^` asserts that the next token is an imperative verb.
    Verb,
    /// `#` captures a number or a range.
    Amount,
    /// `@` captures a path in backticks.
    Path,
}

#[derive(Debug, Clone, Default)]
pub struct PatternMatch {
    pub words: Range<usize>,
    /// The token range captured by `#` or `@`.
    pub value: Range<usize>,
}

impl Pattern {
    pub fn parse(source: &str, phrases: &Phrases) -> Result<Self, String> {
        let source = source.to_ascii_lowercase();
        let mut rest = source.as_str();
        let pattern = Self::parse_alternatives(&mut rest, phrases, 0)?;
        match rest.chars().next() {
            Some(bracket) => Err(format!("pattern `{source}` has an unmatched `{bracket}`")),
            None if pattern.collect_first_stems(&mut Vec::new()) => Ok(pattern),
            None => Err("each alternative needs a word or a `#` before any `...` or `@`".to_owned()),
        }
    }

    fn parse_alternatives(rest: &mut &str, phrases: &Phrases, depth: usize) -> Result<Self, String> {
        if depth > MAX_DEPTH {
            return Err(format!("pattern exceeds the maximum bracket depth of {MAX_DEPTH}"));
        }
        let (mut alternatives, mut nodes) = (Vec::new(), Vec::new());
        loop {
            *rest = rest.trim_start();
            let Some(symbol) = rest.chars().next().filter(|symbol| !")]".contains(*symbol)) else { break };
            let length = match symbol {
                '.' if rest.starts_with("...") => 3,
                '|' | '(' | '[' | '^' | '#' | '@' => 1,
                _ => rest.find(|ch: char| ch.is_whitespace() || "|()[]".contains(ch)).unwrap_or(rest.len()),
            };
            let (lexeme, after) = rest.split_at(length);
            *rest = after;
            match lexeme {
                "|" => alternatives.push(std::mem::take(&mut nodes)),
                "(" | "[" => {
                    let inner = Self::parse_alternatives(rest, phrases, depth + 1)?;
                    let closer = if lexeme == "(" { ')' } else { ']' };
                    *rest = rest.strip_prefix(closer).ok_or(format!("`{lexeme}` is not closed"))?;
                    nodes.push(if lexeme == "(" { Node::Either(inner) } else { Node::Optional(inner) });
                }
                "..." => nodes.push(Node::Skip),
                "^" => nodes.push(Node::Verb),
                "#" => nodes.push(Node::Amount),
                "@" => nodes.push(Node::Path),
                _ if symbol == '$' => {
                    let phrase = phrases.get(&lexeme[1..]).ok_or_else(|| format!("there is no phrase `{lexeme}`"))?;
                    nodes.push(Node::Either(phrase.clone()));
                }
                _ => {
                    // Use the prose tokenizer, so that `don't` and `kebab-case` produce the same tokens as in a skill.
                    let words = tokenize_range(lexeme, 0..lexeme.len());
                    nodes.extend(words.iter().map(|word| Node::Token { stem: word.stem, in_code: word.in_code }));
                }
            }
        }
        alternatives.push(nodes);
        Ok(Self(alternatives.into()))
    }

    /// Appends the possible first stems to `stems` (`None` for a number). Returns false if they are unbounded.
    fn collect_first_stems(&self, stems: &mut Vec<Option<Stem>>) -> bool {
        self.0.iter().all(|nodes| collect_first_stems(nodes, stems))
    }

    pub fn is_match(&self, words: &[Token]) -> bool {
        (0..words.len()).any(|start| self.0.iter().any(|nodes| match_at(nodes, words, start).is_some()))
    }
}

fn collect_first_stems(nodes: &[Node], stems: &mut Vec<Option<Stem>>) -> bool {
    match nodes.split_first() {
        Some((Node::Token { stem, .. }, _)) => stems.push(Some(*stem)),
        Some((Node::Amount, _)) => stems.push(None),
        Some((Node::Either(inner), _)) => return inner.collect_first_stems(stems),
        Some((Node::Optional(inner), rest)) => {
            return inner.collect_first_stems(stems) && collect_first_stems(rest, stems);
        }
        Some((Node::Verb, rest)) => return collect_first_stems(rest, stems),
        Some((Node::Skip | Node::Path, _)) | None => return false,
    }
    true
}

/// Tagged patterns, indexed by first stem so that all are matched in one pass over a sentence.
pub struct PatternSet<Tag> {
    by_first_stem: FxHashMap<Option<Stem>, Vec<(Pattern, usize, Tag)>>,
}

impl<Tag> Default for PatternSet<Tag> {
    fn default() -> Self {
        Self { by_first_stem: FxHashMap::default() }
    }
}

impl<Tag: Copy> PatternSet<Tag> {
    pub fn insert(&mut self, pattern: &Pattern, tag: Tag) {
        for (alternative, nodes) in pattern.0.iter().enumerate() {
            let mut stems = Vec::new();
            collect_first_stems(nodes, &mut stems);
            stems.sort_unstable();
            stems.dedup();
            for stem in stems {
                self.by_first_stem.entry(stem).or_default().push((pattern.clone(), alternative, tag));
            }
        }
    }

    pub fn find_matches<'a>(&'a self, words: &'a [Token]) -> impl Iterator<Item = (Tag, PatternMatch)> + 'a {
        words.iter().enumerate().flat_map(move |(start, word)| {
            let by_number = word.parse_number().and_then(|_| self.by_first_stem.get(&None));
            let candidates = self.by_first_stem.get(&Some(word.stem)).into_iter().chain(by_number).flatten();
            candidates.filter_map(move |(pattern, alternative, tag)| {
                Some((*tag, match_at(&pattern.0[*alternative], words, start)?))
            })
        })
    }
}

/// Matches `nodes` at `words[start]`, on compound boundaries only: `blocking` does not match `non-blocking`.
fn match_at(nodes: &[Node], words: &[Token], start: usize) -> Option<PatternMatch> {
    if words[start].separator == Separator::Joined {
        return None;
    }
    let mut matcher = Matcher { words, start, value: 0..0, steps: 0 };
    let end = matcher.match_nodes(nodes, None, start)?;
    Some(PatternMatch { words: start..end, value: matcher.value })
}

/// The nodes that remain to be matched after the current group.
struct Continuation<'a> {
    nodes: &'a [Node],
    outer: Option<&'a Continuation<'a>>,
}

struct Matcher<'a> {
    words: &'a [Token<'a>],
    start: usize,
    value: Range<usize>,
    steps: usize,
}

impl Matcher<'_> {
    /// Matches `nodes` and then `next` from `words[index]`, and returns the exclusive end index.
    fn match_nodes(&mut self, nodes: &[Node], next: Option<&Continuation>, index: usize) -> Option<usize> {
        let word = self.words.get(index).filter(|word| index == self.start || word.separator < Separator::Semicolon);
        let Some((node, rest)) = nodes.split_first() else {
            return match next {
                Some(Continuation { nodes, outer }) => self.match_nodes(nodes, *outer, index),
                None => word
                    .is_none_or(|word| word.separator != Separator::Joined || word.has_class(FILLER))
                    .then_some(index),
            };
        };
        self.steps += 1;
        match node {
            _ if self.steps > MAX_STEPS => None,
            Node::Token { stem, in_code } => {
                word.filter(|word| word.stem == *stem && (word.in_code || !in_code))?;
                self.match_nodes(rest, next, index + 1)
            }
            Node::Verb => word.filter(|word| word.may_be_verb()).and_then(|_| self.match_nodes(rest, next, index)),
            Node::Either(inner) | Node::Optional(inner) => {
                let after = Continuation { nodes: rest, outer: next };
                let can_start = |nodes: &&Vec<Node>| match nodes.first() {
                    Some(Node::Token { stem, .. }) => word.is_some_and(|word| word.stem == *stem),
                    _ => true,
                };
                let end =
                    inner.0.iter().filter(can_start).find_map(|nodes| self.match_nodes(nodes, Some(&after), index));
                end.or_else(|| matches!(node, Node::Optional(_)).then(|| self.match_nodes(rest, next, index))?)
            }
            Node::Skip => {
                let is_skippable = |word: &&Token| word.separator < Separator::Semicolon && !word.has_class(NEGATOR);
                let max_skipped = self.words[index..].iter().take(MAX_SKIPPED_WORDS).take_while(is_skippable).count();
                (0..=max_skipped).find_map(|skipped| self.match_nodes(rest, next, index + skipped))
            }
            Node::Amount => {
                word?;
                self.value = index..index + count_amount_tokens(&self.words[index..])?;
                self.match_nodes(rest, next, self.value.end)
            }
            Node::Path => {
                word.filter(|word| word.in_code)?;
                let length = self.words[index..].iter().take(MAX_PATH_WORDS).take_while(|word| word.in_code).count();
                self.value = index..index + length;
                self.match_nodes(rest, next, self.value.end)
            }
        }
    }
}

/// Returns the number of tokens in the number or range at the start of `words`.
pub fn count_amount_tokens(words: &[Token]) -> Option<usize> {
    words.first()?.parse_number()?;
    Some(match words {
        [_, high, ..] if high.separator == Separator::Joined && high.parse_number().is_some() => 2,
        [_, to, high, ..] if to.text == "to" && high.parse_number().is_some() => 3,
        _ => 1,
    })
}
