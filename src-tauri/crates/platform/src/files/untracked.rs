//! User-created paths in a skill directory that belong to no version of the skill.

use std::path::Path;

use fs_err as fs;
use kitbag_domain::skill::is_skill_file;
use kitbag_domain::skill_directory::{FileKind, SkillFile, SymlinkMap};
use walkdir::WalkDir;

use super::to_slash_path;
use crate::Result;

/// Returns the `.git` entries, virtual environments and external symlinks below `root`, as relative paths.
pub fn list_untracked_paths(root: &Path) -> Result<Vec<String>> {
    let (mut paths, mut symlinks) = (Vec::new(), Vec::new());
    let mut entries = WalkDir::new(root).min_depth(1).into_iter();
    while let Some(entry) = entries.next() {
        let Ok(entry) = entry else { continue };
        let (path, is_directory) =
            (to_slash_path(entry.path().strip_prefix(root).unwrap_or(entry.path())), entry.file_type().is_dir());
        if entry.file_name() == ".git" || is_directory && is_virtualenv(entry.path()) {
            paths.push(path);
            if is_directory {
                entries.skip_current_dir();
            }
        } else if entry.path_is_symlink() {
            let bytes = to_slash_path(&fs::read_link(entry.path())?).into_bytes();
            symlinks.push(SkillFile { path, kind: FileKind::Symlink, bytes });
        }
    }
    let symlink_map = SymlinkMap::from_files(&symlinks);
    paths.extend(
        symlinks.into_iter().filter(|symlink| is_external_symlink(symlink, &symlink_map)).map(|symlink| symlink.path),
    );
    Ok(paths)
}

/// Returns whether `directory` is a Python virtual environment.
pub(super) fn is_virtualenv(directory: &Path) -> bool {
    directory.join("pyvenv.cfg").is_file()
}

/// Returns whether `file` is a symlink, other than `SKILL.md`, to outside the skill. Installation never creates one.
pub(super) fn is_external_symlink(file: &SkillFile, symlinks: &SymlinkMap) -> bool {
    file.kind == FileKind::Symlink && !is_skill_file(&file.path) && symlinks.resolve_path(&file.path).is_none()
}
