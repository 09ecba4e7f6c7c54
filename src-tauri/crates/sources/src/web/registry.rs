//! Searches skills.sh. No other search sends its query over the network.

use kitbag_domain::limits::SKILL_FILE_BYTES;
use kitbag_domain::name::make_slug;
use kitbag_domain::source_spec::{SourceLocation, SourceSpec};
use kitbag_platform::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{Downloader, get_service_url, parse_json_or_null};
use crate::SourceResolver;

#[derive(Debug, Deserialize, TS)]
pub struct RegistrySearchRequest {
    pub query: String,
}

#[derive(Debug, Serialize, TS)]
pub struct RegistrySkill {
    pub name: String,
    /// The repository as `owner/repo`, or the site.
    pub source: String,
    /// The source spec from which to install `skill`.
    pub link: String,
    pub skill: String,
    pub installs: usize,
}

impl SourceResolver {
    pub fn search_registry(
        &self,
        RegistrySearchRequest { query }: RegistrySearchRequest,
    ) -> Result<Vec<RegistrySkill>> {
        if query.trim().chars().count() < 2 {
            return Err(Error::invalid("Type at least two characters to search skills.sh"));
        }
        let task = self.tasks.start_task("registry");
        task.start_step("Searching skills.sh", 0);
        let mut url = get_service_url(&self.environment, "KITBAG_SKILLS_SH", "https://skills.sh")?;
        url.set_path("api/search");
        url.query_pairs_mut().append_pair("q", query.trim()).append_pair("limit", "20");
        let response = parse_json_or_null(&Downloader::new(self, &url, &task)?.download_bytes(&url, SKILL_FILE_BYTES)?);
        let create_format_error =
            || Error::new(ErrorCode::Unsupported, "skills.sh returned a response without a `skills` array");
        Ok(response["skills"]
            .as_array()
            .ok_or_else(create_format_error)?
            .iter()
            .filter_map(parse_registry_skill)
            .collect())
    }
}

fn parse_registry_skill(entry: &Value) -> Option<RegistrySkill> {
    let (name, source) = (entry["name"].as_str()?, entry["source"].as_str()?);
    let link = match SourceSpec::parse(source).ok()?.target {
        SourceLocation::Git(repository) if !repository.url.is_local() => repository.to_string(),
        SourceLocation::Web(url) => url.to_string(),
        _ => return None,
    };
    let skill = make_slug(entry["skillId"].as_str().unwrap_or(name));
    let installs = entry["installs"].as_u64().unwrap_or(0) as usize;
    Some(RegistrySkill { name: name.to_owned(), source: source.to_owned(), link, skill, installs })
}
