//! Resolves a catalog id or a skill name to the skill's files.

use std::path::Path;
use std::sync::Arc;

use kitbag_domain::name::make_slug;
use kitbag_domain::skill_directory::{SkillDirectory, split_path};
use kitbag_platform::files::{get_file_name, read_tracked_files};
use kitbag_platform::tasks::Task;
use kitbag_platform::{Error, ErrorCode, Result};
use kitbag_sources::ResolvedSource;
use kitbag_sources::tree::DiskTree;

use super::{Catalog, CatalogEntry, LIBRARY_SOURCE, Segment};

pub struct ResolvedSkill {
    pub id: String,
    pub source: String,
    pub source_tree: ResolvedSource,
    /// The path of `SKILL.md` in the source tree.
    pub path: String,
    /// The license of the catalog entry, which can come from a license file.
    pub license: Option<String>,
    pub copies: Vec<String>,
    pub local_name: Option<String>,
}

impl ResolvedSkill {
    pub fn read_directory(&self, task: &Task) -> Result<SkillDirectory> {
        let directory = split_path(&self.path).0;
        if self.source == LIBRARY_SOURCE {
            return read_tracked_files(&Path::new(&self.source_tree.source_spec).join(directory));
        }
        self.source_tree.tree.prefetch_paths(&[directory], task)?;
        self.source_tree.tree.read_directory(directory)
    }
}

impl Catalog {
    /// Resolves `reference`: a library name, a catalog id, `source:name`, or a name that only one source has.
    pub(crate) fn resolve_skill(&self, reference: &str, task: &Task) -> Result<ResolvedSkill> {
        let name = reference.strip_prefix(LIBRARY_SOURCE).and_then(|rest| rest.strip_prefix(':')).unwrap_or(reference);
        if let Ok(file) = self.library.find_installed_skill_file(name) {
            let tree = Box::new(DiskTree::new(&self.home.get_skills_directory())?);
            let label = LIBRARY_SOURCE.to_owned();
            return Ok(ResolvedSkill {
                id: format!("{LIBRARY_SOURCE}:{name}"),
                source: label.clone(),
                source_tree: ResolvedSource {
                    source_spec: tree.root().display().to_string(),
                    label,
                    revision: None,
                    tree,
                },
                path: format!("{name}/{}", get_file_name(&file)),
                license: None,
                copies: Vec::new(),
                local_name: Some(name.to_owned()),
            });
        }
        let make_not_found_error = || {
            Error::not_found(format!("There is no skill named {reference}")).with_hint("Search the Marketplace for it.")
        };
        let (segment, entry_index) = self.find_entry(reference)?.ok_or_else(make_not_found_error)?;
        let entry = &segment.entries[entry_index];
        let local_name =
            self.library.load_snapshot()?.find_local_name(&segment.link, &entry.path, &entry.digest).map(str::to_owned);
        Ok(ResolvedSkill { local_name, ..self.resolve_entry(&segment, entry, task)? })
    }

    /// Resolves `reference` in the sources only, so that its cost does not depend on the size of the library.
    pub(crate) fn resolve_source_skill(&self, reference: &str, task: &Task) -> Result<Option<ResolvedSkill>> {
        let Some((segment, entry_index)) = self.find_entry(reference)? else { return Ok(None) };
        self.resolve_entry(&segment, &segment.entries[entry_index], task).map(Some)
    }

    /// Opens the tree that contains `entry` at the last synced revision. Also returns the path of `SKILL.md` in it.
    fn open_entry(&self, segment: &Segment, entry: &CatalogEntry, task: &Task) -> Result<(ResolvedSource, String)> {
        let mounts =
            if entry.path.starts_with('@') { self.load_sync_report(&segment.source)?.mounts } else { Vec::new() };
        let mount_location = mounts
            .iter()
            .find_map(|mount| Some((&mount.link, &mount.revision, entry.path.strip_prefix(&mount.prefix)?)));
        let (link, revision, path) = mount_location.unwrap_or((&segment.link, &segment.revision, &entry.path));
        Ok((self.sources.resolve_source(link, revision.as_deref(), task)?, path.to_owned()))
    }

    fn resolve_entry(&self, segment: &Segment, entry: &CatalogEntry, task: &Task) -> Result<ResolvedSkill> {
        let (source_tree, path) = self.open_entry(segment, entry, task)?;
        Ok(ResolvedSkill {
            id: segment.format_id(entry),
            source: segment.source.clone(),
            source_tree,
            path,
            license: entry.summary.license.clone(),
            copies: entry.copies.clone(),
            local_name: None,
        })
    }

    fn find_entry(&self, reference: &str) -> Result<Option<(Arc<Segment>, usize)>> {
        let sources = self.list_source_records()?;
        if let Some((source, name)) = reference.split_once(':') {
            let segment =
                sources.iter().find(|record| record.name == source).and_then(|source| self.get_segment(source));
            let find_index = |segment: &Segment| {
                let id_match = segment.entries.iter().position(|entry| segment.format_id(entry) == reference);
                id_match.or_else(|| segment.find_entry_index(name))
            };
            return Ok(segment.and_then(|segment| find_index(&segment).map(|entry_index| (segment, entry_index))));
        }
        if reference.contains(['/', '\\']) {
            return Ok(None);
        }
        let name = make_slug(reference);
        let segments = sources.iter().filter(|source| source.enabled).filter_map(|source| self.get_segment(source));
        let find_by_name =
            |segment: Arc<Segment>| segment.find_entry_index(&name).map(|entry_index| (segment, entry_index));
        let mut matches: Vec<_> = segments.filter_map(find_by_name).collect();
        if matches.len() > 1 {
            let ids: Vec<_> = matches
                .iter()
                .map(|(segment, entry_index)| segment.format_id(&segment.entries[*entry_index]))
                .collect();
            let error =
                Error::new(ErrorCode::Ambiguous, format!("{} sources have a skill named {reference}", ids.len()));
            return Err(error.with_hint(format!("Use one of these ids: {}", ids.join(", "))));
        }
        Ok(matches.pop())
    }
}
