//! Terminal output. Skill content is untrusted, so all printed text is redacted and escaped.

use std::borrow::Cow;
use std::io::{IsTerminal, Write};

use kitbag_domain::redaction::Redactor;
use kitbag_domain::text::{collapse_whitespace, truncate_chars};
use kitbag_engine::{Error, Progress};

const MAX_COLUMN_CHARS: usize = 48;
const MAX_DESCRIPTION_CHARS: usize = 90;

/// Redacts secrets and escapes control characters.
pub fn sanitize_text(text: &str) -> Cow<'_, str> {
    escape_control_chars(&Redactor::default().redact_text(text)).into_owned().into()
}

/// Escapes the characters that could control a terminal or reorder its text, as `\u{1b}`.
pub fn escape_control_chars(text: &str) -> Cow<'_, str> {
    replace_control_chars(text, |ch| ch.escape_unicode().to_string())
}

fn replace_control_chars(text: &str, escape_char: fn(char) -> String) -> Cow<'_, str> {
    let needs_escape = |ch: char| {
        (ch.is_control() && !matches!(ch, '\n' | '\t'))
            || matches!(ch, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(needs_escape) {
        return text.into();
    }
    text.chars().map(|ch| if needs_escape(ch) { escape_char(ch) } else { ch.to_string() }).collect()
}

/// Formats `rows` with aligned columns, each padded to at most `MAX_COLUMN_CHARS`.
pub fn format_table<const COLUMNS: usize>(rows: impl IntoIterator<Item = [String; COLUMNS]>) -> String {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| collapse_whitespace(&cell))).collect();
    let get_width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(MAX_COLUMN_CHARS);
    let widths: [usize; COLUMNS] = std::array::from_fn(get_width);
    let format_line = |row: &[String; COLUMNS]| {
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        cells.trim_end().to_owned()
    };
    rows.iter().map(format_line).collect::<Vec<_>>().join("\n")
}

/// Truncates `description` to `MAX_DESCRIPTION_CHARS`. Redacts first, because a truncated secret is undetectable.
pub fn truncate_description(description: &str) -> String {
    let description = &Redactor::default().redact_text(description);
    let truncated = truncate_chars(description, MAX_DESCRIPTION_CHARS);
    if truncated.len() < description.len() { format!("{}…", truncated.trim_end()) } else { truncated.to_owned() }
}

/// Formats `number` and `noun` as `1 skill` or `2 skills`.
pub fn format_count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Prints the sanitized `text` to stderr, replacing any progress line.
pub fn print_stderr(text: &str) {
    write_stderr(&sanitize_text(text));
}

fn write_stderr(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}{line}", get_clear_line_sequence());
}

pub fn print_error(error: &Error, json: bool) {
    print_diagnostic("error", error, json);
}

/// Prints `error` to stderr without affecting the exit status.
pub fn print_warning(error: &Error, json: bool) {
    print_diagnostic("warning", error, json);
}

fn print_diagnostic(level: &str, error: &Error, json: bool) {
    if json {
        let line = Redactor::default().redact_serialized_json(&serde_json::json!(error).to_string()).into_owned();
        return write_stderr(&replace_control_chars(&line, |ch| format!("\\u{:04x}", u32::from(ch))));
    }
    let hint = error.hint.as_ref().map(|hint| format!("\n  {hint}")).unwrap_or_default();
    print_stderr(&format!("{level}: {error}{hint}"));
}

pub fn print_progress(Progress { label, done, total, finished, .. }: &Progress) {
    let line = match (finished, total) {
        (true, _) => String::new(),
        (false, 0) => format!("{label}…"),
        (false, _) => format!("{label}: {done} of {total}"),
    };
    let _ = write!(std::io::stderr(), "{}{}", get_clear_line_sequence(), sanitize_text(&line));
}

fn get_clear_line_sequence() -> &'static str {
    if std::io::stderr().is_terminal() { "\r\x1b[K" } else { "" }
}
