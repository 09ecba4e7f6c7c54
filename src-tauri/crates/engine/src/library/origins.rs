//! Looks up the origin of an installed skill.

use kitbag_platform::Result;

use super::{Library, LibrarySkillMetadata, Origin};
use crate::store::origins;

impl Origin {
    /// Returns whether the skill that `metadata` describes equals the published one.
    pub fn matches_metadata(&self, metadata: &LibrarySkillMetadata) -> bool {
        self.matches_content(&metadata.hash, &metadata.executables)
    }
}

impl Library {
    /// Returns the origin of the skill `name`, or `None` for a user-authored skill.
    pub(crate) fn find_origin(&self, name: &str) -> Result<Option<Origin>> {
        Ok(self.database.with_connection(|sql| origins::find_by_names(sql, &[name]))?.remove(name))
    }
}
