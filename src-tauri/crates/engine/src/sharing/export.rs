//! Writes exports, and never overwrites a file that is not an export.

use std::path::{Path, PathBuf, is_separator};

use fs_err as fs;
use kitbag_domain::limits::SHARED_FILE_BYTES;
use kitbag_domain::redaction::Replacement;
use kitbag_domain::sharing::{is_shared_assistant, make_shared_file_name};
use kitbag_domain::text::compute_sha256_hex;
use kitbag_platform::events::Topic;
use kitbag_platform::files::{
    get_file_name, ignore_not_found, remove_abandoned_entries, replace_file, write_atomically,
};
use kitbag_platform::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Sharing;
use super::archive::{create_zip, is_exported_zip};
use crate::redaction::describe_redactions;
use crate::store::sharing as store;

#[derive(Debug, Deserialize, TS)]
pub struct ExportRequest {
    /// The name of an assistant, or of a skill if `format` is `zip`.
    pub name: String,
    /// The output file or directory. A new path is a file if it has an extension. For a plugin, its root directory.
    pub out: String,
    pub format: ExportFormat,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ExportFormat {
    Kitbag,
    ClaudePlugin,
    Zip,
}

#[derive(Debug, Serialize, TS)]
pub struct ExportReport {
    pub path: String,
    /// The agent name in Claude Code, if `format` is `claude-plugin`.
    pub agent: Option<String>,
    /// Descriptions of the replaced values and omitted files.
    pub notes: Vec<String>,
    pub replacements: Vec<Replacement>,
}

impl Sharing {
    pub fn export_item(&self, ExportRequest { name, out, format }: ExportRequest) -> Result<ExportReport> {
        let (mut redactor, mut notes) = (self.redaction.create_export_redactor(), Vec::new());
        let (path, agent) = match format {
            ExportFormat::Kitbag => {
                let loaded = self.assistants.load_assistant(self.assistants.find_assistant(&name)?)?;
                let shared = self.build_shared_assistant(&loaded, &mut redactor)?;
                let text = shared.to_toml();
                SHARED_FILE_BYTES.check_amount(text.len())?;
                let file = self.resolve_output_file(&out, &make_shared_file_name(&loaded.assistant.name))?;
                notes.extend(self.write_export_file(&file, text.as_bytes(), is_shared_assistant)?);
                if !loaded.assistant.settings.folders.is_empty() {
                    notes.push("The extra folders were left out, as they are paths on this computer.".to_owned());
                }
                self.database.with_transaction(|sql| {
                    store::record_assistant_export(sql, &compute_sha256_hex(&text), &loaded.assistant.id)?;
                    shared
                        .skills
                        .iter()
                        .try_for_each(|skill| store::record_shared_skill(sql, &skill.name, &skill.name, &skill.hash))
                })?;
                self.events.publish_topics(&[Topic::Projects]);
                (file, None)
            }
            ExportFormat::ClaudePlugin => {
                let directory = self.home.resolve_path(&out)?;
                let agent = self.export_plugin(&name, &directory, &mut redactor)?;
                (directory, Some(agent))
            }
            ExportFormat::Zip => {
                let zip = create_zip(&name, &self.read_exportable_skill(&name, false, &mut redactor)?.directory)?;
                let file = self.resolve_output_file(&out, &format!("{name}.zip"))?;
                notes.extend(self.write_export_file(&file, &zip, is_exported_zip)?);
                (file, None)
            }
        };
        notes.extend(describe_redactions(&redactor));
        let replacements = redactor.replacements().to_vec();
        Ok(ExportReport { path: path.display().to_string(), agent, notes, replacements })
    }

    /// Writes `bytes` to `file`. Content that this installation did not export must satisfy `is_export_format`; it is
    /// then backed up, and the returned note contains the backup path.
    pub(super) fn write_export_file(
        &self,
        file: &Path,
        bytes: &[u8],
        is_export_format: fn(&[u8]) -> bool,
    ) -> Result<Option<String>> {
        let create_error = || {
            Error::new(ErrorCode::WouldOverwrite, format!("{} exists, and Kitbag did not write it", file.display()))
                .with_hint("Choose another path, or move that file away.")
        };
        let (target, existing) = match ignore_not_found(fs::metadata(file))? {
            None => (file.to_owned(), None),
            Some(metadata) if metadata.is_file() && SHARED_FILE_BYTES.check_amount(metadata.len()).is_ok() => {
                (fs::canonicalize(file)?, Some(fs::read(file)?))
            }
            Some(_) => return Err(create_error()),
        };
        let old_bytes = existing.as_deref().unwrap_or_default();
        let (hash, mut note) = (compute_sha256_hex(old_bytes), None);
        if !(old_bytes.is_empty()
            || old_bytes == bytes
            || self.database.with_connection(|sql| store::is_file_exported(sql, &hash))?)
        {
            if !is_export_format(old_bytes) {
                return Err(create_error());
            }
            let backup_path = self.home.get_versions_directory().join("exports").join(format!(
                "{}-{}",
                &hash[..12],
                get_file_name(file)
            ));
            write_atomically(&backup_path, old_bytes)?;
            note = Some(format!(
                "The file had changes from elsewhere. That version is kept as {}.",
                backup_path.display()
            ));
        }
        if old_bytes == bytes {
            remove_abandoned_entries(target.parent().unwrap_or(&target))?;
        } else {
            replace_file(&target, existing.as_deref(), bytes)?;
        }
        self.database.with_transaction(|sql| store::record_export(sql, &compute_sha256_hex(bytes)))?;
        Ok(note)
    }

    /// Returns `out` if it is an existing file or a new path with an extension, or else `out/default_name`.
    fn resolve_output_file(&self, out: &str, default_name: &str) -> Result<PathBuf> {
        let path = self.home.resolve_path(out)?;
        let is_file =
            !out.ends_with(is_separator) && if path.exists() { !path.is_dir() } else { path.extension().is_some() };
        Ok(if is_file { path } else { path.join(default_name) })
    }
}

#[cfg(test)]
mod tests {
    use super::{ExportFormat, ExportRequest};
    use crate::api::fixture::Fixture;
    use crate::assistants::CreateAssistant;

    #[test]
    fn treats_a_new_output_path_as_a_file_only_if_it_has_an_extension() {
        let engine = &Fixture::new(&[]).engine;
        let name = engine.create_assistant(CreateAssistant::default()).unwrap().name;
        for (path, is_file) in [("a/web.txt", true), ("b/web", false), ("v1.2/", false), ("v1.2", false)] {
            let request = ExportRequest { name: name.clone(), out: format!("~/{path}"), format: ExportFormat::Kitbag };
            engine.export_item(request).unwrap();
            let metadata = engine.home().user_directory.join(path).metadata().unwrap();
            assert_eq!(metadata.is_file(), is_file, "{path}");
        }
    }
}
