//! Finds and parses the skill files of a source.

use std::collections::{HashMap, HashSet};

use kitbag_domain::catalog::{detect_license, find_exclusion_reason, is_license_file};
use kitbag_domain::skill::{Diagnostic, OVERRIDES_FILE, Skill, is_skill_file};
use kitbag_domain::skill_directory::{join_path, split_path};
use kitbag_domain::source_spec::redact_source_spec;
use kitbag_domain::text::decode_text;
use kitbag_platform::Result;
use kitbag_platform::files::create_unreadable_skill;
use kitbag_platform::runtime::run_on_bulk_pool;
use kitbag_platform::tasks::Task;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::tree::SkippedEntry;
use super::{ResolvedSource, SourceWithPlugins};
use crate::SourceResolver;

/// The plugin limit for listing and installation, because each plugin requires a fetch. Source sync has no such limit.
const MAX_INSTALL_PLUGINS: usize = 20;

#[derive(Debug, Deserialize, TS)]
pub struct SourceSpecSkillsRequest {
    pub link: String,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct ListedSkill {
    pub name: String,
    pub description: String,
    pub path: String,
    pub problems: Vec<Diagnostic>,
}

pub struct ScannedSkill<'a> {
    /// The path of the `SKILL.md`, or of a directory that could not be listed.
    pub path: &'a str,
    pub skill: Skill,
    /// The files in the skill directory, as relative paths.
    pub files: Vec<&'a str>,
    /// Whether the `SKILL.md` is a symlink, and therefore not the canonical copy.
    pub is_symlink: bool,
    /// The reason for excluding the skill from the Marketplace.
    pub exclusion_reason: Option<&'static str>,
}

impl SourceResolver {
    /// Returns every skill file at the source spec, including duplicates and excluded skills.
    pub fn list_source_spec_skills(
        &self,
        SourceSpecSkillsRequest { link }: SourceSpecSkillsRequest,
    ) -> Result<Vec<ListedSkill>> {
        let task = self.tasks.start_task(format!("link:{}", redact_source_spec(&link)));
        self.resolve_with_plugins(&link, &task)?.list_skills(&task)
    }

    pub fn resolve_with_plugins(&self, link: &str, task: &Task) -> Result<SourceWithPlugins> {
        self.resolve_plugins(self.resolve_source(link, None, task)?, MAX_INSTALL_PLUGINS, &[], task)
    }
}

impl ResolvedSource {
    pub fn list_skills(&self, task: &Task) -> Result<Vec<ListedSkill>> {
        self.scan_skills(task, |ScannedSkill { path, skill, .. }| ListedSkill {
            name: skill.name,
            description: skill.description,
            path: path.to_owned(),
            problems: skill.diagnostics,
        })
    }

    /// Parses the skills in parallel, and returns the result of `map_skill` for each.
    pub fn scan_skills<T: Send>(&self, task: &Task, map_skill: impl Fn(ScannedSkill) -> T + Sync) -> Result<Vec<T>> {
        Ok(self.scan_with_skipped(task, map_skill)?.0)
    }

    pub fn scan_with_skipped<T: Send>(
        &self,
        task: &Task,
        map_skill: impl Fn(ScannedSkill) -> T + Sync,
    ) -> Result<(Vec<T>, Vec<SkippedEntry>)> {
        let mut listing = self.tree.list_files()?;
        listing.files.sort_unstable();
        listing.symlinks.sort_unstable();
        let filter_by_name = |predicate: fn(&str) -> bool| {
            listing.files.iter().map(String::as_str).filter(move |path| predicate(split_path(path).1))
        };
        let skill_files: Vec<_> = filter_by_name(is_skill_file).collect();
        let skill_directories: HashSet<_> = skill_files.iter().map(|path| split_path(path).0).collect();
        let ancestors: HashSet<_> = skill_files.iter().flat_map(|path| list_ancestors(path)).collect();
        let licence_files: Vec<_> =
            filter_by_name(is_license_file).filter(|path| ancestors.contains(split_path(path).0)).collect();
        let required_paths =
            filter_by_name(|name| is_skill_file(name) || name == OVERRIDES_FILE).chain(licence_files.iter().copied());
        self.tree.prefetch_paths(&required_paths.collect::<Vec<_>>(), task)?;
        let licences: HashMap<_, _> =
            licence_files.par_iter().map(|path| (split_path(path).0, self.find_license(path))).collect();
        task.start_step("Reading skills", skill_files.len());
        let scan_results = skill_files.par_iter().map(|&path| {
            task.advance_progress(1)?;
            let files = list_files_below(&listing.files, split_path(path).0);
            let mut skill = self.read_skill(path, files.contains(&OVERRIDES_FILE));
            skill.license =
                skill.license.or_else(|| list_ancestors(path).find_map(|directory| licences.get(directory)).cloned());
            let is_link = listing.symlinks.binary_search_by(|link| link.as_str().cmp(path)).is_ok();
            let left_out = find_exclusion_reason(path, &skill, |directory| skill_directories.contains(directory));
            Ok(map_skill(ScannedSkill { path, skill, files, is_symlink: is_link, exclusion_reason: left_out }))
        });
        let mut results = run_on_bulk_pool(|| scan_results.collect::<Result<Vec<_>>>())?;
        for (path, error) in &listing.unreadable {
            let skill = create_unreadable_skill(split_path(path).1, error);
            let left_out = find_exclusion_reason(path, &skill, |_| false);
            results.push(map_skill(ScannedSkill {
                path,
                skill,
                files: Vec::new(),
                is_symlink: false,
                exclusion_reason: left_out,
            }));
        }
        Ok((results, listing.skipped))
    }

    fn find_license(&self, path: &str) -> String {
        let identifier = self.tree.read_file(path).ok().and_then(|bytes| detect_license(&decode_text(&bytes).0));
        identifier.map_or_else(|| format!("See {}", split_path(path).1), str::to_owned)
    }

    /// Parses the skill file at `path`. A read error becomes a diagnostic of the skill.
    pub fn read_skill(&self, path: &str, has_overrides: bool) -> Skill {
        let overrides =
            has_overrides.then(|| self.tree.read_file(&join_path(split_path(path).0, OVERRIDES_FILE)).ok()).flatten();
        match self.tree.read_file(path) {
            Ok(bytes) => Skill::parse(self.get_directory_name(path), &bytes, overrides.as_deref()),
            Err(error) => create_unreadable_skill(self.get_directory_name(path), &error),
        }
    }
}

/// Returns the ancestor directories of `path`, from its parent to the root.
pub(super) fn list_ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(split_path(path).0), |directory| {
        (!directory.is_empty()).then(|| split_path(directory).0)
    })
}

fn list_files_below<'a>(sorted_paths: &'a [String], directory: &str) -> Vec<&'a str> {
    let prefix = join_path(directory, "");
    let start_index = sorted_paths.partition_point(|path| *path < prefix);
    sorted_paths[start_index..].iter().map_while(|path| path.strip_prefix(&prefix)).collect()
}
