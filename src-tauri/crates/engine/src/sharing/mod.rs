//! Exports and imports assistants, and exposes skills to other programs.

mod archive;
mod collect;
mod export;
mod fetch;
mod file;
mod import;
mod index;
mod mcp_tools;
mod name_resolution;
mod plan;
mod plugin;
mod projects;

use std::sync::Arc;

use kitbag_platform::clock::Clock;
use kitbag_platform::database::Database;
use kitbag_platform::events::EventBus;
use kitbag_platform::home::Home;
use kitbag_platform::tasks::Tasks;
use kitbag_sources::SourceResolver;

pub use self::export::{ExportFormat, ExportReport, ExportRequest};
pub use self::import::ImportRequest;
pub use self::index::{IndexDirectory, IndexReport};
pub use self::mcp_tools::{ExposedSkill, SkillFilter};
pub use self::plan::{ImportPlan, ImportStatus, ImportStep, PlannedSkill};
pub use self::projects::{FindSharedFiles, SharedFile, SharedFileStatus};
use crate::assistants::Assistants;
use crate::catalog::Catalog;
use crate::library::Library;
use crate::redaction::Redactors;

/// Exports and imports assistants and skills.
pub(crate) struct Sharing {
    pub home: Arc<Home>,
    pub clock: Arc<Clock>,
    pub database: Arc<Database>,
    pub events: Arc<EventBus>,
    pub tasks: Arc<Tasks>,
    pub sources: Arc<SourceResolver>,
    pub redaction: Arc<Redactors>,
    pub library: Arc<Library>,
    pub catalog: Arc<Catalog>,
    pub assistants: Arc<Assistants>,
}
