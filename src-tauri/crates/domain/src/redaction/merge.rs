//! Redacts diffs and merge conflicts, whose lines lack the context of their files once they are formatted.

use super::detection::Sensitivity;
use super::{Redactor, apply_edits, is_secret_file};
use crate::merge::FileDiff;

impl Redactor {
    /// A changed secret gets a new variable, so the diff still shows the change.
    pub fn redact_diffs(&mut self, files: &mut [FileDiff]) {
        for file in &*files {
            for text in file.texts.iter().flat_map(|(before, after)| [before, after]) {
                self.variables.reserve_references(text);
                self.parse_configuration(&file.path, text);
                self.register_secrets(text);
            }
        }
        for FileDiff { path, texts, .. } in files {
            *texts =
                texts.take().map(|(before, after)| (self.redact_file(path, &before), self.redact_file(path, &after)));
        }
    }

    /// Redacts some `lines` of the file at `path`, such as one side of a merge conflict.
    pub fn redact_fragment(&mut self, path: &str, lines: &str) -> String {
        if is_secret_file(path, lines.as_bytes()) {
            return self.redact_secret_file(lines);
        }
        apply_edits(lines, &self.find_edits(lines, Sensitivity::Fragment, Vec::new()))
    }
}
