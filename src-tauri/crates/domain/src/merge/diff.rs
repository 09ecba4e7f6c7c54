//! Computes the differences between two versions of a skill directory.

use std::collections::BTreeSet;

use serde::Serialize;
use similar::TextDiff;
use ts_rs::TS;

use super::directories::has_same_content;
use crate::edit::{DIFF_TIMEOUT, decode_if_text};
use crate::skill_directory::{FileKind, SkillDirectory, SkillFile, is_generated_file};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct FileDiff {
    pub path: String,
    pub change: FileChange,
    /// The old and new text, or `None` for a binary file.
    pub texts: Option<(String, String)>,
    /// The new value of the executable bit, if it changed.
    pub executable: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FileChange {
    Added,
    Removed,
    Changed,
}

/// Returns the files that differ between `old` and `new`, except empty directories and generated files. Modes are
/// compared only on Unix.
pub fn diff_directories(old: &SkillDirectory, new: &SkillDirectory) -> Vec<FileDiff> {
    let is_compared = |file: &&SkillFile| file.kind != FileKind::EmptyDirectory && !is_generated_file(&file.path);
    let paths: BTreeSet<_> = old.files().iter().chain(new.files()).filter(is_compared).map(|file| &file.path).collect();
    let diff_file = |path: &String| {
        let (before, after) = (old.get(path).filter(is_compared), new.get(path).filter(is_compared));
        let executable = (before.zip(after))
            .filter(|(before, after)| cfg!(unix) && before.is_executable() != after.is_executable())
            .map(|(_, after)| after.is_executable());
        let change = match (before, after) {
            _ if has_same_content(before, after) && executable.is_none() => return None,
            (None, _) => FileChange::Added,
            (_, None) => FileChange::Removed,
            _ => FileChange::Changed,
        };
        let decode_file =
            |file: Option<&SkillFile>| file.map_or(Some(String::new()), |file| decode_if_text(&file.bytes));
        Some(FileDiff { path: path.clone(), change, texts: decode_file(before).zip(decode_file(after)), executable })
    };
    paths.into_iter().filter_map(diff_file).collect()
}

impl FileDiff {
    /// Formats this change as a unified diff.
    pub fn format_unified_diff(&self) -> String {
        let format_header_path = |prefix, absent_when| {
            if self.change == absent_when { "/dev/null".to_owned() } else { format!("{prefix}/{}", self.path) }
        };
        let (old, new) = (format_header_path("a", FileChange::Added), format_header_path("b", FileChange::Removed));
        let mode_change = self.executable.map_or_else(String::new, |is_executable| {
            format!("{} is {} executable\n", self.path, if is_executable { "now" } else { "no longer" })
        });
        let content_change = match &self.texts {
            Some((before, after)) if before == after && self.executable.is_some() => String::new(),
            None => format!("Binary files {old} and {new} differ\n"),
            Some((before, after)) if before == after && self.change == FileChange::Changed => {
                format!("Only the line ends or the encoding of {} differ\n", self.path)
            }
            Some((before, after)) => {
                let lines = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(before.as_str(), after.as_str());
                format!("--- {old}\n+++ {new}\n{}", lines.unified_diff())
            }
        };
        mode_change + &content_change
    }
}
