//! The searchable index of the sources and of the library.

mod detail;
mod library_segments;
mod resolve;
mod search;
mod segment;
mod segment_cache;
mod semantic_indexing;
mod sources;

use std::sync::Arc;

use kitbag_platform::clock::Clock;
use kitbag_platform::database::Database;
use kitbag_platform::events::EventBus;
use kitbag_platform::home::Home;
use kitbag_platform::network::Network;
use kitbag_platform::tasks::Tasks;
use kitbag_sources::SourceResolver;

pub use self::detail::{FileContent, FileSummary, ReadFileRequest, SkillDetail, SkillReference};
pub use self::library_segments::LIBRARY_SOURCE;
pub use self::search::{CatalogItem, CategoryCount, SearchRequest, SearchResults, SearchSortOrder};
pub(crate) use self::segment::{CatalogEntry, Segment};
pub(crate) use self::segment_cache::SegmentCache;
pub use self::semantic_indexing::SemanticSearchStatus;
pub(crate) use self::sources::SyncReport;
pub use self::sources::{
    AddSourceRequest, AddedSource, EnableSourceRequest, ExcludedSkill, Source, SourceName, SourceProblem, SourceState,
    SyncSourcesRequest,
};
use crate::library::Library;
use crate::semantic::SemanticIndex;
pub(crate) use crate::store::sources::SourceRecord;

/// Registers, syncs and searches the sources.
pub(crate) struct Catalog {
    pub home: Arc<Home>,
    pub clock: Arc<Clock>,
    pub database: Arc<Database>,
    pub events: Arc<EventBus>,
    pub tasks: Arc<Tasks>,
    pub network: Arc<Network>,
    pub sources: Arc<SourceResolver>,
    pub library: Arc<Library>,
    pub semantic: Arc<SemanticIndex>,
    pub state: SegmentCache,
}
