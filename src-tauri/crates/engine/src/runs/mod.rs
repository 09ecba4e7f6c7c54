//! Chats with Claude Code or an API, their connections and keys, and deep reviews.

mod approval;
mod chat;
mod chat_lock;
mod claude;
mod completions;
mod connections;
mod history;
mod keychain;

mod provider;
mod recorder;
mod review;
mod turn;
mod turn_context;

use std::sync::Arc;

use kitbag_platform::clock::Clock;
use kitbag_platform::database::Database;
use kitbag_platform::environment::Environment;
use kitbag_platform::events::EventBus;
use kitbag_platform::home::Home;
use kitbag_platform::network::Network;
use kitbag_platform::tasks::Tasks;

use self::chat::ActiveTurns;
pub use self::chat::{AnswerPermission, SendMessage};
pub use self::claude::InteractiveCommand;
pub use self::connections::{AddConnection, ConnectionReference, ConnectionRow, ConnectionTool, SaveConnectionSecret};
pub use self::history::{ChatReference, ChatView, CreateChat};
pub use self::provider::{ProviderStatus, SaveProviderKey};
pub use self::review::{DeepReview, DeepReviewPlan};
pub use self::turn::{ChatEvent, Permission, ToolCall, Turn, TurnEntry, TurnState, Usage};
pub use self::turn_context::{ChatScope, LoadedSkill};
use crate::assistants::Assistants;
use crate::library::Library;
use crate::projects::Projects;
use crate::redaction::Redactors;
use crate::settings::UserSettings;
pub use crate::store::chats::Chat;
use crate::tools::Tools;

/// Runs chats, connection tests and deep reviews.
pub(crate) struct Runs {
    pub home: Arc<Home>,
    pub environment: Arc<Environment>,
    pub clock: Arc<Clock>,
    pub database: Arc<Database>,
    pub events: Arc<EventBus>,
    pub tasks: Arc<Tasks>,
    pub network: Arc<Network>,
    pub settings: Arc<UserSettings>,
    pub tools: Arc<Tools>,
    pub redaction: Arc<Redactors>,
    pub library: Arc<Library>,
    pub assistants: Arc<Assistants>,
    pub projects: Arc<Projects>,
    pub state: ActiveTurns,
}
