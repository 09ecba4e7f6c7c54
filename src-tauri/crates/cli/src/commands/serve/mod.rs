//! `kitbag serve`: the REST API, bound to loopback.

mod agents;
mod auth;
mod redaction;
mod response;
mod skills;

use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::middleware::{from_fn_with_state, map_response_with_state};
use axum::routing::{delete, get, post};
use clap::Args;
use kitbag_engine::redaction::generate_token;
use kitbag_engine::{Engine, Error, ErrorCode, Result};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use self::auth::AuthState;
use self::response::ApiError;
use super::server_runtime::{MAX_CONCURRENT_REQUESTS, MAX_REQUEST_MEBIBYTES, run_server};
use crate::context::Context;

#[derive(Args)]
pub struct ServeArguments {
    /// The port on 127.0.0.1; 0 picks a free one
    #[arg(long, default_value_t = 4822)]
    port: u16,
}

impl ServeArguments {
    pub fn run_command(self, context: &Context) -> Result<()> {
        run_server(async {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, self.port)).await.map_err(|error| {
                Error::new(ErrorCode::Io, format!("Could not listen on port {}: {error}", self.port))
                    .with_hint("Choose another with --port, or let --port 0 pick one.")
            })?;
            let address = listener.local_addr()?;
            let (url, token) = (format!("http://{address}"), generate_token());
            context.print_unredacted(&json!({"url": url, "token": token}), |_| {
                format!("Listening on {url}\nSend this header: Authorization: Bearer {token}")
            })?;
            let permits = Semaphore::new(MAX_CONCURRENT_REQUESTS);
            let auth = from_fn_with_state(
                Arc::new(AuthState { port: address.port(), token, permits }),
                auth::authorize_request,
            );
            let redaction = map_response_with_state(Arc::clone(&context.engine), redaction::redact_response);
            Ok(axum::serve(
                listener,
                build_router().layer(redaction).layer(auth).with_state(Arc::clone(&context.engine)),
            )
            .await?)
        })
    }
}

fn build_router() -> Router<Arc<Engine>> {
    Router::new()
        .route("/api/skills", get(skills::list_skills))
        .route("/api/skills/catalog", get(skills::search_catalog))
        .route("/api/skills/install", post(skills::install_skill))
        .route("/api/skills/install/git", post(skills::install_from_git))
        .route("/api/skills/install/custom", post(skills::create_skill))
        .route("/api/skills/{id}", get(skills::get_skill).delete(skills::remove_skill))
        .route("/api/skills/{id}/uninstall", delete(skills::remove_skill))
        .route("/api/agents", get(agents::list_assistants))
        .route("/api/agents/{agent}/skills/conflicts", get(agents::list_conflicts))
        .route("/api/agents/{agent}/skills/{skill}", post(agents::attach_skill).delete(agents::detach_skill))
        .fallback(async || ApiError::from(Error::not_found("There is no such route")))
        .method_not_allowed_fallback(async || {
            ApiError::new(
                StatusCode::METHOD_NOT_ALLOWED,
                ErrorCode::Unsupported,
                "This route does not take that method",
            )
        })
        .layer(DefaultBodyLimit::max(MAX_REQUEST_MEBIBYTES << 20))
}
