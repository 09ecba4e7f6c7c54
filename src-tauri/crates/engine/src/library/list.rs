//! Lists, filters and paginates the installed skills.

use std::collections::BTreeMap;

use kitbag_domain::summary::SkillSummary;
use kitbag_platform::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::paths::build_not_installed_error;
use super::{InstalledName, Library, LibrarySkillMetadata, LibrarySnapshot, Origin, UpstreamStatus};
use crate::store::{attachment_snapshots, drafts};

#[derive(Debug, Clone, Serialize, TS)]
pub struct InstalledSkill {
    /// `summary.name` is the local name.
    #[serde(flatten)]
    pub summary: SkillSummary,
    pub dir: String,
    /// `None` for a user-authored skill.
    pub source: Option<String>,
    pub revision: Option<String>,
    /// True if the files differ from the merge base.
    pub modified: bool,
    pub pinned: bool,
    pub standing: UpstreamStatus,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LibraryGroup {
    #[default]
    All,
    /// The skills that are outdated and not pinned.
    Updates,
    Edited,
    Own,
    Pinned,
    Gone,
}

#[derive(Debug, Deserialize, TS)]
pub struct LibraryFilter {
    /// Whitespace-separated words, each of which must occur in the name, description, category or source.
    pub query: String,
    pub group: LibraryGroup,
}

#[derive(Debug, Deserialize, TS)]
pub struct LibraryPageRequest {
    #[serde(flatten)]
    pub filter: LibraryFilter,
    pub offset: usize,
    pub limit: usize,
}

#[derive(Debug, Serialize, TS)]
pub struct LibraryPage {
    /// The index of the first of `skills` among the matches.
    pub offset: usize,
    /// The number of skills that match the filter.
    pub total: usize,
    /// The skill count of each non-empty group, regardless of the filter.
    pub groups: BTreeMap<LibraryGroup, usize>,
    pub skills: Vec<InstalledSkill>,
    /// The names of the skills that have drafts.
    pub unsaved: Vec<String>,
}

impl LibraryGroup {
    const ALL: [Self; 6] = [Self::All, Self::Updates, Self::Edited, Self::Own, Self::Pinned, Self::Gone];

    fn contains_skill(self, metadata: &LibrarySkillMetadata, origin: Option<&Origin>) -> bool {
        let Some(origin) = origin else { return matches!(self, Self::All | Self::Own) };
        match self {
            Self::All => true,
            Self::Updates => origin.standing == UpstreamStatus::Outdated && !origin.pinned,
            Self::Edited => !origin.matches_metadata(metadata),
            Self::Own => false,
            Self::Pinned => origin.pinned,
            Self::Gone => origin.standing == UpstreamStatus::Gone,
        }
    }
}

impl Library {
    pub fn list_library(&self) -> Result<Vec<InstalledSkill>> {
        let snapshot = self.load_snapshot()?;
        Ok(snapshot.records.par_iter().map(|metadata| self.build_installed_skill(&snapshot, metadata)).collect())
    }

    pub fn get_installed_skill(&self, InstalledName { name }: InstalledName) -> Result<InstalledSkill> {
        let snapshot = self.load_snapshot()?;
        let index = snapshot.records.binary_search_by(|metadata| metadata.name.cmp(&name));
        let index = index.map_err(|_| build_not_installed_error(&name))?;
        Ok(self.build_installed_skill(&snapshot, &snapshot.records[index]))
    }

    pub fn get_library_page(
        &self,
        LibraryPageRequest { filter, offset, limit }: LibraryPageRequest,
    ) -> Result<LibraryPage> {
        let snapshot = self.load_snapshot()?;
        let mut groups = BTreeMap::new();
        for metadata in &snapshot.records {
            let origin = snapshot.origins.get(&metadata.name);
            for group in LibraryGroup::ALL.into_iter().filter(|group| group.contains_skill(metadata, origin)) {
                *groups.entry(group).or_default() += 1;
            }
        }
        let matches = filter.select_skills(&snapshot);
        let skills = matches
            .iter()
            .skip(offset)
            .take(limit)
            .map(|metadata| self.build_installed_skill(&snapshot, metadata))
            .collect();
        let unsaved = self.database.with_connection(drafts::list_skills_with_drafts)?.into_iter().collect();
        Ok(LibraryPage { offset, total: matches.len(), groups, skills, unsaved })
    }

    /// Returns the name of every skill that matches `filter`.
    pub fn list_library_names(&self, filter: LibraryFilter) -> Result<Vec<String>> {
        Ok(filter.select_skills(&*self.load_snapshot()?).into_iter().map(|metadata| metadata.name.clone()).collect())
    }

    /// Returns the names of the assistants to which `skill` is attached.
    pub(crate) fn list_assistants_with_skill(&self, skill: &str) -> Result<Vec<String>> {
        self.database.with_connection(|sql| attachment_snapshots::find_assistant_names(sql, skill))
    }

    fn build_installed_skill(&self, snapshot: &LibrarySnapshot, metadata: &LibrarySkillMetadata) -> InstalledSkill {
        let origin = snapshot.origins.get(&metadata.name);
        InstalledSkill {
            summary: SkillSummary { name: metadata.name.clone(), ..metadata.summary.clone() },
            dir: self.home.get_skills_directory().join(&metadata.name).display().to_string(),
            source: origin.map(|origin| origin.source.clone()),
            revision: origin.and_then(|origin| origin.revision.clone()),
            modified: LibraryGroup::Edited.contains_skill(metadata, origin),
            pinned: LibraryGroup::Pinned.contains_skill(metadata, origin),
            standing: origin.map(|origin| origin.standing).unwrap_or_default(),
        }
    }
}

impl LibraryFilter {
    /// Returns the matching skills in `snapshot`. Those whose name contains every query word come first.
    fn select_skills<'a>(&self, snapshot: &'a LibrarySnapshot) -> Vec<&'a LibrarySkillMetadata> {
        let query = self.query.to_lowercase();
        let has_every_word = |text: &str| query.split_whitespace().all(|word| text.contains(word));
        let is_match = |metadata: &&LibrarySkillMetadata| {
            let (origin, summary) = (snapshot.origins.get(&metadata.name), &metadata.summary);
            let source = origin.map_or("", |origin| &origin.source);
            let text = || [&metadata.name, &summary.description, &summary.category, source].join(" ").to_lowercase();
            self.group.contains_skill(metadata, origin) && (query.is_empty() || has_every_word(&text()))
        };
        let mut matches: Vec<_> = snapshot.records.par_iter().map(|metadata| &**metadata).filter(is_match).collect();
        matches.sort_by_key(|metadata| !has_every_word(&metadata.name));
        matches
    }
}
