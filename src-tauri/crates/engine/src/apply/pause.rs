//! Detects the conditions that pause a target until the next apply.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fs_err as fs;
use kitbag_domain::text::{compute_sha256_hex, decode_text};
use kitbag_domain::tools::{self, block, mcp_json};
use kitbag_platform::Result;
use kitbag_platform::files::{exists_no_follow, read_inode};

use super::Applier;
use super::manifest::{AppliedItem, ApplyManifest};
use super::skills::inspect_directory;
use super::target::{ApplyTarget, canonicalize_prefix};

impl Applier {
    /// The reason why the target is paused now, whether or not a reconciliation has recorded it.
    pub(super) fn find_pause_reason(&self, target: &ApplyTarget, manifest: &ApplyManifest) -> Option<String> {
        self.find_blocking_reason(target, manifest).or_else(|| find_absent_files(target, manifest, None))
    }

    /// Returns a pause reason that is detectable without a plan.
    pub(super) fn find_blocking_reason(&self, target: &ApplyTarget, manifest: &ApplyManifest) -> Option<String> {
        if self.is_from_another_home(manifest) {
            return Some("it was applied from another home directory, which was then copied or moved here".to_owned());
        }
        let missing_project = target.project.as_ref().filter(|project| !project.is_dir());
        missing_project
            .map(|project| format!("the directory {} is missing", project.display()))
            .or(manifest.paused.clone())
    }

    /// Identifies this installation in the manifests that it writes.
    pub(super) fn compute_home_id(&self) -> String {
        let [root, user] =
            [&self.home.root, &self.home.user_directory].map(|path| canonicalize_prefix(path).unwrap_or(path.clone()));
        compute_sha256_hex(format!("{}\0{}", root.display(), user.display()))
    }

    fn is_from_another_home(&self, manifest: &ApplyManifest) -> bool {
        match &manifest.home_id {
            Some(home_id) => *home_id != self.compute_home_id(),
            // Format version 1 has no `home_id`, so compare the paths of the user's target instead.
            None => self.list_manifests().unwrap_or_default().get("").is_some_and(|user_manifest| {
                let mut items = user_manifest.applications.iter();
                user_manifest.home_id.is_none()
                    && items.any(|item| self.is_in_other_home(item, &self.create_target("")))
            }),
        }
    }

    fn is_in_other_home(&self, item: &AppliedItem, target: &ApplyTarget) -> bool {
        let current = tools::find_tool(&item.tool).and_then(|tool| self.resolve_skills_directory(tool, target).ok());
        !item.folder.starts_with(&self.home.user_directory) && current.as_ref() != Some(&item.folder)
    }

    /// For the user's target in a copied or moved home, points the manifest at this home's own tool directories.
    pub(super) fn relocate_manifest(&self, target: &ApplyTarget, manifest: ApplyManifest) -> Result<ApplyManifest> {
        if target.project.is_some() || !self.is_from_another_home(&manifest) {
            return Ok(manifest);
        }
        let (mut applications, mut new_paths) = (Vec::new(), BTreeMap::new());
        for old in manifest.applications {
            let Some(tool) = tools::find_tool(&old.tool) else { continue };
            let AppliedItem { folder, instructions, .. } = self.create_item(tool, &old.subject, target)?;
            let pairs = old.instructions.iter().zip(&instructions).chain([(&old.folder, &folder)]);
            new_paths.extend(
                pairs.filter_map(|(old, new)| Some((canonicalize_prefix(old).ok()?, canonicalize_prefix(new).ok()?))),
            );
            applications.push(AppliedItem { folder, instructions, ..old });
        }
        let relocate = |path: PathBuf| {
            let relocate_child = || Some(new_paths.get(path.parent()?)?.join(path.file_name()?));
            new_paths.get(&path).cloned().or_else(relocate_child)
        };
        Ok(ApplyManifest {
            applications,
            skills: manifest.skills.into_iter().filter_map(|(path, hashes)| Some((relocate(path)?, hashes))).collect(),
            blocks: manifest.blocks.into_iter().filter_map(|(path, block)| Some((relocate(path)?, block))).collect(),
            home_id: Some(self.compute_home_id()),
            paused: manifest.paused,
            ..ApplyManifest::default()
        })
    }
}

