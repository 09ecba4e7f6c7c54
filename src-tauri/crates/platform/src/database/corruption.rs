//! Corruption handling: a corrupt database is moved to `damaged/TIME/`, with a copy of the newest intact backup.

use std::path::{Path, PathBuf};

use fs_err as fs;
use serde::{Deserialize, Serialize};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, query, query_scalar};
use ts_rs::TS;

use super::{Database, OpenConnection, Sql, backups, open};
use crate::clock::Clock;
use crate::files::{FileLock, get_file_name, ignore_not_found, read_inode, rename_path, write_atomically};
use crate::home::Home;
use crate::runtime::block_on;
use crate::{Error, ErrorCode, Result};

const BACKUP_FILE: &str = "backup.db";

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct CorruptionReport {
    /// The directory that contains the quarantined database.
    pub folder: String,
    /// The creation time of the restorable backup, or `None` if there is no backup.
    pub backup_at: Option<i64>,
}

pub(super) fn is_corruption_error(error: &sqlx::Error) -> bool {
    const CORRUPT: i32 = 11;
    const NOT_A_DATABASE: i32 = 26;
    let code = error.as_database_error().and_then(|error| error.code()?.parse::<i32>().ok());
    code.is_some_and(|code| matches!(code & 0xff, CORRUPT | NOT_A_DATABASE))
}

/// Quarantines the corrupt database unless another process already has, and returns the error for the failed query.
pub(super) fn handle_corruption(open: OpenConnection, home: &Home) -> Error {
    let _ = block_on(open.connection.close());
    let is_same_file = || read_inode(&home.get_database_path()) == open.inode;
    let result = FileLock::acquire(home, "database")
        .and_then(|_lock| if is_same_file() { quarantine_database(home) } else { Ok(()) });
    result.err().unwrap_or_else(|| {
        Error::new(ErrorCode::Database, "Kitbag's database was damaged, and has been set aside")
            .with_hint("Your skills are unharmed. Restore the backup, or try again without it.")
    })
}

/// Moves the database files to `damaged/TIME/`. The caller must hold the `database` lock.
pub(super) fn quarantine_database(home: &Home) -> Result<()> {
    let directory = home.root.join("damaged").join(Clock::System.get_time_ms().to_string());
    fs::create_dir_all(&directory)?;
    let backup = backups::list_backups(home).into_iter().find(|backup| passes_integrity_check(backup));
    // Fails closed: the database may have been the only record of "Work offline".
    if !backup.as_deref().is_some_and(allows_network) {
        write_atomically(&home.get_offline_marker_path(), &[])?;
    }
    // A pending report with a backup is retained, because later backups contain less data.
    if load_report(home).is_none_or(|report| report.backup_at.is_none()) {
        backup.as_ref().map(|backup| fs::copy(backup, directory.join(BACKUP_FILE))).transpose()?;
        let report = CorruptionReport {
            folder: directory.display().to_string(),
            backup_at: backup.as_deref().map(backups::read_backup_time),
        };
        write_atomically(&get_report_path(home), &serde_json::to_vec(&report)?)?;
    }
    for extension in ["db-wal", "db-shm", "db"] {
        let file = home.get_database_path().with_extension(extension);
        if file.exists() {
            rename_path(&file, &directory.join("kitbag").with_extension(extension))?;
        }
    }
    Ok(())
}

fn passes_integrity_check(backup: &Path) -> bool {
    fs::metadata(backup).is_ok_and(|metadata| metadata.len() > 0)
        && query_backup(backup, "PRAGMA quick_check(1)").is_ok_and(|status| status == "ok")
}

/// Returns whether `backup` was created while "Work offline" was off.
fn allows_network(backup: &Path) -> bool {
    let select = "SELECT coalesce((SELECT value->'offline' FROM settings WHERE key = 'preferences'), 'false')";
    query_backup(backup, select).is_ok_and(|offline| offline == "false")
}

fn query_backup(backup: &Path, statement: &'static str) -> sqlx::Result<String> {
    block_on(async {
        let mut connection = SqliteConnectOptions::new().filename(backup).immutable(true).connect().await?;
        query_scalar(statement).fetch_one(&mut connection).await
    })
}

fn get_report_path(home: &Home) -> PathBuf {
    home.root.join("damaged").join("notice.json")
}

/// Reads `notice.json`. If it cannot be parsed, rebuilds the report from the directories in `damaged/`.
fn load_report(home: &Home) -> Option<CorruptionReport> {
    let bytes = ignore_not_found(fs::read(get_report_path(home))).transpose()?.unwrap_or_default();
    let parent = home.root.join("damaged");
    let (directory, backup_at) = match serde_json::from_slice::<CorruptionReport>(&bytes) {
        // The stored path is absolute, and names the original's directory in a copied home.
        Ok(report) => (parent.join(get_file_name(Path::new(&report.folder))), report.backup_at),
        Err(_) => {
            let paths = fs::read_dir(&parent).into_iter().flatten().flatten().map(|entry| entry.path());
            let latest =
                paths.filter(|path| path.is_dir()).max_by_key(|path| (path.join(BACKUP_FILE).exists(), path.clone()));
            let directory = latest.unwrap_or(parent);
            let backup = directory.join(BACKUP_FILE);
            (directory, backup.exists().then(|| backups::read_backup_time(&backup)))
        }
    };
    Some(CorruptionReport { folder: directory.display().to_string(), backup_at })
}

impl Database {
    pub fn get_corruption_report(&self) -> Option<CorruptionReport> {
        load_report(&self.home)
    }

    pub fn dismiss_corruption_report(&self) -> Result<()> {
        ignore_not_found(fs::remove_file(get_report_path(&self.home))).map(drop)
    }

    /// Merges the reported backup into the database with `merge_backup`, and returns the backup's creation time.
    pub fn restore_backup(&self, merge_backup: fn(&mut Sql) -> Result<()>) -> Result<i64> {
        self.with_connection(|_| Ok(()))?;
        let Some(CorruptionReport { folder: directory, backup_at: Some(created_at) }) = self.get_corruption_report()
        else {
            return Err(Error::not_found("Cannot restore the database: no backup is available")
                .with_hint("A backup is available only after the database was damaged."));
        };
        let backup = Path::new(&directory).join(BACKUP_FILE);
        fs::metadata(&backup)?;
        // Migrates the backup, which an older version may have written.
        block_on(open::connect_and_migrate(&backup, self.migrator)?.close())?;
        self.with_connection(|sql| {
            sql.execute(query("ATTACH ? AS backup").bind(backup.to_string_lossy()))?;
            let result = sql.run_transaction(merge_backup);
            sql.execute(query("DETACH backup")).and(result)
        })?;
        self.record_change();
        Ok(created_at)
    }
}
