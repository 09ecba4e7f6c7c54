//! Redacts MCP server definitions, in which a setting's name alone marks its value as a secret.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::detection::{Sensitivity, detect_secrets};
use super::names::is_secret_setting;
use super::values::is_distinctive;
use super::{Redactor, apply_edits, compile_regex};
use crate::connection::Connection;

/// A user and a password, or a token alone, before the `@` of a URL.
static USERINFO: LazyLock<Regex> = LazyLock::new(|| compile_regex(r#"(://[^ \t\n/:@"']*:|https?://)([^ \t\n/"']+)@"#));
/// A parameter of a URL or of a connection string.
static PARAMETER: LazyLock<Regex> = LazyLock::new(|| compile_regex(r#"([?&;]([A-Za-z0-9_-]+)=)([^ \t\n&;#"']+)"#));
const MIN_PATH_KEY_BYTES: usize = 32;

/// A value that was removed from a connection.
#[derive(Clone)]
pub struct Secret {
    pub variable: String,
    pub value: String,
}

/// Returns `connection` with variables in place of its secrets, and those secrets.
pub fn extract_secrets(connection: &Connection) -> (Connection, Vec<Secret>) {
    let mut redactor = Redactor::default();
    let mut pass = ConnectionPass::new(&mut redactor);
    (pass.redact_connection(connection), pass.secrets)
}

impl Redactor {
    /// Redacts connections that share one environment. If two need one variable for different values, neither gets it:
    /// otherwise reordering them would pass one server the key of the other.
    pub fn redact_connections(&mut self, connections: &mut [Connection]) {
        let mut first_values = HashMap::new();
        for connection in &mut *connections {
            for Secret { variable, value } in extract_secrets(connection).1 {
                if *first_values.entry(variable.clone()).or_insert_with(|| value.clone()) != value {
                    self.variables.reserve_variable(&variable);
                }
            }
            connection.values_mut().for_each(|value| self.variables.reserve_references(value));
        }
        for connection in connections {
            *connection = self.redact_connection(connection);
        }
    }

    pub fn redact_connection(&mut self, connection: &Connection) -> Connection {
        self.variables.set_owner(&connection.name);
        self.record_pass(&format!("connection {}", connection.name), |pass| pass.redact_connection(connection))
    }

    /// Redacts `url`, and records each replacement under `path`.
    pub fn redact_url(&mut self, path: &str, url: &str) -> String {
        self.record_pass(path, |pass| pass.redact_url(url))
    }

    fn record_pass<T>(&mut self, path: &str, redact: impl FnOnce(&mut ConnectionPass) -> T) -> T {
        let mut pass = ConnectionPass::new(self);
        let redacted = redact(&mut pass);
        for secret in pass.secrets {
            self.record_replacement(path, 1, &secret.variable);
        }
        redacted
    }
}

/// A redaction pass over connections, which collects the replaced secrets.
pub(super) struct ConnectionPass<'a> {
    redactor: &'a mut Redactor,
    pub secrets: Vec<Secret>,
}

impl<'a> ConnectionPass<'a> {
    pub fn new(redactor: &'a mut Redactor) -> Self {
        Self { redactor, secrets: Vec::new() }
    }

    /// Redacts each server at any depth of `value`, and preserves unknown fields.
    pub fn redact_servers(&mut self, value: &mut Value) {
        if !["command", "url"].iter().any(|key| value[key].is_string()) {
            match value {
                Value::Array(items) => items.iter_mut().for_each(|item| self.redact_servers(item)),
                Value::Object(fields) => fields.values_mut().for_each(|field| self.redact_servers(field)),
                _ => {}
            }
            return;
        }
        let Some(Ok(server)) = Connection::parse_mcp_config(value).pop() else { return };
        let (before, after) = (json!(server), json!(self.redact_connection(&server)));
        for key in ["command", "args", "env", "url", "headers"] {
            if before[key] != after[key] {
                value[key] = after[key].clone();
            }
        }
    }

    fn redact_connection(&mut self, connection: &Connection) -> Connection {
        let mut redacted = connection.clone();
        redacted.values_mut().for_each(|value| self.redactor.variables.reserve_references(value));
        for (name, value) in &mut redacted.env {
            *value = self.redact_setting(name, name, value);
        }
        let host = connection.url.as_deref().map(parse_host).unwrap_or_default();
        for (name, value) in &mut redacted.headers {
            *value = self.redact_setting(name, &format!("{host} {name}"), value);
        }
        redacted.url = connection.url.as_deref().map(|url| self.redact_url(url));
        redacted.args = self.redact_arguments(&connection.args);
        redacted.command = connection.command.as_deref().map(|command| self.redact_command_line(command));
        for value in redacted.values_mut() {
            let ranges = self.redactor.find_home_directory(value);
            let edits: Vec<_> = ranges.map(|range| (range, super::HOME_VARIABLE.to_owned())).collect();
            if let Some((range, variable)) = edits.first() {
                self.secrets.push(Secret { variable: variable.clone(), value: value[range.clone()].to_owned() });
                *value = apply_edits(value, &edits);
            }
        }
        redacted
    }

    fn redact_url(&mut self, url: &str) -> String {
        let host = parse_host(url);
        let redacted = USERINFO.replace_all(url, |userinfo: &Captures| {
            format!("{}{}@", &userinfo[1], self.redact_value(&format!("{host} password"), &userinfo[2]))
        });
        let redacted = PARAMETER.replace_all(&redacted, |parameter: &Captures| match &parameter[2] {
            name if is_secret_setting(name, &parameter[3]) => {
                format!("{}{}", &parameter[1], self.redact_value(&format!("{host} {name}"), &parameter[3]))
            }
            _ => parameter[0].to_owned(),
        });
        // A commit id or a digest has no uppercase letters.
        let is_key = |segment: &str| {
            segment.len() >= MIN_PATH_KEY_BYTES
                && segment.bytes().all(|byte| byte.is_ascii_alphanumeric())
                && segment.bytes().any(|byte| byte.is_ascii_uppercase())
                && segment.bytes().any(|byte| byte.is_ascii_digit())
                && is_distinctive(segment)
        };
        let name = format!("{host} key");
        let redact_segment = |segment: &str| {
            if !host.is_empty() && is_key(segment) { self.redact_value(&name, segment) } else { segment.to_owned() }
        };
        let redacted = redacted.split('/').map(redact_segment).collect::<Vec<_>>().join("/");
        self.redact_matches(&redacted)
    }

    fn redact_matches(&mut self, text: &str) -> String {
        let mut matches = detect_secrets(text, Sensitivity::Prose);
        matches.sort_by_key(|secret| secret.range.start);
        let (mut redacted, mut offset) = (String::new(), 0);
        for secret in matches {
            if secret.range.start >= offset {
                redacted += &text[offset..secret.range.start];
                offset = secret.range.end;
                redacted += &self.redact_value(&secret.name, &text[secret.range]);
            }
        }
        redacted + &text[offset..]
    }

    /// Redacts a command line that is one string, as in `sh -c "…"`.
    fn redact_command_line(&mut self, line: &str) -> String {
        let Some(words) = shlex::split(line).filter(|words| words.len() > 1) else { return self.redact_url(line) };
        let redacted_words = self.redact_arguments(&words);
        let changed = words.iter().zip(&redacted_words).filter(|(word, redacted)| word != redacted);
        changed.fold(line.to_owned(), |line, (word, redacted)| line.replace(word, redacted))
    }

    fn redact_arguments(&mut self, arguments: &[String]) -> Vec<String> {
        let mut last_option = "";
        let redacted = arguments.iter().map(|argument| {
            let name = argument.strip_prefix('-').filter(|name| !name.contains('='));
            let option = std::mem::replace(&mut last_option, name.unwrap_or_default());
            match split_assignment(argument) {
                _ if !argument.starts_with('-') && is_secret_setting(option, argument) => {
                    self.redact_setting(option, option, argument)
                }
                Some((name, value)) if is_secret_setting(name, value) => {
                    format!("{}{}", &argument[..argument.len() - value.len()], self.redact_setting(name, name, value))
                }
                Some((name, value)) if name.starts_with('-') => {
                    format!("{name}={}", self.redact_arguments(&[value.to_owned()]).concat())
                }
                _ => self.redact_command_line(argument),
            }
        });
        redacted.collect()
    }

    fn redact_setting(&mut self, name: &str, variable_name: &str, value: &str) -> String {
        if !is_secret_setting(name, value) {
            return self.redact_url(value);
        }
        let scheme = ["Bearer ", "Basic ", "Token "].into_iter().find(|scheme| value.starts_with(scheme));
        let (scheme, secret) = value.split_at(scheme.map_or(0, str::len));
        format!("{scheme}{}", self.redact_value(variable_name, secret))
    }

    fn redact_value(&mut self, name: &str, value: &str) -> String {
        let is_variable = |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
        if value.is_empty() || value.contains("${") || value.strip_prefix('$').is_some_and(is_variable) {
            return value.to_owned();
        }
        let variable = self.redactor.variables.assign_variable(name, value);
        self.redactor.known_secrets.insert_candidate(&variable, value);
        let reference = format!("${{{variable}}}");
        self.secrets.push(Secret { variable, value: value.to_owned() });
        reference
    }
}

/// Splits `--name=value`, `NAME=value` or `Header: value`.
fn split_assignment(argument: &str) -> Option<(&str, &str)> {
    let (name, value) = argument.split_once(['=', ':'])?;
    let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    let is_option_with_colon = name.starts_with('-') && argument[name.len()..].starts_with(':');
    (is_name && !is_option_with_colon && !value.starts_with("//")).then(|| (name, value.trim_start()))
}

fn parse_host(url: &str) -> &str {
    let authority = url.split_once("://").and_then(|(_, rest)| rest.split(['/', '?']).next()).unwrap_or_default();
    authority.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or_default()
}
