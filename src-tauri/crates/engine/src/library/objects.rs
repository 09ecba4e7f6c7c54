//! Content-addressed files in `versions/objects/DIGEST-MODE`. A merge base refers to an object by name. An archived
//! directory hard-links it, and so does not depend on the object store. Library files are never linked.

use std::collections::HashSet;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use fs_err as fs;
use kitbag_domain::limits::SKILL_BYTES;
use kitbag_domain::text::compute_sha256_hex;
use kitbag_platform::Result;
use kitbag_platform::files::{get_file_name, ignore_not_found, rename_path};
use kitbag_platform::home::Home;
use walkdir::WalkDir;

use super::transaction::get_staging_directory;

/// The minimum size of a file that installs and removals deduplicate, since they process thousands of skills.
pub const MIN_BULK_OBJECT_BYTES: usize = 64 << 10;

pub fn get_directory(home: &Home) -> PathBuf {
    home.get_versions_directory().join("objects")
}

/// Stores `bytes` with `mode`, and returns the object name. Requires an open transaction.
pub fn store_object(home: &Home, bytes: &[u8], mode: u32) -> Result<String> {
    let name = format_name(bytes, mode);
    let object = get_directory(home).join(&name);
    if ignore_not_found(fs::read(&object))?.is_none_or(|stored| stored != bytes) {
        let staged = generate_temporary_path(home);
        fs::write(&staged, bytes)?;
        #[cfg(unix)]
        fs::set_permissions(&staged, std::os::unix::fs::PermissionsExt::from_mode(mode & 0o775 | 0o400))?;
        fs::create_dir_all(get_directory(home))?;
        rename_path(&staged, &object)?;
    }
    Ok(name)
}

/// Hard-links each file of at least `min_bytes` in the archived `directory` to its object. Requires an open
/// transaction. Errors are only logged, because they cost only disk space.
pub fn deduplicate_files(home: &Home, directory: &Path, min_bytes: usize) {
    let is_eligible = |metadata: &Metadata| {
        (min_bytes as u64..=SKILL_BYTES.max).contains(&metadata.len()) && count_links(metadata).unwrap_or(1) == 1
    };
    let mut files = walk_files(directory).filter(|(_, metadata)| is_eligible(metadata));
    if let Err(error) = files.try_for_each(|(path, metadata)| link_to_object(home, &path, &metadata)) {
        log::warn!("could not deduplicate {}: {error}", directory.display());
    }
}

/// Replaces each hard-linked file of `directory` with a copy, before it returns to the library.
pub fn unshare_files(home: &Home, directory: &Path) -> Result<()> {
    for (path, _) in walk_files(directory).filter(|(_, metadata)| count_links(metadata) != Some(1)) {
        let staged = generate_temporary_path(home);
        fs::copy(&path, &staged)?;
        sync_file(&staged)?;
        rename_path(&staged, &path)?;
    }
    Ok(())
}

/// Deletes the objects that are neither in `referenced` nor linked from an archived directory.
pub fn prune_objects(home: &Home, referenced: &HashSet<String>) -> Result<()> {
    for entry in ignore_not_found(fs::read_dir(get_directory(home)))?.into_iter().flatten() {
        let path = entry?.path();
        if !referenced.contains(&get_file_name(&path)) && count_links(&fs::metadata(&path)?).unwrap_or(1) == 1 {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

fn link_to_object(home: &Home, path: &Path, metadata: &Metadata) -> Result<()> {
    let bytes = fs::read(path)?;
    let object = get_directory(home).join(format_name(&bytes, get_mode(metadata)));
    let is_identical = ignore_not_found(fs::read(&object))?.is_some_and(|stored| stored == bytes)
        && fs::metadata(&object)?.permissions() == metadata.permissions();
    let (source, destination) = if is_identical { (object.as_path(), path) } else { (path, object.as_path()) };
    if is_identical {
        sync_file(&object)?;
    }
    let staged = generate_temporary_path(home);
    fs::create_dir_all(get_directory(home))?;
    fs::hard_link(source, &staged)?;
    rename_path(&staged, destination)
}

/// Yields the regular files in `directory`, outside repositories and virtual environments. Follows no symlink.
fn walk_files(directory: &Path) -> impl Iterator<Item = (PathBuf, Metadata)> {
    let entries = WalkDir::new(directory).follow_root_links(false).into_iter().filter_entry(|entry| {
        entry.file_name() != ".git" && !(entry.file_type().is_dir() && entry.path().join("pyvenv.cfg").is_file())
    });
    let files = entries.flatten().filter(|entry| entry.file_type().is_file());
    files.filter_map(|entry| Some((entry.path().to_owned(), entry.path().symlink_metadata().ok()?)))
}

fn format_name(bytes: &[u8], mode: u32) -> String {
    format!("{}-{mode:o}", compute_sha256_hex(bytes))
}

fn generate_temporary_path(home: &Home) -> PathBuf {
    get_staging_directory(home).join(format!(".{}", uuid::Uuid::new_v4().simple()))
}

/// Flushes `path`. On Windows, this requires a handle with write access.
fn sync_file(path: &Path) -> Result<()> {
    Ok(fs::OpenOptions::new().read(true).write(cfg!(windows)).open(path)?.sync_data()?)
}

fn get_mode(_metadata: &Metadata) -> u32 {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(_metadata) & 0o777;
    #[cfg(not(unix))]
    kitbag_domain::skill_directory::PLAIN_MODE
}

/// Returns the hard link count, or `None` on a platform that does not report it.
fn count_links(_metadata: &Metadata) -> Option<u64> {
    #[cfg(unix)]
    return Some(std::os::unix::fs::MetadataExt::nlink(_metadata));
    #[cfg(not(unix))]
    None
}
