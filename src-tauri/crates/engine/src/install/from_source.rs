//! Installs skills from the catalog or a source spec.

use std::cell::LazyCell;
use std::collections::HashSet;

use kitbag_domain::catalog::{is_mirror_path, make_canonical_sort_key};
use kitbag_domain::name::make_slug;
use kitbag_domain::skill::is_skill_file;
use kitbag_domain::skill_directory::split_path;
use kitbag_domain::source_spec::{GitLocation, SourceLocation, SourceSpec, redact_source_spec};
use kitbag_domain::stack::Mode;
use kitbag_platform::tasks::Task;
use kitbag_platform::{Error, Result};
use kitbag_sources::tree::TreeListing;
use kitbag_sources::{ListedSkill, ResolvedSource, SourceSpecSkillsRequest, SourceWithPlugins};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{InstallService, build_ambiguous_name_error};
use crate::assistants::AttachSkills;
use crate::library::{Approval, InstallCandidate, InstallOutcome, Installer, UpstreamLocation};

/// The maximum number of skills that are in memory at once.
const CHUNK_SIZE: usize = 256;

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct InstallRequest {
    /// A catalog id, a skill name that is unique among the sources, or a source spec.
    pub from: String,
    /// The names or paths of the skills to select, if `from` contains several.
    pub skills: Option<Vec<String>>,
    pub all: Option<bool>,
    /// The local name to install under. Valid only for a single skill.
    pub name: Option<String>,
    /// The assistant to which the installed skills are attached.
    pub assistant: Option<String>,
    pub mode: Option<Mode>,
    pub approval: Option<Approval>,
    pub dry_run: Option<bool>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct InstallReport {
    /// The source spec to pass as `from` to install any of `choices` or `offers`.
    pub link: String,
    pub skills: Vec<InstallOutcome>,
    /// The skills in `from`, if it has several and none was selected. Nothing is installed in that case.
    pub choices: Vec<ListedSkill>,
    /// The uninstalled skills of the same source that `skills` call.
    pub offers: Vec<String>,
}

impl InstallService {
    pub fn install_skills(&self, mut request: InstallRequest) -> Result<InstallReport> {
        let redacted_from =
            if request.from.contains("://") { redact_source_spec(&request.from) } else { request.from.clone() };
        let task = self.tasks.start_task(format!("install:{redacted_from}"));
        request.assistant.as_deref().map(|assistant| self.assistants.find_assistant(assistant)).transpose()?;
        // A local directory shadows a catalog skill of the same name only if it contains skills.
        let is_bare_name = !request.from.contains(['/', '\\', '.', '~']);
        let contains_skills = || {
            self.sources
                .list_source_spec_skills(SourceSpecSkillsRequest { link: request.from.clone() })
                .is_ok_and(|skills| !skills.is_empty())
        };
        let is_path = self.sources.is_on_disk(&request.from) && (!is_bare_name || contains_skills());
        if !is_path {
            self.catalog.prune_cache_if_due();
        }
        let resolved = if is_path { None } else { self.catalog.resolve_source_skill(&request.from, &task)? };
        let (sources, entry) = match resolved {
            Some(resolved) => (SourceWithPlugins::from_source(resolved.source_tree), Some(resolved.path)),
            None => {
                request.apply_spec_selection(self.sources.parse_source_spec(&request.from)?);
                (self.sources.resolve_with_plugins(&request.from, &task)?, None)
            }
        };
        let source = &sources.primary;
        let listed = LazyCell::new(|| sources.list_skills(&task));
        let listed = || listed.as_deref().map_err(Error::clone);
        let mut report = InstallReport {
            link: source.source_spec.clone(),
            skills: Vec::new(),
            choices: Vec::new(),
            offers: Vec::new(),
        };
        let is_one_skill = || listed().is_ok_and(|listed| listed.iter().any(|skill| is_skill_file(&skill.path)));
        let resolved_paths = match entry {
            Some(path) => Some(vec![path]),
            None if request.all == Some(true) => list_canonical_paths(&sources)?,
            None => None,
        };
        let paths = match &resolved_paths {
            Some(paths) => paths.iter().map(String::as_str).collect(),
            None => match select_paths(listed()?, &request, &source.source_spec) {
                // A skill from `offers` is requested with the same source spec, but is outside its directory.
                Err(_)
                    if let Some(from) =
                        find_repository_root(source).filter(|_| is_one_skill() && request.has_skill_selection()) =>
                {
                    return self.install_skills(InstallRequest { from, ..request.clone() });
                }
                selection => selection?,
            },
        };
        if paths.is_empty() {
            return Ok(InstallReport { choices: listed()?.to_vec(), ..report });
        }
        report.skills = self.install_paths(&sources, &paths, &request, &task)?;

        let iter_installed = || report.skills.iter().filter(|outcome| outcome.failure.is_none());
        let mut calls: Vec<_> =
            iter_installed().flat_map(|outcome| &outcome.calls).map(|call| make_slug(call)).collect();
        let mut seen = HashSet::new();
        calls.retain(|call| seen.insert(call.clone()) && self.library.find_installed_skill_file(call).is_err());
        if !calls.is_empty() {
            let repository = find_repository_root(source)
                .and_then(|link| self.sources.resolve_source(&link, source.revision.as_deref(), &task).ok());
            let repository = repository.and_then(|root| root.list_skills(&task).ok());
            let sibling_skills = repository.as_deref().or_else(|| listed().ok()).unwrap_or_default();
            calls.retain(|call| sibling_skills.iter().any(|skill| make_slug(&skill.name) == *call));
            report.offers = calls;
        }
        if let Some(assistant) = request.assistant.filter(|_| request.dry_run != Some(true)) {
            let skills = iter_installed().map(|outcome| outcome.name.clone()).collect();
            self.assistants.attach_skills(AttachSkills {
                assistant,
                skills,
                mode: request.mode,
                priority: None,
                enabled: None,
            })?;
        }
        Ok(report)
    }

    fn install_paths(
        &self,
        sources: &SourceWithPlugins,
        paths: &[&str],
        request: &InstallRequest,
        task: &Task,
    ) -> Result<Vec<InstallOutcome>> {
        match request.name.as_deref() {
            Some(_) if paths.len() > 1 => return Err(build_ambiguous_name_error(paths.len())),
            Some(name) if make_slug(name).is_empty() => {
                return Err(Error::invalid(format!("Cannot install as \"{name}\": a name needs a letter or a digit")));
            }
            _ => {}
        }
        for (_, part) in sources.iter_sources() {
            let part_paths = paths
                .iter()
                .map(|path| sources.find_containing_source(path))
                .filter(|(owner, _)| std::ptr::eq(*owner, part));
            part.tree
                .prefetch_paths(&part_paths.map(|(_, path)| get_skill_directory(path)).collect::<Vec<_>>(), task)?;
        }
        let source_records = self.catalog.list_source_records()?;
        let approval = request.approval.clone().unwrap_or_default();
        let mut installer = Installer::begin_install(&self.library, &approval, request.dry_run == Some(true))?;
        task.start_step("Installing", paths.len());
        for chunk in paths.chunks(CHUNK_SIZE) {
            let candidates = chunk.par_iter().map(|&path| {
                let (owner, relative_path) = sources.find_containing_source(path);
                let (link, revision) = (owner.source_spec.clone(), owner.revision.clone());
                let existing = source_records.iter().find(|source| source.link == link);
                let source = existing.map_or(&owner.label, |source| &source.name).clone();
                let upstream = UpstreamLocation { source, source_spec: link, path: relative_path.to_owned(), revision };
                let (directory, name) = (
                    owner.tree.read_directory(get_skill_directory(relative_path)),
                    owner.get_directory_name(relative_path),
                );
                let mut candidate = InstallCandidate::new(directory, name, request.name.as_deref(), Some(upstream));
                path.clone_into(&mut candidate.outcome.path);
                candidate
            });
            installer.add_candidates(candidates.collect())?;
            task.advance_progress(chunk.len())?;
        }
        installer.commit()
    }
}

impl InstallRequest {
    fn has_skill_selection(&self) -> bool {
        self.skills.as_ref().is_some_and(|skills| !skills.is_empty())
    }

    /// Applies the selection in `source_spec`, such as `owner/repo@skill`, unless the request has a selection.
    fn apply_spec_selection(&mut self, source_spec: SourceSpec) {
        if !self.has_skill_selection() && self.all != Some(true) {
            (self.skills, self.all) = (Some(source_spec.skills), Some(source_spec.all));
        }
    }
}

/// Returns the source spec of the repository root if `source` is a subdirectory of a git repository.
fn find_repository_root(source: &ResolvedSource) -> Option<String> {
    let SourceLocation::Git(repository) = SourceSpec::parse(&source.source_spec).ok()?.target else { return None };
    (!repository.path.is_empty()).then(|| GitLocation { path: String::new(), ..repository }.to_string())
}

/// Returns the skill directory of a listed `path`, which is a `SKILL.md` or an unreadable directory.
fn get_skill_directory(path: &str) -> &str {
    let (directory, file) = split_path(path);
    if is_skill_file(file) { directory } else { path }
}

/// Returns every skill path without reading the skills, or `None` if there is none or any may be a mirror.
fn list_canonical_paths(sources: &SourceWithPlugins) -> Result<Option<Vec<String>>> {
    let mut paths = Vec::new();
    for (prefix, part) in sources.iter_sources() {
        let TreeListing { files, unreadable, .. } = part.tree.list_files()?;
        let skills = files.into_iter().filter(|path| is_skill_file(split_path(path).1));
        paths.extend(
            skills.chain(unreadable.into_iter().map(|(directory, _)| directory)).map(|path| format!("{prefix}{path}")),
        );
    }
    paths.sort_by_cached_key(|path| make_canonical_sort_key(path));
    Ok((!paths.is_empty() && !paths.iter().any(|path| is_mirror_path(path))).then_some(paths))
}

/// Returns the paths that `request` selects from `listed`, canonical ones first. Empty if the user must choose.
fn select_paths<'a>(listed: &'a [ListedSkill], request: &InstallRequest, link: &str) -> Result<Vec<&'a str>> {
    if listed.is_empty() {
        let error = Error::not_found(format!("There is no skill at {link}"));
        return Err(error.with_hint("A skill is a folder with a SKILL.md."));
    }
    let mut listed: Vec<_> = listed.iter().collect();
    listed.sort_by_cached_key(|skill| make_canonical_sort_key(&skill.path));
    let requested = request.skills.as_deref().unwrap_or_default();
    if request.all == Some(true) {
        // A mirror or a translation would collide with the name of its original.
        let mut names = HashSet::new();
        listed.retain(|skill| names.insert(&skill.name) || !is_mirror_path(&skill.path));
        return Ok(listed.iter().map(|skill| skill.path.as_str()).collect());
    }
    if requested.is_empty() {
        let single_skill = listed.iter().find(|skill| listed.len() == 1 || is_skill_file(&skill.path));
        return Ok(single_skill.map(|skill| skill.path.as_str()).into_iter().collect());
    }
    let names: Vec<_> = listed.iter().map(|skill| make_slug(&skill.name)).collect();
    let find_path = |requested: &String| {
        let name = make_slug(requested);
        let find_by_name = || Some(&listed[names.iter().position(|existing| *existing == name)?]);
        let find_by_directory = |predicate: fn(&str, &str) -> bool| {
            listed.iter().find(|skill| predicate(split_path(&skill.path).0, requested))
        };
        let matched = (listed.iter().find(|skill| skill.path == *requested)).or_else(find_by_name).or_else(|| {
            find_by_directory(|directory, requested| directory == requested || split_path(directory).1 == requested)
        });
        let build_not_found_error = || Error::not_found(format!("There is no skill named {requested} at {link}"));
        matched.map(|skill| skill.path.as_str()).ok_or_else(build_not_found_error)
    };
    requested.iter().map(find_path).collect()
}
