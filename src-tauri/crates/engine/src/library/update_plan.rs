//! Merges, reviews and stages the update of one skill.

use std::collections::BTreeMap;

use kitbag_domain::capabilities;
use kitbag_domain::edit::{decode_if_text, encode_edited_text};
use kitbag_domain::merge::{self, MergedDirectory};
use kitbag_domain::skill::DiagnosticKind;
use kitbag_domain::skill_directory::SkillDirectory;
use kitbag_domain::text::compute_sha256_hex;
use kitbag_platform::files::read_tracked_files;
use kitbag_platform::{Error, ErrorCode, Result};

use super::installer::find_fatal_error;
use super::journal::JournalEntry;
use super::transaction::LibraryTransaction;
use super::upstream::{UpstreamChange, UpstreamSource};
use super::{Library, Origin, UpdateOutcome, UpdateSkills, UpdateStatus};

impl Library {
    /// Returns the outcome, and a journal entry if `transaction` is given and the update can proceed.
    pub(super) fn plan_update(
        &self,
        origin: &Origin,
        upstream: &UpstreamSource,
        request: &UpdateSkills,
        transaction: Option<&LibraryTransaction>,
    ) -> Result<(UpdateOutcome, Option<JournalEntry>)> {
        let name = &origin.name;
        let theirs = match upstream.compare_with_origin(origin)? {
            UpstreamChange::Unchanged => return Ok((UpdateOutcome::new(name, UpdateStatus::Current), None)),
            UpstreamChange::Deleted => return Ok((UpdateOutcome::new(name, UpdateStatus::Gone), None)),
            UpstreamChange::Changed(directory) => directory,
        };
        // An adopted skill has no known revision, so its merge base may already contain local edits.
        let is_adopted = origin.revision.is_none() && upstream.get_revision().is_some();
        let ours = read_tracked_files(&self.find_replaceable_directory(name)?)?;
        let (mut outcome, merged) = self.merge_update(origin, is_adopted, [&ours, &theirs], request)?;
        let Some(transaction) = transaction else { return Ok((UpdateOutcome { failure: None, ..outcome }, None)) };
        if outcome.failure.is_some() {
            return Ok((outcome, None));
        }
        let (entry, version_id) = transaction.stage_update(origin, upstream.get_revision(), &theirs, &ours, &merged)?;
        (outcome.status, outcome.earlier) = (UpdateStatus::Updated, Some(version_id));
        Ok((outcome, Some(entry)))
    }

    fn merge_update(
        &self,
        origin: &Origin,
        is_adopted: bool,
        [ours, theirs]: [&SkillDirectory; 2],
        request: &UpdateSkills,
    ) -> Result<(UpdateOutcome, SkillDirectory)> {
        let name = &origin.name;
        let is_edited = is_adopted || !origin.matches_directory(ours);
        let (base, base_error) = match self.read_merge_base(origin) {
            _ if is_adopted => (SkillDirectory::default(), None),
            Ok(base) => (base, None),
            Err(_) if !is_edited => (ours.clone(), None),
            Err(error) => (SkillDirectory::default(), Some(error)),
        };
        let fingerprint = compute_sha256_hex(format!(
            "{} {} {}",
            origin.hash,
            ours.compute_hash_with_modes(),
            theirs.compute_hash_with_modes()
        ));
        let choices = request.choices.as_ref().and_then(|choices| choices.get(&fingerprint));
        let choose_side = |index: usize| choices.and_then(|sides| sides.get(index)).copied().or(request.keep);
        let mut merged = merge::merge_directories([&base, ours, theirs], &choose_side)?;
        if let Some(texts) = request.resolved_texts.as_ref().and_then(|texts| texts.get(&fingerprint)) {
            merged.directory = apply_resolved_texts(&merged, texts)?;
        }
        if merged.is_resolved && !merged.conflicts.is_empty() {
            validate_frontmatter(name, &merged.directory, [ours, theirs])?;
        }
        let (review, needs_approval) = capabilities::diff_capabilities(ours, &merged.directory);
        let hash = merged.directory.compute_hash();
        let (status, failure) = if !merged.is_resolved {
            let cause = base_error.map(|error| format!(". Every difference is a conflict: {}", error.message));
            let message = format!(
                "The new version of {name} clashes with your edits, so nothing was changed{}",
                cause.unwrap_or_default()
            );
            let error = Error::new(ErrorCode::MergeClash, message);
            (UpdateStatus::Clashes, Some(error.with_hint("Choose which side to keep.")))
        } else if let Some(error) = find_fatal_error(&merged.directory.parse_skill(name)) {
            return Err(error.with_context("The merged version"));
        } else if needs_approval && !request.approval.as_ref().is_some_and(|approval| approval.includes_hash(&hash)) {
            let error =
                Error::new(ErrorCode::NeedsApproval, format!("The new version of {name} changes what it can run"));
            (UpdateStatus::NeedsApproval, Some(error.with_hint("Review the change, and approve it.")))
        } else {
            (UpdateStatus::Outdated, None)
        };
        let outcome = UpdateOutcome {
            merged: is_edited,
            clashes: merged.conflicts,
            text_merges: if request.include_text_merges == Some(true) { merged.text_merges } else { Vec::new() },
            fingerprint,
            review,
            hash,
            failure,
            ..UpdateOutcome::new(name, status)
        };
        Ok((outcome, merged.directory))
    }
}

/// Returns the merged directory with each of `texts`, by path, written in its file's encoding and line endings.
fn apply_resolved_texts(merged: &MergedDirectory, texts: &BTreeMap<String, String>) -> Result<SkillDirectory> {
    let mut files = merged.directory.files().to_vec();
    for (path, text) in texts {
        let is_conflicted = merged.text_merges.iter().any(|text_merge| text_merge.path == *path);
        let file = (files.iter_mut().find(|file| is_conflicted && file.path == *path))
            .ok_or_else(|| Error::invalid(format!("resolved_texts names {path}, which has no text conflict")))?;
        let text = decode_if_text(text.as_bytes())
            .ok_or_else(|| Error::invalid(format!("The merged {path} contains a NUL character, or is too large")))?;
        file.bytes = encode_edited_text(&file.bytes, &text);
    }
    Ok(SkillDirectory::new(files)?)
}

/// Rejects a `merged` directory with a kind of frontmatter error that neither of `sides` has.
fn validate_frontmatter(name: &str, merged: &SkillDirectory, sides: [&SkillDirectory; 2]) -> Result<()> {
    use DiagnosticKind::{BrokenYaml, DuplicateField, MissingField, NoFrontmatter, UnclosedFrontmatter};
    let existing: Vec<_> =
        sides.iter().flat_map(|side| side.parse_skill(name).diagnostics).map(|diagnostic| diagnostic.kind).collect();
    let introduced = merged.parse_skill(name).diagnostics.into_iter().find(|diagnostic| {
        matches!(diagnostic.kind, BrokenYaml | DuplicateField | MissingField | NoFrontmatter | UnclosedFrontmatter)
            && !existing.contains(&diagnostic.kind)
    });
    introduced
        .map_or(Ok(()), |diagnostic| Err(Error::invalid(format!("The merged SKILL.md is invalid at {diagnostic}"))))
}
