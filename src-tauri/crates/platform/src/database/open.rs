//! Opens and migrates the database.

use std::path::Path;
use std::time::Duration;

use sqlx::migrate::{MigrateError, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, query, query_scalar};

use super::{OpenConnection, backups, corruption};
use crate::files::{FileLock, ignore_not_found, read_inode};
use crate::home::Home;
use crate::runtime::block_on;
use crate::{Error, ErrorCode, Result};

/// Opens the database. A corrupt or missing one is quarantined and replaced with an empty one.
pub(super) fn open_connection(home: &Home, migrator: &Migrator) -> Result<OpenConnection> {
    // SQLite's own locks cover neither switching to WAL nor a run of migrations.
    let _lock = FileLock::acquire(home, "database")?;
    let file = home.get_database_path();
    let size = ignore_not_found(fs_err::metadata(&file))?.map_or(0, |metadata| metadata.len());
    let intact_connection = match size {
        0 if backups::find_latest_backup(home).is_some() => None,
        0 => Some(create_database(&file, migrator)?),
        _ => connect_if_intact(&file, size, migrator)?,
    };
    let connection = intact_connection
        .map_or_else(|| corruption::quarantine_database(home).and_then(|()| create_database(&file, migrator)), Ok)?;
    Ok(OpenConnection { connection, inode: read_inode(&file) })
}

/// Creates the database without fsync, which would double the run time of the first command.
fn create_database(file: &Path, migrator: &Migrator) -> Result<SqliteConnection> {
    let mut connection = block_on(build_connect_options(file).synchronous(SqliteSynchronous::Off).connect())?;
    block_on(query("PRAGMA journal_mode = WAL").execute(&mut connection))?;
    run_migrations(&mut connection, migrator).map_err(convert_migration_error)?;
    block_on(query("PRAGMA synchronous = NORMAL").execute(&mut connection))?;
    Ok(connection)
}

pub(super) fn connect_and_migrate(file: &Path, migrator: &Migrator) -> Result<SqliteConnection> {
    let mut connection = block_on(build_connect_options(file).journal_mode(SqliteJournalMode::Wal).connect())?;
    run_migrations(&mut connection, migrator).map_err(convert_migration_error)?;
    Ok(connection)
}

/// Returns `None` if `file` is corrupt. Only a small database gets an integrity check; later queries detect the rest.
fn connect_if_intact(file: &Path, size: u64, migrator: &Migrator) -> Result<Option<SqliteConnection>> {
    let mut connection = match block_on(build_connect_options(file).journal_mode(SqliteJournalMode::Wal).connect()) {
        Err(error) if corruption::is_corruption_error(&error) => return Ok(None),
        result => result?,
    };
    let build_check_query = || query_scalar::<_, String>("PRAGMA quick_check(1)");
    let is_intact = match (size <= backups::MAX_SMALL_DATABASE_BYTES)
        .then(|| block_on(build_check_query().fetch_one(&mut connection)))
    {
        Some(Err(error)) if corruption::is_corruption_error(&error) => false,
        Some(status) => status? == "ok",
        None => true,
    };
    match is_intact.then(|| run_migrations(&mut connection, migrator)) {
        Some(Ok(())) => return Ok(Some(connection)),
        Some(Err(MigrateError::Execute(error))) if corruption::is_corruption_error(&error) => {}
        Some(Err(error)) => return Err(convert_migration_error(error)),
        None => {}
    }
    // Windows cannot move a file that is open.
    let _ = block_on(connection.close());
    Ok(None)
}

fn build_connect_options(file: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(file)
        .create_if_missing(true)
        .synchronous(SqliteSynchronous::Normal)
        .busy_timeout(Duration::from_secs(30))
        .disable_statement_logging()
}

fn run_migrations(connection: &mut SqliteConnection, migrator: &Migrator) -> std::result::Result<(), MigrateError> {
    let applied_count =
        block_on(query_scalar::<_, u32>("SELECT count(*) FROM _sqlx_migrations").fetch_one(&mut *connection));
    if applied_count.ok() == Some(migrator.iter().count() as u32) { Ok(()) } else { block_on(migrator.run(connection)) }
}

fn convert_migration_error(error: MigrateError) -> Error {
    match error {
        MigrateError::VersionMissing(_) => {
            Error::new(ErrorCode::Unsupported, "A newer Kitbag wrote this database").with_hint("Update Kitbag.")
        }
        other => sqlx::Error::from(other).into(),
    }
}
