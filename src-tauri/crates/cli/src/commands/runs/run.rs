use std::io::IsTerminal;
use std::process::Command;

use clap::Args;
use kitbag_engine::assistants::{AssistantReference, Provider};
use kitbag_engine::runs::{Chat, ChatReference, CreateChat, InteractiveCommand, SendMessage, Turn, TurnState};
use kitbag_engine::{Error, ErrorCode, Result};
use serde::Serialize;

use super::{printer, read_stdin, request_approval};
use crate::context::Context;
use crate::output::{self, print_stderr};

#[derive(Args)]
pub struct RunArguments {
    assistant: String,
    /// Print one answer to this message; `-` reads it from stdin
    #[arg(short = 'p', long = "print", value_name = "MESSAGE", allow_hyphen_values = true)]
    message: Option<String>,
    /// Work in this project, with its own skills once you trust it
    #[arg(long, value_name = "DIR")]
    project: Option<String>,
    /// Go on with the assistant's latest chat
    #[arg(long = "continue", short = 'c', conflicts_with_all = ["project", "chat"])]
    latest: bool,
    /// Go on with this chat; see `kitbag chats`
    #[arg(long, value_name = "ID", conflicts_with = "project")]
    chat: Option<String>,
}

#[derive(Serialize)]
struct TurnOutput<'a> {
    chat: &'a str,
    answer: String,
    #[serde(flatten)]
    turn: &'a Turn,
}

impl RunArguments {
    pub fn run_command(self, context: &Context) -> Result<()> {
        let assistant = context.engine.find_assistant(&self.assistant)?;
        let chat = self.find_chat(context, &assistant.id)?;
        printer::subscribe_to_chat(context);
        match self.message.as_deref() {
            Some("-") => send_and_print(context, &chat, read_stdin()?),
            Some(message) => send_and_print(context, &chat, message.to_owned()),
            None if !(context.is_interactive() && std::io::stdout().is_terminal()) => {
                Err(Error::invalid("A conversation needs a terminal").with_hint("Pass -p MESSAGE for one answer."))
            }
            None if assistant.settings.provider == Provider::ClaudeCode && chat.title.is_none() => {
                request_run_approval(context, &chat)?;
                let InteractiveCommand { command, notices } = context.engine.prepare_interactive_claude(&chat)?;
                notices.iter().for_each(|notice| print_stderr(notice));
                exec_client(command, context)
            }
            None => run_repl(context, &chat),
        }
    }

    fn find_chat(&self, context: &Context, assistant_id: &str) -> Result<Chat> {
        let (engine, assistant) = (&context.engine, assistant_id.to_owned());
        let existing = match &self.chat {
            Some(chat) => Some(engine.view_chat(ChatReference { chat: chat.clone() })?.chat),
            None if self.latest => engine.list_chats(AssistantReference { assistant })?.into_iter().next(),
            None => {
                let folder = self.project.is_none().then_some(std::env::current_dir()?.display().to_string());
                return engine.create_chat(CreateChat { assistant, project: self.project.clone(), folder });
            }
        };
        let create_error =
            || Error::not_found(format!("{} has no such chat", self.assistant)).with_hint("See `kitbag chats`.");
        existing.filter(|chat| chat.assistant == assistant_id).ok_or_else(create_error)
    }
}

fn request_run_approval(context: &Context, chat: &Chat) -> Result<()> {
    let assistant = chat.assistant.clone();
    request_approval(context, &context.engine.list_run_approvals(AssistantReference { assistant })?)
}

fn send_and_print(context: &Context, chat: &Chat, text: String) -> Result<()> {
    request_run_approval(context, chat)?;
    let turn = context.engine.send_message(SendMessage { chat: chat.id.clone(), text })?;
    // Without `--json`, the answer has already been streamed to stdout.
    context
        .print_result(&TurnOutput { chat: &chat.id, answer: turn.collect_text(), turn: &turn }, |_| String::new())?;
    match turn.failure {
        Some(failure) => Err(failure),
        None if turn.state == TurnState::Stopped => Err(Error::new(ErrorCode::Cancelled, "Stopped")),
        None => Ok(()),
    }
}

fn run_repl(context: &Context, chat: &Chat) -> Result<()> {
    print_stderr("Type a message, /skills, or /name to invoke a skill. Escape ends the chat.");
    let mut unsent_text = String::new();
    while let Ok(text) = inquire::Text::new("You:").with_initial_value(&std::mem::take(&mut unsent_text)).prompt() {
        if let Some(error) =
            (!text.trim().is_empty()).then(|| send_and_print(context, chat, text.clone()).err()).flatten()
        {
            output::print_error(&error, false);
            unsent_text = text;
        }
    }
    Ok(())
}

/// Replaces this process with `command`, so that the client receives signals and job control directly.
#[cfg(unix)]
fn exec_client(mut command: Command, _: &Context) -> Result<()> {
    Err(Error::from(std::os::unix::process::CommandExt::exec(&mut command)).with_context("Claude Code did not start"))
}

#[cfg(not(unix))]
fn exec_client(mut command: Command, context: &Context) -> Result<()> {
    if !command.status()?.success() {
        context.mark_failed();
    }
    Ok(())
}
