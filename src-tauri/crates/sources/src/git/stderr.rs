//! Classifies git errors by stderr, because git uses the same exit status for all of them.

use std::time::Duration;

use kitbag_domain::source_spec::RemoteUrl;
use kitbag_platform::{Error, ErrorCode};

use super::command::IDLE_TIMEOUT_MESSAGE;
use crate::retry::{RetryError, create_idle_timeout_error};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GitErrorKind {
    IdleTimeout,
    DiskFull,
    ShallowUnsupported,
    RefNotFound,
    ObjectNotFound,
    RateLimited,
    UntrustedHostKey,
    Unauthorized,
    RepositoryNotFound,
    Unreachable,
    Interrupted,
    Corrupt,
    Unknown,
}

/// Patterns in priority order, because one error often causes further error messages.
const STDERR_PATTERNS: [(GitErrorKind, &[&str]); 12] = [
    (GitErrorKind::IdleTimeout, &[IDLE_TIMEOUT_MESSAGE]),
    (GitErrorKind::DiskFull, &["no space left", "quota exceeded"]),
    (GitErrorKind::ShallowUnsupported, &["does not support shallow"]),
    (GitErrorKind::RefNotFound, &["couldn't find remote ref"]),
    (GitErrorKind::ObjectNotFound, &["not our ref", "unadvertised object", "unable to find"]),
    (GitErrorKind::RateLimited, &["error: 429", "http 429"]),
    (GitErrorKind::UntrustedHostKey, &["host key verification failed"]),
    (
        GitErrorKind::Unauthorized,
        &[
            "authentication failed",
            "could not read username",
            "could not read password",
            "permission denied (",
            "error: 40",
        ],
    ),
    (
        GitErrorKind::RepositoryNotFound,
        &["' not found", "repository not found", "appear to be a git repo", "is this a git repo", "not exported"],
    ),
    (
        GitErrorKind::Unreachable,
        &["could not resolve", "failed to connect", "connection refused", "unreachable", "certificate"],
    ),
    (
        GitErrorKind::Interrupted,
        &[
            "early eof",
            "hung up",
            "rpc failed",
            "empty reply",
            "connection reset",
            "unexpected disconnect",
            "transfer closed",
            "bytes missing",
            "error: 50",
        ],
    ),
    (GitErrorKind::Corrupt, &["bad object", "corrupt", "not a git repository", "necessary objects", "unable to read"]),
];

impl GitErrorKind {
    pub fn from_stderr(stderr: &str) -> Self {
        let stderr = stderr.to_lowercase();
        let entry =
            STDERR_PATTERNS.iter().find(|(_, patterns)| patterns.iter().any(|pattern| stderr.contains(pattern)));
        entry.map_or(Self::Unknown, |(kind, _)| *kind)
    }
}

/// Converts git's `stderr` to an error. `reference` is the requested ref or commit id.
pub fn classify_git_error(stderr: &str, remote_url: &RemoteUrl, reference: &str, idle_timeout: Duration) -> RetryError {
    let host = remote_url.get_host();
    let detail = extract_error_line(stderr, remote_url);
    let create_network_error =
        |message: String| Error::new(ErrorCode::Network, message).with_hint("Check the connection and try again.");
    RetryError::Permanent(match GitErrorKind::from_stderr(stderr) {
        GitErrorKind::IdleTimeout => create_idle_timeout_error(host, idle_timeout),
        GitErrorKind::DiskFull => Error::new(ErrorCode::Io, format!("Cannot fetch {remote_url}: the disk is full"))
            .with_hint("Free some disk space and try again."),
        GitErrorKind::RefNotFound | GitErrorKind::ObjectNotFound => create_missing_ref_error(remote_url, reference),
        GitErrorKind::RateLimited => {
            let error = Error::new(ErrorCode::RateLimited, format!("{host} is limiting requests (HTTP 429)"));
            return RetryError::Transient(error.with_hint("Try again later."), None);
        }
        GitErrorKind::UntrustedHostKey => {
            Error::new(ErrorCode::Unauthorized, format!("SSH does not trust the host key of {host}"))
                .with_hint("Connect to it once with ssh in a terminal, check the key, and try again.")
        }
        GitErrorKind::Unauthorized => Error::new(
            ErrorCode::Unauthorized,
            format!("{host} refused access: {remote_url} is private or does not exist"),
        )
        .with_hint("Check the address. For a private repository, give git a credential helper or an SSH key."),
        GitErrorKind::RepositoryNotFound => {
            Error::not_found(format!("There is no repository at {remote_url}: it was not found"))
                .with_hint("Check the address, and that you have access to it.")
        }
        GitErrorKind::Unreachable => create_network_error(format!("Could not reach {host}: {detail}")),
        GitErrorKind::Interrupted => {
            return RetryError::Transient(
                create_network_error(format!("The connection to {host} broke off: {detail}")),
                None,
            );
        }
        GitErrorKind::ShallowUnsupported | GitErrorKind::Corrupt | GitErrorKind::Unknown => {
            Error::new(ErrorCode::Git, format!("Git could not read {remote_url}: {detail}"))
        }
    })
}

pub fn create_missing_ref_error(remote_url: &RemoteUrl, reference: &str) -> Error {
    Error::not_found(match reference {
        "HEAD" => format!("{remote_url} has no commit on its default branch"),
        _ => format!("{remote_url} has no branch, tag or commit named {reference}"),
    })
}

/// Returns the first error line of `stderr`, with any credential removed from `remote_url`.
fn extract_error_line(stderr: &str, remote_url: &RemoteUrl) -> String {
    let list_lines = || stderr.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let prefixed_line = list_lines()
        .find_map(|line| ["ssh: ", "error: ", "fatal: "].iter().find_map(|prefix| line.strip_prefix(prefix)));
    let line = prefixed_line.or_else(|| list_lines().next_back()).unwrap_or("stderr was empty");
    let line = line
        .strip_prefix("unable to access '")
        .and_then(|rest| rest.split_once("': "))
        .map_or(line, |(_, reason)| reason);
    line.replace(remote_url.expose_credential(), &remote_url.to_string())
}
