//! Edits Kitbag's entries in a project's `.mcp.json`, preserving every other byte.

use std::ops::Range;

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

const SERVERS_KEY: &str = "mcpServers";
pub const EMPTY_FILE: &str = "{\n  \"mcpServers\": {\n  }\n}\n";

struct Member {
    key: String,
    /// The byte range from after the preceding `{` or `,` to the end of the value.
    range: Range<usize>,
    value_start: usize,
}

/// Returns the `mcpServers` map of `text`, or `None` if `text` or `mcpServers` is not a JSON object.
pub fn parse_servers(text: &str) -> Option<serde_json::Map<String, Value>> {
    let file: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
    file.as_object()?.get(SERVERS_KEY).map_or(Some(Default::default()), |servers| servers.as_object().cloned())
}

/// Returns the reason why [`parse_servers`] rejects `file`, as a predicate to follow the file name.
pub fn describe_parse_error(file: &[u8]) -> String {
    match serde_json::from_slice::<IgnoredAny>(file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file)) {
        Err(error) => format!("is not valid JSON ({error})"),
        Ok(_) => format!("is not a UTF-8 JSON object whose {SERVERS_KEY} is an object"),
    }
}

pub fn is_blank(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim().is_empty()
}

pub fn has_section(text: &str) -> bool {
    find_section_offset(text).is_some()
}

pub fn add_section(text: &str) -> Option<String> {
    insert_member(text, text.find('{')?, &format!("\n  \"{SERVERS_KEY}\": {{\n  }}"))
}

pub fn remove_section(text: &str) -> Option<String> {
    delete_member(text, text.find('{')?, SERVERS_KEY)
}

pub fn add_server(text: &str, name: &str, server: &Value) -> Option<String> {
    let value = serde_json::to_string_pretty(server).ok()?.replace('\n', "\n    ");
    insert_member(text, find_section_offset(text)?, &format!("\n    {}: {value}", Value::from(name)))
}

pub fn remove_server(text: &str, name: &str) -> Option<String> {
    delete_member(text, find_section_offset(text)?, name)
}

fn find_section_offset(text: &str) -> Option<usize> {
    Some(parse_members(text, text.find('{')?)?.into_iter().rfind(|member| member.key == SERVERS_KEY)?.value_start)
}

/// Inserts `member` first in the object at `object_offset`, so that no existing line needs a trailing comma.
fn insert_member(text: &str, object_offset: usize, member: &str) -> Option<String> {
    let comma = if parse_members(text, object_offset)?.is_empty() { "" } else { "," };
    let member = if text.contains("\r\n") { member.replace('\n', "\r\n") } else { member.to_owned() };
    Some([&text[..=object_offset], &member, comma, &text[object_offset + 1..]].concat())
}

fn delete_member(text: &str, object_offset: usize, key: &str) -> Option<String> {
    let members = parse_members(text, object_offset)?;
    let position = members.iter().rposition(|member| member.key == key)?;
    let Range { start, end } = members[position].range;
    let (start, end) = match members.get(position + 1) {
        Some(next) => (start, next.range.start),
        None => (start - usize::from(position > 0), end),
    };
    Some([&text[..start], &text[end..]].concat())
}

fn parse_members(text: &str, object_offset: usize) -> Option<Vec<Member>> {
    let skip_space = |offset: usize| text.len() - text[offset..].trim_start().len();
    let mut members = Vec::new();
    let mut start = object_offset + 1;
    while text[skip_space(start)..].starts_with('"') {
        let mut keys = Deserializer::from_str(&text[start..]).into_iter::<String>();
        let key = keys.next()?.ok()?;
        let value_start = skip_space(skip_space(start + keys.byte_offset()) + 1);
        let mut values = Deserializer::from_str(&text[value_start..]).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let end = value_start + values.byte_offset();
        members.push(Member { key, range: start..end, value_start });
        if !text[skip_space(end)..].starts_with(',') {
            break;
        }
        start = skip_space(end) + 1;
    }
    Some(members)
}
