//! Projects: the working directories that the user has registered.

mod crud;
mod skills;
mod suggestions;
mod trust;

use std::sync::Arc;

use kitbag_platform::database::Database;
use kitbag_platform::events::EventBus;
use kitbag_platform::home::Home;

pub use self::crud::{EditProject, Project, ProjectReference, ProjectView};
pub use self::skills::ProjectPromptRequest;
pub use self::suggestions::{SuggestSkills, Suggestion, TechnologyView};
pub use self::trust::TrustProject;
use crate::assistants::Assistants;
use crate::catalog::Catalog;
use crate::discovery::Scanner;
pub use crate::store::projects::RemovedProject;

/// Manages projects, their trust and their suggestions.
pub(crate) struct Projects {
    pub home: Arc<Home>,
    pub database: Arc<Database>,
    pub events: Arc<EventBus>,
    pub catalog: Arc<Catalog>,
    pub assistants: Arc<Assistants>,
    pub discovery: Arc<Scanner>,
}
