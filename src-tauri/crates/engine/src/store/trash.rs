//! The rows of removed skills, assistants and chats.

use kitbag_platform::Result;
use kitbag_platform::database::Sql;
use sqlx::{query, query_as};

use super::approvals::delete_approvals;

/// Moves the drafts and approvals of the skill or trash entry `from` to `to`.
pub fn move_history_rows(sql: &mut Sql, from: &str, to: &str) -> Result<()> {
    sql.execute(query("UPDATE OR REPLACE drafts SET skill = ? WHERE skill = ?").bind(to).bind(from))?;
    sql.execute(query("UPDATE OR REPLACE approvals SET skill = ? WHERE skill = ?").bind(to).bind(from)).map(drop)
}

/// Returns the name, id, truncated persona and removal time of each removed assistant.
pub fn list_removed_assistants(sql: &mut Sql) -> Result<Vec<(String, String, String, i64)>> {
    let select = "SELECT name, id, substr(persona, 1, 200), removed_at FROM assistants WHERE removed_at IS NOT NULL";
    sql.fetch_all(query_as(select))
}

/// Deletes removed chats and assistants, and the drafts and approvals of `skills`. Returns the assistant count.
pub fn delete_removed_rows(sql: &mut Sql, skills: &[String]) -> Result<u64> {
    sql.execute(query("DELETE FROM chats WHERE removed_at IS NOT NULL"))?;
    let delete = "DELETE FROM drafts WHERE skill IN (SELECT value FROM json_each(?))";
    sql.execute(query(delete).bind(serde_json::to_string(skills)?))?;
    delete_approvals(sql, skills)?;
    sql.execute(query("DELETE FROM assistants WHERE removed_at IS NOT NULL"))
}
