//! The `NAME.kitbag.toml` format: one assistant, with everything needed to reproduce its prompt.

use std::collections::HashSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{EmbeddedFile, SharedDecision, toml_writer};
use crate::connection::Connection;
use crate::name::make_slug;
use crate::stack::Mode;
use crate::text::{decode_text, find_line_number};

pub const SHARED_FILE_SUFFIX: &str = ".kitbag.toml";
const FORMAT_VERSION: i64 = 1;
const HEADER: &str = "# A Kitbag assistant. To use it, run `kitbag import` on this file.\n";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SharedAssistant {
    pub name: String,
    #[serde(default)]
    pub persona: String,
    #[serde(default)]
    pub settings: SharedSettings,
    /// The skills in ascending priority.
    #[serde(default)]
    pub skills: Vec<SharedSkill>,
    #[serde(default)]
    pub decisions: Vec<SharedDecision>,
}

/// The assistant settings that are portable between machines.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SharedSettings {
    pub provider: Option<String>,
    pub model: Option<String>,
    pub base_url: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keep_tool_instructions: bool,
    pub allowed_tools: Vec<String>,
    pub connections: Vec<Connection>,
}

/// A skill that is either pinned to a `commit` of its `source`, or embedded in `files`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SharedSkill {
    pub name: String,
    pub priority: i32,
    pub mode: Mode,
    pub enabled: bool,
    /// The source spec. It is informational if `files` is not empty.
    pub source: Option<String>,
    /// The path of `SKILL.md` in the source.
    pub path: Option<String>,
    pub commit: Option<String>,
    /// The content hash of the skill directory.
    pub hash: String,
    #[serde(default)]
    pub files: Vec<EmbeddedFile>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SharedFileError {
    MergeMarker { line: usize },
    NewerFormat(i64),
    NotAnAssistant,
    Invalid(String),
}

#[derive(Deserialize)]
struct FormatHeader {
    format: Option<i64>,
}

pub fn make_shared_file_name(assistant: &str) -> String {
    let stem = Some(make_slug(assistant)).filter(|stem| !stem.is_empty());
    format!("{}{SHARED_FILE_SUFFIX}", stem.as_deref().unwrap_or("assistant"))
}

/// Returns whether `bytes` has the export header or parses as an assistant file.
pub fn is_shared_assistant(bytes: &[u8]) -> bool {
    decode_text(bytes).0.lines().take(2).any(|line| line == HEADER.trim_end()) || SharedAssistant::parse(bytes).is_ok()
}

impl SharedAssistant {
    pub fn to_toml(&self) -> String {
        format!("{HEADER}format = {FORMAT_VERSION}\n{}", toml_writer::serialize_document(&serde_json::json!(self)))
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, SharedFileError> {
        let (text, has_invalid_bytes) = decode_text(bytes);
        if has_invalid_bytes {
            let line = find_line_number(&text, text.find('\u{fffd}').unwrap_or(0));
            return Err(SharedFileError::Invalid(format!("line {line} is not valid UTF-8; save the file as UTF-8")));
        }
        // Inside a multiline string, a conflict marker is valid TOML and would become part of the prompt.
        if let Some(index) = text.lines().position(toml_writer::is_merge_marker) {
            return Err(SharedFileError::MergeMarker { line: index + 1 });
        }
        let convert_error = |error: toml::de::Error| {
            let line = error.span().map(|span| format!("line {}: ", find_line_number(&text, span.start)));
            SharedFileError::Invalid(format!("{}{}", line.unwrap_or_default(), error.message()))
        };
        let mut table = toml::de::DeTable::parse(&text).map_err(convert_error)?;
        match FormatHeader::deserialize(toml::de::Deserializer::from(table.clone())).map_err(convert_error)?.format {
            Some(FORMAT_VERSION) => _ = table.get_mut().remove("format"),
            Some(format) if format > FORMAT_VERSION => return Err(SharedFileError::NewerFormat(format)),
            _ => return Err(SharedFileError::NotAnAssistant),
        }
        let mut assistant = Self::deserialize(toml::de::Deserializer::from(table)).map_err(convert_error)?;
        assistant.validate_entries().map_err(SharedFileError::Invalid)?;
        assistant.skills.sort_by_key(|skill| skill.priority);
        Ok(assistant)
    }

    fn validate_entries(&self) -> Result<(), String> {
        let mut names = HashSet::new();
        for SharedSkill { name, source, path, commit, files, .. } in &self.skills {
            if !names.insert(name) {
                return Err(format!("the skill {name} is listed twice"));
            }
            if files.is_empty() && (source.is_none() || path.is_none() || commit.is_none()) {
                return Err(format!("the skill {name} needs either its files, or a source, a path and a commit"));
            }
        }
        match self.decisions.iter().find(|decision| !decision.has_valid_winner()) {
            Some(decision) => {
                Err(format!("the decision on {} follows a side that it does not quote", decision.subject))
            }
            None => Ok(()),
        }
    }
}

impl fmt::Display for SharedFileError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MergeMarker { line } => write!(formatter, "line {line} is a merge conflict marker"),
            Self::NewerFormat(format) => {
                write!(
                    formatter,
                    "a newer Kitbag wrote this in format {format}; this version reads format {FORMAT_VERSION}"
                )
            }
            Self::NotAnAssistant => {
                write!(formatter, "this is not a Kitbag assistant: it has no `format = {FORMAT_VERSION}`")
            }
            Self::Invalid(reason) => formatter.write_str(reason),
        }
    }
}
