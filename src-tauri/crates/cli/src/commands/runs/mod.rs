//! Commands for runs, chats, provider keys and connections.

mod connections;
mod printer;
mod run;

use std::io::{IsTerminal, Read};

use clap::Subcommand;
use kitbag_engine::assistants::AssistantReference;
use kitbag_engine::library::{ApproveSkill, PendingApproval};
use kitbag_engine::runs::SaveProviderKey;
use kitbag_engine::{Error, ErrorCode, Result};

use super::add::format_review;
use crate::context::Context;
use crate::output::print_stderr;

#[derive(Subcommand)]
pub enum Command {
    /// Talk to an assistant: one answer with -p, or else a conversation
    Run(run::RunArguments),
    /// List an assistant's chats, the latest first
    Chats { assistant: String },
    /// Save the key for an assistant's provider in the keychain; it is asked for, or read from stdin
    Key {
        assistant: String,
        /// Remove it instead
        #[arg(long)]
        forget: bool,
    },
    /// Manage an assistant's MCP servers
    #[command(subcommand)]
    Connection(connections::ConnectionAction),
}

impl Command {
    pub fn run_command(self, context: &Context) -> Result<()> {
        match self {
            Self::Run(arguments) => arguments.run_command(context),
            Self::Chats { assistant } => context
                .print_table(&context.engine.list_chats(AssistantReference { assistant })?, |chat| {
                    [chat.id.clone(), chat.title.clone().unwrap_or_default()]
                }),
            Self::Key { assistant, forget } => {
                context.engine.save_provider_key(SaveProviderKey { assistant, key: read_secret("Key:", forget)? })?;
                print_secret_status(context, forget)
            }
            Self::Connection(action) => action.run_command(context),
        }
    }
}

/// Shows each skill's unapproved capabilities, and records approval with `--yes` or the user's consent.
fn request_approval(context: &Context, skills: &[PendingApproval]) -> Result<()> {
    for skill in skills {
        print_stderr(&format!("{}:\n{}", skill.name, format_review(&skill.review)));
        context.require_confirmation(&format!("Approve what {} can do?", skill.name))?;
        context.engine.approve_skill(ApproveSkill { name: skill.name.clone(), hash: skill.hash.clone() })?;
    }
    Ok(())
}

/// Reads a secret from a prompt or stdin, because an argument is visible in the process list and the shell history.
/// Returns an empty string if `forget` is set.
fn read_secret(prompt: &str, forget: bool) -> Result<String> {
    if forget {
        return Ok(String::new());
    }
    let secret = if std::io::stdin().is_terminal() {
        inquire::Password::new(prompt).without_confirmation().prompt().unwrap_or_default()
    } else {
        read_stdin()?
    };
    let create_error =
        || Error::new(ErrorCode::Cancelled, "No secret was given").with_hint("Type it when asked, or pipe it in.");
    Some(secret).filter(|secret| !secret.trim().is_empty()).ok_or_else(create_error)
}

fn read_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    Ok(kitbag_domain::text::decode_text(&bytes).0)
}

fn print_secret_status(context: &Context, forget: bool) -> Result<()> {
    context.print_result(&(), |()| {
        if forget { "Removed it from the keychain" } else { "Saved it in the keychain" }.to_owned()
    })
}
