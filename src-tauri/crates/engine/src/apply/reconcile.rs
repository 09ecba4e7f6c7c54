//! Reconciles applied targets after an assistant or a library skill has changed.

use std::collections::BTreeMap;

use kitbag_platform::events::{Listeners, Topic};
use kitbag_platform::files::{FileLock, StagingDirectory, has_abandoned_entries, remove_abandoned_entries};
use kitbag_platform::{Error, Result};
use parking_lot::Mutex;
use serde::Serialize;
use ts_rs::TS;

use super::manifest::ApplyManifest;
use super::operations::APPLY_LOCK;
use super::target::ApplyTarget;
use super::{Applier, pause, untracked};

/// The result of reconciling one target.
#[derive(Debug, Clone, Serialize, TS)]
pub struct ReconcileOutcome {
    /// `None` for the user's own directories.
    pub project: Option<String>,
    /// Whether any file was written or removed.
    pub changed: bool,
    /// The reasons for skipping files: the target is paused, or the user edited them.
    pub notes: Vec<String>,
    /// The errors that prevented files from being updated.
    pub failures: Vec<String>,
    /// Whether the target was already out of date before this process changed anything.
    pub was_outdated: bool,
}

#[derive(Default)]
pub(crate) struct ReconcileState {
    pub listeners: Listeners<ReconcileOutcome>,
    pub pending_marker: PendingMarker,
}

/// A marker that exists from a process's first change until its clean shutdown.
#[derive(Default)]
pub(crate) struct PendingMarker(Mutex<Option<Marker>>);

struct Marker {
    /// If the process is killed, the next one finds this abandoned and reconciles.
    _directory: StagingDirectory,
    /// Each target's input digest before the first change.
    initial_digests: BTreeMap<String, String>,
}

impl PendingMarker {
    pub fn clear(&self) {
        self.0.lock().take();
    }

    fn was_outdated(&self, key: &str, input_digest: &str) -> bool {
        self.0
            .lock()
            .as_ref()
            .is_none_or(|marker| marker.initial_digests.get(key).is_some_and(|old| old == input_digest))
    }
}

impl Applier {
    /// Creates the pending marker. Call it before changing an assistant or a skill, outside any transaction.
    pub(crate) fn mark_reconcile_pending(&self) {
        let mut marker = self.state.pending_marker.0.lock();
        if marker.is_none() {
            let compute = |(key, manifest)| Some((key, self.compute_input_digest(&manifest).ok()?));
            let initial_digests = self.list_manifests().unwrap_or_default().into_iter().filter_map(compute).collect();
            // On a full disk there is no marker, but emptying the trash must still work.
            *marker = StagingDirectory::create(&self.home.get_signals_directory().join("pending"))
                .map(|directory| Marker { _directory: directory, initial_digests })
                .inspect_err(|error| log::warn!("failed to create the reconciliation marker: {error}"))
                .ok();
        }
    }

    /// Reconciles the targets if a killed process left a pending marker.
    pub(crate) fn recover_targets(&self) {
        let markers = self.home.get_signals_directory().join("pending");
        if has_abandoned_entries(&markers) {
            self.reconcile_targets();
            remove_abandoned_entries(&markers).unwrap_or_else(|error| log::warn!("failed to remove markers: {error}"));
        }
    }

    /// Updates each target whose inputs changed, and emits its outcome. Other targets are neither read nor written.
    pub(crate) fn reconcile_targets(&self) {
        let outcomes = self.reconcile_outdated_targets().unwrap_or_else(|error| {
            let failures = vec![error.message];
            vec![ReconcileOutcome { project: None, changed: false, notes: Vec::new(), failures, was_outdated: false }]
        });
        if !outcomes.is_empty() {
            self.events.publish_topics(&[Topic::Discovery]);
        }
        outcomes.into_iter().for_each(|outcome| self.state.listeners.notify_listeners(&outcome));
    }

    fn reconcile_outdated_targets(&self) -> Result<Vec<ReconcileOutcome>> {
        if self.list_manifests()?.is_empty() {
            return Ok(Vec::new());
        }
        let _lock = FileLock::acquire(&self.home, APPLY_LOCK)?;
        let mut outcomes = Vec::new();
        for (key, manifest) in self.list_manifests()? {
            let input_digest = self.compute_input_digest(&manifest)?;
            if input_digest != manifest.input_digest || !manifest.staging.is_empty() {
                let was_outdated = self.state.pending_marker.was_outdated(&key, &input_digest);
                let outcome = self.reconcile_target(&self.create_target(&key), &manifest, input_digest)?;
                outcomes.push(ReconcileOutcome { was_outdated, ..outcome });
            }
        }
        Ok(outcomes)
    }

    /// A failure is stored in the manifest and reported in the outcome, so it does not stop the other targets.
    fn reconcile_target(
        &self,
        target: &ApplyTarget,
        stored: &ApplyManifest,
        input_digest: String,
    ) -> Result<ReconcileOutcome> {
        let key = target.get_key();
        let mut manifest = ApplyManifest { input_digest, ..stored.clone() };
        self.track_removed_skills(&mut manifest)?;
        let changed = self.update_target(target, &manifest, stored).or_else(|Error { message, .. }| {
            let current = self.list_manifests()?.remove(&key).unwrap_or_default();
            let (held_back, failures) = (vec![message.clone()], vec![message]);
            self.store_manifest(
                &key,
                &ApplyManifest { held_back, failures, input_digest: manifest.input_digest, ..current },
            )?;
            Ok::<_, Error>(false)
        })?;
        let ApplyManifest { paused, held_back, failures, .. } = self.list_manifests()?.remove(&key).unwrap_or_default();
        let (notes, failures) = match paused {
            Some(reason) => (vec![format!("Paused, because {reason}")], Vec::new()),
            None => (held_back.into_iter().filter(|message| !failures.contains(message)).collect(), failures),
        };
        let project = target.project.is_some().then_some(key);
        Ok(ReconcileOutcome { project, changed, notes, failures, was_outdated: false })
    }

    /// Returns whether any file changed.
    fn update_target(&self, target: &ApplyTarget, manifest: &ApplyManifest, stored: &ApplyManifest) -> Result<bool> {
        let store_paused = |reason| {
            self.store_manifest(&target.get_key(), &ApplyManifest { paused: Some(reason), ..manifest.clone() })
        };
        if let Some(reason) = self.find_blocking_reason(target, manifest) {
            return store_paused(reason).map(|()| false);
        }
        let (mut builder, desired) = self.build_plan(target, manifest, &Default::default())?;
        if let Some(reason) = pause::find_absent_files(target, manifest, Some(&builder.new)) {
            return store_paused(reason).map(|()| false);
        }
        untracked::adopt_pulled_changes(&mut builder, &desired);
        self.commit_plan(&builder, stored).map(|()| !builder.writes.is_empty())
    }
}
