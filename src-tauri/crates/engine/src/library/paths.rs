//! Resolves local skill names to paths in the library.

use std::path::PathBuf;

use kitbag_domain::skill_directory::check_path;
use kitbag_platform::files::find_skill_file;
use kitbag_platform::{Error, Result};

use super::Library;

impl Library {
    /// Returns the path of the `SKILL.md` of the library skill `name`.
    pub(crate) fn find_installed_skill_file(&self, name: &str) -> Result<PathBuf> {
        validate_name(name)?;
        find_skill_file(&self.home.get_skills_directory().join(name)).ok_or_else(|| build_not_installed_error(name))
    }

    /// Returns the directory of the library skill `name`, even if it has no `SKILL.md`.
    pub(super) fn find_installed_directory(&self, name: &str) -> Result<PathBuf> {
        validate_name(name)?;
        let directory = self.home.get_skills_directory().join(name);
        let is_directory = directory.symlink_metadata().is_ok_and(|metadata| !metadata.is_file());
        if is_directory { Ok(directory) } else { Err(build_not_installed_error(name)) }
    }
}

/// Rejects a `name` that is not a single, non-hidden path component.
pub(super) fn validate_name(name: &str) -> Result<()> {
    let is_valid = check_path(name).is_ok() && !name.contains('/') && !name.starts_with('.');
    if is_valid { Ok(()) } else { Err(build_not_installed_error(name)) }
}

pub(super) fn build_not_installed_error(name: &str) -> Error {
    Error::not_found(format!("No skill named {name} is installed")).with_hint("See the Library, or `kitbag list`.")
}
