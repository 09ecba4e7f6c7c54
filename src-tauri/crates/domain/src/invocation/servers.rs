//! Converts connections to the MCP configuration of an agent client.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::arguments::split_words;
use super::to_variable_name;
use crate::connection::Connection;
use crate::name::make_slug;
use crate::text::truncate_chars;

/// A client drops a tool whose qualified name, `mcp__<server>__<tool>`, is too long.
const MAX_SERVER_NAME_CHARS: usize = 32;
const RESERVED_NAME: &str = "workspace";

/// Returns a unique name of `a-z`, digits and dashes for each of `connections`. Clients normalize other characters.
pub fn make_server_names(connections: &[Connection]) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for connection in connections {
        let lowercase = connection.name.strip_suffix("/default").unwrap_or(&connection.name).to_lowercase();
        let words =
            lowercase.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let joined = words.collect::<Vec<_>>().join("-");
        let stem = if joined.is_empty() {
            "server"
        } else {
            truncate_chars(&joined, MAX_SERVER_NAME_CHARS).trim_end_matches('-')
        };
        let candidates = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}-{number}")));
        let unique_name = candidates.into_iter().find(|name| name != RESERVED_NAME && !names.contains(name));
        names.extend(unique_name);
    }
    names
}

/// Returns `{"mcpServers": {…}}`, keyed by the names from [`make_server_names`].
pub fn build_mcp_config(connections: &[Connection]) -> Value {
    let servers = connections.iter().map(|connection| match &connection.command {
        Some(command) => json!({"command": command, "args": connection.args, "env": connection.env}),
        None => {
            let transport = if connection.transport.as_deref() == Some("sse") { "sse" } else { "http" };
            json!({"type": transport, "url": connection.url, "headers": connection.headers})
        }
    });
    json!({"mcpServers": make_server_names(connections).into_iter().zip(servers).collect::<Map<_, _>>()})
}

/// Parses user input: `line` is a command with `NAME=value` settings, or a URL with `Header: value` settings. A setting
/// without a value becomes a `${VAR}` reference.
pub fn parse_connection_input(name: &str, line: &str, settings: &[String]) -> Result<Connection, String> {
    let (name, line) = (make_slug(name), line.trim());
    if name.is_empty() {
        return Err("A connection's name needs a letter or a digit".to_owned());
    }
    let parse_setting = |setting: &str| match setting.split_once(['=', ':']) {
        Some((name, value)) => (name.trim().to_owned(), value.trim().trim_matches(['"', '\'']).to_owned()),
        None => (setting.to_owned(), format!("${{{}}}", to_variable_name(setting))),
    };
    let assignments = settings
        .iter()
        .map(|setting| setting.trim().trim_start_matches("export "))
        .filter(|setting| !setting.is_empty());
    let pairs: BTreeMap<String, String> = assignments.map(parse_setting).collect();
    let is_valid_name = |name: &String| {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    };
    if !pairs.keys().all(is_valid_name) {
        return Err("Write each setting as NAME=value, or as Header: value".to_owned());
    }
    if line.starts_with("http://") || line.starts_with("https://") {
        let transport = line.split('?').next().is_some_and(|path| path.ends_with("/sse")).then(|| "sse".to_owned());
        return Ok(Connection { name, url: Some(line.to_owned()), transport, headers: pairs, ..Connection::default() });
    }
    let mut words = split_words(line).into_iter();
    let command = Some(words.next().ok_or("A connection needs a command or an address")?);
    Ok(Connection { name, command, args: words.collect(), env: pairs, ..Connection::default() })
}
