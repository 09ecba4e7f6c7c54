//! Parses Claude Code's `marketplace.json`, which lists local and external plugins.

use serde_json::Value;

use super::{SourceLocation, SourceSpec, is_commit_id};
use crate::name;

pub const MARKETPLACE_FILE: &str = ".claude-plugin/marketplace.json";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MarketplacePlugin {
    pub name: String,
    pub source: PluginSource,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PluginSource {
    /// The plugin is inside the marketplace's directory.
    Local,
    /// An external source, with the commit or digest that the entry pins.
    External(Box<SourceLocation>, Option<String>),
    /// The reason why the entry is skipped.
    Skipped(String),
}

/// Parses the plugin entries of `json`, skipping invalid ones. An entry can use a `file://` URL only if `is_local`.
pub fn parse_marketplace(json: &str, is_local: bool) -> Result<Vec<MarketplacePlugin>, String> {
    let marketplace: Value = serde_json::from_str(json).map_err(|error| format!("it is not valid JSON: {error}"))?;
    let entries = marketplace["plugins"].as_array().ok_or("it has no `plugins` array")?;
    let parse_entry = |entry: &Value| MarketplacePlugin {
        name: name::to_local_name(entry["name"].as_str().unwrap_or("unnamed")),
        source: parse_plugin_source(&entry["source"], is_local).unwrap_or_else(PluginSource::Skipped),
    };
    Ok(entries.iter().map(parse_entry).collect())
}

fn parse_plugin_source(source: &Value, is_local: bool) -> Result<PluginSource, String> {
    if let Some(path) = source.as_str() {
        let escapes_root =
            path.starts_with('/') || path.contains(':') || path.split(['/', '\\']).any(|part| part == "..");
        return if escapes_root {
            Err(format!("its `source` path {path:?} leaves the marketplace"))
        } else {
            Ok(PluginSource::Local)
        };
    }
    let get_field = |name: &str| source[name].as_str().unwrap_or_default();
    let (kind, url) = (get_field("source"), get_field("url"));
    let spec = match kind {
        "github" => format!("github:{}", get_field("repo")),
        "url" | "git" | "git-subdir" if url.starts_with("http") && url.contains("://") => format!("git+{url}"),
        "url" | "git" | "git-subdir" | "archive" => url.to_owned(),
        "command" => return Err("it is of the kind \"command\", which runs a program".to_owned()),
        _ => return Err(format!("Kitbag does not know entries of the kind \"{kind}\"")),
    };
    let mut target = SourceSpec::parse_argument(&spec).map_err(|error| error.to_string())?.target;
    match &mut target {
        SourceLocation::Git(repository) if is_local || !repository.url.is_local() => {
            repository.set_ref_and_path(get_field("ref"), get_field("path")).map_err(|error| error.to_string())?;
        }
        SourceLocation::Web(_) => {}
        _ => return Err("its `source` points into this computer, but the marketplace is remote".to_owned()),
    }
    let pin = get_field(if kind == "archive" { "sha256" } else { "sha" }).to_lowercase();
    if !pin.is_empty() && !is_commit_id(&pin) {
        return Err(format!("its pinned commit or digest {pin:?} is not a hexadecimal hash"));
    }
    Ok(PluginSource::External(Box::new(target), (!pin.is_empty()).then_some(pin)))
}
