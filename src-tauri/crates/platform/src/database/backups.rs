//! Daily rolling backups in `backups/DAY.db`, written only on days with a database change.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, UNIX_EPOCH};

use fs_err as fs;
use sqlx::{query, query_as};

use super::{Database, Sql};
use crate::Result;
use crate::clock::Clock;
use crate::files::{FileLock, ignore_not_found, rename_path};
use crate::home::Home;

/// The maximum database size at which an integrity check or a backup takes about a millisecond.
pub const MAX_SMALL_DATABASE_BYTES: u64 = 512 << 10;
const MAX_BACKUP_COUNT: usize = 7;
const DAY_MILLISECONDS: i64 = 24 * 60 * 60 * 1000;
const LARGE_BACKUP_INTERVAL_MILLISECONDS: i64 = 60 * 60 * 1000;
const MAX_BACKUP_DELAY: Duration = Duration::from_secs(5 * 60);

impl Database {
    /// Writes a backup if this process changed the database. An error is only logged.
    pub fn back_up_changes(&self) {
        if self.changed_at.lock().take().is_some()
            && let Err(error) = self.with_connection(|sql| back_up_if_due(sql, &self.home))
        {
            log::warn!("failed to back up the database: {error}");
        }
    }

    pub(super) fn record_change(&self) {
        let changed_at = *self.changed_at.lock().get_or_insert_with(Instant::now);
        if changed_at.elapsed() > MAX_BACKUP_DELAY {
            self.back_up_changes();
        }
    }
}

fn back_up_if_due(sql: &mut Sql, home: &Home) -> Result<()> {
    let Some(_lock) = FileLock::try_acquire(home, "backup")? else { return Ok(()) };
    // Truncates a large WAL, which every later process would otherwise read again.
    if fs::metadata(home.get_database_path().with_extension("db-wal"))
        .is_ok_and(|log| log.len() > MAX_SMALL_DATABASE_BYTES)
    {
        sql.execute(query("PRAGMA wal_checkpoint(TRUNCATE)"))?;
    }
    let size_query = query_as("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
    let (size,): (i64,) = sql.fetch_optional(size_query)?.unwrap_or_default();
    let is_recent = || {
        find_latest_backup(home).is_some_and(|backup| {
            Clock::System.get_time_ms() - read_backup_time(&backup) < LARGE_BACKUP_INTERVAL_MILLISECONDS
        })
    };
    if size as u64 > MAX_SMALL_DATABASE_BYTES && is_recent() {
        return Ok(());
    }
    let staged = get_backups_directory(home).join("next.part");
    fs::create_dir_all(get_backups_directory(home))?;
    ignore_not_found(fs::remove_file(&staged))?;
    // Skips fsync, which would dominate the command's run time. A backup gets an integrity check before use.
    sql.execute(query("PRAGMA synchronous = OFF"))?;
    let result = sql.execute(query("VACUUM INTO ?").bind(staged.to_string_lossy()));
    sql.execute(query("PRAGMA synchronous = NORMAL"))?;
    if let Err(error) = result {
        return ignore_not_found(fs::remove_file(&staged)).and(Err(error));
    }
    rename_path(
        &staged,
        &get_backups_directory(home).join(format!("{:06}.db", Clock::System.get_time_ms() / DAY_MILLISECONDS)),
    )?;
    Ok(list_backups(home).iter().skip(MAX_BACKUP_COUNT).try_for_each(fs::remove_file)?)
}

pub fn find_latest_backup(home: &Home) -> Option<PathBuf> {
    list_backups(home).into_iter().next()
}

/// Returns the backup paths, newest first.
pub fn list_backups(home: &Home) -> Vec<PathBuf> {
    let files = fs::read_dir(get_backups_directory(home)).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut backups: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|extension| extension == "db")).collect();
    backups.sort_unstable_by(|left, right| right.cmp(left));
    backups
}

pub fn read_backup_time(backup: &Path) -> i64 {
    let modified = fs::metadata(backup).and_then(|metadata| metadata.modified()).ok();
    modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).map_or(0, |elapsed| elapsed.as_millis() as i64)
}

fn get_backups_directory(home: &Home) -> PathBuf {
    home.root.join("backups")
}
