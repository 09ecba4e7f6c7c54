//! Installs a batch of skills in one transaction: resolves names, checks approval, stages and commits.

use std::collections::HashMap;

use kitbag_domain::capabilities::{self, Capability};
use kitbag_domain::name;
use kitbag_domain::skill::{Diagnostic, DiagnosticKind, Skill};
use kitbag_domain::skill_directory::SkillDirectory;
use kitbag_domain::source_spec::make_location_key;
use kitbag_platform::files::{exists_no_follow, read_tracked_files};
use kitbag_platform::{Error, ErrorCode, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::archive::{ArchiveReason, ArchivedVersion};
use super::journal::JournalEntry;
use super::objects::MIN_BULK_OBJECT_BYTES;
use super::transaction::LibraryTransaction;
use super::{Library, approvals};
use crate::store::origins::{self, Origin, UpstreamStatus};

/// The skills that the user permits to run code or widen permissions.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Approval {
    #[default]
    Nothing,
    /// The hashes of the skill directories that the user reviewed.
    Reviewed(Vec<String>),
    Everything,
}

impl Approval {
    pub fn permits_capabilities(&self, review: &[Capability], hash: &str) -> bool {
        self.includes_hash(hash) || !review.iter().any(|ability| ability.kind.needs_approval())
    }

    pub(crate) fn includes_hash(&self, hash: &str) -> bool {
        match self {
            Self::Nothing => false,
            Self::Reviewed(hashes) => hashes.iter().any(|reviewed| reviewed == hash),
            Self::Everything => true,
        }
    }
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct InstallOutcome {
    /// The local name.
    pub name: String,
    /// The path of the `SKILL.md` in its source.
    pub path: String,
    pub status: InstallStatus,
    pub review: Vec<Capability>,
    pub problems: Vec<Diagnostic>,
    /// The directory hash. Pass it in [`Approval::Reviewed`] to approve exactly these files.
    pub hash: String,
    pub calls: Vec<String>,
    /// An unused name, if `status` is `NameTaken`.
    pub suggested_name: Option<String>,
    /// The error that prevented the install.
    pub failure: Option<Error>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum InstallStatus {
    Installed,
    /// The skill was already installed.
    Unchanged,
    /// The skill would be installed, but this is a dry run.
    Planned,
    NeedsApproval,
    NameTaken,
    Refused,
}

/// A skill that has been read for installation.
pub struct InstallCandidate {
    pub directory: SkillDirectory,
    pub outcome: InstallOutcome,
    /// True if the user chose the name, so that a copy under another name does not count as installed.
    has_explicit_name: bool,
    /// `None` for a user-authored skill.
    upstream: Option<UpstreamLocation>,
}

#[derive(Debug, Clone)]
pub struct UpstreamLocation {
    pub source: String,
    pub source_spec: String,
    pub path: String,
    pub revision: Option<String>,
}

impl InstallCandidate {
    /// If `content` is an error, the candidate has the status `Refused`, and the rest of the batch is unaffected.
    pub fn new(
        content: Result<SkillDirectory>,
        directory_name: &str,
        name: Option<&str>,
        upstream: Option<UpstreamLocation>,
    ) -> Self {
        let (content, failure) =
            content.map_or_else(|error| (SkillDirectory::default(), Some(error)), |content| (content, None));
        let skill = content.parse_skill(directory_name);
        let failure = failure.or_else(|| find_fatal_error(&skill));
        let outcome = InstallOutcome {
            name: name.map_or_else(|| skill.to_local_name(), name::to_local_name),
            path: upstream.as_ref().map(|upstream| upstream.path.clone()).unwrap_or_default(),
            status: if failure.is_some() { InstallStatus::Refused } else { InstallStatus::Planned },
            review: capabilities::list_capabilities(&skill, &content),
            problems: if failure.is_some() { Vec::new() } else { skill.diagnostics },
            hash: content.compute_hash(),
            calls: skill.calls,
            suggested_name: None,
            failure,
        };
        Self { directory: content, outcome, has_explicit_name: name.is_some(), upstream }
    }

    fn make_location_key(&self) -> Option<String> {
        self.upstream.as_ref().map(|upstream| make_location_key(&upstream.source_spec, &upstream.path))
    }
}

pub(super) fn find_fatal_error(skill: &Skill) -> Option<Error> {
    let diagnostic = skill.find_fatal_diagnostic()?;
    let code = if diagnostic.kind == DiagnosticKind::OverLimit { ErrorCode::OverLimit } else { ErrorCode::Invalid };
    Some(Error::new(code, diagnostic.to_string()))
}

/// A batch of installs. Dropping it without [`Self::commit`] changes nothing.
pub struct Installer<'a> {
    library: &'a Library,
    approval: &'a Approval,
    /// `None` in a dry run.
    transaction: Option<LibraryTransaction<'a>>,
    hashes_by_name: HashMap<String, String>,
    entries: Vec<JournalEntry>,
    outcomes: Vec<InstallOutcome>,
}

impl<'a> Installer<'a> {
    pub fn begin_install(library: &'a Library, approval: &'a Approval, dry_run: bool) -> Result<Self> {
        let transaction = (!dry_run).then(|| library.begin_transaction()).transpose()?;
        Ok(Self {
            library,
            approval,
            transaction,
            hashes_by_name: HashMap::new(),
            entries: Vec::new(),
            outcomes: Vec::new(),
        })
    }

