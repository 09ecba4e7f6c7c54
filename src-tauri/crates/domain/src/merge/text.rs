//! The three-way merge of one text file, as merged text and conflicts. No conflict marker is ever written.

use serde::Serialize;
use ts_rs::TS;

use super::MergeSide;
use super::frontmatter::merge_frontmatter;
use super::lines::merge_lines;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct TextMerge {
    pub path: String,
    /// The segments whose concatenation, with one side for each conflict, is the merged file.
    pub segments: Vec<MergeSegment>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum MergeSegment {
    Merged { text: String },
    Conflict(TextConflict),
}

/// Lines that both sides changed differently, and the resulting text for each [`MergeSide`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct TextConflict {
    /// The 1-based line number in the local file.
    pub line: usize,
    pub mine: String,
    pub theirs: String,
    /// `None` for a frontmatter key that takes a single value, such as `name`.
    pub both: Option<String>,
}

impl TextMerge {
    /// Merges `[base, mine, theirs]`, which have `\n` line endings. With an empty base, every difference conflicts.
    pub fn new(path: &str, texts: [&str; 3]) -> Self {
        // The final newline is merged separately, so that it conflicts with nothing.
        let [base_omits, mine_omits, theirs_omits] = texts.map(omits_final_newline);
        let omits_newline = if mine_omits == base_omits { theirs_omits } else { mine_omits };
        let terminated = texts.map(|text| format!("{text}{}", if omits_final_newline(text) { "\n" } else { "" }));
        let texts = terminated.each_ref().map(String::as_str);
        let is_markdown = [".md", ".markdown"].iter().any(|extension| path.to_lowercase().ends_with(extension));
        let mut segments =
            is_markdown.then(|| merge_frontmatter(texts)).flatten().unwrap_or_else(|| merge_lines(texts, 1));
        segments.retain(|segment| !matches!(segment, MergeSegment::Merged { text } if text.is_empty()));
        match segments.last_mut().filter(|_| omits_newline) {
            Some(MergeSegment::Merged { text }) => _ = text.pop(),
            Some(MergeSegment::Conflict(TextConflict { mine, theirs, both, .. })) => {
                [mine, theirs].into_iter().chain(both).for_each(|text| _ = text.pop());
            }
            None => {}
        }
        Self { path: path.to_owned(), segments }
    }

    pub fn has_conflicts(&self) -> bool {
        has_conflicts(&self.segments)
    }

    /// Returns the merged file. `choose_side` is called once for each conflict, in order.
    pub fn render_text(&self, choose_side: impl FnMut(&TextConflict) -> MergeSide) -> String {
        render_segments(&self.segments, choose_side)
    }
}

fn omits_final_newline(text: &str) -> bool {
    !text.is_empty() && !text.ends_with('\n')
}

pub(super) fn has_conflicts(segments: &[MergeSegment]) -> bool {
    segments.iter().any(|segment| matches!(segment, MergeSegment::Conflict(_)))
}

pub(super) fn render_segments(
    segments: &[MergeSegment],
    mut choose_side: impl FnMut(&TextConflict) -> MergeSide,
) -> String {
    let texts = segments.iter().map(|segment| match segment {
        MergeSegment::Merged { text } => text.as_str(),
        MergeSegment::Conflict(conflict) => match choose_side(conflict) {
            MergeSide::Mine => conflict.mine.as_str(),
            MergeSide::Theirs => conflict.theirs.as_str(),
            MergeSide::Both => conflict.both.as_deref().unwrap_or(&conflict.mine),
        },
    });
    texts.collect()
}
