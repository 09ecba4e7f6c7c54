use std::path::{Path, PathBuf};

use fs_err as fs;
use kitbag_domain::limits::DIRECTORY_DEPTH;
use kitbag_domain::skill::{SKILL_FILE, is_skill_file};
use kitbag_domain::skill_directory::{SkillDirectory, SkillDirectoryError, SkillFile, join_path};
use kitbag_domain::source_spec::is_markdown;
use kitbag_domain::text::compute_sha256_hex;
use kitbag_platform::files::{
    FileFingerprint, find_skill_file, get_file_name, read_limited_bytes, read_portable_files,
};
use kitbag_platform::runtime::run_on_bulk_pool;
use kitbag_platform::{ErrorCode, Result};
use rayon::prelude::*;

use super::{IGNORED_DIRECTORIES, Tree, TreeListing};

/// A local directory.
pub struct DiskTree {
    root: PathBuf,
}

impl DiskTree {
    pub fn new(root: &Path) -> Result<Self> {
        Ok(Self { root: dunce::simplified(&fs::canonicalize(root)?).to_owned() })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    fn walk_directory(&self, directory: &str, mut is_in_skill: bool) -> Result<TreeListing> {
        DIRECTORY_DEPTH.check_amount(directory.split('/').count())?;
        let mut listing = TreeListing::default();
        let mut directories = Vec::new();
        let mut symlinks = Vec::new();
        for entry in fs::read_dir(self.root.join(directory))? {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            let name = name.to_string_lossy();
            let group = match kind {
                _ if IGNORED_DIRECTORIES.contains(&&*name) => continue,
                kind if kind.is_dir() => &mut directories,
                kind if kind.is_symlink() && !is_skill_file(&name) => &mut symlinks,
                _ => &mut listing.files,
            };
            group.push(join_path(directory, &name));
            listing.symlinks.extend(kind.is_symlink().then(|| join_path(directory, &name)));
            is_in_skill |= is_skill_file(&name);
        }
        // Only symlinks from outside a skill to a skill are followed, which prevents cycles.
        for symlink in symlinks {
            let targets_skill = !is_in_skill && find_skill_file(&self.root.join(&symlink)).is_some();
            if targets_skill { &mut directories } else { &mut listing.files }.push(symlink);
        }
        let children: Vec<_> = directories
            .into_par_iter()
            .map(|directory| (self.walk_directory(&directory, is_in_skill), directory))
            .collect();
        for (result, directory) in children {
            match result {
                Ok(child) => {
                    listing.files.extend(child.files);
                    listing.symlinks.extend(child.symlinks);
                    listing.unreadable.extend(child.unreadable);
                }
                Err(error) => listing.unreadable.push((directory, error)),
            }
        }
        Ok(listing)
    }

    /// If `directory` contains only symlinks and its `SKILL.md` targets Markdown inside the source, reads that target.
    fn read_mirror_target(&self, directory: &Path) -> Option<Result<SkillDirectory>> {
        let original = dunce::canonicalize(find_skill_file(directory)?).ok()?;
        let is_all_symlinks = fs::read_dir(directory).ok()?.flatten().all(|entry| entry.path().is_symlink());
        let name = get_file_name(&original);
        if !is_all_symlinks || !original.starts_with(&self.root) || !is_markdown(&name) {
            return None;
        }
        let read_single_file =
            || Ok(SkillDirectory::new(vec![SkillFile::new_regular(SKILL_FILE, read_limited_bytes(&original)?)])?);
        Some(if is_skill_file(&name) { read_portable_files(original.parent()?) } else { read_single_file() })
    }
}

impl Tree for DiskTree {
    fn list_files(&self) -> Result<TreeListing> {
        run_on_bulk_pool(|| self.walk_directory("", false))
    }

    fn compute_fingerprint(&self) -> Option<String> {
        let mut listing = self.list_files().ok().filter(|listing| listing.unreadable.is_empty())?;
        listing.files.sort_unstable();
        let read_fingerprint = |path: &String| {
            fs::metadata(self.root.join(path)).ok().map(|metadata| FileFingerprint::from_metadata(&metadata))
        };
        let fingerprints: Vec<_> = run_on_bulk_pool(|| listing.files.par_iter().map(read_fingerprint).collect());
        postcard::to_vec(&(&listing.files, fingerprints)).ok().map(compute_sha256_hex)
    }

    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        let file = self.root.join(path);
        if file.is_symlink() && !dunce::simplified(&fs::canonicalize(&file)?).starts_with(&self.root) {
            return Err(SkillDirectoryError::UnsafeSymlink(path.to_owned()).into());
        }
        Ok(read_limited_bytes(&file)?)
    }

    fn read_directory(&self, path: &str) -> Result<SkillDirectory> {
        let directory = self.root.join(path);
        match read_portable_files(&directory) {
            Err(error) if error.code == ErrorCode::UnsafePath => self.read_mirror_target(&directory).ok_or(error)?,
            result => result,
        }
    }
}
