//! MCP server definitions, bundled with a skill or added to an assistant.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::redaction::extract_secrets;

/// An MCP server, defined by either a `command` to spawn or a `url` to connect to.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Connection {
    /// The server name. In a composed prompt, a bundled server is named `<skill>/<server>`.
    pub name: String,
    pub command: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub url: Option<String>,
    /// `http` or `sse`, if the skill specifies a transport.
    pub transport: Option<String>,
    pub headers: BTreeMap<String, String>,
}

impl Connection {
    /// Parses the `mcpConfig` value `config` into one connection or error message per server.
    pub fn parse_mcp_config(config: &Value) -> Vec<Result<Self, String>> {
        let Some(servers) = config.as_object() else {
            return vec![Err("mcpConfig must be a server or a map of servers".to_owned())];
        };
        if ["command", "url"].iter().any(|key| config[key].is_string()) {
            return vec![Self::parse_server("default", config)];
        }
        match servers.get("mcpServers") {
            Some(wrapped) if servers.len() == 1 => Self::parse_mcp_config(wrapped),
            _ => servers.iter().map(|(name, server)| Self::parse_server(name, server)).collect(),
        }
    }

    fn parse_server(name: &str, server: &Value) -> Result<Self, String> {
        let get_string =
            |key: &str| server[key].as_str().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned);
        let get_string_map = |key: &str| {
            server[key]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, value)| (name.clone(), stringify_value(value)))
                .collect()
        };
        let args = match &server["args"] {
            Value::Null => Vec::new(),
            Value::Array(args) => args.iter().map(stringify_value).collect(),
            line => shlex::split(&stringify_value(line))
                .ok_or_else(|| format!("the args of server {name} have an unclosed quote"))?,
        };
        let (command, url) = (get_string("command"), get_string("url"));
        if command.is_none() && url.is_none() {
            return Err(format!("server {name} in mcpConfig has neither a command nor a url"));
        }
        let (env, headers) = (get_string_map("env"), get_string_map("headers"));
        Ok(Self { name: name.to_owned(), command, args, env, url, transport: get_string("type"), headers })
    }

    /// Returns the command line or URL. Connections with equal results are considered the same server.
    pub fn format_command_line(&self) -> String {
        let quote_argument = |word: &String| {
            let is_bare = !word.is_empty()
                && !word.contains(|character: char| character.is_whitespace() || "'\"".contains(character));
            if is_bare { word.clone() } else { format!("{word:?}") }
        };
        match &self.command {
            Some(command) => std::iter::once(command.clone())
                .chain(self.args.iter().map(quote_argument))
                .collect::<Vec<_>>()
                .join(" "),
            None => self.url.clone().unwrap_or_default(),
        }
    }

    /// Returns the command line with `env` and `headers`, which can alter what runs or leak a secret.
    pub fn format_with_env(&self) -> String {
        let variables = self.env.iter().map(|(name, value)| format!("{name}={value} "));
        let headers = self.headers.iter().map(|(name, value)| format!(" ({name}: {value})"));
        variables.chain([self.format_command_line()]).chain(headers).collect()
    }

    /// Iterates over the arguments, and over the command if it contains a path separator.
    pub fn iter_paths_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.command.iter_mut().filter(|command| command.contains(['/', '\\'])).chain(&mut self.args)
    }

    /// Returns a copy in which each literal secret is replaced with `${VAR}`.
    pub fn to_redacted(&self) -> Self {
        extract_secrets(self).0
    }
}

fn stringify_value(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
