//! Kitbag's features, in layers, behind the [`Engine`] facade.

pub mod api;
pub mod apply;
pub mod assistants;
pub mod catalog;
pub mod discovery;
pub mod install;
pub mod library;
pub mod projects;
pub mod redaction;
pub mod runs;
pub mod semantic;
pub mod settings;
pub mod sharing;
mod store;
#[cfg(test)]
mod tidy;
mod tools;

pub use kitbag_platform::clock::Clock;
pub use kitbag_platform::environment::Environment;
pub use kitbag_platform::events::Topic;
pub use kitbag_platform::tasks::Progress;
pub use kitbag_platform::{Error, ErrorCode, Result};
pub use kitbag_sources::{
    BUILTIN_SOURCE_SPEC, ListedSkill, RegistrySearchRequest, RegistrySkill, SourceSpecSkillsRequest,
};

pub use self::api::{Engine, Event};
