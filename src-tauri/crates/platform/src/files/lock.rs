use std::fs::TryLockError;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use fs_err as fs;

use crate::home::Home;
use crate::{Error, ErrorCode, Result};

const LOCK_TIMEOUT: Duration = Duration::from_secs(120);
const RETRY_INTERVAL: Duration = Duration::from_millis(3);

/// An exclusive lock across threads and processes, released on drop or when the process exits.
pub struct FileLock {
    _file: std::fs::File,
}

impl FileLock {
    /// Acquires `signals/{name}.lock`, or returns `Busy` after `LOCK_TIMEOUT`.
    pub fn acquire(home: &Home, name: &str) -> Result<Self> {
        let started_at = Instant::now();
        loop {
            if let Some(lock) = Self::try_acquire(home, name)? {
                return Ok(lock);
            }
            if started_at.elapsed() > LOCK_TIMEOUT {
                let (seconds, path) = (LOCK_TIMEOUT.as_secs(), Self::get_path(home, name));
                let message = format!("Timed out after {seconds} s waiting for the lock {}", path.display());
                return Err(
                    Error::new(ErrorCode::Busy, message).with_hint("Wait for the other Kitbag to finish, or close it.")
                );
            }
            std::thread::sleep(RETRY_INTERVAL);
        }
    }

    pub fn get_path(home: &Home, name: &str) -> PathBuf {
        home.get_signals_directory().join(format!("{name}.lock"))
    }

    pub fn try_acquire(home: &Home, name: &str) -> Result<Option<Self>> {
        fs::create_dir_all(home.get_signals_directory())?;
        let file = fs::OpenOptions::new().create(true).append(true).read(true).open(Self::get_path(home, name))?;
        let file = std::fs::File::from(file);
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }
}
