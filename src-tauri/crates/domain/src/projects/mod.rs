//! Detects a project's technologies, scores skills against them, and reviews project configuration.

mod detect;
mod review;
mod suggest;
mod technology;

pub use self::detect::{ProjectFile, detect_technologies, is_manifest};
pub use self::review::{REVIEWED_FILES, list_settings_capabilities};
pub use self::suggest::{Relevance, TechnologyMatcher};
pub use self::technology::{Layer, Technology, find_technology, list_technologies};
