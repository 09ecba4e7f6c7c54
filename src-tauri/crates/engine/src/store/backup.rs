//! Merges a backup into the current database.

use kitbag_platform::Result;
use kitbag_platform::database::Sql;
use sqlx::{AssertSqlSafe, query, query_as};

/// Inserts the rows of the attached schema `backup`. Existing rows take precedence, except in `sources`, where a new
/// database has default rows.
pub fn merge_backup(sql: &mut Sql) -> Result<()> {
    sql.execute(query("PRAGMA defer_foreign_keys = ON"))?;
    sql.execute(query(
        "UPDATE backup.assistants AS old SET name = name || ' (restored)' WHERE EXISTS
            (SELECT 1 FROM main.assistants WHERE name = old.name COLLATE NOCASE AND id != old.id AND removed_at IS NULL)",
    ))?;
    let select = "SELECT name FROM main.sqlite_schema WHERE type = 'table' AND name NOT GLOB '*sql*' ORDER BY rowid";
    for (table,) in sql.fetch_all::<(String,)>(query_as(select))? {
        let on_conflict = if table == "sources" { "REPLACE" } else { "IGNORE" };
        // `table` is read from the application's schema, so it is safe to interpolate.
        sql.execute(query(AssertSqlSafe(format!(
            "INSERT OR {on_conflict} INTO main.{table} SELECT * FROM backup.{table}"
        ))))?;
    }
    Ok(())
}
