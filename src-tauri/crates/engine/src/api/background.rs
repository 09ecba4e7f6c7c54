//! The desktop app's background jobs: watching for external changes, and refreshing sources and indexes.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use fs_err as fs;
use kitbag_platform::Result;
use kitbag_platform::events::Topic;
use kitbag_platform::watch::Watcher;

use super::Engine;
use super::engine::APPLIED_INPUTS;

/// The delay of jobs that would compete for CPU with the first paint.
const STARTUP_DELAY: Duration = Duration::from_secs(1);

type Job = fn(&Arc<Engine>) -> Result<()>;

const IMMEDIATE_JOBS: [Job; 3] = [load_first_screen, watch_home_directory, |engine| engine.discovery.run_watcher()];
const DELAYED_JOBS: [Job; 3] = [
    |engine| engine.library.run_update_checker(),
    |engine| engine.catalog.sync_stale_sources(),
    |engine| engine.catalog.run_semantic_indexer(),
];

impl Engine {
    pub fn start_background_work(self: &Arc<Self>) {
        // The first paint uses the cached library metadata. `watch_home_directory` revalidates it afterwards.
        self.library.state.set_watcher_active(true);
        self.environment.enable_login_shell();
        let jobs = IMMEDIATE_JOBS.map(|job| (Duration::ZERO, job)).into_iter();
        for (delay, job) in jobs.chain(DELAYED_JOBS.map(|job| (STARTUP_DELAY, job))) {
            let engine = Arc::clone(self);
            thread::spawn(move || {
                thread::sleep(delay);
                job(&engine).unwrap_or_else(|error| log::warn!("background work failed: {error}"));
            });
        }
    }

    fn handle_file_events(&self, paths: &BTreeSet<PathBuf>) {
        let (skills, process_id) = (self.home.get_skills_directory(), std::process::id().to_string());
        let is_signalled = |topic: &Topic| {
            let signal = self.home.get_signals_directory().join(topic.get_signal_file_name());
            let is_touched = paths.contains(&signal) || paths.contains(&self.home.get_signals_directory());
            is_touched && fs::read_to_string(signal).is_ok_and(|writer| writer != process_id)
        };
        let mut topics: Vec<_> = Topic::ALL.into_iter().filter(is_signalled).collect();
        topics.extend(paths.contains(&self.home.get_subjects_path()).then_some(Topic::Assistants));
        let edited = paths.iter().filter_map(|path| path.strip_prefix(&skills).ok());
        let is_edited = edited.map(|path| self.library.state.invalidate_skill(path)).count() > 0;
        topics.iter().for_each(|topic| self.notify_external_change(*topic));
        if is_edited && !topics.contains(&Topic::Library) {
            self.events.listeners.notify_listeners(&Topic::Library);
            topics.push(Topic::Library);
        }
        if topics.iter().any(|topic| APPLIED_INPUTS.contains(topic)) {
            self.apply.reconcile_targets();
        }
    }

    /// Invalidates this process's caches for a change that it did not make, and notifies its listeners.
    fn notify_external_change(&self, topic: Topic) {
        if topic == Topic::Library {
            self.library.state.invalidate_all();
        }
        self.events.listeners.notify_listeners(&topic);
    }
}

/// Preloads the data of the first screen while the webview starts.
fn load_first_screen(engine: &Arc<Engine>) -> Result<()> {
    engine.catalog.load_catalog()?;
    engine.assistants.list_assistants().map(drop)
}

/// Converts changes by other processes and editors into events, until the process exits.
fn watch_home_directory(engine: &Arc<Engine>) -> Result<()> {
    let watcher = create_home_watcher(engine).inspect_err(|_| engine.library.state.set_watcher_active(false));
    // Skills may have been edited before the watcher started.
    engine.notify_external_change(Topic::Library);
    engine.apply.reconcile_targets();
    // Dropping the watcher would stop it.
    watcher.map(std::mem::forget)
}

fn create_home_watcher(engine: &Arc<Engine>) -> Result<Watcher> {
    let (home, subscriber) = (&engine.home, Arc::clone(engine));
    let watcher = Watcher::new(move |paths| subscriber.handle_file_events(paths))?;
    fs::create_dir_all(home.get_signals_directory())?;
    fs::create_dir_all(home.get_skills_directory())?;
    watcher.watch_children(&home.root)?;
    watcher.watch_children(&home.get_signals_directory())?;
    thread::sleep(STARTUP_DELAY);
    // The system limits the number of watches. Without them, each library read validates every file's metadata.
    if let Err(error) = watcher.watch_recursively(&home.get_skills_directory()) {
        log::warn!("edits to the library will show late: {error}");
        engine.library.state.set_watcher_active(false);
    }
    Ok(watcher)
}
