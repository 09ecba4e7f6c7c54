//! `/api/agents`: assistants and their stacks.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use kitbag_domain::stack::Mode;
use kitbag_engine::Engine;
use kitbag_engine::assistants::{AssistantReference, AssistantView, AttachSkills, DetachSkills};
use serde::Deserialize;
use serde_json::json;

use super::response::{ApiBody, ApiPath, ApiQuery, ApiResult, Paging, respond_with_data};
use super::skills::resolve_local_name;
use crate::commands::server_runtime::run_blocking_task;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AttachmentBody {
    priority: Option<i32>,
    enabled: Option<bool>,
    mode: Option<Mode>,
}

pub async fn list_assistants(State(engine): State<Arc<Engine>>, ApiQuery(paging): ApiQuery<Paging>) -> ApiResult {
    paging.respond_with_slice(&run_blocking_task(&engine, Engine::list_assistants).await?)
}

pub async fn list_conflicts(
    State(engine): State<Arc<Engine>>,
    ApiPath(assistant): ApiPath<String>,
    ApiQuery(paging): ApiQuery<Paging>,
) -> ApiResult {
    let view = |engine: &Engine| engine.get_assistant_view(AssistantReference { assistant });
    paging.respond_with_slice(&run_blocking_task(&engine, view).await?.conflicts)
}

pub async fn attach_skill(
    State(engine): State<Arc<Engine>>,
    ApiPath((assistant, skill)): ApiPath<(String, String)>,
    ApiBody(AttachmentBody { priority, enabled, mode }): ApiBody<AttachmentBody>,
) -> ApiResult {
    let attach = move |engine: &Engine| {
        let skills = vec![resolve_local_name(engine, skill)?];
        engine.attach_skills(AttachSkills { assistant, skills, mode, priority, enabled })
    };
    respond_with_stack(&run_blocking_task(&engine, attach).await?)
}

pub async fn detach_skill(
    State(engine): State<Arc<Engine>>,
    ApiPath((assistant, skill)): ApiPath<(String, String)>,
) -> ApiResult {
    // A skill whose directory is missing can still be detached by its name.
    let detach = move |engine: &Engine| {
        let skills = vec![resolve_local_name(engine, skill.clone()).unwrap_or(skill)];
        engine.detach_skills(DetachSkills { assistant, skills })
    };
    respond_with_stack(&run_blocking_task(&engine, detach).await?)
}

/// Responds with the stack and conflicts of `view`. It omits the settings, whose connections may contain secrets.
fn respond_with_stack(view: &AssistantView) -> ApiResult {
    let (id, name) = (&view.assistant.id, &view.assistant.name);
    respond_with_data(StatusCode::OK, json!({"id": id, "name": name, "stack": view.stack, "conflicts": view.conflicts}))
}
