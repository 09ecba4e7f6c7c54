//! Lists, adds and removes an assistant's connections, and stores their secrets.

mod probe;
mod variables;

use std::collections::BTreeMap;

use kitbag_domain::connection::Connection;
use kitbag_domain::invocation::parse_connection_input;
use kitbag_domain::redaction::extract_secrets;
use kitbag_domain::stack::Stack;
use kitbag_platform::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::probe::ConnectionTool;
use self::variables::{build_secret_key, list_variables};
use super::keychain::SecretStatus;
use crate::assistants::AssistantReference;
use crate::runs::Runs;

#[derive(Debug, Serialize, TS)]
pub struct ConnectionRow {
    pub name: String,
    /// The skill that declares the connection, or `None` if the assistant does.
    pub skill: Option<String>,
    /// The redacted command line or URL.
    pub line: String,
    /// False if the declaring skill is muted, or its `model-scope` excludes the model.
    pub active: bool,
    /// The names of the other active connections with the same command line or URL.
    pub same_as: Vec<String>,
    pub variables: Vec<ConnectionVariable>,
}

#[derive(Debug, Serialize, TS)]
pub struct ConnectionVariable {
    pub name: String,
    /// True if a reference to the variable has no default.
    pub required: bool,
    pub status: SecretStatus,
}

#[derive(Deserialize, TS)]
pub struct AddConnection {
    pub assistant: String,
    pub name: String,
    /// A command line or a URL.
    pub line: String,
    /// `NAME=value` for a command, or `Header: value` for a URL. A name without a value declares a secret.
    pub settings: Vec<String>,
}

#[derive(Debug, Deserialize, TS)]
pub struct ConnectionReference {
    pub assistant: String,
    pub connection: String,
}

#[derive(Deserialize, TS)]
pub struct SaveConnectionSecret {
    pub assistant: String,
    pub connection: String,
    pub variable: String,
    /// An empty value deletes the secret.
    pub value: String,
}

impl Runs {
    pub fn list_connections(&self, AssistantReference { assistant }: AssistantReference) -> Result<Vec<ConnectionRow>> {
        let connections =
            collect_connections(&self.assistants.load_assistant(self.assistants.find_assistant(&assistant)?)?.stack);
        let build_row = |(connection, active): &(Connection, bool)| {
            let is_same = |(other, is_active): &&(Connection, bool)| {
                *active
                    && *is_active
                    && other.name != connection.name
                    && other.format_command_line() == connection.format_command_line()
            };
            let describe_variable = |(name, required): (String, bool)| {
                Ok(ConnectionVariable {
                    status: self.get_secret_status(&build_secret_key(connection, &name))?,
                    name,
                    required,
                })
            };
            Ok(ConnectionRow {
                name: connection.name.clone(),
                skill: connection.name.split_once('/').map(|(skill, _)| skill.to_owned()),
                line: connection.to_redacted().format_command_line(),
                active: *active,
                same_as: connections.iter().filter(is_same).map(|(other, _)| other.name.clone()).collect(),
                variables: list_variables(connection).into_iter().map(describe_variable).collect::<Result<_>>()?,
            })
        };
        connections.iter().map(build_row).collect()
    }

    /// Moves each literal secret to the keychain, and stores a `${VAR}` reference instead.
    pub fn add_connection(&self, AddConnection { assistant, name, line, settings }: AddConnection) -> Result<()> {
        let parsed = parse_connection_input(&name, &line, &settings).map_err(Error::invalid)?;
        if self
            .assistants
            .find_assistant(&assistant)?
            .settings
            .connections
            .iter()
            .any(|other| other.name == parsed.name)
        {
            let error = Error::new(ErrorCode::NameTaken, format!("A connection named {} already exists", parsed.name));
            return Err(error.with_hint("Choose another name."));
        }
        let (connection, secrets) = extract_secrets(&parsed);
        let secrets: BTreeMap<_, _> = secrets.iter().map(|secret| (&secret.variable, &secret.value)).collect();
        for (variable, value) in secrets {
            self.store_secret(&build_secret_key(&connection, variable), value).map_err(|error| {
                error.with_hint(format!(
                    "Write ${{{variable}}} in place of the secret, and set that in the environment."
                ))
            })?;
        }
        self.assistants.update_assistant(&assistant, |sql, mut assistant| {
            assistant.settings.connections.push(connection);
            assistant.validate_and_store(sql).map(drop)
        })
    }

    /// Keeps the keychain entries, so that they apply again if the same connection is added.
    pub fn remove_connection(&self, ConnectionReference { assistant, connection }: ConnectionReference) -> Result<()> {
        self.assistants.update_assistant(&assistant, |sql, mut assistant| {
            let connection_list = &mut assistant.settings.connections;
            let position =
                connection_list.iter().position(|candidate| candidate.name == connection).ok_or_else(|| {
                    Error::not_found(format!("The assistant has no connection of its own named {connection}"))
                        .with_hint("To drop a skill's connection, mute or detach the skill.")
                })?;
            connection_list.remove(position);
            assistant.validate_and_store(sql).map(drop)
        })
    }

    pub fn save_connection_secret(&self, request: SaveConnectionSecret) -> Result<()> {
        let stack = self.assistants.load_assistant(self.assistants.find_assistant(&request.assistant)?)?.stack;
        let connection = find_connection(&stack, &request.connection)?;
        if !list_variables(&connection).contains_key(&request.variable) {
            return Err(Error::not_found(format!(
                "Connection {} does not reference the variable {}",
                connection.name, request.variable
            )));
        }
        self.store_secret(&build_secret_key(&connection, &request.variable), &request.value)
    }
}

/// Returns each connection of `stack`, and whether it is active.
fn collect_connections(stack: &Stack) -> Vec<(Connection, bool)> {
    let bundled = stack.skills.iter().flat_map(|stacked| {
        let qualify_name =
            |server: &Connection| Connection { name: format!("{}/{}", stacked.name, server.name), ..server.clone() };
        stacked.skill.connections.iter().map(move |server| (qualify_name(server), stack.is_active(stacked)))
    });
    bundled.chain(stack.connections.iter().map(|connection| (connection.clone(), true))).collect()
}

fn find_connection(stack: &Stack, name: &str) -> Result<Connection> {
    let mut connections = collect_connections(stack).into_iter().map(|(connection, _)| connection);
    connections.find(|connection| connection.name == name).ok_or_else(|| {
        Error::not_found(format!("There is no connection named {name}")).with_hint("See `kitbag connection list`.")
    })
}
