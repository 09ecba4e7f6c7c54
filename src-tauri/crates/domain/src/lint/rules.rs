//! Validates frontmatter fields against the Agent Skills specification.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{Fix, LintFinding, LintInput, LintLevel};
use crate::name::{MAX_NAME_CHARS, make_slug};
use crate::skill::frontmatter::Frontmatter;
use crate::skill::{Diagnostic, DiagnosticKind, Skill};

const MAX_DESCRIPTION_CHARS: usize = 1024;
const MAX_COMPATIBILITY_CHARS: usize = 500;

pub(super) fn find_errors(subject: &LintInput, skill: &Skill) -> Vec<LintFinding> {
    let mut findings: Vec<_> =
        skill.diagnostics.iter().map(|problem| convert_diagnostic(problem, skill, subject)).collect();
    if let Some(overrides) = subject.overrides {
        let problems = Skill::parse(subject.directory_name, subject.bytes, Some(overrides)).diagnostics;
        let added = problems.iter().filter(|problem| !skill.diagnostics.contains(problem));
        findings.extend(added.map(|problem| LintFinding::new(LintLevel::Error, 1, &problem.message, None)));
    }
    let mut require = |field: &str, error: Option<String>, fix: Option<Fix>| {
        let is_present =
            skill.get_field(field).is_some_and(|value| value.as_str().is_none_or(|text| !text.trim().is_empty()));
        let line = || skill.find_field_line(field).unwrap_or(1);
        findings.extend(
            error.filter(|_| is_present).map(|message| LintFinding::new(LintLevel::Error, line(), message, fix)),
        );
    };
    let directory = subject.directory_name;
    let differs = !skill.name.nfc().eq(directory.nfc());
    let mismatch = || differs.then(|| format!("The name {} must equal the folder's name, {directory}", skill.name));
    // If the directory name is valid, suggest it as the skill name.
    let fix = suggest_name_fix(directory);
    require("name", if fix.is_some() { mismatch() } else { validate_name(&skill.name).or_else(mismatch) }, fix);
    require("description", validate_description(&skill.description), None);
    for field in ["name", "description"] {
        let is_structured = skill.get_field(field).is_some_and(|value| value.is_array() || value.is_object());
        require(field, is_structured.then(|| format!("The {field} must be text, not a list or a map")), None);
    }
    let length =
        skill.get_field("compatibility").and_then(|value| value.as_str()).map_or(0, |text| text.trim().chars().count());
    let too_long = format!("The compatibility takes up to {MAX_COMPATIBILITY_CHARS} characters, and this has {length}");
    require("compatibility", (length > MAX_COMPATIBILITY_CHARS).then_some(too_long), None);
    findings
}

fn convert_diagnostic(problem: &Diagnostic, skill: &Skill, subject: &LintInput) -> LintFinding {
    let entries = Frontmatter::parse(&skill.text).parse_entries();
    let key = entries.iter().find(|entry| entry.line == problem.line).map(|entry| entry.key.to_owned());
    let fix = match problem.kind {
        DiagnosticKind::NoFrontmatter => suggest_name_fix(subject.directory_name).map(|_| Fix::AddFrontmatter),
        DiagnosticKind::UnclosedFrontmatter => Some(Fix::CloseFrontmatter),
        DiagnosticKind::LooseYaml => key.and_then(|key| Fix::quote_field(skill, key)),
        DiagnosticKind::DuplicateField => key.map(|key| Fix::DropRepeats { key }),
        DiagnosticKind::MissingField if problem.message.ends_with("name") => suggest_name_fix(subject.directory_name),
        _ => None,
    };
    // Recovered YAML loads like valid YAML, so it is only a warning.
    let level = if problem.kind == DiagnosticKind::LooseYaml { LintLevel::Advice } else { LintLevel::Error };
    LintFinding::new(level, problem.line, &problem.message, fix)
}

fn suggest_name_fix(directory_name: &str) -> Option<Fix> {
    validate_name(directory_name).is_none().then_some(Fix::UseFolderName)
}

/// Returns an error message if `name` is invalid. Like the reference validator, it accepts letters of any script.
pub fn validate_name(name: &str) -> Option<String> {
    let length = name.chars().count();
    let is_allowed = |ch: char| (ch.is_alphanumeric() && !ch.is_uppercase()) || is_combining_mark(ch) || ch == '-';
    let rule = match length {
        0 => return Some("A skill needs a name".to_owned()),
        1..=MAX_NAME_CHARS if !name.chars().all(is_allowed) => {
            "A name takes only lowercase letters, digits and hyphens"
        }
        1..=MAX_NAME_CHARS if name.split('-').any(str::is_empty) => {
            "A name takes hyphens only singly and between words"
        }
        1..=MAX_NAME_CHARS => return None,
        _ => return Some(format!("A name takes up to {MAX_NAME_CHARS} characters, and this has {length}")),
    };
    let example = make_slug(name);
    Some(if example.is_empty() { rule.to_owned() } else { format!("{rule}, as in {example}") })
}

pub fn validate_description(description: &str) -> Option<String> {
    match description.chars().count() {
        0 => Some("A skill needs a description: what it does, and when to use it".to_owned()),
        1..=MAX_DESCRIPTION_CHARS => None,
        length => Some(format!("A description takes up to 1,024 characters, and this has {length}")),
    }
}
