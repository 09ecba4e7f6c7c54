//! Parses frontmatter fields, recovering from invalid YAML.

use serde_json::{Map, Value};

use super::frontmatter::{Frontmatter, FrontmatterEntry, is_same_key};
use super::yaml::{self, YamlError};
use super::{Diagnostic, DiagnosticKind, OVERRIDES_FILE};
use crate::connection::Connection;
use crate::text::{collapse_whitespace, decode_text};

/// Free-text fields, in which `#`, `[` and `{` are treated as literal characters.
const PROSE_FIELDS: [&str; 2] = ["description", "when_to_use"];
const METADATA_FIELDS: [&str; 4] = ["category", "author", "version", "tags"];

pub struct Fields {
    pub values: Map<String, Value>,
    pub diagnostics: Vec<Diagnostic>,
    lines: Vec<(String, usize)>,
}

pub fn find_field<'a>(values: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
    let find = |values: &'a Map<String, Value>, name: &str| {
        values.iter().rfind(|(key, value)| is_same_key(key, name) && !value.is_null()).map(|(_, value)| value)
    };
    let nested = || find(find(values, "metadata")?.as_object()?, name);
    find(values, name).or_else(|| METADATA_FIELDS.contains(&name).then(nested)?)
}

impl Fields {
    pub fn parse(frontmatter: &Frontmatter, overrides: Option<&[u8]>) -> Self {
        let mut fields =
            Self { values: Map::new(), diagnostics: Vec::from_iter(frontmatter.diagnostic.clone()), lines: Vec::new() };
        match yaml::parse(frontmatter.as_yaml()) {
            Err(YamlError::OverLimit(limit)) => {
                fields.add_diagnostic(Diagnostic::from_limit(limit, frontmatter.get_first_line()));
            }
            Ok(Value::Object(values)) => {
                fields.values = values;
                frontmatter.parse_entries().iter().for_each(|entry| fields.validate_entry(entry));
            }
            Ok(_) => fields.recover_entries(frontmatter, 1, "it is not a list of fields"),
            Err(YamlError::Syntax { line, reason }) => fields.recover_entries(frontmatter, line, &reason),
        }
        if let Some(bytes) = overrides {
            fields.apply_overrides(bytes);
        }
        fields
    }

    pub fn add_diagnostic(&mut self, problem: Diagnostic) {
        self.diagnostics.push(problem);
    }

    /// Parses each entry separately, so that a syntax error in one does not affect the others.
    fn recover_entries(&mut self, frontmatter: &Frontmatter, line: usize, reason: &str) {
        let initial_count = self.diagnostics.len();
        for entry in frontmatter.parse_entries() {
            self.recover_entry(&entry);
            self.validate_entry(&entry);
        }
        if self.diagnostics.len() == initial_count && !frontmatter.as_yaml().trim().is_empty() {
            let kind = if self.values.is_empty() { DiagnosticKind::BrokenYaml } else { DiagnosticKind::LooseYaml };
            let message = format!("the frontmatter is not valid YAML: {reason}");
            self.add_diagnostic(Diagnostic::new(kind, frontmatter.get_first_line() + line - 1, message));
        }
    }

    fn recover_entry(&mut self, entry: &FrontmatterEntry) {
        let FrontmatterEntry { key, line, .. } = *entry;
        let lines: Vec<String> = entry.value.lines().map(indent_with_spaces).collect();
        let value = match yaml::parse(&format!("field: {}", lines.join("\n"))) {
            Ok(mut parsed) if parsed.as_object().is_some_and(|fields| fields.len() == 1) => parsed["field"].take(),
            Err(YamlError::OverLimit(limit)) => return self.add_diagnostic(Diagnostic::from_limit(limit, line)),
            Err(YamlError::Syntax { line: relative_line, reason }) if !is_prose(key) && is_structured(entry.value) => {
                let line = line + relative_line.min(lines.len()) - 1;
                let message = format!("{key} is not valid YAML: {reason}");
                return self.add_diagnostic(Diagnostic::new(DiagnosticKind::BrokenYaml, line, message));
            }
            _ => self.parse_verbatim(entry),
        };
        self.values.insert(key.to_owned(), value);
    }

    /// Reports duplicate keys, and reparses unquoted prose that YAML interpreted as a comment or collection.
    fn validate_entry(&mut self, entry: &FrontmatterEntry) {
        let FrontmatterEntry { key, line, .. } = *entry;
        if self.lines.iter().any(|(previous, _)| previous == key) {
            let message = format!("{key} is given twice; the last one counts");
            self.add_diagnostic(Diagnostic::new(DiagnosticKind::DuplicateField, line, message));
        }
        self.lines.push((key.to_owned(), line));
        if !is_prose(key) {
            return;
        }
        let source = entry.value.trim();
        let is_unquoted = !source.is_empty() && !source.starts_with(['"', '\'', '|', '>', '&', '*', '-']);
        let is_misparsed = |value: &Value| {
            value
                .as_str()
                .is_none_or(|text| source.contains('#') && collapse_whitespace(text) != collapse_whitespace(source))
        };
        if is_unquoted && self.values.get(key).is_some_and(is_misparsed) {
            let value = self.parse_verbatim(entry);
            self.values.insert(key.to_owned(), value);
        }
    }

