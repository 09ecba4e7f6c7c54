//! A skill's history: its archived versions, drafts and approvals. The history moves with the skill to the trash and
//! back, so a new skill of the same name does not inherit it.

use std::path::Path;

use fs_err as fs;
use kitbag_platform::Result;
use kitbag_platform::files::{
    exists_no_follow, get_file_name, ignore_not_found, read_tracked_files, rename_path, write_skill_directory,
};

use super::Library;
use super::archive::{self, ArchiveReason, ArchivedVersion};
use crate::store::{drafts, trash};

/// Moves each version in the directory `from` into `to`. The operation is idempotent.
pub fn move_versions(from: &Path, to: &Path) -> Result<()> {
    for version in archive::list_children(from)? {
        fs::create_dir_all(to)?;
        rename_path(&version, &to.join(get_file_name(&version)))?;
    }
    ignore_not_found(fs::remove_dir(from)).map(drop)
}

impl Library {
    /// Moves the history of each of `names` that has no directory in the library to the trash. Such history remains
    /// when a skill is deleted outside Kitbag, or was removed by a release that left it in place.
    pub(super) fn trash_orphaned_history(&self, names: &[&str]) -> Result<()> {
        let home = &self.home;
        let mut owners = self.database.with_connection(drafts::list_skills_with_drafts)?;
        owners
            .extend(archive::list_children(&archive::get_versions_root(home))?.iter().map(|path| get_file_name(path)));
        for name in names
            .iter()
            .filter(|name| owners.contains(**name) && !exists_no_follow(&home.get_skills_directory().join(name)))
        {
            let entry = match archive::list_entries_by_name(&archive::get_trash_root(home), name)?.into_iter().next() {
                Some(entry) => entry,
                None => self.create_trash_entry(name)?,
            };
            move_versions(&archive::get_versions_root(home).join(name), &entry.get_versions_directory(home))?;
            self.database.with_transaction(|sql| trash::move_history_rows(sql, name, &entry.get_row_key()))?;
        }
        Ok(())
    }

    /// Creates a trash entry for the deleted skill `name`, with the files of its latest version, if it has one.
    fn create_trash_entry(&self, name: &str) -> Result<ArchivedVersion> {
        let latest = archive::list_entries_by_name(&archive::get_versions_root(&self.home), name)?.into_iter().next();
        let directory =
            latest.as_ref().and_then(|version| read_tracked_files(&version.get_files_directory(&self.home)).ok());
        let entry = ArchivedVersion::new(
            name,
            ArchiveReason::Removed,
            latest.and_then(|version| version.origin),
            self.clock.get_time_ms(),
        );
        entry.write_metadata(&self.home)?;
        write_skill_directory(&entry.get_files_directory(&self.home), &directory.unwrap_or_default())?;
        Ok(entry)
    }
}
