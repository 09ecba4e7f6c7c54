//! The `approvals` table: the approved capability digests of each skill or trash entry.

use std::collections::BTreeSet;

use kitbag_platform::Result;
use kitbag_platform::database::Sql;
use sqlx::{query, query_as};

pub fn load_digests(sql: &mut Sql, skill: &str) -> Result<Vec<String>> {
    let select = query_as("SELECT capability FROM approvals WHERE skill = ?").bind(skill);
    Ok(sql.fetch_all(select)?.into_iter().map(|(digest,)| digest).collect())
}

pub fn insert_digests(sql: &mut Sql, skill: &str, digests: &BTreeSet<String>) -> Result<()> {
    if digests.is_empty() {
        return Ok(());
    }
    let insert = query("INSERT OR IGNORE INTO approvals SELECT ?, value FROM json_each(?)");
    sql.execute(insert.bind(skill).bind(serde_json::to_string(digests)?)).map(drop)
}

pub fn delete_approvals(sql: &mut Sql, skills: &[impl serde::Serialize]) -> Result<()> {
    let delete = "DELETE FROM approvals WHERE skill IN (SELECT value FROM json_each(?))";
    sql.execute(query(delete).bind(serde_json::to_string(skills)?)).map(drop)
}
