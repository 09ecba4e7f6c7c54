//! Library transactions: every write takes the library lock and goes through a staging directory and a journal. The
//! order is journal, database rows, then one rename per skill, so a full disk fails before any skill changes. The rows
//! of unapplied entries are rolled back after the commit, or at the next start after a crash.

use std::io::Write;
use std::path::PathBuf;

use fs_err as fs;
use kitbag_domain::skill_directory::SkillDirectory;
use kitbag_platform::events::Topic;
use kitbag_platform::files::{
    FileLock, get_file_name, ignore_not_found, rename_path, sync_directory, sync_trees, write_atomically,
    write_skill_directory,
};
use kitbag_platform::home::Home;
use kitbag_platform::runtime::run_on_bulk_pool;
use kitbag_platform::{Error, Result};
use rayon::prelude::*;

use super::Library;
use super::journal::{self, JournalEntry};
use super::merge_bases::MergeBasePack;

// These names cannot collide with a staged skill, whose name never starts with a dot.
const JOURNAL_FILE: &str = ".plan";
const PACK_FILE: &str = ".pack";
const STAGED_FILE: &str = ".file";
/// The name prefix of a staging directory that was moved to the home directory because its journal is unparsable.
const INTERRUPTED_PREFIX: &str = "interrupted-";

/// A set of library writes. Dropping it without [`Self::commit`] changes nothing.
pub struct LibraryTransaction<'a> {
    pub(super) library: &'a Library,
    pub bases: MergeBasePack,
    _staging_guard: StagingGuard,
    _lock: FileLock,
}

/// Removes the staging directory when dropped.
struct StagingGuard(PathBuf);

pub fn get_staging_directory(home: &Home) -> PathBuf {
    home.get_staging_directory().join("library")
}

impl Library {
    pub(super) fn begin_transaction(&self) -> Result<LibraryTransaction<'_>> {
        let lock = self.lock_library()?;
        let staging = StagingGuard(get_staging_directory(&self.home));
        fs::create_dir_all(&staging.0)?;
        fs::create_dir_all(self.home.get_skills_directory())?;
        Ok(LibraryTransaction {
            library: self,
            bases: MergeBasePack::create(&self.home, staging.0.join(PACK_FILE))?,
            _staging_guard: staging,
            _lock: lock,
        })
    }

    pub(super) fn lock_library(&self) -> Result<FileLock> {
        let lock = FileLock::acquire(&self.home, "library")?;
        self.recover_transaction()?;
        Ok(lock)
    }

    /// Recovers the transaction of a process that was killed. Costs one `stat` if there is none.
    pub(crate) fn recover_library(&self) {
        let recover =
            || FileLock::try_acquire(&self.home, "library")?.map(|_lock| self.recover_transaction()).transpose();
        if get_staging_directory(&self.home).exists()
            && let Err(error) = recover()
        {
            log::warn!("could not recover an interrupted library transaction: {error}");
        }
    }

    /// Returns one error for each staging directory that was preserved because its journal is unparsable.
    pub fn list_journal_errors(&self) -> Result<Vec<Error>> {
        let mut directories = super::archive::list_children(&self.home.root)?;
        directories.retain(|path| get_file_name(path).starts_with(INTERRUPTED_PREFIX));
        let build_error = |directory: &PathBuf| {
            let journal = directory.join(JOURNAL_FILE);
            Error::invalid(format!("Cannot parse {}, the journal of an interrupted library change", journal.display()))
                .with_hint(
                    "Its directory may contain a version of a skill. Copy what you need, then delete the directory.",
                )
        };
        Ok(directories.iter().map(build_error).collect())
    }

    fn recover_transaction(&self) -> Result<()> {
        let staging = get_staging_directory(&self.home);
        if let Some(journal) = ignore_not_found(fs::read(staging.join(JOURNAL_FILE)))? {
            match serde_json::from_slice::<Vec<JournalEntry>>(&journal) {
                Ok(entries) => self.finalize_journal(&entries, true)?,
                // A power loss can corrupt the journal while the directory contains a skill's previous version.
                Err(_) => rename_path(
                    &staging,
                    &self.home.root.join(format!("{INTERRUPTED_PREFIX}{}", self.clock.get_time_ms())),
                )?,
            }
            self.publish_change(&[Topic::Library, Topic::Assistants]);
        }
        ignore_not_found(fs::remove_dir_all(staging)).map(drop)
    }

    fn finalize_journal(&self, entries: &[JournalEntry], has_written_rows: bool) -> Result<()> {
        let unapplied: Vec<_> = entries.iter().filter(|entry| !entry.is_applied(&self.home)).collect();
        if has_written_rows && !unapplied.is_empty() {
            self.database.with_transaction(|sql| journal::roll_back_rows(sql, &unapplied))?;
        }
        entries.iter().try_for_each(|entry| entry.finalize_moves(&self.home))?;
        Ok(fs::remove_file(get_staging_directory(&self.home).join(JOURNAL_FILE))?)
    }
}

