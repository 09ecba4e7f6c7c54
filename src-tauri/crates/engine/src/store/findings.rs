//! Queries on `findings`, which stores the contradictions that a model reported.

use kitbag_domain::invocation::ModelFinding;
use kitbag_platform::Result;
use kitbag_platform::database::Sql;
use sqlx::{query, query_as};

pub fn list_findings(sql: &mut Sql, assistant_id: &str) -> Result<Vec<ModelFinding>> {
    let select = query_as("SELECT claim FROM findings WHERE assistant = ? ORDER BY rowid").bind(assistant_id);
    sql.fetch_all::<(String,)>(select)?.iter().map(|(json,)| Ok(serde_json::from_str(json)?)).collect()
}

pub fn insert_finding(sql: &mut Sql, assistant_id: &str, finding: &ModelFinding) -> Result<()> {
    let json = serde_json::to_string(finding)?;
    sql.execute(query("INSERT OR IGNORE INTO findings VALUES (?, ?)").bind(assistant_id).bind(json)).map(drop)
}

pub fn copy_findings(sql: &mut Sql, source_id: &str, target_id: &str) -> Result<()> {
    let insert = "INSERT INTO findings SELECT ?, claim FROM findings WHERE assistant = ?";
    sql.execute(query(insert).bind(target_id).bind(source_id)).map(drop)
}
