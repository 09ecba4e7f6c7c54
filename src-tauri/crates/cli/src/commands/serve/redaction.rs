//! Middleware that redacts the body of every routed REST response.

use std::sync::Arc;

use axum::body::to_bytes;
use axum::extract::State;
use axum::response::Response;
use kitbag_domain::skill::SKILL_FILE;
use kitbag_engine::{Engine, Error, ErrorCode};

use super::response::ApiResult;
use crate::commands::server_runtime::run_blocking_task;

/// A response extension with the frontmatter that the body omits, so that its secrets are redacted in the body.
#[derive(Clone)]
pub struct OmittedFrontmatter(pub String);

pub async fn redact_response(State(engine): State<Arc<Engine>>, response: Response) -> ApiResult {
    let (mut parts, body) = response.into_parts();
    let bytes = to_bytes(body, usize::MAX).await.map_err(|cause| Error::new(ErrorCode::Io, cause.to_string()))?;
    let frontmatter = parts.extensions.remove::<OmittedFrontmatter>();
    let redacted = run_blocking_task(&engine, move |engine| {
        let mut redactor = engine.create_output_redactor();
        if let Some(OmittedFrontmatter(frontmatter)) = frontmatter {
            redactor.redact_file(SKILL_FILE, &frontmatter);
        }
        Ok(redactor.redact_serialized_json(&String::from_utf8_lossy(&bytes)).into_owned())
    });
    parts.headers.remove(axum::http::header::CONTENT_LENGTH);
    Ok(Response::from_parts(parts, redacted.await?.into()))
}
