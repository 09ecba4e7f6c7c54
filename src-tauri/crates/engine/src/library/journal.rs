//! One skill's entry in the transaction journal. The file system alone determines whether it was applied.

use std::path::{Path, PathBuf};

use kitbag_domain::skill_directory::split_path;
use kitbag_platform::Result;
use kitbag_platform::database::Sql;
use kitbag_platform::files::{
    ExpectedContent, exists_no_follow, list_untracked_paths, read_inode, read_tracked_files, rename_no_replace,
    rename_path, replace_with_synced,
};
use kitbag_platform::home::Home;
use serde::{Deserialize, Serialize};

use super::approvals::Digests;
use super::archive::{self, ArchivedVersion};
use super::transaction::get_staging_directory;
use super::{Origin, history, objects};
use crate::store::{approvals, attachment_snapshots, origins, trash};

#[derive(Serialize, Deserialize)]
pub struct JournalEntry {
    pub name: String,
    #[serde(rename = "movement")]
    action: JournalAction,
    /// The skill's origin after the entry is applied.
    #[serde(skip)]
    origin: Option<Origin>,
    #[serde(skip)]
    approvals: Digests,
    /// The hash, with modes, that the replaced directory must have. `None` accepts any content.
    #[serde(skip)]
    expected_hash: Option<String>,
    /// True if the existing history of `name` belongs to this skill.
    #[serde(skip)]
    inherits_history: bool,
}

#[derive(Serialize, Deserialize)]
enum JournalAction {
    Add,
    Replace {
        /// The inode of the staged directory, which identifies it after the swap.
        staged: Option<u64>,
        old: ArchivedVersion,
    },
    Remove(ArchivedVersion),
    Restore(ArchivedVersion),
}

impl JournalEntry {
    fn new(name: String, action: JournalAction, origin: Option<Origin>) -> Self {
        Self { name, action, origin, approvals: Digests::new(), expected_hash: None, inherits_history: false }
    }

    /// Moves the staged directory into the library under the unused `name`.
    pub fn new_add(name: &str, origin: Option<Origin>) -> Self {
        Self::new(name.to_owned(), JournalAction::Add, origin)
    }

    /// Like [`Self::new_add`], for a version of a skill whose directory was deleted outside Kitbag.
    pub fn new_recreate(name: &str, origin: Option<Origin>) -> Self {
        Self { inherits_history: true, ..Self::new_add(name, origin) }
    }

    /// Replaces a skill with the directory `staged`, and archives it as `old`.
    pub fn new_replace(
        staged: &Path,
        expected_hash: Option<String>,
        origin: Option<Origin>,
        old: ArchivedVersion,
    ) -> Self {
        Self {
            expected_hash,
            ..Self::new(old.name.clone(), JournalAction::Replace { staged: read_inode(staged), old }, origin)
        }
    }

    pub fn new_remove(removed: ArchivedVersion) -> Self {
        Self::new(removed.name.clone(), JournalAction::Remove(removed), None)
    }

    /// Moves the trash entry `removed` into the library under the unused `name`.
    pub fn new_restore(name: &str, removed: ArchivedVersion) -> Self {
        let origin = removed.origin.clone().map(|origin| Origin { name: name.to_owned(), ..origin });
        Self::new(name.to_owned(), JournalAction::Restore(removed), origin)
    }

    /// Also records `approvals` for the skill.
    pub fn with_approvals(mut self, approvals: Digests) -> Self {
        self.approvals.extend(approvals);
        self
    }

    /// Returns the names that must have no orphaned history before this entry is applied.
    pub fn list_claimed_names(&self) -> Vec<&str> {
        match &self.action {
            JournalAction::Add if !self.inherits_history => vec![&self.name],
            JournalAction::Restore(entry) => vec![&entry.name, &self.name],
            _ => Vec::new(),
        }
    }

    pub fn affects_stacks(&self) -> bool {
        matches!(&self.action, JournalAction::Remove(archived) | JournalAction::Restore(archived) if !archived.uses.is_empty())
    }

    pub fn get_outgoing_version(&self) -> Option<&ArchivedVersion> {
        match &self.action {
            JournalAction::Replace { old, .. } | JournalAction::Remove(old) => Some(old),
            JournalAction::Add | JournalAction::Restore(_) => None,
        }
    }

    fn get_paths(&self, home: &Home) -> (PathBuf, PathBuf) {
        (get_staging_directory(home).join(&self.name), home.get_skills_directory().join(&self.name))
    }

    pub fn prepare_files(&self, home: &Home) -> Result<()> {
        match &self.action {
            JournalAction::Add => Ok(()),
            JournalAction::Replace { old, .. } | JournalAction::Remove(old) => old.write_metadata_unsynced(home),
            JournalAction::Restore(entry) => objects::unshare_files(home, &entry.get_files_directory(home)),
        }
    }

    pub fn move_files(&self, home: &Home) -> Result<()> {
        let (staged, installed) = self.get_paths(home);
        let is_expected = |displaced: &Path| {
            let has_hash = |hash: &String| {
                read_tracked_files(displaced).is_ok_and(|content| content.compute_hash_with_modes() == *hash)
            };
            self.expected_hash.as_ref().is_none_or(has_hash)
        };
        match &self.action {
            JournalAction::Add => rename_no_replace(&staged, &installed),
            JournalAction::Replace { old, .. } => replace_with_synced(
                &installed,
                Some(&staged),
                &old.get_files_directory(home),
                ExpectedContent::Matching(&is_expected),
            ),
            JournalAction::Remove(removed) => rename_no_replace(&installed, &removed.get_files_directory(home)),
            JournalAction::Restore(removed) => rename_no_replace(&removed.get_files_directory(home), &installed),
        }
    }

