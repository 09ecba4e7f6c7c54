//! Writes assistants and skills into the tools' directories. Each target (the user's directories, or one project) has a
//! manifest of what was requested and written. Apply, unapply and reconcile all compute the desired state, plan the
//! difference and commit it.

mod commit;
mod desired_state;
mod inputs;
mod instructions;
mod listing;
mod manifest;
mod mcp_config;
mod new_skill;
mod operations;
mod pause;
mod plan;
mod reconcile;
mod skills;
mod target;
mod untracked;
mod warnings;

use std::sync::Arc;

use kitbag_platform::clock::Clock;
use kitbag_platform::database::Database;
use kitbag_platform::events::EventBus;
use kitbag_platform::home::Home;

pub use self::listing::{Applied, AppliedStatus, ApplyPlacement};
pub use self::new_skill::CreateProjectSkill;
pub use self::operations::{ApplyRequest, UnapplyRequest};
pub use self::plan::{ApplyAction, ApplyChange, ApplyChoice, ApplyObstacle, ApplyPart, ApplyPlan};
pub use self::reconcile::ReconcileOutcome;
pub(crate) use self::reconcile::ReconcileState;
use crate::assistants::Assistants;
use crate::library::Library;
use crate::projects::Projects;
use crate::tools::Tools;

/// Writes to targets and reconciles them.
pub(crate) struct Applier {
    pub home: Arc<Home>,
    pub clock: Arc<Clock>,
    pub database: Arc<Database>,
    pub events: Arc<EventBus>,
    pub tools: Arc<Tools>,
    pub library: Arc<Library>,
    pub assistants: Arc<Assistants>,
    pub projects: Arc<Projects>,
    pub state: ReconcileState,
}
