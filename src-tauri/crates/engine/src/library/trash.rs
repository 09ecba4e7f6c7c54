//! Moves skills to the trash and empties it, which is the only permanent deletion.

use fs_err as fs;
use kitbag_platform::events::Topic;
use kitbag_platform::files::{exists_no_follow, find_skill_file, ignore_not_found, read_skill};
use kitbag_platform::{Error, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::archive::{self, ArchiveReason, ArchivedVersion};
use super::journal::JournalEntry;
use super::{Library, merge_bases};
use crate::store::{attachment_snapshots, origins, trash};

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct RemoveSkills {
    pub names: Vec<String>,
    pub dry_run: Option<bool>,
}

#[derive(Debug, Serialize, TS)]
pub struct RemovalOutcome {
    pub name: String,
    /// The names of the assistants to which the skill was attached. A restore attaches it again.
    pub used_by: Vec<String>,
    /// The id of the trash entry. Pass it to `undo_change`.
    pub id: Option<String>,
    /// The error that prevented the removal.
    pub failure: Option<Error>,
}

#[derive(Debug, Serialize, TS)]
pub struct TrashItem {
    pub kind: TrashItemKind,
    pub name: String,
    pub id: String,
    pub description: String,
    pub removed_at: i64,
    /// The names of the assistants to which the skill was attached.
    pub used_by: Vec<String>,
    /// The error from reading the entry's metadata.
    pub failure: Option<Error>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TrashItemKind {
    Skill,
    Assistant,
}

impl Library {
    /// Moves the skills `names` to the trash, and detaches them from every assistant.
    pub fn remove_skills(&self, RemoveSkills { mut names, dry_run }: RemoveSkills) -> Result<Vec<RemovalOutcome>> {
        let mut seen = std::collections::HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        let transaction = (dry_run != Some(true)).then(|| self.begin_transaction()).transpose()?;
        let (mut removals, mut entries, removed_at) = (Vec::new(), Vec::new(), self.clock.get_time_ms());
        self.database.with_connection(|sql| {
            let mut origins = origins::find_by_names(sql, &names.iter().map(String::as_str).collect::<Vec<_>>())?;
            let mut uses_by_skill = attachment_snapshots::list_by_skill(sql)?;
            for name in names {
                let (failure, uses) =
                    (self.find_installed_directory(&name).err(), uses_by_skill.remove(&name).unwrap_or_default());
                let used_by = attachment_snapshots::list_assistant_names(&uses);
                let entry = ArchivedVersion {
                    uses,
                    ..ArchivedVersion::new(&name, ArchiveReason::Removed, origins.remove(&name), removed_at)
                };
                let id = (failure.is_none() && transaction.is_some()).then(|| entry.id.clone());
                entries.extend(failure.is_none().then(|| JournalEntry::new_remove(entry)));
                removals.push(RemovalOutcome { name, used_by, id, failure });
            }
            Ok(())
        })?;
        let results = transaction.map(|transaction| transaction.commit(&entries)).transpose()?.unwrap_or_default();
        for (removal, result) in removals.iter_mut().filter(|removal| removal.failure.is_none()).zip(results) {
            removal.failure = result.err();
        }
        Ok(removals)
    }

    /// Returns the removed skills and assistants, newest first.
    pub fn list_trash(&self) -> Result<Vec<TrashItem>> {
        let skills = archive::list_entries(&archive::get_trash_root(&self.home))?.into_iter().map(|entry| TrashItem {
            kind: TrashItemKind::Skill,
            description: find_skill_file(&entry.get_files_directory(&self.home))
                .map(|file| read_skill(&file).description)
                .unwrap_or_default(),
            removed_at: entry.kept_at,
            used_by: attachment_snapshots::list_assistant_names(&entry.uses),
            name: entry.name,
            id: entry.id,
            failure: entry.error,
        });
        let assistants = self.database.with_connection(trash::list_removed_assistants)?.into_iter().map(
            |(name, id, description, removed_at)| TrashItem {
                kind: TrashItemKind::Assistant,
                name,
                id,
                description,
                removed_at,
                used_by: Vec::new(),
                failure: None,
            },
        );
        let mut trashed: Vec<_> = skills.chain(assistants).collect();
        trashed.sort_by_key(|item| std::cmp::Reverse(item.removed_at));
        Ok(trashed)
    }

    /// Returns the removal time of each trash entry for `name`.
    pub(crate) fn list_trashed_skill_times(&self, name: &str) -> Result<Vec<i64>> {
        Ok(archive::list_entries_by_name(&archive::get_trash_root(&self.home), name)?
            .iter()
            .map(|entry| entry.kept_at)
            .collect())
    }

    /// Permanently deletes removed skills with their history, assistants and chats. Returns the number of skills and
    /// assistants.
    pub fn empty_trash(&self) -> Result<usize> {
        let lock = self.lock_library()?;
        let result = self.delete_trash();
        drop(lock);
        self.publish_change(&[Topic::Library, Topic::Assistants]);
        result
    }

    /// Deletes files before rows, so that it works on a full disk. Skips entries with unreadable metadata.
    fn delete_trash(&self) -> Result<usize> {
        let home = &self.home;
        let (skills, unreadable): (Vec<_>, Vec<_>) =
            archive::list_entries(&archive::get_trash_root(home))?.into_iter().partition(|entry| entry.error.is_none());
        let mut owners = Vec::new();
        for removed in &skills {
            owners.push(removed.get_row_key());
            // Previous releases left the history under the skill's name.
            if !exists_no_follow(&home.get_skills_directory().join(&removed.name))
                && unreadable.iter().all(|entry| entry.name != removed.name)
            {
                archive::list_entries_by_name(&archive::get_versions_root(home), &removed.name)?
                    .iter()
                    .try_for_each(|entry| entry.delete_metadata(home))?;
                ignore_not_found(fs::remove_dir_all(archive::get_versions_root(home).join(&removed.name)))?;
                owners.push(removed.name.clone());
            }
            removed.delete_metadata(home)?;
        }
        if unreadable.is_empty() {
            ignore_not_found(fs::remove_dir_all(archive::get_trash_root(home)))?;
        } else {
            skills.iter().try_for_each(|removed| fs::remove_dir_all(removed.get_entry_directory(home)))?;
        }
        let assistant_count = self.database.with_transaction(|sql| trash::delete_removed_rows(sql, &owners))?;
        let deleted_count = skills.len() + assistant_count as usize;
        self.prune_unused_bases(unreadable).map_err(|error| {
            error.with_context(format!("Deleted {deleted_count} from the trash, but kept every merge base"))
        })?;
        Ok(deleted_count)
    }

    /// Fails, and deletes nothing, if a version or one of `trash_entries` has unreadable metadata.
    fn prune_unused_bases(&self, trash_entries: Vec<ArchivedVersion>) -> Result<()> {
        let mut referenced: Vec<_> = self.database.with_connection(origins::load_origins)?.into_values().collect();
        for entry in trash_entries.into_iter().chain(archive::list_entries(&archive::get_versions_root(&self.home))?) {
            entry.error.map_or(Ok(()), Err)?;
            referenced.extend(entry.origin);
        }
        // The backup of a corrupt database can contain origins that the current database lacks.
        if self.database.get_corruption_report().is_some() {
            Ok(())
        } else {
            merge_bases::prune_merge_bases(&self.home, &referenced)
        }
    }
}
