//! A statement extracted from a skill, with its scope and source range.

use std::ops::Range;

use crate::conflicts::finding::Evidence;
use crate::conflicts::parser::Polarity::{self, Negative};
use crate::conflicts::parser::phrase::extract_qualifiers;
use crate::conflicts::parser::{BlockKind, Modality, SectionPolarity, Stem, TextBlock, Token};
use crate::conflicts::profile::Participant;
use crate::conflicts::subjects::{Scope, SubjectTable};
use crate::text::{collapse_whitespace, truncate_chars};

/// For a longer block, only the matching sentence is quoted.
const MAX_QUOTE_BYTES: usize = 220;
const MAX_WINDOW_WORDS: usize = 60;
const MAX_HEADING_CHARS: usize = 120;

/// A tokenized text block with the context needed to interpret it.
pub struct BlockContext<'a> {
    pub table: &'a SubjectTable,
    /// The content of the file in ASCII lowercase.
    pub text: &'a str,
    pub block: &'a TextBlock,
    pub words: &'a [Token<'a>],
    /// The tokens of the enclosing headings and the lead-in.
    pub headings: &'a [Token<'a>],
    /// The tokens of the skill's name and description.
    pub header: &'a [Token<'a>],
    pub scope: Scope,
    /// True if the skill's rules apply to every task.
    pub is_global: bool,
}

impl BlockContext<'_> {
    /// Returns whether a heading marks the block as a step of a procedure.
    pub fn is_step(&self) -> bool {
        let keywords = ["step", "steps", "phase", "workflow", "workflows", "procedure"];
        self.headings.iter().any(|word| keywords.contains(&word.text))
    }

    /// Returns whether the block is a table cell with neutral section polarity.
    pub fn is_table_entry(&self) -> bool {
        self.block.kind == BlockKind::Cell && self.block.section == SectionPolarity::Neutral
    }

    /// Returns the block's tokens, or `sentence` if the block has more than `MAX_WINDOW_WORDS` tokens.
    pub fn select_window<'a>(&'a self, sentence: &'a [Token]) -> &'a [Token<'a>] {
        if self.words.len() <= MAX_WINDOW_WORDS { self.words } else { sentence }
    }
}

pub struct Statement {
    /// A short label for the selected option, such as "pnpm" or "no enums".
    pub choice: String,
    pub polarity: Polarity,
    pub modality: Modality,
    pub scope: Scope,
    pub quote_range: Range<usize>,
    /// True if the sentence contains "always" or "never" before the end of the match.
    pub is_emphatic: bool,
    /// The stems that restrict where the statement applies.
    qualifiers: Vec<Stem>,
    /// The stems of the surrounding text and the enclosing headings.
    context_stems: Vec<Stem>,
    match_range: Range<usize>,
    /// The byte ranges of the nearest heading and of a lead-in with non-neutral polarity.
    labels: Vec<Range<usize>>,
    is_heading: bool,
}

impl Statement {
    /// Creates a statement for the token range `phrase` of `sentence`.
    pub fn new(
        context: &BlockContext,
        sentence: &[Token],
        phrase: &Range<usize>,
        choice: &str,
        polarity: Polarity,
        modality: Modality,
    ) -> Self {
        let BlockContext { table, block, .. } = context;
        let window = context.select_window(sentence);
        let heading_scope = table.scopes.merge_scopes(context.scope, table.scopes.detect_scope(context.headings));
        let lead_in = block.lead_in.as_ref().filter(|lead_in| lead_in.section != SectionPolarity::Neutral);
        Self {
            choice: if polarity == Negative { format!("no {}", strip_article(choice)) } else { choice.to_owned() },
            polarity,
            modality,
            scope: table.scopes.merge_scopes(heading_scope, table.scopes.detect_scope(sentence)),
            quote_range: find_quote_range(context, sentence),
            is_emphatic: sentence[..phrase.end].iter().any(|word| matches!(word.text, "always" | "never")),
            qualifiers: extract_qualifiers(sentence, phrase),
            context_stems: window.iter().chain(context.headings).map(|word| word.stem).collect(),
            match_range: sentence[phrase.start].range.start..sentence[phrase.end - 1].range.end,
            labels: block.headings.last().into_iter().chain(lead_in.map(|lead_in| &lead_in.range)).cloned().collect(),
            is_heading: block.kind == BlockKind::Heading,
        }
    }

