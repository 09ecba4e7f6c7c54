//! The skill metadata that catalog and library listings display.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::capabilities::{self, CapabilityKind};
use crate::model_scope::ModelScope;
use crate::skill::{Diagnostic, Skill};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct SkillSummary {
    pub name: String,
    pub description: String,
    pub category: String,
    pub tags: Vec<String>,
    pub author: Option<String>,
    pub version: Option<String>,
    pub icon: Option<String>,
    pub license: Option<String>,
    pub tokens: usize,
    /// The model families that the skill supports; empty for all.
    #[ts(type = "Array<string>")]
    pub model_scope: ModelScope,
    pub abilities: Vec<CapabilityKind>,
    pub problems: Vec<Diagnostic>,
}

impl SkillSummary {
    /// `paths` lists the skill's files, relative to its directory.
    pub fn from_skill<'a>(skill: &Skill, category: String, paths: impl Iterator<Item = &'a str>) -> Self {
        Self {
            name: skill.name.clone(),
            description: skill.description.clone(),
            category,
            tags: skill.tags.clone(),
            author: skill.author.clone(),
            version: skill.version.clone(),
            icon: skill.icon.clone(),
            license: skill.license.clone(),
            tokens: skill.estimate_tokens(),
            model_scope: skill.model_scope,
            abilities: capabilities::list_capability_kinds(skill, paths),
            problems: skill.diagnostics.clone(),
        }
    }
}
