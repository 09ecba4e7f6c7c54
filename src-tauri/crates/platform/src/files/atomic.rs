//! Atomic renames of files and directories.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use fs_err as fs;

use super::exists_no_follow;
use super::replace::create_conflict_error;
use crate::Result;

/// Renames `from` to `to`, and fails with `WouldOverwrite` if `to` exists. Does not flush.
pub fn rename_no_replace(from: &Path, to: &Path) -> Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE).is_ok() {
            return Ok(());
        }
    }
    if exists_no_follow(to) { Err(create_conflict_error(to)) } else { rename_path(from, to) }
}

/// Renames `from` to `to`. On Windows it retries `PermissionDenied`, because scanners and indexers lock files briefly.
pub fn rename_path(from: &Path, to: &Path) -> Result<()> {
    let mut retries = if cfg!(windows) { 20 } else { 0 };
    loop {
        match fs::rename(from, to) {
            Err(error) if error.kind() == ErrorKind::PermissionDenied && retries > 0 => retries -= 1,
            result => return Ok(result?),
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Atomically exchanges `first` and `second`. Returns false on failure, as on a file system that does not support it.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub(super) fn swap_paths(first: &Path, second: &Path) -> bool {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    renameat_with(CWD, first, CWD, second, RenameFlags::EXCHANGE).is_ok()
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub(super) fn swap_paths(_: &Path, _: &Path) -> bool {
    false
}

/// Returns the inode number of `path`, or `None` if `path` is missing or the OS is not Unix.
pub fn read_inode(path: &Path) -> Option<u64> {
    let _metadata = path.symlink_metadata().ok()?;
    #[cfg(unix)]
    return Some(std::os::unix::fs::MetadataExt::ino(&_metadata));
    #[cfg(not(unix))]
    None
}
