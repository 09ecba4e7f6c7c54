//! Commits a plan: stores the manifest, stages, swaps, and stores it again. Replanning completes an interrupted commit.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use fs_err as fs;
use kitbag_platform::files::{
    ExpectedContent, STAGING_PREFIX, StagingDirectory, get_file_name, has_content, remove_abandoned_entries,
    replace_with_synced, stage_file, sync_directory, sync_trees, write_skill_directory,
};
use kitbag_platform::{Error, Result};
use rayon::prelude::*;

use super::Applier;
use super::manifest::ApplyManifest;
use super::pause::compute_checkout_id;
use super::plan::{FileOperation, PlanBuilder};
use super::skills::inspect_directory;

enum CommitError {
    /// Staging failed, so no target file was modified.
    Staging(Error),
    Swapping(Error),
}

impl Applier {
    /// Executes the writes of `builder`. `stored` is the manifest in the database. The caller holds the lock.
    pub(super) fn commit_plan(&self, builder: &PlanBuilder, stored: &ApplyManifest) -> Result<()> {
        let (key, mut new) = (builder.target.get_key(), builder.new.clone());
        new.checkout_id = compute_checkout_id(builder.target);
        if builder.writes.is_empty() && new == *stored {
            return Ok(());
        }
        let parents = builder.writes.iter().flat_map(|write| write.get_path().ancestors().skip(1));
        new.folders.extend(parents.filter(|directory| !directory.exists()).map(Path::to_owned));
        let mut in_progress = new.merge_hashes(builder.old);
        let staging_parents = builder.writes.iter().map(|write| write.get_staging_parent(builder));
        in_progress.staging = staging_parents.map(|parent| parent.join(STAGING_PREFIX)).collect();
        in_progress.staging.extend(builder.old.staging.clone());
        let added_or_removed = builder.writes.iter().filter(|write| !write.is_directory_update());
        in_progress.optional_paths.extend(added_or_removed.map(|write| write.get_path().to_owned()));
        self.store_manifest(&key, &in_progress)?;

        let result = execute_writes(builder, &in_progress.staging);
        // Remove the deepest directories first, and skip non-empty ones.
        let is_unlinked =
            |directory: &&PathBuf| builder.target.resolve_path(directory).is_ok_and(|real| real == **directory);
        new.folders.iter().rev().filter(is_unlinked).for_each(|directory| drop(fs::remove_dir(directory)));
        new.folders.retain(|directory| directory.exists());
        match result {
            Ok(()) => self.store_manifest(&key, &new),
            Err(CommitError::Staging(error)) => self.store_manifest(&key, stored).and(Err(error)),
            Err(CommitError::Swapping(error)) => Err(error),
        }
    }
}

/// A write that fails its check does not stop the others; the first failure is returned.
fn execute_writes(builder: &PlanBuilder, staging_paths: &BTreeSet<PathBuf>) -> std::result::Result<(), CommitError> {
    let mut parents = staging_paths.iter().filter_map(|path| path.parent());
    parents.try_for_each(remove_abandoned_entries).map_err(CommitError::Staging)?;
    let (_directories, staged_paths) = stage_writes(builder).map_err(CommitError::Staging)?;
    let results: Vec<_> =
        builder.writes.iter().zip(&staged_paths).map(|(write, staged)| write.swap_content(staged)).collect();
    let parents: BTreeSet<_> = builder.writes.iter().filter_map(|write| write.get_path().parent()).collect();
    parents.into_iter().for_each(sync_directory);
    results.into_iter().collect::<Result<()>>().map_err(CommitError::Swapping)
}

/// Returns the staging directories, and the staged path of each write.
fn stage_writes<'a>(builder: &'a PlanBuilder) -> Result<(BTreeMap<&'a Path, StagingDirectory>, Vec<PathBuf>)> {
    let parents: BTreeSet<_> = builder.writes.iter().map(|write| write.get_staging_parent(builder)).collect();
    let directories = parents.into_iter().map(|parent| Ok((parent, StagingDirectory::create(parent)?)));
    let directories = directories.collect::<Result<BTreeMap<_, _>>>()?;
    let stage = |(index, write): (usize, &FileOperation)| {
        let staged = directories[write.get_staging_parent(builder)].path().join(index.to_string());
        write.stage_content(&staged).map(|()| staged)
    };
    let staged_paths = builder.writes.par_iter().enumerate().map(stage).collect::<Result<_>>()?;
    directories.values().try_for_each(|directory| sync_trees(&[directory.path()]))?;
    Ok((directories, staged_paths))
}

impl FileOperation {
    fn is_directory_update(&self) -> bool {
        matches!(self, Self::Directory { expected: Some(_), content: Some(_), .. })
    }

    /// A directory on the target's volume that no tool scans.
    fn get_staging_parent(&self, builder: &PlanBuilder) -> &Path {
        let parent = self.get_path().parent().unwrap_or(self.get_path());
        let is_scanned = matches!(self, Self::Directory { .. }) || get_file_name(parent) == "rules";
        parent.parent().filter(|above| is_scanned && builder.target.resolve_path(above).is_ok()).unwrap_or(parent)
    }

    fn stage_content(&self, staged: &Path) -> Result<()> {
        self.get_path().parent().map(fs::create_dir_all).transpose()?;
        match self {
            Self::Directory { content: Some(directory), .. } => write_skill_directory(staged, directory),
            Self::File { path, content: Some(bytes), .. } => stage_file(staged, path, bytes),
            _ => Ok(()),
        }
    }

    fn swap_content(&self, staged: &Path) -> Result<()> {
        let is_unchanged = |path: &Path| match self {
            Self::Directory { expected, .. } => inspect_directory(path) == *expected,
            Self::File { expected, .. } => has_content(path, expected.as_deref().unwrap_or_default()),
        };
        let (exists, has_new_content) = match self {
            Self::Directory { expected, content, .. } => (expected.is_some(), content.is_some()),
            Self::File { expected, content, .. } => (expected.is_some(), content.is_some()),
        };
        let expected = if exists { ExpectedContent::Matching(&is_unchanged) } else { ExpectedContent::Absent };
        replace_with_synced(self.get_path(), has_new_content.then_some(staged), &staged.with_extension("old"), expected)
    }
}
