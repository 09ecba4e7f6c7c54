//! Diffs between a library skill and its other versions.

use kitbag_domain::merge::{FileDiff, diff_directories};
use kitbag_platform::files::read_tracked_files;
use kitbag_platform::{Error, Result};
use serde::Deserialize;
use ts_rs::TS;

use super::Library;
use super::upstream::UpstreamChange;

#[derive(Debug, Deserialize, TS)]
pub struct DiffSkill {
    pub name: String,
    pub comparison: SkillComparison,
}

#[derive(Debug, Clone, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SkillComparison {
    /// From the merge base to the current files.
    Edits,
    /// From the merge base to the current upstream.
    Update,
    /// From the archived version with this id to the current files.
    Version(String),
}

impl Library {
    /// Returns the file diffs of `comparison`. `Edits` and `Update` are empty for a skill without an origin.
    pub fn diff_skill(&self, DiffSkill { name, comparison }: DiffSkill) -> Result<Vec<FileDiff>> {
        let directory = self.find_installed_directory(&name)?;
        if let SkillComparison::Version(id) = &comparison {
            let version = self.find_archived_version(&name, Some(id), false)?.get_files_directory(&self.home);
            return Ok(diff_directories(&read_tracked_files(&version)?, &read_tracked_files(&directory)?));
        }
        let Some(origin) = self.find_origin(&name)? else { return Ok(Vec::new()) };
        let base = self.read_merge_base(&origin);
        if matches!(comparison, SkillComparison::Edits) {
            return Ok(diff_directories(&base?, &read_tracked_files(&directory)?));
        }
        let task = self.tasks.start_task(format!("update:{name}"));
        match self.fetch_upstream(&origin.link, std::slice::from_ref(&origin), &task)?.compare_with_origin(&origin)? {
            UpstreamChange::Unchanged => Ok(Vec::new()),
            UpstreamChange::Deleted => {
                Err(Error::not_found(format!("{name} is gone from {}", origin.source)).with_hint("Your copy is kept."))
            }
            UpstreamChange::Changed(upstream) => {
                Ok(diff_directories(&base.or_else(|_| read_tracked_files(&directory))?, &upstream))
            }
        }
    }
}
