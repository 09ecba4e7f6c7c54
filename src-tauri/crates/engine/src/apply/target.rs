//! A target (the user's directories, or one project) and the paths that may be written in it.

use std::path::{Path, PathBuf};

use kitbag_domain::tools::ToolScope;
use kitbag_platform::files::exists_no_follow;
use kitbag_platform::{Error, ErrorCode, Result};

use super::Applier;

pub(super) struct ApplyTarget {
    pub project: Option<PathBuf>,
    library: PathBuf,
}

impl Applier {
    /// `key` is the canonical path of a project, or empty for the user's target.
    pub(super) fn create_target(&self, key: &str) -> ApplyTarget {
        let library =
            canonicalize_prefix(&self.home.get_skills_directory()).unwrap_or_else(|_| self.home.get_skills_directory());
        ApplyTarget { project: (!key.is_empty()).then(|| key.into()), library }
    }

    pub(super) fn resolve_target(&self, project: Option<&str>) -> Result<ApplyTarget> {
        let path = project.map(|raw_path| self.home.resolve_existing_directory(raw_path)).transpose()?;
        Ok(self.create_target(&path.unwrap_or_default().to_string_lossy()))
    }
}

impl ApplyTarget {
    pub fn get_key(&self) -> String {
        self.project.as_ref().map(|path| path.display().to_string()).unwrap_or_default()
    }

    pub fn get_scope(&self) -> ToolScope {
        if self.project.is_some() { ToolScope::Project } else { ToolScope::User }
    }

    /// Returns the canonical form of `path`. Fails if it is outside the project, in `.git` or in the library.
    pub fn resolve_path(&self, path: &Path) -> Result<PathBuf> {
        let real = canonicalize_prefix(path)?;
        let reject = |reason| Err(Error::new(ErrorCode::UnsafePath, format!("{} leads {reason}", path.display())));
        match self.project.as_ref().map(|project| real.strip_prefix(project)) {
            Some(Err(_)) => reject("outside the project"),
            Some(Ok(relative)) if relative.iter().any(|part| part.eq_ignore_ascii_case(".git")) => {
                reject("into git's own files")
            }
            _ if real.starts_with(&self.library) => reject("into Kitbag's library"),
            _ => Ok(real),
        }
    }

    /// Formats `path` relative to the project with `/` separators, or as an absolute path for the user's target.
    pub fn format_path(&self, path: &Path) -> String {
        match self.project.as_ref().and_then(|project| path.strip_prefix(project).ok()) {
            Some(relative) => relative.to_string_lossy().replace('\\', "/"),
            None => path.display().to_string(),
        }
    }
}

/// Canonicalizes the longest existing prefix of `path`, and appends the remaining components.
pub(super) fn canonicalize_prefix(path: &Path) -> Result<PathBuf> {
    let existing = path.ancestors().find(|ancestor| exists_no_follow(ancestor)).unwrap_or(path);
    let to_error = |_| Error::new(ErrorCode::UnsafePath, format!("The link {} loops or is broken", existing.display()));
    let real = dunce::canonicalize(existing).map_err(to_error)?;
    Ok(real.iter().chain(path.iter().skip(existing.iter().count())).collect())
}
