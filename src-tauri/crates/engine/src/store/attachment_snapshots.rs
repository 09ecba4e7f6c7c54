//! Snapshots of a skill's attachments, which are stored in its trash entry and restored with it.

use std::collections::HashMap;

use kitbag_platform::Result;
use kitbag_platform::database::Sql;
use serde::{Deserialize, Serialize};
use sqlx::{query, query_as};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SavedAttachment {
    /// The assistant's id.
    assistant: String,
    /// `None` if the assistant is in the trash.
    assistant_name: Option<String>,
    priority: i32,
    enabled: bool,
    on_demand: bool,
    /// The skill's index in the stack.
    #[serde(default)]
    index: Option<usize>,
    /// The adjacent skills and their priorities, which show whether the stack was renumbered since.
    #[serde(default)]
    neighbors: Vec<(String, i32)>,
}

/// Returns the names of the assistants outside the trash to which `skill` is attached.
pub fn find_assistant_names(sql: &mut Sql, skill: &str) -> Result<Vec<String>> {
    let select = "SELECT name FROM attachments JOIN assistants ON assistant = id
        WHERE skill = ? AND removed_at IS NULL ORDER BY assistants.rowid";
    Ok(sql.fetch_all(query_as(select).bind(skill))?.into_iter().map(|(name,)| name).collect())
}

/// Returns every attachment, grouped by skill name.
pub fn list_by_skill(sql: &mut Sql) -> Result<HashMap<String, Vec<SavedAttachment>>> {
    let select = "SELECT id, iif(removed_at IS NULL, name, NULL), skill, priority, enabled, on_demand
        FROM attachments JOIN assistants ON assistant = id ORDER BY assistants.rowid, priority, attachments.rowid";
    let rows: Vec<(String, Option<String>, String, i32, bool, bool)> = sql.fetch_all(query_as(select))?;
    let mut attachments: HashMap<_, Vec<_>> = HashMap::new();
    for stack in rows.chunk_by(|left, right| left.0 == right.0) {
        for (index, row) in stack.iter().enumerate() {
            let (assistant, assistant_name, skill, priority, enabled, on_demand) = row.clone();
            let adjacent = [index.checked_sub(1), Some(index + 1)].into_iter().filter_map(|index| stack.get(index?));
            let neighbors = adjacent.map(|(_, _, name, priority, ..)| (name.clone(), *priority)).collect();
            let index = Some(index);
            attachments.entry(skill).or_default().push(SavedAttachment {
                assistant,
                assistant_name,
                priority,
                enabled,
                on_demand,
                index,
                neighbors,
            });
        }
    }
    Ok(attachments)
}

pub fn list_assistant_names(attachments: &[SavedAttachment]) -> Vec<String> {
    attachments.iter().filter_map(|saved| saved.assistant_name.clone()).collect()
}

/// Inserts `skill` at its saved index in each stack of `attachments`. Skips assistants that no longer exist.
pub fn restore_attachments(sql: &mut Sql, skill: &str, attachments: &[SavedAttachment]) -> Result<()> {
    let select =
        "SELECT skill, priority, enabled, on_demand FROM attachments WHERE assistant = ? ORDER BY priority, rowid";
    // Row order breaks ties between priorities, so every row is inserted again.
    let replace = "REPLACE INTO attachments (assistant, skill, priority, enabled, on_demand)
        SELECT assistants.id, value->>0, value->>1, value->>2, value->>3 FROM assistants, json_each(?)
        WHERE assistants.id = ? ORDER BY key";
    for saved in attachments {
        let mut stack: Vec<(String, i32, bool, bool)> = sql.fetch_all(query_as(select).bind(&saved.assistant))?;
        if stack.iter().any(|(name, ..)| name == skill) {
            continue;
        }
        let is_renumbered = stack.iter().any(|(name, priority, ..)| {
            saved.neighbors.iter().any(|(neighbor, old_priority)| neighbor == name && old_priority != priority)
        });
        let (min_index, max_index) = if is_renumbered {
            (0, stack.len())
        } else {
            (stack.partition_point(|row| row.1 < saved.priority), stack.partition_point(|row| row.1 <= saved.priority))
        };
        let index = saved.index.unwrap_or(max_index).clamp(min_index, max_index);
        stack.insert(index, (skill.to_owned(), saved.priority, saved.enabled, saved.on_demand));
        if is_renumbered {
            stack.iter_mut().zip(0..).for_each(|(row, priority)| row.1 = priority);
        }
        sql.execute(query(replace).bind(serde_json::to_string(&stack)?).bind(&saved.assistant))?;
    }
    Ok(())
}

pub fn delete_attachments(sql: &mut Sql, skill: &str, attachments: &[SavedAttachment]) -> Result<()> {
    let delete = "DELETE FROM attachments WHERE skill = ? AND assistant = ?";
    attachments.iter().try_for_each(|saved| sql.execute(query(delete).bind(skill).bind(&saved.assistant)).map(drop))
}
