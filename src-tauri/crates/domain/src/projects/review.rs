//! Detects the capabilities in a project's Claude Code settings.

use serde_json::Value;

use crate::capabilities::{Capability, CapabilityKind};
use crate::connection::Connection;
use crate::text::compute_sha256_hex;

pub const REVIEWED_FILES: [&str; 3] = [".claude/settings.json", LOCAL_SETTINGS_FILE, ".mcp.json"];
/// Claude Code adds to this file's permissions when the user grants one, so they need no further approval.
const LOCAL_SETTINGS_FILE: &str = ".claude/settings.local.json";
const EXECUTABLE_SETTINGS: [&str; 8] = [
    "hooks",
    "statusLine",
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "otelHeadersHelper",
    "fileSuggestion",
    "enabledPlugins",
];

/// Returns the capabilities in `text`, the content of `path`, which is one of [`REVIEWED_FILES`].
pub fn list_settings_capabilities(path: &str, text: &str) -> Vec<Capability> {
    let make_capability = |kind, text| Capability { kind, path: path.to_owned(), line: None, text };
    let settings: Value = match serde_json::from_str(text) {
        Ok(settings) => settings,
        Err(_) if text.trim().is_empty() => return Vec::new(),
        // The tool's parser can be more lenient. Including the hash revokes trust whenever the file changes.
        Err(error) => {
            let text = format!(
                "whatever this file says, as it is not valid JSON (version {})",
                &compute_sha256_hex(text)[..12]
            );
            return vec![Capability { line: Some(error.line()), ..make_capability(CapabilityKind::Hook, text) }];
        }
    };
    let describe_setting = |kind, key: &str| Some(make_capability(kind, format!("{key}: {}", settings.get(key)?)));
    let mut capabilities: Vec<_> =
        EXECUTABLE_SETTINGS.iter().filter_map(|key| describe_setting(CapabilityKind::Hook, key)).collect();
    capabilities
        .extend(describe_setting(CapabilityKind::AllowedTools, "permissions").filter(|_| path != LOCAL_SETTINGS_FILE));
    if let Some(variables) = settings["env"].as_object().filter(|variables| !variables.is_empty()) {
        let env = variables.iter().map(|(name, value)| (name.clone(), value.as_str().unwrap_or_default().to_owned()));
        let redacted_env = Connection { env: env.collect(), ..Connection::default() }.to_redacted().env;
        capabilities.push(make_capability(CapabilityKind::Hook, format!("env: {}", serde_json::json!(redacted_env))));
    }
    let servers =
        settings.get("mcpServers").map(Connection::parse_mcp_config).unwrap_or_default().into_iter().flatten();
    capabilities.extend(
        servers.map(|server| make_capability(CapabilityKind::Connection, server.to_redacted().format_command_line())),
    );
    capabilities
}
