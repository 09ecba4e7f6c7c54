//! Generates the Markdown index of the skills in a directory.

use fs_err as fs;
use kitbag_domain::sharing::index::{INDEX_FILE, IndexRow, is_index, render_index};
use kitbag_domain::text::decode_text;
use kitbag_platform::files::ignore_not_found;
use kitbag_platform::{Error, Result};
use kitbag_sources::ScannedSkill;
use serde::Serialize;

use super::Sharing;

pub struct IndexDirectory {
    pub directory: String,
    /// If true, computes `IndexReport::stale` without writing the index.
    pub check_only: bool,
}

#[derive(Debug, Serialize)]
pub struct IndexReport {
    pub path: String,
    pub skills: usize,
    /// Whether the index was missing or outdated before the call.
    pub stale: bool,
}

impl Sharing {
    pub fn index_directory(
        &self,
        IndexDirectory { directory: raw_path, check_only: check }: IndexDirectory,
    ) -> Result<IndexReport> {
        let directory = self.home.resolve_path(&raw_path)?;
        if !directory.is_dir() {
            return Err(Error::not_found(format!("Cannot index {raw_path}: it is not a directory")));
        }
        let task = self.tasks.start_task(format!("link:{raw_path}"));
        let source = self.sources.resolve_source(&directory.display().to_string(), None, &task)?;
        let rows = source.scan_skills(&task, |ScannedSkill { path, skill, .. }| IndexRow::from_skill(path, &skill))?;
        let (skill_count, text, file) = (rows.len(), render_index(rows), directory.join(INDEX_FILE));
        let stale = ignore_not_found(fs::read(&file))?.is_none_or(|bytes| decode_text(&bytes).0 != text);
        if stale && !check {
            self.write_export_file(&file, text.as_bytes(), |bytes| is_index(&decode_text(bytes).0))?;
        }
        Ok(IndexReport { path: file.display().to_string(), skills: skill_count, stale })
    }
}
