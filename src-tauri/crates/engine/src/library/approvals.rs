//! Tracks which capabilities of a library skill are approved: those in the `approvals` table, and those in the merge
//! base that an install stored (so a bulk install writes no rows). Apply, runs and plugin exports require all
//! of them.

use std::collections::{BTreeSet, HashSet};

use kitbag_domain::capabilities::{self, Capability, CapabilityKind};
use kitbag_domain::skill_directory::SkillDirectory;
use kitbag_domain::text::compute_sha256_hex;
use kitbag_platform::events::Topic;
use kitbag_platform::files::read_tracked_files;
use kitbag_platform::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{InstalledName, Library, Origin};
use crate::store::approvals::{insert_digests, load_digests};

/// A set of capability digests.
pub type Digests = BTreeSet<String>;

#[derive(Debug, Serialize, TS)]
pub struct PendingApproval {
    pub name: String,
    /// The unapproved capabilities. Empty if the skill may be applied and run.
    pub review: Vec<Capability>,
    /// The hash, with modes, of the reviewed files. Pass it to `approve_skill`.
    pub hash: String,
}

#[derive(Debug, Deserialize, TS)]
pub struct ApproveSkill {
    pub name: String,
    pub hash: String,
}

struct HashedCapability {
    capability: Capability,
    digest: String,
}

impl Library {
    pub fn get_pending_approval(&self, InstalledName { name }: InstalledName) -> Result<PendingApproval> {
        let directory = read_tracked_files(&self.find_installed_directory(&name)?)?;
        let review = self.find_unapproved_capabilities(&name, &directory)?;
        Ok(PendingApproval { name, review, hash: directory.compute_hash_with_modes() })
    }

    /// Approves every capability of the skill `name`. Fails if its files no longer have `hash`.
    pub fn approve_skill(&self, ApproveSkill { name, hash }: ApproveSkill) -> Result<()> {
        let lock = self.lock_library()?;
        let directory = read_tracked_files(&self.find_installed_directory(&name)?)?;
        if directory.compute_hash_with_modes() != hash {
            let message = format!("Cannot approve {name}: its files changed after the review");
            return Err(Error::new(ErrorCode::HashMismatch, message).with_hint("Review it again."));
        }
        self.approve_capabilities(&name, &directory)?;
        drop(lock);
        self.publish_skill_change([name.as_str()], &[Topic::Library]);
        Ok(())
    }

    /// Returns an empty list if `directory`, the content of the skill `name`, may be applied and run.
    pub(crate) fn find_unapproved_capabilities(
        &self,
        name: &str,
        directory: &SkillDirectory,
    ) -> Result<Vec<Capability>> {
        let unapproved = self.filter_unapproved(name, list_hashed_capabilities(directory))?;
        Ok(unapproved.into_iter().map(|capability| capability.capability).collect())
    }

    pub(crate) fn approve_capabilities(&self, name: &str, directory: &SkillDirectory) -> Result<()> {
        self.store_approvals(name, &list_digests(directory))
    }

    /// Approves only the capabilities that `after` adds to `before`. Call it before the files change.
    pub(crate) fn approve_added_capabilities(
        &self,
        name: &str,
        before: &SkillDirectory,
        after: &SkillDirectory,
    ) -> Result<()> {
        self.store_approvals(name, &self.list_added_digests(name, before, after)?)
    }

    /// Returns the digests of the capabilities that `after` adds to `before`, except modified unapproved ones.
    pub(super) fn list_added_digests(
        &self,
        name: &str,
        before: &SkillDirectory,
        after: &SkillDirectory,
    ) -> Result<Digests> {
        let (mut removed, mut added) = (list_hashed_capabilities(before), list_hashed_capabilities(after));
        let [old_digests, new_digests] = [&removed, &added].map(|capabilities| collect_digests(capabilities));
        removed.retain(|capability| !new_digests.contains(&capability.digest));
        added.retain(|capability| !old_digests.contains(&capability.digest));
        let unapproved = self.filter_unapproved(name, removed)?;
        let locations: HashSet<_> = unapproved.iter().map(|old| (old.capability.kind, &old.capability.path)).collect();
        added.retain(|new| !locations.contains(&(new.capability.kind, &new.capability.path)));
        Ok(collect_digests(&added))
    }

    /// Returns the digests that the install of `origin` approved, or none if its merge base is unreadable.
    pub(super) fn list_base_digests(&self, origin: Option<&Origin>) -> Digests {
        let installed = origin.filter(|origin| !origin.is_updated);
        installed
            .and_then(|origin| self.read_merge_base(origin).ok())
            .map(|base| list_digests(&base))
            .unwrap_or_default()
    }

    fn filter_unapproved(&self, name: &str, mut capabilities: Vec<HashedCapability>) -> Result<Vec<HashedCapability>> {
        if !capabilities.is_empty() {
            let mut approved = self.list_base_digests(self.find_origin(name)?.as_ref());
            approved.extend(self.database.with_connection(|sql| load_digests(sql, name))?);
            capabilities.retain(|capability| !approved.contains(&capability.digest));
        }
        Ok(capabilities)
    }

    fn store_approvals(&self, name: &str, digests: &Digests) -> Result<()> {
        if digests.is_empty() {
            Ok(())
        } else {
            self.database.with_transaction(|sql| insert_digests(sql, name, digests))
        }
    }
}

pub fn list_digests(directory: &SkillDirectory) -> Digests {
    collect_digests(&list_hashed_capabilities(directory))
}

fn collect_digests(capabilities: &[HashedCapability]) -> Digests {
    capabilities.iter().map(|capability| capability.digest.clone()).collect()
}

/// Returns the capabilities of `directory` that need approval, and each file that one of them could execute.
fn list_hashed_capabilities(directory: &SkillDirectory) -> Vec<HashedCapability> {
    let (mut listed, _) = capabilities::diff_capabilities(&SkillDirectory::default(), directory);
    let can_start_scripts = capabilities::can_start_scripts(&listed);
    listed.retain(|capability| {
        capability.kind.needs_approval() || can_start_scripts && capability.kind == CapabilityKind::Script
    });
    let to_capability = |mut capability: Capability| {
        let content_digest = if capability.kind == CapabilityKind::Script {
            capability.text.clone_from(&capability.path);
            compute_sha256_hex(capabilities::read_script_content(directory, &capability.path).unwrap_or_default())
        } else {
            compute_sha256_hex(&capability.text)
        };
        // The kind's JSON spelling is stable; its Rust name is not.
        let key = serde_json::json!([capability.kind, capability.path, content_digest]);
        HashedCapability { digest: compute_sha256_hex(key.to_string()), capability }
    };
    listed.into_iter().map(to_capability).collect()
}
