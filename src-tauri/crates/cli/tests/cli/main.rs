//! Integration tests that run the `kitbag` binary with a temporary home directory.

#![expect(clippy::disallowed_methods, reason = "tests act as the user, outside the platform crate")]

mod apply;
mod assistants;
mod catalog;
mod discovery;
mod generated_types;
mod install;
mod library;
mod reference;
mod runs;
mod safe_defaults;
mod semantic;
mod sharing;
mod sources;
mod stored_data;
mod support;
mod system;
