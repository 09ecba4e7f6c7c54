//! Queries on `sources`.

use kitbag_platform::Result;
use kitbag_platform::database::Sql;
use serde::Serialize;
use sqlx::{FromRow, query, query_as};
use ts_rs::TS;

#[derive(Debug, Clone, Serialize, FromRow, TS)]
pub struct SourceRecord {
    pub name: String,
    pub link: String,
    pub enabled: bool,
    pub official: bool,
    /// Whether the source is in Kitbag's default list.
    pub is_default: bool,
    pub synced_at: Option<i64>,
    /// The error message of the last sync, if it failed.
    pub failure: Option<String>,
}

#[derive(Serialize)]
pub struct DefaultSource {
    pub name: String,
    pub link: String,
    pub official: bool,
}

/// Lists the sources whose `removed` column equals `is_removed`, default sources last.
pub fn list_sources(sql: &mut Sql, is_removed: bool) -> Result<Vec<SourceRecord>> {
    let select = "SELECT name, link, enabled, official, is_default, synced_at, failure FROM sources WHERE removed = ?
        ORDER BY is_default, rowid";
    sql.fetch_all(query_as(select).bind(is_removed))
}

/// Returns the `name` and `link` of every row, including removed sources.
pub fn list_source_keys(sql: &mut Sql) -> Result<Vec<(String, String)>> {
    sql.fetch_all(query_as("SELECT name, link FROM sources"))
}

pub fn find_report_json(sql: &mut Sql, name: &str) -> Result<Option<String>> {
    let select = query_as("SELECT account FROM sources WHERE name = ? AND account IS NOT NULL").bind(name);
    Ok(sql.fetch_optional(select)?.map(|(json,): (String,)| json))
}

pub fn insert_default_sources(sql: &mut Sql, sources: &[DefaultSource]) -> Result<()> {
    let insert = "INSERT OR IGNORE INTO sources (name, link, official, is_default)
        SELECT value->>'name', value->>'link', value->>'official', 1 FROM json_each(?)";
    sql.execute(query(insert).bind(serde_json::to_string(sources)?)).map(drop)
}

/// Stores a synced source as `name`, and marks any other row with the same `link` as removed.
pub fn upsert_source(sql: &mut Sql, name: &str, link: &str, synced_at: i64, report_json: &str) -> Result<()> {
    let upsert = "INSERT INTO sources (name, link, synced_at, account) VALUES (?1, ?2, ?3, ?4)
        ON CONFLICT DO UPDATE SET name = ?1, link = ?2, synced_at = ?3, account = ?4, failure = NULL, enabled = 1,
        removed = 0, official = official AND link = ?2, is_default = is_default AND link = ?2";
    sql.execute(query("UPDATE sources SET removed = 1 WHERE link = ?").bind(link))?;
    sql.execute(query(upsert).bind(name).bind(link).bind(synced_at).bind(report_json)).map(drop)
}

/// Records a successful sync of `source`. If `report_json` is `None`, the stored report is retained.
pub fn record_sync(sql: &mut Sql, source: &SourceRecord, synced_at: i64, report_json: Option<&str>) -> Result<()> {
    let update = "UPDATE sources SET synced_at = ?, account = coalesce(?, account), failure = NULL
        WHERE name = ? AND link = ?";
    sql.execute(query(update).bind(synced_at).bind(report_json).bind(&source.name).bind(&source.link)).map(drop)
}

pub fn record_sync_error(sql: &mut Sql, source: &SourceRecord, message: &str) -> Result<()> {
    let update = "UPDATE sources SET failure = ? WHERE name = ? AND link = ?";
    sql.execute(query(update).bind(message).bind(&source.name).bind(&source.link)).map(drop)
}

pub fn set_enabled(sql: &mut Sql, name: &str, is_enabled: bool) -> Result<()> {
    sql.execute(query("UPDATE sources SET enabled = ? WHERE name = ?").bind(is_enabled).bind(name)).map(drop)
}

pub fn mark_removed(sql: &mut Sql, name: &str) -> Result<()> {
    sql.execute(query("UPDATE sources SET removed = 1 WHERE name = ?").bind(name)).map(drop)
}

/// Clears the `removed` flag of `name`, unless another source now has its `link`.
pub fn restore_source(sql: &mut Sql, name: &str) -> Result<()> {
    let update = "UPDATE sources SET removed = 0
        WHERE name = ? AND link NOT IN (SELECT link FROM sources WHERE NOT removed)";
    sql.execute(query(update).bind(name)).map(drop)
}
