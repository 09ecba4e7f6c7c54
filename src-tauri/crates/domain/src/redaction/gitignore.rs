//! Evaluates the `.gitignore` files of a skill directory.

use std::collections::HashMap;

use glob::{MatchOptions, Pattern};

use crate::skill_directory::{FileKind, SkillFile, split_path};
use crate::text::decode_text;

const MATCH_OPTIONS: MatchOptions =
    MatchOptions { case_sensitive: true, require_literal_separator: true, require_literal_leading_dot: false };

/// The rules of each `.gitignore`, by its directory with a trailing `/`, or by the empty string for the root.
pub(super) struct IgnoreRules(HashMap<String, Vec<IgnoreRule>>);

struct IgnoreRule {
    pattern: Pattern,
    is_negated: bool,
    is_anchored: bool,
    is_directory_only: bool,
}

impl IgnoreRules {
    pub fn parse(files: &[SkillFile]) -> Self {
        let ignore_files =
            files.iter().filter(|file| split_path(&file.path).1 == ".gitignore" && file.kind != FileKind::Symlink);
        let parse_file = |file: &SkillFile| {
            let rules = decode_text(&file.bytes).0.lines().filter_map(IgnoreRule::parse).collect();
            (file.path.trim_end_matches(".gitignore").to_owned(), rules)
        };
        Self(ignore_files.map(parse_file).collect())
    }

    /// Returns the outermost ignored ancestor of `file` with a trailing `/`, or the path of `file` if that is ignored.
    pub fn find_ignored_path<'a>(&self, file: &'a SkillFile) -> Option<&'a str> {
        let path = file.path.as_str();
        let ancestor = path.match_indices('/').find(|(end, _)| self.is_ignored(&path[..*end], true));
        let ancestor = ancestor.map(|(end, _)| &path[..=end]);
        ancestor.or_else(|| self.is_ignored(path, file.kind == FileKind::EmptyDirectory).then_some(path))
    }

    /// The last matching rule of the innermost `.gitignore` decides.
    fn is_ignored(&self, path: &str, is_directory: bool) -> bool {
        let mut directory_lengths = path.rmatch_indices('/').map(|(index, _)| index + 1).chain([0]);
        let deciding_rule = directory_lengths.find_map(|length| {
            let (directory, relative_path) = path.split_at(length);
            self.0.get(directory)?.iter().rfind(|rule| {
                let subject = if rule.is_anchored { relative_path } else { split_path(path).1 };
                (is_directory || !rule.is_directory_only) && rule.pattern.matches_with(subject, MATCH_OPTIONS)
            })
        });
        deciding_rule.is_some_and(|rule| !rule.is_negated)
    }
}

impl IgnoreRule {
    fn parse(line: &str) -> Option<Self> {
        let trimmed = line.trim_end_matches(' ');
        let line = if trimmed.ends_with('\\') { line.get(..=trimmed.len())? } else { trimmed };
        if line.is_empty() || line.starts_with('#') {
            return None;
        }
        let (is_negated, line) = line.strip_prefix('!').map_or((false, line), |rest| (true, rest));
        let (is_directory_only, line) = line.strip_suffix('/').map_or((false, line), |rest| (true, rest));
        let components: Vec<_> = line.strip_prefix('/').unwrap_or(line).split('/').map(translate_component).collect();
        let pattern = Pattern::new(&components.join("/")).ok()?;
        Some(Self { pattern, is_negated, is_anchored: line.contains('/'), is_directory_only })
    }
}

/// Translates git's escapes, `[^…]` and repeated asterisks into the syntax of [`Pattern`].
fn translate_component(component: &str) -> String {
    if component == "**" {
        return component.to_owned();
    }
    let (mut translated, mut characters) = (String::new(), component.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => translated.extend(characters.next().map(|escaped| Pattern::escape(&escaped.to_string()))),
            '*' if translated.ends_with('*') => {}
            '^' if translated.ends_with('[') => translated.push('!'),
            _ => translated.push(character),
        }
    }
    translated
}
