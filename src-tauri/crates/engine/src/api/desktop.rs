//! Single-instance locking, and opening files in the user's editor.

use std::sync::Arc;
use std::time::{Duration, Instant};

use kitbag_platform::events::{EventBus, Topic};
use kitbag_platform::files::FileLock;
use kitbag_platform::home::Home;
use kitbag_platform::{Error, ErrorCode, Result};
use serde::Deserialize;
use ts_rs::TS;

/// The system's opener executes scripts and launchers, so only these text extensions are passed to it.
const TEXT_EXTENSIONS: [&str; 7] = ["md", "txt", "log", "toml", "json", "yaml", "yml"];
/// How long to wait for the lock of an instance that may be exiting.
const INSTANCE_LOCK_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Debug, Deserialize, TS)]
pub struct OpenInEditor {
    /// A text file, or a skill directory whose `SKILL.md` is opened.
    pub path: String,
}

/// Integration with the operating system's desktop.
pub(super) struct Desktop {
    pub home: Arc<Home>,
    pub events: Arc<EventBus>,
}

impl Desktop {
    /// Returns the single-instance lock of this home. If another process has it, asks that one to focus and returns
    /// `None`.
    pub fn claim_window(&self) -> Result<Option<impl Sized + use<>>> {
        let mut lock = FileLock::try_acquire(&self.home, "window")?;
        if lock.is_none() {
            self.events.publish_topics(&[Topic::Window]);
        }
        let started = Instant::now();
        while lock.is_none() && started.elapsed() < INSTANCE_LOCK_TIMEOUT {
            std::thread::sleep(INSTANCE_LOCK_TIMEOUT / 40);
            lock = FileLock::try_acquire(&self.home, "window")?;
        }
        Ok(lock)
    }

    pub fn open_in_editor(&self, OpenInEditor { path }: OpenInEditor) -> Result<()> {
        let path = self.home.resolve_path(&path)?;
        let file = fs_err::canonicalize(kitbag_platform::files::find_skill_file(&path).unwrap_or(path))?;
        let extension = file.extension().unwrap_or_default();
        if !file.is_file() || !TEXT_EXTENSIONS.iter().any(|text| extension.eq_ignore_ascii_case(text)) {
            let error = Error::new(
                ErrorCode::Unsupported,
                format!("The system might run {} rather than show it", file.display()),
            );
            return Err(error.with_hint("Open it from inside your editor."));
        }
        open::that_detached(dunce::simplified(&file)).map_err(|cause| {
            log::warn!("no editor could be started: {cause}");
            Error::new(ErrorCode::Io, format!("No editor could be started for {}", file.display()))
                .with_hint("Choose a default app for Markdown files.")
        })
    }
}
