//! Queries on `chats` and `turns`.

use kitbag_platform::Result;
use kitbag_platform::database::Sql;
use serde::Serialize;
use sqlx::{query, query_as};
use ts_rs::TS;

#[derive(Debug, Clone, Serialize, TS, sqlx::FromRow)]
pub struct Chat {
    pub id: String,
    /// The id of the assistant.
    pub assistant: String,
    pub project: Option<String>,
    /// The working directory of a chat without a project. `None` selects the assistant's workspace.
    pub folder: Option<String>,
    /// The truncated first message.
    pub title: Option<String>,
    pub updated_at: i64,
}

pub fn list_chats(sql: &mut Sql, assistant_id: &str) -> Result<Vec<Chat>> {
    let select = "SELECT * FROM chats WHERE assistant = ? AND title IS NOT NULL AND removed_at IS NULL
        ORDER BY updated_at DESC, rowid DESC";
    sql.fetch_all(query_as(select).bind(assistant_id))
}

pub fn find_chat(sql: &mut Sql, id: &str) -> Result<Option<Chat>> {
    sql.fetch_optional(query_as("SELECT * FROM chats WHERE id = ? AND removed_at IS NULL").bind(id))
}

pub fn insert_chat(sql: &mut Sql, chat: &Chat) -> Result<()> {
    let insert = query("INSERT INTO chats (id, assistant, project, folder, updated_at) VALUES (?, ?, ?, ?, ?)");
    let insert = insert.bind(&chat.id).bind(&chat.assistant).bind(&chat.project).bind(&chat.folder);
    sql.execute(insert.bind(chat.updated_at)).map(drop)
}

pub fn set_removed_at(sql: &mut Sql, id: &str, removed_at: Option<i64>) -> Result<()> {
    sql.execute(query("UPDATE chats SET removed_at = ? WHERE id = ?").bind(removed_at).bind(id)).map(drop)
}

/// Sets `updated_at`, and `title` if the chat has none.
pub fn update_chat(sql: &mut Sql, id: &str, title: &str, updated_at: i64) -> Result<()> {
    let update = query("UPDATE chats SET title = coalesce(title, ?), updated_at = ? WHERE id = ?");
    sql.execute(update.bind(title).bind(updated_at).bind(id)).map(drop)
}

/// Returns the JSON of each turn and of its provider state, in order.
pub fn list_turns(sql: &mut Sql, chat_id: &str) -> Result<Vec<(String, String)>> {
    sql.fetch_all(query_as("SELECT shown, memory FROM turns WHERE chat = ? ORDER BY number").bind(chat_id))
}

pub fn replace_turn(sql: &mut Sql, chat_id: &str, number: usize, turn_json: &str, state_json: &str) -> Result<()> {
    let replace = query("REPLACE INTO turns VALUES (?, ?, ?, ?)").bind(chat_id).bind(number as i64);
    sql.execute(replace.bind(turn_json).bind(state_json)).map(drop)
}
