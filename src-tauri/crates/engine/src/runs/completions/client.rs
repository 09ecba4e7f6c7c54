//! Sends a chat completions request and parses the streamed response.

use std::pin::pin;
use std::time::Duration;

use eventsource_stream::Eventsource;
use futures_util::StreamExt;
use kitbag_domain::text::{collapse_whitespace, truncate_chars};
use kitbag_platform::runtime::block_on_cancellable;
use kitbag_platform::{Error, ErrorCode, Result};
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Client, ClientBuilder, Response};
use serde_json::{Value, json};

use super::Endpoint;
use crate::assistants::Provider;
use crate::runs::recorder::TurnRecorder;
use crate::runs::turn::Usage;

/// A local model can take minutes to process a long prompt before it sends the first token.
const READ_TIMEOUT: Duration = Duration::from_secs(900);
const MAX_ERROR_CHARS: usize = 400;

pub struct CompletionsClient {
    client: Client,
    endpoint: Endpoint,
    key: Option<String>,
}

#[derive(Default)]
pub struct Completion {
    pub text: String,
    pub calls: Vec<FunctionCall>,
}

#[derive(Default)]
pub struct FunctionCall {
    pub id: String,
    pub name: String,
    /// JSON text from the model, which may be invalid.
    pub arguments: String,
}

/// Accumulates the chunks of a response.
#[derive(Default)]
struct PartialResponse {
    completion: Completion,
    finish_reason: Option<String>,
    usage: Option<Usage>,
    citations: Vec<String>,
}

impl CompletionsClient {
    pub fn new(client: ClientBuilder, endpoint: Endpoint, key: Option<String>) -> Result<Self> {
        Ok(Self { client: client.read_timeout(READ_TIMEOUT).build()?, endpoint, key })
    }

    /// Returns `None` if the server rejects the request because it contains `tools`.
    pub fn request_completion(
        &self,
        messages: &[Value],
        tools: &[Value],
        recorder: &mut TurnRecorder,
    ) -> Result<Option<Completion>> {
        let response = self.send_request(messages, tools, recorder)?;
        if !response.status().is_success() {
            let (status, retry_after) = (response.status().as_u16(), response.headers().get(RETRY_AFTER).cloned());
            let body = block_on_cancellable(response.text(), || recorder.poll_observer())?.unwrap_or_default();
            let reason = parse_error_message(&recorder.secrets.redact_text(&body));
            if !tools.is_empty() && matches!(status, 400 | 404 | 422 | 500) && reason.to_lowercase().contains("tool") {
                return Ok(None);
            }
            let seconds = retry_after.and_then(|retry_after| retry_after.to_str().ok()?.parse().ok());
            return Err(self.create_status_error(status, &reason, seconds));
        }
        let mut partial = PartialResponse::default();
        let result = self.read_response(response, &mut partial, recorder);
        partial.usage.into_iter().for_each(|usage| recorder.add_usage(usage));
        result?;
        Ok(Some(partial.into_completion(recorder)))
    }

    fn send_request(&self, messages: &[Value], tools: &[Value], recorder: &mut TurnRecorder) -> Result<Response> {
        let mut body = json!({"messages": messages, "stream": true});
        if let Some(model) = &self.endpoint.model {
            body["model"] = model.as_str().into();
        }
        if self.endpoint.provider != Provider::Perplexity {
            body["stream_options"] = json!({"include_usage": true});
        }
        if !tools.is_empty() {
            body["tools"] = tools.into();
        }
        let mut request = self.client.post(self.endpoint.url.clone()).json(&body);
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let add_hint = |cause| Error::from(cause).with_hint("Check the address, and that the server is running.");
        block_on_cancellable(async { request.send().await }, || recorder.poll_observer())?.map_err(add_hint)
    }

    fn read_response(
        &self,
        response: Response,
        partial: &mut PartialResponse,
        recorder: &mut TurnRecorder,
    ) -> Result<()> {
        let host = self.endpoint.get_host();
        let content_type = response
            .headers()
            .get(CONTENT_TYPE)
            .and_then(|content_type| content_type.to_str().ok())
            .unwrap_or_default();
        if content_type.starts_with("application/json") {
            return partial.add_chunk(
                &block_on_cancellable(response.json(), || recorder.poll_observer())??,
                "message",
                recorder,
            );
        }
        if content_type.starts_with("text/html") {
            let error = Error::new(ErrorCode::Provider, format!("{host} answered with a web page"));
            return Err(error.with_hint("Check the assistant's base URL. It usually ends in /v1."));
        }
        let mut events = pin!(response.bytes_stream().eventsource());
        while let Some(Ok(event)) = block_on_cancellable(events.next(), || recorder.poll_observer())? {
            if event.data.trim() == "[DONE]" {
                return Ok(());
            }
            partial.add_chunk(&serde_json::from_str(&event.data).unwrap_or_default(), "delta", recorder)?;
        }
        let create_truncation_error = || {
            Error::new(ErrorCode::Network, format!("The answer from {host} was cut off"))
                .with_hint("Check the connection, and send the message again.")
        };
        partial.finish_reason.as_ref().map(drop).ok_or_else(create_truncation_error)
    }

