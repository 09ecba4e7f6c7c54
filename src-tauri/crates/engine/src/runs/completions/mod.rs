//! Providers that implement the OpenAI chat completions API.

mod client;
mod endpoint;
mod skill_tools;

use kitbag_domain::invocation::{find_mentioned_skills, format_skill_message};
use kitbag_platform::{Error, ErrorCode, Result};
use serde_json::{Value, json};

use self::client::{Completion, CompletionsClient};
pub use self::endpoint::Endpoint;
use super::recorder::TurnRecorder;
use super::turn::StoredTurn;
use super::turn_context::{SkillInvocation, TurnContext};
use crate::assistants::{AssistantSettings, Provider};
use crate::runs::Runs;

const MAX_TOOL_ROUNDS: usize = 25;

impl Runs {
    pub(super) fn run_api_turn(
        &self,
        context: &TurnContext,
        message: &str,
        invoked: Option<SkillInvocation>,
        previous_turns: &[StoredTurn],
        recorder: &mut TurnRecorder,
    ) -> Result<()> {
        let (stack, settings) = (&context.loaded.stack, &context.loaded.assistant.settings);
        let client = self.create_api_client(settings, recorder)?;
        let mentioned =
            find_mentioned_skills(stack, message).into_iter().map(|stacked| SkillInvocation { stacked, arguments: "" });
        let mut paragraphs = vec![message.to_owned()];
        for SkillInvocation { stacked, arguments } in invoked.into_iter().chain(mentioned) {
            recorder.record_invocation(&stacked.name);
            paragraphs.push(format_skill_message(stacked, arguments));
        }
        recorder.publish_turn();
        let system = context.loaded.build_prompt().to_combined_text();
        let mut tools = if settings.provider == Provider::Perplexity {
            Vec::new()
        } else {
            skill_tools::build_tool_definitions(stack)
        };
        let mut messages = vec![make_message("user", &paragraphs.join("\n\n"))];
        for _ in 0..MAX_TOOL_ROUNDS {
            let system_message = (!system.is_empty()).then(|| make_message("system", &system));
            let history = previous_turns.iter().flat_map(|stored| replay_turn(stored, !tools.is_empty()));
            let request_messages: Vec<Value> =
                system_message.into_iter().chain(history).chain(messages.iter().cloned()).collect();
            let Some(Completion { text, calls }) = client.request_completion(&request_messages, &tools, recorder)?
            else {
                recorder.add_notice("This model takes no tools, so on-demand skills load only when you type /name.");
                tools.clear();
                continue;
            };
            messages.push(make_message("assistant", &text));
            if calls.is_empty() {
                messages.iter_mut().for_each(|message| recorder.secrets.redact_json(message));
                recorder.provider_state.messages = messages;
                return Ok(());
            }
            let last_index = messages.len() - 1;
            messages[last_index]["tool_calls"] = calls.iter().map(|call| call.to_json()).collect();
            let mut redactor = self.redaction.create_output_redactor();
            messages
                .extend(calls.iter().map(|call| skill_tools::execute_tool_call(stack, call, &mut redactor, recorder)));
        }
        let message = format!("The model called tools {MAX_TOOL_ROUNDS} times in a row without answering");
        Err(Error::new(ErrorCode::Provider, message)
            .with_hint("Invoke the skill yourself with /name, or choose another model."))
    }

    /// Requests one response, without tools.
    pub(super) fn query_api(
        &self,
        settings: &AssistantSettings,
        system: &str,
        message: &str,
        recorder: &mut TurnRecorder,
    ) -> Result<()> {
        let messages = [make_message("system", system), make_message("user", message)];
        self.create_api_client(settings, recorder)?.request_completion(&messages, &[], recorder).map(drop)
    }

    fn create_api_client(
        &self,
        settings: &AssistantSettings,
        recorder: &mut TurnRecorder,
    ) -> Result<CompletionsClient> {
        let endpoint = Endpoint::from_settings(settings)?;
        self.check_endpoint(&endpoint)?;
        let secret_key = endpoint.build_secret_key();
        let key = self.read_secret(&secret_key)?;
        key.iter().for_each(|key| recorder.secrets.insert_secret(&secret_key.variable, key));
        CompletionsClient::new(self.network.create_client_builder(&endpoint.url)?, endpoint, key)
    }
}

fn make_message(role: &str, content: &str) -> Value {
    json!({"role": role, "content": content})
}

/// Replays an interrupted turn, or one from another provider, as text only. Omits a turn without a response.
fn replay_turn(StoredTurn { turn, provider_state }: &StoredTurn, with_tools: bool) -> Vec<Value> {
    let answer = turn.collect_text();
    match provider_state.messages.first() {
        _ if answer.is_empty() => Vec::new(),
        Some(_) if with_tools => provider_state.messages.clone(),
        first => vec![
            first.cloned().unwrap_or_else(|| make_message("user", &turn.message)),
            make_message("assistant", &answer),
        ],
    }
}