    /// Returns a key that sorts the best quote first: non-heading, then positive, then unqualified, then earliest.
    pub fn to_sort_key(&self) -> (bool, bool, bool, usize) {
        (self.is_heading, self.polarity == Negative, self.is_qualified(), self.quote_range.start)
    }

    /// Returns whether the last matched word is capitalized in the original text.
    pub fn is_proper_noun(&self, participant: &Participant) -> bool {
        let last_word = participant.skill.text[self.match_range.clone()].split_whitespace().next_back();
        last_word.is_some_and(|word| word.starts_with(char::is_uppercase))
    }

    pub fn is_qualified(&self) -> bool {
        !self.qualifiers.is_empty()
    }

    /// Returns whether at least half of the qualifiers occur in the context of `other` or the topic of `participant`.
    pub fn applies_to_participant(&self, other: &Self, participant: &Participant) -> bool {
        let is_mentioned = |stem: &Stem| other.context_stems.contains(stem) || participant.profile.topic.contains(stem);
        self.qualifiers.iter().filter(|stem| is_mentioned(stem)).count() * 2 >= self.qualifiers.len()
    }

    pub fn to_evidence(&self, participant: &Participant) -> Evidence {
        let text = &participant.skill.text;
        let format_label = |label: &Range<usize>| {
            let label =
                collapse_whitespace(&truncate_chars(&text[label.clone()], MAX_HEADING_CHARS).replace(['*', '`'], ""));
            label.trim_matches([':', '#', ' ']).to_owned()
        };
        let heading = self.labels.iter().map(format_label).collect::<Vec<_>>().join(" › ");
        let marks = std::slice::from_ref(&self.match_range);
        Evidence {
            heading: Some(heading).filter(|heading| !heading.is_empty()),
            choice: Some(self.choice.clone()),
            ..Evidence::from_range(participant.name, participant.path, text, self.quote_range.clone(), marks)
        }
    }
}

fn strip_article(choice: &str) -> &str {
    ["a ", "an ", "the "].iter().find_map(|article| choice.strip_prefix(article)).unwrap_or(choice)
}

/// Returns the byte range to quote: the block if it is one short line, otherwise `sentence` with its punctuation. It
/// excludes other instructions, because a decision tells the model to disregard the whole quote.
fn find_quote_range(context: &BlockContext, sentence: &[Token]) -> Range<usize> {
    let TextBlock { quote_range, range, kind, .. } = context.block;
    let span = sentence[0].range.start..sentence[sentence.len() - 1].range.end;
    let is_other_instruction =
        |word: &Token| word.modality > Modality::Descriptive && !span.contains(&word.range.start);
    let is_one_line =
        quote_range.len() <= MAX_QUOTE_BYTES && !context.text[quote_range.clone()].trim_end().contains('\n');
    if is_one_line && (*kind == BlockKind::Cell || !context.words.iter().any(is_other_instruction)) {
        return quote_range.clone();
    }
    let Range { start, end } = span;
    // Inline code can end in punctuation, as in `git add .`.
    let closes_code =
        |length: &usize| sentence[sentence.len() - 1].in_code && context.text[end + length..].starts_with('`');
    let closing = context.text[end..range.end].find(|ch: char| ch == '`' || ch.is_alphanumeric());
    let end = end + closing.filter(closes_code).unwrap_or(0);
    let is_punctuation = |ch: &char| !ch.is_whitespace() && !ch.is_alphanumeric();
    let before: usize =
        context.text[range.start..start].chars().rev().take_while(is_punctuation).map(char::len_utf8).sum();
    let after: usize = context.text[end..range.end].chars().take_while(is_punctuation).map(char::len_utf8).sum();
    start - before..end + after
}

/// Returns whether the qualifiers and scopes of both `lines` can apply to the same case.
pub fn scopes_overlap(lines: [&Statement; 2], sides: [&Participant; 2], dimensions: &[Scope]) -> bool {
    let [left, right] = lines;
    let applies = [left.applies_to_participant(right, sides[1]), right.applies_to_participant(left, sides[0])];
    let overlaps = match (left.polarity, right.polarity) {
        (Negative, _) => applies[0],
        (_, Negative) => applies[1],
        _ => applies[0] || applies[1],
    };
    overlaps && !dimensions.iter().any(|dimension| left.scope.is_disjoint_in(right.scope, *dimension))
}
