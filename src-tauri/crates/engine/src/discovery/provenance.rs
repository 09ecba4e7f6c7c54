//! Finds the upstream of a skill that another installer wrote.

use std::path::{Path, PathBuf};

use kitbag_domain::skill_directory::SkillDirectory;
use kitbag_domain::source_spec::{SourceLocation, SourceSpec};
use kitbag_domain::tools::{find_frontmatter_provenance, find_lockfile_provenance};

use super::Scanner;
use super::claude::read_json;
use crate::library::UpstreamLocation;

const USER_LOCKFILE: &str = ".skill-lock.json";
const PROJECT_LOCKFILE: &str = "skills-lock.json";

impl Scanner {
    pub(crate) fn find_upstream(
        &self,
        path: &Path,
        directory: &SkillDirectory,
        directory_name: &str,
    ) -> Option<UpstreamLocation> {
        let skill = directory.parse_skill(directory_name);
        let find_in_lockfile =
            |lockfile: PathBuf| find_lockfile_provenance(&read_json(&lockfile)?, [directory_name, &skill.name]);
        let provenance = find_frontmatter_provenance(&skill)
            .or_else(|| self.list_lockfiles(path).into_iter().find_map(find_in_lockfile))?;
        let link = provenance.reference.map_or_else(
            || provenance.source_spec.clone(),
            |reference| format!("{}#{reference}", provenance.source_spec),
        );
        let SourceLocation::Git(repository) = SourceSpec::parse(&link).ok()?.target else { return None };
        Some(UpstreamLocation {
            source: repository.format_label(),
            source_spec: repository.to_string(),
            path: provenance.path,
            revision: None,
        })
    }

    /// Returns the lockfiles in the scope of `path`, since a project skill and a user skill can share a name.
    fn list_lockfiles(&self, path: &Path) -> Vec<PathBuf> {
        let roots = self.list_roots(None).unwrap_or_default();
        if !roots.iter().any(|root| root.kind == super::RootKind::Folder && path.starts_with(&root.path)) {
            return path.ancestors().take(5).map(|directory| directory.join(PROJECT_LOCKFILE)).collect();
        }
        let state_directory = self
            .environment
            .get_os_variable("XDG_STATE_HOME")
            .map(|state_directory| Path::new(&state_directory).join("skills"));
        state_directory
            .into_iter()
            .chain([self.home.user_directory.join(".agents")])
            .map(|directory| directory.join(USER_LOCKFILE))
            .collect()
    }
}
