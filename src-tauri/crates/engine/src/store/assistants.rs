//! Queries on `assistants`.

use kitbag_platform::Result;
use kitbag_platform::database::Sql;
use sqlx::{query, query_as};

/// The columns `id`, `name`, `persona` and `settings` (JSON).
pub type AssistantRow = (String, String, String, String);

/// Returns the assistants that are not in the trash, in creation order.
pub fn list_assistants(sql: &mut Sql) -> Result<Vec<AssistantRow>> {
    sql.fetch_all(query_as(
        "SELECT id, name, persona, settings FROM assistants WHERE removed_at IS NULL ORDER BY rowid",
    ))
}

/// Returns the assistant outside the trash whose id or case-insensitive name is `reference`.
pub fn find_assistant(sql: &mut Sql, reference: &str) -> Result<Option<AssistantRow>> {
    let select = "SELECT id, name, persona, settings FROM assistants
        WHERE removed_at IS NULL AND (id = ?1 OR name = ?1 COLLATE NOCASE)";
    sql.fetch_optional(query_as(select).bind(reference))
}

/// Returns the most recently removed assistant whose id or case-insensitive name is `reference`.
pub fn find_removed_assistant(sql: &mut Sql, reference: &str) -> Result<Option<AssistantRow>> {
    let select = "SELECT id, name, persona, settings FROM assistants
        WHERE removed_at IS NOT NULL AND (id = ?1 OR name = ?1 COLLATE NOCASE) ORDER BY removed_at DESC";
    sql.fetch_optional(query_as(select).bind(reference))
}

/// Inserts or updates the row `id`, and clears its `removed_at`.
pub fn upsert_assistant(sql: &mut Sql, id: &str, name: &str, persona: &str, settings_json: &str) -> Result<()> {
    let upsert = "INSERT INTO assistants (id, name, persona, settings) VALUES (?1, ?2, ?3, ?4)
        ON CONFLICT (id) DO UPDATE SET name = ?2, persona = ?3, settings = ?4, removed_at = NULL";
    sql.execute(query(upsert).bind(id).bind(name).bind(persona).bind(settings_json)).map(drop)
}

pub fn mark_assistant_removed(sql: &mut Sql, id: &str, removed_at: i64) -> Result<()> {
    sql.execute(query("UPDATE assistants SET removed_at = ? WHERE id = ?").bind(removed_at).bind(id)).map(drop)
}
