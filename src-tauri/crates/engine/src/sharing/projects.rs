//! Lists the shared assistant files in a project, with their import status.

use std::path::Path;

use kitbag_platform::files::get_file_name;
use kitbag_platform::{Error, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::file::{list_shared_files, read_shared_file};
use super::name_resolution::LocalCopy;
use super::{ImportRequest, ImportStatus, Sharing};
use crate::store::sharing as store;

#[derive(Debug, Deserialize, TS)]
pub struct FindSharedFiles {
    pub project: String,
}

#[derive(Debug, Serialize, TS)]
pub struct SharedFile {
    pub path: String,
    /// The assistant's name, or the file name if the file cannot be parsed.
    pub name: String,
    pub standing: SharedFileStatus,
    pub failure: Option<Error>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SharedFileStatus {
    /// No local assistant has the name in the file.
    New,
    /// The file was imported, or its content equals a local assistant.
    Imported,
    /// The file differs from the local assistant of the same name.
    Different,
    /// The file was exported from a local assistant that has changed since.
    Behind,
}

impl Sharing {
    /// Returns the shared files in `project`, without network access.
    pub fn find_shared_files(&self, FindSharedFiles { project }: FindSharedFiles) -> Result<Vec<SharedFile>> {
        Ok(list_shared_files(&self.home.resolve_path(&project)?)
            .iter()
            .map(|file| self.describe_shared_file(file))
            .collect())
    }

    fn describe_shared_file(&self, file: &Path) -> SharedFile {
        let path = file.display().to_string();
        match self.compute_file_status(file) {
            Ok((name, status)) => SharedFile { path, name, standing: status, failure: None },
            Err(error) => {
                SharedFile { path, name: get_file_name(file), standing: SharedFileStatus::New, failure: Some(error) }
            }
        }
    }

    fn compute_file_status(&self, file: &Path) -> Result<(String, SharedFileStatus)> {
        let (shared, hash) = read_shared_file(file)?;
        let has_all_skills = || {
            let resolved = self.resolve_skill_names(&shared, None)?;
            Ok::<_, Error>(resolved.iter().all(|skill| matches!(skill.local_copy, LocalCopy::Identical(_))))
        };
        let exported_name = self.database.with_connection(|sql| store::find_exported_assistant_name(sql, &hash))?;
        let import = ImportRequest {
            path: file.display().to_string(),
            name: exported_name.clone(),
            replace: Some(false),
            approved: None,
        };
        let status = if self.database.with_connection(|sql| store::is_file_imported(sql, &hash))?
            || (has_all_skills()? && self.plan_import(import)?.status == ImportStatus::Unchanged)
        {
            SharedFileStatus::Imported
        } else if let Some(name) = exported_name {
            return Ok((name, SharedFileStatus::Behind));
        } else if self.find_assistants_by_base_name(&shared.name)?.is_empty() {
            SharedFileStatus::New
        } else {
            SharedFileStatus::Different
        };
        Ok((shared.name, status))
    }
}
