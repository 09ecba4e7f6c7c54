//! Validates the new-skill form and renders it as a `SKILL.md`.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::quote_yaml_string;
use crate::limits::SKILL_FILE_BYTES;
use crate::lint::{validate_description, validate_name};
use crate::name::{MAX_NAME_CHARS, is_reserved_on_windows};
use crate::skill::SKILL_FILE;
use crate::skill_directory::{SkillDirectory, SkillDirectoryError, SkillFile};
use crate::text::{collapse_whitespace, decode_text};

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct NewSkill {
    pub name: String,
    pub description: String,
    pub category: Option<String>,
    pub instructions: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum NewSkillField {
    Name,
    Description,
    Category,
    Instructions,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct FieldError {
    pub field: NewSkillField,
    pub message: String,
}

impl NewSkill {
    /// Returns a valid skill called `name` with placeholder text.
    pub fn new_template(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            description: "Say what this skill does. Use when the user asks for it.".to_owned(),
            category: None,
            instructions: format!("# {}\n\nWrite the steps to follow, one instruction a line.", name.trim()),
        }
    }

    pub fn validate_fields(&self) -> Vec<FieldError> {
        let name = self.name.trim();
        let check_reserved =
            || is_reserved_on_windows(name).then(|| format!("Windows keeps the name {name} for a device"));
        let is_category_too_long =
            self.category.as_ref().is_some_and(|category| category.chars().count() > MAX_NAME_CHARS);
        let instructions = match SKILL_FILE_BYTES.check_amount(self.render_skill_file().len()) {
            Err(limit) => Some(format!("The instructions are past {limit}")),
            Ok(()) if self.instructions.contains('\0') => Some("The instructions must be text".to_owned()),
            Ok(()) => self.instructions.trim().is_empty().then(|| "A skill needs instructions".to_owned()),
        };
        let errors = [
            (NewSkillField::Name, validate_name(name).or_else(check_reserved)),
            (NewSkillField::Description, validate_description(&collapse_whitespace(&self.description))),
            (
                NewSkillField::Category,
                is_category_too_long.then(|| format!("A category takes up to {MAX_NAME_CHARS} characters")),
            ),
            (NewSkillField::Instructions, instructions),
        ];
        errors.into_iter().filter_map(|(field, message)| Some(FieldError { field, message: message? })).collect()
    }

    /// Returns the `SKILL.md` text. The category goes under `metadata`, as the Agent Skills specification requires.
    pub fn render_skill_file(&self) -> String {
        let (name, description) =
            (quote_yaml_string(self.name.trim()), quote_yaml_string(&collapse_whitespace(&self.description)));
        let category = self.category.as_deref().map(collapse_whitespace).filter(|category| !category.is_empty());
        let metadata = category.map(|category| format!("metadata:\n  category: {}\n", quote_yaml_string(&category)));
        let instructions = decode_text(self.instructions.as_bytes()).0;
        let instructions = instructions.trim_end().trim_start_matches('\n');
        format!(
            "---\nname: {name}\ndescription: {description}\n{}---\n\n{instructions}\n",
            metadata.unwrap_or_default()
        )
    }

    pub fn to_directory(&self) -> Result<SkillDirectory, SkillDirectoryError> {
        SkillDirectory::new(vec![SkillFile::new_regular(SKILL_FILE, self.render_skill_file())])
    }
}
