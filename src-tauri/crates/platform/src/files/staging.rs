//! Temporary files and directories. Each is locked while in use, so that other processes can detect abandoned ones.

use std::fs::File;
use std::path::{Path, PathBuf};

use fs_err as fs;

use super::{get_file_name, ignore_not_found};
use crate::Result;

pub const STAGING_PREFIX: &str = ".kitbag-staging-";
const LOCK_FILE: &str = ".lock";

/// A temporary directory that is removed when dropped, or by the next process if this one is killed.
pub struct StagingDirectory {
    path: PathBuf,
    lock: Option<File>,
}

impl StagingDirectory {
    /// Creates `parent` if needed, and removes the abandoned temporary entries in it.
    pub fn create(parent: &Path) -> Result<Self> {
        fs::create_dir_all(parent)?;
        remove_abandoned_entries(parent)?;
        loop {
            let path = generate_path(parent);
            fs::create_dir(&path)?;
            if let Some(lock) = create_locked_file(&path.join(LOCK_FILE))? {
                return Ok(Self { path, lock: Some(lock) });
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for StagingDirectory {
    fn drop(&mut self) {
        // Windows cannot remove a directory that contains an open file.
        self.lock = None;
        if let Err(error) = ignore_not_found(fs::remove_dir_all(&self.path)) {
            log::warn!("failed to remove a staging directory: {error}");
        }
    }
}

/// Creates an empty, locked temporary file in `parent`, after removing the abandoned entries there.
pub(super) fn create_staging_file(parent: &Path) -> Result<(File, PathBuf)> {
    fs::create_dir_all(parent)?;
    remove_abandoned_entries(parent)?;
    loop {
        let path = generate_path(parent);
        if let Some(file) = create_locked_file(&path)? {
            return Ok((file, path));
        }
    }
}

/// Removes the temporary entries in `parent` that no live process has locked.
pub fn remove_abandoned_entries(parent: &Path) -> Result<()> {
    for (path, _lock) in lock_abandoned_entries(parent)? {
        let result = if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
        if let Err(error) = ignore_not_found(result) {
            log::warn!("failed to remove an abandoned temporary entry: {error}");
        }
    }
    Ok(())
}

pub fn has_abandoned_entries(parent: &Path) -> bool {
    lock_abandoned_entries(parent).is_ok_and(|entries| !entries.is_empty())
}

/// Returns each abandoned path with its lock, which is `None` if the process died before creating the lock file.
fn lock_abandoned_entries(parent: &Path) -> Result<Vec<(PathBuf, Option<File>)>> {
    let paths = ignore_not_found(fs::read_dir(parent))?.into_iter().flatten().flatten().map(|entry| entry.path());
    let try_lock = |path: PathBuf| {
        let lock = File::open(if path.is_dir() { path.join(LOCK_FILE) } else { path.clone() }).ok();
        lock.as_ref().is_none_or(|lock| lock.try_lock().is_ok()).then_some((path, lock))
    };
    Ok(paths.filter(|path| get_file_name(path).starts_with(STAGING_PREFIX)).filter_map(try_lock).collect())
}

fn generate_path(parent: &Path) -> PathBuf {
    parent.join(format!("{STAGING_PREFIX}{}", uuid::Uuid::new_v4().simple()))
}

/// Returns `None` if another process removed `path` as abandoned before the lock was acquired.
fn create_locked_file(path: &Path) -> Result<Option<File>> {
    let file = match fs::File::create_new(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound && path.ends_with(LOCK_FILE) => return Ok(None),
        result => File::from(result?),
    };
    file.lock()?;
    Ok(path.exists().then_some(file))
}
