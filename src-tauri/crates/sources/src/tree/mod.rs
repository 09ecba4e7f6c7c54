//! The file tree of a source, independent of its storage.

mod archive;
mod disk;
mod indexed;
mod memory;

use kitbag_domain::skill_directory::SkillDirectory;
use kitbag_platform::tasks::Task;
use kitbag_platform::{Error, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::archive::Archive;
pub use self::disk::DiskTree;
pub use self::indexed::{ContentStore, IndexedTree, TreeEntry};
pub use self::memory::MemoryTree;

const IGNORED_DIRECTORIES: [&str; 2] = [".git", "node_modules"];

/// A thread-safe file tree. Paths are relative to the source's root and use `/` separators.
pub trait Tree: Send + Sync {
    fn list_files(&self) -> Result<TreeListing>;

    /// Reads the file at `path`, up to one byte past `SKILL_FILE_BYTES`.
    fn read_file(&self, path: &str) -> Result<Vec<u8>>;

    /// Reads the directory at `path` recursively. The empty path is the root.
    fn read_directory(&self, path: &str) -> Result<SkillDirectory>;

    /// Returns a digest of all file metadata, which detects changes in a tree without revisions.
    fn compute_fingerprint(&self) -> Option<String> {
        None
    }

    /// Prefetches the files and directories at `_paths`, so that a remote tree needs only one request.
    fn prefetch_paths(&self, _paths: &[&str], _task: &Task) -> Result<()> {
        Ok(())
    }
}

#[derive(Default)]
pub struct TreeListing {
    pub files: Vec<String>,
    /// The directories that could not be listed, with their errors.
    pub unreadable: Vec<(String, Error)>,
    /// The paths of symlinks.
    pub symlinks: Vec<String>,
    pub skipped: Vec<SkippedEntry>,
}

/// A marketplace or web index entry that was skipped, with the reason.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct SkippedEntry {
    pub name: String,
    pub reason: String,
}
