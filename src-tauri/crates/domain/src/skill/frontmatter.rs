//! Locates the frontmatter and its top-level fields in a skill file.

use std::ops::Range;

use super::{Diagnostic, DiagnosticKind};
use crate::text::find_line_number;

pub struct Frontmatter<'a> {
    text: &'a str,
    /// The byte range between the `---` delimiters, or `None` if there is no frontmatter.
    pub range: Option<Range<usize>>,
    pub body_start: usize,
    pub diagnostic: Option<Diagnostic>,
}

/// A top-level field with its continuation lines.
pub struct FrontmatterEntry<'a> {
    pub key: &'a str,
    /// The unparsed text after the colon.
    pub value: &'a str,
    pub line: usize,
    /// The entry's byte range in the file, including its final line ending.
    pub range: Range<usize>,
}

impl<'a> Frontmatter<'a> {
    /// Locates the frontmatter in `text`, which may have LF or CRLF line endings.
    pub fn parse(text: &'a str) -> Self {
        let missing = |kind, message| Self {
            text,
            range: None,
            body_start: 0,
            diagnostic: Some(Diagnostic::new(kind, 1, message)),
        };
        let mut lines = iter_lines(text, 0).skip_while(|(_, line)| line.trim().is_empty());
        let Some((opening, first)) = lines.next() else {
            return missing(DiagnosticKind::Empty, "the file is empty");
        };
        if !is_fence(first.trim_start()) {
            let message = "there is no frontmatter, so the name and description are taken from the folder and the text";
            return missing(DiagnosticKind::NoFrontmatter, message);
        }
        let start = opening + first.len();
        let closing = lines.find(|(_, line)| is_fence(line) || line.trim_end() == "...");
        if let Some((end, fence)) = closing.filter(|(end, _)| !contains_body_text(&text[start..*end])) {
            return Self { text, range: Some(start..end), body_start: end + fence.len(), diagnostic: None };
        }
        let ends_fields = |line: &str| line.trim().is_empty() || line.starts_with('#');
        let end = iter_lines(text, start).find(|(_, line)| ends_fields(line)).map_or(text.len(), |(offset, _)| offset);
        let message = "the frontmatter opened here is never closed with ---";
        let problem = Diagnostic::new(DiagnosticKind::UnclosedFrontmatter, find_line_number(text, opening), message);
        Self { text, range: Some(start..end), body_start: end, diagnostic: Some(problem) }
    }

    pub fn as_yaml(&self) -> &'a str {
        self.range.clone().map_or("", |range| &self.text[range])
    }

    pub fn get_first_line(&self) -> usize {
        self.range.as_ref().map_or(1, |range| find_line_number(self.text, range.start))
    }

    pub fn parse_entries(&self) -> Vec<FrontmatterEntry<'a>> {
        let Some(range) = &self.range else { return Vec::new() };
        let mut entries: Vec<FrontmatterEntry<'a>> = Vec::new();
        let mut value_start = 0;
        for (number, (offset, line)) in (self.get_first_line()..).zip(iter_lines(&self.text[..range.end], range.start))
        {
            let end = offset + line.len();
            if let Some((key, value)) = split_field(line) {
                value_start = end - value.len();
                entries.push(FrontmatterEntry { key, value, line: number, range: offset..end });
            } else if let Some(entry) = entries.last_mut().filter(|_| !line.starts_with('#') && !line.trim().is_empty())
            {
                entry.range.end = end;
                entry.value = &self.text[value_start..end];
            }
        }
        entries
    }

    /// Returns the last entry with the key `name`, which is the one that takes effect.
    pub fn find_entry(&self, name: &str) -> Option<FrontmatterEntry<'a>> {
        self.parse_entries().into_iter().rfind(|entry| is_same_key(entry.key, name))
    }
}

/// Returns whether `key` equals `name`, ignoring ASCII case, `-` and `_`.
pub(super) fn is_same_key(key: &str, name: &str) -> bool {
    fn normalize_key(key: &str) -> impl Iterator<Item = u8> {
        key.bytes().filter(|byte| !b"-_".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    normalize_key(key).eq(normalize_key(name))
}

fn iter_lines(text: &str, start: usize) -> impl Iterator<Item = (usize, &str)> {
    text[start..].split_inclusive('\n').scan(start, |offset, line| {
        *offset += line.len();
        Some((*offset - line.len(), line))
    })
}

fn is_fence(line: &str) -> bool {
    let line = line.trim_end();
    line.len() >= 3 && line.bytes().all(|byte| byte == b'-')
}

/// Returns whether `fenced` has prose below a heading, in which case the next `---` is a Markdown thematic break.
fn contains_body_text(fenced: &str) -> bool {
    let mut under_heading = fenced.lines().skip_while(|line| !line.starts_with('#'));
    under_heading.any(|line| line.starts_with(char::is_alphanumeric) && split_field(line).is_none())
}

fn split_field(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_key =
        key.starts_with(char::is_alphanumeric) && key.chars().all(|ch| ch.is_alphanumeric() || "-_.".contains(ch));
    (is_key && !value.starts_with("//")).then_some((key, value))
}
