//! Applies the rules for a file to the symlinks that resolve to it.

use std::collections::HashSet;

use super::secret_files::{is_sample_file, is_secret_file};
use crate::skill::is_skill_file;
use crate::skill_directory::{FileKind, SkillDirectory, SkillFile, SymlinkMap};

/// Returns the path of each symlink with its resolved path.
pub(super) fn resolve_symlinks(files: &[SkillFile]) -> Vec<(String, String)> {
    let symlink_map = SymlinkMap::from_files(files);
    let symlinks = files.iter().filter(|file| file.kind == FileKind::Symlink);
    symlinks.filter_map(|file| Some((file.path.clone(), symlink_map.resolve_path(&file.path)?))).collect()
}

/// Returns the paths of the secret files, and of the targets of symlinks that have a secret file's name.
pub(super) fn list_secret_paths(directory: &SkillDirectory) -> HashSet<String> {
    let secret_files = directory.files().iter().filter(|file| is_secret_file(&file.path, &file.bytes));
    let targets = resolve_symlinks(directory.files()).into_iter().filter(|(path, target)| {
        let is_secret = directory.get(target).is_some_and(|file| is_secret_file(path, &file.bytes));
        is_secret && !is_sample_file(target) && !is_skill_file(target)
    });
    secret_files.map(|file| file.path.clone()).chain(targets.map(|(_, target)| target)).collect()
}

/// Returns the paths of the symlinks that resolve to a file or directory in `files`.
pub(super) fn list_valid_symlinks(files: &[SkillFile]) -> HashSet<String> {
    let mut paths = HashSet::from([""]);
    for SkillFile { path, .. } in files {
        paths.extend(path.match_indices('/').map(|(end, _)| &path[..end]).chain([path.as_str()]));
    }
    resolve_symlinks(files)
        .into_iter()
        .filter(|(_, target)| paths.contains(target.as_str()))
        .map(|(path, _)| path)
        .collect()
}
