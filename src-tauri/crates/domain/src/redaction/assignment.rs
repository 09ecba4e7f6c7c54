//! Parses the value after a name such as `password`, and decides whether it is a secret.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::detection::Sensitivity;
use super::literals::{
    find_block_indentation, find_closing_quote, find_concatenated_literal, find_opening_quote, find_scalar,
    find_wrapped_literal, get_first_line, measure_block, measure_concatenation, measure_token,
};
use super::names::{NameKind, classify_name, is_secret_setting};
use super::values::{is_generated, is_secret_literal, is_secret_scalar, is_secret_value, is_webhook_path};

const MAX_NAME_BYTES: usize = 64;

/// What delimits a value.
#[derive(Clone, Copy)]
enum Syntax<'a> {
    Quoted { quote: &'static str, is_parenthesized: bool },
    Block { indentation: &'a str },
    Unquoted { starts_line: bool },
    QueryParameter,
}

pub(super) struct Assignment<'a> {
    pub name: &'a str,
    kind: Option<NameKind>,
    separator: &'a str,
    /// As in `Authorization: Basic`.
    scheme: Option<&'static str>,
    syntax: Syntax<'a>,
    /// The first token of the value.
    pub value: &'a str,
    pub value_start: usize,
    /// Whether `value` is a complete string literal.
    is_quoted: bool,
    /// False for a Markdown code span, and for the verb in `Tests pass: "…"`.
    allows_passphrase: bool,
    /// The text after `value`.
    remainder: &'a str,
}