impl LibraryTransaction<'_> {
    /// Writes `directory` to the staging path that the [`JournalEntry`] for `name` renames into the library.
    pub fn stage_directory(&self, name: &str, directory: &SkillDirectory) -> Result<PathBuf> {
        let staged = get_staging_directory(&self.library.home).join(name);
        write_skill_directory(&staged, directory).map(|()| staged)
    }

    /// Writes and flushes `bytes` to a staging file, and returns its path.
    pub fn stage_file(&self, bytes: &[u8]) -> Result<PathBuf> {
        let staged = get_staging_directory(&self.library.home).join(STAGED_FILE);
        let mut file = fs::File::create_new(&staged)?;
        file.write_all(bytes)?;
        file.sync_data()?;
        Ok(staged)
    }

    /// Applies `entries`, and returns one result per entry.
    pub fn commit(self, entries: &[JournalEntry]) -> Result<Vec<Result<()>>> {
        if entries.is_empty() {
            return Ok(Vec::new());
        }
        let (library, home) = (self.library, &self.library.home);
        let claimed_names: Vec<_> = entries.iter().flat_map(JournalEntry::list_claimed_names).collect();
        if !claimed_names.is_empty() {
            library.trash_orphaned_history(&claimed_names)?;
        }
        write_atomically(&get_staging_directory(home).join(JOURNAL_FILE), &serde_json::to_vec(entries)?)?;
        let prepared = (map_entries(entries, |entry| entry.prepare_files(home)).into_iter().collect::<Result<()>>())
            .and_then(|()| sync_prepared_files(home, entries))
            .and_then(|()| self.bases.persist_pack())
            .and_then(|()| library.database.with_transaction(|sql| journal::write_rows(sql, entries)));
        let results = prepared.map(|()| map_entries(entries, |entry| entry.move_files(home)));
        sync_directory(&home.get_skills_directory());
        if let Err(error) = library.finalize_journal(entries, results.is_ok()) {
            log::warn!("could not finalize the library journal; the next start retries: {error}");
        } else {
            map_entries(entries, |entry| entry.deduplicate_files(home));
        }
        drop(self);
        let affects_stacks = entries.iter().any(JournalEntry::affects_stacks);
        let topics: &[_] = if affects_stacks { &[Topic::Library, Topic::Assistants] } else { &[Topic::Library] };
        library.publish_skill_change(entries.iter().map(|entry| entry.name.as_str()), topics);
        results
    }

    pub fn commit_entry(self, entry: JournalEntry) -> Result<()> {
        self.commit(&[entry])?.into_iter().collect()
    }
}

/// Flushes the staged files and archive metadata if any of `entries` displaces an existing skill.
fn sync_prepared_files(home: &Home, entries: &[JournalEntry]) -> Result<()> {
    let mut roots: Vec<_> =
        entries.iter().filter_map(|entry| Some(entry.get_outgoing_version()?.get_entry_directory(home))).collect();
    roots.extend((!roots.is_empty()).then(|| get_staging_directory(home)));
    sync_trees(&roots.iter().map(PathBuf::as_path).collect::<Vec<_>>())
}

/// Maps `entries` through `operation`, in parallel if any archives a directory, which requires hashing it.
fn map_entries<T: Send>(entries: &[JournalEntry], operation: impl Fn(&JournalEntry) -> T + Send + Sync) -> Vec<T> {
    if entries.len() > 1 && entries.iter().any(|entry| entry.get_outgoing_version().is_some()) {
        run_on_bulk_pool(|| entries.par_iter().map(operation).collect())
    } else {
        entries.iter().map(operation).collect()
    }
}

impl Drop for StagingGuard {
    fn drop(&mut self) {
        // While a journal exists, the directory can contain a skill's previous version.
        if !self.0.join(JOURNAL_FILE).exists()
            && let Err(error) = ignore_not_found(fs::remove_dir_all(&self.0))
        {
            log::warn!("could not remove the staging directory {}: {error}", self.0.display());
        }
    }
}
