//! Detects text that a model receives but that is invisible in rendered Markdown.

use memchr::memmem;
use pulldown_cmark::{Event, Parser, Tag};

use super::TextMatch;
use crate::text::{collapse_whitespace, truncate_chars};

const MAX_QUOTE_CHARS: usize = 500;
const FLAG_BASE: char = '\u{1f3f4}';
const TAGS_START: u32 = 0xe0000;
/// The maximum number of Unicode tag characters in a subdivision flag emoji.
const MAX_FLAG_TAGS: usize = 7;

/// Returns the HTML comments, and link definitions used as comments, that are outside code in `markdown`.
pub fn find_comments(markdown: &str) -> Vec<TextMatch> {
    let contains_marker = |marker: &str| memmem::find(markdown.as_bytes(), marker.as_bytes()).is_some();
    if !contains_marker("<!--") && !contains_marker("]: #") && !contains_marker("]: <>") {
        return Vec::new();
    }
    let make_excerpt = |text: &str| truncate_chars(&collapse_whitespace(text), MAX_QUOTE_CHARS).to_owned();
    let events = Parser::new(markdown).into_offset_iter();
    let definitions = events.reference_definitions().iter().map(|(_, definition)| definition);
    let hidden = definitions.filter(|definition| definition.title.is_some() && matches!(&*definition.dest, "" | "#"));
    let mut matches: Vec<_> =
        hidden.map(|hidden| (hidden.span.start, make_excerpt(&markdown[hidden.span.clone()]))).collect();
    for (event, range) in events {
        let mut search_offset = range.start;
        while matches!(event, Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_))
            && let Some(start) = markdown[search_offset..range.end].find("<!--").map(|start| search_offset + start)
        {
            search_offset = markdown[start..range.end].find("-->").map_or(range.end, |end| start + end + "-->".len());
            if markdown[start..search_offset].contains(char::is_alphanumeric) {
                matches.push((start, make_excerpt(&markdown[start..search_offset])));
            }
        }
    }
    matches
}

/// Returns each line of `text` that contains invisible characters, with those characters escaped.
pub fn find_invisible_characters(text: &str) -> Vec<TextMatch> {
    let is_visible_ascii = |text: &str| text.is_ascii() && memchr::memchr2(0x1b, 0x08, text.as_bytes()).is_none();
    if is_visible_ascii(text) {
        return Vec::new();
    }
    let mut offset = 0;
    let inspect_line = |line: &str| {
        offset += line.len();
        let has_invisible = !is_visible_ascii(line) && line.contains(is_invisible);
        Some((offset - line.len(), has_invisible.then(|| escape_invisible_characters(line.trim()))??))
    };
    text.split_inclusive('\n').filter_map(inspect_line).collect()
}

fn is_invisible(character: char) -> bool {
    matches!(character,
        '\u{8}' | '\u{1b}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2064}'
        | '\u{2066}'..='\u{2069}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}'
        | '\u{e0100}'..='\u{e01ef}')
}

/// Returns `None` if every invisible character in `line` belongs to an emoji or to a script that requires it.
fn escape_invisible_characters(line: &str) -> Option<String> {
    let characters: Vec<_> = line.chars().collect();
    let (mut escaped, mut first, mut previous) = (String::new(), None, ' ');
    for run in characters.chunk_by(|left, right| is_invisible(*left) == is_invisible(*right)) {
        if is_invisible(run[0]) && !is_legitimate_sequence(previous, run) {
            first.get_or_insert(escaped.len());
            let decode_tag = |tag: &char| {
                char::from_u32((*tag as u32).checked_sub(TAGS_START).filter(|code| (0x20..0x7f).contains(code))?)
            };
            let code_points = run.iter().map(|character| {
                decode_tag(character).map_or_else(|| format!("U+{:04X} ", *character as u32), String::from)
            });
            escaped += &format!("⟦{}⟧", code_points.collect::<String>().trim_end());
        } else {
            escaped.extend(run);
        }
        previous = run[run.len() - 1];
    }
    let start = escaped.floor_char_boundary(first?.saturating_sub(MAX_QUOTE_CHARS / 4));
    Some(truncate_chars(&escaped[start..], MAX_QUOTE_CHARS).to_owned())
}

fn is_legitimate_sequence(previous: char, run: &[char]) -> bool {
    match run {
        ['\u{fe0e}' | '\u{fe0f}'] => true,
        ['\u{200c}'..='\u{200f}' | '\u{fe00}'..='\u{fe0d}' | '\u{e0100}'..='\u{e01ef}'] | ['\u{fe0f}', '\u{200d}'] => {
            !previous.is_ascii()
        }
        [.., '\u{e007f}'] => previous == FLAG_BASE && run.len() <= MAX_FLAG_TAGS,
        _ => false,
    }
}
