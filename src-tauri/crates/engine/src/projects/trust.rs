//! Project trust: an approval of a project's capabilities that expires when they change.

use std::path::Path;

use kitbag_domain::capabilities::{self, Capability, CapabilityKind, PLUGIN_MANIFEST};
use kitbag_domain::projects::{REVIEWED_FILES, list_settings_capabilities};
use kitbag_domain::skill::{SKILL_FILE, is_skill_file};
use kitbag_domain::skill_directory::{SkillDirectory, SkillFile};
use kitbag_domain::text::{compute_sha256_hex, decode_text};
use kitbag_domain::tools::ToolScope;
use kitbag_platform::Result;
use kitbag_platform::files::{get_file_name, ignore_not_found, read_limited_bytes, read_skill, read_tracked_files};
use rayon::prelude::*;
use serde::Deserialize;
use ts_rs::TS;

use super::{ProjectReference, ProjectView, Projects};
use crate::discovery::RootKind;

#[derive(Debug, Deserialize, TS)]
pub struct TrustProject {
    pub project: String,
    /// The `ProjectView::digest` to approve. `None` revokes trust.
    pub digest: Option<String>,
}

pub(super) fn hash_capabilities(capabilities: &[Capability]) -> Result<String> {
    let keys: Vec<_> =
        capabilities.iter().map(|capability| (capability.kind, &capability.path, &capability.text)).collect();
    Ok(compute_sha256_hex(serde_json::to_vec(&keys)?))
}

impl Projects {
    pub fn trust_project(&self, TrustProject { project, digest }: TrustProject) -> Result<ProjectView> {
        self.update_project(&project, |record| record.trusted_digest = digest)?;
        self.get_project_view(ProjectReference { project })
    }

    pub(super) fn list_project_capabilities(&self, project: &Path) -> Result<Vec<Capability>> {
        let mut capabilities = Vec::new();
        for path in REVIEWED_FILES {
            let bytes = ignore_not_found(read_limited_bytes(&project.join(path)))?.unwrap_or_default();
            capabilities.extend(list_settings_capabilities(path, &decode_text(&bytes).0));
        }
        let mut skills = self.discovery.scan_skills(Some(&project.to_string_lossy()))?.skills;
        skills.retain(|skill| skill.scope == ToolScope::Project && skill.kind == RootKind::Folder);
        let paths = skills.par_iter().flat_map(|skill| &skill.places);
        capabilities.par_extend(paths.flat_map_iter(|path| list_skill_capabilities(Path::new(path), project)));
        Ok(capabilities)
    }
}

fn list_skill_capabilities(file: &Path, project: &Path) -> Vec<Capability> {
    let (root, skill) = (file.parent().unwrap_or(file), read_skill(file));
    let directory = is_skill_file(&get_file_name(file)).then(|| read_tracked_files(root).ok()).flatten();
    let create_single_file_directory =
        || SkillDirectory::new(vec![SkillFile::new_regular(SKILL_FILE, skill.text.clone())]).unwrap_or_default();
    let mut capabilities =
        capabilities::list_capabilities(&skill, &directory.unwrap_or_else(create_single_file_directory));
    capabilities.retain(|capability| capability.kind.needs_approval());
    // The tool follows symlinks and has no size limits, so it can load a plugin that `read_tracked_files` rejects.
    let is_plugin = is_skill_file(&get_file_name(file)) && root.join(PLUGIN_MANIFEST).exists();
    if is_plugin && capabilities.iter().all(|capability| capability.kind != CapabilityKind::PluginManifest) {
        let (path, text) = (PLUGIN_MANIFEST.to_owned(), "Kitbag could not read its hooks and servers".to_owned());
        capabilities.push(Capability { kind: CapabilityKind::PluginManifest, path, line: None, text });
    }
    for capability in &mut capabilities {
        let path = if is_skill_file(&capability.path) { file.to_owned() } else { root.join(&capability.path) };
        capability.path = path.strip_prefix(project).unwrap_or(&path).display().to_string();
    }
    capabilities
}
