//! Lints a skill against the Agent Skills specification and suggests automatic fixes.

mod fix;
mod rules;
mod warnings;

use serde::Serialize;
use ts_rs::TS;

pub use self::fix::Fix;
pub use self::rules::{validate_description, validate_name};
use crate::skill::Skill;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct LintFinding {
    pub level: LintLevel,
    /// The 1-based line number in the file.
    pub line: usize,
    pub message: String,
    pub fix: Option<Fix>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LintLevel {
    Error,
    Advice,
}

/// The skill file to lint, with its file system context.
pub struct LintInput<'a> {
    /// The name of the skill's directory, or the file stem of a single-file skill.
    pub directory_name: &'a str,
    pub file_name: &'a str,
    pub is_symlink: bool,
    pub bytes: &'a [u8],
    pub overrides: Option<&'a [u8]>,
    /// Returns whether a path relative to the skill's directory exists.
    pub exists: &'a dyn Fn(&str) -> bool,
}

/// Returns the findings for `subject`, sorted by level and then by line.
pub fn lint_skill(subject: &LintInput) -> Vec<LintFinding> {
    // Overrides are not applied, because other tools read only the frontmatter.
    let skill = Skill::parse(subject.directory_name, subject.bytes, None);
    let mut findings = rules::find_errors(subject, &skill);
    if skill.find_fatal_diagnostic().is_none() {
        warnings::add_warnings(subject, &skill, &mut findings);
    }
    findings.sort_by_key(|finding| (finding.level, finding.line));
    findings
}

impl LintFinding {
    fn new(level: LintLevel, line: usize, message: impl Into<String>, fix: Option<Fix>) -> Self {
        Self { level, line, message: message.into(), fix }
    }
}
