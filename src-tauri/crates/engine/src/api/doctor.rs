//! Diagnoses this installation without using the network.

use kitbag_platform::{Error, ErrorCode, Result};
use serde::Serialize;

use super::Engine;

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub subject: &'static str,
    pub health: Health,
    pub detail: String,
    pub hint: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    /// A feature is unavailable or needs attention.
    Warning,
    /// An error that prevents normal operation.
    Broken,
}

impl Engine {
    pub fn run_diagnostics(&self) -> Vec<Diagnosis> {
        let git = which::which("git").map_err(|_| {
            Error::not_found("not installed, so of all repositories only public ones on GitHub can be read")
                .with_hint("Install git.")
        });
        let network = self
            .network
            .is_offline()
            .map(|offline| if offline { "offline: only this computer is contacted" } else { "allowed" });
        let checks = [
            ("Version", Health::Broken, Ok(env!("CARGO_PKG_VERSION").to_owned())),
            ("Home", Health::Broken, self.diagnose_home()),
            ("Database", Health::Broken, self.diagnose_database()),
            ("Library", Health::Warning, self.diagnose_library()),
            ("Sources", Health::Warning, self.diagnose_sources()),
            (
                "Conflict subjects",
                Health::Warning,
                self.assistants.get_subjects_error().map_or(Ok("readable".to_owned()), Err),
            ),
            ("Network", Health::Warning, network.map(str::to_owned)),
            ("git", Health::Warning, git.map(|path| path.display().to_string())),
            ("Claude Code", Health::Warning, self.runs.find_claude_program().map(|path| path.display().to_string())),
            ("Log", Health::Warning, Ok(self.home.get_log_path().display().to_string())),
        ];
        let diagnoses = checks.into_iter().map(|(subject, health, result)| match result {
            Ok(detail) => Diagnosis { subject, health: Health::Ok, detail, hint: None },
            Err(error) => Diagnosis { subject, health, detail: error.message, hint: error.hint },
        });
        diagnoses.collect()
    }

    fn diagnose_home(&self) -> Result<String> {
        self.home.ensure_private()?;
        tempfile::NamedTempFile::new_in(&self.home.root)?;
        Ok(self.home.root.display().to_string())
    }

    fn diagnose_database(&self) -> Result<String> {
        let Some(damage) = self.library.get_corruption_report()? else {
            return Ok(self.home.get_database_path().display().to_string());
        };
        let error = Error::new(ErrorCode::Database, format!("it was damaged, and was set aside in {}", damage.folder));
        Err(error.with_hint("See `kitbag backup`."))
    }

    fn diagnose_library(&self) -> Result<String> {
        let library = self.library.load_snapshot()?;
        let unreadable = library
            .records
            .iter()
            .filter(|record| record.summary.problems.iter().any(|problem| problem.kind.is_fatal()));
        let names: Vec<_> = unreadable.map(|record| record.name.as_str()).collect();
        if names.is_empty() {
            return Ok(format!("{} installed", library.records.len()));
        }
        let error = Error::invalid(format!("cannot be read: {}", names.join(", ")));
        Err(error.with_hint(format!("See `kitbag check {}`.", self.home.get_skills_directory().display())))
    }

    fn diagnose_sources(&self) -> Result<String> {
        let mut sources = self.catalog.list_source_records()?;
        sources.iter().try_for_each(|source| self.catalog.load_sync_report(&source.name).map(drop))?;
        sources.retain(|source| source.enabled);
        let failed: Vec<_> =
            sources.iter().filter(|source| source.failure.is_some()).map(|source| source.name.as_str()).collect();
        if failed.is_empty() {
            return Ok(format!("{} enabled", sources.len()));
        }
        Err(Error::invalid(format!("the last sync failed for {}", failed.join(", ")))
            .with_hint("See `kitbag source list`."))
    }
}
