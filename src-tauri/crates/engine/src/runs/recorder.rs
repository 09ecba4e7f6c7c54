//! Builds a turn from a provider's stream, and publishes redacted snapshots of it.

use std::time::{Duration, Instant};

use kitbag_domain::redaction::KnownSecrets;
use kitbag_domain::text::{collapse_whitespace, truncate_chars};
use kitbag_platform::Result;
use kitbag_platform::runtime::POLL_INTERVAL;
use serde_json::Value;

use super::AnswerPermission;
use super::keychain::redact_error;
use super::turn::{ProviderState, ToolCall, Turn, TurnEntry, TurnState, Usage};

const MAX_OUTPUT_CHARS: usize = 4000;
const MAX_SUMMARY_CHARS: usize = 200;
const SUMMARY_FIELDS: [&str; 7] = ["command", "file_path", "path", "pattern", "url", "query", "skill"];

/// Receives the snapshots of a turn, and supplies cancellation and permission answers.
pub trait TurnObserver {
    fn publish_turn(&self, turn: Turn, provider_state: &ProviderState);
    /// Fails with `Cancelled` after a stop request.
    fn check_cancelled(&self) -> Result<()>;
    fn take_answers(&self) -> Vec<AnswerPermission>;
}

pub struct TurnRecorder<'a> {
    pub observer: &'a dyn TurnObserver,
    pub provider_state: ProviderState,
    pub secrets: KnownSecrets,
    turn: Turn,
    /// The index of the text entry that is being streamed.
    streamed_index: Option<usize>,
    has_changed: bool,
    published_at: Instant,
}

impl<'a> TurnRecorder<'a> {
    pub fn new(observer: &'a dyn TurnObserver, turn: Turn, secrets: KnownSecrets) -> Self {
        let (provider_state, published_at) = (ProviderState::default(), Instant::now());
        Self { observer, provider_state, secrets, turn, streamed_index: None, has_changed: true, published_at }
    }

    pub fn turn_mut(&mut self) -> &mut Turn {
        self.has_changed = true;
        &mut self.turn
    }

    pub fn append_text(&mut self, chunk: &str) {
        if !chunk.is_empty() {
            self.get_streamed_text().push_str(chunk);
        }
    }

    /// Replaces the streamed text with `full_text`, unless that is blank, and ends the entry.
    pub fn complete_text(&mut self, full_text: &str) {
        if !full_text.trim().is_empty() {
            full_text.clone_into(self.get_streamed_text());
        }
        self.end_text();
    }

    pub fn end_text(&mut self) {
        self.has_changed |= self.streamed_index.take().is_some();
    }

    fn get_streamed_text(&mut self) -> &mut String {
        self.has_changed = true;
        let entries = &mut self.turn.entries;
        let index = *self.streamed_index.get_or_insert_with(|| {
            entries.push(TurnEntry::Text { text: String::new() });
            entries.len() - 1
        });
        let TurnEntry::Text { text } = &mut entries[index] else { unreachable!("entries are only added") };
        text
    }

    /// Adds a notice, unless the turn already has one with the same `text`.
    pub fn add_notice(&mut self, text: impl Into<String>) {
        let text = text.into();
        if !self
            .turn
            .entries
            .iter()
            .any(|entry| matches!(entry, TurnEntry::Notice { text: existing } if *existing == text))
        {
            self.turn_mut().entries.push(TurnEntry::Notice { text });
        }
    }

    pub fn record_invocation(&mut self, skill: &str) {
        if !self.turn.invoked.iter().any(|existing| existing == skill) {
            self.turn_mut().invoked.push(skill.to_owned());
        }
    }

    pub fn add_usage(&mut self, increment: Usage) {
        let usage = self.turn_mut().usage.get_or_insert_default();
        usage.input_tokens += increment.input_tokens;
        usage.output_tokens += increment.output_tokens;
        usage.cost = [usage.cost, increment.cost].into_iter().flatten().reduce(|sum, cost| sum + cost);
    }

    /// Adds the tool call `id`, or updates its input.
    pub fn record_tool_call(&mut self, id: &str, name: &str, input: &Value) {
        self.end_text();
        let format_value =
            |value: &Value| self.secrets.redact_text(&value.as_str().map_or_else(|| value.to_string(), Into::into));
        let fields = input.as_object().into_iter().flatten();
        let paragraphs: Vec<_> = fields.map(|(field, value)| format!("{field}: {}", format_value(value))).collect();
        let summary_field = SUMMARY_FIELDS.iter().find_map(|field| input.get(field)).map(format_value);
        let summary = truncate_chars(
            &collapse_whitespace(&summary_field.unwrap_or_else(|| paragraphs.join(", "))),
            MAX_SUMMARY_CHARS,
        )
        .to_owned();
        let (id, name, input) = (id.to_owned(), name.to_owned(), paragraphs.join("\n\n"));
        match self.find_tool_call(&id) {
            Some(call) => (call.summary, call.input) = (summary, input),
            None => {
                self.turn_mut().entries.push(TurnEntry::Tool(ToolCall {
                    id,
                    name,
                    summary,
                    input,
                    ..Default::default()
                }));
            }
        }
    }

    pub fn record_tool_result(&mut self, id: &str, output: &str, failed: bool) {
        // Redact before truncating, since a truncated secret no longer matches.
        let output = self.secrets.redact_text(output);
        let prefix = truncate_chars(&output, MAX_OUTPUT_CHARS);
        if let Some(call) = self.find_tool_call(id) {
            call.output = Some(if prefix.len() < output.len() { format!("{prefix}…") } else { output });
            call.failed = failed;
        }
    }

    pub fn find_tool_call(&mut self, id: &str) -> Option<&mut ToolCall> {
        self.turn_mut().entries.iter_mut().rev().find_map(|entry| match entry {
            TurnEntry::Tool(call) if call.id == id => Some(call),
            _ => None,
        })
    }

    /// Publishes pending changes, at an interval that grows with the entry count. Fails if the turn is cancelled.
    pub fn poll_observer(&mut self) -> Result<()> {
        let interval = POLL_INTERVAL + Duration::from_millis(self.turn.entries.len() as u64);
        if self.has_changed && self.published_at.elapsed() >= interval {
            self.publish_turn();
        }
        self.observer.check_cancelled()
    }

    pub fn publish_turn(&mut self) {
        self.observer.publish_turn(self.to_redacted_turn(), &self.provider_state);
        (self.has_changed, self.published_at) = (false, Instant::now());
    }

    pub fn finish_turn(mut self, result: Result<()>) -> Turn {
        self.end_text();
        match result {
            Ok(()) => self.turn.end_with_state(TurnState::Done),
            Err(error) if error.code == kitbag_platform::ErrorCode::Cancelled => {
                self.turn.end_with_state(TurnState::Stopped);
            }
            Err(error) => {
                self.turn.failure = Some(redact_error(&self.secrets, error));
                self.turn.end_with_state(TurnState::Failed);
            }
        }
        self.publish_turn();
        self.to_redacted_turn()
    }

    fn to_redacted_turn(&self) -> Turn {
        let mut turn = self.turn.clone();
        turn.message = self.secrets.redact_text(&turn.message);
        for (index, entry) in turn.entries.iter_mut().enumerate() {
            if let TurnEntry::Text { text } | TurnEntry::Notice { text } = entry {
                *text = self.secrets.redact_text(text);
                if self.streamed_index == Some(index) {
                    text.truncate(self.secrets.compute_safe_length(text));
                }
            }
        }
        turn
    }
}
