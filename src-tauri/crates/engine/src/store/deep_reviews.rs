//! Queries on `deep_reviews`, which caches a model's findings by the digest of the request.

use kitbag_domain::invocation::ModelFinding;
use kitbag_platform::Result;
use kitbag_platform::database::Sql;
use sqlx::{query, query_as};

pub fn find_review(sql: &mut Sql, digest: &str) -> Result<Option<Vec<ModelFinding>>> {
    let row = sql.fetch_optional(query_as("SELECT claims FROM deep_reviews WHERE digest = ?").bind(digest))?;
    Ok(row.map(|(json,): (String,)| serde_json::from_str(&json)).transpose()?)
}

pub fn replace_review(sql: &mut Sql, digest: &str, claims: &[ModelFinding]) -> Result<()> {
    let replace = query("REPLACE INTO deep_reviews VALUES (?, ?)").bind(digest);
    sql.execute(replace.bind(serde_json::to_string(claims)?)).map(drop)
}
