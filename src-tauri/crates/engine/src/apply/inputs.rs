//! Computes the digest of a target's inputs, without reading the target.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use kitbag_domain::text::compute_sha256_hex;
use kitbag_platform::Result;
use kitbag_platform::files::{FileFingerprint, FileLock, exists_no_follow, list_fingerprints, read_portable_files};
use rayon::prelude::*;

use super::Applier;
use super::manifest::{AppliedSubject, ApplyManifest};
use super::operations::APPLY_LOCK;
use super::target::canonicalize_prefix;

impl Applier {
    /// A digest of the applied assistants and of the file metadata of their skills.
    pub(super) fn compute_input_digest(&self, manifest: &ApplyManifest) -> Result<String> {
        let subjects_stamp =
            self.home.get_subjects_path().metadata().ok().map(|metadata| FileFingerprint::from_metadata(&metadata));
        let mut inputs = format!("{} {} {subjects_stamp:?}", env!("CARGO_PKG_VERSION"), self.home.root.display());
        let mut skill_names = BTreeSet::new();
        let assistants = self.assistants.load_assistants()?;
        for subject in manifest.applications.iter().map(|item| &item.subject).collect::<BTreeSet<_>>() {
            match subject {
                AppliedSubject::Skill(name) => {
                    let _ = write!(inputs, "{name} {:?}", self.library.list_trashed_skill_times(name)?);
                    skill_names.insert(name.clone());
                }
                AppliedSubject::Assistant(id) => {
                    let Some(assistant) = assistants.iter().find(|assistant| assistant.id == *id) else { continue };
                    let (attachments, decisions) = self.database.with_connection(|sql| {
                        Ok((assistant.load_attachments(sql)?, assistant.list_decisions(sql)?))
                    })?;
                    inputs +=
                        &serde_json::to_string(&(&assistant.persona, &assistant.settings, &attachments, decisions))?;
                    skill_names.extend(attachments.into_iter().filter(|one| one.enabled).map(|one| one.name));
                }
            }
        }
        let list_skill_stamps = |name: &String| list_fingerprints(&self.home.get_skills_directory().join(name)).ok();
        inputs +=
            &compute_sha256_hex(postcard::to_vec(&skill_names.par_iter().map(list_skill_stamps).collect::<Vec<_>>())?);
        // An approval changes no file, so it is hashed separately.
        for name in &manifest.unapproved_skills {
            if let Ok(directory) = read_portable_files(&self.home.get_skills_directory().join(name))
                && self.library.find_unapproved_capabilities(name, &directory)?.is_empty()
            {
                inputs += name;
            }
        }
        Ok(compute_sha256_hex(inputs))
    }

    /// Returns each singly applied skill that left the library without a tracked trash entry, and its trash entry count.
    pub(crate) fn list_missing_skills(&self) -> Result<BTreeMap<String, usize>> {
        let items = self.list_manifests()?.into_values().flat_map(|manifest| manifest.applications);
        let mut missing = BTreeMap::new();
        for item in items.filter(|item| item.removed_at.is_none()) {
            if let AppliedSubject::Skill(name) = item.subject
                && !exists_no_follow(&self.home.get_skills_directory().join(&name))
            {
                missing.insert(name.clone(), self.library.list_trashed_skill_times(&name)?.len());
            }
        }
        Ok(missing)
    }

    /// Drops the targets of each skill in `missing` whose name a new skill has taken. Its applied copies stay on disk.
    pub(crate) fn release_reused_names(&self, missing: BTreeMap<String, usize>) -> Result<()> {
        for (name, trash_count) in missing {
            let is_restored = self.library.list_trashed_skill_times(&name)?.len() < trash_count;
            if is_restored || !exists_no_follow(&self.home.get_skills_directory().join(&name)) {
                continue;
            }
            let _lock = FileLock::acquire(&self.home, APPLY_LOCK)?;
            for (key, mut manifest) in self.list_manifests()? {
                for item in
                    manifest.applications.extract_if(.., |item| item.subject == AppliedSubject::Skill(name.clone()))
                {
                    manifest.skills.remove(&canonicalize_prefix(&item.folder)?.join(item.get_copy_name(&name)));
                }
                self.store_manifest(&key, &manifest)?;
            }
        }
        Ok(())
    }

    /// Links each directly applied skill to its trash entry, so that only a restore applies it again.
    pub(super) fn track_removed_skills(&self, manifest: &mut ApplyManifest) -> Result<()> {
        if !self.home.get_skills_directory().is_dir() {
            return Ok(());
        }
        for mut item in std::mem::take(&mut manifest.applications) {
            if let AppliedSubject::Skill(name) = &item.subject {
                let removal_times = self.library.list_trashed_skill_times(name)?;
                let is_installed = exists_no_follow(&self.home.get_skills_directory().join(name));
                item.removed_at = match item.removed_at.map(|time| removal_times.contains(&time)) {
                    None if is_installed => None,
                    None => removal_times.into_iter().filter(|time| *time >= item.applied_at).max(),
                    // Another skill has taken the name, or the trash entry was deleted or restored under another name.
                    Some(is_in_trash) if is_in_trash == is_installed => continue,
                    Some(is_in_trash) => item.removed_at.filter(|_| is_in_trash),
                };
            }
            manifest.applications.push(item);
        }
        Ok(())
    }
}
