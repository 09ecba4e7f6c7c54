//! A turn: one user message and the provider's response to it.

use kitbag_platform::Error;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

/// A complete snapshot of a turn, which replaces the previous one.
#[derive(Debug, Clone, Serialize, TS)]
pub struct ChatEvent {
    pub chat: String,
    pub turn: Turn,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Turn {
    /// The zero-based index in the chat.
    pub number: usize,
    /// The user's message, before skill expansion.
    pub message: String,
    pub entries: Vec<TurnEntry>,
    /// The skills whose instructions were in the prompt, in order.
    pub in_prompt: Vec<String>,
    /// The skills that were listed for loading on demand.
    pub on_demand: Vec<String>,
    pub invoked: Vec<String>,
    pub model: Option<String>,
    pub usage: Option<Usage>,
    pub state: TurnState,
    pub failure: Option<Error>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TurnState {
    #[default]
    Running,
    Done,
    Stopped,
    Failed,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum TurnEntry {
    /// Markdown from the model.
    Text {
        text: String,
    },
    Tool(ToolCall),
    /// A status message from Kitbag.
    Notice {
        text: String,
    },
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// The call's main argument, such as a command, path or skill name.
    pub summary: String,
    /// All arguments of the call, separated by blank lines.
    pub input: String,
    /// The truncated result, or `None` until the tool returns.
    pub output: Option<String>,
    pub failed: bool,
    /// `None` if the call required no permission.
    pub permission: Option<Permission>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Permission {
    Asked,
    Allowed,
    Denied,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, TS)]
pub struct Usage {
    /// The number of input tokens, including cached tokens.
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The cost in US dollars, if the provider reports it.
    pub cost: Option<f64>,
}

/// The state that a provider needs to continue the chat after a turn.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ProviderState {
    /// True for the output of a local command, which is never sent to a model.
    pub is_local: bool,
    /// The Claude Code session id.
    pub session: Option<String>,
    /// The cumulative cost that Claude Code reported for the session.
    pub session_cost: f64,
    /// The redacted messages of this turn, in chat completions format.
    pub messages: Vec<Value>,
}

pub struct StoredTurn {
    pub turn: Turn,
    pub provider_state: ProviderState,
}

impl Turn {
    /// Joins the text entries, omitting tool calls and notices.
    pub fn collect_text(&self) -> String {
        let texts = self.entries.iter().filter_map(|entry| match entry {
            TurnEntry::Text { text } => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n\n")
    }

    /// Sets the final `state`, and marks unanswered permission requests as denied.
    pub(super) fn end_with_state(&mut self, state: TurnState) {
        self.state = state;
        for entry in &mut self.entries {
            if let TurnEntry::Tool(ToolCall { permission: asked @ Some(Permission::Asked), .. }) = entry {
                *asked = Some(Permission::Denied);
            }
        }
    }
}
