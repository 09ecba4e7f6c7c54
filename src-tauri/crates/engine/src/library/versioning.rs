//! Archives the version of a skill that an update, a restore or an edit replaces.

use kitbag_domain::skill_directory::SkillDirectory;
use kitbag_platform::Result;
use kitbag_platform::files::rename_path;

use super::archive::{self, ArchiveReason, ArchivedVersion};
use super::journal::JournalEntry;
use super::transaction::LibraryTransaction;
use super::{Origin, UpstreamStatus, objects};

/// Minor edits within this interval share one archived version.
const EDIT_SESSION_MILLISECONDS: i64 = 10 * 60 * 1000;

impl LibraryTransaction<'_> {
    /// Stages `merged` to replace `current`, with `upstream` as the new merge base, and approves what `merged` adds.
    /// Returns the journal entry and the id of the version that will contain `current`.
    pub fn stage_update(
        &self,
        origin: &Origin,
        revision: Option<String>,
        upstream: &SkillDirectory,
        current: &SkillDirectory,
        merged: &SkillDirectory,
    ) -> Result<(JournalEntry, String)> {
        let updated = Origin {
            revision,
            hash: upstream.compute_hash(),
            executables: Some(upstream.list_executables()),
            base: self.bases.add_base(upstream, 1)?,
            standing: UpstreamStatus::Current,
            is_updated: true,
            ..origin.clone()
        };
        let outdated = Origin { standing: UpstreamStatus::Outdated, ..origin.clone() };
        let old = ArchivedVersion::new(
            &origin.name,
            ArchiveReason::Updated,
            Some(outdated),
            self.library.clock.get_time_ms(),
        );
        let version_id = old.id.clone();
        let approvals = self.library.list_added_digests(&origin.name, current, merged)?;
        let entry = self.stage_replacement(Some(current), merged, Some(updated), old)?;
        Ok((entry.with_approvals(approvals), version_id))
    }

    /// Stages `replacement` for the skill that is archived as `old`, and retains the approvals of its merge base. If
    /// `current` is given, the entry fails unless the skill still has that content.
    pub fn stage_replacement(
        &self,
        current: Option<&SkillDirectory>,
        replacement: &SkillDirectory,
        origin: Option<Origin>,
        old: ArchivedVersion,
    ) -> Result<JournalEntry> {
        let staged = self.stage_directory(&old.name, replacement)?;
        let approvals = self.library.list_base_digests(old.origin.as_ref());
        let old = ArchivedVersion { replacement_hash: Some(replacement.compute_hash_with_modes()), ..old };
        Ok(JournalEntry::new_replace(&staged, current.map(SkillDirectory::compute_hash_with_modes), origin, old)
            .with_approvals(approvals))
    }

    /// Archives `before` and returns the version id. `after` is the result of a minor edit; consecutive minor edits
    /// share one version.
    pub fn archive_before_edit(
        &self,
        name: &str,
        before: &SkillDirectory,
        after: Option<&SkillDirectory>,
    ) -> Result<String> {
        let (home, now, edited_into) =
            (&self.library.home, self.library.clock.get_time_ms(), after.map(SkillDirectory::compute_hash));
        let is_same_session = |latest: &ArchivedVersion| {
            edited_into.is_some()
                && latest.edited_into == Some(before.compute_hash())
                && now - latest.kept_at < EDIT_SESSION_MILLISECONDS
        };
        if let Some(latest) = archive::list_entries_by_name(&archive::get_versions_root(home), name)?
            .into_iter()
            .next()
            .filter(is_same_session)
        {
            let version = ArchivedVersion { edited_into, ..latest };
            return version.write_metadata(home).map(|()| version.id);
        }
        let staged = self.stage_directory(name, before)?;
        let version = ArchivedVersion {
            edited_into,
            ..ArchivedVersion::new(name, ArchiveReason::Edited, self.library.find_origin(name)?, now)
        };
        version.write_metadata(home)?;
        rename_path(&staged, &version.get_files_directory(home))?;
        objects::deduplicate_files(home, &version.get_files_directory(home), 1);
        Ok(version.id)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use kitbag_domain::edit::NewSkill;
    use kitbag_platform::ErrorCode;
    use kitbag_platform::files::read_tracked_files;

    use super::*;
    use crate::api::fixture::Fixture;
    use crate::library::{InstalledName, RemoveSkills, SaveSkillFile, SkillDraft, SkillPath, build_skill_directory};

    #[test]
    fn preserves_an_edit_saved_after_staging() {
        let fixture = Fixture::new(&[]);
        let library = &fixture.library;
        let directory = std::path::PathBuf::from(library.create_skill(NewSkill::new_template("demo")).unwrap().dir);
        let (current, replacement) =
            (read_tracked_files(&directory).unwrap(), build_skill_directory(&NewSkill::new_template("other")).unwrap());
        let transaction = library.begin_transaction().unwrap();
        let entry = transaction.stage_replacement(
            Some(&current),
            &replacement,
            None,
            ArchivedVersion::new("demo", ArchiveReason::Updated, None, 0),
        );

        std::fs::write(directory.join("SKILL.md"), "Saved during staging").unwrap();
        assert_eq!(transaction.commit_entry(entry.unwrap()).unwrap_err().code, ErrorCode::WouldOverwrite);
        assert_eq!(std::fs::read_to_string(directory.join("SKILL.md")).unwrap(), "Saved during staging");
        assert!(library.list_versions(InstalledName { name: "demo".into() }).unwrap().is_empty());
    }

    #[test]
    fn shares_one_version_between_minor_edits_until_the_session_expires() {
        let fixture = Fixture::new(&[]);
        let library = &fixture.library;
        library.create_skill(NewSkill::new_template("demo")).unwrap();
        let edit_and_count_versions = |delay_milliseconds: i64| {
            fixture.advance_clock(Duration::from_millis(delay_milliseconds as u64));
            let (name, path) = ("demo".to_owned(), "SKILL.md".to_owned());
            let file = library.open_skill_file(SkillPath { name: name.clone(), path: path.clone() }).unwrap();
            let draft = SkillDraft { name: name.clone(), path, text: file.text.unwrap() + "x", version: file.version };
            library.save_skill_file(SaveSkillFile { draft, as_utf8: None }).unwrap();
            library.list_versions(InstalledName { name }).unwrap().len()
        };
        assert_eq!([0, EDIT_SESSION_MILLISECONDS - 1, 1].map(edit_and_count_versions), [1, 1, 2]);
    }

    #[test]
    fn lists_the_trash_by_descending_removal_time() {
        let fixture = Fixture::new(&[]);
        let (library, start_time) = (&fixture.library, fixture.library.clock.get_time_ms());
        for name in ["first", "second"] {
            library.create_skill(NewSkill::new_template(name)).unwrap();
            library.remove_skills(RemoveSkills { names: vec![name.into()], dry_run: None }).unwrap();
            fixture.advance_clock(Duration::from_millis(1));
        }
        let trash = library.list_trash().unwrap();
        let removals: Vec<_> = trash.iter().map(|entry| (entry.name.as_str(), entry.removed_at)).collect();
        assert_eq!(removals, [("second", start_time + 1), ("first", start_time)]);
    }
}
