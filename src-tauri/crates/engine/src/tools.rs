//! Resolves the local paths of agent tools.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use kitbag_domain::tools::{self, Tool, ToolScope};
use kitbag_platform::environment::Environment;
use kitbag_platform::home::Home;
use kitbag_platform::{Error, Result};

pub(crate) const CLAUDE_CODE: &str = "claude-code";

pub(crate) fn require_tool(name: &str) -> Result<&'static Tool> {
    tools::find_tool(name)
        .ok_or_else(|| Error::not_found(format!("There is no tool named {name}")).with_hint("See `kitbag tools`."))
}

/// Resolves the paths in the tool registry.
pub(crate) struct Tools {
    pub home: Arc<Home>,
    pub environment: Arc<Environment>,
}

impl Tools {
    /// Resolves the registry path `path` of `tool`. Returns `None` if it is project-relative and `project` is `None`.
    pub(crate) fn resolve_tool_path(&self, tool: &Tool, path: &str, project: Option<&Path>) -> Option<PathBuf> {
        if ToolScope::from_path(path) == ToolScope::Project {
            return Some(project?.join(path).components().collect());
        }
        let overridden_path = tool.moved_by.as_ref().and_then(|(variable, prefix)| {
            let value = self.environment.get_variable(variable)?;
            Some(self.home.resolve_path(&value).ok()?.join(Path::new(path).strip_prefix(prefix).ok()?))
        });
        Some(overridden_path.or_else(|| self.home.resolve_path(path).ok())?.components().collect())
    }

    pub(crate) fn resolve_skill_directories(
        &self,
        tool: &Tool,
        scope: ToolScope,
        project: Option<&Path>,
    ) -> Vec<PathBuf> {
        tool.get_skill_directories(scope)
            .iter()
            .filter_map(|path| self.resolve_tool_path(tool, path, project))
            .collect()
    }

    pub(crate) fn is_tool_installed(&self, tool: &Tool) -> bool {
        tool.signs.iter().filter_map(|marker| self.resolve_tool_path(tool, marker, None)).any(|path| path.exists())
    }

    pub(crate) fn resolve_claude_home(&self) -> PathBuf {
        tools::find_tool(CLAUDE_CODE)
            .and_then(|tool| self.resolve_tool_path(tool, "~/.claude", None))
            .unwrap_or_default()
    }
}
