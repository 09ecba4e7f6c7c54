//! Parses `SKILL.md`. Parsing never fails: any input yields a skill and a list of diagnostics.

mod diagnostic;
mod fields;
pub mod frontmatter;
mod outline;
mod yaml;

use serde_json::{Map, Value};

pub use self::diagnostic::{Diagnostic, DiagnosticKind};
use self::fields::Fields;
use self::frontmatter::Frontmatter;
use crate::connection::Connection;
use crate::limits::SKILL_FILE_BYTES;
use crate::model_scope::ModelScope;
use crate::name;
use crate::text::{decode_text, estimate_tokens, find_line_number};

pub const SKILL_FILE: &str = "SKILL.md";
/// The name of the file next to `SKILL.md` whose fields override the frontmatter.
pub const OVERRIDES_FILE: &str = "rondoflow.json";

/// Returns whether `file_name` is `SKILL.md`, ignoring case.
pub fn is_skill_file(file_name: &str) -> bool {
    file_name.eq_ignore_ascii_case(SKILL_FILE)
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Skill {
    pub name: String,
    /// The text of the first heading.
    pub title: Option<String>,
    pub description: String,
    pub when_to_use: Option<String>,
    /// The category as declared in the frontmatter, not normalized.
    pub category: Option<String>,
    pub author: Option<String>,
    pub version: Option<String>,
    pub icon: Option<String>,
    pub license: Option<String>,
    pub tags: Vec<String>,
    /// The names of the skills that this skill invokes.
    pub calls: Vec<String>,
    pub model_scope: ModelScope,
    pub connections: Vec<Connection>,
    pub allowed_tools: Vec<String>,
    /// All frontmatter fields, including unknown ones, with the overrides applied.
    pub fields: Map<String, Value>,
    pub diagnostics: Vec<Diagnostic>,
    /// The whole file, with `\n` line endings.
    pub text: String,
    body_start: usize,
}

impl Skill {
    /// Parses `bytes`. `directory_name`, or the stem of a flat file, is the fallback for a missing `name` field.
    pub fn parse(directory_name: &str, bytes: &[u8], overrides: Option<&[u8]>) -> Self {
        if let Err(limit) = SKILL_FILE_BYTES.check_amount(bytes.len()) {
            return Self::new_unreadable(directory_name, Diagnostic::from_limit(limit, 1));
        }
        let (text, has_invalid_bytes) = decode_text(bytes);
        if let Some(offset) = text.find('\0') {
            let message = "this is not text, or is UTF-16 without a byte order mark; save it as UTF-8";
            return Self::new_unreadable(
                directory_name,
                Diagnostic::new(DiagnosticKind::Unreadable, find_line_number(&text, offset), message),
            );
        }
        let frontmatter = Frontmatter::parse(&text);
        let mut fields = Fields::parse(&frontmatter, overrides);
        if has_invalid_bytes {
            let line = find_line_number(&text, text.find('\u{fffd}').unwrap_or(0));
            fields.add_diagnostic(Diagnostic::new(
                DiagnosticKind::Encoding,
                line,
                "a character is not valid UTF-8; save the file as UTF-8",
            ));
        }
        let body_start = frontmatter.body_start;
        let outline = outline::extract_outline(&text[body_start..]);
        Self {
            name: fields.require_text("name").unwrap_or_else(|| directory_name.to_owned()),
            title: outline.title,
            description: fields.require_text("description").unwrap_or(outline.first_line),
            when_to_use: fields.get_text("when_to_use"),
            category: fields.get_text("category"),
            author: fields.get_text("author"),
            version: fields.get_text("version"),
            icon: fields.get_text("icon"),
            license: fields.get_text("license"),
            tags: fields.get_list("tags"),
            calls: fields.get_words("calls"),
            model_scope: ModelScope::parse(&fields.get_words("model-scope")),
            connections: fields.parse_connections(),
            allowed_tools: fields.get_list("allowed-tools"),
            fields: fields.values,
            diagnostics: fields.diagnostics,
            body_start,
            text,
        }
    }

    /// Returns a placeholder skill for a file that cannot be parsed, with `diagnostic` as the reason.
    pub fn new_unreadable(directory_name: &str, diagnostic: Diagnostic) -> Self {
        Self { name: directory_name.to_owned(), diagnostics: vec![diagnostic], ..Self::default() }
    }

    /// Returns the text after the frontmatter.
    pub fn get_body(&self) -> &str {
        &self.text[self.body_start..]
    }

    /// Returns the one-based line number at which the body starts.
    pub fn get_body_line(&self) -> usize {
        find_line_number(&self.text, self.body_start)
    }

    /// Returns the field `name`, ignoring case and the difference between `-` and `_`.
    pub fn get_field(&self, name: &str) -> Option<&Value> {
        fields::find_field(&self.fields, name)
    }

    /// Returns the one-based line number of the frontmatter field `name`.
    pub fn find_field_line(&self, name: &str) -> Option<usize> {
        Frontmatter::parse(&self.text).find_entry(name).map(|entry| entry.line)
    }

    pub fn to_local_name(&self) -> String {
        name::to_local_name(&self.name)
    }

    pub fn estimate_tokens(&self) -> usize {
        estimate_tokens(self.get_body())
    }

    /// Returns the first diagnostic that makes the skill unusable.
    pub fn find_fatal_diagnostic(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|diagnostic| diagnostic.kind.is_fatal())
    }
}
