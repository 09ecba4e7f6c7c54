//! Renders a Markdown index of the skills in a directory.

use std::collections::BTreeMap;
use std::fmt::Write;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::category;
use crate::redaction::Redactor;
use crate::skill::Skill;
use crate::text::collapse_whitespace;

pub const INDEX_FILE: &str = "SKILLS.md";
const MARKER: &str = "<!-- Written by `kitbag docs`. Edit the skills and run it again. -->";
const LINK_ESCAPE_SET: &AsciiSet =
    &CONTROLS.add(b' ').add(b'(').add(b')').add(b'<').add(b'>').add(b'#').add(b'?').add(b'%').add(b':').add(b'&');

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct IndexRow {
    name: String,
    path: String,
    description: String,
    category: String,
}

impl IndexRow {
    /// `path` is the path of `SKILL.md`, relative to the index file.
    pub fn from_skill(path: &str, skill: &Skill) -> Self {
        let error_text = skill.find_fatal_diagnostic().map(|_| "This skill cannot be read.".to_owned());
        Self {
            name: skill.name.clone(),
            path: path.to_owned(),
            description: error_text.unwrap_or_else(|| Redactor::default().redact_text(&skill.description)),
            category: category::classify_library_skill(skill),
        }
    }
}

pub fn is_index(text: &str) -> bool {
    text.starts_with(MARKER)
}

/// Renders `rows` grouped by category. The output does not depend on the order of `rows`.
pub fn render_index(mut rows: Vec<IndexRow>) -> String {
    rows.sort_by_cached_key(|row| (row.name.to_lowercase(), row.path.clone()));
    let mut groups: BTreeMap<_, Vec<&IndexRow>> = BTreeMap::new();
    for row in &rows {
        groups.entry((row.category == category::OTHER, row.category.to_lowercase())).or_default().push(row);
    }
    let mut text = format!("{MARKER}\n\n# Skills\n");
    for rows in groups.values() {
        let _ = writeln!(text, "\n## {}\n", escape_markdown(&rows[0].category));
        for IndexRow { name, path, description, .. } in rows {
            let link = utf8_percent_encode(path, LINK_ESCAPE_SET);
            let colon = if description.trim().is_empty() { "" } else { ": " };
            let _ = writeln!(text, "- [{}]({link}){colon}{}", escape_markdown(name), escape_markdown(description));
        }
    }
    text
}

/// Collapses `text` to one line and escapes Markdown and HTML syntax.
fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in collapse_whitespace(text).chars().filter(|character| !character.is_control()) {
        escaped.extend("\\`*_[]<>~".contains(character).then_some('\\'));
        escaped.push(character);
    }
    escaped
}
