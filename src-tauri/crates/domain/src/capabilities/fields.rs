//! Detects capabilities in frontmatter, including fields that only a more lenient YAML parser would accept.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::{Map, Value};

use super::plugin::describe_servers;
use super::{Capability, CapabilityKind, locate_matches};
use crate::connection::Connection;
use crate::skill::frontmatter::Frontmatter;
use crate::skill::{DiagnosticKind, OVERRIDES_FILE, Skill};
use crate::text::find_line_number;

pub fn list_declared_capabilities(skill: &Skill, path: &str) -> Vec<Capability> {
    let mut capabilities = Vec::new();
    for connection in &skill.connections {
        capabilities.push(Capability::new(
            CapabilityKind::Connection,
            path,
            skill.find_field_line("mcpConfig"),
            format_server(connection),
        ));
    }
    for (kind, key, text) in list_permissions(&skill.fields) {
        capabilities.push(Capability::new(kind, path, skill.find_field_line(key).or(Some(1)), text));
    }
    let unparsed = list_unparsed_capabilities(skill, path);
    capabilities.retain(|parsed| unparsed.iter().all(|raw| (raw.kind, raw.line) != (parsed.kind, parsed.line)));
    capabilities.extend(unparsed);
    capabilities
}

/// Returns the capabilities that `overrides` adds to `frontmatter_skill`. `skill` has the overrides applied.
pub fn list_override_capabilities(skill: &Skill, frontmatter_skill: &Skill, overrides: &str) -> Vec<Capability> {
    let make_capability =
        |kind, key: &str, text| Capability::new(kind, OVERRIDES_FILE, Some(find_key_line(overrides, key)), text);
    let servers = skill.connections.iter().filter(|connection| !frontmatter_skill.connections.contains(connection));
    let servers =
        servers.map(|connection| make_capability(CapabilityKind::Connection, "mcpConfig", format_server(connection)));
    let existing = list_permissions(&frontmatter_skill.fields);
    let added = list_permissions(&skill.fields).into_iter().filter(|permission| !existing.contains(permission));
    servers.chain(added.map(|(kind, key, text)| make_capability(kind, key, text))).collect()
}

pub fn find_key_line(json: &str, key: &str) -> usize {
    json.find(&format!("\"{key}\"")).map_or(1, |offset| find_line_number(json, offset))
}

pub fn format_server(connection: &Connection) -> String {
    connection.to_redacted().format_with_env()
}

/// Returns the kind, key and text of each capability in `fields`, for every key spelling and through YAML `<<` merges.
fn list_permissions(fields: &Map<String, Value>) -> Vec<(CapabilityKind, &str, String)> {
    let mut permissions = Vec::new();
    for (key, value) in fields.iter().filter(|(_, value)| !is_empty(value)) {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        match classify_key(key) {
            Some(kind @ CapabilityKind::Hook) => {
                permissions.extend(format_hooks(value).into_iter().map(|text| (kind, &**key, text)));
            }
            Some(kind @ CapabilityKind::Connection) => {
                permissions.extend(describe_servers(value).into_iter().map(|text| (kind, &**key, text)));
            }
            Some(kind) => permissions.push((kind, key, items.iter().map(format_value).collect::<Vec<_>>().join(", "))),
            None if key == "<<" => {
                permissions.extend(items.iter().filter_map(Value::as_object).flat_map(list_permissions));
            }
            None => {}
        }
    }
    permissions
}

fn classify_key(key: &str) -> Option<CapabilityKind> {
    let has_name = |name: &str| {
        key.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase()).eq(name.bytes())
    };
    let kinds = [
        ("hooks", CapabilityKind::Hook),
        ("allowedtools", CapabilityKind::AllowedTools),
        ("mcpservers", CapabilityKind::Connection),
    ];
    kinds.into_iter().find_map(|(name, kind)| has_name(name).then_some(kind))
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        other => other.is_null(),
    }
}

