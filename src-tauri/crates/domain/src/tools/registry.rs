//! The registry of agent tools, loaded from `builtin/tools.toml`.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::CompatibilityIssue;
use crate::name::make_slug;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ToolScope {
    User,
    Project,
}

/// An agent tool. Paths that start with `~` or `/` have user scope; the others are relative to a project.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tool {
    pub id: String,
    pub name: String,
    user: Vec<String>,
    project: Vec<String>,
    /// The tool is considered installed if one of these paths exists.
    pub signs: Vec<String>,
    /// An environment variable, and the path prefix that its value replaces.
    pub moved_by: Option<(String, String)>,
    pub tested: Option<ToolBehavior>,
}

/// The behavior of a tool, as observed by running it.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ToolBehavior {
    user_instructions: Vec<String>,
    project_instructions: Vec<String>,
    /// Additional instruction files that the tool loads and Kitbag does not write.
    pub also_reads: Vec<String>,
    /// Instruction files that the tool loads only if none of its primary files exists.
    pub falls_back_on: Vec<String>,
    /// The size at which the tool truncates a project instruction file.
    pub most_project_instruction_bytes: Option<usize>,
    pub project_connections: Option<String>,
    /// Whether the tool names a skill after its directory, ignoring the `name` field.
    pub names_by_folder: bool,
    /// Whether the tool also scans ancestors of the working directory, up to the repository root.
    pub reads_parents: bool,
    pub clash: NameCollisionPolicy,
    /// Within a scope, a skill under a directory with this name takes precedence.
    pub preferred_directory: Option<String>,
    /// Whether the tool honors `disable-model-invocation`.
    pub supports_manual_invocation: bool,
    /// The issues for which the tool does not load a skill.
    pub rejects: Vec<CompatibilityIssue>,
    /// The issues for which the tool loads a skill incorrectly.
    pub misreads: Vec<CompatibilityIssue>,
    pub max_description_chars: Option<usize>,
    pub listing: ListingPolicy,
    /// The characters of the listing budget that the tool's bundled skills consume.
    pub bundled_listing_characters: usize,
}

/// How a tool resolves two skills with the same name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NameCollisionPolicy {
    UserWins,
    #[default]
    ProjectWins,
    BothListed,
    Unpredictable,
}

/// How a tool lists skill descriptions to the model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ListingPolicy {
    #[default]
    Whole,
    /// Descriptions are listed up to a character budget, most used skills first.
    Budget,
    NamesOnly,
}

/// Returns all registered tools, tested ones first.
pub fn list_tools() -> &'static [Tool] {
    #[derive(Deserialize)]
    struct Registry {
        tool: Vec<Tool>,
    }
    static TOOLS: LazyLock<Registry> = LazyLock::new(|| {
        toml::from_str(include_str!("../../../../builtin/tools.toml")).expect("the table of tools is valid")
    });
    &TOOLS.tool
}

pub fn iter_tested_tools() -> impl Iterator<Item = (&'static Tool, &'static ToolBehavior)> {
    list_tools().iter().filter_map(|tool| Some((tool, tool.tested.as_ref()?)))
}

/// Finds a tool whose id or name matches `query`. A tested tool also matches the first word of its id.
pub fn find_tool(query: &str) -> Option<&'static Tool> {
    let query = make_slug(query);
    let find_by_first_word =
        || iter_tested_tools().map(|(tool, _)| tool).find(|tool| tool.id.split('-').next() == Some(&query));
    list_tools().iter().find(|tool| tool.id == query || make_slug(&tool.name) == query).or_else(find_by_first_word)
}

impl Tool {
    /// Returns the skill directories that the tool reads in `scope`. Kitbag writes to the first.
    pub fn get_skill_directories(&self, scope: ToolScope) -> &[String] {
        match scope {
            ToolScope::User => &self.user,
            ToolScope::Project => &self.project,
        }
    }

    /// Returns the instruction files for `scope`. The tool loads the first that exists; if none does, Kitbag creates
    /// the last.
    pub fn get_instruction_files(&self, scope: ToolScope) -> &[String] {
        match (&self.tested, scope) {
            (None, _) => &[],
            (Some(tested), ToolScope::User) => &tested.user_instructions,
            (Some(tested), ToolScope::Project) => &tested.project_instructions,
        }
    }
}

impl ToolScope {
    /// Returns the scope of `path`, a path from the registry.
    pub fn from_path(path: &str) -> Self {
        if path.starts_with(['~', '/']) { Self::User } else { Self::Project }
    }
}

/// Returns whether `file_name`, directly inside a skills directory, is a skill rather than documentation.
pub fn is_flat_skill(file_name: &str) -> bool {
    const DOCUMENTATION_STEMS: [&str; 9] =
        ["readme", "skill", "skills", "license", "changelog", "contributing", "agents", "claude", "gemini"];
    let name = file_name.to_lowercase();
    name.ends_with(".md")
        && !name.starts_with('.')
        && !DOCUMENTATION_STEMS.contains(&name.split('.').next().unwrap_or_default())
}
