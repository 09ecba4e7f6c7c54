//! Reads and writes skill directories.

use std::fs::Metadata;
use std::io::{Read, Write};
use std::path::Path;
use std::time::UNIX_EPOCH;

use fs_err as fs;
use kitbag_domain::limits::{DIRECTORY_DEPTH, SKILL_BYTES, SKILL_FILES};
use kitbag_domain::skill_directory::{FileKind, SkillDirectory, SkillFile, SymlinkMap, join_path, split_path};
use serde::{Deserialize, Serialize};

use super::to_slash_path;
use super::untracked::{is_external_symlink, is_virtualenv};
use crate::{Error, Result};

/// The metadata that is compared to detect a change to a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileFingerprint {
    /// The ctime on Unix and the mtime elsewhere, in nanoseconds since the Unix epoch.
    pub changed: i64,
    size: u64,
}

impl FileFingerprint {
    pub fn from_metadata(metadata: &Metadata) -> Self {
        let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let changed = os::get_ctime(metadata).or(modified.map(|elapsed| elapsed.as_nanos() as i64));
        Self { changed: changed.unwrap_or(0), size: metadata.len() }
    }
}

/// Reads everything below `root` except `.git`, without following symlinks.
pub fn read_skill_directory(root: &Path) -> Result<SkillDirectory> {
    Ok(SkillDirectory::new(read_files(root, |_| false)?.0)?)
}

/// Reads `root` without `.git` and virtual environments, which are not relocatable.
pub fn read_portable_files(root: &Path) -> Result<SkillDirectory> {
    Ok(SkillDirectory::new(read_files(root, is_virtualenv)?.0)?)
}

/// Reads `root` without the paths that `list_untracked_paths` returns.
pub fn read_tracked_files(root: &Path) -> Result<SkillDirectory> {
    Ok(read_fingerprinted_files(root)?.0)
}

/// Reads the tracked files below `root`, and returns each entry's fingerprint from before the read.
pub fn read_fingerprinted_files(root: &Path) -> Result<(SkillDirectory, Fingerprints)> {
    let (mut files, fingerprints) = read_files(root, is_virtualenv)?;
    let symlink_map = SymlinkMap::from_files(&files);
    files.retain(|file| !is_external_symlink(file, &symlink_map));
    Ok((SkillDirectory::new(files)?, fingerprints))
}

/// Returns the fingerprints of the entries below `root`, without reading any file.
pub fn list_fingerprints(root: &Path) -> Result<Fingerprints> {
    Ok(list_files(root, is_virtualenv)?.1)
}

type Fingerprints = Vec<(String, FileFingerprint)>;

/// Returns the entries below `root` with empty contents, and their fingerprints.
fn list_files(root: &Path, is_excluded: fn(&Path) -> bool) -> Result<(Vec<SkillFile>, Fingerprints)> {
    let mut fingerprints = vec![(String::new(), FileFingerprint::from_metadata(&fs::metadata(root)?))];
    let mut files = Vec::new();
    let mut bytes = 0;
    let mut pending_directories = vec![String::new()];
    // All entries are listed before any is read, so that a directory that exceeds a limit fails early.
    while let Some(directory) = pending_directories.pop() {
        let previous_count = fingerprints.len();
        for entry in fs::read_dir(root.join(&directory))? {
            let entry = entry?;
            let name = entry.file_name();
            let name = name.to_str().ok_or_else(|| {
                Error::invalid(format!("Cannot read {}: the file name is not UTF-8", entry.path().display()))
            })?;
            if name == ".git" {
                continue;
            }
            let (path, metadata) = (join_path(&directory, name), entry.metadata()?);
            if metadata.is_dir() && is_excluded(&entry.path()) {
                continue;
            }
            fingerprints.push((path.clone(), FileFingerprint::from_metadata(&metadata)));
            if metadata.is_dir() {
                DIRECTORY_DEPTH.check_amount(path.split('/').count())?;
                pending_directories.push(path);
            } else if metadata.is_file() || metadata.is_symlink() {
                let kind = if metadata.is_file() {
                    FileKind::File { mode: os::get_mode(&metadata) }
                } else {
                    FileKind::Symlink
                };
                bytes += metadata.len();
                SKILL_FILES.check_amount(files.len() + 1).and(SKILL_BYTES.check_amount(bytes))?;
                files.push(SkillFile { path, kind, bytes: Vec::with_capacity(metadata.len() as usize + 1) });
            }
        }
        if fingerprints.len() == previous_count && !directory.is_empty() {
            files.push(SkillFile { path: directory, kind: FileKind::EmptyDirectory, bytes: Vec::new() });
        }
    }
    Ok((files, fingerprints))
}

