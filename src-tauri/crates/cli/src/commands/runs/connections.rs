use clap::Subcommand;
use kitbag_engine::Result;
use kitbag_engine::assistants::AssistantReference;
use kitbag_engine::runs::{AddConnection, ConnectionReference, ConnectionRow, SaveConnectionSecret};

use super::{print_secret_status, read_secret, request_approval};
use crate::context::Context;
use crate::output::{format_table, truncate_description};

#[derive(Subcommand)]
pub enum ConnectionAction {
    /// List the servers, those that skills bring included
    List { assistant: String },
    /// Add a server of the assistant's own
    Add {
        assistant: String,
        name: String,
        /// A command line in quotes, or an address
        line: String,
        /// NAME=value for a command or "Header: value" for an address; a name alone stands for a secret
        #[arg(long = "set", value_name = "SETTING")]
        settings: Vec<String>,
    },
    /// Remove one of the assistant's own servers
    Remove { assistant: String, connection: String },
    /// Start a server and list its tools
    Test { assistant: String, connection: String },
    /// Save a value for one of a server's ${VAR}s in the keychain; it is asked for, or read from stdin
    Secret {
        assistant: String,
        connection: String,
        variable: String,
        /// Remove it instead
        #[arg(long)]
        forget: bool,
    },
}

impl ConnectionAction {
    pub fn run_command(self, context: &Context) -> Result<()> {
        let engine = &context.engine;
        let print_connections = |assistant| {
            context.print_result(&engine.list_connections(AssistantReference { assistant })?, |rows| match &rows[..] {
                [] => "No connections.".to_owned(),
                _ => format_table(rows.iter().map(|row| [row.name.clone(), row.line.clone(), format_status(row)])),
            })
        };
        match self {
            Self::List { assistant } => print_connections(assistant),
            Self::Add { assistant, name, line, settings } => {
                engine.add_connection(AddConnection { assistant: assistant.clone(), name, line, settings })?;
                print_connections(assistant)
            }
            Self::Remove { assistant, connection } => {
                engine.remove_connection(ConnectionReference { assistant: assistant.clone(), connection })?;
                print_connections(assistant)
            }
            Self::Test { assistant, connection } => {
                let reference = ConnectionReference { assistant, connection };
                request_approval(context, &engine.list_connection_approvals(&reference)?)?;
                context.print_result(&engine.test_connection(reference)?, |tools| match &tools[..] {
                    [] => "It answers, and has no tools.".to_owned(),
                    _ => format_table(
                        tools.iter().map(|tool| [tool.name.clone(), truncate_description(&tool.description)]),
                    ),
                })
            }
            Self::Secret { assistant, connection, variable, forget } => {
                let value = read_secret("Value:", forget)?;
                engine.save_connection_secret(SaveConnectionSecret { assistant, connection, variable, value })?;
                print_secret_status(context, forget)
            }
        }
    }
}

fn format_status(row: &ConnectionRow) -> String {
    let missing = row.variables.iter().filter(|variable| variable.required && variable.status.found_in.is_none());
    let missing_labels = missing.map(|variable| format!("needs {}", variable.name));
    let duplicate_labels = row.same_as.iter().map(|other| format!("same server as {other}"));
    (!row.active)
        .then(|| "off".to_owned())
        .into_iter()
        .chain(missing_labels)
        .chain(duplicate_labels)
        .collect::<Vec<_>>()
        .join(", ")
}
