//! Loads the table of subjects on which instructions can conflict.

mod format;
mod pattern;
mod scope;

use std::collections::BTreeMap;

use toml::Spanned;

pub use self::pattern::{Pattern, PatternMatch, count_amount_tokens};
use self::pattern::{PatternSet, Phrases};
pub use self::scope::{Scope, Scopes};
use crate::text::find_line_number;

macro_rules! include_subjects {
    ($($file:literal)*) => { [$(($file, include_str!(concat!("../../../../../builtin/subjects/", $file)))),*] };
}

/// The built-in files as `(name, content)`. `phrases.toml` is first, because the others reference its phrases.
const BUILT_IN: [(&str, &str); 13] = include_subjects! {
    "phrases.toml" "tools.toml" "code.toml" "frameworks.toml" "naming.toml" "backend.toml" "git.toml"
    "testing.toml" "design.toml" "prose.toml" "conversation.toml" "workflow.toml" "limits.toml"
};

pub struct Subject {
    pub name: String,
    pub choices: Vec<String>,
    /// A pattern that must match the block, an enclosing heading, or the skill's name or description.
    pub about: Option<Pattern>,
    /// A pattern that must not match the sentence.
    pub unless: Option<Pattern>,
    /// The scope dimensions, such as language, whose topics may each have a different rule.
    pub varies_by: Vec<Scope>,
    /// True if a statement applies only to its own skill's task, so that unrelated skills cannot conflict.
    pub local: bool,
    /// Matches the names and descriptions of skills whose statements on a `local` subject apply to their whole domain.
    pub broad: Option<Pattern>,
    patterns: Vec<(Pattern, PatternRole)>,
}

/// The interpretation of a pattern match. The payload is an index into the subject's `choices`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PatternRole {
    /// The match names the choice, and the sentence determines the polarity.
    Names(usize),
    /// The match is a complete statement of the choice.
    Says(usize),
    /// The match is a usage of the choice in a command or template.
    Shows(usize),
    /// The match is a complete negation of the choice.
    Denies(usize),
    /// The match captures a number or a path.
    Value,
}

pub struct SubjectTable {
    pub subjects: Vec<Subject>,
    pub scopes: Scopes,
    /// Matches the names and descriptions of skills whose rules apply to every task.
    pub general: Option<Pattern>,
    /// All patterns, each tagged with its subject's index and its role.
    pub patterns: PatternSet<(usize, PatternRole)>,
}

impl SubjectTable {
    pub fn new(user_subjects: Option<&str>) -> Result<Self, String> {
        let scopes = Scopes::load_scopes()?;
        let (mut phrases, mut by_id) = (Phrases::new(), BTreeMap::new());
        let user_file = user_subjects.map(|text| ("subjects.toml", text.trim_start_matches('\u{feff}')));
        for (name, text) in BUILT_IN.into_iter().chain(user_file) {
            let subjects = parse_file(text, &scopes, &mut phrases);
            by_id.extend(
                subjects
                    .map_err(|(start, error)| format!("{name}, line {}: {error}", find_line_number(text, start)))?,
            );
        }
        let subjects: Vec<Subject> = by_id.into_values().collect();
        let mut patterns = PatternSet::default();
        for (index, subject) in subjects.iter().enumerate() {
            subject.patterns.iter().for_each(|(pattern, role)| patterns.insert(pattern, (index, *role)));
        }
        Ok(Self { subjects, scopes, general: phrases.remove("general"), patterns })
    }
}

/// A byte offset in the file and an error message.
type ParseError = (usize, String);

fn parse_file(text: &str, scopes: &Scopes, phrases: &mut Phrases) -> Result<Vec<(String, Subject)>, ParseError> {
    let file: format::SubjectFile =
        toml::from_str(text).map_err(|error| (error.span().unwrap_or_default().start, error.message().to_owned()))?;
    let mut sorted: Vec<_> = file.phrases.into_iter().collect();
    sorted.sort_by_key(|(_, source)| source.span().start);
    for (name, source) in sorted {
        let pattern = compile_pattern(&source, phrases)?;
        phrases.insert(name.to_ascii_lowercase(), pattern);
    }
    let compile = |id: &str, subject| compile_subject(id, subject, &file.defaults, scopes, phrases);
    file.subjects.into_iter().map(|(id, subject)| compile(&id, subject).map(|subject| (id, subject))).collect()
}

fn compile_subject(
    id: &str,
    subject: format::SubjectEntry,
    defaults: &format::SubjectEntry,
    scopes: &Scopes,
    phrases: &Phrases,
) -> Result<Subject, ParseError> {
    let compile_optional = |source: Option<&Spanned<String>>| {
        source.filter(|source| !source.get_ref().is_empty()).map(|source| compile_pattern(source, phrases)).transpose()
    };
    let mut sources = vec![(&subject.value, PatternRole::Value)];
    for (index, choice) in subject.choices.values().enumerate() {
        sources.extend([
            (&choice.names, PatternRole::Names(index)),
            (&choice.says, PatternRole::Says(index)),
            (&choice.shows, PatternRole::Shows(index)),
            (&choice.denies, PatternRole::Denies(index)),
        ]);
    }
    let mut patterns = Vec::new();
    for (source, role) in sources {
        patterns.extend(compile_optional(source.as_ref())?.map(|pattern| (pattern, role)));
    }
    let dimensions = subject.varies_by.as_ref().or(defaults.varies_by.as_ref()).into_iter().flatten();
    let dimension =
        |name: &Spanned<String>| scopes.find_dimension(name.get_ref()).map_err(|message| (name.span().start, message));
    Ok(Subject {
        about: compile_optional(subject.about.as_ref().or(defaults.about.as_ref()))?,
        unless: compile_optional(subject.unless.as_ref())?,
        varies_by: dimensions.map(dimension).collect::<Result<_, _>>()?,
        local: subject.local.or(defaults.local).unwrap_or(false),
        broad: compile_optional(subject.broad.as_ref().or(defaults.broad.as_ref()))?,
        name: subject.name.filter(|name| !name.trim().is_empty()).unwrap_or_else(|| id.to_owned()),
        choices: subject.choices.into_keys().collect(),
        patterns,
    })
}

fn compile_pattern(source: &Spanned<String>, phrases: &Phrases) -> Result<Pattern, ParseError> {
    Pattern::parse(source.get_ref(), phrases).map_err(|message| (source.span().start, message))
}
