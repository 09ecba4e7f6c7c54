//! Detects conflicts between the skills of a stack. Conflicts are advisory and never block an operation.

mod budget;
mod contradiction;
mod decision;
mod declared;
mod detector;
mod evidence;
mod finding;
mod parser;
mod profile;
mod similarity;
mod subjects;

pub use self::budget::{Budget, count_listing_chars};
pub use self::decision::{Decision, ReviewedConflict};
pub use self::detector::Detector;
pub use self::finding::{Conflict, ConflictKind, ConflictLevel, Evidence, Span};
