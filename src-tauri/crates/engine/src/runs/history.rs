//! Creates, lists and loads chats and their turns.

use kitbag_domain::text::{collapse_whitespace, truncate_chars};
use kitbag_platform::database::parse_stored_json;
use kitbag_platform::events::Topic;
use kitbag_platform::{Error, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Runs;
use super::turn::{ProviderState, StoredTurn, Turn, TurnState};
use crate::assistants::AssistantReference;
use crate::projects::ProjectReference;
use crate::store::chats::{self, Chat};

const MAX_TITLE_CHARS: usize = 80;

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct CreateChat {
    pub assistant: String,
    pub project: Option<String>,
    pub folder: Option<String>,
}

#[derive(Debug, Deserialize, TS)]
pub struct ChatReference {
    pub chat: String,
}

#[derive(Debug, Serialize, TS)]
pub struct ChatView {
    #[serde(flatten)]
    pub chat: Chat,
    pub turns: Vec<Turn>,
}

impl Runs {
    /// Returns the chats that have a turn, most recently updated first.
    pub fn list_chats(&self, AssistantReference { assistant }: AssistantReference) -> Result<Vec<Chat>> {
        let id = self.assistants.find_assistant(&assistant)?.id;
        self.database.with_connection(|sql| chats::list_chats(sql, &id))
    }

    pub fn create_chat(&self, CreateChat { assistant, project, folder }: CreateChat) -> Result<Chat> {
        let assistant = self.assistants.find_assistant(&assistant)?.id;
        let project = project.map(|project| self.projects.add_project(ProjectReference { project })).transpose()?;
        let id = uuid::Uuid::new_v4().simple().to_string()[..12].to_owned();
        let project = project.map(|project| project.path);
        let chat = Chat { id, assistant, project, folder, title: None, updated_at: self.clock.get_time_ms() };
        self.database.with_transaction(|sql| chats::insert_chat(sql, &chat))?;
        Ok(chat)
    }

    pub fn view_chat(&self, ChatReference { chat }: ChatReference) -> Result<ChatView> {
        let chat = self.find_chat(&chat)?;
        let to_turn = |(number, stored): (usize, Result<StoredTurn>)| match stored {
            Ok(stored) => stored.turn,
            Err(error) => Turn { number, state: TurnState::Failed, failure: Some(error), ..Turn::default() },
        };
        let mut turns: Vec<Turn> = self.read_turns(&chat)?.into_iter().enumerate().map(to_turn).collect();
        let last_index = turns.len().saturating_sub(1);
        for turn in turns.iter_mut().filter(|turn| turn.state == TurnState::Running) {
            // A turn that is stored as running belongs to a killed process, unless the chat lock is held.
            if turn.number < last_index || self.lock_chat(&chat)?.is_some() {
                turn.end_with_state(TurnState::Stopped);
            }
        }
        Ok(ChatView { chat, turns })
    }

    /// Soft-deletes the chat. It can be restored until the trash is emptied.
    pub fn remove_chat(&self, ChatReference { chat }: ChatReference) -> Result<()> {
        self.stop_chat(ChatReference { chat: chat.clone() })?;
        self.set_removed_at(&chat, Some(self.clock.get_time_ms()))
    }

    pub fn restore_chat(&self, ChatReference { chat }: ChatReference) -> Result<()> {
        self.set_removed_at(&chat, None)
    }

    fn set_removed_at(&self, chat: &str, time: Option<i64>) -> Result<()> {
        self.database.with_transaction(|sql| chats::set_removed_at(sql, chat, time))?;
        self.events.publish_topics(&[Topic::Chats]);
        Ok(())
    }

    pub(super) fn find_chat(&self, id: &str) -> Result<Chat> {
        self.database
            .with_connection(|sql| chats::find_chat(sql, id))?
            .ok_or_else(|| Error::not_found(format!("There is no chat {id}")))
    }

    /// Fails if a turn cannot be parsed, since the model would get an incomplete history.
    pub(super) fn load_turns(&self, chat: &Chat) -> Result<Vec<StoredTurn>> {
        self.read_turns(chat)?.into_iter().collect()
    }

    /// Returns each stored turn, or its parse error.
    fn read_turns(&self, chat: &Chat) -> Result<Vec<Result<StoredTurn>>> {
        let parse_turn = |(index, (turn, provider_state)): (usize, (String, String))| {
            let description = format!("turn {} of chat {}", index + 1, chat.id);
            let add_hint = |error: Error| error.with_hint("The stored turn is unchanged. Start a new chat to go on.");
            Ok(StoredTurn {
                turn: parse_stored_json(&turn, &description).map_err(add_hint)?,
                provider_state: parse_stored_json(&provider_state, &description).map_err(add_hint)?,
            })
        };
        Ok(self
            .database
            .with_connection(|sql| chats::list_turns(sql, &chat.id))?
            .into_iter()
            .enumerate()
            .map(parse_turn)
            .collect())
    }

    pub(super) fn store_turn(&self, chat: &str, turn: &Turn, provider_state: &ProviderState) -> Result<()> {
        let (turn_json, state_json) = (serde_json::to_string(turn)?, serde_json::to_string(provider_state)?);
        let title = truncate_chars(&collapse_whitespace(&turn.message), MAX_TITLE_CHARS).to_owned();
        self.database.with_transaction(|sql| {
            chats::replace_turn(sql, chat, turn.number, &turn_json, &state_json)?;
            chats::update_chat(sql, chat, &title, self.clock.get_time_ms())
        })
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::api::fixture::Fixture;
    use crate::runs::SendMessage;

    #[test]
    fn lists_chats_by_last_message_and_redacts_environment_keys() {
        let fixture = Fixture::new(&[("OPENAI_API_KEY", "k3y-in-environment")]);
        let engine = &fixture.engine;
        let assistant = engine.create_assistant(serde_json::from_str("{}").unwrap()).unwrap().id;
        let [first, second] = [(); 2].map(|()| {
            engine.create_chat(CreateChat { assistant: assistant.clone(), project: None, folder: None }).unwrap().id
        });
        for chat in [&first, &second, &first] {
            fixture.advance_clock(Duration::from_secs(1));
            engine.send_message(SendMessage { chat: chat.clone(), text: "/skills k3y-in-environment".into() }).unwrap();
        }
        let chats = engine.list_chats(AssistantReference { assistant }).unwrap();
        assert_eq!([&chats[0].id, &chats[1].id], [&first, &second]);
        assert_eq!(chats[0].updated_at - chats[1].updated_at, 1000);
        assert_eq!(chats[0].title.as_deref(), Some("/skills ${OPENAI_API_KEY}"));
    }
}
