//! Loads the skills of a shared file from the library, the embedded files or their source.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use kitbag_domain::sharing::{EmbeddedFile, SharedSkill};
use kitbag_domain::skill_directory::{SkillDirectory, check_path, split_path};
use kitbag_domain::source_spec::is_full_commit_id;
use kitbag_platform::tasks::Task;
use kitbag_platform::{Error, ErrorCode, Result};
use kitbag_sources::{BUILTIN_SOURCE_SPEC, ResolvedSource};

use super::Sharing;
use super::collect::is_remote_repository;
use super::name_resolution::{LocalCopy, ResolvedName};
use crate::library::{InstallCandidate, UpstreamLocation};

pub struct FetchedSkill {
    pub resolved: ResolvedName,
    pub candidate: InstallCandidate,
}

impl Sharing {
    pub(super) fn fetch_skills(
        &self,
        skills: &[SharedSkill],
        resolved: Vec<ResolvedName>,
        task: &Task,
    ) -> Result<Vec<FetchedSkill>> {
        let missing = skills
            .iter()
            .zip(&resolved)
            .filter(|(_, resolved)| !matches!(resolved.local_copy, LocalCopy::Identical(_)));
        let sources_by_pin = self.open_pinned_sources(&missing.map(|(skill, _)| skill).collect::<Vec<_>>(), task)?;
        let fetch_skill = |skill: &SharedSkill, resolved: ResolvedName| {
            let (directory, upstream) = match (&resolved.local_copy, get_pin(skill)) {
                // Embedded files are verified even if they are unused, because they are the content that was reviewed.
                (LocalCopy::Identical(directory), None) => {
                    (verify_hash(skill, unpack_embedded_files(skill)?).map(|_| directory.clone())?, None)
                }
                (LocalCopy::Identical(directory), Some(_)) => (directory.clone(), None),
                (_, None) => {
                    (verify_hash(skill, unpack_embedded_files(skill)?)?, self.find_starter_upstream(skill, task))
                }
                (_, Some(pin)) => {
                    let (directory, upstream) = self.read_source_skill(&sources_by_pin[&pin], skill)?;
                    (verify_hash(skill, directory)?, Some(upstream))
                }
            };
            let candidate = InstallCandidate::new(Ok(directory), &resolved.name, Some(&resolved.name), upstream);
            candidate.outcome.failure.clone().map_or(Ok(FetchedSkill { resolved, candidate }), Err)
        };
        let skills = skills.iter().zip(resolved);
        skills
            .map(|(skill, resolved)| {
                fetch_skill(skill, resolved).map_err(|error: Error| error.with_context(&skill.name))
            })
            .collect()
    }

    /// Opens each distinct `(link, commit)` of `skills` once, and fetches its skills in one batch.
    fn open_pinned_sources<'a>(
        &self,
        skills: &[&'a SharedSkill],
        task: &Task,
    ) -> Result<HashMap<(&'a str, &'a str), ResolvedSource>> {
        let mut sources_by_pin = HashMap::new();
        for (skill, pin @ (link, commit)) in skills.iter().filter_map(|skill| Some((skill, get_pin(skill)?))) {
            let Entry::Vacant(entry) = sources_by_pin.entry(pin) else { continue };
            let open_source = || {
                if !is_remote_repository(link) || !is_full_commit_id(commit) {
                    let error = Error::invalid("its source must be a remote git repository and a full commit id");
                    return Err(error.with_hint("Export the assistant again."));
                }
                let siblings = skills.iter().filter(|other| get_pin(other) == Some(pin));
                let paths: Vec<_> = siblings.filter_map(|other| other.path.as_deref()).collect();
                paths.iter().try_for_each(|path| check_path(path))?;
                let source = self.sources.resolve_source(link, Some(commit), task)?;
                source.tree.prefetch_paths(&paths.iter().map(|path| split_path(path).0).collect::<Vec<_>>(), task)?;
                Ok(source)
            };
            entry.insert(open_source().map_err(|error| error.with_context(&skill.name))?);
        }
        Ok(sources_by_pin)
    }

    fn read_source_skill(
        &self,
        source: &ResolvedSource,
        skill: &SharedSkill,
    ) -> Result<(SkillDirectory, UpstreamLocation)> {
        let path = skill.path.clone().unwrap_or_default();
        let record = self.catalog.list_source_records()?.into_iter().find(|record| record.link == source.source_spec);
        let name = record.map_or_else(|| source.label.clone(), |record| record.name);
        let directory = source.tree.read_directory(split_path(&path).0)?;
        Ok((
            directory,
            UpstreamLocation {
                source: name,
                source_spec: source.source_spec.clone(),
                path,
                revision: source.revision.clone(),
            },
        ))
    }

    /// Returns the built-in upstream of an embedded `skill` if this build contains a starter with the same hash.
    fn find_starter_upstream(&self, skill: &SharedSkill, task: &Task) -> Option<UpstreamLocation> {
        let link = skill.source.as_deref().filter(|link| *link == BUILTIN_SOURCE_SPEC)?;
        let (directory, upstream) =
            self.read_source_skill(&self.sources.resolve_source(link, None, task).ok()?, skill).ok()?;
        (directory.compute_hash() == skill.hash).then_some(upstream)
    }
}

/// Returns the source and the commit of `skill`, or `None` if its files are embedded.
fn get_pin(skill: &SharedSkill) -> Option<(&str, &str)> {
    skill.source.as_deref().zip(skill.commit.as_deref()).filter(|_| skill.files.is_empty())
}

fn unpack_embedded_files(skill: &SharedSkill) -> Result<SkillDirectory> {
    EmbeddedFile::unpack_directory(&skill.files).map_err(Error::invalid)
}

fn verify_hash(skill: &SharedSkill, directory: SkillDirectory) -> Result<SkillDirectory> {
    if directory.compute_hash() == skill.hash {
        return Ok(directory);
    }
    let error = Error::new(ErrorCode::HashMismatch, "its files do not match the hash that the export recorded");
    Err(error.with_hint("The file was edited by hand or damaged in a merge. Export the assistant again."))
}
