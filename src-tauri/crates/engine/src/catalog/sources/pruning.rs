//! Deletes the cache entries that no source uses.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use fs_err as fs;
use kitbag_domain::source_spec::{SourceLocation, SourceSpec};
use kitbag_platform::Result;
use kitbag_platform::files::{FileLock, get_file_name, ignore_not_found};
use kitbag_sources::cache::{
    CLONES_DIRECTORY, DOWNLOADS_DIRECTORY, get_clone_lock_name, get_clone_path, get_download_path, get_timestamp_path,
};

use crate::catalog::{Catalog, SourceRecord};
use crate::store;

/// The file whose modification time records the last pruning.
const PRUNED_MARKER: &str = "pruned";
const PRUNE_INTERVAL: Duration = Duration::from_hours(24);
/// The lifetime of an entry that no source references, such as a clone made for a single install.
const MAX_UNUSED_AGE: Duration = Duration::from_hours(7 * 24);
const MAX_TEMPORARY_FILE_AGE: Duration = Duration::from_hours(1);

impl Catalog {
    /// Deletes the entries of removed sources, expired entries and stale temporary files. An error is only logged.
    pub fn prune_cache(&self) {
        self.delete_unused_entries().unwrap_or_else(|error| log::warn!("could not prune the cache: {error}"));
    }

    /// Prunes the cache if the last pruning is older than [`PRUNE_INTERVAL`].
    pub(crate) fn prune_cache_if_due(&self) {
        let marker = self.home.get_cache_directory().join(PRUNED_MARKER);
        if !marker.exists() || is_older_than(&marker, PRUNE_INTERVAL) {
            self.prune_cache();
        }
    }

    fn delete_unused_entries(&self) -> Result<()> {
        let cache = self.home.get_cache_directory();
        let (sources, mut removed_sources) = (
            self.list_source_records()?,
            self.database.with_connection(|sql| store::sources::list_sources(sql, true))?,
        );
        // After corruption and before a restore, the database lacks sources that the backup contains.
        if !cache.is_dir() || self.database.get_corruption_report().is_some() {
            return Ok(());
        }
        let Some(_lock) = FileLock::try_acquire(&self.home, "cache")? else { return Ok(()) };
        fs::write(cache.join(PRUNED_MARKER), "")?;
        // The row of a removed source is never deleted, so an existing index file marks it as not yet pruned.
        removed_sources.retain(|source| self.get_segment_path(&source.name, &source.link).exists());
        let mut unused_paths: Vec<_> =
            removed_sources.iter().flat_map(|source| self.list_fetched_paths(source)).collect();
        unused_paths.extend(removed_sources.iter().map(|source| self.get_segment_path(&source.name, &source.link)));
        for directory in ["", "meaning", "catalog", CLONES_DIRECTORY, DOWNLOADS_DIRECTORY] {
            let entries = ignore_not_found(fs::read_dir(cache.join(directory)))?.into_iter().flatten().flatten();
            unused_paths.extend(entries.map(|entry| entry.path()).filter(|path| {
                if get_file_name(path).starts_with(".kitbag-") {
                    is_older_than(path, MAX_TEMPORARY_FILE_AGE)
                } else {
                    !matches!(directory, "" | "meaning") && is_older_than(path, MAX_UNUSED_AGE)
                }
            }));
        }
        if unused_paths.is_empty() {
            return Ok(());
        }
        let mut referenced_paths: HashSet<_> = self.list_index_files(&sources).into_iter().collect();
        referenced_paths.extend(sources.iter().flat_map(|source| self.list_fetched_paths(source)));
        unused_paths
            .iter()
            .filter(|path| !referenced_paths.contains(*path))
            .try_for_each(|path| self.delete_entry(path))
    }

    /// Returns the paths of the clones and downloads from which the skills of `source` are installed.
    fn list_fetched_paths(&self, source: &SourceRecord) -> Vec<PathBuf> {
        let revision = self.read_segment(&source.name, &source.link).and_then(|segment| segment.revision.clone());
        let mounts = self.load_sync_report(&source.name).unwrap_or_default().mounts;
        let mounts = mounts.into_iter().map(|mount| (mount.link, mount.revision));
        let mut paths = Vec::new();
        for (link, revision) in mounts.chain([(source.link.clone(), revision)]) {
            let url = match SourceSpec::parse(&link).map(|link| link.target) {
                Ok(SourceLocation::Git(repository)) => repository.url,
                Ok(SourceLocation::Web(url)) => url,
                _ => continue,
            };
            paths.push(get_clone_path(&self.home, &url));
            paths.extend(revision.map(|revision| get_download_path(&self.home, &url.to_string(), &revision)));
        }
        paths
    }

    /// Deletes the file or clone at `path`, unless another process has locked the clone.
    fn delete_entry(&self, path: &Path) -> Result<()> {
        if !path.is_dir() {
            ignore_not_found(fs::remove_file(path))?;
        } else if let Some(_lock) = FileLock::try_acquire(&self.home, &get_clone_lock_name(path))? {
            // Without `HEAD`, a partly deleted clone is created again before its next use.
            ignore_not_found(fs::remove_file(path.join("HEAD")))?;
            fs::remove_dir_all(path)?;
        }
        Ok(())
    }
}

fn is_older_than(path: &Path, max_age: Duration) -> bool {
    let modified = fs::symlink_metadata(get_timestamp_path(path)).and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > max_age))
}
