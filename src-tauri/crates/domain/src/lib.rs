//! Kitbag's domain logic as pure functions, without I/O, async code or clock access.

pub mod capabilities;
pub mod catalog;
pub mod category;
pub mod conflicts;
pub mod connection;
pub mod edit;
pub mod invocation;
pub mod limits;
pub mod lint;
pub mod merge;
pub mod model_scope;
pub mod name;
pub mod projects;
pub mod prompt;
pub mod redaction;
pub mod search;
pub mod sharing;
pub mod skill;
pub mod skill_directory;
pub mod source_spec;
pub mod stack;
pub mod summary;
pub mod text;
pub mod tools;