    pub fn add_candidates(&mut self, mut candidates: Vec<InstallCandidate>) -> Result<()> {
        let locations: Vec<_> = candidates.iter().filter_map(InstallCandidate::make_location_key).collect();
        let mut names_by_location: HashMap<_, Vec<_>> = HashMap::new();
        for origin in
            self.library.database.with_connection(|sql| origins::find_by_locations(sql, &locations))?.into_values()
        {
            names_by_location.entry(make_location_key(&origin.link, &origin.path)).or_default().push(origin.name);
        }
        for candidate in candidates.iter_mut().filter(|candidate| candidate.outcome.failure.is_none()) {
            let existing_names = candidate.make_location_key().and_then(|location| names_by_location.remove(&location));
            self.resolve_status(candidate, existing_names.unwrap_or_default());
        }
        if let Some(transaction) = &self.transaction {
            let planned = candidates.par_iter().filter(|candidate| candidate.outcome.status == InstallStatus::Planned);
            self.entries
                .extend(planned.map(|candidate| stage_addition(candidate, transaction)).collect::<Result<Vec<_>>>()?);
        }
        self.outcomes.extend(candidates.into_iter().map(|candidate| candidate.outcome));
        Ok(())
    }

    /// Replaces and archives the skill that has the approved `candidate`'s name. Fails unless that skill has `hash`.
    pub fn replace_skill(&mut self, candidate: InstallCandidate, hash: &str) -> Result<()> {
        let name = &candidate.outcome.name;
        let current = read_tracked_files(&self.library.find_replaceable_directory(name)?)?;
        if current.compute_hash() != hash {
            return Err(Error::new(ErrorCode::WouldOverwrite, format!("Cannot replace {name}: it has just changed"))
                .with_hint("Try again."));
        }
        let old = ArchivedVersion::new(
            name,
            ArchiveReason::Updated,
            self.library.find_origin(name)?,
            self.library.clock.get_time_ms(),
        );
        if let Some(transaction) = &self.transaction {
            let origin = store_origin(&candidate, transaction, 1)?.map(|origin| Origin { is_updated: true, ..origin });
            let approvals = self.library.list_added_digests(name, &current, &candidate.directory)?;
            let entry = transaction.stage_replacement(Some(&current), &candidate.directory, origin, old)?;
            self.entries.push(entry.with_approvals(approvals));
        }
        self.outcomes.push(candidate.outcome);
        Ok(())
    }

    pub fn outcomes(&self) -> &[InstallOutcome] {
        &self.outcomes
    }

