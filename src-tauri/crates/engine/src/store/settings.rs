//! Queries on `settings`, which maps keys to JSON values.

use kitbag_platform::Result;
use kitbag_platform::database::{Sql, parse_stored_json};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::{query, query_as};

/// Returns the value of `key`, or `T::default()` if it has no row.
pub fn read_setting<T: DeserializeOwned + Default>(sql: &mut Sql, key: &str) -> Result<T> {
    let row: Option<(String,)> = sql.fetch_optional(query_as("SELECT value FROM settings WHERE key = ?").bind(key))?;
    row.map_or_else(|| Ok(T::default()), |(json,)| parse_stored_json(&json, format_args!("setting {key}")))
}

pub fn write_setting(sql: &mut Sql, key: &str, value: &impl Serialize) -> Result<()> {
    sql.execute(query("REPLACE INTO settings VALUES (?, ?)").bind(key).bind(serde_json::to_string(value)?)).map(drop)
}
