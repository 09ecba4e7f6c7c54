//! Progress reporting and cancellation for long-running operations.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::events::Listeners;
use crate::runtime::block_on_cancellable;
use crate::{Error, ErrorCode, Result};

/// The minimum time between progress events. A shorter task emits none.
const REPORT_INTERVAL: Duration = Duration::from_millis(80);

#[derive(Debug, Clone, Serialize, TS)]
pub struct Progress {
    pub id: u64,
    /// The identifier by which the frontend finds the task, such as `source:NAME` or `install:LINK`.
    pub key: String,
    pub label: String,
    pub done: usize,
    /// The unit count of the current step, or 0 if it is unknown.
    pub total: usize,
    pub finished: bool,
}

#[derive(Debug, Deserialize, TS)]
pub struct CancelTaskRequest {
    pub id: u64,
}

#[derive(Default)]
pub struct Tasks {
    pub listeners: Listeners<Progress>,
    next_id: AtomicU64,
    running: Mutex<BTreeMap<u64, Arc<TaskState>>>,
}

struct TaskState {
    progress: Mutex<(Progress, Instant)>,
    is_reported: AtomicBool,
    is_cancelled: AtomicBool,
}

/// A running task, which is unregistered and reported as finished on drop.
pub struct Task<'a> {
    tasks: &'a Tasks,
    state: Arc<TaskState>,
}

impl Tasks {
    pub fn cancel_all(&self) {
        self.running.lock().values().for_each(|task| task.is_cancelled.store(true, Ordering::Relaxed));
    }

    pub fn start_task(&self, key: impl Into<String>) -> Task<'_> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let progress = Progress { id, key: key.into(), label: String::new(), done: 0, total: 0, finished: false };
        let progress = Mutex::new((progress, Instant::now()));
        let state = Arc::new(TaskState { progress, is_reported: false.into(), is_cancelled: false.into() });
        self.running.lock().insert(id, Arc::clone(&state));
        Task { tasks: self, state }
    }

    pub fn cancel_task(&self, CancelTaskRequest { id }: CancelTaskRequest) -> Result<()> {
        if let Some(task) = self.running.lock().get(&id) {
            task.is_cancelled.store(true, Ordering::Relaxed);
        }
        Ok(())
    }
}

impl Task<'_> {
    /// Starts a step of `total` units; 0 means that the count is unknown.
    pub fn start_step(&self, label: impl Into<String>, total: usize) {
        let progress = &mut self.state.progress.lock().0;
        (progress.label, progress.done, progress.total) = (label.into(), 0, total);
    }

    /// Sleeps for `duration`, and fails as soon as the task is cancelled.
    pub fn sleep_cancellable(&self, duration: Duration) -> Result<()> {
        block_on_cancellable(async { tokio::time::sleep(duration).await }, || self.advance_progress(0))
    }

    /// Adds `units` to the progress, and returns `Cancelled` if the task was cancelled. Pass 0 to check only.
    pub fn advance_progress(&self, units: usize) -> Result<()> {
        let mut guard = self.state.progress.lock();
        let (progress, reported_at) = &mut *guard;
        progress.done += units;
        if reported_at.elapsed() >= REPORT_INTERVAL {
            *reported_at = Instant::now();
            self.state.is_reported.store(true, Ordering::Relaxed);
            self.tasks.listeners.notify_listeners(progress);
        }
        if self.state.is_cancelled.load(Ordering::Relaxed) {
            Err(Error::new(ErrorCode::Cancelled, "Cancelled"))
        } else {
            Ok(())
        }
    }
}

impl Drop for Task<'_> {
    fn drop(&mut self) {
        let progress = Progress { finished: true, ..self.state.progress.lock().0.clone() };
        self.tasks.running.lock().remove(&progress.id);
        if self.state.is_reported.load(Ordering::Relaxed) {
            self.tasks.listeners.notify_listeners(&progress);
        }
    }
}
