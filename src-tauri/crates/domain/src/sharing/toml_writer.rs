//! Writes TOML that diffs well and is not altered by git or editors. The `toml` crate would emit trailing spaces, which
//! editors trim, and lines that look like merge conflict markers.

use std::fmt::Write;

use serde_json::{Map, Value};

/// Serializes `value` in field order, omitting nulls, empty arrays and empty tables.
pub fn serialize_document(value: &Value) -> String {
    let mut text = String::new();
    value.as_object().into_iter().for_each(|root| write_table(&mut text, "", root));
    text
}

/// Returns whether `line` is a merge conflict marker. `=======` is excluded, since it also underlines Markdown
/// headings.
pub fn is_merge_marker(line: &str) -> bool {
    let starts_with_marker =
        |marker| line.strip_prefix(marker).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
    ["<<<<<<<", "|||||||", ">>>>>>>"].into_iter().any(starts_with_marker)
}

fn write_table(text: &mut String, path: &str, fields: &Map<String, Value>) {
    for (name, value) in fields {
        if let Some(value) = format_value(value) {
            let _ = writeln!(text, "{} = {value}", format_key(name));
        }
    }
    for (name, value) in fields {
        let path = format!("{path}{}", format_key(name));
        let (header, tables) = match value {
            Value::Array(items) => (format!("[[{path}]]"), items.as_slice()),
            Value::Object(fields) if !fields.is_empty() => (format!("[{path}]"), std::slice::from_ref(value)),
            _ => continue,
        };
        for fields in tables.iter().filter_map(Value::as_object) {
            let _ = writeln!(text, "\n{header}");
            write_table(text, &format!("{path}."), fields);
        }
    }
}

fn format_value(value: &Value) -> Option<String> {
    match value {
        Value::Null | Value::Object(_) => None,
        Value::String(text) if text.contains('\n') => Some(format_multiline_string(text)),
        Value::String(text) => Some(format_string(text)),
        Value::Array(items) => {
            let items: Vec<_> = items.iter().filter_map(Value::as_str).map(format_string).collect();
            (!items.is_empty()).then(|| format!("[{}]", items.join(", ")))
        }
        other => Some(other.to_string()),
    }
}

fn format_key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_bare { name.to_owned() } else { format_string(name) }
}

fn format_string(text: &str) -> String {
    format!("\"{}\"", escape_string(text).replace('"', "\\\""))
}

/// Formats `text` as a `'''` literal string if that is lossless, otherwise as an escaped `"""` string.
fn format_multiline_string(text: &str) -> String {
    let needs_escaping =
        |line: &str| is_merge_marker(line) || line.ends_with([' ', '\t']) || line.contains(needs_unicode_escape);
    if !text.contains("'''") && !text.ends_with('\'') && !text.split('\n').any(needs_escaping) {
        return format!("'''\n{text}'''");
    }
    let lines = text.split('\n').map(|line| {
        let mut line = escape_string(line).replace("\"\"", "\"\\\"");
        if is_merge_marker(&line) {
            line.replace_range(..1, &format_unicode_escape(line.as_bytes()[0].into()));
        }
        if let Some(last) = line.chars().next_back().filter(|last| matches!(last, ' ' | '\t')) {
            line.replace_range(line.len() - 1.., &format_unicode_escape(last));
        }
        line
    });
    format!("\"\"\"\n{}\"\"\"", lines.collect::<Vec<_>>().join("\n"))
}

fn escape_string(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\\' => escaped.push_str("\\\\"),
            '\r' => escaped.push_str("\\r"),
            character if needs_unicode_escape(character) => escaped.push_str(&format_unicode_escape(character)),
            character => escaped.push(character),
        }
    }
    escaped
}

/// Returns whether TOML forbids `character`, or it would be invisible to a reviewer.
fn needs_unicode_escape(character: char) -> bool {
    (character.is_control() && character != '\t')
        || matches!(character, '\u{feff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn format_unicode_escape(character: char) -> String {
    format!("\\u{:04X}", u32::from(character))
}
