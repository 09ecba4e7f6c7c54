//! Composes a stack into a prompt. The preview, runs, Apply and exports all use this module.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::connection::Connection;
use crate::stack::{Mode, PERSONA, Stack, StackedSkill};
use crate::text::{collapse_whitespace, estimate_tokens};

const ORDER_NOTE: &str = "Follow the skills below. Where two disagree, the later one has the last word.";
const ON_DEMAND_HEADING: &str = "## Skills on demand\n\n\
    Invoke one of these as `/name` when a request fits its description; its instructions load then.\n";
const DECISIONS_HEADING: &str =
    "## Decisions\n\nThe user has settled these contradictions. They override all of the above.";

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Prompt {
    /// The unmodified persona.
    pub system: String,
    /// The skill and decision sections, appended to the system prompt.
    pub append: String,
    pub connections: Vec<Connection>,
    /// The persona, followed by the parts whose concatenation is `append`.
    pub parts: Vec<PromptPart>,
    pub tokens: usize,
    /// A message with the name and the error of each enabled skill that is excluded because it cannot be parsed.
    pub unreadable: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct PromptPart {
    pub kind: PartKind,
    pub skill: Option<String>,
    pub text: String,
    pub tokens: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PartKind {
    Persona,
    /// Fixed text that Kitbag inserts between sections.
    Frame,
    Always,
    OnDemand,
    Decisions,
}

/// The user's decision on a contradiction: one instruction to follow, and those to disregard.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConflictResolution {
    pub subject: String,
    pub follow: Instruction,
    pub disregard: Vec<Instruction>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instruction {
    /// The local name of the source skill, or [`PERSONA`].
    pub from: String,
    /// The enclosing heading, if it determines the polarity of `text`, as "Avoid" does.
    pub heading: Option<String>,
    pub text: String,
}

pub fn compose_prompt(stack: &Stack, resolutions: &[ConflictResolution]) -> Prompt {
    let mut parts = Vec::new();
    let mut push_part = |kind, skill: Option<&StackedSkill>, text: String| {
        parts.push(PromptPart {
            kind,
            skill: skill.map(|stacked| stacked.name.clone()),
            tokens: estimate_tokens(&text),
            text,
        });
    };
    if !stack.persona.is_empty() {
        push_part(PartKind::Persona, None, stack.persona.clone());
    }
    if stack.iter_active_in_mode(Mode::Always).count() > 1 {
        push_part(PartKind::Frame, None, format!("{ORDER_NOTE}\n\n"));
    }
    for stacked in stack.iter_active_in_mode(Mode::Always) {
        push_part(PartKind::Always, Some(stacked), format_skill_section(stacked));
    }
    let on_demand: Vec<_> = stack.iter_active_in_mode(Mode::OnDemand).collect();
    if !on_demand.is_empty() {
        push_part(PartKind::Frame, None, format!("{ON_DEMAND_HEADING}\n"));
        on_demand.iter().for_each(|stacked| push_part(PartKind::OnDemand, Some(stacked), format_listing_line(stacked)));
    }
    if !resolutions.is_empty() {
        let separator = if on_demand.is_empty() { "" } else { "\n" };
        push_part(PartKind::Decisions, None, format!("{separator}{}", format_decisions(resolutions)));
    }
    let appended = parts.iter().filter(|part| part.kind != PartKind::Persona);
    Prompt {
        system: stack.persona.clone(),
        append: appended.map(|part| part.text.as_str()).collect(),
        connections: collect_connections(stack),
        tokens: parts.iter().map(|part| part.tokens).sum(),
        unreadable: stack.skills.iter().filter(|stacked| stacked.enabled).filter_map(format_exclusion_reason).collect(),
        parts,
    }
}

impl Prompt {
    /// Returns `system` and `append` joined, for a provider or tool that accepts a single prompt.
    pub fn to_combined_text(&self) -> String {
        let texts = [self.system.trim_end(), self.append.trim_end()];
        texts.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
    }
}

/// Formats the entry of `stacked` in the on-demand skill list.
pub fn format_listing_line(stacked: &StackedSkill) -> String {
    format!("- **{}**: {}\n", stacked.name, collapse_whitespace(&stacked.skill.description))
}

fn format_exclusion_reason(stacked: &StackedSkill) -> Option<String> {
    stacked
        .skill
        .find_fatal_diagnostic()
        .map(|diagnostic| format!("{} is left out: {}", stacked.name, diagnostic.message))
}

fn format_skill_section(stacked: &StackedSkill) -> String {
    let files_note =
        stacked.directory.as_ref().map(|directory| format!("Its supporting files are in `{directory}`.\n\n"));
    let body = stacked.skill.get_body().trim_start_matches('\n').trim_end();
    format!("## Skill: {}\n\n{}{body}\n\n", stacked.name, files_note.unwrap_or_default())
}

fn format_decisions(resolutions: &[ConflictResolution]) -> String {
    let mut text = format!("{DECISIONS_HEADING}\n\n");
    for resolution in resolutions {
        let _ = writeln!(text, "- {}\n  - Follow {}", resolution.subject, format_instruction(&resolution.follow));
        for instruction in &resolution.disregard {
            let _ = writeln!(text, "  - Disregard {}", format_instruction(instruction));
        }
    }
    text
}

fn format_instruction(Instruction { from, heading, text }: &Instruction) -> String {
    let from = if from == PERSONA { "the persona" } else { from };
    let heading_suffix = heading.as_ref().map(|heading| format!(", under \"{heading}\""));
    format!("{from}{}: \"{}\"", heading_suffix.unwrap_or_default(), collapse_whitespace(text))
}

fn collect_connections(stack: &Stack) -> Vec<Connection> {
    let bundled = stack.iter_active().flat_map(|stacked| {
        let qualify_name =
            |server: &Connection| Connection { name: format!("{}/{}", stacked.name, server.name), ..server.clone() };
        stacked.skill.connections.iter().map(qualify_name)
    });
    bundled.chain(stack.connections.iter().cloned()).collect()
}
