//! Queries on `applied`.

use kitbag_platform::Result;
use kitbag_platform::database::Sql;
use sqlx::{query, query_as};

/// Returns each project's path with its manifest as JSON.
pub fn list_manifests(sql: &mut Sql) -> Result<Vec<(String, String)>> {
    sql.fetch_all(query_as("SELECT project, ledger FROM applied"))
}

/// Deletes the row of `project` if `json` is `None`.
pub fn store_manifest(sql: &mut Sql, project: &str, json: Option<String>) -> Result<()> {
    let statement = match json {
        Some(json) => query("REPLACE INTO applied VALUES (?, ?)").bind(project).bind(json),
        None => query("DELETE FROM applied WHERE project = ?").bind(project),
    };
    sql.execute(statement).map(drop)
}
