//! A single, lazily opened SQLite connection.

mod backups;
mod corruption;
mod open;

use std::fmt::Display;
use std::time::Instant;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use sqlx::migrate::Migrator;
use sqlx::query::{Query, QueryAs};
use sqlx::sqlite::{Sqlite, SqliteArguments, SqliteConnection, SqliteRow};
use sqlx::{Connection, FromRow};

pub use self::corruption::CorruptionReport;
use crate::files::read_inode;
use crate::home::Home;
use crate::runtime::block_on;
use crate::{Error, ErrorCode, Result};

pub struct Database {
    home: Home,
    migrator: &'static Migrator,
    open: Mutex<Option<OpenConnection>>,
    /// The time of the oldest change that is not yet in a backup.
    changed_at: Mutex<Option<Instant>>,
}

struct OpenConnection {
    connection: SqliteConnection,
    /// The database file's inode, which changes if another process quarantines the file.
    inode: Option<u64>,
}

/// A blocking query executor. Calling [`Database`] methods while one is in use deadlocks.
pub struct Sql<'a> {
    connection: &'a mut SqliteConnection,
    is_corrupt: &'a mut bool,
}

pub trait Row: for<'row> FromRow<'row, SqliteRow> + Send + Unpin {}

impl<T: for<'row> FromRow<'row, SqliteRow> + Send + Unpin> Row for T {}

impl Database {
    pub fn new(home: &Home, migrator: &'static Migrator) -> Self {
        Self { home: home.clone(), migrator, open: Mutex::new(None), changed_at: Mutex::new(None) }
    }

    pub fn with_connection<T>(&self, work: impl FnOnce(&mut Sql) -> Result<T>) -> Result<T> {
        let mut slot = self.open.lock();
        let current = slot.take().filter(|open| open.inode == read_inode(&self.home.get_database_path()));
        let mut open = current.map_or_else(|| open::open_connection(&self.home, self.migrator), Ok)?;
        let mut is_corrupt = false;
        let result = work(&mut Sql { connection: &mut open.connection, is_corrupt: &mut is_corrupt });
        if is_corrupt {
            return Err(corruption::handle_corruption(open, &self.home));
        }
        *slot = Some(open);
        result
    }

    /// Runs `work` in a transaction, which is rolled back if `work` fails.
    pub fn with_transaction<T>(&self, work: impl FnOnce(&mut Sql) -> Result<T>) -> Result<T> {
        let result = self.with_connection(|sql| sql.run_transaction(work))?;
        self.record_change();
        Ok(result)
    }
}

impl Sql<'_> {
    /// Executes `query` and returns the affected row count.
    pub fn execute(&mut self, query: Query<'_, Sqlite, SqliteArguments>) -> Result<u64> {
        Ok(track_corruption(self.is_corrupt, block_on(query.execute(&mut *self.connection)))?.rows_affected())
    }

    pub fn fetch_all<T: Row>(&mut self, query: QueryAs<'_, Sqlite, T, SqliteArguments>) -> Result<Vec<T>> {
        track_corruption(self.is_corrupt, block_on(query.fetch_all(&mut *self.connection)))
    }

    pub fn fetch_optional<T: Row>(&mut self, query: QueryAs<'_, Sqlite, T, SqliteArguments>) -> Result<Option<T>> {
        track_corruption(self.is_corrupt, block_on(query.fetch_optional(&mut *self.connection)))
    }

    fn run_transaction<T>(&mut self, work: impl FnOnce(&mut Sql) -> Result<T>) -> Result<T> {
        // A deferred transaction would fail with `SQLITE_BUSY`, ignoring the busy timeout, when it upgrades to a write.
        let mut transaction =
            track_corruption(self.is_corrupt, block_on(self.connection.begin_with("BEGIN IMMEDIATE")))?;
        let result = work(&mut Sql { connection: &mut transaction, is_corrupt: self.is_corrupt })?;
        track_corruption(self.is_corrupt, block_on(transaction.commit())).map(|()| result)
    }
}

/// Parses a JSON column. `description` names the value in the error, such as "setting preferences".
pub fn parse_stored_json<T: DeserializeOwned>(json: &str, description: impl Display) -> Result<T> {
    serde_json::from_str(json)
        .map_err(|cause| Error::new(ErrorCode::Database, format!("Cannot parse the stored {description}: {cause}")))
}

fn track_corruption<T>(is_corrupt: &mut bool, result: sqlx::Result<T>) -> Result<T> {
    *is_corrupt |= result.as_ref().is_err_and(corruption::is_corruption_error);
    Ok(result?)
}
