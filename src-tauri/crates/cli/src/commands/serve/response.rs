//! Request extractors, and the `{success, data?, error?, meta?}` envelope of every response.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use kitbag_domain::text::decode_text;
use kitbag_engine::{Error, ErrorCode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::commands::server_runtime::MAX_REQUEST_MEBIBYTES;

pub type ApiResult = Result<Response, ApiError>;

pub struct ApiError {
    status: StatusCode,
    error: Error,
    /// Data that the caller needs to retry, such as the capability review.
    data: Option<Box<Value>>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct Paging {
    pub offset: usize,
    /// The maximum number of items; 0 means unlimited.
    pub limit: usize,
}

/// Extracts a JSON request body. An empty body is parsed as `{}`.
pub struct ApiBody<T>(pub T);
pub struct ApiPath<T>(pub T);
pub struct ApiQuery<T>(pub T);

pub fn respond_with_data(status: StatusCode, data: impl Serialize) -> ApiResult {
    Ok((status, Json(json!({"success": true, "data": data}))).into_response())
}

impl Paging {
    pub fn respond_with_slice<T: Serialize>(self, items: &[T]) -> ApiResult {
        let rest = items.get(self.offset..).unwrap_or_default();
        self.respond_with_page(rest.get(..self.limit).filter(|_| self.limit > 0).unwrap_or(rest), items.len())
    }

    pub fn respond_with_page<T: Serialize>(self, items: &[T], total: usize) -> ApiResult {
        let meta = json!({"total": total, "offset": self.offset, "limit": self.limit});
        Ok(Json(json!({"success": true, "data": items, "meta": meta})).into_response())
    }
}

impl ApiError {
    pub fn new(status: StatusCode, code: ErrorCode, message: impl Into<String>) -> Self {
        Self { status, error: Error::new(code, message), data: None }
    }

    pub fn with_data(self, data: impl Serialize) -> Self {
        Self { data: Some(Box::new(json!(data))), ..self }
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        use ErrorCode::*;
        let status = match error.code {
            Invalid | UnsafePath | Unsupported => StatusCode::BAD_REQUEST,
            NeedsApproval => StatusCode::FORBIDDEN,
            NotFound => StatusCode::NOT_FOUND,
            Ambiguous | NameTaken | WouldOverwrite | MergeClash | HashMismatch => StatusCode::CONFLICT,
            OverLimit => StatusCode::PAYLOAD_TOO_LARGE,
            // These errors come from an upstream source, so they map to 502.
            Network | Git | Provider | Unauthorized | RateLimited => StatusCode::BAD_GATEWAY,
            Offline | Busy | Cancelled => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self { status, error, data: None }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let Error { code, message, hint } = self.error;
        let mut body = json!({"success": false, "error": message, "meta": {"code": code, "hint": hint}});
        if let Some(data) = self.data {
            body["data"] = *data;
        }
        (self.status, Json(body)).into_response()
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for ApiBody<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self, ApiError> {
        let bytes = Bytes::from_request(request, state).await.map_err(|rejection| match rejection.status() {
            StatusCode::PAYLOAD_TOO_LARGE => Error::new(
                ErrorCode::OverLimit,
                format!("The request body exceeds the limit of {MAX_REQUEST_MEBIBYTES} MiB"),
            ),
            _ => Error::invalid(rejection.body_text()),
        })?;
        let (text, is_invalid) = decode_text(&bytes);
        if is_invalid {
            return Err(Error::invalid("The request body is not valid UTF-8").into());
        }
        let body = serde_json::from_str(if text.trim().is_empty() { "{}" } else { &text });
        Ok(Self(body.map_err(|error| Error::from(error).with_context("The request body"))?))
    }
}

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for ApiPath<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let path = Path::from_request_parts(parts, state).await;
        Ok(Self(path.map_err(|rejection| Error::invalid(rejection.body_text()))?.0))
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for ApiQuery<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        Ok(Self(Query::try_from_uri(&parts.uri).map_err(|rejection| Error::invalid(rejection.body_text()))?.0))
    }
}