    fn create_status_error(&self, status: u16, reason: &str, retry_seconds: Option<u64>) -> Error {
        let (code, hint) = match (status, retry_seconds) {
            (401 | 403, _) => (ErrorCode::Unauthorized, self.endpoint.format_key_hint()),
            (429, Some(seconds)) => (ErrorCode::RateLimited, format!("Wait {seconds} seconds, and try again.")),
            (429, None) => (ErrorCode::RateLimited, "Wait a minute and try again, or check your plan's limits.".into()),
            (500.., _) => (ErrorCode::Provider, "The fault is the server's. Try again in a moment.".into()),
            (404, _) => (ErrorCode::Provider, "Check the assistant's model and base URL.".into()),
            _ => (ErrorCode::Provider, "Check the assistant's model. If the chat is too long, start a new one.".into()),
        };
        Error::new(code, format!("{} answered {status}: {reason}", self.endpoint.get_host())).with_hint(hint)
    }
}

impl PartialResponse {
    /// `field` is the key of a choice's content: `delta` in a stream, or `message` in a complete response.
    fn add_chunk(&mut self, chunk: &Value, field: &str, recorder: &mut TurnRecorder) -> Result<()> {
        if !chunk["error"].is_null() {
            let reason = parse_error_message(&recorder.secrets.redact_text(&chunk.to_string()));
            return Err(
                Error::new(ErrorCode::Provider, format!("The provider failed: {reason}")).with_hint("Try again.")
            );
        }
        let (choice, usage) = (&chunk["choices"][0], &chunk["usage"]);
        let text = choice[field]["content"].as_str().or(choice[field]["refusal"].as_str()).unwrap_or_default();
        self.completion.text.push_str(text);
        recorder.append_text(text);
        choice[field]["tool_calls"].as_array().into_iter().flatten().for_each(|delta| self.add_tool_call_delta(delta));
        self.finish_reason = choice["finish_reason"].as_str().map(str::to_owned).or(self.finish_reason.take());
        if let Some(model) = chunk["model"].as_str().filter(|model| !model.is_empty()) {
            recorder.turn_mut().model = Some(model.to_owned());
        }
        if let Some(input_tokens) = usage["prompt_tokens"].as_u64() {
            let cost = usage["cost"].as_f64().or(usage["cost"]["total_cost"].as_f64());
            self.usage =
                Some(Usage { input_tokens, output_tokens: usage["completion_tokens"].as_u64().unwrap_or(0), cost });
        }
        if let Some(citations) = chunk["citations"].as_array() {
            self.citations = citations.iter().filter_map(Value::as_str).map(collapse_whitespace).collect();
        }
        Ok(())
    }

    /// Tool calls arrive sequentially. Servers index them inconsistently, so a function name marks the start of one.
    fn add_tool_call_delta(&mut self, delta: &Value) {
        let (calls, function) = (&mut self.completion.calls, &delta["function"]);
        let id = delta["id"].as_str().unwrap_or_default();
        let is_repeated = !id.is_empty() && calls.last().is_some_and(|call| call.id == id);
        if let Some(name) = function["name"].as_str().filter(|name| !name.is_empty() && !is_repeated) {
            let id = if id.is_empty() { uuid::Uuid::new_v4().simple().to_string() } else { id.to_owned() };
            calls.push(FunctionCall { id, name: name.to_owned(), arguments: String::new() });
        }
        match (calls.last_mut(), &function["arguments"]) {
            (Some(call), Value::String(fragment)) => call.arguments.push_str(fragment),
            (Some(call), arguments @ Value::Object(_)) => call.arguments = arguments.to_string(),
            _ => {}
        }
    }

    fn into_completion(self, recorder: &mut TurnRecorder) -> Completion {
        // The response text references the citations by number.
        for (index, url) in self.citations.iter().enumerate() {
            recorder.append_text(&format!("{}\n{}. {url}", if index == 0 { "\n\nSources:\n" } else { "" }, index + 1));
        }
        recorder.end_text();
        match self.finish_reason.as_deref() {
            Some("length") => recorder.add_notice("The answer stops at the model's length limit."),
            Some("content_filter") => recorder.add_notice("The provider's filter ended the answer."),
            _ if self.completion.text.is_empty() && self.completion.calls.is_empty() => {
                recorder.add_notice("The model returned an empty response.");
            }
            _ => {}
        }
        self.completion
    }
}

impl FunctionCall {
    pub fn to_json(&self) -> Value {
        json!({"id": self.id, "type": "function", "function": {"name": self.name, "arguments": self.arguments}})
    }
}

fn parse_error_message(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let candidates = [&json["error"]["message"], &json["error"], &json["message"], &json["detail"]];
    truncate_chars(
        &collapse_whitespace(candidates.into_iter().find_map(Value::as_str).unwrap_or(body)),
        MAX_ERROR_CHARS,
    )
    .to_owned()
}