fn read_files(root: &Path, is_excluded: fn(&Path) -> bool) -> Result<(Vec<SkillFile>, Fingerprints)> {
    let (mut files, fingerprints) = list_files(root, is_excluded)?;
    for file in &mut files {
        let path = root.join(&file.path);
        match file.kind {
            FileKind::File { .. } => {
                fs::File::open(path)?.take(SKILL_BYTES.max + 1).read_to_end(&mut file.bytes)?;
            }
            FileKind::Symlink => file.bytes = to_slash_path(&fs::read_link(path)?).into_bytes(),
            FileKind::EmptyDirectory => {}
        }
    }
    Ok((files, fingerprints))
}

/// Writes `directory` to `root`, which must not exist. The write is not atomic, so `root` must be a staging path.
pub fn write_skill_directory(root: &Path, directory: &SkillDirectory) -> Result<()> {
    fs::create_dir(root)?;
    let mut created_parent = "";
    for file in directory.files() {
        let parent = split_path(&file.path).0;
        if parent != created_parent && !parent.is_empty() {
            fs::create_dir_all(root.join(parent))?;
            created_parent = parent;
        }
        let path = root.join(&file.path);
        match file.kind {
            FileKind::File { mode } => {
                let mut handle = fs::File::create_new(path)?;
                handle.write_all(&file.bytes)?;
                os::set_mode(&handle, mode)?;
            }
            FileKind::Symlink => os::create_symlink(&String::from_utf8_lossy(&file.bytes), &path)?,
            FileKind::EmptyDirectory => fs::create_dir_all(path)?,
        }
    }
    Ok(())
}

#[cfg(unix)]
mod os {
    use std::fs::{Metadata, Permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    /// Returns the ctime in nanoseconds. Unlike the mtime, a program cannot set it.
    pub fn get_ctime(metadata: &Metadata) -> Option<i64> {
        Some(metadata.ctime().wrapping_mul(1_000_000_000).wrapping_add(metadata.ctime_nsec()))
    }

    pub fn get_mode(metadata: &Metadata) -> u32 {
        metadata.mode() & 0o777
    }

    /// Applies `mode` with the owner's read bit set, and with the world-writable and special bits cleared.
    pub fn set_mode(file: &fs_err::File, mode: u32) -> std::io::Result<()> {
        file.set_permissions(Permissions::from_mode(mode & 0o775 | 0o400))
    }

    pub fn create_symlink(target: &str, path: &std::path::Path) -> std::io::Result<()> {
        fs_err::os::unix::fs::symlink(target, path)
    }
}

#[cfg(windows)]
mod os {
    use std::fs::Metadata;

    pub fn get_ctime(_: &Metadata) -> Option<i64> {
        None
    }

    pub fn get_mode(_: &Metadata) -> u32 {
        kitbag_domain::skill_directory::PLAIN_MODE
    }

    pub fn set_mode(_: &fs_err::File, _: u32) -> std::io::Result<()> {
        Ok(())
    }

    pub fn create_symlink(target: &str, path: &std::path::Path) -> std::io::Result<()> {
        fs_err::os::windows::fs::symlink_file(target.replace('/', "\\"), path)
    }
}
