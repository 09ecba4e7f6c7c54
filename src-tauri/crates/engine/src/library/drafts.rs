//! Unsaved editor text. Drafts persist across restarts and are never part of a prompt.

use std::path::Path;

use kitbag_domain::edit::decode_if_text;
use kitbag_domain::merge::TextMerge;
use kitbag_domain::skill_directory::check_path;
use kitbag_domain::text::compute_sha256_hex;
use kitbag_platform::files::read_limited_bytes;
use kitbag_platform::{Error, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{EditorFile, InstalledName, Library};
use crate::store::drafts;

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct SkillDraft {
    pub name: String,
    pub path: String,
    pub text: String,
    /// The digest of the file when editing began, or `None` for a new file.
    pub version: Option<String>,
}

#[derive(Debug, Deserialize, TS)]
pub struct SkillPath {
    pub name: String,
    /// A path relative to the skill directory, and confined to it.
    pub path: String,
}

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct MergeDraft {
    pub draft: SkillDraft,
    /// A later draft of the same file, to merge with instead of the file's content.
    pub newer_draft: Option<SkillDraft>,
}

/// A draft merged with the current content of its file.
#[derive(Debug, Serialize, TS)]
pub struct DraftMerge {
    /// The version of the file on which the merged text is based. `None` if the file was deleted.
    pub version: Option<String>,
    pub text_merge: TextMerge,
}

impl Library {
    /// Stores the draft and, on the first call for its `version`, the text from which it was edited.
    pub fn save_draft(&self, SkillDraft { name, path, text, version }: SkillDraft) -> Result<()> {
        let new_base = match &version {
            Some(version) if !self.database.with_connection(|sql| drafts::has_base(sql, version))? => {
                self.find_installed_directory(&name).ok().and_then(|root| read_text_at_version(&root, &path, version))
            }
            _ => None,
        };
        self.database.with_transaction(|sql| {
            drafts::upsert_draft(sql, &name, &path, &text, version.as_deref())?;
            version.zip(new_base).map_or(Ok(()), |(version, base)| drafts::upsert_base(sql, &version, &base))
        })
    }

    /// Merges `draft` with the current content of its file, and writes nothing. If the text of `draft.version` is
    /// unavailable, every difference is a conflict.
    pub fn merge_draft(&self, MergeDraft { draft, newer_draft }: MergeDraft) -> Result<DraftMerge> {
        let SkillDraft { name, path, text, .. } = &draft;
        let file = match newer_draft {
            Some(SkillDraft { text, version, .. }) => EditorFile { text: Some(text), version },
            None => self.open_skill_file(SkillPath { name: name.clone(), path: path.clone() })?,
        };
        let current_text = file.text.ok_or_else(|| {
            Error::invalid(format!("Cannot merge the draft of {path}: the file is no longer text, or is too large"))
        })?;
        let text_merge = if file.version.is_none() && current_text.is_empty() {
            TextMerge::new(path, [text.as_str(); 3])
        } else {
            TextMerge::new(path, [&self.find_draft_base(&draft)?.unwrap_or_default(), text, &current_text])
        };
        Ok(DraftMerge { version: file.version, text_merge })
    }

    fn find_draft_base(&self, SkillDraft { name, path, version, .. }: &SkillDraft) -> Result<Option<String>> {
        let Some(version) = version else { return Ok(None) };
        if let Some(text) = self.database.with_connection(|sql| drafts::find_base(sql, version))? {
            return Ok(Some(text));
        }
        // The file changed before the draft was first stored, or the draft predates `draft_bases`.
        let archived = self.list_versions(InstalledName { name: name.clone() })?;
        Ok(archived.iter().find_map(|archived| read_text_at_version(Path::new(&archived.dir), path, version)))
    }

    pub fn discard_draft(&self, SkillPath { name, path }: SkillPath) -> Result<()> {
        self.database.with_transaction(|sql| drafts::delete_draft(sql, &name, &path))
    }

    pub fn list_drafts(&self, InstalledName { name }: InstalledName) -> Result<Vec<SkillDraft>> {
        let rows = self.database.with_connection(|sql| drafts::load_drafts(sql, &name))?;
        Ok(rows
            .into_iter()
            .map(|(path, text, version)| SkillDraft { name: name.clone(), path, text, version })
            .collect())
    }
}

/// Returns the text of `path` in `directory` if its digest is `version`.
fn read_text_at_version(directory: &Path, path: &str, version: &str) -> Option<String> {
    check_path(path).ok()?;
    decode_if_text(
        &read_limited_bytes(&directory.join(path)).ok().filter(|bytes| compute_sha256_hex(bytes) == version)?,
    )
}
