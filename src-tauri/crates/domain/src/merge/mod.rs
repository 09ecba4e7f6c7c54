//! Diffs two versions of a skill, and merges local edits with upstream changes.

mod diff;
mod directories;
mod frontmatter;
mod lines;
mod text;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::diff::{FileChange, FileDiff, diff_directories};
pub use self::directories::{MergedDirectory, merge_directories};
pub use self::text::{MergeSegment, TextConflict, TextMerge};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum MergeSide {
    Mine,
    Theirs,
    /// The local lines followed by the upstream lines. A whole file or a single-valued key resolves to the local side.
    Both,
}

/// A region or file that both sides changed differently.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct MergeConflict {
    pub path: String,
    /// The line number in the local file, or `None` for a whole-file conflict.
    pub line: Option<usize>,
    /// The local lines or, for a whole-file conflict, a description of the change.
    pub mine: String,
    pub theirs: String,
}

/// Records the conflicts of one merge and resolves each with `choose_side`.
struct ConflictResolver<'a> {
    choose_side: &'a dyn Fn(usize) -> Option<MergeSide>,
    conflicts: Vec<MergeConflict>,
    text_merges: Vec<TextMerge>,
    is_resolved: bool,
}

impl ConflictResolver<'_> {
    fn resolve_conflict(&mut self, conflict: MergeConflict) -> MergeSide {
        let side = (self.choose_side)(self.conflicts.len());
        self.conflicts.push(conflict);
        self.is_resolved &= side.is_some();
        side.unwrap_or(MergeSide::Theirs)
    }
}
