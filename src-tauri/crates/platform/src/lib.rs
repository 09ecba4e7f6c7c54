//! Files, locks, the database connection, HTTP, processes and events. This crate depends on no engine feature.

// This crate implements the wrappers that `clippy.toml` requires everywhere else.
#![allow(clippy::disallowed_methods)]

pub mod clock;
pub mod database;
pub mod environment;
mod error;
pub mod events;
pub mod files;
pub mod home;
pub mod metadata_cache;
pub mod network;
pub mod process;
pub mod runtime;
pub mod tasks;
pub mod watch;

pub use self::error::{Error, ErrorCode, Result};