    /// Sets the candidate's name and status. `existing_names` are the skills installed from the same location.
    fn resolve_status(
        &mut self,
        InstallCandidate { outcome, has_explicit_name, upstream, .. }: &mut InstallCandidate,
        existing_names: Vec<String>,
    ) {
        let skills = self.library.home.get_skills_directory();
        let is_taken = |name: &str| self.hashes_by_name.contains_key(name) || exists_no_follow(&skills.join(name));
        let existing_names =
            existing_names.into_iter().filter(|name| (!*has_explicit_name || *name == outcome.name) && is_taken(name));
        if let Some(existing_name) = existing_names.min_by_key(|name| (*name != outcome.name, name.clone())) {
            (outcome.name, outcome.status) = (existing_name, InstallStatus::Unchanged);
        } else if is_taken(&outcome.name) {
            let read_installed_hash = || Some(read_tracked_files(&skills.join(&outcome.name)).ok()?.compute_hash());
            if self.hashes_by_name.get(&outcome.name).cloned().or_else(read_installed_hash).as_ref()
                == Some(&outcome.hash)
            {
                outcome.status = InstallStatus::Unchanged;
                return;
            }
            let publisher =
                upstream.as_ref().and_then(|upstream| upstream.source.split('/').next()).unwrap_or_default();
            let unused_name = name::make_unique_name(&outcome.name, publisher, is_taken);
            let error =
                Error::new(ErrorCode::NameTaken, format!("A different skill named {} is installed", outcome.name));
            outcome.failure =
                Some(error.with_hint(format!("Install this one under another name, such as {unused_name}.")));
            (outcome.status, outcome.suggested_name) = (InstallStatus::NameTaken, Some(unused_name));
        } else if self.approval.permits_capabilities(&outcome.review, &outcome.hash) {
            self.hashes_by_name.insert(outcome.name.clone(), outcome.hash.clone());
        } else {
            let error =
                Error::new(ErrorCode::NeedsApproval, format!("{} can run code or widen permissions", outcome.name));
            outcome.failure = Some(error.with_hint("Review what it can do, and approve it."));
            outcome.status = InstallStatus::NeedsApproval;
        }
    }

    pub fn commit(mut self) -> Result<Vec<InstallOutcome>> {
        let results =
            self.transaction.map(|transaction| transaction.commit(&self.entries)).transpose()?.unwrap_or_default();
        let planned = self.outcomes.iter_mut().filter(|outcome| outcome.status == InstallStatus::Planned);
        for (outcome, result) in planned.zip(results) {
            outcome.status = if result.is_ok() { InstallStatus::Installed } else { InstallStatus::Refused };
            outcome.failure = result.err();
        }
        Ok(self.outcomes)
    }
}

fn stage_addition(candidate: &InstallCandidate, transaction: &LibraryTransaction) -> Result<JournalEntry> {
    let InstallCandidate { directory, outcome, upstream, .. } = candidate;
    transaction.stage_directory(&outcome.name, directory)?;
    let entry = JournalEntry::new_add(&outcome.name, store_origin(candidate, transaction, MIN_BULK_OBJECT_BYTES)?);
    // If there is an upstream, the merge base records the approved capabilities.
    Ok(if upstream.is_some() { entry } else { entry.with_approvals(approvals::list_digests(directory)) })
}

/// Stores the merge base of a `candidate` that has an upstream, and returns its origin.
fn store_origin(
    candidate: &InstallCandidate,
    transaction: &LibraryTransaction,
    min_object_bytes: usize,
) -> Result<Option<Origin>> {
    let Some(UpstreamLocation { source, source_spec: link, path, revision }) = candidate.upstream.clone() else {
        return Ok(None);
    };
    Ok(Some(Origin {
        name: candidate.outcome.name.clone(),
        source,
        link,
        path,
        revision,
        hash: candidate.outcome.hash.clone(),
        base: transaction.bases.add_base(&candidate.directory, min_object_bytes)?,
        installed_at: transaction.library.clock.get_time_ms(),
        pinned: false,
        standing: UpstreamStatus::Current,
        executables: Some(candidate.directory.list_executables()),
        is_updated: false,
    }))
}
