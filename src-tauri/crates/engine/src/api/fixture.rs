//! An engine for unit tests, with a temporary home directory, a given environment and a manual clock.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use kitbag_platform::clock::Clock;
use kitbag_platform::environment::Environment;
use tempfile::TempDir;

use super::Engine;
use crate::library::Library;

pub(crate) struct Fixture {
    pub engine: Arc<Engine>,
    pub library: Arc<Library>,
    time: Arc<AtomicI64>,
    _home_directory: TempDir,
}

impl Fixture {
    /// The environment has only `HOME`, `KITBAG_OFFLINE=1` and `variables`, which override those.
    pub fn new(variables: &[(&str, &str)]) -> Self {
        let home_directory = TempDir::new().unwrap();
        let defaults = [("HOME", home_directory.path().to_str().unwrap()), ("KITBAG_OFFLINE", "1")];
        let environment = Environment::from_variables(defaults.iter().chain(variables).copied());
        let time = Arc::new(AtomicI64::new(1_000_000));
        let engine = Engine::open(environment, Clock::Manual(Arc::clone(&time))).unwrap();
        Self { library: Arc::clone(&engine.library), engine, time, _home_directory: home_directory }
    }

    pub fn advance_clock(&self, duration: Duration) {
        self.time.fetch_add(duration.as_millis() as i64, Ordering::Relaxed);
    }
}
