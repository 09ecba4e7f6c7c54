//! Finds the boundaries and qualifiers of a matched phrase.

use std::ops::Range;

use super::lexicon::{BAN_VERB, FILLER, GENERIC, PERMISSION, PREPOSITION, RESTRICTOR, SUBORDINATOR, USE_VERB};
use super::tokenizer::Separator::{Comma, Label, Space};
use super::tokenizer::{Polarity, Role, Stem, Token};

/// Returns whether `word` can belong to an adjacent noun phrase, like "purple" in "purple gradients".
fn extends_noun_phrase(word: &Token) -> bool {
    let is_verb = word.role == Role::Verb || word.has_class(USE_VERB | BAN_VERB);
    word.is_content() && !word.has_class(FILLER) && !is_verb && word.text != "rather"
}

/// Returns whether the token range `phrase` is not preceded by a modifier in the same noun phrase.
pub fn starts_noun_phrase(sentence: &[Token], phrase: &Range<usize>) -> bool {
    let first = &sentence[phrase.start];
    let previous = sentence[..phrase.start].last();
    // In "Cut the end of animations", the head noun is "end".
    let is_possessor = matches!(&sentence[..phrase.start], [.., part, of] if of.text == "of"
        && extends_noun_phrase(part)
        && !matches!(part.text, "instead" | "place" | "lieu" | "kind" | "form" | "sort"));
    // In "No orphaned figures or tables", "orphaned" also modifies "tables".
    let shares_qualifier = matches!(&sentence[..phrase.start], [.., qualifier, _, or] if or.text == "or"
        && or.separator == Space && extends_noun_phrase(qualifier) && qualifier.text.ends_with("ed"));
    first.separator > Space
        || !is_possessor
            && !shares_qualifier
            && previous.is_none_or(|word| !extends_noun_phrase(word) || word.in_brackets != first.in_brackets)
}

/// Returns whether the token range `phrase` ends its noun phrase, unlike "class" in "class names".
pub fn ends_noun_phrase(sentence: &[Token], phrase: &Range<usize>) -> bool {
    let last = &sentence[phrase.end - 1];
    sentence.get(phrase.end).is_none_or(|word| {
        let is_same_span = word.in_brackets == last.in_brackets && word.in_code == last.in_code;
        word.separator > Space || !extends_noun_phrase(word) || !is_same_span
    })
}

/// Returns the stems that restrict where an instruction applies, such as "tests" in "no network calls in tests".
pub fn extract_qualifiers(sentence: &[Token], phrase: &Range<usize>) -> Vec<Stem> {
    let (first, last) = (&sentence[phrase.start], &sentence[phrase.end - 1]);
    let is_ban = first.polarity == Polarity::Negative || last.polarity == Polarity::Negative;
    let rest = sentence[phrase.end..].iter().take_while(|word| word.separator < Label);
    let rest = rest.filter(|word| word.in_brackets == first.in_brackets);
    let rest =
        rest.take_while(|word| if is_ban { word.polarity != Polarity::Positive } else { word.separator < Comma });
    let starts_reason =
        |word: &Token| word.has_class(SUBORDINATOR) && !word.has_class(RESTRICTOR) && word.text != "that";
    let rest = rest.take_while(|word| !starts_reason(word) && !matches!(word.text, "without" | "instead" | "rather"));
    let is_restrictor = |word: &Token| {
        word.has_class(RESTRICTOR)
            || is_ban && (word.has_class(PREPOSITION) || word.text == "that") && word.text != "like"
    };
    let mut tail = rest.take_while(|word| word.role != Role::Verb).skip_while(|word| !is_restrictor(word));
    tail.next();
    let condition = sentence[..phrase.start].iter().filter(|word| word.role == Role::Condition && !first.in_brackets);
    let words = condition.chain(tail.take_while(|word| word.separator < Comma));
    let words = words.filter(|word| word.is_content() && !word.has_class(GENERIC | PERMISSION | USE_VERB));
    words.map(|word| word.stem).collect()
}

/// Returns whether `phrase` is an item of an open-ended list, such as "pip, uv, etc.".
pub fn is_in_open_list(sentence: &[Token], phrase: &Range<usize>) -> bool {
    let is_listed = sentence.get(phrase.end).is_some_and(|next| next.separator == Comma);
    is_listed && sentence[phrase.end..].iter().take_while(|word| word.separator < Label).any(|word| word.text == "etc")
}
