//! The installed skills. Their directories are the source of truth; the database adds each skill's origin.

mod approvals;
mod archive;
mod backup;
mod create;
mod diff;
mod drafts;
mod editor;
mod history;
mod installer;
mod journal;
mod lint;
mod list;
mod merge_bases;
mod metadata_cache;
mod objects;
mod origins;
mod paths;
mod restore;
mod snapshot;
mod transaction;
mod trash;
mod update;
mod update_check;
mod update_plan;
mod upstream;
mod versioning;

use std::sync::Arc;

use kitbag_platform::clock::Clock;
pub use kitbag_platform::database::CorruptionReport;
use kitbag_platform::database::Database;
use kitbag_platform::events::EventBus;
use kitbag_platform::home::Home;
use kitbag_platform::tasks::Tasks;
use kitbag_sources::SourceResolver;

pub use self::approvals::{ApproveSkill, PendingApproval};
pub use self::archive::ArchiveReason;
pub use self::create::CreatedSkill;
pub(crate) use self::create::build_skill_directory;
pub use self::diff::{DiffSkill, SkillComparison};
pub use self::drafts::{DraftMerge, MergeDraft, SkillDraft, SkillPath};
pub use self::editor::{EditorFile, RestoreSkillFile, SaveSkillFile};
pub use self::installer::{Approval, InstallOutcome, InstallStatus};
pub(crate) use self::installer::{InstallCandidate, Installer, UpstreamLocation};
pub use self::lint::{FileLintReport, FixText, LintText, TextLintReport};
pub use self::list::{InstalledSkill, LibraryFilter, LibraryGroup, LibraryPage, LibraryPageRequest};
pub(crate) use self::metadata_cache::LibrarySkillMetadata;
pub use self::restore::{InstalledName, PreviousVersion, RestoreSkillRequest, RestoredSkill, UndoChange};
pub(crate) use self::snapshot::{LibrarySnapshot, LibraryState};
pub use self::trash::{RemovalOutcome, RemoveSkills, TrashItem, TrashItemKind};
pub use self::update::{PinSkills, UpdateOutcome, UpdateSkills, UpdateStatus};
pub(crate) use crate::store::origins::Origin;
pub use crate::store::origins::UpstreamStatus;

/// Reads and changes the installed skills.
pub(crate) struct Library {
    pub home: Arc<Home>,
    pub clock: Arc<Clock>,
    pub database: Arc<Database>,
    pub events: Arc<EventBus>,
    pub tasks: Arc<Tasks>,
    pub sources: Arc<SourceResolver>,
    pub state: LibraryState,
}
