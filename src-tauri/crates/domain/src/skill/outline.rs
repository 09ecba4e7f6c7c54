//! Extracts a title and a fallback description from a skill's body.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::text::truncate_chars;

const MAX_DESCRIPTION_CHARS: usize = 100;
/// A prefix of this size is parsed first, because parsing whole bodies would dominate the time to index a source.
const PREFIX_BYTES: usize = 600;

pub struct Outline {
    pub title: Option<String>,
    /// The first line of text after the title.
    pub first_line: String,
}

pub fn extract_outline(body: &str) -> Outline {
    match parse_outline(&body[..body.floor_char_boundary(PREFIX_BYTES)]) {
        (outline, true) => outline,
        _ => parse_outline(body).0,
    }
}

/// Returns the outline, and whether more Markdown follows it, which proves that it was not truncated.
fn parse_outline(markdown: &str) -> (Outline, bool) {
    let mut outline = Outline { title: None, first_line: String::new() };
    let mut line = String::new();
    let mut in_code = false;
    let mut events = Parser::new(markdown);
    while let Some(event) = events.next() {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(text) | Event::Code(text) if !in_code => line.push_str(&text),
            Event::End(TagEnd::Heading(_)) => {
                let heading = std::mem::take(&mut line);
                outline.title.get_or_insert_with(|| heading.trim().to_owned());
            }
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Paragraph | TagEnd::Item) => {
                let text = std::mem::take(&mut line);
                if !text.trim().is_empty() && (outline.title.is_some() || outline.first_line.is_empty()) {
                    outline.first_line = truncate_chars(text.trim(), MAX_DESCRIPTION_CHARS).to_owned();
                    if outline.title.is_some() {
                        return (outline, events.next().is_some());
                    }
                }
            }
            _ => {}
        }
    }
    (outline, false)
}
