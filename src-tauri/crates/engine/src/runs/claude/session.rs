//! Runs one turn over Claude Code's JSON Lines protocol.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::Command;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use kitbag_platform::process::{ChildPipes, SupervisedChild};
use kitbag_platform::runtime::POLL_INTERVAL;
use kitbag_platform::{Error, ErrorCode, Result};
use serde_json::{Value, json};

use super::configure::PLUGIN_NAME;
use crate::runs::recorder::TurnRecorder;
use crate::runs::turn::{Permission, Usage};

/// The time that Claude Code gets after an interrupt to persist the session and report usage.
const INTERRUPT_TIMEOUT: Duration = Duration::from_secs(2);
const LOGIN_HINT: &str = "Run `claude` in a terminal and type /login, or check ANTHROPIC_API_KEY.";

pub enum SessionOutcome {
    ModelResponse,
    /// Text from Claude Code rather than the model: the output of a built-in command, or the reason for rejecting a
    /// skill.
    LocalResponse(String),
    SessionNotFound,
}

struct ClaudeSession<'a, 'b> {
    recorder: &'a mut TurnRecorder<'b>,
    servers: &'a [(String, String)],
    input: Sender<Value>,
    /// The pending permission requests, by tool call id.
    permission_requests: HashMap<String, Value>,
    /// The names of the skills that the model requested, by tool call id.
    skill_calls: HashMap<String, String>,
    has_model_output: bool,
    is_logged_out: bool,
}

pub fn run_session(
    mut command: Command,
    texts: &[String],
    servers: &[(String, String)],
    recorder: &mut TurnRecorder,
) -> Result<SessionOutcome> {
    let (mut client, pipes) = SupervisedChild::spawn_command(&mut command).map_err(|cause| {
        Error::from(cause)
            .with_context("Claude Code did not start")
            .with_hint("Check that `claude` runs in a terminal.")
    })?;
    let (input, output) = spawn_pipe_threads(pipes);
    let (permission_requests, skill_calls) = Default::default();
    let mut session = ClaudeSession {
        recorder,
        servers,
        input,
        permission_requests,
        skill_calls,
        has_model_output: false,
        is_logged_out: false,
    };
    let content: Value = match texts {
        [only] => only.as_str().into(),
        _ => texts.iter().map(|text| json!({"type": "text", "text": text})).collect(),
    };
    session.send_message(json!({"type": "user", "message": {"role": "user", "content": content}}));
    let outcome = session.read_messages(&output);
    // Dropping the session closes stdin, which makes Claude Code exit.
    drop(session);
    let outcome = outcome?;
    client.wait_for_exit();
    outcome.ok_or_else(|| {
        Error::new(
            ErrorCode::Provider,
            format!("Claude Code ended without an answer. {}", client.read_stderr_tail()).trim_end(),
        )
        .with_hint("Check that `claude` runs in a terminal, and update it with `claude update`.")
    })
}

/// Moves pipe I/O to threads, so that the turn can be cancelled while Claude Code is unresponsive.
fn spawn_pipe_threads(ChildPipes { stdin: mut input, stdout: output }: ChildPipes) -> (Sender<Value>, Receiver<Value>) {
    let ((to_client, outgoing), (incoming, from_client)) = (channel::<Value>(), channel());
    std::thread::spawn(move || outgoing.iter().try_for_each(|line| input.write_all(format!("{line}\n").as_bytes())));
    std::thread::spawn(move || {
        let lines = BufReader::new(output).split(b'\n').map_while(std::io::Result::ok);
        let _ = lines.filter_map(|line| serde_json::from_slice(&line).ok()).try_for_each(|line| incoming.send(line));
    });
    (to_client, from_client)
}

impl ClaudeSession<'_, '_> {
    fn send_message(&self, line: Value) {
        // If the process has exited, `read_messages` detects its closed stdout.
        let _ = self.input.send(line);
    }