    fn parse_verbatim(&mut self, entry: &FrontmatterEntry) -> Value {
        let message = format!("{} needs quotes to be valid YAML; it was read as written", entry.key);
        self.add_diagnostic(Diagnostic::new(DiagnosticKind::LooseYaml, entry.line, message));
        let text = collapse_whitespace(entry.value);
        let unquoted = ['"', '\''].iter().find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote));
        let unmarked = || ["> ", ">- ", "| ", "|- "].iter().find_map(|marker| text.strip_prefix(marker));
        unquoted.or_else(unmarked).unwrap_or(&text).into()
    }

    fn apply_overrides(&mut self, bytes: &[u8]) {
        match serde_json::from_str::<Map<String, Value>>(&decode_text(bytes).0) {
            Ok(overrides) => {
                for (key, value) in overrides.into_iter().filter(|(_, value)| !value.is_null()) {
                    self.values.retain(|source, _| !is_same_key(source, &key));
                    self.values.insert(key, value);
                }
            }
            Err(error) => {
                let message = format!("{OVERRIDES_FILE} was left out: {error}");
                self.add_diagnostic(Diagnostic::new(DiagnosticKind::BadOverrides, error.line().max(1), message));
            }
        }
    }

    fn find_line(&self, name: &str) -> usize {
        self.lines.iter().rfind(|(key, _)| is_same_key(key, name)).map_or(1, |(_, line)| *line)
    }

    pub fn get_text(&self, name: &str) -> Option<String> {
        find_field(&self.values, name).and_then(format_value)
    }

    pub fn require_text(&mut self, name: &str) -> Option<String> {
        let text = self.get_text(name);
        let is_root_cause =
            |problem: &Diagnostic| problem.kind.is_fatal() || problem.kind == DiagnosticKind::NoFrontmatter;
        if text.is_none() && !self.diagnostics.iter().any(is_root_cause) {
            let message = format!("the frontmatter has no {name}");
            self.add_diagnostic(Diagnostic::new(DiagnosticKind::MissingField, self.find_line(name), message));
        }
        text
    }

    /// Returns the items of the field `name`, which is a YAML sequence or a comma-separated string.
    pub fn get_list(&self, name: &str) -> Vec<String> {
        match find_field(&self.values, name) {
            Some(Value::Array(items)) => items.iter().filter_map(format_item).collect(),
            Some(other) => format_value(other).map(|text| split_items(&text)).unwrap_or_default(),
            None => Vec::new(),
        }
    }

    /// Returns the items of the field `name`, additionally split on spaces.
    pub fn get_words(&self, name: &str) -> Vec<String> {
        let items = self.get_list(name);
        let words = items.iter().flat_map(|item| item.split([' ', ',']));
        words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
    }

    pub fn parse_connections(&mut self) -> Vec<Connection> {
        let mut connections = Vec::new();
        for server in find_field(&self.values, "mcpConfig").map(Connection::parse_mcp_config).unwrap_or_default() {
            match server {
                Ok(connection) => connections.push(connection),
                Err(message) => {
                    self.add_diagnostic(Diagnostic::new(
                        DiagnosticKind::BadField,
                        self.find_line("mcpConfig"),
                        message,
                    ));
                }
            }
        }
        connections
    }
}

fn is_prose(key: &str) -> bool {
    PROSE_FIELDS.iter().any(|name| is_same_key(key, name))
}

fn is_structured(value: &str) -> bool {
    value.lines().next().is_none_or(|first| first.trim().is_empty()) || value.trim_start().starts_with(['[', '{'])
}

fn indent_with_spaces(line: &str) -> String {
    let (indent, rest) = line.split_at(line.len() - line.trim_start().len());
    indent.chars().map(|space| if space == '\t' { "    " } else { " " }).chain([rest]).collect()
}

fn format_value(value: &Value) -> Option<String> {
    let text = match value {
        Value::Null => return None,
        Value::String(text) => text.trim().to_owned(),
        Value::Array(items) => items.iter().filter_map(format_value).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => format_value(fields.get("name")?)?,
        other => other.to_string(),
    };
    (!text.is_empty()).then_some(text)
}

/// Formats a list item. A tag such as `lang: rust`, which YAML parses as a map, becomes `lang:rust`.
fn format_item(value: &Value) -> Option<String> {
    format_value(value).or_else(|| {
        let (namespace, value) = value.as_object()?.iter().next()?;
        Some(format!("{namespace}:{}", format_value(value)?))
    })
}

/// Splits `text` on separators outside parentheses, so that `Bash(git add, git commit)` is one item.
fn split_items(text: &str) -> Vec<String> {
    let mut depth = 0usize;
    let is_separator = |ch| {
        match ch {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && matches!(ch, ',' | ';' | '\n' | '，')
    };
    text.split(is_separator).map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}
