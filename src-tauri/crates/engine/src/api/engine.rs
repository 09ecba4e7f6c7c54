//! The facade, which constructs the features and delegates to them.

use std::sync::Arc;

use kitbag_platform::Result;
use kitbag_platform::clock::Clock;
use kitbag_platform::database::Database;
use kitbag_platform::environment::Environment;
use kitbag_platform::events::{EventBus, Topic};
use kitbag_platform::home::Home;
use kitbag_platform::network::Network;
use kitbag_platform::tasks::{Progress, Tasks};
use kitbag_sources::SourceResolver;
use serde::Serialize;
use ts_rs::TS;

use super::desktop::Desktop;
use crate::apply::{Applier, ReconcileOutcome};
use crate::assistants::Assistants;
use crate::catalog::Catalog;
use crate::discovery::Scanner;
use crate::install::InstallService;
use crate::library::Library;
use crate::projects::Projects;
use crate::redaction::Redactors;
use crate::runs::{ChatEvent, Runs};
use crate::semantic::SemanticIndex;
use crate::settings::UserSettings;
use crate::sharing::Sharing;
use crate::store::MIGRATOR;
use crate::tools::Tools;

/// The topics from which applied files are derived.
pub(super) const APPLIED_INPUTS: [Topic; 2] = [Topic::Library, Topic::Assistants];

#[derive(Debug, Clone, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
#[ts(rename = "EngineEvent")]
pub enum Event {
    Changed { topic: Topic },
    Progress(Progress),
    Chat(Box<ChatEvent>),
    Reconciled(ReconcileOutcome),
}

/// Every method blocks, so call it from a thread and never from an async task.
pub struct Engine {
    pub(super) home: Arc<Home>,
    pub(super) environment: Arc<Environment>,
    pub(super) database: Arc<Database>,
    pub(super) events: Arc<EventBus>,
    pub(super) tasks: Arc<Tasks>,
    pub(super) network: Arc<Network>,
    pub(super) sources: Arc<SourceResolver>,
    pub(super) settings: Arc<UserSettings>,
    pub(super) redaction: Arc<Redactors>,
    pub(super) library: Arc<Library>,
    pub(super) semantic: Arc<SemanticIndex>,
    pub(super) catalog: Arc<Catalog>,
    pub(super) assistants: Arc<Assistants>,
    pub(super) discovery: Arc<Scanner>,
    pub(super) projects: Arc<Projects>,
    pub(super) install: Arc<InstallService>,
    pub(super) apply: Arc<Applier>,
    pub(super) runs: Arc<Runs>,
    pub(super) sharing: Arc<Sharing>,
    pub(super) desktop: Arc<Desktop>,
}

/// Constructs a feature from clones of the local variables that are named like its fields.
macro_rules! create_feature {
    ($feature:ident { $($field:ident),* } $(, $state:ident)?) => {
        Arc::new($feature { $($field: Arc::clone(&$field),)* $($state: Default::default())? })
    };
}

impl Engine {
    /// Creates the home directory. Everything else is opened on first use.
    pub fn open(environment: Environment, clock: Clock) -> Result<Arc<Self>> {
        let home = Arc::new(Home::from_environment(&environment)?);
        let (environment, clock, tasks) = (Arc::new(environment), Arc::new(clock), Arc::new(Tasks::default()));
        let (database, events) = (Arc::new(Database::new(&home, &MIGRATOR)), Arc::new(EventBus::new(&home)));
        let settings = create_feature!(UserSettings { home, environment, database, events });
        let offline_settings = Arc::clone(&settings);
        let network = Arc::new(Network::new(move || offline_settings.get_offline_hint()));
        let sources = create_feature!(SourceResolver { home, environment, tasks, network }, git_cache);
        let tools = create_feature!(Tools { home, environment });
        let redaction = create_feature!(Redactors { home, environment, database });
        let library = create_feature!(Library { home, clock, database, events, tasks, sources }, state);
        let semantic = create_feature!(SemanticIndex { home, environment, events, tasks, sources }, state);
        let catalog = create_feature!(
            Catalog { home, clock, database, events, tasks, network, sources, library, semantic },
            state
        );
        let assistants = create_feature!(Assistants { home, clock, database, events, settings, library }, state);
        let discovery =
            create_feature!(Scanner { home, environment, database, events, settings, tools, assistants }, state);
        let projects = create_feature!(Projects { home, database, events, catalog, assistants, discovery });
        let install = create_feature!(InstallService { home, tasks, sources, library, catalog, assistants, discovery });
        let apply =
            create_feature!(Applier { home, clock, database, events, tools, library, assistants, projects }, state);
        let runs = create_feature!(
            Runs {
                home,
                environment,
                clock,
                database,
                events,
                tasks,
                network,
                settings,
                tools,
                redaction,
                library,
                assistants,
                projects
            },
            state
        );
        let sharing = create_feature!(Sharing {
            home,
            clock,
            database,
            events,
            tasks,
            sources,
            redaction,
            library,
            catalog,
            assistants
        });
        let desktop = create_feature!(Desktop { home, events });
        Ok(Arc::new(Self {
            home,
            environment,
            database,
            events,
            tasks,
            network,
            sources,
            settings,
            redaction,
            library,
            semantic,
            catalog,
            assistants,
            discovery,
            projects,
            install,
            apply,
            runs,
            sharing,
            desktop,
        }))
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn add_listener(&self, listener: impl Fn(&Event) + Send + Sync + 'static) {
        let listener = Arc::new(listener);
        let [on_change, on_progress, on_chat, on_reconcile] = std::array::from_fn(|_| Arc::clone(&listener));
        self.events.listeners.add_listener(move |&topic| on_change(&Event::Changed { topic }));
        self.tasks.listeners.add_listener(move |progress| on_progress(&Event::Progress(progress.clone())));
        self.runs.state.listeners.add_listener(move |event| on_chat(&Event::Chat(Box::new(event.clone()))));
        self.apply.state.listeners.add_listener(move |outcome| on_reconcile(&Event::Reconciled(outcome.clone())));
    }

    /// Completes the changes of a process that was killed. Call it once, after adding listeners.
    pub fn recover_interrupted_changes(&self) {
        self.reconcile_after(|| self.library.recover_library());
        self.apply.recover_targets();
    }

    /// Ends running tasks and child processes, and backs up the database. Call it before the process exits.
    pub fn shut_down(&self) {
        self.tasks.cancel_all();
        self.runs.state.stop_all_turns();
        self.database.back_up_changes();
        self.apply.state.pending_marker.clear();
    }

    /// Runs an operation that can change an assistant or a library skill, and then updates the applied targets.
    pub(super) fn run_mutation<T>(&self, operation: impl FnOnce() -> T) -> T {
        self.apply.mark_reconcile_pending();
        // The reconciliation reports an unreadable manifest.
        let missing_skills = self.apply.list_missing_skills().unwrap_or_default();
        self.reconcile_after(|| {
            let result = operation();
            if let Err(error) = self.apply.release_reused_names(missing_skills) {
                log::warn!("failed to drop the targets of a deleted skill: {error}");
            }
            result
        })
    }

    fn reconcile_after<T>(&self, operation: impl FnOnce() -> T) -> T {
        let publish_count = self.events.count_events(&APPLIED_INPUTS);
        let result = operation();
        if self.events.count_events(&APPLIED_INPUTS) != publish_count {
            self.apply.reconcile_targets();
        }
        result
    }
}
