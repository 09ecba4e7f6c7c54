//! The registry of sources: adding, syncing and describing them.

mod add;
mod defaults;
mod pruning;
mod registry;
mod status;
mod sync;

pub use self::add::{AddSourceRequest, AddedSource};
pub use self::registry::{EnableSourceRequest, SourceName};
pub use self::status::{ExcludedSkill, Source, SourceProblem, SourceState, SyncReport};
pub use self::sync::SyncSourcesRequest;
