//! Debounced file system events.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::Mutex;

use crate::{Error, ErrorCode, Result};

/// The debounce interval, which groups the events of one editor save into one batch.
const DEBOUNCE_INTERVAL: Duration = Duration::from_millis(30);

/// Watches paths, not inodes: a directory that is deleted, moved or replaced is watched again once it exists.
pub struct Watcher {
    state: Arc<Mutex<WatcherState>>,
}

struct WatcherState {
    backend: RecommendedWatcher,
    directories: BTreeMap<PathBuf, RecursiveMode>,
}

impl Watcher {
    /// Calls `on_change` with each batch of changed paths. After an event overflow, it includes all watched
    /// directories.
    pub fn new(on_change: impl Fn(&BTreeSet<PathBuf>) + Send + 'static) -> Result<Self> {
        let (sender, events) = mpsc::channel::<notify::Result<Event>>();
        // The default mask includes open events, so reading a changed file would trigger another change.
        let backend = RecommendedWatcher::new(sender, Config::default().with_event_kinds(EventKindMask::CORE))?;
        let state = Arc::new(Mutex::new(WatcherState { backend, directories: BTreeMap::new() }));
        let weak_state = Arc::downgrade(&state);
        std::thread::spawn(move || {
            while let Ok(first) = events.recv() {
                let deadline = Instant::now() + DEBOUNCE_INTERVAL;
                let rest =
                    std::iter::from_fn(|| events.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok());
                let batch: Vec<_> = std::iter::once(first).chain(rest).flatten().collect();
                let Some(state) = weak_state.upgrade() else { return };
                let replaced_directories = state.lock().renew_watches(&batch);
                on_change(&batch.into_iter().flat_map(|event| event.paths).chain(replaced_directories).collect());
            }
        });
        Ok(Self { state })
    }

    pub fn watch_children(&self, directory: &Path) -> Result<()> {
        self.state.lock().add_watch(directory, RecursiveMode::NonRecursive)
    }

    pub fn watch_recursively(&self, directory: &Path) -> Result<()> {
        self.state.lock().add_watch(directory, RecursiveMode::Recursive)
    }
}

impl WatcherState {
    /// While `directory` is missing, watches its nearest existing ancestor, which reports its creation.
    fn add_watch(&mut self, directory: &Path, mode: RecursiveMode) -> Result<()> {
        self.directories.insert(directory.to_owned(), mode);
        let mut watched_path = None;
        // Repeats because the nearest existing path can change before its watch starts.
        while let Some(path) = directory.ancestors().find(|path| path.is_dir())
            && watched_path.replace(path) != Some(path)
        {
            let is_recursive = |ancestor: &Path| self.directories.get(ancestor) == Some(&RecursiveMode::Recursive);
            let result = if path == directory {
                self.backend.watch(path, mode)
            } else if path.ancestors().any(is_recursive) {
                Ok(())
            } else {
                self.backend.watch(path, RecursiveMode::NonRecursive)
            };
            if path.is_dir() {
                result?;
            }
        }
        Ok(())
    }

    /// Restarts the watch of each directory whose path, or an ancestor of it, was created, removed or renamed.
    /// Returns those directories.
    fn renew_watches(&mut self, events: &[Event]) -> Vec<PathBuf> {
        let is_structural = |event: &&Event| {
            matches!(event.kind, EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)))
        };
        let changed_paths: BTreeSet<&Path> =
            events.iter().filter(is_structural).flat_map(|event| &event.paths).map(PathBuf::as_path).collect();
        let needs_rescan = events.iter().any(Event::need_rescan);
        let mut stale = self.directories.clone();
        stale.retain(|directory, _| needs_rescan || directory.ancestors().any(|path| changed_paths.contains(path)));
        for directory in stale.keys() {
            // Fails if the OS has already removed the watch.
            let _ = self.backend.unwatch(directory);
        }
        for (directory, mode) in &stale {
            self.add_watch(directory, *mode).unwrap_or_else(|error| log::warn!("{}: {error}", directory.display()));
        }
        stale.into_keys().collect()
    }
}

impl From<notify::Error> for Error {
    fn from(cause: notify::Error) -> Self {
        Self::new(ErrorCode::Io, format!("Cannot watch for file changes: {cause}"))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// Writes `file` until a batch contains its path.
    #[track_caller]
    fn assert_write_is_reported(batches: &mpsc::Receiver<BTreeSet<PathBuf>>, file: &Path) {
        let is_reported = (0..600).any(|_| {
            fs::write(file, "text").unwrap();
            std::thread::sleep(DEBOUNCE_INTERVAL * 2);
            batches.try_iter().any(|paths| paths.contains(file))
        });
        assert!(is_reported, "no event for {}", file.display());
    }

    #[test]
    fn reports_changes_after_a_directory_or_its_parent_is_replaced() {
        let temporary_directory = tempfile::tempdir().unwrap();
        let base = dunce::canonicalize(temporary_directory.path()).unwrap();
        let (root, skills) = (base.join("root"), base.join("root/skills"));
        fs::create_dir_all(skills.join("demo")).unwrap();
        let (sender, batches) = mpsc::channel();
        let watcher = Watcher::new(move |paths| drop(sender.send(paths.clone()))).unwrap();
        watcher.watch_children(&root).unwrap();
        watcher.watch_recursively(&skills).unwrap();

        let mut iteration = 0;
        for directory in [&skills, &root] {
            for (is_renamed, delay) in [
                (true, Duration::ZERO),
                (false, Duration::ZERO),
                (true, DEBOUNCE_INTERVAL * 4),
                (false, DEBOUNCE_INTERVAL * 4),
            ] {
                iteration += 1;
                if is_renamed {
                    fs::rename(directory, base.join(format!("moved-{iteration}"))).unwrap();
                } else {
                    fs::remove_dir_all(directory).unwrap();
                }
                std::thread::sleep(delay);
                fs::create_dir_all(skills.join("demo")).unwrap();
                assert_write_is_reported(&batches, &skills.join(format!("demo/{iteration}.md")));
                assert_write_is_reported(&batches, &root.join(format!("{iteration}.toml")));
            }
        }
    }
}
