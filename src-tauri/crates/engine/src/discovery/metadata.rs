//! Reads the metadata that a scan needs from a skill file.

use std::path::Path;
use std::sync::Arc;

use kitbag_domain::skill::{Diagnostic, OVERRIDES_FILE, Skill};
use kitbag_domain::text::compute_sha256_hex;
use kitbag_domain::tools::{CompatibilityIssue, find_compatibility_issues};
use kitbag_platform::files::{FileFingerprint, create_unreadable_skill, read_limited_bytes};
use kitbag_platform::metadata_cache::{FingerprintCutoff, MetadataCache};
use serde::{Deserialize, Serialize};

/// The metadata cache, validated by the fingerprints of the skill file and of its overrides file.
pub(super) type ScanCache = MetadataCache<ScanMetadata, (FileFingerprint, Option<FileFingerprint>)>;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ScanMetadata {
    pub name: String,
    pub local_name: String,
    pub description: String,
    /// The SHA-256 of the skill file's text.
    pub digest: String,
    pub problems: Vec<Diagnostic>,
    pub issues: Vec<CompatibilityIssue>,
    pub is_manual: bool,
}

impl ScanMetadata {
    pub fn new(skill: Skill, issues: Vec<CompatibilityIssue>) -> Self {
        Self {
            local_name: skill.to_local_name(),
            digest: compute_sha256_hex(&skill.text),
            is_manual: skill
                .get_field("disable-model-invocation")
                .is_some_and(|value| value == true || value == "true"),
            name: skill.name,
            description: skill.description,
            problems: skill.diagnostics,
            issues,
        }
    }

    pub fn is_usable(&self) -> bool {
        !self.problems.iter().any(|problem| problem.kind.is_fatal())
    }
}

/// Returns the metadata of `file`, from `cache` if it is unchanged. `name` is the directory name or a flat file's stem.
pub(super) fn read_metadata(
    cache: &ScanCache,
    file: &Path,
    fingerprint: FileFingerprint,
    name: &str,
    is_flat: bool,
) -> Arc<ScanMetadata> {
    let overrides = file.with_file_name(OVERRIDES_FILE);
    let overrides_fingerprint =
        (!is_flat).then(|| std::fs::metadata(&overrides).ok()).flatten().as_ref().map(FileFingerprint::from_metadata);
    let fingerprints = (fingerprint, overrides_fingerprint);
    if let Some(metadata) = cache.get(file, &fingerprints) {
        return metadata;
    }
    let cutoff = FingerprintCutoff::now();
    let bytes = match read_limited_bytes(file) {
        Ok(bytes) => bytes,
        Err(error) => return Arc::new(ScanMetadata::new(create_unreadable_skill(name, &error.into()), Vec::new())),
    };
    let skill =
        Skill::parse(name, &bytes, overrides_fingerprint.and_then(|_| read_limited_bytes(&overrides).ok()).as_deref());
    let issues = find_compatibility_issues(&bytes, &skill).into_iter().map(|(issue, _)| issue).collect();
    let is_reliable =
        overrides_fingerprint.iter().chain([&fingerprint]).all(|fingerprint| cutoff.is_reliable(fingerprint));
    let metadata = Arc::new(ScanMetadata::new(skill, issues));
    cache.insert(file, is_reliable.then_some(fingerprints), Arc::clone(&metadata));
    metadata
}
