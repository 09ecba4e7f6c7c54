use std::fmt::Write;

use clap::{ArgGroup, Subcommand};
use kitbag_domain::conflicts::{Conflict, ConflictLevel};
use kitbag_domain::text::collapse_whitespace;
use kitbag_engine::Result;
use kitbag_engine::assistants::{AssistantReference, Decision, ReviewedConflict, SettleConflict};
use kitbag_engine::redaction::register_skill;
use kitbag_engine::runs::{DeepReview, DeepReviewPlan};

use crate::context::Context;
use crate::output::{format_count, print_stderr, print_warning};

#[derive(Subcommand)]
pub enum Command {
    /// Show where an assistant's skills disagree
    #[command(group = ArgGroup::new("stack").required(true))]
    Conflicts {
        #[arg(group = "stack")]
        assistant: Option<String>,
        /// Check these folders instead, as if stacked in this order
        #[arg(long, group = "stack", num_args = 1.., value_name = "FOLDER")]
        skills: Vec<String>,
        /// Include the settled ones
        #[arg(long)]
        all: bool,
        /// First have the assistant's own model read the stack, for what the rules cannot find
        #[arg(long, conflicts_with = "skills")]
        deep: bool,
    },
    /// Decide a conflict; the skills' files stay as they are
    #[command(group = ArgGroup::new("decision").required(true))]
    Settle {
        assistant: String,
        /// As `conflicts` lists it; its first few characters will do
        id: String,
        /// Add a ruling to the prompt in favour of this side
        #[arg(long, group = "decision", value_name = "SKILL|persona")]
        follow: Option<String>,
        /// It is not a problem
        #[arg(long, group = "decision")]
        dismiss: bool,
        /// Take back an earlier decision
        #[arg(long, group = "decision")]
        reopen: bool,
    },
}

impl Command {
    pub fn run_command(self, context: &Context) -> Result<()> {
        let engine = &context.engine;
        engine.get_subjects_error().inspect(|problem| print_warning(problem, context.json));
        match self {
            Self::Conflicts { assistant: Some(assistant), all, deep, .. } => {
                if deep {
                    run_deep_review(context, &AssistantReference { assistant: assistant.clone() })?;
                }
                let mut conflicts =
                    engine.get_assistant_view(AssistantReference { assistant: assistant.clone() })?.conflicts;
                conflicts.retain(|reviewed| all || reviewed.decision.is_none());
                context.print_result(conflicts.as_slice(), format_conflicts)?;
                if !context.json && conflicts.iter().any(ReviewedConflict::is_open_warning) {
                    print_stderr(&format!(
                        "\nTo settle one: kitbag settle {assistant:?} ID --follow SKILL (or --dismiss)"
                    ));
                }
                Ok(())
            }
            Self::Conflicts { skills, .. } => {
                let conflicts = engine.find_conflicts_between(&skills)?.into_iter();
                let conflicts =
                    conflicts.map(|conflict| ReviewedConflict { conflict, decision: None, by_model: false });
                let mut redactor = engine.create_output_redactor();
                for path in &skills {
                    register_skill(&mut redactor, &engine.home().resolve_path(path)?);
                }
                context.print_redacted(redactor, conflicts.collect::<Vec<_>>().as_slice(), format_conflicts)
            }
            Self::Settle { assistant, id, follow, dismiss, .. } => {
                let decision = follow.map(Decision::Follow).or(dismiss.then_some(Decision::Dismiss));
                let mut conflicts =
                    engine.settle_conflict(SettleConflict { assistant, conflict: id.clone(), decision })?.conflicts;
                conflicts.retain(|reviewed| reviewed.conflict.id.starts_with(&id));
                context.print_result(conflicts.as_slice(), format_conflicts)
            }
        }
    }
}

fn run_deep_review(context: &Context, assistant: &AssistantReference) -> Result<()> {
    let DeepReviewPlan { documents, tokens, recipient, sends } = context.engine.plan_deep_review(assistant.clone())?;
    if sends {
        print_stderr(&format!(
            "A deep review sends {recipient} about {tokens} tokens: the text of {}.",
            documents.join(", ")
        ));
        // Without a terminal, `--deep` itself is the confirmation.
        if context.is_interactive() {
            context.require_confirmation("Send it?")?;
        }
    }
    let DeepReview { kept, dropped, .. } = context.engine.run_deep_review(assistant.clone())?;
    let dropped_summary =
        if dropped > 0 { format!(" Dropped {dropped} whose quotes are not in the files.") } else { String::new() };
    print_stderr(&match (sends, documents.len()) {
        (_, 0 | 1) => "There are not two texts to compare, so nothing was sent.".to_owned(),
        (true, _) => format!("The model found {}.{dropped_summary}", format_count(kept, "contradiction")),
        (false, _) => {
            format!(
                "Nothing was sent: the model has read these texts, and found {}.",
                format_count(kept, "contradiction")
            )
        }
    });
    Ok(())
}

fn format_conflicts(conflicts: &[ReviewedConflict]) -> String {
    let format_reviewed = |ReviewedConflict { conflict, decision, by_model }: &ReviewedConflict| {
        let detector = if *by_model { "  Found by the model.\n" } else { "" };
        let settled = match decision {
            None => String::new(),
            Some(Decision::Dismiss) => "  Settled: not a problem.\n".to_owned(),
            Some(Decision::Follow(side)) => format!("  Settled: follow {side}.\n"),
        };
        format!("{}{detector}{settled}", format_conflict(conflict))
    };
    if conflicts.is_empty() {
        "None found.".to_owned()
    } else {
        conflicts.iter().map(format_reviewed).collect::<Vec<_>>().join("\n")
    }
}

fn format_conflict(conflict: &Conflict) -> String {
    let level = if conflict.level == ConflictLevel::Warning { "Warning" } else { "Note" };
    let mut text = format!("{level} {}: {}\n  {}\n", conflict.id, conflict.subject, conflict.summary);
    let mut quotes: Vec<_> = conflict.evidence.iter().collect();
    quotes.sort_by_key(|quote| conflict.skills.iter().position(|skill| *skill == quote.skill));
    for quote in quotes {
        let heading = quote.heading.as_ref().map(|heading| format!("{heading}, ")).unwrap_or_default();
        let last_word = if conflict.last_word.as_ref() == Some(&quote.skill) { ", last word" } else { "" };
        let _ = writeln!(
            text,
            "  {} ({heading}line {}{last_word})\n    > {}",
            quote.skill,
            quote.line,
            collapse_whitespace(&quote.text)
        );
    }
    text
}
