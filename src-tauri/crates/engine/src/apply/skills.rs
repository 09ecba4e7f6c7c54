//! Plans the writes to a target's skill directories.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use kitbag_domain::tools::{CopyDecision, DirectoryHash, ExistingPath, decide_copy};
use kitbag_platform::files::{contains_repository, get_file_name, read_skill_directory};
use rayon::prelude::*;

use super::desired_state::{DesiredState, SkillCopy};
use super::manifest::ManagedHashes;
use super::plan::{ApplyAction, ApplyPart, FileOperation, PlanBuilder};

pub(super) fn plan_skill_directories(builder: &mut PlanBuilder, desired: &DesiredState) {
    let mut recorded = BTreeMap::new();
    for (path, hashes) in &builder.old.skills {
        // A parent directory may have become a symlink since the record was made.
        match builder.resolve_path(&path.with_file_name("")) {
            Some(parent) if !desired.frozen_skills.contains(path) => {
                recorded.insert(parent.join(get_file_name(path)), hashes)
            }
            _ => builder.new.skills.insert(path.clone(), hashes.clone()).and(None),
        };
    }
    let paths: BTreeSet<_> = recorded.keys().chain(desired.skills.keys()).collect();
    for (path, existing) in paths.into_par_iter().map(|path| (path, inspect_path(path))).collect::<Vec<_>>() {
        let (copy, hashes) = (desired.skills.get(path), recorded.get(path).copied());
        let desired_hashes = copy.map(|copy| (&copy.hash, copy.original.as_str()));
        let (action, expected) = match decide_copy(existing, hashes, desired_hashes) {
            CopyDecision::UpToDate => (None, None),
            CopyDecision::Create => (Some(ApplyAction::Add), None),
            CopyDecision::Replace(hash) => (Some(ApplyAction::Update), Some(hash)),
            CopyDecision::Remove(hash) => (Some(ApplyAction::Remove), Some(hash)),
            CopyDecision::UseOriginal => continue,
            CopyDecision::Blocked(reason) => {
                builder.record_obstacle(path, reason, copy.is_some(), copy.map(|copy| copy.name.as_str()));
                retain_record(builder, path, hashes, copy.is_some());
                continue;
            }
        };
        builder.new.skills.extend(copy.map(|copy| (path.clone(), copy.hash.to_record())));
        if let Some(action) = action {
            let content = copy.map(|copy| copy.folder.clone());
            builder.add_write(
                action,
                ApplyPart::Skill,
                FileOperation::Directory { path: path.clone(), expected, content },
            );
        }
    }
}

/// Retains the record of an edited copy while its directory is in use, so that reverting the edit resumes updates.
fn retain_record(builder: &mut PlanBuilder, path: &Path, hashes: Option<&ManagedHashes>, is_desired: bool) {
    let mut directories =
        builder.old.applications.iter().filter_map(|one| builder.target.resolve_path(&one.folder).ok());
    if let Some(hashes) = hashes
        && directories.any(|directory| path.parent() == Some(&directory))
    {
        builder.new.skills.insert(path.to_owned(), hashes.clone());
        builder.new.optional_paths.extend((!is_desired).then(|| path.to_owned()));
    }
}

pub(super) fn is_copy(path: &Path, copy: &SkillCopy) -> bool {
    inspect_directory(path).is_some_and(|hash| hash.content == copy.hash.content)
}

/// Returns the hash of `path` if it is a readable directory, not a symlink, and contains no repository.
pub(super) fn inspect_directory(path: &Path) -> Option<DirectoryHash> {
    if let ExistingPath::Other(hash) = inspect_path(path) { hash } else { None }
}

fn inspect_path(path: &Path) -> ExistingPath {
    let compute_hash = || Some(DirectoryHash::from_directory(&read_skill_directory(path).ok()?));
    match path.symlink_metadata() {
        Err(_) => ExistingPath::Nothing,
        Ok(metadata) if metadata.is_symlink() => ExistingPath::Symlink(compute_hash()),
        Ok(_) if contains_repository(path) => ExistingPath::Other(None),
        Ok(_) => ExistingPath::Other(compute_hash()),
    }
}
