//! Creates a skill inside a project. It belongs to the user, so no manifest records it.

use std::path::Path;

use fs_err as fs;
use kitbag_domain::edit::NewSkill;
use kitbag_platform::events::Topic;
use kitbag_platform::files::{
    ExpectedContent, StagingDirectory, exists_no_follow, replace_path, write_skill_directory,
};
use kitbag_platform::{Error, ErrorCode, Result};
use serde::Deserialize;
use ts_rs::TS;

use super::Applier;
use crate::library::{CreatedSkill, build_skill_directory};
use crate::tools::require_tool;

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct CreateProjectSkill {
    pub project: String,
    pub skill: NewSkill,
    /// The id of the tool whose directory receives the skill. Defaults to Claude Code.
    pub tool: Option<String>,
}

impl Applier {
    pub fn create_project_skill(
        &self,
        CreateProjectSkill { project, skill, tool }: CreateProjectSkill,
    ) -> Result<CreatedSkill> {
        let (target, content) = (self.resolve_target(Some(&project))?, build_skill_directory(&skill)?);
        let skills_directory = target.resolve_path(
            &self.resolve_skills_directory(require_tool(tool.as_deref().unwrap_or("claude-code"))?, &target)?,
        )?;
        let (name, path) = (skill.name.trim(), skills_directory.join(skill.name.trim()));
        if exists_no_follow(&path) {
            return Err(Error::new(ErrorCode::NameTaken, format!("{} already exists", path.display()))
                .with_hint("Choose another name."));
        }
        fs::create_dir_all(&skills_directory)?;
        let staging = StagingDirectory::create(Path::new(&target.get_key()))?;
        let staged = staging.path().join("new");
        write_skill_directory(&staged, &content)?;
        replace_path(&path, Some(&staged), &staged.with_extension("old"), ExpectedContent::Absent)?;
        self.events.publish_topics(&[Topic::Discovery]);
        Ok(CreatedSkill { name: name.to_owned(), dir: path.display().to_string() })
    }
}
