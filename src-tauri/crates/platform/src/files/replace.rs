//! Compare-and-swap replacement and removal of files and directories that a user may have modified.

use std::io::Write;
use std::path::Path;

use fs_err as fs;

use super::atomic::{rename_no_replace, rename_path, swap_paths};
use super::staging::{StagingDirectory, create_staging_file};
use super::sync::{sync_directory, sync_trees};
use super::{exists_no_follow, ignore_not_found};
use crate::{Error, ErrorCode, Result};

/// The required content of the target at the time of the swap.
#[derive(Clone, Copy)]
pub enum ExpectedContent<'a> {
    Absent,
    /// The predicate receives the path of the content that is being displaced.
    Matching(&'a dyn Fn(&Path) -> bool),
}

/// Flushes `staged`, swaps it in at `target` and moves the old content to `displaced`. `staged: None` removes `target`.
///
/// If the old content is not as `expected`, it stays at `target` and the error is `WouldOverwrite`. After a kill the
/// old content can be at `staged`; on a file system without atomic exchange, a directory can be missing from `target`.
pub fn replace_path(target: &Path, staged: Option<&Path>, displaced: &Path, expected: ExpectedContent) -> Result<()> {
    sync_trees(staged.as_slice())?;
    replace_with_synced(target, staged, displaced, expected)?;
    sync_directory(get_parent(target));
    Ok(())
}

/// Runs [`replace_path`] without flushing. The caller flushes all staged paths before and their parents after.
pub fn replace_with_synced(
    target: &Path,
    staged: Option<&Path>,
    displaced: &Path,
    expected: ExpectedContent,
) -> Result<()> {
    let is_expected = match (expected, staged) {
        (ExpectedContent::Matching(predicate), _) => predicate,
        (ExpectedContent::Absent, Some(staged)) => return rename_no_replace(staged, target),
        (ExpectedContent::Absent, None) if exists_no_follow(target) => return Err(create_conflict_error(target)),
        (ExpectedContent::Absent, None) => return Ok(()),
    };
    // The first check keeps a changed target from moving at all; the second covers a change made since the first.
    if !exists_no_follow(target) || !is_expected(target) {
        return Err(create_conflict_error(target));
    }
    match staged {
        Some(staged) if swap_paths(staged, target) => {
            if is_expected(staged) {
                return rename_path(staged, displaced);
            }
            if !swap_paths(staged, target) {
                rename_path(target, displaced).and_then(|()| rename_path(staged, target))?;
            }
        }
        // A hard link keeps the old file reachable while one rename replaces it, so `target` is never missing.
        Some(staged) if target.is_file() && fs::hard_link(target, displaced).is_ok() => {
            rename_path(staged, target)?;
            if is_expected(displaced) {
                return Ok(());
            }
            rename_path(displaced, target)?;
        }
        _ => {
            rename_path(target, displaced)?;
            let result = match staged {
                _ if !is_expected(displaced) => Err(create_conflict_error(target)),
                Some(staged) => rename_no_replace(staged, target),
                None => Ok(()),
            };
            return result.or_else(|error| rename_no_replace(displaced, target).and(Err(error)));
        }
    }
    Err(create_conflict_error(target))
}

/// Replaces the file at `path` if its content is `expected`, or creates it if `expected` is `None`. Preserves its mode.
pub fn replace_file(path: &Path, expected: Option<&[u8]>, content: &[u8]) -> Result<()> {
    let staging = StagingDirectory::create(get_parent(path))?;
    let staged = staging.path().join("new");
    stage_file(&staged, path, content)?;
    let is_unchanged = |old: &Path| has_content(old, expected.unwrap_or_default());
    let expected = if expected.is_some() { ExpectedContent::Matching(&is_unchanged) } else { ExpectedContent::Absent };
    replace_path(path, Some(&staged), &staging.path().join("old"), expected)
}

/// Writes `content` to the new file `staged`, with the mode of `target` if that exists.
pub fn stage_file(staged: &Path, target: &Path, content: &[u8]) -> Result<()> {
    write_with_mode(&mut fs::File::create_new(staged)?.into(), target, content)
}

