//! Detects skill files that Kitbag parses correctly but that a tool rejects or misinterprets.

use serde::{Deserialize, Serialize};

use super::registry::iter_tested_tools;
use crate::name::MAX_NAME_CHARS;
use crate::skill::frontmatter::Frontmatter;
use crate::skill::{DiagnosticKind, Skill};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CompatibilityIssue {
    FlatFile,
    FileNameCase,
    LinkedFile,
    Nested,
    DotFolder,
    ByteOrderMark,
    NoFrontmatter,
    BrokenYaml,
    DuplicateField,
    NoName,
    NoDescription,
    LongName,
    CommentInDescription,
    FenceInDescription,
}

/// One compatibility issue in a file, with the tools that it affects.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CompatibilityReport {
    pub issue: CompatibilityIssue,
    pub line: usize,
    /// The names of the tools that do not load the skill.
    pub rejected_by: Vec<&'static str>,
    /// The names of the tools that load the skill incorrectly.
    pub misread_by: Vec<&'static str>,
}

impl CompatibilityIssue {
    pub fn describe_cause(self) -> &'static str {
        match self {
            Self::FlatFile => "it is a lone file, not a folder with a SKILL.md",
            Self::FileNameCase => "its file is not spelled SKILL.md",
            Self::LinkedFile => "its SKILL.md is a link",
            Self::Nested => "it is not directly inside the skills folder",
            Self::DotFolder => "its folder is hidden",
            Self::ByteOrderMark => "the file starts with a byte order mark",
            Self::NoFrontmatter => "the file does not start with frontmatter between two --- lines",
            Self::BrokenYaml => "the frontmatter is not valid YAML",
            Self::DuplicateField => "a field is given twice",
            Self::NoName => "the frontmatter has no name",
            Self::NoDescription => "the frontmatter has no description",
            Self::LongName => "the name has over 64 characters",
            Self::CommentInDescription => "the description is cut at a # that is not in quotes",
            Self::FenceInDescription => "the description is cut at ---",
        }
    }
}

impl CompatibilityReport {
    /// Returns `None` if the issue affects no tested tool.
    pub fn from_issue(flaw: CompatibilityIssue, line: usize) -> Option<Self> {
        let rejected_by = iter_tested_tools().filter(|(_, behavior)| behavior.rejects.contains(&flaw));
        let misread_by = iter_tested_tools().filter(|(_, behavior)| behavior.misreads.contains(&flaw));
        let rejected_by: Vec<_> = rejected_by.map(|(tool, _)| tool.name.as_str()).collect();
        let misread_by: Vec<_> = misread_by.map(|(tool, _)| tool.name.as_str()).collect();
        (rejected_by.len() + misread_by.len() > 0).then_some(Self { issue: flaw, line, rejected_by, misread_by })
    }

    /// Formats a message such as "a field is given twice: rejected by Codex, OpenCode".
    pub fn format_message(&self) -> String {
        let effects = [("rejected", &self.rejected_by), ("misread", &self.misread_by)];
        let effects = effects.iter().filter(|(_, tools)| !tools.is_empty());
        let effects: Vec<_> = effects.map(|(effect, tools)| format!("{effect} by {}", tools.join(", "))).collect();
        format!("{}: {}", self.issue.describe_cause(), effects.join("; "))
    }
}

/// Returns a report for each issue in `bytes` that affects a tested tool. `skill` is parsed from `bytes`.
pub fn list_compatibility_reports(bytes: &[u8], skill: &Skill) -> Vec<CompatibilityReport> {
    find_compatibility_issues(bytes, skill)
        .into_iter()
        .filter_map(|(issue, line)| CompatibilityReport::from_issue(issue, line))
        .collect()
}

/// Returns each compatibility issue in `bytes`, with its line number.
pub fn find_compatibility_issues(bytes: &[u8], skill: &Skill) -> Vec<(CompatibilityIssue, usize)> {
    let mut issues = Vec::new();
    let encoding = encoding_rs::Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
    issues.extend(encoding.map(|_| (CompatibilityIssue::ByteOrderMark, 1)));
    let frontmatter = Frontmatter::parse(&skill.text);
    // The tools decode every file as UTF-8, so they find no frontmatter in UTF-16.
    let is_utf8 = encoding.is_none_or(|encoding| encoding == encoding_rs::UTF_8);
    if !is_utf8 || !skill.text.starts_with("---") || frontmatter.diagnostic.is_some() {
        issues.push((CompatibilityIssue::NoFrontmatter, 1));
        return issues;
    }
    let entries = frontmatter.parse_entries();
    for diagnostic in &skill.diagnostics {
        let entry = entries.iter().find(|entry| entry.line == diagnostic.line);
        let is_unquoted_with = |substring| {
            entry.is_some_and(|entry| {
                entry.value.contains(substring) && !entry.value.trim_start().starts_with(['"', '\''])
            })
        };
        let issue = match diagnostic.kind {
            DiagnosticKind::LooseYaml if is_unquoted_with(" #") => CompatibilityIssue::CommentInDescription,
            DiagnosticKind::LooseYaml if is_unquoted_with(": ") => continue,
            DiagnosticKind::LooseYaml | DiagnosticKind::BrokenYaml => CompatibilityIssue::BrokenYaml,
            DiagnosticKind::DuplicateField => CompatibilityIssue::DuplicateField,
            _ => continue,
        };
        issues.push((issue, diagnostic.line));
    }
    let find_entry = |key| entries.iter().rfind(|entry| entry.key == key && skill.get_field(key).is_some());
    match find_entry("name") {
        None => issues.push((CompatibilityIssue::NoName, 1)),
        Some(entry) if skill.name.chars().count() > MAX_NAME_CHARS => {
            issues.push((CompatibilityIssue::LongName, entry.line));
        }
        Some(_) => {}
    }
    match find_entry("description").filter(|entry| !matches!(entry.value.trim(), "" | "''" | "\"\"")) {
        None => issues.push((CompatibilityIssue::NoDescription, 1)),
        Some(entry) if entry.value.contains("---") => issues.push((CompatibilityIssue::FenceInDescription, entry.line)),
        Some(_) => {}
    }
    issues
}
