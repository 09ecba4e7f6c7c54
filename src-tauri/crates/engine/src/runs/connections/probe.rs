//! Tests a connection with an MCP `tools/list` request.

use std::collections::HashMap;
use std::time::Duration;

use kitbag_domain::connection::Connection;
use kitbag_domain::text::collapse_whitespace;
use kitbag_platform::process::SupervisedChild;
use kitbag_platform::runtime::block_on_cancellable;
use kitbag_platform::tasks::Task;
use kitbag_platform::{Error, ErrorCode, Result};
use reqwest::header::{HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{IntoTransport, StreamableHttpClientTransport};
use rmcp::{RoleClient, ServiceExt};
use serde::Serialize;
use tokio::process::{ChildStdin, ChildStdout};
use ts_rs::TS;

use super::variables::parse_server_url;
use super::{ConnectionReference, find_connection};
use crate::runs::Runs;
use crate::runs::approval::declares_connection;
use crate::runs::keychain::redact_error;

/// The probe timeout, long enough for a package runner to download the server on first use.
const PROBE_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug, Serialize, TS)]
pub struct ConnectionTool {
    pub name: String,
    pub description: String,
}

impl Runs {
    pub fn test_connection(
        &self,
        ConnectionReference { assistant, connection }: ConnectionReference,
    ) -> Result<Vec<ConnectionTool>> {
        let loaded = self.assistants.load_assistant(self.assistants.find_assistant(&assistant)?)?;
        let connection = find_connection(&loaded.stack, &connection)?;
        self.require_approval(loaded.stack.skills.iter().filter(|skill| declares_connection(skill, &connection.name)))?;
        let task = self.tasks.start_task(format!("connection:{}", connection.name));
        task.start_step(format!("Testing {}", connection.name), 0);
        let mut secrets = self.collect_env_secrets();
        let tools = self.resolve_connection(&loaded.stack, &connection, &mut secrets).and_then(|resolved| {
            match &resolved.command {
                Some(program) => self.probe_program(program, &resolved, &loaded.assistant.id, &task),
                None => self.probe_url(&resolved, &task),
            }
        });
        let redact_tool =
            |tool: ConnectionTool| ConnectionTool { description: secrets.redact_text(&tool.description), ..tool };
        Ok(tools.map_err(|error| redact_error(&secrets, error))?.into_iter().map(redact_tool).collect())
    }

    fn probe_program(
        &self,
        program: &str,
        connection: &Connection,
        assistant_id: &str,
        task: &Task,
    ) -> Result<Vec<ConnectionTool>> {
        let create_error =
            || Error::not_found(format!("{program} was not found")).with_hint("Install it, or give its full path.");
        let mut command = self
            .environment
            .create_minimal_command(self.environment.find_program(program, &[]).ok_or_else(create_error)?);
        let directory = self.get_workspace_directory(assistant_id);
        fs_err::create_dir_all(&directory)?;
        let (server, pipes) = SupervisedChild::spawn_command(
            command.args(&connection.args).envs(&connection.env).current_dir(directory),
        )?;
        let listing =
            async { list_tools((ChildStdout::from_std(pipes.stdout)?, ChildStdin::from_std(pipes.stdin)?)).await };
        run_with_timeout(listing, task).map_err(|error| match error.code {
            ErrorCode::Cancelled => error,
            _ => Error {
                message: format!("{}\n{}", error.message, server.read_stderr_tail()).trim_end().to_owned(),
                ..error
            },
        })
    }

    fn probe_url(&self, connection: &Connection, task: &Task) -> Result<Vec<ConnectionTool>> {
        if connection.transport.as_deref() == Some("sse") {
            let error =
                Error::new(ErrorCode::Unsupported, "Kitbag cannot test a server that uses the older SSE transport");
            return Err(error.with_hint("Claude Code still connects to it. Start a chat, which says if it fails."));
        }
        let url = parse_server_url(connection)?;
        // Following a redirect would send the secret headers to another host.
        let client = self.network.create_client_builder(&url)?.redirect(Policy::none()).build()?;
        let parse_header = |(name, value): (&String, &String)| {
            let pair = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
            pair.ok_or_else(|| Error::invalid(format!("The HTTP header {name} contains an invalid character")))
        };
        let headers: HashMap<_, _> = connection.headers.iter().map(parse_header).collect::<Result<_>>()?;
        let config = StreamableHttpClientTransportConfig::with_uri(url.as_str()).custom_headers(headers);
        run_with_timeout(async { list_tools(StreamableHttpClientTransport::with_client(client, config)).await }, task)
    }
}

async fn list_tools<TransportError: std::error::Error + Send + Sync + 'static, Adapter>(
    transport: impl IntoTransport<RoleClient, TransportError, Adapter>,
) -> Result<Vec<ConnectionTool>> {
    let client = ().serve(transport).await.map_err(create_probe_error)?;
    let tools = client.list_all_tools().await.map_err(create_probe_error)?;
    let convert_tool = |tool: rmcp::model::Tool| ConnectionTool {
        name: tool.name.into_owned(),
        description: collapse_whitespace(&tool.description.unwrap_or_default()),
    };
    Ok(tools.into_iter().map(convert_tool).collect())
}

fn run_with_timeout<T>(future: impl Future<Output = Result<T>>, task: &Task) -> Result<T> {
    let create_timeout_error = |_| create_probe_error(format!("timed out after {} s", PROBE_TIMEOUT.as_secs()));
    block_on_cancellable(async { tokio::time::timeout(PROBE_TIMEOUT, future).await }, || task.advance_progress(0))?
        .map_err(create_timeout_error)?
}

fn create_probe_error(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Provider, format!("The server did not list its tools: {cause}"))
        .with_hint("Check its command or address, and its secrets.")
}
