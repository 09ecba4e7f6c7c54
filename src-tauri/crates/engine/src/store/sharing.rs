//! Queries on `imports`, `exports` and `shared_skills`, whose hashes distinguish local edits from a teammate's.

use kitbag_platform::Result;
use kitbag_platform::database::Sql;
use sqlx::{query, query_as};

pub fn record_import(sql: &mut Sql, assistant_id: &str, file_hash: &str, assistant_hash: &str) -> Result<()> {
    let replace = query("REPLACE INTO imports VALUES (?, ?, ?)");
    sql.execute(replace.bind(assistant_id).bind(file_hash).bind(assistant_hash)).map(drop)
}

/// Returns the `assistant_hash` that the last import into `assistant_id` recorded.
pub fn find_imported_hash(sql: &mut Sql, assistant_id: &str) -> Result<Option<String>> {
    let select = query_as("SELECT outline FROM imports WHERE assistant = ?").bind(assistant_id);
    Ok(sql.fetch_optional(select)?.map(|(hash,)| hash))
}

/// Returns whether an assistant outside the trash was last imported from the file `file_hash`.
pub fn is_file_imported(sql: &mut Sql, file_hash: &str) -> Result<bool> {
    let select = "SELECT id FROM imports JOIN assistants ON assistant = id WHERE file = ? AND removed_at IS NULL";
    Ok(sql.fetch_optional::<(String,)>(query_as(select).bind(file_hash))?.is_some())
}

pub fn record_export(sql: &mut Sql, file_hash: &str) -> Result<()> {
    sql.execute(query("INSERT OR IGNORE INTO exports (file) VALUES (?)").bind(file_hash)).map(drop)
}

/// Links `file_hash` to `assistant_id` and deletes its import row, so that no import replaces it by default.
pub fn record_assistant_export(sql: &mut Sql, file_hash: &str, assistant_id: &str) -> Result<()> {
    sql.execute(query("DELETE FROM imports WHERE assistant = ?").bind(assistant_id))?;
    sql.execute(query("REPLACE INTO exports VALUES (?, ?)").bind(file_hash).bind(assistant_id)).map(drop)
}

pub fn is_file_exported(sql: &mut Sql, file_hash: &str) -> Result<bool> {
    Ok(sql.fetch_optional::<(String,)>(query_as("SELECT file FROM exports WHERE file = ?").bind(file_hash))?.is_some())
}

pub fn find_exported_assistant_name(sql: &mut Sql, file_hash: &str) -> Result<Option<String>> {
    let select = "SELECT name FROM exports JOIN assistants ON assistant = id WHERE file = ? AND removed_at IS NULL";
    Ok(sql.fetch_optional(query_as(select).bind(file_hash))?.map(|(name,)| name))
}

pub fn record_shared_skill(sql: &mut Sql, name: &str, name_in_file: &str, hash: &str) -> Result<()> {
    sql.execute(query("REPLACE INTO shared_skills VALUES (?, ?, ?)").bind(name).bind(name_in_file).bind(hash)).map(drop)
}

/// Returns the local name and the hash of each skill that was shared as `name_in_file`, newest first.
pub fn list_shared_versions(sql: &mut Sql, name_in_file: &str) -> Result<Vec<(String, String)>> {
    let select = "SELECT skill, hash FROM shared_skills WHERE name_in_file = ? ORDER BY rowid DESC";
    sql.fetch_all(query_as(select).bind(name_in_file))
}
