//! Agent tools: their skill directories, their loading behavior and the files that Kitbag writes for them.

pub mod block;
mod compatibility;
mod config_snippets;
mod copy;
mod copy_decision;
mod loading;
mod lockfiles;
pub mod mcp_json;
mod registry;
mod script;

pub use self::compatibility::{
    CompatibilityIssue, CompatibilityReport, find_compatibility_issues, list_compatibility_reports,
};
pub use self::config_snippets::format_config_snippet;
pub use self::copy::make_portable_copy;
pub use self::copy_decision::{CopyDecision, DirectoryHash, ExistingPath, decide_copy};
pub use self::loading::{CandidateSkill, LoadResult, LoadStatus, predict_load_results};
pub use self::lockfiles::{Provenance, find_frontmatter_provenance, find_lockfile_provenance};
pub use self::registry::{
    ListingPolicy, NameCollisionPolicy, Tool, ToolBehavior, ToolScope, find_tool, is_flat_skill, iter_tested_tools,
    list_tools,
};
pub use self::script::{SCRIPT_FILE, parse_script_skills};
