//! Filters and paginates a scan for the desktop app.

use kitbag_domain::category;
use kitbag_domain::skill::{SKILL_FILE, Skill};
use kitbag_domain::tools::{self, ToolScope};
use kitbag_platform::files::read_skill;
use kitbag_platform::{Error, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{DiscoveredSkill, ScanWarning, Scanner};

const MAX_WARNINGS: usize = 50;

#[derive(Debug, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct DiscoveryRequest {
    pub project: Option<String>,
    /// The words that must each occur in the name, description or path.
    pub query: Option<String>,
    pub tool: Option<String>,
    pub offset: Option<usize>,
    pub limit: usize,
}

#[derive(Debug, Serialize, TS)]
pub struct DiscoveryPage {
    /// The requested page: project skills first, then sorted by name.
    pub skills: Vec<DiscoveredSkillRow>,
    /// The index of the first of `skills` among all matches.
    pub offset: usize,
    /// The number of skills that pass the filters.
    pub matches: usize,
    pub total: usize,
    pub troubles: Vec<ScanWarning>,
}

/// A discovered skill with its icon and category, which are computed only for the requested page.
#[derive(Debug, Serialize, TS)]
pub struct DiscoveredSkillRow {
    #[serde(flatten)]
    pub found: DiscoveredSkill,
    pub icon: Option<String>,
    pub category: String,
}

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct DiscoveredSkillReference {
    pub project: Option<String>,
    pub path: String,
    pub name: String,
}

#[derive(Debug, Serialize, TS)]
pub struct DiscoveredSkillDetail {
    pub skill: DiscoveredSkillRow,
    pub body: String,
    /// The name of the library skill that has the same name and instructions, if any.
    pub in_library: Option<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct ToolSummary {
    pub id: &'static str,
    pub name: &'static str,
    /// Whether the tool was detected on this computer.
    pub present: bool,
    /// Whether Kitbag was tested against the tool, and therefore also writes its instruction file.
    pub tested: bool,
    pub user_folder: Option<String>,
    pub project_folder: Option<String>,
}

impl DiscoveredSkillRow {
    fn new(found: DiscoveredSkill, skill: &Skill) -> Self {
        Self { found, icon: skill.icon.clone(), category: category::classify_library_skill(skill) }
    }
}

impl Scanner {
    pub fn discover_skills(&self, request: DiscoveryRequest) -> Result<DiscoveryPage> {
        let mut scan = self.scan_skills(request.project.as_deref())?;
        let total = scan.skills.len();
        let query = request.query.unwrap_or_default().to_lowercase();
        scan.skills.retain(|skill| {
            let contains_word = |word| {
                [&skill.name, &skill.description, &skill.path].iter().any(|text| text.to_lowercase().contains(word))
            };
            request.tool.as_deref().is_none_or(|tool| skill.tools.contains(&tool))
                && query.split_whitespace().all(contains_word)
        });
        let matches = scan.skills.len();
        scan.skills.sort_by(|left, right| (right.scope, &left.local_name).cmp(&(left.scope, &right.local_name)));
        let offset = request.offset.unwrap_or(0);
        let page: Vec<_> = scan.skills.into_iter().skip(offset).take(request.limit).collect();
        let skills = page
            .into_par_iter()
            .map(|discovered| {
                let skill = discovered.read_skill();
                DiscoveredSkillRow::new(discovered, &skill)
            })
            .collect();
        scan.warnings.truncate(MAX_WARNINGS);
        Ok(DiscoveryPage { skills, offset, matches, total, troubles: scan.warnings })
    }

    pub fn get_discovered_skill(
        &self,
        DiscoveredSkillReference { project, path, name }: DiscoveredSkillReference,
    ) -> Result<DiscoveredSkillDetail> {
        let discovered = self
            .scan_skills(project.as_deref())?
            .skills
            .into_iter()
            .find(|skill| skill.path == path && skill.name == name);
        let skill = discovered.ok_or_else(|| Error::not_found(format!("Skill {name} was not found at {path}")))?;
        let parsed = skill.read_skill();
        let body = parsed.get_body().to_owned();
        let installed = read_skill(&self.home.get_skills_directory().join(&skill.local_name).join(SKILL_FILE));
        let in_library = (installed.find_fatal_diagnostic().is_none() && installed.get_body() == body)
            .then(|| skill.local_name.clone());
        Ok(DiscoveredSkillDetail { skill: DiscoveredSkillRow::new(skill, &parsed), body, in_library })
    }

    /// Lists the supported tools, tested ones first.
    pub fn list_tools(&self) -> Result<Vec<ToolSummary>> {
        let summary = |tool: &'static tools::Tool| ToolSummary {
            id: &tool.id,
            name: &tool.name,
            present: self.tools.is_tool_installed(tool),
            tested: tool.tested.is_some(),
            user_folder: self
                .tools
                .resolve_skill_directories(tool, ToolScope::User, None)
                .first()
                .map(|path| path.display().to_string()),
            project_folder: tool.get_skill_directories(ToolScope::Project).first().cloned(),
        };
        Ok(tools::list_tools().iter().map(summary).collect())
    }
}
