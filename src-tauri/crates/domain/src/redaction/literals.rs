//! Measures string literals, unquoted scalars and YAML block scalars.

use std::ops::Range;

/// Bounds each search for the end of a value, which keeps the total time linear.
const MAX_LOOKAHEAD_BYTES: usize = 1024;
const QUOTES: [&str; 6] = ["\"\"\"", "'''", "\"", "'", "`", "\\\""];

pub(super) fn find_opening_quote(text: &str) -> Option<&'static str> {
    QUOTES.into_iter().find(|quote| text.starts_with(quote))
}

/// Returns the first line of `text`, truncated to `MAX_LOOKAHEAD_BYTES`.
pub(super) fn get_first_line(text: &str) -> &str {
    let window = &text[..text.floor_char_boundary(MAX_LOOKAHEAD_BYTES)];
    &window[..memchr::memchr2(b'\n', b'\r', window.as_bytes()).unwrap_or(window.len())]
}

/// Returns the offset of the closing `quote` in the first line of `text`, which starts after the opening quote.
pub(super) fn find_closing_quote(text: &str, quote: &str) -> Option<usize> {
    let (line, mut offset) = (get_first_line(text).as_bytes(), 0);
    while offset < line.len() {
        match line[offset..].strip_prefix(quote.as_bytes()) {
            // YAML and SQL escape a single quote by doubling it.
            Some([b'\'', ..]) if quote == "'" => offset += 2,
            Some([next, ..]) if next.is_ascii_alphanumeric() => return None,
            Some(_) => return Some(offset),
            None => offset += if line[offset] == b'\\' { 2 } else { 1 },
        }
    }
    None
}

/// Returns the offset of a string literal that follows `(`, a line continuation or a newline.
pub(super) fn find_wrapped_literal(text: &str) -> Option<usize> {
    let rest = text.strip_prefix(['(', '\\']).unwrap_or(text).trim_ascii_start();
    let quote = find_opening_quote(rest).filter(|quote| *quote != "`" && rest.len() < text.len())?;
    let content = &rest[quote.len()..];
    let is_mapping_key = content[find_closing_quote(content, quote)? + quote.len()..].starts_with(':');
    (!is_mapping_key && !text.starts_with("\\\"")).then(|| text.len() - rest.len())
}

/// `text` starts at a closing quote. Returns the offset of the next operand, if that is a string literal.
pub(super) fn find_concatenated_literal(text: &str, allows_adjacent: bool) -> Option<usize> {
    let rest = text[find_opening_quote(text)?.len()..].trim_ascii_start();
    let operand = ["+", "..", ".", "||"].iter().find_map(|operator| rest.strip_prefix(operator));
    let operand = operand.or(allows_adjacent.then_some(rest))?.trim_ascii_start();
    find_opening_quote(operand).map(|_| text.len() - operand.len())
}

/// `text` starts at a closing `quote`. Returns the offset of the closing quote of the last concatenated literal.
pub(super) fn measure_concatenation(text: &str, quote: &str, allows_adjacent: bool) -> usize {
    let mut end = 0;
    while let Some(offset) = find_concatenated_literal(&text[end..], allows_adjacent)
        && let Some(content) = text[end + offset..].strip_prefix(quote)
        && let Some(length) = find_closing_quote(content, quote)
        && content[..length].contains(char::is_alphanumeric)
    {
        end += offset + quote.len() + length;
    }
    end
}

/// `text` starts at a header such as `|-`. Returns the range of the indentation of the first content line.
pub(super) fn find_block_indentation(text: &str) -> Option<Range<usize>> {
    let header = get_first_line(text);
    let modifiers = header.strip_prefix(['|', '>'])?.split(" #").next()?.trim_end();
    let rest = &text[header.len()..];
    let content_start = text.len() - rest.trim_ascii_start().len();
    let line_start = header.len() + text[header.len()..content_start].rfind('\n')? + 1;
    let is_header = modifiers.bytes().all(|byte| b"+-123456789".contains(&byte));
    (is_header && line_start < content_start).then_some(line_start..content_start)
}

/// Returns the length of the block scalar whose first line, without its `indentation`, starts `text`.
pub(super) fn measure_block(text: &str, indentation: &str) -> usize {
    let mut lines = text.split_inclusive('\n');
    let first_line = lines.next().unwrap_or_default();
    let continuation = lines.take_while(|line| line.starts_with(indentation) || line.trim().is_empty());
    text[..first_line.len() + continuation.map(str::len).sum::<usize>()].trim_end().len()
}

/// Returns the length of the value at the start of `text`, up to the first character that can be a delimiter.
pub(super) fn measure_token(text: &str, is_quoted: bool, is_in_query: bool) -> usize {
    let is_terminator = |(index, character): &(usize, char)| match character {
        '"' | '\'' | '`' | '\\' => true,
        '<' | ',' | ';' | '|' => !is_quoted,
        '&' => !is_quoted && (is_in_query || skip_name(&text[index + 1..]).starts_with(['=', '&'])),
        _ => !is_latin_graphic(*character),
    };
    text.char_indices().find(is_terminator).map_or(text.len(), |(index, _)| index)
}

/// Returns the unquoted value at the start of `text` with its punctuation, up to whitespace or the next assignment.
/// Unless `is_whole_line`, it can be inside a string or brackets, whose closing characters are excluded.
pub(super) fn find_scalar(text: &str, is_whole_line: bool) -> &str {
    let line = get_first_line(text);
    let is_terminator = |(index, character): &(usize, char)| match character {
        '"' | '\'' | '`' | '\\' if !is_whole_line => true,
        ',' | ';' | '|' | '&' | '\\' => {
            let rest = &line[index + 1..];
            let is_assignment = skip_name(rest).len() < rest.len() && skip_name(rest).starts_with(['=', ':']);
            is_assignment || (*character == '&' && rest.starts_with('&'))
        }
        '<' => line[index + 1..].starts_with('/') || line[index + 1..].starts_with("br"),
        _ => !is_latin_graphic(*character),
    };
    let scalar = &line[..line.char_indices().find(is_terminator).map_or(line.len(), |(index, _)| index)];
    let closing_characters = if is_whole_line { ",;\\\"'`" } else { ".,;:)]}>*&|" };
    scalar.trim_end_matches(|character| closing_characters.contains(character))
}

/// Latin letters only: scripts without spaces can follow a value directly.
pub(super) fn is_latin_graphic(character: char) -> bool {
    matches!(character, '!'..='~' | 'À'..='ɏ')
}

fn skip_name(text: &str) -> &str {
    text.trim_start_matches(|character: char| character.is_ascii_alphanumeric() || "_-".contains(character))
}
