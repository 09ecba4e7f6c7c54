//! Formats connections as configuration snippets for each tool.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Tool;
use crate::connection::Connection;
use crate::invocation::{build_mcp_config, make_server_names};

/// Returns the name of the configuration file of `tool`, and the snippet for `connections`.
pub fn format_config_snippet(tool: &Tool, connections: &[Connection]) -> (&'static str, String) {
    let map_servers = |server: fn(&Connection) -> Value| {
        Value::Object(make_server_names(connections).into_iter().zip(connections.iter().map(server)).collect())
    };
    match tool.id.as_str() {
        "codex" => (
            "~/.codex/config.toml",
            toml::to_string(&json!({"mcp_servers": map_servers(to_codex_server)})).unwrap_or_default(),
        ),
        "opencode" => {
            ("opencode.json", format!("{:#}", json!({"mcp": map_servers(to_opencode_server)})).replace("${", "{env:"))
        }
        "gemini-cli" => ("~/.gemini/settings.json", format!("{:#}", build_mcp_config(connections))),
        "claude-code" => ("~/.claude.json", format!("{:#}", build_mcp_config(connections))),
        _ => ("its MCP settings", format!("{:#}", build_mcp_config(connections))),
    }
}

/// Codex does not expand `${VAR}`, so variable references map to its dedicated keys.
fn to_codex_server(connection: &Connection) -> Value {
    let mut server = match &connection.command {
        Some(command) => json!({"command": command, "args": connection.args}),
        None => json!({"url": connection.url}),
    };
    let (inherited, literal): (BTreeMap<_, _>, _) =
        connection.env.iter().partition(|(name, value)| parse_variable_reference(value) == Some(name));
    if !inherited.is_empty() {
        server["env_vars"] = json!(Vec::from_iter(inherited.keys()));
    }
    literal.into_iter().for_each(|(name, value)| server["env"][name] = json!(value));
    for (name, value) in &connection.headers {
        let token = value.strip_prefix("Bearer ").filter(|_| name.eq_ignore_ascii_case("authorization"));
        match (token.and_then(parse_variable_reference), parse_variable_reference(value)) {
            (Some(variable), _) => server["bearer_token_env_var"] = json!(variable),
            (_, Some(variable)) => server["env_http_headers"][name] = json!(variable),
            _ => server["http_headers"][name] = json!(value),
        }
    }
    server
}

/// Returns `NAME` if `value` is exactly `${NAME}`.
fn parse_variable_reference(value: &str) -> Option<&str> {
    value.strip_prefix("${")?.strip_suffix('}').filter(|name| !name.contains(['}', ':']))
}

fn to_opencode_server(connection: &Connection) -> Value {
    let words: Vec<_> = connection.command.iter().chain(&connection.args).collect();
    match &connection.command {
        Some(_) => json!({"type": "local", "command": words, "environment": connection.env}),
        None => json!({"type": "remote", "url": connection.url, "headers": connection.headers}),
    }
}
