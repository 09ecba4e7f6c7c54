//! Lints skills on disk and unsaved editor text.

use std::path::{Component, Path};

use kitbag_domain::edit::encode_edited_text;
use kitbag_domain::lint::{self, Fix, LintFinding, LintInput, LintLevel};
use kitbag_domain::skill::{OVERRIDES_FILE, Skill, is_skill_file};
use kitbag_domain::skill_directory::split_path;
use kitbag_domain::text::estimate_tokens;
use kitbag_platform::files::{get_file_name, read_limited_bytes};
use kitbag_platform::{Error, Result};
use kitbag_sources::tree::{DiskTree, Tree};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Library, SaveSkillFile, SkillDraft, SkillPath};

#[derive(Debug, Serialize)]
pub struct FileLintReport {
    pub path: String,
    pub findings: Vec<LintFinding>,
}

#[derive(Debug, Deserialize, TS)]
pub struct LintText {
    pub name: String,
    pub path: String,
    pub text: String,
}

#[derive(Debug, Serialize, TS)]
pub struct TextLintReport {
    /// Empty unless the file is a `SKILL.md`.
    pub findings: Vec<LintFinding>,
    /// The text without frontmatter, which the preview renders and `tokens` counts.
    pub body: String,
    pub tokens: usize,
}

#[derive(Debug, Deserialize, TS)]
pub struct FixText {
    pub name: String,
    pub text: String,
    pub fix: Fix,
}

impl Library {
    /// Lints `raw_path`: a file, a directory with any number of skills, or the name of a library skill.
    pub fn lint_path(&self, raw_path: &str) -> Result<Vec<FileLintReport>> {
        let path = self.home.resolve_path(raw_path)?;
        let build_not_found_error =
            |_| Error::not_found(format!("There is no file, folder or installed skill named {raw_path}"));
        let mut path = if path.exists() {
            path
        } else {
            self.find_installed_directory(raw_path).map_err(build_not_found_error)?
        };
        // The lint rules need the directory name, which a trailing `..` does not provide.
        if path.components().any(|component| component == Component::ParentDir) {
            path = dunce::canonicalize(path)?;
        }
        let (mut files, mut checked) = (vec![path.clone()], Vec::new());
        if path.is_dir() {
            let listing = DiskTree::new(&path)?.list_files()?;
            let skill_files = listing.files.iter().filter(|file| is_skill_file(split_path(file).1));
            files = skill_files.map(|file| path.join(file)).collect();
            checked.extend(
                listing
                    .unreadable
                    .into_iter()
                    .map(|(directory, error)| report_read_error(&path.join(directory), error)),
            );
        }
        checked.par_extend(files.par_iter().map(|file| match read_limited_bytes(file) {
            Ok(bytes) => FileLintReport { path: file.display().to_string(), findings: lint_file(file, &bytes) },
            Err(error) => report_read_error(file, error.into()),
        }));
        if checked.is_empty() {
            return Err(Error::not_found(format!("There is no SKILL.md in {raw_path}")));
        }
        checked.sort_by(|left, right| left.path.cmp(&right.path));
        Ok(checked)
    }

    /// Lints `text` in the encoding in which it would be saved to `path` of the skill `name`.
    pub fn lint_text(&self, LintText { name, path, text }: LintText) -> Result<TextLintReport> {
        if !is_skill_file(&path) {
            return Ok(TextLintReport { findings: Vec::new(), tokens: estimate_tokens(&text), body: text });
        }
        let file = self.find_installed_directory(&name)?.join(path);
        let bytes = encode_edited_text(&read_limited_bytes(&file).unwrap_or_default(), &text);
        let skill = Skill::parse(&name, &bytes, None);
        Ok(TextLintReport {
            findings: lint_file(&file, &bytes),
            body: skill.get_body().to_owned(),
            tokens: skill.estimate_tokens(),
        })
    }

    pub fn fix_text(&self, FixText { name, text, fix }: FixText) -> Result<String> {
        Ok(fix.apply_fix(&text, &name))
    }

    /// Applies every automatic fix to the library skill `name` in one save, and returns the fix count.
    pub fn fix_skill(&self, name: &str) -> Result<usize> {
        let path = get_file_name(&self.find_installed_skill_file(name)?);
        let file = self.open_skill_file(SkillPath { name: name.to_owned(), path: path.clone() })?;
        let (mut text, mut applied_fixes) = (file.text.unwrap_or_default(), Vec::new());
        loop {
            let checked = self.lint_text(LintText { name: name.to_owned(), path: path.clone(), text: text.clone() })?;
            let mut fixes = checked.findings.into_iter().filter_map(|finding| finding.fix);
            let Some(fix) = fixes.find(|fix| !applied_fixes.contains(fix)) else { break };
            text = fix.apply_fix(&text, name);
            applied_fixes.push(fix);
        }
        if !applied_fixes.is_empty() {
            let draft = SkillDraft { name: name.to_owned(), path, text, version: file.version };
            self.save_skill_file(SaveSkillFile { draft, as_utf8: Some(applied_fixes.contains(&Fix::SaveAsUtf8)) })?;
        }
        Ok(applied_fixes.len())
    }
}

fn lint_file(file: &Path, bytes: &[u8]) -> Vec<LintFinding> {
    let (file_name, directory) = (get_file_name(file), file.parent().unwrap_or(file));
    let is_directory_skill = is_skill_file(&file_name);
    let skill_path = if is_directory_skill { directory } else { &file.with_extension("") };
    let overrides = is_directory_skill.then(|| read_limited_bytes(&directory.join(OVERRIDES_FILE)).ok()).flatten();
    lint::lint_skill(&LintInput {
        directory_name: &get_file_name(skill_path),
        file_name: &file_name,
        is_symlink: file.is_symlink(),
        bytes,
        overrides: overrides.as_deref(),
        exists: &|path| directory.join(path).exists(),
    })
}

fn report_read_error(path: &Path, error: Error) -> FileLintReport {
    let finding = LintFinding { level: LintLevel::Error, line: 1, message: error.message, fix: None };
    FileLintReport { path: path.display().to_string(), findings: vec![finding] }
}
