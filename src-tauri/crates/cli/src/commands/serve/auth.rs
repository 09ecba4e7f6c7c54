//! Authorization: a request needs the bearer token and this server's own `Host` and `Origin`.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, HeaderName, ORIGIN, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use kitbag_engine::ErrorCode;
use subtle::ConstantTimeEq;
use tokio::sync::Semaphore;

use super::response::ApiError;

pub struct AuthState {
    pub port: u16,
    pub token: String,
    /// A request waits for a permit before its body is read.
    pub permits: Semaphore,
}

pub async fn authorize_request(State(auth): State<Arc<AuthState>>, request: Request, next: Next) -> Response {
    if !auth.is_local(request.headers()) {
        let message = "The Host and any Origin must be this server's own";
        return ApiError::new(StatusCode::FORBIDDEN, ErrorCode::Unauthorized, message).into_response();
    }
    if !auth.has_token(request.headers()) {
        let message = "Send the token that `kitbag serve` printed, as `Authorization: Bearer TOKEN`";
        let error = ApiError::new(StatusCode::UNAUTHORIZED, ErrorCode::Unauthorized, message);
        return ([(WWW_AUTHENTICATE, "Bearer")], error).into_response();
    }
    let _permit = auth.permits.acquire().await;
    next.run(request).await
}

impl AuthState {
    /// Checks `Host` against DNS rebinding, and `Origin` against cross-origin requests.
    fn is_local(&self, headers: &HeaderMap) -> bool {
        let is_server_authority = |authority: &str| {
            let (host, port) = authority.split_once(':').unwrap_or((authority, "80"));
            (host == "127.0.0.1" || host.eq_ignore_ascii_case("localhost")) && port.parse() == Ok(self.port)
        };
        get_header(headers, HOST).is_some_and(is_server_authority)
            && get_header(headers, ORIGIN)
                .is_none_or(|origin| origin.strip_prefix("http://").is_some_and(is_server_authority))
    }

    fn has_token(&self, headers: &HeaderMap) -> bool {
        get_header(headers, AUTHORIZATION).and_then(|value| value.split_once(' ')).is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer") && bool::from(token.trim().as_bytes().ct_eq(self.token.as_bytes()))
        })
    }
}

fn get_header(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}