    /// Returns `None` if stdout closes before a `result` message.
    fn read_messages(&mut self, output: &Receiver<Value>) -> Result<Option<SessionOutcome>> {
        loop {
            if let Err(cancellation) = self.recorder.poll_observer() {
                self.interrupt_turn(output);
                return Err(cancellation);
            }
            self.send_permission_answers();
            match output.recv_timeout(POLL_INTERVAL) {
                Ok(line) if line["type"] == "result" => return self.handle_result(&line).map(Some),
                Ok(line) => self.handle_message(&line),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
            }
        }
    }

    fn interrupt_turn(&mut self, output: &Receiver<Value>) {
        self.send_message(
            json!({"type": "control_request", "request_id": "stop", "request": {"subtype": "interrupt"}}),
        );
        let deadline = Instant::now() + INTERRUPT_TIMEOUT;
        let mut lines =
            std::iter::from_fn(|| output.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok());
        lines.find(|line| line["type"] == "result").iter().for_each(|result| self.record_usage(result));
    }

    fn handle_message(&mut self, line: &Value) {
        let is_from_subagent = line["parent_tool_use_id"].is_string();
        let blocks = line["message"]["content"].as_array().into_iter().flatten();
        match (get_string(&line["type"]), get_string(&line["subtype"])) {
            ("stream_event", _) if is_from_subagent => {}
            ("stream_event", _) if line["event"]["type"] == "message_start" => self.recorder.end_text(),
            ("stream_event", _) => self.recorder.append_text(get_string(&line["event"]["delta"]["text"])),
            // The `result` message repeats the text of a synthetic message.
            ("assistant", _) if line["message"]["model"] == "<synthetic>" => {
                self.is_logged_out |= line["error"] == "authentication_failed";
            }
            ("assistant", _) => blocks.for_each(|block| self.handle_content_block(block, is_from_subagent)),
            ("user", _) => {
                blocks.filter(|block| block["type"] == "tool_result").for_each(|block| self.handle_tool_result(block));
            }
            ("control_request", _) => self.handle_control_request(line),
            ("system", "init") => self.handle_init(line),
            ("system", "api_retry") if line["attempt"] == 1 => {
                let status = line["error_status"].as_u64().map(|status| format!(" with {status}")).unwrap_or_default();
                self.recorder.add_notice(format!("The request failed{status}. Claude Code is trying again."));
            }
            ("system", "model_fallback") => {
                let (requested_model, fallback_model) =
                    (get_string(&line["original_model"]), get_string(&line["fallback_model"]));
                self.recorder.turn_mut().model = Some(fallback_model.to_owned());
                self.recorder
                    .add_notice(format!("{requested_model} failed, so Claude Code went on with {fallback_model}."));
            }
            _ => {}
        }
    }

    fn handle_init(&mut self, start: &Value) {
        self.recorder.provider_state.session = start["session_id"].as_str().map(str::to_owned);
        self.recorder.turn_mut().model = start["model"].as_str().map(str::to_owned);
        let reports = start["mcp_servers"].as_array().map_or(&[][..], Vec::as_slice);
        for (server, name) in std::mem::take(&mut self.servers) {
            let status =
                reports.iter().find(|report| report["name"] == **server).map(|report| get_string(&report["status"]));
            if !matches!(status, Some("connected" | "pending")) {
                self.recorder.add_notice(format!(
                    "The connection {name} failed to start. To see why, test it under Connections or with `kitbag connection test`."
                ));
            }
        }
    }

    fn handle_content_block(&mut self, block: &Value, is_from_subagent: bool) {
        self.has_model_output = true;
        let id = get_string(&block["id"]);
        match get_string(&block["type"]) {
            "text" if !is_from_subagent => self.recorder.complete_text(get_string(&block["text"])),
            "tool_use" => self.recorder.record_tool_call(id, get_string(&block["name"]), &block["input"]),
            _ => {}
        }
        if block["name"] == "Skill" {
            let name = get_string(&block["input"]["skill"]).trim_start_matches('/');
            self.skill_calls.insert(id.to_owned(), name.trim_start_matches(&format!("{PLUGIN_NAME}:")).to_owned());
        }
    }

