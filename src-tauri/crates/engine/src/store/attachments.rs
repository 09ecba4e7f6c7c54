//! Queries on `attachments`.

use kitbag_domain::stack::Mode;
use kitbag_platform::Result;
use kitbag_platform::database::Sql;
use serde::{Deserialize, Serialize};
use sqlx::{query, query_as};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Attachment {
    /// The skill's local name.
    pub name: String,
    /// The sort key in the stack. The lowest value is applied first.
    pub priority: i32,
    pub enabled: bool,
    pub mode: Mode,
}

/// Returns the attachments of `assistant_id` in stack order.
pub fn list_attachments(sql: &mut Sql, assistant_id: &str) -> Result<Vec<Attachment>> {
    let select =
        "SELECT skill, priority, enabled, on_demand FROM attachments WHERE assistant = ? ORDER BY priority, rowid";
    let parse_row = |(name, priority, enabled, on_demand): (String, i32, bool, bool)| Attachment {
        name,
        priority,
        enabled,
        mode: if on_demand { Mode::OnDemand } else { Mode::Always },
    };
    Ok(sql.fetch_all(query_as(select).bind(assistant_id))?.into_iter().map(parse_row).collect())
}

pub fn list_attached_skill_names(sql: &mut Sql) -> Result<Vec<String>> {
    Ok(sql.fetch_all(query_as("SELECT DISTINCT skill FROM attachments"))?.into_iter().map(|(name,)| name).collect())
}

pub fn replace_attachments(sql: &mut Sql, assistant_id: &str, attachments: &[Attachment]) -> Result<()> {
    sql.execute(query("DELETE FROM attachments WHERE assistant = ?").bind(assistant_id))?;
    let insert = "INSERT INTO attachments
        SELECT ?, value->>'name', value->>'priority', value->>'enabled', value->>'mode' = 'on-demand' FROM json_each(?)";
    sql.execute(query(insert).bind(assistant_id).bind(serde_json::to_string(attachments)?)).map(drop)
}

pub fn copy_attachments(sql: &mut Sql, source_id: &str, target_id: &str) -> Result<()> {
    let insert = "INSERT INTO attachments
        SELECT ?, skill, priority, enabled, on_demand FROM attachments WHERE assistant = ? ORDER BY rowid";
    sql.execute(query(insert).bind(target_id).bind(source_id)).map(drop)
}
