//! Flushing files and directory entries to the storage device.

use std::path::Path;

use fs_err as fs;
use walkdir::WalkDir;

use crate::Result;

/// The entry count above which one flush of the file system is faster than one flush per entry.
#[cfg(target_os = "linux")]
const MAX_INDIVIDUAL_SYNCS: usize = 64;

/// Flushes every file and directory below `roots`, which are on one file system.
pub fn sync_trees(roots: &[&Path]) -> Result<()> {
    let entries = roots.iter().flat_map(|root| WalkDir::new(root).follow_root_links(false));
    let entries = entries.collect::<std::result::Result<Vec<_>, _>>().map_err(std::io::Error::from)?;
    #[cfg(target_os = "linux")]
    if entries.len() > MAX_INDIVIDUAL_SYNCS {
        let root = std::fs::File::open(entries[0].path().parent().unwrap_or(entries[0].path()))?;
        return Ok(rustix::fs::syncfs(root).map_err(std::io::Error::from)?);
    }
    for entry in entries {
        if entry.file_type().is_dir() {
            sync_directory(entry.path());
        } else if entry.file_type().is_file() {
            // Windows flushes only through a writable handle.
            fs::OpenOptions::new().read(true).write(cfg!(windows)).open(entry.path())?.sync_all()?;
        }
    }
    Ok(())
}

/// Flushes the entries of `directory`. Errors are ignored, because Windows and some file systems do not support it.
pub fn sync_directory(directory: &Path) {
    let _ = std::fs::File::open(directory).and_then(|handle| handle.sync_all());
}