/// Describes the recorded files that are not in place. `None` means that the target may be written to.
///
/// An absent file that `desired` no longer lists is ignored while others are present: a teammate's commit removed it.
pub(super) fn find_absent_files(
    target: &ApplyTarget,
    manifest: &ApplyManifest,
    desired: Option<&ApplyManifest>,
) -> Option<String> {
    let is_plan_blocked = desired.is_none_or(|desired| !desired.held_back.is_empty());
    let desired = desired.unwrap_or(manifest);
    let skills = manifest.skills.keys().map(|path| (path, exists_no_follow(path), desired.skills.contains_key(path)));
    let blocks = manifest.blocks.keys().map(|path| (path, has_block(path), desired.blocks.contains_key(path)));
    let servers = manifest.servers.iter().flat_map(|(path, record)| {
        let is_desired = |key| desired.servers.get(path).is_some_and(|record| record.keys.contains_key(key));
        record.keys.keys().map(move |key| (path, has_server(path, key), is_desired(key)))
    });
    let records = skills.chain(blocks).chain(servers).filter(|(path, ..)| !manifest.optional_paths.contains(*path));
    let (present, mut absent): (Vec<_>, Vec<_>) = records.partition(|(_, is_present, _)| *is_present);
    absent.retain(|(_, _, is_desired)| *is_desired || present.is_empty());
    if let Some((path, ..)) = absent.first() {
        return Some(format!("what Kitbag wrote to {} is no longer there", target.format_path(path)));
    }
    // In another checkout, a file that is neither as recorded nor as desired belongs to that checkout.
    let is_other_checkout = manifest.checkout_id.is_some() && manifest.checkout_id != compute_checkout_id(target);
    (is_other_checkout && (present.is_empty() || is_plan_blocked && !matches_records(manifest)))
        .then(|| "the project is on another branch or was replaced".to_owned())
}

fn matches_records(manifest: &ApplyManifest) -> bool {
    let is_required = |path: &PathBuf| !manifest.optional_paths.contains(path);
    let mut skills = manifest.skills.iter().filter(|(path, _)| is_required(path));
    let mut blocks = manifest.blocks.iter().filter(|(path, _)| is_required(path));
    skills.all(|(path, hashes)| inspect_directory(path).is_some_and(|hash| hash.is_recorded_in(hashes)))
        && blocks.all(|(path, record)| {
            check_file_content(path, |bytes| {
                block::find_blocks(bytes)
                    .into_iter()
                    .any(|range| record.hashes.contains(&block::hash_block(&bytes[range])))
            })
        })
}

/// Identifies the project's directory and git branch.
pub(super) fn compute_checkout_id(target: &ApplyTarget) -> Option<String> {
    let project = target.project.as_ref()?;
    let head = project.ancestors().find_map(|directory| {
        let git_path = directory.join(".git");
        // In a worktree or a submodule, `.git` is a file that names the real directory.
        let pointer = fs::read_to_string(&git_path).ok();
        let linked = pointer.as_deref().and_then(|text| text.strip_prefix("gitdir:"));
        fs::read(linked.map_or(git_path, |path| directory.join(path.trim())).join("HEAD")).ok()
    });
    let created_at = project.metadata().and_then(|metadata| metadata.created()).ok();
    Some(compute_sha256_hex(format!("{:?} {created_at:?} {head:?}", read_inode(project))))
}

/// Returns whether the file at `path` satisfies `predicate`, or is unreadable, which planning then reports.
fn check_file_content(path: &Path, predicate: impl FnOnce(&[u8]) -> bool) -> bool {
    path.is_file() && fs::read(path).map_or(true, |bytes| predicate(&bytes))
}

fn has_block(path: &Path) -> bool {
    check_file_content(path, |bytes| !block::find_blocks(bytes).is_empty())
}

fn has_server(path: &Path, key: &str) -> bool {
    check_file_content(path, |bytes| {
        let text = decode_text(bytes).0;
        !mcp_json::is_blank(&text) && mcp_json::parse_servers(&text).is_none_or(|servers| servers.contains_key(key))
    })
}
