use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::limits::Limit;

/// A diagnostic from parsing a skill file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Diagnostic {
    pub kind: DiagnosticKind,
    /// The 1-based line number in the file.
    pub line: usize,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DiagnosticKind {
    OverLimit,
    Unreadable,
    Empty,
    Encoding,
    NoFrontmatter,
    UnclosedFrontmatter,
    /// The YAML is invalid, but the value was recovered.
    LooseYaml,
    BrokenYaml,
    DuplicateField,
    MissingField,
    BadField,
    BadOverrides,
}

impl DiagnosticKind {
    /// Returns whether the diagnostic prevents the skill from being installed or included in a prompt.
    pub fn is_fatal(self) -> bool {
        matches!(self, Self::OverLimit | Self::Unreadable | Self::Empty)
    }
}

impl Diagnostic {
    pub fn new(kind: DiagnosticKind, line: usize, message: impl Into<String>) -> Self {
        Self { kind, line, message: message.into() }
    }

    pub fn from_limit(limit: Limit, line: usize) -> Self {
        Self::new(DiagnosticKind::OverLimit, line, format!("this is past {limit}"))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "line {}: {}", self.line, self.message)
    }
}
