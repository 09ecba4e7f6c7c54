//! Fetches the current version of installed skills from their source.

use std::collections::HashSet;
use std::path::Path;

use kitbag_domain::skill::is_skill_file;
use kitbag_domain::skill_directory::{SkillDirectory, split_path};
use kitbag_platform::tasks::Task;
use kitbag_platform::{Error, Result};
use kitbag_sources::ResolvedSource;

use super::installer::find_fatal_error;
use super::{Library, Origin};

pub enum UpstreamChange {
    Unchanged,
    Deleted,
    Changed(SkillDirectory),
}

/// A source that is fetched once for all the skills that were installed from it.
#[derive(Default)]
pub struct UpstreamSource {
    /// `None` for a local path that no longer exists.
    source: Option<ResolvedSource>,
    skill_directories: HashSet<String>,
    unreadable: Vec<(String, Error)>,
}

impl Library {
    pub(super) fn fetch_upstream(&self, link: &str, origins: &[Origin], task: &Task) -> Result<UpstreamSource> {
        if Path::new(link).is_absolute() && !Path::new(link).try_exists()? {
            return Ok(UpstreamSource::default());
        }
        let source = self.sources.resolve_source(link, None, task)?;
        let listing = source.tree.list_files()?;
        let skill_files = listing.files.iter().map(|path| split_path(path)).filter(|(_, file)| is_skill_file(file));
        let skill_directories: HashSet<_> = skill_files.map(|(directory, _)| directory.to_owned()).collect();
        let outdated = origins
            .iter()
            .filter(|origin| !has_same_revision(origin, &source))
            .map(|origin| split_path(&origin.path).0);
        source.tree.prefetch_paths(
            &outdated.filter(|directory| skill_directories.contains(*directory)).collect::<Vec<_>>(),
            task,
        )?;
        Ok(UpstreamSource { source: Some(source), skill_directories, unreadable: listing.unreadable })
    }
}

fn has_same_revision(origin: &Origin, source: &ResolvedSource) -> bool {
    origin.revision.is_some() && origin.revision == source.revision
}

impl UpstreamSource {
    pub fn get_revision(&self) -> Option<String> {
        self.source.as_ref()?.revision.clone()
    }

    pub fn compare_with_origin(&self, origin: &Origin) -> Result<UpstreamChange> {
        let path = split_path(&origin.path).0;
        let Some(source) = self.source.as_ref().filter(|_| self.skill_directories.contains(path)) else {
            let unreadable_ancestor =
                self.unreadable.iter().find(|(directory, _)| Path::new(path).starts_with(directory));
            return unreadable_ancestor.map_or(Ok(UpstreamChange::Deleted), |(_, error)| Err(error.clone()));
        };
        if has_same_revision(origin, source) {
            return Ok(UpstreamChange::Unchanged);
        }
        let directory = source.tree.read_directory(path)?;
        if origin.matches_directory(&directory) {
            return Ok(UpstreamChange::Unchanged);
        }
        find_fatal_error(&directory.parse_skill(&origin.name))
            .map_or(Ok(UpstreamChange::Changed(directory)), |error| Err(error.with_context("The new version")))
    }
}
