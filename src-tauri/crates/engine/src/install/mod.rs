//! Installs skills from the catalog, a source spec, a template or a tool's directory.

mod adopt;
mod by_name;
mod from_source;
mod preview;
mod templates;

use std::sync::Arc;

use kitbag_platform::Error;
use kitbag_platform::home::Home;
use kitbag_platform::tasks::Tasks;
use kitbag_sources::SourceResolver;

pub use self::adopt::AdoptRequest;
pub use self::from_source::{InstallReport, InstallRequest};
pub use self::preview::PreviewConflicts;
pub use self::templates::Template;
use crate::assistants::Assistants;
use crate::catalog::Catalog;
use crate::discovery::Scanner;
use crate::library::Library;

/// Installs skills and attaches them.
pub(crate) struct InstallService {
    pub home: Arc<Home>,
    pub tasks: Arc<Tasks>,
    pub sources: Arc<SourceResolver>,
    pub library: Arc<Library>,
    pub catalog: Arc<Catalog>,
    pub assistants: Arc<Assistants>,
    pub discovery: Arc<Scanner>,
}

fn build_ambiguous_name_error(skill_count: usize) -> Error {
    Error::invalid(format!("Only a single skill can be given another name, but {skill_count} are selected"))
}
