//! Reads and writes single files of a library skill.

use std::path::{Path, PathBuf};

use fs_err as fs;
use kitbag_domain::edit::{decode_if_text, encode_edited_text, is_minor_edit, to_utf8_without_bom};
use kitbag_domain::limits::SKILL_FILE_BYTES;
use kitbag_domain::skill_directory::{
    FileKind, SkillDirectory, SkillDirectoryError, SkillFile, SymlinkMap, check_path,
};
use kitbag_domain::text::compute_sha256_hex;
use kitbag_platform::events::Topic;
use kitbag_platform::files::{
    ExpectedContent, exists_no_follow, has_content, ignore_not_found, read_limited_bytes, read_tracked_files,
    replace_path,
};
use kitbag_platform::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::transaction::get_staging_directory;
use super::{Library, SkillDraft, SkillPath};
use crate::store::drafts;

#[derive(Debug, Serialize, TS)]
pub struct EditorFile {
    /// The content with `\n` line endings, or `None` if the file is binary or too large to edit.
    pub text: Option<String>,
    /// The digest of the file's bytes, or `None` if it does not exist.
    pub version: Option<String>,
}

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct SaveSkillFile {
    /// The save fails unless the file's digest is still `draft.version`.
    pub draft: SkillDraft,
    /// If true, converts the file to UTF-8 without a byte order mark. Otherwise its encoding is preserved.
    pub as_utf8: Option<bool>,
}

#[derive(Debug, Deserialize, TS)]
pub struct RestoreSkillFile {
    pub name: String,
    pub path: String,
    /// The id of the archived version that contains the file, as returned by `delete_skill_file`.
    pub version_id: String,
}

impl Library {
    pub fn open_skill_file(&self, SkillPath { name, path }: SkillPath) -> Result<EditorFile> {
        let bytes = ignore_not_found(read_limited_bytes(&self.resolve_skill_path(&name, &path)?))?;
        Ok(EditorFile {
            text: decode_if_text(bytes.as_deref().unwrap_or_default()),
            version: bytes.map(compute_sha256_hex),
        })
    }

    /// Archives the current version and writes `draft`, preserving the bytes of unchanged lines.
    pub fn save_skill_file(&self, SaveSkillFile { draft, as_utf8 }: SaveSkillFile) -> Result<EditorFile> {
        let SkillDraft { name, path, text, version } = draft;
        let transaction = self.begin_transaction()?;
        let (root, directory) = (self.find_installed_directory(&name)?, self.read_skill_for_edit(&name, &path)?);
        let old = directory.read_file(&path);
        if version.is_none() {
            require_unused_path(&directory, &path)?;
        }
        if old.map(compute_sha256_hex) != version {
            let error = Error::new(ErrorCode::WouldOverwrite, format!("{path} was changed outside this editor"));
            return Err(error.with_hint("Merge your text with it, then save again."));
        }
        let bytes = match old {
            Some(old) if decode_if_text(old).is_none() => {
                return Err(Error::invalid(format!("Cannot save {path}: it is not a text file")));
            }
            Some(old) if as_utf8 != Some(true) => encode_edited_text(old, &text),
            Some(old) => to_utf8_without_bom(&encode_edited_text(old, &text)),
            None => text.as_bytes().to_vec(),
        };
        SKILL_FILE_BYTES.check_amount(bytes.len())?;
        let saved = EditorFile { text: decode_if_text(&bytes), version: Some(compute_sha256_hex(&bytes)) };
        if old != Some(&bytes) {
            let target = SymlinkMap::from_files(directory.files())
                .resolve_path(&path)
                .ok_or_else(|| SkillDirectoryError::UnsafeSymlink(path.clone()))?;
            let is_minor = is_minor_edit(old.unwrap_or_default(), &bytes);
            let (staged, file) = (transaction.stage_file(&bytes)?, root.join(&target));
            let edited = set_file_content(&directory, &target, bytes)?;
            transaction.archive_before_edit(&name, &directory, is_minor.then_some(&edited))?;
            self.approve_added_capabilities(&name, &directory, &edited)?;
            if let Some(metadata) = ignore_not_found(fs::metadata(&file))? {
                fs::set_permissions(&staged, metadata.permissions())?;
            }
            self.replace_skill_file(&file, Some(&staged), directory.get(&target))?;
        }
        drop(transaction);
        let result = self.database.with_transaction(|sql| drafts::delete_saved_draft(sql, &name, &path, &text));
        result.unwrap_or_else(|error| log::warn!("could not delete the saved draft of {name}/{path}: {error}"));
        self.publish_skill_change([name.as_str()], &[Topic::Library]);
        Ok(saved)
    }

