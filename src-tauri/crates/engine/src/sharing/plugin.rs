//! Exports an assistant as a Claude Code plugin.

use std::path::Path;

use fs_err as fs;
use kitbag_domain::redaction::Redactor;
use kitbag_domain::sharing::plugin::{ExportedPlugin, ROOT_ENTRIES};
use kitbag_domain::skill_directory::SkillDirectory;
use kitbag_domain::text::{compute_sha256_hex, decode_text};
use kitbag_platform::files::{
    ExpectedContent, StagingDirectory, contains_repository, ignore_not_found, read_skill_directory, replace_file,
    replace_path, write_skill_directory,
};
use kitbag_platform::{Error, ErrorCode, Result};

use super::Sharing;

/// The file that lists the hash of each entry of the last export. Unlisted entries are never replaced.
const MANIFEST_FILE: &str = ".kitbag-export";

impl Sharing {
    /// Writes the plugin for `assistant` to `output_directory`, and returns its agent name.
    pub(super) fn export_plugin(
        &self,
        assistant: &str,
        output_directory: &Path,
        redactor: &mut Redactor,
    ) -> Result<String> {
        let loaded = self.assistants.load_assistant(self.assistants.find_assistant(assistant)?)?;
        let skills = loaded.stack.iter_active().map(|stacked| {
            let directory = self.read_library_skill(&stacked.name)?;
            self.require_approval(&stacked.name, &directory)?;
            Ok(self.to_exportable_skill(&stacked.name, directory, false, redactor)?.directory)
        });
        let skills = skills.collect::<Result<_>>()?;
        let plugin = ExportedPlugin::from_stack(
            &loaded.assistant.name,
            &loaded.stack,
            &loaded.list_resolutions(),
            skills,
            redactor,
        )?;
        replace_entries(&plugin.directory, output_directory)?;
        Ok(plugin.agent)
    }

    /// Fails with `NeedsApproval` if `directory`, the content of the skill `name`, has an unapproved capability.
    /// Claude Code runs a plugin without the review that an import shows.
    fn require_approval(&self, name: &str, directory: &SkillDirectory) -> Result<()> {
        let unapproved = self.library.find_unapproved_capabilities(name, directory)?;
        let mut labels: Vec<_> = unapproved.iter().map(|capability| capability.kind.get_label()).collect();
        labels.dedup();
        if labels.is_empty() {
            return Ok(());
        }
        let message = format!("Cannot export the plugin: the skill {name} needs approval ({})", labels.join(", "));
        Err(Error::new(ErrorCode::NeedsApproval, message)
            .with_hint(format!("Run `kitbag approve {name}`, or open the skill in the Library and choose Approve.")))
    }
}

fn replace_entries(plugin: &SkillDirectory, output_directory: &Path) -> Result<()> {
    let create_error = |path: &Path| {
        let message = format!("{} exists, and is not as an earlier export left it", path.display());
        Error::new(ErrorCode::WouldOverwrite, message).with_hint("Choose another folder, or move that away.")
    };
    if output_directory.exists() && !output_directory.is_dir() {
        return Err(create_error(output_directory));
    }
    let manifest_path = output_directory.join(MANIFEST_FILE);
    let old_manifest = ignore_not_found(fs::read(&manifest_path))?;
    let recorded_lines = decode_text(old_manifest.as_deref().unwrap_or_default()).0;
    let mut old_lines = Vec::new();
    for entry in ROOT_ENTRIES {
        let path = output_directory.join(entry);
        match compute_manifest_line(&path, entry) {
            Ok(line) if line.as_ref().is_none_or(|line| recorded_lines.contains(line)) => old_lines.push(line),
            Err(error) if error.code == ErrorCode::WouldOverwrite => return Err(error),
            _ => return Err(create_error(&path)),
        }
    }
    let staging = StagingDirectory::create(output_directory)?;
    let staged_directory = staging.path().join("new");
    write_skill_directory(&staged_directory, plugin)?;
    let new_lines = ROOT_ENTRIES.into_iter().map(|entry| compute_manifest_line(&staged_directory.join(entry), entry));
    let new_lines = new_lines.collect::<Result<Vec<_>>>()?;
    // The manifest lists both versions during the swaps, so that the next export can complete an interrupted one.
    let interim_manifest: String = old_lines.iter().chain(&new_lines).flatten().map(String::as_str).collect();
    replace_file(&manifest_path, old_manifest.as_deref(), interim_manifest.as_bytes())?;
    for ((entry, old_line), new_line) in ROOT_ENTRIES.into_iter().zip(&old_lines).zip(&new_lines) {
        let is_unchanged = |path: &Path| compute_manifest_line(path, entry).is_ok_and(|line| line == *old_line);
        let expected =
            if old_line.is_some() { ExpectedContent::Matching(&is_unchanged) } else { ExpectedContent::Absent };
        let staged = new_line.as_ref().map(|_| staged_directory.join(entry));
        replace_path(&output_directory.join(entry), staged.as_deref(), &staging.path().join(entry), expected)?;
    }
    let new_manifest: String = new_lines.into_iter().flatten().collect();
    replace_file(&manifest_path, Some(interim_manifest.as_bytes()), new_manifest.as_bytes())
}

/// Returns the manifest line for `path`, or `None` if `path` is absent. Fails for a directory that contains a git
/// repository, which its hash does not cover.
fn compute_manifest_line(path: &Path, entry: &str) -> Result<Option<String>> {
    let Some(metadata) = ignore_not_found(fs::symlink_metadata(path))? else { return Ok(None) };
    if contains_repository(path) {
        let message = format!("{} contains a git repository, which the export would delete", path.display());
        return Err(Error::new(ErrorCode::WouldOverwrite, message)
            .with_hint("Keep the repository at the top of the plugin's folder, or choose another folder."));
    }
    let hash = if metadata.is_dir() {
        read_skill_directory(path)?.compute_hash()
    } else {
        compute_sha256_hex(fs::read(path)?)
    };
    Ok(Some(format!("{hash} {entry}\n")))
}
