//! A cross-process lock that allows one running turn per chat.

use fs_err as fs;
use kitbag_platform::Result;
use kitbag_platform::files::FileLock;
use kitbag_platform::home::Home;

use super::{Chat, Runs};

/// The lock that guards opening and removing a chat's lock file, so that no process locks an unlinked file.
const GUARD_LOCK_NAME: &str = "chats";
const NAME_PREFIX: &str = "chat-";

/// The lock of a running turn. Dropping it removes the lock file, since the number of chats is unbounded.
pub struct ChatLock<'a> {
    home: &'a Home,
    name: String,
    lock: Option<FileLock>,
}

impl Runs {
    /// Returns `None` if a turn of `chat` is running.
    pub(super) fn lock_chat(&self, chat: &Chat) -> Result<Option<ChatLock<'_>>> {
        let (home, name) = (&self.home, format!("{NAME_PREFIX}{}", chat.id));
        let _guard = FileLock::acquire(home, GUARD_LOCK_NAME)?;
        remove_stale_lock_files(home);
        let lock = FileLock::try_acquire(home, &name)?;
        Ok(lock.map(|lock| ChatLock { home, name, lock: Some(lock) }))
    }
}

/// Removes the lock files of killed processes. The caller holds [`GUARD_LOCK_NAME`].
fn remove_stale_lock_files(home: &Home) {
    for entry in fs::read_dir(home.get_signals_directory()).into_iter().flatten().flatten() {
        let file_name = entry.file_name().to_string_lossy().into_owned();
        let name = file_name.strip_suffix(".lock").filter(|name| name.starts_with(NAME_PREFIX));
        if name.is_some_and(|name| matches!(FileLock::try_acquire(home, name), Ok(Some(_)))) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

impl Drop for ChatLock<'_> {
    fn drop(&mut self) {
        let Ok(_guard) = FileLock::acquire(self.home, GUARD_LOCK_NAME) else { return };
        drop(self.lock.take());
        let _ = fs::remove_file(FileLock::get_path(self.home, &self.name));
    }
}
