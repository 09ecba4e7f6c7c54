//! Change notifications within this process and between processes.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use fs_err as fs;
use parking_lot::RwLock;
use serde::Serialize;
use ts_rs::TS;

use crate::home::Home;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// Sources and their catalog entries.
    Catalog,
    Library,
    /// Assistants, their stacks and their decisions.
    Assistants,
    Settings,
    Chats,
    /// The tools' skill directories and applied targets.
    Discovery,
    Projects,
    /// A second launch requests focus for the running desktop app's window.
    Window,
}

impl Topic {
    pub const ALL: [Self; 8] = [
        Self::Catalog,
        Self::Library,
        Self::Assistants,
        Self::Settings,
        Self::Chats,
        Self::Discovery,
        Self::Projects,
        Self::Window,
    ];

    /// Returns the file name in `signals/`. Other Kitbag versions watch it, so it is independent of variant names.
    pub fn get_signal_file_name(self) -> String {
        let name = match self {
            Self::Catalog => "Catalog",
            Self::Library => "Library",
            Self::Assistants => "Assistants",
            Self::Settings => "Settings",
            Self::Chats => "Chats",
            Self::Discovery => "Discovery",
            Self::Projects => "Projects",
            Self::Window => "Window",
        };
        format!("{name}.changed")
    }
}

type Listener<T> = Box<dyn Fn(&T) + Send + Sync>;

/// The subscribers to one kind of event in this process.
pub struct Listeners<T>(RwLock<Vec<Listener<T>>>);

impl<T> Default for Listeners<T> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<T> Listeners<T> {
    pub fn add_listener(&self, listener: impl Fn(&T) + Send + Sync + 'static) {
        self.0.write().push(Box::new(listener));
    }

    pub fn notify_listeners(&self, event: &T) {
        self.0.read().iter().for_each(|listener| listener(event));
    }
}

/// Publishes changed topics. Publishing modifies no user data.
pub struct EventBus {
    /// In-process listeners. The file watcher notifies them directly of external changes.
    pub listeners: Listeners<Topic>,
    signals_directory: PathBuf,
    publish_counts: [AtomicU64; Topic::ALL.len()],
}

impl EventBus {
    pub fn new(home: &Home) -> Self {
        Self {
            listeners: Listeners::default(),
            signals_directory: home.get_signals_directory(),
            publish_counts: Default::default(),
        }
    }

    /// Notifies this process's listeners and signals other processes. Call it after releasing all locks.
    pub fn publish_topics(&self, topics: &[Topic]) {
        for &topic in topics {
            self.publish_counts[topic as usize].fetch_add(1, Ordering::SeqCst);
            self.listeners.notify_listeners(&topic);
            // The change is already committed, so a failure only delays it in other processes.
            if let Err(error) =
                fs::write(self.signals_directory.join(topic.get_signal_file_name()), std::process::id().to_string())
            {
                log::warn!("failed to signal a change to other processes: {error}");
            }
        }
    }

    /// Returns how often this process has published any of `topics`.
    pub fn count_events(&self, topics: &[Topic]) -> u64 {
        topics.iter().map(|&topic| self.publish_counts[topic as usize].load(Ordering::SeqCst)).sum()
    }
}
