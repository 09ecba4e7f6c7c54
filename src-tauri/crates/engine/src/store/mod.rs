//! All SQL, in one file per table.

pub mod applied;
pub mod approvals;
pub mod assistants;
pub mod attachment_snapshots;
pub mod attachments;
mod backup;
pub mod chats;
pub mod decisions;
pub mod deep_reviews;
pub mod drafts;
pub mod findings;
pub mod origins;
pub mod projects;
pub mod settings;
pub mod sharing;
pub mod sources;
pub mod trash;

use sqlx::migrate::Migrator;

pub use self::backup::merge_backup;

pub static MIGRATOR: Migrator = sqlx::migrate!();
