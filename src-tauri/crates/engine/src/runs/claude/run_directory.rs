//! The temporary directory of one Claude Code process.

use std::path::{Path, PathBuf};
use std::time::Duration;

use fs_err as fs;
use kitbag_platform::Result;
use kitbag_platform::files::ignore_not_found;

/// The file with the owner's process id. An interactive client replaces Kitbag's process and so has the same id.
const OWNER_FILE: &str = "owner.pid";
/// The age at which a directory is removed if its owner's state is unknown.
const MAX_AGE: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// A directory without secrets that is removed when dropped, or by the next run after its owner has exited.
pub struct RunDirectory {
    pub path: PathBuf,
    is_retained: bool,
}

impl RunDirectory {
    pub fn create(parent: &Path, name: &str) -> Result<Self> {
        for entry in fs::read_dir(parent).into_iter().flatten().flatten().filter(|entry| is_stale(&entry.path())) {
            // Another run may be removing the same directory.
            let _ = fs::remove_dir_all(entry.path());
        }
        let path = parent.join(name);
        ignore_not_found(fs::remove_dir_all(&path))?;
        fs::create_dir_all(&path)?;
        fs::write(path.join(OWNER_FILE), std::process::id().to_string())?;
        Ok(Self { path: dunce::canonicalize(path)?, is_retained: false })
    }

    pub fn disable_cleanup(&mut self) {
        self.is_retained = true;
    }
}

impl Drop for RunDirectory {
    fn drop(&mut self) {
        if !self.is_retained {
            let _ = fs::remove_dir_all(&self.path);
        }
    }
}

fn is_stale(directory: &Path) -> bool {
    has_owner_exited(directory).unwrap_or_else(|| {
        let modified = fs::metadata(directory).and_then(|metadata| metadata.modified());
        modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > MAX_AGE))
    })
}

#[cfg(unix)]
fn has_owner_exited(directory: &Path) -> Option<bool> {
    let process_id: u32 = fs::read_to_string(directory.join(OWNER_FILE)).ok()?.parse().ok()?;
    let process_id = rustix::process::Pid::from_raw(process_id.try_into().ok()?)?;
    Some(rustix::process::test_kill_process(process_id) == Err(rustix::io::Errno::SRCH))
}

#[cfg(not(unix))]
fn has_owner_exited(_: &Path) -> Option<bool> {
    None
}
