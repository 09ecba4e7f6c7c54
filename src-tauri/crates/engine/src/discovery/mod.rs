//! Read-only scanning of the skill directories of agent tools.

mod claude;
mod deduplication;
mod listing;
mod metadata;
mod provenance;
mod roots;
mod scan;
mod tool_view;
mod walk;
mod watcher;

use std::sync::Arc;

use kitbag_platform::database::Database;
use kitbag_platform::environment::Environment;
use kitbag_platform::events::EventBus;
use kitbag_platform::home::Home;

pub use self::listing::{
    DiscoveredSkillDetail, DiscoveredSkillReference, DiscoveryPage, DiscoveryRequest, ToolSummary,
};
pub use self::roots::DirectoryReference;
pub use self::scan::{DiscoveredSkill, RootKind, ScanResult};
pub use self::tool_view::{ToolView, ToolViewRequest};
pub use self::walk::ScanWarning;
pub(crate) use self::watcher::WatcherChannel;
use crate::assistants::Assistants;
use crate::settings::UserSettings;
use crate::tools::Tools;

/// Finds the skills in the tools' directories.
pub(crate) struct Scanner {
    pub home: Arc<Home>,
    pub environment: Arc<Environment>,
    pub database: Arc<Database>,
    pub events: Arc<EventBus>,
    pub settings: Arc<UserSettings>,
    pub tools: Arc<Tools>,
    pub assistants: Arc<Assistants>,
    pub state: WatcherChannel,
}
