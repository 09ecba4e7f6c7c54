//! Reads Claude Code's records of installed plugins and of skill usage.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use kitbag_domain::text::decode_text;
use kitbag_domain::tools::ToolScope;
use kitbag_platform::files::get_file_name;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::roots::Root;
use super::{RootKind, Scanner};
use crate::tools::CLAUDE_CODE;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ClaudeUsage {
    skill_usage: HashMap<String, Value>,
}

/// Parses the JSON file of another program. Returns `None` if it is missing or invalid.
pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_str(&decode_text(&path.is_file().then(|| std::fs::read(path).ok())??).0).ok()
}

impl Scanner {
    pub(super) fn get_plugin_index_path(&self) -> PathBuf {
        self.tools.resolve_claude_home().join("plugins").join("installed_plugins.json")
    }

    /// Returns the invocation count of each skill, by its name in Claude Code.
    pub(super) fn read_usage_counts(&self) -> HashMap<String, u64> {
        let directory = self.tools.resolve_claude_home();
        let config_directory =
            if directory == self.home.user_directory.join(".claude") { &self.home.user_directory } else { &directory };
        let usage: ClaudeUsage = read_json(&config_directory.join(".claude.json")).unwrap_or_default();
        usage
            .skill_usage
            .into_iter()
            .filter_map(|(name, skill_usage)| Some((name, skill_usage["usageCount"].as_u64()?)))
            .collect()
    }

    pub(super) fn list_plugin_roots(&self, project: Option<&Path>) -> Vec<Root> {
        let settings: Value = read_json(&self.tools.resolve_claude_home().join("settings.json")).unwrap_or_default();
        let make_root = |id: &str, directory: &Path, scope| Root {
            tools: Vec::from_iter((settings["enabledPlugins"][id] != false).then_some(CLAUDE_CODE)),
            plugin: id.split('@').next().map(str::to_owned),
            ..Root::new(directory.join("skills"), scope, RootKind::Plugin)
        };
        let Some(index) = read_json::<Value>(&self.get_plugin_index_path()) else {
            let plugins = list_subdirectories(&self.tools.resolve_claude_home().join("plugins/cache"))
                .flat_map(|marketplace| list_subdirectories(&marketplace));
            let find_newest_root = |plugin: PathBuf| {
                Some(make_root(&get_file_name(&plugin), &list_subdirectories(&plugin).max()?, ToolScope::User))
            };
            return plugins.filter_map(find_newest_root).collect();
        };
        let mut roots = Vec::new();
        for (id, installs) in index["plugins"].as_object().into_iter().flatten() {
            for install in installs.as_array().map_or(std::slice::from_ref(installs), Vec::as_slice) {
                let scope = match install["projectPath"].as_str() {
                    None => ToolScope::User,
                    Some(path) if Some(Path::new(path)) == project => ToolScope::Project,
                    Some(_) => continue,
                };
                roots.extend(
                    install["installPath"].as_str().map(|directory| make_root(id, Path::new(directory), scope)),
                );
            }
        }
        roots
    }
}

fn list_subdirectories(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path()).filter(|path| path.is_dir())
}
