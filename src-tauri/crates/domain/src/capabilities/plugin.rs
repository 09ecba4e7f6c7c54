//! Detects plugin capabilities. Claude Code loads a directory with a manifest as a plugin and starts its hooks and
//! servers in every session. Amp starts the servers of a skill's `mcp.json` without a manifest.

use serde_json::Value;

use super::fields::{find_key_line, format_hooks, format_server};
use super::{Capability, CapabilityKind};
use crate::connection::Connection;
use crate::skill::is_skill_file;
use crate::skill_directory::{SkillDirectory, SymlinkMap, join_path, split_path};
use crate::text::{collapse_whitespace, decode_text};

pub const MANIFEST: &str = ".claude-plugin/plugin.json";
pub const SERVER_FILE: &str = "mcp.json";
/// For each component: its kind, its manifest field (inline settings or file paths) and the file that is always loaded.
const COMPONENTS: [(CapabilityKind, &str, &str); 4] = [
    (CapabilityKind::Hook, "hooks", "hooks/hooks.json"),
    (CapabilityKind::Connection, "mcpServers", ".mcp.json"),
    (CapabilityKind::Connection, "lspServers", ".lsp.json"),
    (CapabilityKind::Hook, "monitors", "monitors/monitors.json"),
];

/// Returns the capabilities of the plugin in `directory`, or an empty list if it has no manifest.
pub fn list_plugin_capabilities(directory: &SkillDirectory) -> Vec<Capability> {
    let mut capabilities = Vec::new();
    for (path, text) in read_matching_files(directory, MANIFEST) {
        capabilities.push(Capability::new(CapabilityKind::PluginManifest, path, Some(1), collapse_whitespace(&text)));
        let manifest: Value = serde_json::from_str(&text).unwrap_or_default();
        for (kind, field, default_path) in COMPONENTS {
            let declarations = manifest[field].as_array().map_or(std::slice::from_ref(&manifest[field]), Vec::as_slice);
            let inline = declarations
                .iter()
                .filter(|component| component.is_object())
                .flat_map(|component| describe_component(kind, field, component));
            capabilities.extend(
                inline.map(|description| Capability::new(kind, path, Some(find_key_line(&text, field)), description)),
            );
            let mut files: Vec<_> = declarations
                .iter()
                .filter_map(Value::as_str)
                .chain([default_path])
                .flat_map(|path| read_matching_files(directory, path))
                .collect();
            files.sort_unstable();
            files.dedup();
            for (path, text) in files {
                let description = serde_json::from_str(&text).map_or_else(
                    |_| vec![collapse_whitespace(&text)],
                    |component| describe_component(kind, field, &component),
                );
                capabilities.extend(
                    description
                        .into_iter()
                        .map(|description| Capability::new(kind, path, Some(find_key_line(&text, field)), description)),
                );
            }
        }
    }
    capabilities
}

/// Returns the servers of each `mcp.json` beside a `SKILL.md`. A file that is not valid JSON is returned whole.
pub fn list_server_file_capabilities(directory: &SkillDirectory) -> Vec<Capability> {
    let paths = directory.files().iter().map(|file| split_path(&file.path));
    let parents = paths.filter(|(parent, name)| is_skill_file(name) && !parent.is_empty()).map(|(parent, _)| parent);
    let mut capabilities = Vec::new();
    for (path, text) in
        parents.chain([""]).flat_map(|parent| read_matching_files(directory, &join_path(parent, SERVER_FILE)))
    {
        let servers = serde_json::from_str(&text)
            .map_or_else(|_| vec![collapse_whitespace(&text)], |config| describe_servers(&config));
        let servers = servers.into_iter().filter(|server| !server.is_empty());
        capabilities.extend(servers.map(|server| Capability::new(CapabilityKind::Connection, path, Some(1), server)));
    }
    capabilities
}

/// Returns one line for each server, or `config` as JSON if it has another shape.
pub fn describe_servers(config: &Value) -> Vec<String> {
    // Clients disagree on which servers count when the top level has more than a map of them.
    let has_nested_servers = config.as_object().is_some_and(|fields| {
        fields.values().any(|field| field.get("command").or(field.get("url")).is_some())
            && ["command", "url"].iter().any(|key| config[key].is_string())
    });
    let servers: Result<Vec<_>, _> = Connection::parse_mcp_config(config).into_iter().collect();
    let servers = servers.ok().filter(|_| !has_nested_servers);
    servers.map_or_else(|| vec![config.to_string()], |servers| servers.iter().map(format_server).collect())
}

fn describe_component(kind: CapabilityKind, field: &str, component: &Value) -> Vec<String> {
    let component = component.get(field).unwrap_or(component);
    if kind == CapabilityKind::Hook { format_hooks(component) } else { describe_servers(component) }
}

/// Returns the path and text of each file that `path` resolves to, following symlinks and ignoring case.
fn read_matching_files<'a>(directory: &'a SkillDirectory, path: &str) -> Vec<(&'a str, String)> {
    let Some(target) = SymlinkMap::from_files(directory.files()).resolve_path(path) else { return Vec::new() };
    let files = directory.files().iter().filter(|file| file.path.eq_ignore_ascii_case(&target));
    files.map(|file| (file.path.as_str(), decode_text(&file.bytes).0)).collect()
}
