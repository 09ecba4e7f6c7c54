//! Restores a removed skill or an archived version.

use std::path::PathBuf;

use kitbag_domain::name;
use kitbag_domain::skill_directory::SkillDirectory;
use kitbag_platform::files::{exists_no_follow, read_tracked_files};
use kitbag_platform::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Library;
use super::archive::{self, ArchiveReason, ArchivedVersion};
use super::journal::JournalEntry;
use super::paths::validate_name;
use super::transaction::LibraryTransaction;
use crate::store::origins::{Origin, UpstreamStatus};

#[derive(Debug, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct RestoreSkillRequest {
    pub name: String,
    /// The id of a trash entry or an archived version. Defaults to the latest.
    pub id: Option<String>,
    /// The local name under which to restore a removed skill. Defaults to `name`.
    pub new_name: Option<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct RestoredSkill {
    pub name: String,
    /// True if an archived version was restored, and false for a removed skill.
    pub was_version: bool,
    /// The names of the assistants to which the skill is attached.
    pub used_by: Vec<String>,
    /// The id of the version that this restore replaced. Pass it to `undo_change`.
    pub replaced_version: Option<String>,
    /// The metadata error, if only the files were restored, without the origin and attachments.
    pub warning: Option<Error>,
}

#[derive(Debug, Deserialize, TS)]
pub struct UndoChange {
    pub name: String,
    /// The id of the trash entry or version that the removal, update or restore created.
    pub id: String,
}

#[derive(Debug, Deserialize, TS)]
pub struct InstalledName {
    pub name: String,
}

#[derive(Debug, Serialize, TS)]
pub struct PreviousVersion {
    pub id: String,
    pub reason: ArchiveReason,
    pub kept_at: i64,
    pub revision: Option<String>,
    pub dir: String,
    /// The error from reading the version's metadata.
    pub failure: Option<Error>,
}

impl Library {
    /// Returns the archived versions of the skill `name`, newest first.
    pub fn list_versions(&self, InstalledName { name }: InstalledName) -> Result<Vec<PreviousVersion>> {
        self.find_installed_directory(&name)?;
        let versions =
            archive::list_entries_by_name(&archive::get_versions_root(&self.home), &name)?.into_iter().map(|entry| {
                PreviousVersion {
                    dir: entry.get_files_directory(&self.home).display().to_string(),
                    revision: entry.origin.and_then(|origin| origin.revision),
                    id: entry.id,
                    reason: entry.reason,
                    kept_at: entry.kept_at,
                    failure: entry.error,
                }
            });
        Ok(versions.collect())
    }

    /// Restores a trash entry or an archived version, and archives the version that it replaces.
    pub fn restore_skill(
        &self,
        RestoreSkillRequest { name, id, new_name }: RestoreSkillRequest,
    ) -> Result<RestoredSkill> {
        let transaction = self.begin_transaction()?;
        let entry = self.find_archived_version(&name, id.as_deref(), new_name.is_some())?;
        self.restore_entry(transaction, entry, new_name.map_or(name, |new_name| name::to_local_name(&new_name)), false)
    }

    /// Reverses one removal, update or restore. Fails if the skill's files changed after that action.
    pub fn undo_change(&self, UndoChange { name, id }: UndoChange) -> Result<RestoredSkill> {
        let transaction = self.begin_transaction()?;
        let entry = self.find_archived_version(&name, Some(&id), false)?;
        self.restore_entry(transaction, entry, name, true)
    }

    fn restore_entry(
        &self,
        transaction: LibraryTransaction,
        entry: ArchivedVersion,
        name: String,
        is_undo: bool,
    ) -> Result<RestoredSkill> {
        let (was_version, warning) = (entry.reason != ArchiveReason::Removed, entry.error.clone());
        let warning = warning.map(|error| error.with_hint("Only the files were restored."));
        let journal_entry = if was_version {
            self.plan_version_restore(entry, &transaction, is_undo)?
        } else {
            self.plan_trash_restore(entry, &name)?
        };
        let replaced_version = journal_entry.get_outgoing_version().map(|version| version.id.clone());
        transaction.commit_entry(journal_entry)?;
        Ok(RestoredSkill {
            used_by: self.list_assistants_with_skill(&name)?,
            name,
            was_version,
            replaced_version,
            warning,
        })
    }

