//! The conflict and evidence types that all checks return.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::prompt::{ConflictResolution, Instruction};
use crate::stack::{Mode, PERSONA, Stack};
use crate::text::{collapse_whitespace, compute_sha256_hex};

const ID_LENGTH: usize = 12;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Conflict {
    /// A hash that is stable when skills are reordered or lines move, and changes when a quoted line changes.
    pub id: String,
    pub kind: ConflictKind,
    pub level: ConflictLevel,
    /// The local names of the skills involved, in stack order. The persona's name is `persona`.
    pub skills: Vec<String>,
    /// A short label for the topic, such as "Package manager".
    pub subject: String,
    pub summary: String,
    /// The quoted lines. For a contradiction, the two conflicting lines precede their repetitions.
    pub evidence: Vec<Evidence>,
    /// For a contradiction, the skill that takes precedence in the current stack order.
    pub last_word: Option<String>,
    /// For `same_job`, the trigger phrases that both descriptions contain.
    pub triggers: Vec<String>,
    /// For `missing_call`, the skill to attach or unmute.
    pub missing: Option<String>,
}

/// The kinds of conflict, in order of descending severity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ConflictKind {
    Contradiction,
    SameJob,
    DuplicateTools,
    MissingCall,
    Budget,
    Shadowed,
    ModelScope,
    ScopeOverlap,
}

impl ConflictKind {
    /// Returns the string that is hashed into `Conflict::id`. Stored decisions depend on it, so it must not change.
    fn get_id_prefix(self) -> &'static str {
        match self {
            Self::Contradiction => "Contradiction",
            Self::SameJob => "SameJob",
            Self::DuplicateTools => "DuplicateTools",
            Self::MissingCall => "MissingCall",
            Self::Budget => "Budget",
            Self::Shadowed => "Shadowed",
            Self::ModelScope => "ModelScope",
            Self::ScopeOverlap => "ScopeOverlap",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ConflictLevel {
    Warning,
    Note,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Evidence {
    pub skill: String,
    pub path: String,
    /// The 1-based line number in the file.
    pub line: usize,
    pub text: String,
    pub heading: Option<String>,
    /// `text` split into spans, with the conflicting words marked.
    pub spans: Vec<Span>,
    /// The option that this line selects in a contradiction, such as "pnpm".
    pub choice: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Span {
    pub text: String,
    pub marked: bool,
}

impl Conflict {
    /// Creates a conflict without evidence. Its id is a hash of `kind` and the sorted items of `identity`.
    pub fn new(
        kind: ConflictKind,
        level: ConflictLevel,
        identity: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let mut parts: Vec<String> = identity.into_iter().map(Into::into).collect();
        parts.sort();
        let mut id = compute_sha256_hex(format!("{}\0{}", kind.get_id_prefix(), parts.join("\0")));
        id.truncate(ID_LENGTH);
        Self {
            id,
            kind,
            level,
            skills: Vec::new(),
            subject: String::new(),
            summary: String::new(),
            evidence: Vec::new(),
            last_word: None,
            triggers: Vec::new(),
            missing: None,
        }
    }

    /// Creates a contradiction between two lines of `stack`. Neither their order nor `subject` affects the id.
    pub fn new_contradiction(stack: &Stack, subject: &str, left: Evidence, right: Evidence) -> Self {
        Self::from_evidence(stack, subject, [left, right], Vec::new())
    }

    pub(super) fn from_evidence(stack: &Stack, subject: &str, mut lines: [Evidence; 2], extra: Vec<Evidence>) -> Self {
        lines.sort_by_key(|line| get_load_order(stack, &line.skill).map(|(_, index)| index));
        let [first, second] = &lines;
        let last = std::cmp::max_by_key(first, second, |line| get_load_order(stack, &line.skill));
        let (left, right) = (format_participant(&first.skill), format_participant(&second.skill));
        let summary = match (&first.choice, &second.choice) {
            (Some(choice), Some(alternative)) => format!("{left} says {choice}; {right} says {alternative}."),
            _ => format!("{left} and {right} give instructions that cannot both be followed."),
        };
        let skills = vec![first.skill.clone(), second.skill.clone()];
        let last_word = Some(last.skill.clone());
        let evidence: Vec<_> = lines.into_iter().chain(extra).collect();
        let identity = evidence.iter().map(|line| format!("{}\n{}", line.skill, collapse_whitespace(&line.text)));
        let base = Self::new(ConflictKind::Contradiction, ConflictLevel::Warning, identity);
        Self { skills, subject: subject.to_owned(), summary, evidence, last_word, ..base }
    }

    /// Returns the prompt instructions that resolve this contradiction in favor of the skill `follow`.
    pub fn to_resolution(&self, follow: &str) -> Option<ConflictResolution> {
        if self.kind != ConflictKind::Contradiction {
            return None;
        }
        let instruction = |line: &Evidence| Instruction {
            from: line.skill.clone(),
            heading: line.heading.clone(),
            text: line.get_instruction_text(),
        };
        Some(ConflictResolution {
            subject: self.subject.clone(),
            follow: instruction(self.evidence.iter().find(|line| line.skill == follow)?),
            disregard: self.evidence.iter().filter(|line| line.skill != follow).map(instruction).collect(),
        })
    }

    /// Returns the skill in `other` that selects the same option as `follow` does here, against the same overruled
    /// line.
    pub fn find_equivalent_winner<'a>(&self, follow: &str, other: &'a Self) -> Option<&'a str> {
        let winner = self.evidence.iter().find(|line| line.skill == follow)?;
        let is_overruled = |line: &Evidence| {
            self.evidence.iter().any(|item| item.skill != follow && item.skill == line.skill && item.text == line.text)
        };
        let [left, right, ..] = &other.evidence[..] else { return None };
        let opposing = if is_overruled(left) { right } else { is_overruled(right).then_some(left)? };
        let is_same_choice =
            other.subject == self.subject && opposing.choice.is_some() && opposing.choice == winner.choice;
        is_same_choice.then_some(&opposing.skill)
    }
}

/// Returns the sort key `(is_on_demand, index)` of the skill `name`, or `None` for the persona, which sorts first.
fn get_load_order(stack: &Stack, name: &str) -> Option<(bool, usize)> {
    let index = stack.skills.iter().position(|stacked| stacked.name == name)?;
    Some((stack.skills[index].mode == Mode::OnDemand, index))
}

fn format_participant(name: &str) -> &str {
    if name == PERSONA { "the persona" } else { name }
}
