//! The `origins` table: the source of each installed skill.

use std::collections::HashMap;

use kitbag_domain::skill_directory::SkillDirectory;
use kitbag_domain::source_spec::make_location_key;
use kitbag_platform::Result;
use kitbag_platform::database::Sql;
use serde::{Deserialize, Serialize};
use sqlx::{query, query_as};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub name: String,
    /// The source name, or the label of the source spec if no registered source matches.
    pub source: String,
    pub link: String,
    /// The path of the `SKILL.md` in the source.
    pub path: String,
    pub revision: Option<String>,
    /// The hash of the published directory.
    pub hash: String,
    /// The merge base reference, `pack:offset:length`.
    pub base: String,
    pub installed_at: i64,
    pub pinned: bool,
    pub standing: UpstreamStatus,
    /// The executable files of the published directory, which `hash` does not cover. `None` if not recorded yet.
    #[serde(default)]
    pub executables: Option<Vec<String>>,
    /// True if an update stored `base`. Unlike an install, an update does not approve the whole directory.
    #[serde(default)]
    pub is_updated: bool,
}

impl Origin {
    /// Returns whether `directory` equals the published one in content and executable bits.
    pub fn matches_directory(&self, directory: &SkillDirectory) -> bool {
        self.matches_content(&directory.compute_hash(), &directory.list_executables())
    }

    pub(crate) fn matches_content(&self, hash: &str, executables: &[String]) -> bool {
        self.hash == hash && self.executables.as_deref().is_none_or(|published| published == executables)
    }
}

/// The result of the latest comparison of a skill with its source.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum UpstreamStatus {
    #[default]
    Current,
    Outdated,
    /// The skill was deleted from its source.
    Gone,
}

// Each row crosses a channel to SQLite's thread, so these queries batch rows into one JSON value.

pub fn load_origins(sql: &mut Sql) -> Result<HashMap<String, Origin>> {
    parse_origins(sql.fetch_optional(query_as("SELECT group_concat(origin) FROM origins"))?)
}

pub fn find_by_names(sql: &mut Sql, names: &[&str]) -> Result<HashMap<String, Origin>> {
    let select = "SELECT group_concat(origin) FROM origins WHERE name IN (SELECT value FROM json_each(?))";
    parse_origins(sql.fetch_optional(query_as(select).bind(serde_json::to_string(names)?))?)
}

pub fn find_by_locations(sql: &mut Sql, locations: &[String]) -> Result<HashMap<String, Origin>> {
    let select = "SELECT group_concat(origin) FROM origins WHERE place IN (SELECT value FROM json_each(?))";
    parse_origins(sql.fetch_optional(query_as(select).bind(serde_json::to_string(locations)?))?)
}

fn parse_origins(joined: Option<(Option<String>,)>) -> Result<HashMap<String, Origin>> {
    let list = format!("[{}]", joined.and_then(|(joined,)| joined).unwrap_or_default());
    Ok(serde_json::from_str::<Vec<Origin>>(&list)?.into_iter().map(|origin| (origin.name.clone(), origin)).collect())
}

pub fn upsert_origins<'a>(sql: &mut Sql, origins: impl IntoIterator<Item = &'a Origin>) -> Result<()> {
    let to_row = |origin: &'a Origin| (&origin.name, make_location_key(&origin.link, &origin.path), origin);
    let rows: Vec<_> = origins.into_iter().map(to_row).collect();
    let insert = "REPLACE INTO origins (name, place, origin) SELECT value->>0, value->>1, value->2 FROM json_each(?)";
    sql.execute(query(insert).bind(serde_json::to_string(&rows)?)).map(drop)
}

/// Stores only `executables`, and only in rows that still have the same `base`, so it needs no library lock.
pub fn update_executables(sql: &mut Sql, origins: &[&Origin]) -> Result<()> {
    let rows: Vec<_> = origins.iter().map(|origin| (&origin.name, &origin.base, &origin.executables)).collect();
    let update = "UPDATE origins SET origin = json_set(origin, '$.executables', value->2) FROM json_each(?)
        WHERE name = value->>0 AND origin->>'base' = value->>1";
    sql.execute(query(update).bind(serde_json::to_string(&rows)?)).map(drop)
}

pub fn delete_origins(sql: &mut Sql, names: &[&str]) -> Result<()> {
    let delete = "DELETE FROM origins WHERE name IN (SELECT value FROM json_each(?))";
    sql.execute(query(delete).bind(serde_json::to_string(names)?)).map(drop)
}