    pub(super) fn find_archived_version(
        &self,
        name: &str,
        id: Option<&str>,
        only_trash: bool,
    ) -> Result<ArchivedVersion> {
        let build_not_found_error = || {
            let id_suffix = id.map(|id| format!(" with the id {id}")).unwrap_or_default();
            Error::not_found(format!("There is no removed skill or earlier version of {name}{id_suffix}"))
                .with_hint("See the trash, or the skill's versions.")
        };
        validate_name(name).map_err(|_| build_not_found_error())?;
        let mut matches = archive::list_entries_by_name(&archive::get_trash_root(&self.home), name)?;
        if !only_trash {
            matches.extend(archive::list_entries_by_name(&archive::get_versions_root(&self.home), name)?);
        }
        matches.retain(|entry| id.is_none_or(|id| entry.id == id));
        matches.into_iter().min_by_key(|entry| std::cmp::Reverse(entry.kept_at)).ok_or_else(build_not_found_error)
    }

    fn plan_trash_restore(&self, removed: ArchivedVersion, name: &str) -> Result<JournalEntry> {
        let is_taken = |name: &str| exists_no_follow(&self.home.get_skills_directory().join(name));
        if is_taken(name) {
            let unused_name = name::make_unique_name(name, "restored", is_taken);
            let error = Error::new(ErrorCode::NameTaken, format!("Another skill named {name} is installed"));
            return Err(error.with_hint(format!("Restore this one under another name, such as {unused_name}.")));
        }
        Ok(JournalEntry::new_restore(name, removed))
    }

    fn plan_version_restore(
        &self,
        version: ArchivedVersion,
        transaction: &LibraryTransaction,
        is_undo: bool,
    ) -> Result<JournalEntry> {
        let (name, directory) = (&version.name, read_tracked_files(&version.get_files_directory(&self.home))?);
        if !is_undo && !exists_no_follow(&self.home.get_skills_directory().join(name)) {
            transaction.stage_directory(name, &directory)?;
            return Ok(JournalEntry::new_recreate(name, version.origin));
        }
        // An unreadable skill, such as one that exceeds a limit, can still be replaced by an archived version.
        let current = read_tracked_files(&self.find_replaceable_directory(name)?).ok();
        if is_undo
            && (current.is_none()
                || current.as_ref().map(SkillDirectory::compute_hash_with_modes) != version.replacement_hash)
        {
            let error = Error::new(ErrorCode::WouldOverwrite, format!("Cannot undo: {name} has changed since"));
            return Err(error.with_hint("To go back anyway, restore an earlier version from the skill's Versions."));
        }
        let current_origin = self.find_origin(name)?;
        // The approvals of the version's merge base apply even if the current origin is retained.
        let approvals = self.list_base_digests(version.origin.as_ref());
        let origin = match (version.origin, &current_origin) {
            (None, _) if version.error.is_some() => current_origin.clone(),
            (Some(old), Some(new)) if (&old.hash, &old.executables) == (&new.hash, &new.executables) => {
                Some(new.clone())
            }
            (Some(old), Some(new)) => {
                let standing = if is_undo { old.standing } else { UpstreamStatus::Outdated };
                Some(Origin { pinned: new.pinned, standing, ..old })
            }
            (origin, _) => origin,
        };
        let old = ArchivedVersion::new(name, ArchiveReason::Restored, current_origin, self.clock.get_time_ms());
        Ok(transaction.stage_replacement(current.as_ref(), &directory, origin, old)?.with_approvals(approvals))
    }

    /// Returns the directory of the skill `name`. Rejects a symlink, because the user manages its target.
    pub(super) fn find_replaceable_directory(&self, name: &str) -> Result<PathBuf> {
        let directory = self.find_installed_directory(name)?;
        if directory.is_symlink() {
            let error = Error::new(
                ErrorCode::WouldOverwrite,
                format!("Cannot replace {name}: it is a link to a folder of your own"),
            );
            return Err(error.with_hint("Change that folder yourself, or remove the link from the library first."));
        }
        Ok(directory)
    }
}
