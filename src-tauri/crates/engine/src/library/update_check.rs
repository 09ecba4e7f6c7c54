//! The desktop app's periodic check for skill updates.

use std::time::Duration;

use fs_err as fs;
use kitbag_platform::Result;
use kitbag_platform::files::write_atomically;

use super::{Library, UpdateSkills};

const UPDATE_CHECK_INTERVAL: Duration = Duration::from_secs(6 * 60 * 60);
/// The delay before the first check, which lets the sources sync first.
const STARTUP_DELAY: Duration = Duration::from_secs(4);

impl Library {
    /// Records which skills are outdated, once per `UPDATE_CHECK_INTERVAL`. Never returns, and updates no skill.
    pub(crate) fn run_update_checker(&self) -> Result<()> {
        std::thread::sleep(STARTUP_DELAY);
        loop {
            self.check_for_updates().unwrap_or_else(|error| log::warn!("could not check for skill updates: {error}"));
            std::thread::sleep(UPDATE_CHECK_INTERVAL / 6);
        }
    }

    fn check_for_updates(&self) -> Result<()> {
        let marker_file = self.home.get_cache_directory().join("looked-for-updates");
        let age = fs::metadata(&marker_file)
            .and_then(|metadata| metadata.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age < UPDATE_CHECK_INTERVAL) {
            return Ok(());
        }
        self.update_skills(UpdateSkills { dry_run: Some(true), ..UpdateSkills::default() })?;
        write_atomically(&marker_file, &[])
    }
}
