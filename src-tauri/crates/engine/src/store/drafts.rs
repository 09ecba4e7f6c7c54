//! The `drafts` and `draft_bases` tables: unsaved editor text, and the text from which it was edited.

use std::collections::HashSet;

use kitbag_platform::Result;
use kitbag_platform::database::Sql;
use sqlx::{query, query_as};

pub fn upsert_draft(sql: &mut Sql, skill: &str, path: &str, text: &str, version: Option<&str>) -> Result<()> {
    sql.execute(query("REPLACE INTO drafts VALUES (?, ?, ?, ?)").bind(skill).bind(path).bind(text).bind(version))
        .map(drop)
}

/// Returns the path, text and version of each draft of `skill`, sorted by path.
pub fn load_drafts(sql: &mut Sql, skill: &str) -> Result<Vec<(String, String, Option<String>)>> {
    sql.fetch_all(query_as("SELECT path, text, version FROM drafts WHERE skill = ? ORDER BY path").bind(skill))
}

pub fn list_skills_with_drafts(sql: &mut Sql) -> Result<HashSet<String>> {
    Ok(sql.fetch_all(query_as("SELECT DISTINCT skill FROM drafts"))?.into_iter().map(|(name,)| name).collect())
}

pub fn delete_draft(sql: &mut Sql, skill: &str, path: &str) -> Result<()> {
    sql.execute(query("DELETE FROM drafts WHERE skill = ? AND path = ?").bind(skill).bind(path)).map(drop)
}

/// Deletes the draft of `path` only if it equals the saved `text`.
pub fn delete_saved_draft(sql: &mut Sql, skill: &str, path: &str, text: &str) -> Result<()> {
    let delete = query("DELETE FROM drafts WHERE skill = ? AND path = ? AND text = ?");
    sql.execute(delete.bind(skill).bind(path).bind(text)).map(drop)
}

pub fn has_base(sql: &mut Sql, version: &str) -> Result<bool> {
    Ok(sql
        .fetch_optional(query_as::<_, (i64,)>("SELECT 1 FROM draft_bases WHERE version = ?").bind(version))?
        .is_some())
}

pub fn find_base(sql: &mut Sql, version: &str) -> Result<Option<String>> {
    Ok(sql
        .fetch_optional(query_as("SELECT text FROM draft_bases WHERE version = ?").bind(version))?
        .map(|(text,)| text))
}

/// Stores `text` as the base of `version`, and deletes the bases that no draft refers to.
pub fn upsert_base(sql: &mut Sql, version: &str, text: &str) -> Result<()> {
    let delete = "DELETE FROM draft_bases WHERE NOT EXISTS (SELECT 1 FROM drafts WHERE version = draft_bases.version)";
    sql.execute(query(delete))?;
    sql.execute(query("REPLACE INTO draft_bases VALUES (?, ?)").bind(version).bind(text)).map(drop)
}