    /// Deletes `path` from the skill `name`, and returns the id of the archived version that contains it.
    pub fn delete_skill_file(&self, SkillPath { name, path }: SkillPath) -> Result<String> {
        let transaction = self.begin_transaction()?;
        let (file, directory) = (self.resolve_skill_path(&name, &path)?, self.read_skill_for_edit(&name, &path)?);
        if directory.find_skill_file() == Some(path.as_str()) {
            return Err(Error::invalid(format!("Cannot delete {path}: a skill needs its SKILL.md"))
                .with_hint("Remove the whole skill instead."));
        }
        let deleted = find_file(&directory, &path)?;
        let version_id = transaction.archive_before_edit(&name, &directory, None)?;
        self.replace_skill_file(&file, None, Some(deleted))?;
        drop(transaction);
        self.publish_skill_change([name.as_str()], &[Topic::Library]);
        Ok(version_id)
    }

    /// Reverses `delete_skill_file`: recreates `path` with its bytes and mode, and changes no other file.
    pub fn restore_skill_file(&self, RestoreSkillFile { name, path, version_id }: RestoreSkillFile) -> Result<()> {
        let transaction = self.begin_transaction()?;
        let file = self.resolve_skill_path(&name, &path)?;
        require_unused_path(&self.read_skill_for_edit(&name, &path)?, &path)?;
        let archived = read_tracked_files(
            &self.find_archived_version(&name, Some(&version_id), false)?.get_files_directory(&self.home),
        )?;
        let staged =
            transaction.stage_directory(&name, &SkillDirectory::new(vec![find_file(&archived, &path)?.clone()])?)?;
        self.replace_skill_file(&file, Some(&staged.join(&path)), None)?;
        drop(transaction);
        self.publish_skill_change([name.as_str()], &[Topic::Library]);
        Ok(())
    }

    /// Replaces `file` with `staged`, or deletes it, provided that it still equals `expected` (`None`: absent).
    fn replace_skill_file(&self, file: &Path, staged: Option<&Path>, expected: Option<&SkillFile>) -> Result<()> {
        let displaced = get_staging_directory(&self.home).join(".displaced");
        let Some(expected) = expected else {
            file.parent().map(fs::create_dir_all).transpose()?;
            return replace_path(file, staged, &displaced, ExpectedContent::Absent);
        };
        let is_expected = |path: &Path| match expected.kind {
            FileKind::Symlink => path.is_symlink(),
            _ => has_content(path, &expected.bytes),
        };
        replace_path(file, staged, &displaced, ExpectedContent::Matching(&is_expected))
    }

    /// Reads the skill `name`. Fails if `path` exists but is untracked, because no archived version would contain it.
    fn read_skill_for_edit(&self, name: &str, path: &str) -> Result<SkillDirectory> {
        let (file, directory) =
            (self.resolve_skill_path(name, path)?, read_tracked_files(&self.find_installed_directory(name)?)?);
        if exists_no_follow(&file) && directory.get(path).is_none() && directory.read_file(path).is_none() {
            let error = Error::new(
                ErrorCode::WouldOverwrite,
                format!("Cannot edit {path}: it is not one of the skill's own files"),
            );
            return Err(error.with_hint("Change it outside Kitbag."));
        }
        Ok(directory)
    }

    fn resolve_skill_path(&self, name: &str, path: &str) -> Result<PathBuf> {
        check_path(path)?;
        let root = self.find_installed_directory(name)?;
        let file = root.join(path);
        let existing = file.ancestors().find_map(|path| path.canonicalize().ok());
        let canonical_root = fs::canonicalize(&root)?;
        if existing.is_some_and(|path| path.starts_with(canonical_root)) {
            Ok(file)
        } else {
            Err(SkillDirectoryError::UnsafeSymlink(path.to_owned()).into())
        }
    }
}

fn find_file<'a>(directory: &'a SkillDirectory, path: &str) -> Result<&'a SkillFile> {
    (directory.get(path).filter(|file| file.kind != FileKind::EmptyDirectory))
        .ok_or_else(|| Error::not_found(format!("The skill has no file at the path {path}")))
}

/// Rejects a `path` that exists, or that a case-insensitive file system would confuse with an existing one.
fn require_unused_path(directory: &SkillDirectory, path: &str) -> Result<()> {
    let collides = |file: &&SkillFile| {
        let first_difference = file.path.split('/').zip(path.split('/')).find(|(existing, new)| existing != new);
        match first_difference {
            Some((existing, new)) => existing.to_lowercase() == new.to_lowercase(),
            None => file.kind != FileKind::EmptyDirectory || file.path.len() >= path.len(),
        }
    };
    match directory.files().iter().find(collides) {
        Some(file) => {
            let message = format!("Cannot add {path}: there is already a file named {}", file.path);
            Err(Error::new(ErrorCode::WouldOverwrite, message))
        }
        None => Ok(()),
    }
}

/// Returns `directory` with the content of `path` set to `bytes`. An existing file retains its mode.
fn set_file_content(directory: &SkillDirectory, path: &str, bytes: Vec<u8>) -> Result<SkillDirectory> {
    let mut edited = SkillFile::new_regular(path, bytes);
    edited.kind = directory.get(path).map_or(edited.kind, |file| file.kind);
    let others =
        directory.files().iter().filter(|file| file.path != path && file.kind != FileKind::EmptyDirectory).cloned();
    Ok(SkillDirectory::new(others.chain([edited]).collect())?)
}
