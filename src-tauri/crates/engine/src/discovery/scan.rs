//! Scans all roots for skills.

use std::path::Path;

use kitbag_domain::skill::{Diagnostic, Skill};
use kitbag_domain::text::decode_text;
use kitbag_domain::tools::{ToolScope, parse_script_skills};
use kitbag_platform::Result;
use kitbag_platform::files::{read_limited_bytes, read_skill};
use rayon::prelude::*;
use serde::Serialize;
use ts_rs::TS;

use super::Scanner;
use super::deduplication::{deduplicate_entries, mark_shadowed};
use super::metadata::ScanCache;
use super::roots::Root;
use super::walk::{DirectoryWalker, ScanEntry, ScanWarning};
use crate::store::projects::read_project_settings;

pub struct ScanResult {
    /// User skills, then project skills. In each scope, those of a `skills.sh` are last.
    pub skills: Vec<DiscoveredSkill>,
    pub warnings: Vec<ScanWarning>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct DiscoveredSkill {
    pub name: String,
    pub description: String,
    /// The path of `SKILL.md`, the flat file or `skills.sh`, at the first location.
    pub path: String,
    pub scope: ToolScope,
    pub kind: RootKind,
    /// The ids of the tools whose directories contain the skill.
    pub tools: Vec<&'static str>,
    pub shadowed: bool,
    /// The path of the project skill that overrides this one.
    pub shadowed_by: Option<String>,
    /// Every path at which the skill was found.
    pub places: Vec<String>,
    pub problems: Vec<Diagnostic>,
    /// The number of invocations that Claude Code recorded.
    pub uses: Option<u64>,
    #[serde(skip)]
    pub(crate) local_name: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RootKind {
    Folder,
    Added,
    Plugin,
    Script,
}

impl Scanner {
    /// Finds the user's skills and, if `project` is given, the skills of that directory.
    pub fn scan_skills(&self, project: Option<&str>) -> Result<ScanResult> {
        let project = project.map(|project| self.home.resolve_existing_directory(project)).transpose()?;
        let roots = self.list_roots(project.as_deref())?;
        let ((entries, troubles), usage_counts) =
            rayon::join(|| self.walk_roots(&roots, false), || self.read_usage_counts());
        self.watch_roots(&roots, &entries);
        let mut skills = deduplicate_entries(&entries, &usage_counts);
        if !project
            .map(|project| self.database.with_connection(|sql| read_project_settings(sql, &project)))
            .transpose()?
            .is_none_or(|record| record.keep_both)
        {
            mark_shadowed(&mut skills);
        }
        Ok(ScanResult { skills, warnings: troubles })
    }

    pub(super) fn walk_roots<'a>(
        &self,
        roots: &'a [Root],
        includes_nested: bool,
    ) -> (Vec<ScanEntry<'a>>, Vec<ScanWarning>) {
        let cache_file = self.home.get_cache_directory().join("discovery");
        let cache = ScanCache::from_file(&cache_file);
        let walker = DirectoryWalker { cache: &cache, includes_nested, warnings: Default::default() };
        let entries = roots.par_iter().flat_map_iter(|root| walker.walk_root(root)).collect();
        let mut warnings = walker.warnings.into_inner();
        warnings.sort();
        warnings.dedup();
        cache.save_if_dirty(&cache_file).unwrap_or_else(|error| log::warn!("could not cache the scan: {error}"));
        (entries, warnings)
    }
}

impl DiscoveredSkill {
    pub(crate) fn read_skill(&self) -> Skill {
        let path = Path::new(&self.path);
        if self.kind != RootKind::Script {
            return read_skill(path);
        }
        let skills = parse_script_skills(&decode_text(&read_limited_bytes(path).unwrap_or_default()).0).into_iter();
        skills.map(|(skill, _)| skill).find(|skill| skill.name == self.name).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use crate::api::fixture::Fixture;

    #[test]
    fn scans_the_config_directory_from_the_environment() {
        let directory = tempfile::tempdir().unwrap();
        fs_err::create_dir(directory.path().join("skills")).unwrap();
        fs_err::write(directory.path().join("skills/pdf.md"), "---\nname: pdf\ndescription: Reads PDFs\n---\nRead.")
            .unwrap();
        let fixture = Fixture::new(&[("CLAUDE_CONFIG_DIR", directory.path().to_str().unwrap())]);
        let skills = fixture.engine.scan_skills(None).unwrap().skills;
        assert!(skills.iter().any(|skill| skill.name == "pdf" && skill.tools.contains(&"claude-code")), "{skills:?}");
    }
}
