//! Replaces secrets with `${VAR}` references in data that leaves Kitbag.

mod assignment;
mod connections;
mod detection;
mod encoding;
mod files;
mod gitignore;
mod json;
mod known_secrets;
mod literals;
mod merge;
mod names;
mod secret_files;
mod symlinks;
mod values;
mod variables;

use std::cmp::Reverse;
use std::ops::Range;

use regex::Regex;
use serde::Serialize;
use ts_rs::TS;

pub use self::connections::{Secret, extract_secrets};
pub use self::detection::precompile_patterns;
use self::detection::{Sensitivity, detect_secrets};
pub use self::known_secrets::KnownSecrets;
pub use self::names::{is_secret_name, is_secret_parameter};
pub use self::secret_files::is_secret_file;
use self::variables::Variables;
use crate::connection::Connection;

/// The variable that replaces the path of the home directory.
pub const HOME_VARIABLE: &str = "HOME";

/// One replaced value. It never contains the value.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Replacement {
    /// `SKILL/FILE`, or the label of a text that is not a file.
    pub path: String,
    /// The 1-based line number in the original text.
    pub line: usize,
    pub variable: String,
}

/// A file that [`Redactor::redact_directory`] removed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Omission {
    /// `SKILL/FILE`, or `SKILL/DIRECTORY/` for an ignored directory.
    pub path: String,
    pub reason: OmissionReason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OmissionReason {
    SecretFile,
    Gitignore,
}

/// The redaction state of one output. Distinct secrets get distinct variables, and a detected secret is replaced in all
/// later input.
#[derive(Clone, Default)]
pub struct Redactor {
    known_secrets: KnownSecrets,
    variables: Variables,
    home_directory: String,
    replacements: Vec<Replacement>,
    omissions: Vec<Omission>,
}

/// The byte range of a secret, and the name from which its variable is derived.
struct SecretMatch {
    range: Range<usize>,
    name: String,
}

/// A byte range and the variable that replaces it.
type Edit = (Range<usize>, String);

impl Redactor {
    /// Configures the redactor to replace `home_directory` with `${HOME}`.
    pub fn with_home_directory(home_directory: &str) -> Self {
        Self { home_directory: home_directory.trim_end_matches(['/', '\\']).to_owned(), ..Self::default() }
    }

    /// Registers the secrets of `connections`, so that later calls redact them.
    pub fn register_connections<'a>(&mut self, connections: impl IntoIterator<Item = &'a Connection>) {
        for Secret { variable, value } in connections.into_iter().flat_map(|connection| extract_secrets(connection).1) {
            self.known_secrets.insert_candidate(&variable, &value);
        }
    }

    /// Registers the secrets detected in `text`, so that later calls redact them.
    pub fn register_secrets(&mut self, text: &str) {
        self.register_text(text, Sensitivity::Prose);
    }

    pub fn replacements(&self) -> &[Replacement] {
        &self.replacements
    }

    pub fn omissions(&self) -> &[Omission] {
        &self.omissions
    }

    /// Redacts prose or source code. Adds nothing to [`Self::replacements`].
    pub fn redact_text(&mut self, text: &str) -> String {
        apply_edits(text, &self.find_edits(text, Sensitivity::Prose, Vec::new()))
    }

    /// Like [`Self::redact_text`], and records each replacement under `path`.
    pub fn redact_document(&mut self, path: &str, text: &str) -> String {
        let edits = self.find_edits(text, Sensitivity::Prose, Vec::new());
        self.record_edits(path, text, &edits);
        apply_edits(text, &edits)
    }

    /// Adds the secrets detected in `text` to the known secrets, and returns their positions.
    fn register_text(&mut self, text: &str, sensitivity: Sensitivity) -> Vec<SecretMatch> {
        let matches = detect_secrets(text, sensitivity);
        for secret in &matches {
            self.known_secrets.insert_candidate(&secret.name, &text[secret.range.clone()]);
        }
        matches
    }

    /// Returns sorted, disjoint edits. Of several matches with one range, that in `declared` names the variable.
    fn find_edits(&mut self, text: &str, sensitivity: Sensitivity, declared: Vec<SecretMatch>) -> Vec<Edit> {
        let detected = self.register_text(text, sensitivity);
        let mut matches = declared;
        matches.extend(self.known_secrets.find_matches(text).chain(detected));
        matches.extend(self.find_home_directory(text).map(|range| SecretMatch { range, name: String::new() }));
        matches.sort_by_key(|secret| (secret.range.start, Reverse(secret.range.end)));
        let mut edits: Vec<Edit> = Vec::new();
        for SecretMatch { range, name } in matches {
            match edits.last_mut() {
                Some((previous, _)) if range.start < previous.end => previous.end = previous.end.max(range.end),
                _ if name.is_empty() => edits.push((range, HOME_VARIABLE.to_owned())),
                _ => edits.push((range.clone(), self.variables.assign_variable(&name, &text[range]))),
            }
        }
        edits
    }

    fn find_home_directory<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let is_name_character = |character: char| character.is_alphanumeric() || "-_".contains(character);
        let searched = if self.home_directory.is_empty() { None } else { Some(text) };
        let occurrences = searched.into_iter().flat_map(|text| text.match_indices(self.home_directory.as_str()));
        occurrences.map(|(start, path)| start..start + path.len()).filter(move |range| {
            !text[..range.start].ends_with(|character| is_name_character(character) || ".}".contains(character))
                && !text[range.end..].starts_with(is_name_character)
        })
    }

    fn record_edits(&mut self, path: &str, text: &str, edits: &[Edit]) {
        let (mut line, mut offset) = (1, 0);
        for (range, variable) in edits {
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[offset..range.start]).count();
            offset = range.start;
            self.record_replacement(path, line, variable);
        }
    }

    fn record_replacement(&mut self, path: &str, line: usize, variable: &str) {
        self.replacements.push(Replacement { path: path.to_owned(), line, variable: variable.to_owned() });
    }
}

fn apply_edits(text: &str, edits: &[Edit]) -> String {
    let (mut redacted, mut offset) = (String::with_capacity(text.len()), 0);
    for (range, variable) in edits {
        redacted.extend([&text[offset..range.start], "${", variable, "}"]);
        offset = range.end;
    }
    redacted + &text[offset..]
}

fn compile_regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}
