//! Resolves git repositories, URLs, archives and directories to file trees. This crate does not use the database.

pub mod cache;
mod git;
mod local;
mod plugins;
mod resolve;
mod retry;
mod scan;
pub mod tree;
mod web;

use std::sync::Arc;

use kitbag_platform::environment::Environment;
use kitbag_platform::home::Home;
use kitbag_platform::network::Network;
use kitbag_platform::tasks::Tasks;

pub use self::git::{Git, GitCache};
pub use self::plugins::{PluginMount, SourceWithPlugins};
pub use self::resolve::{BUILTIN_SOURCE_SPEC, ResolvedSource};
pub use self::retry::map_concurrently;
pub use self::scan::{ListedSkill, ScannedSkill, SourceSpecSkillsRequest};
pub use self::web::{Downloader, RegistrySearchRequest, RegistrySkill};

/// Resolves a source spec to a file tree.
pub struct SourceResolver {
    pub home: Arc<Home>,
    pub environment: Arc<Environment>,
    pub tasks: Arc<Tasks>,
    pub network: Arc<Network>,
    pub git_cache: GitCache,
}
