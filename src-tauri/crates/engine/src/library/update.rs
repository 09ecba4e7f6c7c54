//! Updates skills from their sources, with a three-way merge of local edits.

use std::collections::BTreeMap;

use kitbag_domain::capabilities::Capability;
use kitbag_domain::merge::{MergeConflict, MergeSide, TextMerge};
use kitbag_platform::events::Topic;
use kitbag_platform::files::exists_no_follow;
use kitbag_platform::runtime::run_on_bulk_pool;
use kitbag_platform::tasks::Task;
use kitbag_platform::{Error, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Approval, Library};
use crate::store::origins::{self, Origin, UpstreamStatus};

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct UpdateSkills {
    /// The skills to update. If it is empty, every skill that has an origin is updated.
    pub names: Vec<String>,
    /// If true, only records which skills are outdated.
    pub dry_run: Option<bool>,
    pub approval: Option<Approval>,
    /// The side to keep for each merge conflict, in order, keyed by the outcome's `fingerprint`.
    pub choices: Option<BTreeMap<String, Vec<MergeSide>>>,
    /// The side to keep for each merge conflict that has no entry in `choices`.
    pub keep: Option<MergeSide>,
    /// The text that replaces the merge result of a conflicted file, keyed by the outcome's `fingerprint` and the path.
    pub resolved_texts: Option<BTreeMap<String, BTreeMap<String, String>>>,
    /// If true, the outcome's `text_merges` is populated.
    pub include_text_merges: Option<bool>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct UpdateOutcome {
    pub name: String,
    pub status: UpdateStatus,
    /// True if the skill has local edits.
    pub merged: bool,
    pub clashes: Vec<MergeConflict>,
    /// The whole, unredacted text of each conflicted text file, for an editable preview. Empty unless requested.
    pub text_merges: Vec<TextMerge>,
    /// A digest of the merge inputs, so that choices cannot apply to other versions.
    pub fingerprint: String,
    /// The capabilities that the update adds.
    pub review: Vec<Capability>,
    /// The hash of the merged directory. Pass it in [`Approval::Reviewed`] to approve exactly these files.
    pub hash: String,
    /// The id of the archived version. Pass it to `undo_change`.
    pub earlier: Option<String>,
    pub failure: Option<Error>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum UpdateStatus {
    Updated,
    Current,
    /// The skill would be updated, but this is a dry run.
    Outdated,
    Clashes,
    NeedsApproval,
    Pinned,
    /// The skill was deleted from its source, and stays installed.
    Gone,
    /// The skill has no origin.
    Own,
    Failed,
}

#[derive(Debug, Deserialize, TS)]
pub struct PinSkills {
    pub names: Vec<String>,
    pub pinned: bool,
}

impl UpdateOutcome {
    pub(super) fn new(name: &str, status: UpdateStatus) -> Self {
        Self {
            name: name.to_owned(),
            status,
            merged: false,
            clashes: Vec::new(),
            text_merges: Vec::new(),
            fingerprint: String::new(),
            review: Vec::new(),
            hash: String::new(),
            earlier: None,
            failure: None,
        }
    }

    fn from_error(name: &str, error: Error) -> Self {
        Self { failure: Some(error.with_context(name)), ..Self::new(name, UpdateStatus::Failed) }
    }

    fn to_upstream_status(&self) -> Option<UpstreamStatus> {
        match self.status {
            UpdateStatus::Current => Some(UpstreamStatus::Current),
            UpdateStatus::Outdated | UpdateStatus::Clashes | UpdateStatus::NeedsApproval => {
                Some(UpstreamStatus::Outdated)
            }
            UpdateStatus::Gone => Some(UpstreamStatus::Gone),
            _ => None,
        }
    }
}

impl Library {
    /// Updates each skill atomically. An error in one skill does not affect the others.
    pub fn update_skills(&self, request: UpdateSkills) -> Result<Vec<UpdateOutcome>> {
        let task = self.tasks.start_task("update:");
        let mut names: Vec<_> = request.names.iter().map(String::as_str).collect();
        names.sort_unstable();
        names.dedup();
        let mut stored = self.database.with_connection(|sql| {
            if names.is_empty() { origins::load_origins(sql) } else { origins::find_by_names(sql, &names) }
        })?;
        stored.retain(|name, _| exists_no_follow(&self.home.get_skills_directory().join(name)));
        let report_missing_origin = |name: &&str| match self.find_installed_directory(name) {
            Ok(_) => UpdateOutcome::new(name, UpdateStatus::Own),
            Err(error) => UpdateOutcome { failure: Some(error), ..UpdateOutcome::new(name, UpdateStatus::Failed) },
        };
        let mut outcomes: Vec<_> =
            names.iter().filter(|name| !stored.contains_key(**name)).map(report_missing_origin).collect();
        let mut origins_by_link: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for origin in stored.into_values() {
            if origin.pinned {
                outcomes.push(UpdateOutcome::new(&origin.name, UpdateStatus::Pinned));
            } else {
                origins_by_link.entry(origin.link.clone()).or_default().push(origin);
            }
        }
        for (link, origins) in origins_by_link {
            match self.update_from_source(&link, &origins, &request, &task) {
                Ok(source_outcomes) => outcomes.extend(source_outcomes),
                Err(error) => {
                    outcomes
                        .extend(origins.iter().map(|origin| UpdateOutcome::from_error(&origin.name, error.clone())));
                }
            }
        }
        outcomes.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(outcomes)
    }

    /// Sets `pinned` for the skills `names`. Updates skip a pinned skill without contacting its source.
    pub fn pin_skills(&self, PinSkills { names, pinned }: PinSkills) -> Result<()> {
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let stored = self.database.with_connection(|sql| origins::find_by_names(sql, &names))?;
        for name in &names {
            self.find_installed_directory(name)?;
            if !stored.contains_key(*name) {
                return Err(Error::invalid(format!(
                    "Cannot pin or unpin {name}: it has no source, so nothing would update it"
                )));
            }
        }
        self.modify_origins(&names, |origin| origin.pinned = pinned)
    }

    fn update_from_source(
        &self,
        link: &str,
        origins: &[Origin],
        request: &UpdateSkills,
        task: &Task,
    ) -> Result<Vec<UpdateOutcome>> {
        task.advance_progress(0)?;
        let upstream = self.fetch_upstream(link, origins, task)?;
        let transaction = (request.dry_run != Some(true)).then(|| self.begin_transaction()).transpose()?;
        // Another process may have changed the origins during the fetch.
        let names: Vec<_> = origins.iter().map(|origin| origin.name.as_str()).collect();
        let mut origins = self.database.with_connection(|sql| origins::find_by_names(sql, &names))?;
        origins.retain(|_, origin| origin.link == link && !origin.pinned);
        self.backfill_executables(&mut origins);
        task.start_step("Comparing with the source", origins.len());
        let planned = origins.par_iter().map(|(name, origin)| {
            let planned = self.plan_update(origin, &upstream, request, transaction.as_ref());
            task.advance_progress(1)
                .map(|()| planned.unwrap_or_else(|error| (UpdateOutcome::from_error(name, error), None)))
        });
        let (mut outcomes, entries): (Vec<_>, Vec<_>) =
            run_on_bulk_pool(|| planned.collect::<Result<Vec<_>>>())?.into_iter().unzip();
        let entries: Vec<_> = entries.into_iter().flatten().collect();
        let results = transaction.map(|transaction| transaction.commit(&entries)).transpose()?.unwrap_or_default();
        for (outcome, result) in
            outcomes.iter_mut().filter(|outcome| outcome.status == UpdateStatus::Updated).zip(results)
        {
            if let Err(error) = result {
                *outcome = UpdateOutcome::from_error(&outcome.name, error);
            }
        }
        let statuses =
            outcomes.iter().filter_map(|outcome| Some((outcome.name.as_str(), outcome.to_upstream_status()?)));
        let changed_statuses: BTreeMap<_, _> =
            statuses.filter(|(name, status)| origins[*name].standing != *status).collect();
        let result = self.modify_origins(&changed_statuses.keys().copied().collect::<Vec<_>>(), |origin| {
            if origin.hash == origins[&origin.name].hash {
                origin.standing = changed_statuses[origin.name.as_str()];
            }
        });
        result.unwrap_or_else(|error| {
            log::warn!("could not store the upstream status of the skills from this source: {error}");
        });
        Ok(outcomes)
    }

    fn modify_origins(&self, names: &[&str], modify: impl Fn(&mut Origin)) -> Result<()> {
        if names.is_empty() {
            return Ok(());
        }
        let lock = self.lock_library()?;
        self.database.with_transaction(|sql| {
            let mut stored = origins::find_by_names(sql, names)?;
            stored.values_mut().for_each(modify);
            origins::upsert_origins(sql, stored.values())
        })?;
        drop(lock);
        self.publish_change(&[Topic::Library]);
        Ok(())
    }
}
