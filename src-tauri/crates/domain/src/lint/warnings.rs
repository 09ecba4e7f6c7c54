//! Warnings about valid skills that may not load or trigger reliably.

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Parser, Tag};

use super::{Fix, LintFinding, LintInput, LintLevel};
use crate::skill::frontmatter::Frontmatter;
use crate::skill::{SKILL_FILE, Skill, is_skill_file};
use crate::text::find_line_number;
use crate::tools::{CompatibilityIssue, CompatibilityReport, list_compatibility_reports};

/// The size limits that the Agent Skills specification recommends.
const MAX_BODY_LINES: usize = 500;
const MAX_BODY_TOKENS: usize = 5000;

pub fn add_warnings(subject: &LintInput, skill: &Skill, findings: &mut Vec<LintFinding>) {
    add_compatibility_issues(subject, skill, findings);
    let mut warn = |line, message: String| findings.push(LintFinding::new(LintLevel::Advice, line, message, None));
    if let Some(line) = skill.find_field_line("description").filter(|_| is_missing_trigger(skill)) {
        warn(line, "The description does not say when to use the skill: add \"Use when …\"".to_owned());
    }
    let (lines, tokens) = (skill.get_body().lines().count(), skill.estimate_tokens());
    if lines > MAX_BODY_LINES || tokens > MAX_BODY_TOKENS {
        let size = format!("The instructions are long, at {lines} lines and about {tokens} tokens");
        let limits = format!("{MAX_BODY_LINES} lines or {MAX_BODY_TOKENS} tokens");
        warn(skill.get_body_line(), format!("{size}: past {limits}, move detail into supporting files"));
    }
    let (mut line, mut previous_offset) = (skill.get_body_line(), 0);
    for (offset, target) in find_relative_links(skill.get_body()).filter(|(_, target)| !(subject.exists)(target)) {
        line += find_line_number(&skill.get_body()[previous_offset..], offset - previous_offset) - 1;
        previous_offset = offset;
        warn(line, format!("The link to {target} leads to no file"));
    }
}

fn add_compatibility_issues(subject: &LintInput, skill: &Skill, findings: &mut Vec<LintFinding>) {
    let file_issues = [
        (!is_skill_file(subject.file_name), CompatibilityIssue::FlatFile),
        (is_skill_file(subject.file_name) && subject.file_name != SKILL_FILE, CompatibilityIssue::FileNameCase),
        (subject.is_symlink, CompatibilityIssue::LinkedFile),
    ];
    let file_issues = file_issues
        .into_iter()
        .filter(|(applies, _)| *applies)
        .filter_map(|(_, flaw)| CompatibilityReport::from_issue(flaw, 1));
    let has_leading_whitespace =
        skill.text.starts_with(char::is_whitespace) && Frontmatter::parse(&skill.text).range.is_some();
    for issue in file_issues.chain(list_compatibility_reports(subject.bytes, skill)) {
        let fix = match issue.issue {
            CompatibilityIssue::ByteOrderMark => Some(Fix::SaveAsUtf8),
            CompatibilityIssue::NoFrontmatter if has_leading_whitespace => Some(Fix::TrimStart),
            CompatibilityIssue::CommentInDescription | CompatibilityIssue::FenceInDescription => {
                Fix::quote_field(skill, "description".to_owned())
            }
            _ => None,
        };
        findings.retain(|existing| existing.level == LintLevel::Error || fix.is_none() || existing.fix != fix);
        findings.push(LintFinding::new(LintLevel::Advice, issue.line, issue.format_message(), fix));
    }
}

fn is_missing_trigger(skill: &Skill) -> bool {
    const TRIGGER_WORDS: [&str; 9] =
        ["when", "whenever", "if", "trigger", "triggers", "triggered", "invoke", "activate", "activates"];
    const AFTER_USE: [&str; 11] =
        ["this", "it", "for", "to", "before", "after", "on", "in", "at", "during", "proactively"];
    let description = skill.description.to_lowercase();
    let words: Vec<_> = description.split(|ch: char| !ch.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let has_trigger = words.iter().any(|word| TRIGGER_WORDS.contains(word))
        || words.windows(2).any(|pair| matches!(pair[0], "use" | "used") && AFTER_USE.contains(&pair[1]));
    // The trigger words are English, so descriptions in other scripts are not checked.
    let is_english = words.iter().filter(|word| word.is_ascii()).count() * 4 > words.len() * 3;
    let is_manual_only = skill.get_field("disable-model-invocation").is_some_and(|value| value == true);
    is_english && !has_trigger && skill.when_to_use.is_none() && !is_manual_only
}

/// Returns the byte offset and decoded path of each relative link, except those in code or with placeholders.
fn find_relative_links(markdown: &str) -> impl Iterator<Item = (usize, String)> {
    let markdown = if markdown.contains("](") || markdown.contains("]:") { markdown } else { "" };
    Parser::new(markdown).into_offset_iter().filter_map(|(event, range)| {
        let Event::Start(Tag::Link { dest_url, link_type, .. } | Tag::Image { dest_url, link_type, .. }) = event else {
            return None;
        };
        let path = dest_url.split(['#', '?']).next()?;
        let is_relative = link_type != LinkType::Email
            && !path.is_empty()
            && !path.starts_with(['/', '~', '\\'])
            && !path.contains([':', '{', '$', '<', '*']);
        is_relative.then(|| (range.start, percent_decode_str(path).decode_utf8_lossy().into_owned()))
    })
}
