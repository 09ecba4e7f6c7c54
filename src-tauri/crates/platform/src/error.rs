use std::fmt;

use kitbag_domain::limits::Limit;
use kitbag_domain::skill_directory::SkillDirectoryError;
use kitbag_domain::source_spec::SourceSpecError;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub type Result<T> = std::result::Result<T, Error>;

/// An error as serialized for the frontend, the CLI and the REST API. Callers branch on `code`, never on `message`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "Failure")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    /// The recovery action to suggest to the user.
    pub hint: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    Invalid,
    NotFound,
    Ambiguous,
    NameTaken,
    NeedsApproval,
    /// The operation would overwrite content that the user created or modified.
    WouldOverwrite,
    MergeClash,
    HashMismatch,
    OverLimit,
    UnsafePath,
    Unsupported,
    Offline,
    Network,
    Unauthorized,
    RateLimited,
    Git,
    Provider,
    Io,
    Database,
    Busy,
    Cancelled,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Invalid, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::NotFound, message)
    }

    #[must_use]
    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Prefixes the message with `context`.
    #[must_use]
    pub fn with_context(self, context: impl fmt::Display) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        use std::io::ErrorKind::{NotFound, PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        let error = Self::new(ErrorCode::Io, cause.to_string());
        match cause.kind() {
            NotFound => Self { code: ErrorCode::NotFound, ..error },
            StorageFull | QuotaExceeded => error.with_hint("Free some disk space and try again."),
            PermissionDenied | ReadOnlyFilesystem => {
                error.with_hint("Check the directory's permissions and try again.")
            }
            _ => error,
        }
    }
}

impl From<sqlx::Error> for Error {
    fn from(cause: sqlx::Error) -> Self {
        Self::new(ErrorCode::Database, format!("Kitbag's database failed: {cause}"))
    }
}

impl From<serde_json::Error> for Error {
    fn from(cause: serde_json::Error) -> Self {
        Self::invalid(cause.to_string())
    }
}

impl From<SkillDirectoryError> for Error {
    fn from(cause: SkillDirectoryError) -> Self {
        let code = if matches!(cause, SkillDirectoryError::LimitExceeded(_)) {
            ErrorCode::OverLimit
        } else {
            ErrorCode::UnsafePath
        };
        Self::new(code, cause.to_string())
    }
}

impl From<Limit> for Error {
    fn from(limit: Limit) -> Self {
        SkillDirectoryError::LimitExceeded(limit).into()
    }
}

impl From<SourceSpecError> for Error {
    fn from(cause: SourceSpecError) -> Self {
        Self::invalid(cause.to_string())
            .with_hint("Give owner/repo, a repository's address, a folder, a SKILL.md or an archive.")
    }
}
