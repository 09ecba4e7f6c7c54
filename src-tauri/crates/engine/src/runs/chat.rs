//! Sends a message, and controls the resulting turn.

use std::cell::Cell;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use kitbag_domain::invocation::SlashCommand;
use kitbag_domain::stack::Mode;
use kitbag_platform::events::{Listeners, Topic};
use kitbag_platform::{Error, ErrorCode, Result};
use parking_lot::{Condvar, Mutex};
use serde::Deserialize;
use ts_rs::TS;

use super::recorder::{TurnObserver, TurnRecorder};
use super::turn::{ChatEvent, ProviderState, StoredTurn, Turn, TurnState};
use super::{Chat, ChatReference, Runs};
use crate::assistants::Provider;

const STORE_INTERVAL: Duration = Duration::from_secs(1);
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug, Deserialize, TS)]
pub struct SendMessage {
    pub chat: String,
    pub text: String,
}

#[derive(Debug, Deserialize, TS)]
pub struct AnswerPermission {
    pub chat: String,
    /// The id of the tool call.
    pub call: String,
    pub allow: bool,
}

/// The turns that this process is running, by chat id.
#[derive(Default)]
pub struct ActiveTurns {
    pub listeners: Listeners<ChatEvent>,
    controls: Mutex<HashMap<String, TurnControls>>,
    ended: Condvar,
}

#[derive(Default)]
struct TurnControls {
    is_stopped: bool,
    answers: Vec<AnswerPermission>,
}

impl ActiveTurns {
    /// Stops every turn, and waits up to [`SHUTDOWN_TIMEOUT`] until each is stored and its processes have exited.
    pub fn stop_all_turns(&self) {
        let mut controls = self.controls.lock();
        controls.values_mut().for_each(|turn| turn.is_stopped = true);
        self.ended.wait_while_for(&mut controls, |controls| !controls.is_empty(), SHUTDOWN_TIMEOUT);
    }

    fn update_controls<T>(&self, chat: &str, update: impl FnOnce(&mut TurnControls) -> T) -> Option<T> {
        self.controls.lock().get_mut(chat).map(update)
    }
}

/// Publishes each update of a turn to the listeners, and stores at most one per [`STORE_INTERVAL`].
struct LiveTurn<'a> {
    runs: &'a Runs,
    chat: &'a str,
    stored_at: Cell<Option<Instant>>,
    /// The error of the most recent attempt to store the turn.
    store_error: Cell<Option<Error>>,
}

impl<'a> LiveTurn<'a> {
    fn new(runs: &'a Runs, chat: &'a str) -> Self {
        runs.state.controls.lock().insert(chat.to_owned(), TurnControls::default());
        Self { runs, chat, stored_at: Cell::default(), store_error: Cell::default() }
    }
}

impl Drop for LiveTurn<'_> {
    fn drop(&mut self) {
        self.runs.state.controls.lock().remove(self.chat);
        self.runs.state.ended.notify_all();
    }
}

impl TurnObserver for LiveTurn<'_> {
    fn publish_turn(&self, turn: Turn, provider_state: &ProviderState) {
        let is_first_or_last = self.stored_at.get().is_none() || turn.state != TurnState::Running;
        if is_first_or_last || self.stored_at.get().is_some_and(|time| time.elapsed() >= STORE_INTERVAL) {
            self.store_error.set(self.runs.store_turn(self.chat, &turn, provider_state).err());
            self.stored_at.set(Some(Instant::now()));
        }
        self.runs.state.listeners.notify_listeners(&ChatEvent { chat: self.chat.to_owned(), turn });
        if is_first_or_last {
            self.runs.events.publish_topics(&[Topic::Chats]);
        }
    }

    fn check_cancelled(&self) -> Result<()> {
        match self.runs.state.update_controls(self.chat, |controls| controls.is_stopped) {
            Some(false) => Ok(()),
            _ => Err(Error::new(ErrorCode::Cancelled, "Stopped")),
        }
    }

    fn take_answers(&self) -> Vec<AnswerPermission> {
        self.runs.state.update_controls(self.chat, |controls| std::mem::take(&mut controls.answers)).unwrap_or_default()
    }
}

impl Runs {
    /// Blocks until the turn ends, and publishes updates as events. A provider error is returned in `Turn::failure`.
    pub fn send_message(&self, SendMessage { chat, text }: SendMessage) -> Result<Turn> {
        let message = text.trim();
        if message.is_empty() {
            return Err(Error::invalid(format!("Cannot send a message to chat {chat}: `text` is empty")));
        }
        let chat = self.find_chat(&chat)?;
        let create_busy_error = || {
            Error::new(ErrorCode::Busy, format!("Chat {} is still answering", chat.id))
                .with_hint("Wait for it, or stop it.")
        };
        let _lock = self.lock_chat(&chat)?.ok_or_else(create_busy_error)?;
        let mut history = self.load_turns(&chat)?;
        let turn = Turn { number: history.len(), message: message.to_owned(), ..Turn::default() };
        history.retain(|stored| !stored.provider_state.is_local);
        let live_turn = LiveTurn::new(self, &chat.id);
        let mut recorder = TurnRecorder::new(&live_turn, turn, self.collect_env_secrets());
        let result = self.run_turn(&chat, message, &history, &mut recorder);
        let turn = recorder.finish_turn(result);
        live_turn.store_error.take().map_or(Ok(turn), |error| Err(error.with_context("The turn was not saved")))
    }

    pub fn answer_permission(&self, answer: AnswerPermission) -> Result<()> {
        let chat = answer.chat.clone();
        let create_error = || Error::not_found(format!("Chat {chat} has no running turn in this process"));
        self.state.update_controls(&chat, |controls| controls.answers.push(answer)).ok_or_else(create_error)
    }

    pub fn stop_chat(&self, ChatReference { chat }: ChatReference) -> Result<()> {
        self.state.update_controls(&chat, |controls| controls.is_stopped = true);
        Ok(())
    }

    fn run_turn(&self, chat: &Chat, message: &str, history: &[StoredTurn], recorder: &mut TurnRecorder) -> Result<()> {
        let context = self.load_turn_context(&chat.assistant, chat.project.as_deref(), chat.folder.as_deref())?;
        let command = SlashCommand::parse(message);
        let invoked = command.as_ref().map(|command| context.resolve_invocation(command)).transpose()?.flatten();
        if let Some(listing) =
            command.filter(|_| invoked.is_none()).and_then(|command| context.run_local_command(&command))
        {
            recorder.provider_state.is_local = true;
            recorder.complete_text(&listing);
            return Ok(());
        }
        let list_names =
            |mode| context.loaded.stack.iter_active_in_mode(mode).map(|stacked| stacked.name.clone()).collect();
        (recorder.turn_mut().in_prompt, recorder.turn_mut().on_demand) =
            (list_names(Mode::Always), list_names(Mode::OnDemand));
        if history.is_empty() {
            context.list_initial_notices().into_iter().for_each(|notice| recorder.add_notice(notice));
        }
        match context.loaded.assistant.settings.provider {
            Provider::ClaudeCode => self.run_claude_turn(&chat.id, &context, message, invoked, history, recorder),
            _ => self.run_api_turn(&context, message, invoked, history, recorder),
        }
    }
}