    fn handle_tool_result(&mut self, result: &Value) {
        let (id, failed) = (get_string(&result["tool_use_id"]), result["is_error"] == true);
        let output = match &result["content"] {
            Value::Array(parts) => parts.iter().map(|part| get_string(&part["text"])).collect::<Vec<_>>().join("\n"),
            other => get_string(other).to_owned(),
        };
        self.recorder.record_tool_result(id, &output, failed);
        self.skill_calls.remove(id).filter(|_| !failed).iter().for_each(|skill| self.recorder.record_invocation(skill));
    }

    fn handle_control_request(&mut self, line: &Value) {
        let request = &line["request"];
        if request["subtype"] != "can_use_tool" {
            let response = json!({"subtype": "error", "request_id": line["request_id"], "error": "Not supported"});
            return self.send_message(json!({"type": "control_response", "response": response}));
        }
        let id = request["tool_use_id"].as_str().unwrap_or(get_string(&line["request_id"]));
        self.recorder.record_tool_call(id, get_string(&request["tool_name"]), &request["input"]);
        self.set_permission(id, Permission::Asked);
        self.permission_requests.insert(id.to_owned(), line.clone());
    }

    fn send_permission_answers(&mut self) {
        for answer in self.recorder.observer.take_answers() {
            let Some(pending) = self.permission_requests.remove(&answer.call) else { continue };
            let (permission, decision) = if answer.allow {
                (Permission::Allowed, json!({"behavior": "allow", "updatedInput": pending["request"]["input"]}))
            } else {
                (Permission::Denied, json!({"behavior": "deny", "message": "The user did not allow this."}))
            };
            self.set_permission(&answer.call, permission);
            let response = json!({"subtype": "success", "request_id": pending["request_id"], "response": decision});
            self.send_message(json!({"type": "control_response", "response": response}));
        }
    }

    fn set_permission(&mut self, call: &str, permission: Permission) {
        self.recorder.find_tool_call(call).into_iter().for_each(|call| call.permission = Some(permission));
    }

    fn record_usage(&mut self, result: &Value) {
        let get_token_count = |kind: &str| result["usage"][kind].as_u64().unwrap_or(0);
        let input_tokens = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"]
            .map(get_token_count)
            .iter()
            .sum();
        if input_tokens > 0 {
            let total = result["total_cost_usd"].as_f64().unwrap_or(0.0);
            let previous_total = std::mem::replace(&mut self.recorder.provider_state.session_cost, total);
            let cost = Some(if total > previous_total { total - previous_total } else { total });
            self.recorder.add_usage(Usage { input_tokens, output_tokens: get_token_count("output_tokens"), cost });
        }
    }

    /// Checks `is_error`, since `subtype` is "success" for a failed turn too.
    fn handle_result(&mut self, result: &Value) -> Result<SessionOutcome> {
        self.record_usage(result);
        let message = result["result"].as_str().unwrap_or(get_string(&result["errors"][0]));
        if result["startup_failure_reason"] == "resume_target_not_found" {
            return Ok(SessionOutcome::SessionNotFound);
        }
        if result["is_error"] != true {
            self.recorder.provider_state.session = result["session_id"].as_str().map(str::to_owned);
            return Ok(if self.has_model_output {
                SessionOutcome::ModelResponse
            } else {
                SessionOutcome::LocalResponse(message.to_owned())
            });
        }
        let (code, hint) = match result["api_error_status"].as_u64() {
            _ if self.is_logged_out => (ErrorCode::Unauthorized, LOGIN_HINT),
            Some(401 | 403) => (ErrorCode::Unauthorized, LOGIN_HINT),
            Some(429) => (ErrorCode::RateLimited, "Wait a minute and try again, or check your plan's limits."),
            Some(400..500) => {
                (ErrorCode::Provider, "Check the assistant's model. If the chat is too long, start a new one.")
            }
            _ => (ErrorCode::Provider, "Check the connection, and send the message again."),
        };
        Err(Error::new(code, format!("Claude Code failed: {message}")).with_hint(hint))
    }
}

fn get_string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
