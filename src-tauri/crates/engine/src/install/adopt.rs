//! Copies discovered skills into the library, and leaves the originals unchanged.

use std::path::Path;

use kitbag_domain::skill::{SKILL_FILE, is_skill_file};
use kitbag_domain::skill_directory::{SkillDirectory, SkillFile};
use kitbag_domain::tools::SCRIPT_FILE;
use kitbag_platform::files::{find_skill_file, get_file_name, read_limited_bytes, read_portable_files};
use kitbag_platform::{Error, ErrorCode, Result};
use rayon::prelude::*;
use serde::Deserialize;
use ts_rs::TS;

use super::{InstallService, build_ambiguous_name_error};
use crate::library::{Approval, InstallCandidate, InstallOutcome, Installer};

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct AdoptRequest {
    /// Paths of skill directories, `SKILL.md` files or single-file skills.
    pub paths: Vec<String>,
    /// The local name to install under. Valid only for a single skill.
    pub name: Option<String>,
    pub approval: Option<Approval>,
    pub dry_run: Option<bool>,
}

impl InstallService {
    /// Returns one outcome for each of `request.paths`, in order.
    pub fn adopt_skills(&self, request: AdoptRequest) -> Result<Vec<InstallOutcome>> {
        if request.name.is_some() && request.paths.len() > 1 {
            return Err(build_ambiguous_name_error(request.paths.len()));
        }
        let read_candidate = |raw_path: &String| {
            let path = self.home.resolve_path(raw_path)?;
            let path =
                if is_skill_file(&get_file_name(&path)) { path.parent().unwrap_or(&path).to_owned() } else { path };
            let directory_name =
                if path.is_dir() { get_file_name(&path) } else { get_file_name(&path.with_extension("")) };
            let directory = read_discovered_skill(&path);
            let upstream = directory
                .as_ref()
                .ok()
                .and_then(|directory| self.discovery.find_upstream(&path, directory, &directory_name));
            Ok(InstallCandidate::new(directory, &directory_name, request.name.as_deref(), upstream))
        };
        let candidates = request.paths.par_iter().map(read_candidate).collect::<Result<_>>()?;
        let approval = request.approval.unwrap_or_default();
        let mut installer = Installer::begin_install(&self.library, &approval, request.dry_run == Some(true))?;
        installer.add_candidates(candidates)?;
        let outcomes = installer.commit()?.into_iter().zip(request.paths);
        Ok(outcomes.map(|(outcome, path)| InstallOutcome { path, ..outcome }).collect())
    }
}

fn read_discovered_skill(path: &Path) -> Result<SkillDirectory> {
    if get_file_name(path) == SCRIPT_FILE {
        return Err(Error::new(
            ErrorCode::Unsupported,
            "A skills.sh only names its skills, so there is nothing to copy",
        ));
    }
    if !path.is_dir() {
        return Ok(SkillDirectory::new(vec![SkillFile::new_regular(SKILL_FILE, read_limited_bytes(path)?)])?);
    }
    let file =
        find_skill_file(path).ok_or_else(|| Error::not_found(format!("There is no SKILL.md in {}", path.display())))?;
    // If `SKILL.md` is a symlink that leaves `path`, the directory of its target is read instead.
    let canonical_file = dunce::canonicalize(&file)?;
    match canonical_file.parent().filter(|_| file.is_symlink() && is_skill_file(&get_file_name(&canonical_file))) {
        Some(target) => read_portable_files(path).or_else(|_| read_portable_files(target)),
        None => read_portable_files(path),
    }
}
