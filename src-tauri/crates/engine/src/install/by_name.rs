//! Non-interactive installation by skill name.

use kitbag_platform::{Error, ErrorCode, Result};

use super::{InstallReport, InstallRequest, InstallService};

impl InstallService {
    /// Installs `request.from` as a catalog id or name, never as a path or a source spec.
    pub fn install_from_catalog(&self, request: InstallRequest) -> Result<InstallReport> {
        let task = self.tasks.start_task(format!("install:{}", request.from));
        let build_not_found_error = || Error::not_found(format!("The catalog has no skill named {}", request.from));
        let from = self.catalog.resolve_source_skill(&request.from, &task)?.ok_or_else(build_not_found_error)?.id;
        self.install_skills(InstallRequest { from, ..request })
    }

    /// Installs the skill `name` from `request.from`. If that has one skill with another name, installs it as `name`.
    pub fn install_by_name(&self, name: &str, request: InstallRequest) -> Result<InstallReport> {
        match self.install_skills(InstallRequest { skills: Some(vec![name.to_owned()]), ..request.clone() }) {
            Err(not_found_error) if not_found_error.code == ErrorCode::NotFound => {
                let report =
                    self.install_skills(InstallRequest { name: request.name.or(Some(name.to_owned())), ..request })?;
                if report.choices.is_empty() { Ok(report) } else { Err(not_found_error) }
            }
            result => result,
        }
    }
}
