//! Computes the state of a source and the counts of its skill files.

use kitbag_domain::skill::Diagnostic;
use kitbag_domain::source_spec::{SourceLocation, SourceSpec};
use kitbag_platform::Result;
use kitbag_platform::database::parse_stored_json;
use kitbag_platform::network::is_loopback;
use kitbag_sources::PluginMount;
use kitbag_sources::tree::SkippedEntry;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::catalog::{Catalog, SourceRecord};
use crate::store::sources::find_report_json;

#[derive(Debug, Clone, Serialize, TS)]
pub struct Source {
    #[serde(flatten)]
    pub record: SourceRecord,
    pub state: SourceState,
    pub revision: Option<String>,
    /// The number of skill files: the sum of `skills`, `copies` and the length of `left_out`.
    pub files: usize,
    /// The number of catalog entries.
    pub skills: usize,
    /// The number of mirrors and translations that were merged into entries.
    pub copies: usize,
    pub left_out: Vec<ExcludedSkill>,
    pub problems: Vec<SourceProblem>,
    pub skipped: Vec<SkippedEntry>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SourceState {
    Ready,
    /// The source has not been synced, or its index file is missing.
    Waiting,
    /// Offline mode blocks the source. Its last synced entries stay in the catalog.
    Offline,
    Failed,
    Disabled,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct ExcludedSkill {
    pub path: String,
    pub reason: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct SourceProblem {
    pub path: String,
    #[serde(flatten)]
    pub problem: Diagnostic,
}

/// The result of a sync, apart from the catalog entries.
#[derive(Default, Serialize, Deserialize)]
pub struct SyncReport {
    pub left_out: Vec<ExcludedSkill>,
    pub problems: Vec<SourceProblem>,
    pub skipped: Vec<SkippedEntry>,
    pub mounts: Vec<PluginMount>,
}

impl Catalog {
    pub(crate) fn describe_source(&self, mut record: SourceRecord) -> Result<Source> {
        let segment = self.get_segment(&record);
        let entries = segment.as_ref().map_or(&[][..], |segment| &segment.entries);
        let report = if segment.is_some() { self.load_sync_report(&record.name) } else { Ok(SyncReport::default()) };
        let SyncReport { left_out, problems, skipped, .. } = report.unwrap_or_else(|error| {
            record.failure = Some(error.message);
            SyncReport::default()
        });
        let state = match &record {
            SourceRecord { enabled: false, .. } => SourceState::Disabled,
            _ if self.is_blocked_offline(&record)? => SourceState::Offline,
            SourceRecord { failure: Some(_), .. } => SourceState::Failed,
            _ if segment.is_none() => SourceState::Waiting,
            _ => SourceState::Ready,
        };
        let (skills, copies) = (entries.len(), entries.iter().map(|entry| entry.copies.len()).sum::<usize>());
        let (files, revision) =
            (skills + copies + left_out.len(), segment.and_then(|segment| segment.revision.clone()));
        Ok(Source { record, state, revision, files, skills, copies, left_out, problems, skipped })
    }

    pub(crate) fn load_sync_report(&self, source: &str) -> Result<SyncReport> {
        let Some(json) = self.database.with_connection(|sql| find_report_json(sql, source))? else {
            return Ok(SyncReport::default());
        };
        parse_stored_json(&json, format_args!("sync result of source {source}"))
            .map_err(|error| error.with_hint("Sync the source."))
    }

    /// Returns whether offline mode blocks the host of `source`.
    pub(crate) fn is_blocked_offline(&self, source: &SourceRecord) -> Result<bool> {
        if !self.network.is_offline()? {
            return Ok(false);
        }
        let host = match SourceSpec::parse(&source.link).map(|link| link.target) {
            Ok(SourceLocation::Git(repository)) => match self.sources.find_git() {
                Some(git) => git.resolve_host(&repository.url),
                None => Some(repository.url.get_host().to_owned()).filter(|host| !host.is_empty()),
            },
            Ok(SourceLocation::Web(url)) => Some(url.get_host().to_owned()),
            _ => None,
        };
        Ok(host.is_some_and(|host| !is_loopback(&host)))
    }
}
