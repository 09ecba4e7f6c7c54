//! Caches the metadata of each library skill, validated by file fingerprints.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use fs_err as fs;
use kitbag_domain::category;
use kitbag_domain::skill::SKILL_FILE;
use kitbag_domain::skill_directory::SkillDirectory;
use kitbag_domain::summary::SkillSummary;
use kitbag_domain::text::compute_sha256_hex;
use kitbag_platform::Result;
use kitbag_platform::files::{
    FileFingerprint, find_skill_file, ignore_not_found, read_cache, read_fingerprinted_files, read_skill, write_cache,
};
use kitbag_platform::home::Home;
use kitbag_platform::metadata_cache::FingerprintCutoff;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Increment the suffix when the fields of [`LibrarySkillMetadata`] change.
const CACHE_FORMAT: &str = "records-2";

#[derive(Serialize, Deserialize)]
pub struct LibrarySkillMetadata {
    pub name: String,
    /// The name of the `SKILL.md`, in its on-disk letter case.
    pub file: String,
    /// The directory hash.
    pub hash: String,
    pub executables: Vec<String>,
    /// The digest of the `SKILL.md` text.
    pub digest: String,
    pub summary: SkillSummary,
    /// The fingerprint of each path, or empty if any is too recent to be reliable.
    fingerprints: Vec<(String, FileFingerprint)>,
}

/// Returns the metadata of each skill, sorted by name. An entry of `previous` is revalidated only if `is_dirty`.
pub fn refresh_metadata(
    home: &Home,
    previous: Option<&[Arc<LibrarySkillMetadata>]>,
    is_dirty: impl Fn(&str) -> bool + Sync,
) -> Result<Vec<Arc<LibrarySkillMetadata>>> {
    let (skills, cache_path) = (home.get_skills_directory(), home.get_cache_directory().join("library"));
    let (names, cached) = rayon::join(
        || list_directory_names(&skills),
        || previous.is_none().then(|| read_cached_metadata(&cache_path)).flatten().unwrap_or_default(),
    );
    let (names, previous) = (names?, previous.unwrap_or(&cached));
    let has_changed = AtomicBool::new(names.len() != previous.len());
    let entries = names.into_par_iter().map(|name| {
        let existing =
            previous.binary_search_by(|metadata| metadata.name.cmp(&name)).ok().map(|index| &previous[index]);
        existing
            .filter(|metadata| !is_dirty(&name) || metadata.is_current(&skills.join(&name)))
            .cloned()
            .unwrap_or_else(|| {
                has_changed.store(true, Ordering::Relaxed);
                let directory = skills.join(&name);
                Arc::new(LibrarySkillMetadata::read_from_disk(name, &directory))
            })
    });
    let entries: Vec<_> = entries.collect();
    if has_changed.into_inner() {
        write_cache(&cache_path, &(CACHE_FORMAT, &entries))
            .unwrap_or_else(|error| log::warn!("could not write the library metadata cache: {error}"));
    }
    Ok(entries)
}

fn read_cached_metadata(cache_path: &Path) -> Option<Vec<Arc<LibrarySkillMetadata>>> {
    let (format, entries) = read_cache::<(String, _)>(cache_path)?;
    (format == CACHE_FORMAT).then_some(entries)
}

fn list_directory_names(skills: &Path) -> Result<Vec<String>> {
    let entries = ignore_not_found(fs::read_dir(skills))?.into_iter().flatten().flatten();
    let directories = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()));
    let mut names: Vec<_> = directories.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| !name.starts_with('.'));
    names.sort_unstable();
    Ok(names)
}

impl LibrarySkillMetadata {
    fn read_from_disk(name: String, root: &Path) -> Self {
        let cutoff = FingerprintCutoff::now();
        let (skill, directory, mut fingerprints) = match read_fingerprinted_files(root) {
            Ok((directory, fingerprints)) => (directory.parse_skill(&name), directory, fingerprints),
            Err(_) => (
                read_skill(&find_skill_file(root).unwrap_or(root.join(SKILL_FILE))),
                SkillDirectory::default(),
                Vec::new(),
            ),
        };
        if fingerprints.iter().any(|(_, fingerprint)| !cutoff.is_reliable(fingerprint)) {
            fingerprints.clear();
        }
        Self {
            file: directory.find_skill_file().unwrap_or(SKILL_FILE).to_owned(),
            hash: directory.compute_hash(),
            executables: directory.list_executables(),
            digest: compute_sha256_hex(&skill.text),
            summary: SkillSummary::from_skill(
                &skill,
                category::classify_library_skill(&skill),
                directory.files().iter().map(|file| file.path.as_str()),
            ),
            name,
            fingerprints,
        }
    }

    fn is_current(&self, root: &Path) -> bool {
        let is_unchanged = |(path, fingerprint): &(String, FileFingerprint)| {
            std::fs::symlink_metadata(root.join(path))
                .is_ok_and(|metadata| FileFingerprint::from_metadata(&metadata) == *fingerprint)
        };
        !self.fingerprints.is_empty() && self.fingerprints.iter().all(is_unchanged)
    }
}