/// Returns whether `path` is a regular file whose bytes equal `content`.
pub fn has_content(path: &Path, content: &[u8]) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) && fs::read(path).is_ok_and(|old| old == content)
}

/// Replaces a file that only Kitbag writes, atomically and durably. Keeps its mode.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    write_and_rename(path, content, std::fs::File::sync_all)?;
    sync_directory(get_parent(path));
    Ok(())
}

/// Runs [`write_atomically`] without flushing, for caches and for batches that call [`sync_trees`] afterwards.
pub fn write_unsynced(path: &Path, content: &[u8]) -> Result<()> {
    write_and_rename(path, content, |_| Ok(()))
}

fn write_and_rename(path: &Path, content: &[u8], flush: fn(&std::fs::File) -> std::io::Result<()>) -> Result<()> {
    let (mut file, staged) = create_staging_file(get_parent(path))?;
    let result = write_with_mode(&mut file, path, content).and_then(|()| Ok(flush(&file)?));
    result.and_then(|()| rename_path(&staged, path)).inspect_err(|_| drop(fs::remove_file(&staged)))
}

/// The mode is set first, so that `content` is never more widely readable than `target` was.
fn write_with_mode(file: &mut std::fs::File, target: &Path, content: &[u8]) -> Result<()> {
    if let Some(metadata) = ignore_not_found(fs::metadata(target))? {
        file.set_permissions(metadata.permissions())?;
    }
    file.write_all(content)
        .map_err(|error| Error::from(error).with_context(format!("Failed to write {}", target.display())))
}

/// Returns whether `path` contains a `.git` at any depth. Content hashes ignore it, so callers check before replacing.
pub fn contains_repository(path: &Path) -> bool {
    walkdir::WalkDir::new(path).min_depth(1).into_iter().flatten().any(|entry| entry.file_name() == ".git")
}

pub(super) fn create_conflict_error(target: &Path) -> Error {
    let message = format!("{} was changed by another program, so it was not replaced", target.display());
    Error::new(ErrorCode::WouldOverwrite, message).with_hint("Try again.")
}

fn get_parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn restores_an_edit_made_between_the_check_and_the_swap() {
        for is_removal in [false, true] {
            let directory = tempfile::tempdir().unwrap();
            let [target, staged, displaced] = ["target", "staged", "displaced"].map(|name| directory.path().join(name));
            fs::write(&target, "old").unwrap();
            fs::write(&staged, "new").unwrap();
            let is_first_check = Cell::new(true);
            let check_then_edit = |path: &Path| {
                let is_unchanged = has_content(path, b"old");
                if is_first_check.replace(false) {
                    fs::write(&target, "edited").unwrap();
                }
                is_unchanged
            };
            let staged = (!is_removal).then_some(staged.as_path());
            let error =
                replace_path(&target, staged, &displaced, ExpectedContent::Matching(&check_then_edit)).unwrap_err();
            assert_eq!(error.code, ErrorCode::WouldOverwrite);
            assert_eq!(fs::read_to_string(&target).unwrap(), "edited");
        }
    }

    #[test]
    fn replaces_a_file_only_if_it_has_the_expected_content() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("file");
        replace_file(&path, None, b"first").unwrap();
        assert!(replace_file(&path, None, b"second").is_err());
        assert!(replace_file(&path, Some(b"other"), b"second").is_err());
        replace_file(&path, Some(b"first"), b"third").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"third");
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
    }

    #[test]
    fn removes_abandoned_staging_entries_and_keeps_locked_ones() {
        let directory = tempfile::tempdir().unwrap();
        let in_use = StagingDirectory::create(directory.path()).unwrap();
        let abandoned = [".kitbag-staging-1", ".kitbag-staging-2"].map(|name| directory.path().join(name));
        fs::create_dir_all(abandoned[0].join("new")).unwrap();
        fs::write(&abandoned[1], "partial").unwrap();
        write_atomically(&directory.path().join("file"), b"content").unwrap();
        assert!(in_use.path().exists() && abandoned.iter().all(|path| !path.exists()));
    }
}