    /// Deduplicates the files of the version that this entry archived.
    pub fn deduplicate_files(&self, home: &Home) {
        let min_bytes =
            if matches!(self.action, JournalAction::Remove(_)) { objects::MIN_BULK_OBJECT_BYTES } else { 1 };
        if let Some(archived) = self.get_outgoing_version() {
            objects::deduplicate_files(home, &archived.get_files_directory(home), min_bytes);
        }
    }

    pub fn is_applied(&self, home: &Home) -> bool {
        let staged = self.get_paths(home).0;
        match &self.action {
            JournalAction::Add => !exists_no_follow(&staged),
            JournalAction::Replace { staged: staged_inode, .. } => {
                !exists_no_follow(&staged) || read_inode(&staged) != *staged_inode
            }
            JournalAction::Remove(removed) => exists_no_follow(&removed.get_files_directory(home)),
            JournalAction::Restore(removed) => !exists_no_follow(&removed.get_files_directory(home)),
        }
    }

    /// Completes or reverts the entry's file moves from any intermediate state. The operation is idempotent.
    pub fn finalize_moves(&self, home: &Home) -> Result<()> {
        let (staged, installed) = self.get_paths(home);
        match &self.action {
            JournalAction::Add => Ok(()),
            JournalAction::Remove(entry) | JournalAction::Restore(entry) => {
                let (in_library, in_trash) =
                    (archive::get_versions_root(home).join(&self.name), entry.get_versions_directory(home));
                match self.action {
                    _ if !self.is_applied(home) => {}
                    JournalAction::Remove(_) => history::move_versions(&in_library, &in_trash)?,
                    _ => history::move_versions(&in_trash, &in_library)?,
                }
                entry.remove_if_empty(home)
            }
            JournalAction::Replace { old, .. } => {
                let archived = old.get_files_directory(home);
                if self.is_applied(home) {
                    if exists_no_follow(&staged) {
                        rename_path(&staged, &archived)?;
                    }
                    move_untracked_paths(&archived, &installed)?;
                } else if exists_no_follow(&archived) && !exists_no_follow(&installed) {
                    rename_path(&archived, &installed)?;
                }
                old.remove_if_empty(home)
            }
        }
    }
}

/// Moves the untracked paths of `archived` to `installed`. A path that would collide stays in `archived`.
fn move_untracked_paths(archived: &Path, installed: &Path) -> Result<()> {
    for path in list_untracked_paths(archived)? {
        let (parent, destination) = (Path::new(split_path(&path).0), installed.join(&path));
        let is_blocked =
            |ancestor: &Path| installed.join(ancestor).symlink_metadata().is_ok_and(|metadata| !metadata.is_dir());
        if !parent.ancestors().any(is_blocked) && !exists_no_follow(&destination) {
            fs_err::create_dir_all(installed.join(parent))?;
            rename_path(&archived.join(&path), &destination)?;
        }
    }
    Ok(())
}

/// Updates the database to the state after `entries` are applied.
pub fn write_rows(sql: &mut Sql, entries: &[JournalEntry]) -> Result<()> {
    origins::delete_origins(sql, &entries.iter().map(|entry| entry.name.as_str()).collect::<Vec<_>>())?;
    origins::upsert_origins(sql, entries.iter().filter_map(|entry| entry.origin.as_ref()))?;
    let new_skills = entries.iter().filter(|entry| entry.get_outgoing_version().is_none() && !entry.inherits_history);
    approvals::delete_approvals(sql, &new_skills.map(|entry| &entry.name).collect::<Vec<_>>())?;
    entries.iter().try_for_each(|entry| match &entry.action {
        JournalAction::Remove(version) => move_rows_to_trash(sql, &entry.name, version),
        JournalAction::Restore(version) => move_rows_from_trash(sql, &entry.name, version),
        JournalAction::Add | JournalAction::Replace { .. } => {
            approvals::insert_digests(sql, &entry.name, &entry.approvals)
        }
    })
}

/// Reverts the database to the state before `entries` were applied.
pub fn roll_back_rows(sql: &mut Sql, entries: &[&JournalEntry]) -> Result<()> {
    origins::delete_origins(sql, &entries.iter().map(|entry| entry.name.as_str()).collect::<Vec<_>>())?;
    origins::upsert_origins(sql, entries.iter().filter_map(|entry| entry.get_outgoing_version()?.origin.as_ref()))?;
    entries.iter().try_for_each(|entry| match &entry.action {
        JournalAction::Remove(version) => move_rows_from_trash(sql, &entry.name, version),
        JournalAction::Restore(version) => move_rows_to_trash(sql, &entry.name, version),
        JournalAction::Add | JournalAction::Replace { .. } => Ok(()),
    })
}

fn move_rows_to_trash(sql: &mut Sql, name: &str, version: &ArchivedVersion) -> Result<()> {
    attachment_snapshots::delete_attachments(sql, name, &version.uses)?;
    trash::move_history_rows(sql, name, &version.get_row_key())
}

fn move_rows_from_trash(sql: &mut Sql, name: &str, version: &ArchivedVersion) -> Result<()> {
    attachment_snapshots::restore_attachments(sql, name, &version.uses)?;
    trash::move_history_rows(sql, &version.get_row_key(), name)
}
