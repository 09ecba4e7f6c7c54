//! Tests for the assistant file format and secret redaction.

mod detection;
mod file;
mod secrets;
mod symlinks;