impl<'a> Assignment<'a> {
    pub fn parse(text: &'a str, separator: Range<usize>) -> Option<Self> {
        let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
        let name_length = text[..separator.start].bytes().rev().take(MAX_NAME_BYTES).take_while(is_name_byte).count();
        let mut name_start = separator.start - name_length;
        let before_name = &text.as_bytes()[..name_start];
        if before_name.last_chunk::<4>().is_some_and(|word| word.eq_ignore_ascii_case(b"api ")) {
            name_start -= 4;
        }
        let (name, mut value_start) = (&text[name_start..separator.start], separator.end);
        let separator = &text[separator];
        let is_bearer = name.eq_ignore_ascii_case("bearer");
        let is_parenthesized = text[value_start..].starts_with('(');
        let mut syntax = match before_name {
            [.., b'?'] => Syntax::QueryParameter,
            _ => Syntax::Unquoted { starts_line: is_line_start(before_name) },
        };
        if separator.contains([':', '=']) {
            let rest = &text[value_start..];
            if let Some(indentation) = find_block_indentation(rest) {
                value_start += indentation.end;
                syntax = Syntax::Block { indentation: &rest[indentation] };
            } else {
                value_start += find_wrapped_literal(rest).unwrap_or(0);
            }
        } else if is_bearer {
            value_start += find_concatenated_literal(&text[value_start..], false).unwrap_or(0);
        }
        let mut quote = find_opening_quote(&text[value_start..]);
        value_start += quote.map_or(0, str::len);
        let scheme = ["bearer ", "basic ", "token ", "bot ", "apikey "].into_iter().find(|scheme| {
            text[value_start..].get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme))
        });
        // In "the token Bearer …", the scheme starts the next assignment.
        if scheme.is_some() && separator.trim().is_empty() {
            return None;
        }
        value_start += scheme.map_or(0, str::len);
        if let Some(offset) = scheme.and_then(|_| find_concatenated_literal(&text[value_start..], false)) {
            quote = find_opening_quote(&text[value_start + offset..]);
            value_start += offset + quote.map_or(0, str::len);
        }
        let rest = &text[value_start..];
        let mut value = &rest[..measure_token(rest, quote.is_some(), matches!(syntax, Syntax::QueryParameter))];
        let is_quoted = quote.is_some_and(|quote| rest[value.len()..].starts_with(quote));
        if !is_quoted && !value.ends_with("...") {
            value = value.trim_end_matches(['.', ',', ';', ':', ')', ']', '}', '>', '*', '&']);
        }
        let syntax = quote.map_or(syntax, |quote| Syntax::Quoted { quote, is_parenthesized });
        let kind = if is_bearer { Some(NameKind::Credential) } else { classify_name(name) };
        let follows_word = matches!(before_name, [.., letter, b' '] if letter.is_ascii_alphabetic());
        let is_verb = name.eq_ignore_ascii_case("pass") && follows_word && !separator.contains('=');
        let allows_passphrase = quote != Some("`") && !is_verb;
        let remainder = &rest[value.len()..];
        Some(Self {
            name,
            kind,
            separator,
            scheme,
            syntax,
            value,
            value_start,
            is_quoted,
            allows_passphrase,
            remainder,
        })
    }

    /// Returns the end of the complete value in `text`, if the value is a secret.
    pub fn find_secret_end(&self, text: &str, sensitivity: Sensitivity) -> Option<usize> {
        let rest = &text[self.value_start..];
        let is_secret_token = self.is_secret_token(sensitivity);
        let kind = self.kind.filter(|kind| *kind > NameKind::Ambiguous && self.is_explicit() && self.scheme.is_none());
        let is_secret = |literal: &str| {
            let is_eligible = self.allows_passphrase || !literal.contains(' ');
            is_secret_token || (is_eligible && kind.is_some_and(|kind| is_secret_literal(kind, literal)))
        };
        let length = match self.syntax {
            _ if kind.is_none() && !is_secret_token => None,
            Syntax::Quoted { quote, is_parenthesized } => find_closing_quote(rest, quote)
                .filter(|length| is_secret(&rest[..*length]))
                .map(|length| length + measure_concatenation(&rest[length..], quote, is_parenthesized)),
            Syntax::Block { indentation } => {
                is_secret(get_first_line(rest).trim_end()).then(|| measure_block(rest, indentation))
            }
            Syntax::Unquoted { starts_line } => {
                kind.and_then(|kind| self.measure_unquoted_secret(rest, kind, starts_line, is_secret_token))
            }
            Syntax::QueryParameter => None,
        };
        length.max(is_secret_token.then_some(self.value.len())).map(|length| self.value_start + length)
    }

    fn measure_unquoted_secret(
        &self,
        rest: &str,
        kind: NameKind,
        starts_line: bool,
        is_secret_token: bool,
    ) -> Option<usize> {
        let line = get_first_line(rest).split(" #").next()?.trim_end();
        let next_words = line.split_once(' ').map(|(_, words)| words);
        let is_whole_line = starts_line && next_words.is_none();
        if kind != NameKind::Password && !is_whole_line {
            return None;
        }
        // A plain YAML scalar continues after a space.
        let is_continued = next_words.is_some_and(|words| words.starts_with(char::is_alphanumeric));
        if is_secret_token && starts_line && is_continued && self.separator.trim() == ":" && !line.contains([':', ','])
        {
            return Some(line.len());
        }
        let scalar = find_scalar(rest, is_whole_line);
        let has_punctuation = scalar.len() > self.value.len() || scalar.contains(['(', '[', '{']);
        (is_secret_token || (has_punctuation && is_secret_scalar(kind, scalar, is_whole_line))).then_some(scalar.len())
    }

    fn is_explicit(&self) -> bool {
        self.separator.contains([':', '=']) || self.name.starts_with("--") || self.remainder.starts_with("</")
    }

    pub fn is_secret_token(&self, sensitivity: Sensitivity) -> bool {
        let Self { name, value, .. } = *self;
        let is_explicit = self.is_explicit();
        let is_expression = !self.is_quoted && value.contains(['(', '[', '{']);
        if value.is_empty() || is_expression || self.remainder.starts_with('…') {
            return false;
        }
        if sensitivity == Sensitivity::Fragment && is_explicit && !value.contains('$') && is_secret_setting(name, value)
        {
            return true;
        }
        if let Some((_, url)) = value.split_once("://") {
            let path = url.split_once('/').map_or("", |(_, path)| path);
            return is_explicit && name.to_lowercase().contains("webhook") && is_webhook_path(path);
        }
        if self.scheme == Some("basic ")
            && let Some((_, password)) = decode_base64(value).as_ref().and_then(|login| login.split_once(':'))
        {
            return is_secret_value(NameKind::Password, password) || value.len() > 24;
        }
        let Some(kind) = self.kind else { return false };
        let is_prose = !is_explicit && !name.eq_ignore_ascii_case("bearer");
        if is_prose {
            return kind > NameKind::Ambiguous && is_secret_value(NameKind::Ambiguous, value);
        }
        let may_be_identifier = !self.is_quoted
            && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.?!:".contains(&byte))
            && (value.contains(['_', '.', ':'])
                || self.separator.contains(" =")
                || self.remainder.starts_with([',', ')']));
        is_secret_value(kind, value) && (!may_be_identifier || is_generated(value))
    }
}

/// Whether the last line of `text` has only indentation, a list marker, `export` or the qualifier of a dotted name.
fn is_line_start(text: &[u8]) -> bool {
    let window = &text[text.len().saturating_sub(2 * MAX_NAME_BYTES)..];
    let prefix = window.rsplit(|byte| *byte == b'\n').next().unwrap_or_default().trim_ascii_start();
    let is_qualifier = prefix.iter().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(byte));
    is_qualifier || matches!(prefix, b"- " | b"export ")
}

fn decode_base64(value: &str) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(value).ok()?).ok()
}
