//! Builds `Evidence` from ranges of a skill file.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::finding::{Evidence, Span};
use crate::skill::frontmatter::Frontmatter;
use crate::text::{collapse_whitespace, find_line_number};

impl Evidence {
    /// Returns the lines of `file_text` that contain `quote`, ignoring whitespace, with the match marked.
    pub fn from_quote(skill: &str, path: &str, file_text: &str, quote: &str) -> Option<Self> {
        let matched = find_ignoring_whitespace(file_text, quote)?;
        let start = file_text[..matched.start].rfind('\n').map_or(0, |end| end + 1);
        let end = file_text[matched.end..].find('\n').map_or(file_text.len(), |length| matched.end + length);
        let heading = find_preceding_heading(file_text, start);
        Some(Self { heading, ..Self::from_range(skill, path, file_text, start..end, &[matched]) })
    }

    /// Returns the text that a decision cites: the marked span for a model's finding, otherwise the whole `text`.
    pub fn get_instruction_text(&self) -> String {
        let marked = self.spans.iter().find(|span| span.marked && self.choice.is_none());
        marked.map_or(&self.text, |span| &span.text).clone()
    }

    /// Quotes `text[range]` as one line without its list marker. `marks` are sorted byte ranges of `text`.
    pub(super) fn from_range(skill: &str, path: &str, text: &str, range: Range<usize>, marks: &[Range<usize>]) -> Self {
        let mut spans: Vec<Span> = Vec::new();
        let mut after_space = false;
        let start = range.end - strip_bullet(&text[range.clone()]).len();
        for (offset, ch) in text[start..range.end].trim_end().char_indices() {
            if std::mem::replace(&mut after_space, ch.is_whitespace()) && after_space {
                continue;
            }
            let ch = if after_space { ' ' } else { ch };
            let marked = marks.iter().any(|mark| mark.contains(&(start + offset)));
            match spans.last_mut() {
                Some(span) if span.marked == marked => span.text.push(ch),
                _ => spans.push(Span { text: ch.to_string(), marked }),
            }
        }
        Self {
            skill: skill.to_owned(),
            path: path.to_owned(),
            line: find_line_number(text, start),
            text: spans.iter().map(|span| span.text.as_str()).collect(),
            heading: None,
            spans,
            choice: None,
        }
    }
}

fn strip_bullet(line: &str) -> &str {
    let line = line.trim_start();
    ["- ", "* ", "+ "].iter().find_map(|bullet| line.strip_prefix(bullet)).unwrap_or(line).trim_start()
}

fn find_ignoring_whitespace(text: &str, quote: &str) -> Option<Range<usize>> {
    let strip_whitespace = |text: &str| text.split_whitespace().collect::<String>();
    let needle = Some(strip_whitespace(quote)).filter(|needle| !needle.is_empty())?;
    let start = strip_whitespace(text).find(&needle)?;
    let chars = text.char_indices().filter(|(_, ch)| !ch.is_whitespace());
    let mut offsets = chars.flat_map(|(offset, ch)| offset..offset + ch.len_utf8());
    let first = offsets.clone().nth(start)?;
    Some(first..offsets.nth(start + needle.len() - 1)? + 1)
}

fn find_preceding_heading(text: &str, offset: usize) -> Option<String> {
    let body_start = Frontmatter::parse(text).body_start;
    let (mut heading, mut current) = (None, None);
    for (event, range) in Parser::new(&text[body_start..]).into_offset_iter() {
        match event {
            Event::Start(_) if body_start + range.start >= offset => break,
            Event::Start(Tag::Heading { .. }) => current = Some(String::new()),
            Event::Text(words) | Event::Code(words) => current.iter_mut().for_each(|current| current.push_str(&words)),
            Event::End(TagEnd::Heading(_)) => heading = current.take(),
            _ => {}
        }
    }
    heading.map(|heading| collapse_whitespace(&heading)).filter(|heading| !heading.is_empty())
}
