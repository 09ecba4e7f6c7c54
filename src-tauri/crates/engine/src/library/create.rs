//! Creates user-authored skills.

use kitbag_domain::edit::{FieldError, NewSkill, NewSkillField};
use kitbag_domain::skill_directory::SkillDirectory;
use kitbag_platform::files::exists_no_follow;
use kitbag_platform::{Error, ErrorCode, Result};
use serde::Serialize;
use ts_rs::TS;

use super::journal::JournalEntry;
use super::{Library, approvals};

#[derive(Debug, Serialize, TS)]
pub struct CreatedSkill {
    pub name: String,
    pub dir: String,
}

impl Library {
    /// Returns the validation errors of `skill`, by field, including a name collision.
    pub fn validate_new_skill(&self, skill: NewSkill) -> Result<Vec<FieldError>> {
        let mut errors = skill.validate_fields();
        if errors.iter().all(|error| error.field != NewSkillField::Name) {
            let collision = self.require_unused_name(skill.name.trim()).err();
            errors.extend(collision.map(|error| FieldError { field: NewSkillField::Name, message: error.message }));
        }
        Ok(errors)
    }

    pub fn create_skill(&self, skill: NewSkill) -> Result<CreatedSkill> {
        let (name, directory) = (skill.name.trim(), build_skill_directory(&skill)?);
        let transaction = self.begin_transaction()?;
        self.require_unused_name(name)?;
        transaction.stage_directory(name, &directory)?;
        transaction
            .commit_entry(JournalEntry::new_add(name, None).with_approvals(approvals::list_digests(&directory)))?;
        Ok(CreatedSkill {
            name: name.to_owned(),
            dir: self.home.get_skills_directory().join(name).display().to_string(),
        })
    }

    fn require_unused_name(&self, name: &str) -> Result<()> {
        if exists_no_follow(&self.home.get_skills_directory().join(name)) {
            let error = Error::new(ErrorCode::NameTaken, format!("A skill named {name} is already in the library"));
            return Err(error.with_hint("Choose another name."));
        }
        Ok(())
    }
}

/// Builds the directory of `skill`, or returns its first validation error.
pub(crate) fn build_skill_directory(skill: &NewSkill) -> Result<SkillDirectory> {
    match skill.validate_fields().into_iter().next() {
        Some(error) => Err(Error::invalid(error.message)),
        None => Ok(skill.to_directory()?),
    }
}
