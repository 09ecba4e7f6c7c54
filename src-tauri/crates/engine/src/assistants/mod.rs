//! Assistants, their stacks, their prompts and their conflicts.

mod attachments;
mod conflicts;
mod crud;
mod detector;
mod settings;
mod stack;
mod view;

use std::sync::Arc;

pub use kitbag_domain::conflicts::{Decision, ReviewedConflict};
use kitbag_platform::clock::Clock;
use kitbag_platform::database::Database;
use kitbag_platform::events::EventBus;
use kitbag_platform::home::Home;

pub use self::attachments::{AttachSkills, DetachSkills, MoveSkill};
pub use self::conflicts::SettleConflict;
pub(crate) use self::conflicts::make_unique_stack_name;
pub(crate) use self::crud::make_numbered_name;
pub use self::crud::{Assistant, AssistantReference, CreateAssistant, DuplicateAssistant, EditAssistant};
pub(crate) use self::detector::DetectorCache;
pub use self::settings::{AssistantSettings, Provider};
pub(crate) use self::stack::{LoadedAssistant, read_stacked_skill};
pub use self::view::{AssistantSummary, AssistantView, StackRow};
use crate::library::Library;
use crate::settings::UserSettings;
pub use crate::store::attachments::Attachment;

/// Edits assistants, and loads their stacks and conflicts.
pub(crate) struct Assistants {
    pub home: Arc<Home>,
    pub clock: Arc<Clock>,
    pub database: Arc<Database>,
    pub events: Arc<EventBus>,
    pub settings: Arc<UserSettings>,
    pub library: Arc<Library>,
    pub state: DetectorCache,
}
