//! Watches the scanned roots. Nothing is watched before the first scan, so startup has no extra cost.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::mpsc::{self, Sender};

use kitbag_platform::Result;
use kitbag_platform::events::Topic;
use kitbag_platform::watch::Watcher;

use super::Scanner;
use super::roots::Root;
use super::walk::ScanEntry;

#[derive(Default)]
pub(crate) struct WatcherChannel {
    messages: OnceLock<Sender<WatcherMessage>>,
}

enum WatcherMessage {
    Scanned(Vec<PathBuf>),
    Changed(BTreeSet<PathBuf>),
}

struct RootWatcher {
    watcher: Watcher,
    /// The paths whose changes trigger a rescan. They need not exist, because their ancestors are watched too.
    targets: BTreeSet<PathBuf>,
    /// The watched directories, each with whether its watch is recursive.
    watches: BTreeMap<PathBuf, bool>,
}

impl Scanner {
    /// Handles scan results and file system events until the process exits.
    pub(crate) fn run_watcher(&self) -> Result<()> {
        let (sender, messages) = mpsc::channel();
        let changes = self.state.messages.get_or_init(|| sender).clone();
        let watcher = Watcher::new(move |paths| drop(changes.send(WatcherMessage::Changed(paths.clone()))))?;
        let mut root_watcher = RootWatcher { watcher, targets: BTreeSet::new(), watches: BTreeMap::new() };
        for message in messages {
            let needs_rescan = match message {
                // A new watch triggers a rescan, which finds the changes made between the scan and the watch.
                WatcherMessage::Scanned(targets) => {
                    root_watcher.targets.extend(targets);
                    root_watcher.update_watches()
                }
                WatcherMessage::Changed(paths) => root_watcher.handle_changes(&paths),
            };
            if needs_rescan {
                self.events.listeners.notify_listeners(&Topic::Discovery);
            }
        }
        Ok(())
    }

    pub(super) fn watch_roots(&self, roots: &[Root], entries: &[ScanEntry]) {
        let Some(messages) = self.state.messages.get() else { return };
        let symlinked = entries.iter().filter(|entry| entry.real_path != entry.file && entry.real_path.is_file());
        let real_roots: Vec<_> = roots.iter().filter_map(|root| dunce::canonicalize(&root.path).ok()).collect();
        let external = symlinked.filter(|entry| !real_roots.iter().any(|root| entry.real_path.starts_with(root)));
        let mut targets: Vec<_> = external.map(|entry| entry.real_path.clone()).collect();
        targets
            .extend(roots.iter().map(|root| root.path.clone()).chain(real_roots).chain([self.get_plugin_index_path()]));
        let _ = messages.send(WatcherMessage::Scanned(targets));
    }
}

impl RootWatcher {
    /// Adds the missing watches for `targets`, and returns whether it added any.
    fn update_watches(&mut self) -> bool {
        let mut desired_watches = BTreeMap::new();
        for target in &self.targets {
            // A replaced directory loses its watch, and the watch on its parent reports the replacement.
            for parent in target.ancestors().skip(1).filter(|parent| parent.is_dir()).take(2) {
                desired_watches.entry(parent).or_insert(false);
            }
            desired_watches.extend((target.is_dir() && !target.is_symlink()).then_some((target.as_path(), true)));
        }
        let mut has_added = false;
        for (directory, is_recursive) in desired_watches {
            let is_covered = directory.ancestors().any(|ancestor| self.watches.get(ancestor) == Some(&true));
            if !is_covered && self.watches.insert(directory.to_owned(), is_recursive) != Some(is_recursive) {
                let result = if is_recursive {
                    self.watcher.watch_recursively(directory)
                } else {
                    self.watcher.watch_children(directory)
                };
                result.unwrap_or_else(|error| log::warn!("could not watch {}: {error}", directory.display()));
                has_added = true;
            }
        }
        has_added
    }

    /// Returns whether any of `paths` affects a target, and renews the watches on replaced directories.
    fn handle_changes(&mut self, paths: &BTreeSet<PathBuf>) -> bool {
        let is_target_ancestor =
            |path: &&PathBuf| self.targets.range((*path).clone()..).next().is_some_and(|next| next.starts_with(path));
        let changed_ancestors: Vec<_> = paths.iter().filter(is_target_ancestor).collect();
        if !changed_ancestors.is_empty() {
            self.watches.retain(|directory, _| !changed_ancestors.iter().any(|path| directory.starts_with(path)));
            self.update_watches();
            return true;
        }
        paths.iter().any(|path| path.ancestors().any(|directory: &Path| self.targets.contains(directory)))
    }
}
