//! The directories and scripts that a scan searches.

use std::path::{Path, PathBuf};

use kitbag_domain::tools::{self, SCRIPT_FILE, Tool, ToolScope};
use kitbag_platform::events::Topic;
use kitbag_platform::{Error, Result};
use serde::Deserialize;
use ts_rs::TS;

use super::{RootKind, Scanner};

const ADDED_DIRECTORIES_KEY: &str = "added_folders";

#[derive(Debug, Deserialize, TS)]
pub struct DirectoryReference {
    pub folder: String,
}

pub(super) struct Root {
    pub path: PathBuf,
    pub scope: ToolScope,
    pub kind: RootKind,
    pub tools: Vec<&'static str>,
    pub plugin: Option<String>,
}

impl Root {
    pub fn new(path: PathBuf, scope: ToolScope, kind: RootKind) -> Self {
        Self { path, scope, kind, tools: Vec::new(), plugin: None }
    }
}

impl Scanner {
    /// Lists the user roots, then the roots of `project`. Within a scope, the nearest directory is first.
    pub(super) fn list_roots(&self, project: Option<&Path>) -> Result<Vec<Root>> {
        let mut roots: Vec<Root> = Vec::new();
        let mut add_tool_roots = |tool: &'static Tool, scope, base: Option<&Path>| {
            for path in self.tools.resolve_skill_directories(tool, scope, base) {
                let existing_index = roots.iter().position(|root| root.path.as_os_str() == path.as_os_str());
                let index = existing_index.unwrap_or(roots.len());
                roots.extend(existing_index.is_none().then(|| Root::new(path, scope, RootKind::Folder)));
                if !roots[index].tools.contains(&tool.id.as_str()) {
                    roots[index].tools.push(&tool.id);
                }
            }
        };
        tools::list_tools().iter().for_each(|tool| add_tool_roots(tool, ToolScope::User, None));
        tools::list_tools().iter().for_each(|tool| add_tool_roots(tool, ToolScope::Project, project));
        for parent in project.map(list_parents_in_repository).unwrap_or_default() {
            let parent_reading_tools = tools::iter_tested_tools().filter(|(_, behavior)| behavior.reads_parents);
            parent_reading_tools.for_each(|(tool, _)| add_tool_roots(tool, ToolScope::Project, Some(parent)));
        }
        roots.extend(
            self.list_scan_directories()?
                .into_iter()
                .map(|path| Root::new(path.into(), ToolScope::User, RootKind::Added)),
        );
        roots.extend(self.list_plugin_roots(project));
        roots.push(Root::new(self.tools.resolve_claude_home().join(SCRIPT_FILE), ToolScope::User, RootKind::Script));
        let script_directories = project.into_iter().flat_map(|project| [project.to_owned(), project.join(".claude")]);
        roots.extend(
            script_directories
                .map(|directory| Root::new(directory.join(SCRIPT_FILE), ToolScope::Project, RootKind::Script)),
        );
        roots.sort_by_key(|root| root.scope);
        Ok(roots)
    }

    /// Lists the directories that the user added to the scan.
    pub fn list_scan_directories(&self) -> Result<Vec<String>> {
        self.settings.load_setting(ADDED_DIRECTORIES_KEY)
    }

    pub fn add_scan_directory(&self, DirectoryReference { folder }: DirectoryReference) -> Result<()> {
        let path = self.home.resolve_existing_directory(&folder)?.display().to_string();
        self.update_added_directories(|directories| {
            directories.retain(|directory| *directory != path);
            directories.push(path);
            Ok(())
        })
    }

    pub fn remove_scan_directory(&self, DirectoryReference { folder }: DirectoryReference) -> Result<()> {
        let path = self.home.resolve_existing_directory(&folder).or_else(|_| self.home.resolve_path(&folder))?;
        self.update_added_directories(|directories| {
            let index = directories.iter().position(|directory| Path::new(directory) == path);
            let index =
                index.ok_or_else(|| Error::not_found(format!("{folder} is not one of the added directories")))?;
            directories.remove(index);
            Ok(())
        })
    }

    fn update_added_directories(&self, update: impl FnOnce(&mut Vec<String>) -> Result<()>) -> Result<()> {
        self.settings.update_setting(ADDED_DIRECTORIES_KEY, update)?;
        self.events.publish_topics(&[Topic::Discovery]);
        Ok(())
    }
}

fn list_parents_in_repository(project: &Path) -> Vec<&Path> {
    let parent_count = project.ancestors().position(|directory| directory.join(".git").exists()).unwrap_or(0);
    project.ancestors().skip(1).take(parent_count).collect()
}
