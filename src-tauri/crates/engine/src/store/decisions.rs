//! Queries on `decisions`.

use kitbag_domain::conflicts::Decision;
use kitbag_platform::Result;
use kitbag_platform::database::Sql;
use sqlx::{query, query_as};

/// Returns each settled conflict's id and the skill to follow, which is `None` for a dismissed conflict.
pub fn list_decisions(sql: &mut Sql, assistant_id: &str) -> Result<Vec<(String, Option<String>)>> {
    sql.fetch_all(
        query_as("SELECT conflict, follow FROM decisions WHERE assistant = ? ORDER BY conflict").bind(assistant_id),
    )
}

/// Stores `decision`, or deletes the row if it is `None`.
pub fn set_decision(sql: &mut Sql, assistant_id: &str, conflict_id: &str, decision: Option<&Decision>) -> Result<()> {
    let bind_key = |statement: &'static str| query(statement).bind(assistant_id).bind(conflict_id);
    let statement = match decision {
        None => bind_key("DELETE FROM decisions WHERE assistant = ? AND conflict = ?"),
        Some(Decision::Dismiss) => bind_key("REPLACE INTO decisions VALUES (?, ?, NULL)"),
        Some(Decision::Follow(skill)) => bind_key("REPLACE INTO decisions VALUES (?, ?, ?)").bind(skill),
    };
    sql.execute(statement).map(drop)
}

pub fn copy_decisions(sql: &mut Sql, source_id: &str, target_id: &str) -> Result<()> {
    let insert = "INSERT INTO decisions SELECT ?, conflict, follow FROM decisions WHERE assistant = ?";
    sql.execute(query(insert).bind(target_id).bind(source_id)).map(drop)
}

pub fn delete_decisions(sql: &mut Sql, assistant_id: &str) -> Result<()> {
    sql.execute(query("DELETE FROM decisions WHERE assistant = ?").bind(assistant_id)).map(drop)
}
