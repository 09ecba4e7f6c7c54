//! Archived skill directories: `versions/trash/NAME/ID` and `versions/earlier/NAME/ID`. Each has its metadata in
//! `kept.json`, so it survives database corruption. A trash entry contains the skill's versions in `earlier/ID`.

use std::path::{Path, PathBuf};

use fs_err as fs;
use kitbag_platform::files::{exists_no_follow, get_file_name, ignore_not_found, write_atomically, write_unsynced};
use kitbag_platform::home::Home;
use kitbag_platform::{Error, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Origin;
use crate::store::attachment_snapshots::SavedAttachment;

const METADATA_FILE: &str = "kept.json";

/// The action that archived a version.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ArchiveReason {
    Removed,
    Updated,
    Edited,
    Restored,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ArchivedVersion {
    pub name: String,
    pub id: String,
    pub reason: ArchiveReason,
    pub kept_at: i64,
    pub origin: Option<Origin>,
    pub uses: Vec<SavedAttachment>,
    /// The directory hash after the latest minor edit that shares this version.
    pub edited_into: Option<String>,
    /// The hash, with modes, of the directory that an update or a restore replaced this one with.
    #[serde(default)]
    pub replacement_hash: Option<String>,
    /// The error from reading `kept.json`. If it is set, the other fields are derived from the entry's path.
    #[serde(skip)]
    pub error: Option<Error>,
}

impl ArchivedVersion {
    pub fn new(name: &str, reason: ArchiveReason, origin: Option<Origin>, kept_at: i64) -> Self {
        let id = uuid::Uuid::new_v4().simple().to_string()[..8].to_owned();
        Self {
            name: name.to_owned(),
            id,
            reason,
            kept_at,
            origin,
            uses: Vec::new(),
            edited_into: None,
            replacement_hash: None,
            error: None,
        }
    }

    pub fn get_entry_directory(&self, home: &Home) -> PathBuf {
        let root = if self.reason == ArchiveReason::Removed { get_trash_root(home) } else { get_versions_root(home) };
        root.join(&self.name).join(&self.id)
    }

    pub fn get_files_directory(&self, home: &Home) -> PathBuf {
        self.get_entry_directory(home).join("files")
    }

    /// Returns the directory that contains a trash entry's archived versions.
    pub fn get_versions_directory(&self, home: &Home) -> PathBuf {
        self.get_entry_directory(home).join("earlier")
    }

    /// Returns the `skill` column value of a trash entry's drafts and approvals, which is not a valid skill name.
    pub fn get_row_key(&self) -> String {
        format!(".trash/{}/{}", self.name, self.id)
    }

    /// Creates the entry directory with its `kept.json`. The entry is listed once `files` exists too.
    pub fn write_metadata(&self, home: &Home) -> Result<()> {
        write_atomically(&self.get_entry_directory(home).join(METADATA_FILE), &serde_json::to_vec(self)?)
    }

    /// Like [`Self::write_metadata`], but the caller flushes the file.
    pub fn write_metadata_unsynced(&self, home: &Home) -> Result<()> {
        write_unsynced(&self.get_entry_directory(home).join(METADATA_FILE), &serde_json::to_vec(self)?)
    }

    /// Unlists the entry, so that an interrupted deletion leaves no partial version to restore.
    pub fn delete_metadata(&self, home: &Home) -> Result<()> {
        ignore_not_found(fs::remove_file(self.get_entry_directory(home).join(METADATA_FILE))).map(drop)
    }

    /// Removes the entry directory unless it contains `files`.
    pub fn remove_if_empty(&self, home: &Home) -> Result<()> {
        let directory = self.get_entry_directory(home);
        if !exists_no_follow(&self.get_files_directory(home))
            && ignore_not_found(fs::remove_dir_all(&directory))?.is_some()
        {
            // Removing the parent fails if it contains other entries, so the error is ignored.
            let _ = directory.parent().map(fs::remove_dir);
        }
        Ok(())
    }
}

pub fn get_trash_root(home: &Home) -> PathBuf {
    home.get_versions_directory().join("trash")
}

pub fn get_versions_root(home: &Home) -> PathBuf {
    home.get_versions_directory().join("earlier")
}

/// Returns the entries for `name` under `root`, newest first.
pub fn list_entries_by_name(root: &Path, name: &str) -> Result<Vec<ArchivedVersion>> {
    Ok(read_sorted_entries(root, list_children(&root.join(name))?))
}

/// Returns every entry under `root`, newest first.
pub fn list_entries(root: &Path) -> Result<Vec<ArchivedVersion>> {
    let directories = list_children(root)?.iter().map(|name| list_children(name)).collect::<Result<Vec<_>>>()?;
    Ok(read_sorted_entries(root, directories.concat()))
}

pub fn list_children(directory: &Path) -> Result<Vec<PathBuf>> {
    ignore_not_found(fs::read_dir(directory))?.into_iter().flatten().map(|entry| Ok(entry?.path())).collect()
}

fn read_sorted_entries(root: &Path, directories: Vec<PathBuf>) -> Vec<ArchivedVersion> {
    let directories = directories.iter().filter(|directory| exists_no_follow(&directory.join("files")));
    let mut entries: Vec<_> =
        directories.filter_map(|directory| read_entry(directory, root.ends_with("trash"))).collect();
    entries.sort_by(|left, right| right.kept_at.cmp(&left.kept_at).then_with(|| left.name.cmp(&right.name)));
    entries
}

/// Returns `None` if `directory` has no `kept.json`, which is the state after an interrupted deletion.
fn read_entry(directory: &Path, is_in_trash: bool) -> Option<ArchivedVersion> {
    let (path, name, id) =
        (directory.join(METADATA_FILE), get_file_name(directory.parent()?), get_file_name(directory));
    let bytes = ignore_not_found(fs::read(&path)).transpose()?;
    let entry =
        bytes.and_then(|bytes| Ok(serde_json::from_slice::<ArchivedVersion>(&bytes)?)).unwrap_or_else(|error| {
            let error = error.with_context(format!("Cannot read {}", path.display()));
            let modified = fs::metadata(directory).and_then(|metadata| metadata.modified()).ok();
            let since_epoch = modified.and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
            let modified_at = since_epoch.unwrap_or_default().as_millis() as i64;
            ArchivedVersion {
                error: Some(
                    error.with_hint(
                        "The entry's files can still be restored. Repair that file, or delete its directory.",
                    ),
                ),
                ..ArchivedVersion::new(
                    &name,
                    if is_in_trash { ArchiveReason::Removed } else { ArchiveReason::Edited },
                    None,
                    modified_at,
                )
            }
        });
    // The path has the current name of a skill that was restored under another one.
    let origin = entry.origin.map(|origin| Origin { name: name.clone(), ..origin });
    Some(ArchivedVersion { name, id, origin, ..entry })
}
