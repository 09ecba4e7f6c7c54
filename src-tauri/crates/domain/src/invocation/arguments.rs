//! Substitutes `$ARGUMENTS`, `$0`, `$1`… as Claude Code does.

use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use regex::{Captures, Regex};

/// Matches, in order: an awk program that only prints fields, a currency amount, and a candidate placeholder.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"awk +(?:-[!-~]+ +)*'\{ *print(?:[ ,]*\$[0-9]+)+ *\}'",
        r"|\$[0-9]+[.,][0-9]",
        r"|(?<slashes>\\*)\$(?:ARGUMENTS\[(?<index>[0-9]+)\]|(?<all>ARGUMENTS)|(?<word>[A-Za-z0-9_]+\[?))",
    );
    Regex::new(pattern).expect("the pattern is valid")
});

/// Substitutes `arguments` into `body`, or appends them if no placeholder is filled. `names` lists the named positions.
pub fn fill_arguments(body: &str, names: &[&str], arguments: &str) -> String {
    let words = split_words(arguments);
    let mut has_filled = false;
    let filled = PLACEHOLDER.replace_all(body, |captures: &Captures| {
        let matched_text = &captures[0];
        let Some(slashes) = captures.name("slashes").map(|slashes| slashes.as_str()) else {
            return matched_text.to_owned();
        };
        let word = captures.name("word").map_or("", |word| word.as_str());
        let digits = captures.name("index").map_or(word.trim_end_matches('['), |index| index.as_str());
        let position = digits.parse::<usize>().ok().filter(|position| position.to_string() == digits);
        let value = match (position, names.iter().position(|name| *name == word)) {
            _ if captures.name("all").is_some() => Some(arguments),
            (Some(position), _) => words.get(position).map(String::as_str),
            (None, Some(position)) => Some(words.get(position).map_or("", String::as_str)),
            (None, None) => return matched_text.to_owned(),
        };
        match value {
            _ if slashes.len() == 1 => matched_text[1..].to_owned(),
            Some(value) => {
                has_filled = true;
                format!("{slashes}{value}{}", if word.ends_with('[') { "[" } else { "" })
            }
            None => matched_text.to_owned(),
        }
    });
    append_unused_arguments(filled.into_owned(), arguments, has_filled)
}

/// Fills only `$ARGUMENTS`. Positional and named placeholders are unchanged.
pub(super) fn fill_argument_string(body: &str, arguments: &str) -> String {
    let mut has_filled = false;
    let filled = PLACEHOLDER.replace_all(body, |captures: &Captures| {
        let is_placeholder = captures.name("all").is_some() && captures["slashes"].is_empty();
        has_filled |= is_placeholder;
        if is_placeholder { arguments } else { &captures[0] }.to_owned()
    });
    append_unused_arguments(filled.into_owned(), arguments, has_filled)
}

/// Escapes each `$N` in Markdown code, where it is an SQL, shell or regex parameter. Commands that the client runs at
/// invocation keep their placeholders.
pub(super) fn escape_positions_in_code(body: &str) -> String {
    let (mut escaped, mut copied_length) = (String::new(), 0);
    for (event, range) in Parser::new(body).into_offset_iter() {
        let is_literal_code = match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => !info.starts_with('!'),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => true,
            Event::Code(_) => !body[..range.start].ends_with('!'),
            _ => false,
        };
        if is_literal_code && range.start >= copied_length {
            escaped += &body[copied_length..range.start];
            escaped += &PLACEHOLDER.replace_all(&body[range.clone()], |captures: &Captures| {
                let digits = captures.name("word").map_or("", |word| word.as_str().trim_end_matches('['));
                let is_position = digits.parse::<usize>().is_ok_and(|index| index.to_string() == digits);
                format!("{}{}", if is_position && captures["slashes"].is_empty() { "\\" } else { "" }, &captures[0])
            });
            copied_length = range.end;
        }
    }
    escaped + &body[copied_length..]
}

fn append_unused_arguments(body: String, arguments: &str, has_filled: bool) -> String {
    if has_filled || arguments.is_empty() { body } else { format!("{body}\n\nARGUMENTS: {arguments}") }
}

/// Splits `text` like a shell, except that `#` is literal, backslashes in paths are retained and an unclosed quote is
/// literal.
pub(super) fn split_words(text: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            _ if quote == Some(character) => quote = None,
            '\\' if quote != Some('\'') => {
                let escaped = characters.next_if(|next| matches!(next, ' ' | '"' | '\''));
                word.get_or_insert_default().push(escaped.unwrap_or(character));
            }
            '"' | '\'' if quote.is_none() => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            _ if quote.is_none() && character.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    if quote.is_some() {
        return text.split_whitespace().map(str::to_owned).collect();
    }
    words.into_iter().chain(word).collect()
}
