//! Detects a project's technologies and suggests matching skills.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use kitbag_domain::name::to_local_name;
use kitbag_domain::projects::{
    Layer, ProjectFile, Technology, TechnologyMatcher, detect_technologies, find_technology, is_manifest,
    list_technologies,
};
use kitbag_domain::text::decode_text;
use kitbag_platform::Result;
use kitbag_platform::files::read_limited_bytes;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use walkdir::WalkDir;

use super::Projects;
use crate::catalog::{CatalogItem, SearchRequest};
use crate::store::projects::read_project_settings;

/// The maximum walk depth, which includes `apps/web/package.json`.
const MAX_MANIFEST_DEPTH: usize = 3;
const MAX_FILE_COUNT: usize = 20_000;
const EXCLUDED_DIRECTORIES: [&str; 11] = [
    "node_modules",
    "target",
    "vendor",
    "dist",
    "build",
    "venv",
    "examples",
    "fixtures",
    "templates",
    "docs",
    "skills",
];

#[derive(Debug, Serialize, TS)]
pub struct TechnologyView {
    pub id: &'static str,
    pub name: &'static str,
    pub layer: Layer,
    /// The path of the file in which the technology was detected.
    pub seen_in: Option<String>,
}

#[derive(Debug, Deserialize, TS)]
pub struct SuggestSkills {
    pub project: String,
    /// The maximum number of suggestions, or 0 for no limit.
    pub limit: usize,
}

#[derive(Debug, Serialize, TS)]
pub struct Suggestion {
    #[serde(flatten)]
    pub card: CatalogItem,
    pub reason: String,
}

impl TechnologyView {
    fn new(technology: &'static Technology, seen_in: Option<&str>) -> Self {
        Self {
            id: &technology.id,
            name: &technology.name,
            layer: technology.layer,
            seen_in: seen_in.map(str::to_owned),
        }
    }
}

impl Projects {
    pub fn list_technologies(&self) -> Result<Vec<TechnologyView>> {
        Ok(list_technologies().iter().map(|technology| TechnologyView::new(technology, None)).collect())
    }

    /// Returns suggestions by descending relevance, round-robin across technologies so that one cannot fill `limit`.
    pub fn suggest_skills(&self, SuggestSkills { project, limit }: SuggestSkills) -> Result<Vec<Suggestion>> {
        let matcher = self.create_matcher(&self.home.resolve_existing_directory(&project)?)?;
        let items = self.catalog.search_catalog(SearchRequest::default())?.cards.into_par_iter();
        let score_item = |item: CatalogItem| {
            Some((matcher.compute_relevance(&item.summary.name, &item.summary.description, &item.summary.tags)?, item))
        };
        let mut matches: Vec<_> = items.filter_map(score_item).collect();
        matches.sort_by_key(|(relevance, item)| {
            Reverse((relevance.is_direct, item.installed, relevance.score, item.official))
        });
        let mut names = HashSet::new();
        matches.retain(|(_, item)| names.insert(to_local_name(&item.summary.name)));
        let mut rounds: HashMap<&str, usize> = HashMap::new();
        let assign_rank = |(relevance, item): (kitbag_domain::projects::Relevance, CatalogItem)| {
            let round = *rounds.entry(relevance.technology).and_modify(|round| *round += 1).or_default();
            ((!relevance.is_direct, !item.installed, round), Suggestion { card: item, reason: relevance.reason })
        };
        let mut ranked: Vec<_> = matches.into_iter().map(assign_rank).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        Ok(ranked
            .into_iter()
            .map(|(_, suggestion)| suggestion)
            .take(if limit == 0 { usize::MAX } else { limit })
            .collect())
    }

    pub(super) fn create_matcher(&self, project: &Path) -> Result<TechnologyMatcher> {
        Ok(TechnologyMatcher::new(
            self.load_technologies(project)?.iter().filter_map(|view| find_technology(view.id)).collect(),
        ))
    }

    pub(super) fn load_technologies(&self, project: &Path) -> Result<Vec<TechnologyView>> {
        if let Some(stored_ids) = self.database.with_connection(|sql| read_project_settings(sql, project))?.technologies
        {
            let selected = list_technologies().iter().filter(|technology| stored_ids.contains(&technology.id));
            return Ok(selected.map(|technology| TechnologyView::new(technology, None)).collect());
        }
        let files = list_project_files(project);
        Ok(detect_technologies(&files)
            .into_iter()
            .map(|(technology, file)| TechnologyView::new(technology, Some(file)))
            .collect())
    }
}

/// Returns the files of `project` sorted by depth and path. Only manifests have their text loaded.
fn list_project_files(project: &Path) -> Vec<ProjectFile> {
    let is_included = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !entry.file_type().is_dir()
            || !(name.starts_with('.') || EXCLUDED_DIRECTORIES.contains(&&*name))
    };
    let walk = WalkDir::new(project).max_depth(MAX_MANIFEST_DEPTH).sort_by_key(|entry| entry.file_type().is_dir());
    let entries = walk.into_iter().filter_entry(is_included).flatten().take(MAX_FILE_COUNT);
    let read_entry = |entry: walkdir::DirEntry| {
        let path = entry.path().strip_prefix(project).ok()?.to_str()?.replace('\\', "/");
        let bytes = is_manifest(entry.file_name().to_str()?).then(|| read_limited_bytes(entry.path()).ok()).flatten();
        Some(ProjectFile { path, text: decode_text(&bytes.unwrap_or_default()).0 })
    };
    let mut files: Vec<_> = entries.filter(|entry| !entry.file_type().is_dir()).filter_map(read_entry).collect();
    files.sort_by_cached_key(|file| (file.path.matches('/').count(), file.path.clone()));
    files
}
