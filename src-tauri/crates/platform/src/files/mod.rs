//! File system access: size-limited reads, atomic writes and locks.

mod atomic;
mod cache;
mod lock;
mod replace;
mod skill_directory;
mod staging;
mod sync;
mod untracked;

use std::io::{ErrorKind, Read};
use std::path::Path;

use fs_err as fs;
use kitbag_domain::limits::SKILL_FILE_BYTES;
use kitbag_domain::skill::{Diagnostic, DiagnosticKind, OVERRIDES_FILE, SKILL_FILE, Skill, is_skill_file};

pub use self::atomic::{read_inode, rename_no_replace, rename_path};
pub use self::cache::{read_cache, write_cache};
pub use self::lock::FileLock;
pub use self::replace::{
    ExpectedContent, contains_repository, has_content, replace_file, replace_path, replace_with_synced, stage_file,
    write_atomically, write_unsynced,
};
pub use self::skill_directory::{
    FileFingerprint, list_fingerprints, read_fingerprinted_files, read_portable_files, read_skill_directory,
    read_tracked_files, write_skill_directory,
};
pub use self::staging::{STAGING_PREFIX, StagingDirectory, has_abandoned_entries, remove_abandoned_entries};
pub use self::sync::{sync_directory, sync_trees};
pub use self::untracked::list_untracked_paths;
use crate::{Error, Result};

/// Returns the last component of `path`, converted lossily to UTF-8.
pub fn get_file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn to_slash_path(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Returns whether `path` exists. Unlike `Path::exists`, it returns true for a dangling symlink.
pub fn exists_no_follow(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Maps a `NotFound` or `NotADirectory` error in `result` to `None`.
pub fn ignore_not_found<T>(result: std::io::Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        other => Ok(Some(other?)),
    }
}

/// Reads the regular file at `path` up to one byte past `SKILL_FILE_BYTES`, so that callers detect an oversized file.
pub fn read_limited_bytes(path: &Path) -> std::io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(std::io::Error::other(format!("{} is not a regular file", path.display())));
    }
    let max_bytes = SKILL_FILE_BYTES.max + 1;
    let mut bytes = Vec::with_capacity(metadata.len().min(max_bytes) as usize + 1);
    fs::File::open(path)?.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Returns the path of the `SKILL.md` in `directory`, matched case-insensitively.
pub fn find_skill_file(directory: &Path) -> Option<std::path::PathBuf> {
    let default_path = Some(directory.join(SKILL_FILE)).filter(|file| file.is_file());
    default_path.or_else(|| {
        fs::read_dir(directory)
            .ok()?
            .flatten()
            .map(|entry| entry.path())
            .find(|path| is_skill_file(&get_file_name(path)))
    })
}

/// Parses a `SKILL.md` with its overrides, or a single-file `name.md`. A read error becomes a diagnostic of the skill.
pub fn read_skill(file: &Path) -> Skill {
    let has_directory = is_skill_file(&get_file_name(file));
    let name = if has_directory {
        get_file_name(file.parent().unwrap_or(file))
    } else {
        get_file_name(&file.with_extension(""))
    };
    let overrides = has_directory.then(|| read_limited_bytes(&file.with_file_name(OVERRIDES_FILE)).ok()).flatten();
    match read_limited_bytes(file) {
        Ok(bytes) => Skill::parse(&name, &bytes, overrides.as_deref()),
        Err(error) => create_unreadable_skill(&name, &error.into()),
    }
}

pub fn create_unreadable_skill(name: &str, error: &Error) -> Skill {
    Skill::new_unreadable(name, Diagnostic::new(DiagnosticKind::Unreadable, 1, &error.message))
}