fn format_value(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned())
}

/// Formats each command of `hooks` as `Event (matcher): command`. A hook of any other shape is formatted as JSON.
pub fn format_hooks(hooks: &Value) -> Vec<String> {
    let Some(events) = hooks.as_object() else { return vec![format_value(hooks)] };
    let mut lines = Vec::new();
    for (event, groups) in events {
        for group in groups.as_array().map_or(std::slice::from_ref(groups), Vec::as_slice) {
            let matcher = group["matcher"].as_str().map(|matcher| format!(" ({matcher})")).unwrap_or_default();
            for hook in group["hooks"].as_array().map_or(std::slice::from_ref(group), Vec::as_slice) {
                let is_standard_key = |key: &String| matches!(key.as_str(), "type" | "command" | "timeout" | "matcher");
                let is_command = hook["command"].is_string()
                    && hook.as_object().is_some_and(|hook| hook.keys().all(is_standard_key));
                lines.push(format!(
                    "{event}{matcher}: {}",
                    format_value(if is_command { &hook["command"] } else { hook })
                ));
            }
        }
    }
    lines
}

/// Returns the source text of each capability-like field in malformed frontmatter, which parsers interpret differently.
fn list_unparsed_capabilities(skill: &Skill, path: &str) -> Vec<Capability> {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#"(?im-u)(?:^[ \t?]*|[{,] *)(?:[&!]\S* +)*["']?(hooks|mcp[-_]?servers|allowed[-_]?tools|[\w-]*\\[xu][\w\\-]*)["']?\s*:"#,
        )
        .expect("the pattern is valid")
    });
    let text = skill.text.as_str();
    let Some(range) = Frontmatter::parse(text).range else { return Vec::new() };
    let closing = memchr::memmem::find(&text.as_bytes()[range.end - 1..], b"\n---");
    let closing = closing.or_else(|| Some(text[range.end..].find("---")? + 1));
    let end = closing.map_or(range.end, |closing| range.end.max(range.end - 1 + closing));
    let is_irregular =
        |kind| !matches!(kind, DiagnosticKind::MissingField | DiagnosticKind::BadField | DiagnosticKind::BadOverrides);
    if end == range.end && !skill.diagnostics.iter().any(|diagnostic| is_irregular(diagnostic.kind)) {
        return Vec::new();
    }
    let (mut hooks, mut tools, mut servers) = (Vec::new(), Vec::new(), Vec::new());
    let mut search_offset = range.start;
    while let Some(key) = KEY.captures_at(&text.as_bytes()[..end], search_offset).and_then(|captures| captures.get(1)) {
        let line_start = text[..key.start()].rfind('\n').map_or(0, |end| end + 1);
        let field = take_field_lines(&text[line_start..end]);
        let matches = match classify_key(&text[key.range()]) {
            Some(CapabilityKind::AllowedTools) => &mut tools,
            Some(CapabilityKind::Connection) => &mut servers,
            _ => &mut hooks,
        };
        matches.push((line_start, field.trim().to_owned()));
        search_offset = line_start + field.len();
    }
    let groups =
        [(CapabilityKind::Hook, hooks), (CapabilityKind::AllowedTools, tools), (CapabilityKind::Connection, servers)];
    groups.into_iter().flat_map(|(kind, matches)| locate_matches(kind, path, text, matches)).collect()
}

/// Returns the lines of `text` up to the next field at the indentation of the first line.
fn take_field_lines(text: &str) -> &str {
    let measure_indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = text.split_inclusive('\n');
    let first = lines.next().unwrap_or_default();
    let starts_field = |line: &str| {
        measure_indent(line) <= measure_indent(first)
            && line.contains(':')
            && !line.trim_start().starts_with(['-', '#', ':', '{', '['])
    };
    &text[..first.len() + lines.take_while(|line| !starts_field(line)).map(str::len).sum::<usize>()]
}
