//! Caches values that are derived from files, and validates them by file metadata.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use fs_err as fs;
use parking_lot::RwLock;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;
use crate::clock::Clock;
use crate::files::{FileFingerprint, ignore_not_found, read_cache, write_cache};

/// The interval within which two writes to a file can produce the same timestamp.
const TIMESTAMP_RESOLUTION_MS: i64 = 20;

/// The latest change time, in nanoseconds since the Unix epoch, at which a fingerprint identifies a file's content.
pub struct FingerprintCutoff(i64);

impl FingerprintCutoff {
    /// Returns the cutoff for files that are read after this call.
    pub fn now() -> Self {
        Self((Clock::System.get_time_ms() - TIMESTAMP_RESOLUTION_MS) * 1_000_000)
    }

    /// Returns whether every later write to the file is certain to change `fingerprint`.
    pub fn is_reliable(&self, fingerprint: &FileFingerprint) -> bool {
        fingerprint.changed <= self.0
    }
}

/// A value with the fingerprint of its input files. An entry without a fingerprint never matches.
type CacheEntry<T, F> = (Arc<T>, Option<F>);

/// Maps a path to a value `T` that is valid while the path has the same fingerprint `F`.
pub struct MetadataCache<T, F = FileFingerprint> {
    entries: RwLock<HashMap<String, CacheEntry<T, F>>>,
    is_dirty: AtomicBool,
}

impl<T, F> Default for MetadataCache<T, F> {
    fn default() -> Self {
        Self { entries: RwLock::default(), is_dirty: AtomicBool::new(false) }
    }
}

impl<T, F: PartialEq> MetadataCache<T, F> {
    /// Returns the value for `path` if it was inserted with an equal `fingerprint`.
    pub fn get(&self, path: &Path, fingerprint: &F) -> Option<Arc<T>> {
        let entries = self.entries.read();
        let (value, cached_fingerprint) = entries.get(&*path.to_string_lossy())?;
        (cached_fingerprint.as_ref() == Some(fingerprint)).then(|| Arc::clone(value))
    }

    /// Stores `value` for `path`. Pass no `fingerprint` if [`FingerprintCutoff::is_reliable`] rejects it.
    pub fn insert(&self, path: &Path, fingerprint: Option<F>, value: Arc<T>) {
        self.entries.write().insert(path.to_string_lossy().into_owned(), (value, fingerprint));
        self.is_dirty.store(true, Ordering::Relaxed);
    }
}

impl<T> MetadataCache<T> {
    /// Returns the value for `path`, and calls `load` if the file changed. Returns `None` if the file does not exist.
    /// It applies no [`FingerprintCutoff`], so use it only for the files that Kitbag writes to its cache directory.
    pub fn get_or_load(&self, path: &Path, load: impl FnOnce() -> Result<Option<T>>) -> Result<Option<Arc<T>>> {
        let fingerprint =
            ignore_not_found(fs::metadata(path))?.map(|metadata| FileFingerprint::from_metadata(&metadata));
        if let Some(value) = fingerprint.and_then(|fingerprint| self.get(path, &fingerprint)) {
            return Ok(Some(value));
        }
        self.entries.write().remove(&*path.to_string_lossy());
        let value = if fingerprint.is_some() { load()?.map(Arc::new) } else { None };
        Ok(value.inspect(|value| self.insert(path, fingerprint, Arc::clone(value))))
    }
}

impl<T: Serialize + DeserializeOwned, F: Serialize + DeserializeOwned> MetadataCache<T, F> {
    /// Reads `cache_file`. A missing, corrupt or outdated file yields an empty cache.
    pub fn from_file(cache_file: &Path) -> Self {
        Self { entries: RwLock::new(read_cache(cache_file).unwrap_or_default()), ..Self::default() }
    }

    /// Writes `cache_file` if a value was inserted, and omits the paths that no longer exist.
    /// A value that a caller still references costs no `stat` call.
    pub fn save_if_dirty(self, cache_file: &Path) -> Result<()> {
        if !self.is_dirty.into_inner() {
            return Ok(());
        }
        let mut entries = self.entries.into_inner();
        entries.retain(|path, (value, _)| Arc::strong_count(value) > 1 || Path::new(path).exists());
        write_cache(cache_file, &entries)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reloads_only_when_the_file_changes() {
        let directory = tempfile::tempdir().unwrap();
        let (path, cache) = (directory.path().join("file"), MetadataCache::default());
        let get_value = |value: u8| cache.get_or_load(&path, || Ok(Some(value))).unwrap().as_deref().copied();
        fs::write(&path, "a").unwrap();
        assert_eq!([get_value(1), get_value(2)], [Some(1), Some(1)]);
        fs::write(&path, "ab").unwrap();
        assert_eq!(get_value(3), Some(3));
        fs::remove_file(&path).unwrap();
        assert_eq!(get_value(4), None);
    }

    #[test]
    fn rejects_the_fingerprint_of_a_file_written_after_the_cutoff() {
        let cutoff = FingerprintCutoff(Clock::System.get_time_ms() * 1_000_000 - 60_000_000_000);
        let fingerprint = FileFingerprint::from_metadata(&tempfile::tempfile().unwrap().metadata().unwrap());
        assert!(!cutoff.is_reliable(&fingerprint));
        assert!(FingerprintCutoff(fingerprint.changed).is_reliable(&fingerprint));
    }
}
