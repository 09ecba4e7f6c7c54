//! Queries on `projects`.

use std::path::Path;

use kitbag_platform::Result;
use kitbag_platform::database::{Sql, parse_stored_json};
use serde::{Deserialize, Serialize};
use sqlx::{FromRow, query, query_as};
use ts_rs::TS;

#[derive(Default)]
pub(crate) struct ProjectSettings {
    pub trusted_digest: Option<String>,
    pub keep_both: bool,
    pub technologies: Option<Vec<String>>,
}

/// A deleted row of `projects`, which `restore_project` inserts again.
#[derive(Debug, Serialize, Deserialize, FromRow, TS)]
pub struct RemovedProject {
    row_id: i64,
    path: String,
    trusted: Option<String>,
    keep_both: bool,
    /// The column's JSON, unparsed.
    technologies: Option<String>,
}

/// Returns the settings of the project `path`, or the defaults if it has no row.
pub fn read_project_settings(sql: &mut Sql, path: &Path) -> Result<ProjectSettings> {
    let select = query_as("SELECT trusted, keep_both, technologies FROM projects WHERE path = ?");
    let row: Option<(Option<String>, bool, Option<String>)> =
        sql.fetch_optional(select.bind(path.display().to_string()))?;
    let (trusted, keep_both, technologies) = row.unwrap_or_default();
    let parse_technologies = |json: String| {
        parse_stored_json(&json, format_args!("technologies of project {}", path.display()))
            .map_err(|error| error.with_hint("Take the project off the list, and add it again."))
    };
    Ok(ProjectSettings {
        trusted_digest: trusted,
        keep_both,
        technologies: technologies.map(parse_technologies).transpose()?,
    })
}

pub fn write_project_settings(sql: &mut Sql, path: &Path, record: &ProjectSettings) -> Result<()> {
    let upsert = "INSERT INTO projects VALUES (?1, ?2, ?3, ?4)
        ON CONFLICT (path) DO UPDATE SET trusted = ?2, keep_both = ?3, technologies = ?4";
    let technologies = record.technologies.as_ref().map(serde_json::to_string).transpose()?;
    let upsert = query(upsert).bind(path.display().to_string()).bind(&record.trusted_digest);
    sql.execute(upsert.bind(record.keep_both).bind(technologies)).map(drop)
}

pub fn list_project_paths(sql: &mut Sql) -> Result<Vec<String>> {
    Ok(sql.fetch_all(query_as("SELECT path FROM projects ORDER BY rowid"))?.into_iter().map(|(path,)| path).collect())
}

pub fn delete_project(sql: &mut Sql, path: &str) -> Result<Option<RemovedProject>> {
    Ok(sql.fetch_all(query_as("DELETE FROM projects WHERE path = ? RETURNING rowid AS row_id, *").bind(path))?.pop())
}

/// Upserts `removed`, with its previous `row_id` if that is unused.
pub fn restore_project(sql: &mut Sql, removed: RemovedProject) -> Result<()> {
    let RemovedProject { row_id, path, trusted, keep_both, technologies } = removed;
    let upsert = "INSERT INTO projects (rowid, path, trusted, keep_both, technologies)
        VALUES ((SELECT ?1 WHERE ?1 NOT IN (SELECT rowid FROM projects)), ?2, ?3, ?4, ?5)
        ON CONFLICT (path) DO UPDATE SET trusted = ?3, keep_both = ?4, technologies = ?5";
    sql.execute(query(upsert).bind(row_id).bind(path).bind(trusted).bind(keep_both).bind(technologies)).map(drop)
}
