//! `kitbag mcp`: an MCP server with the tools `find_skills`, `load_skill` and `read_skill_file`.

mod transport;

use std::sync::Arc;

use clap::Args;
use kitbag_domain::redaction::Redactor;
use kitbag_engine::sharing::SkillFilter;
use kitbag_engine::{Engine, Error, ErrorCode, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations, object,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::Deserialize;
use serde_json::{Value, json};

use self::transport::BoundedTransport;
use super::server_runtime::{run_blocking_task, run_server};
use crate::context::Context;

const INSTRUCTIONS: &str = "The user keeps a library of skills: instructions for particular kinds of work. \
    Before you start a task, call find_skills, and load_skill for any that fits.";
const DEFAULT_MATCHES: usize = 8;
const MAX_MATCHES: usize = 50;

#[derive(Args)]
pub struct McpArguments {
    /// Offer only this assistant's skills, rather than the whole library
    #[arg(long)]
    assistant: Option<String>,
    /// Leave out skills that are not for this model [default: the assistant's]
    #[arg(long)]
    model: Option<String>,
}

struct McpServer {
    engine: Arc<Engine>,
    offer: SkillFilter,
}

#[derive(Deserialize)]
#[serde(tag = "tool", content = "input", rename_all = "snake_case")]
enum McpCall {
    FindSkills { task: String, limit: Option<usize> },
    LoadSkill { name: String, arguments: Option<String> },
    ReadSkillFile { name: String, path: String },
}

impl McpArguments {
    pub fn run_command(self, context: &Context) -> Result<()> {
        // The assistant is resolved to its id, so that renaming it does not break a running server.
        let assistant = self.assistant.map(|name| context.engine.find_assistant(&name)).transpose()?;
        let offer = SkillFilter { assistant: assistant.map(|assistant| assistant.id), model: self.model };
        let server = McpServer { engine: Arc::clone(&context.engine), offer };
        run_server(async {
            let running = server.serve(BoundedTransport::new()).await.map_err(|error| {
                Error::new(ErrorCode::Io, format!("No MCP client connected: {error}"))
                    .with_hint("An agent starts this command itself. Register it: claude mcp add kitbag -- kitbag mcp")
            })?;
            running.waiting().await.map(drop).map_err(|error| Error::new(ErrorCode::Io, error.to_string()))
        })
    }
}

impl ServerHandler for McpServer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("kitbag", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(build_tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _context_with_permit: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        if build_tools().iter().all(|tool| tool.name != request.name) {
            return Err(ErrorData::invalid_params(format!("There is no tool named {}", request.name), None));
        }
        let call = json!({"tool": request.name, "input": request.arguments.unwrap_or_default()});
        let offer = self.offer.clone();
        let result = run_blocking_task(&self.engine, move |engine| Ok(execute_call(engine, &offer, call))).await;
        Ok(result.map_err(|error| ErrorData::internal_error(error.message, None))?.into())
    }
}

/// Executes `call` and redacts its result. An error is returned as a tool result, so that the model can retry.
fn execute_call(engine: &Engine, offer: &SkillFilter, call: Value) -> CallToolResult {
    let mut redactor = engine.create_output_redactor();
    let call = serde_json::from_value::<McpCall>(call).map_err(Error::from);
    let result = call.and_then(|call| call.execute_tool(engine, offer, &mut redactor));
    let is_error = result.is_err();
    let content = vec![ContentBlock::text(redactor.redact_text(&result.unwrap_or_else(|error| error.message)))];
    if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }
}

impl McpCall {
    fn execute_tool(self, engine: &Engine, offer: &SkillFilter, redactor: &mut Redactor) -> Result<String> {
        match self {
            Self::FindSkills { task, limit } => {
                let matches = engine.find_exposed_skills(
                    offer,
                    &task,
                    limit.unwrap_or(DEFAULT_MATCHES).clamp(1, MAX_MATCHES),
                    redactor,
                )?;
                let lines: String =
                    matches.iter().map(|skill| format!("- {}: {}\n", skill.name, skill.description)).collect();
                Ok(if lines.is_empty() {
                    "No skill fits. Try other words, or go on without one.".into()
                } else {
                    lines
                })
            }
            Self::LoadSkill { name, arguments } => {
                engine.load_exposed_skill(offer, &name, &arguments.unwrap_or_default(), redactor)
            }
            Self::ReadSkillFile { name, path } => engine.read_exposed_file(offer, &name, &path, redactor),
        }
    }
}

fn build_tools() -> Vec<Tool> {
    let build_string_schema = |description: &str| json!({"type": "string", "description": description});
    let build_tool = |name: &'static str, description: &'static str, properties: Value, required: &[&str]| {
        let schema = object(json!({"type": "object", "properties": properties, "required": required}));
        Tool::new(name, description, schema).with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
    };
    let limit = json!({"type": "integer", "minimum": 1, "maximum": MAX_MATCHES, "default": DEFAULT_MATCHES});
    vec![
        build_tool(
            "find_skills",
            "Find the user's skills for a task. Gives names and descriptions, best first.",
            json!({"task": build_string_schema("The task in a few words; empty to list skills"), "limit": limit}),
            &["task"],
        ),
        build_tool(
            "load_skill",
            "Get a skill's instructions, to follow them, and the paths of its supporting files.",
            json!({"name": build_string_schema("From find_skills"), "arguments": build_string_schema("Fills $ARGUMENTS, if the skill takes input")}),
            &["name"],
        ),
        build_tool(
            "read_skill_file",
            "Read a text file inside a skill's folder.",
            json!({"name": build_string_schema("The skill"), "path": build_string_schema("Relative to the skill's folder")}),
            &["name", "path"],
        ),
    ]
}
