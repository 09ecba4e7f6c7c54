use clap::{Args, Subcommand};
use kitbag_engine::apply::{
    ApplyAction, ApplyChange, ApplyChoice, ApplyObstacle, ApplyPart, ApplyPlan, ApplyRequest, UnapplyRequest,
};
use kitbag_engine::library::Approval;
use kitbag_engine::{Error, ErrorCode, Result};

use super::add::format_review;
use crate::context::Context;
use crate::output::{format_count, format_table, print_stderr};

#[derive(Subcommand)]
pub enum Command {
    /// Write an assistant into tools' folders, and keep it up to date there
    Apply {
        #[arg(requires = "tools")]
        assistant: String,
        #[command(flatten)]
        destination: Destination,
        #[command(flatten)]
        choice: ChoiceFlags,
        /// Print the plan and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Take an assistant or a skill out of tools' folders again
    Unapply {
        #[arg(required_unless_present_any = ["skills", "tools"])]
        assistant: Option<String>,
        /// A skill that was installed to the tool on its own
        #[arg(long = "skill", value_name = "NAME")]
        skills: Vec<String>,
        #[command(flatten)]
        destination: Destination,
        /// Delete the record of a project whose directory is missing
        #[arg(long, requires = "project")]
        forget: bool,
        /// Print the plan and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// List what is applied where
    Applied,
}

#[derive(Args)]
pub struct Destination {
    /// Such as claude-code, codex, gemini-cli or opencode; see `kitbag tools`
    #[arg(long = "tool", value_name = "ID", num_args = 1.., value_delimiter = ',')]
    pub tools: Vec<String>,
    /// In this project, and not for the user
    #[arg(long, value_name = "DIR")]
    pub project: Option<String>,
}

#[derive(Args)]
pub struct ChoiceFlags {
    /// Where a skill of yours has the same name in the tool, use yours
    #[arg(long, conflicts_with = "beside")]
    keep_mine: bool,
    /// Where a skill of yours has the same name in the tool, write Kitbag's under another
    #[arg(long)]
    beside: bool,
}

impl ChoiceFlags {
    pub fn to_choice(&self) -> Option<ApplyChoice> {
        self.beside.then_some(ApplyChoice::Beside).or(self.keep_mine.then_some(ApplyChoice::KeepMine))
    }
}

impl Command {
    pub fn run_command(self, context: &Context) -> Result<()> {
        let engine = &context.engine;
        match self {
            Self::Apply { assistant, destination: Destination { tools, project }, choice, dry_run } => {
                let (assistant, approval) = (Some(assistant), context.yes.then_some(Approval::Everything));
                let mut request = ApplyRequest {
                    assistant,
                    tools,
                    project,
                    choice: choice.to_choice(),
                    approval,
                    ..ApplyRequest::default()
                };
                let needs_confirmation = !context.yes && !dry_run;
                if needs_confirmation {
                    let plan = engine.apply_to_tools(ApplyRequest { dry_run: Some(true), ..request.clone() })?;
                    print_stderr(&format_plan(&plan, true));
                    plan.obstacles.iter().for_each(|obstacle| print_stderr(&obstacle.message));
                    context.require_confirmation("Apply this plan?")?;
                    request.approval = Some(Approval::Reviewed(plan.unapproved));
                }
                let plan = engine.apply_to_tools(ApplyRequest { dry_run: Some(dry_run), ..request })?;
                report_obstacles(context, &plan, choice.to_choice(), dry_run);
                context.print_result(&plan, |plan| {
                    if needs_confirmation { format_changes(plan, false) } else { format_plan(plan, dry_run) }
                })
            }
            Self::Unapply { assistant, skills, destination: Destination { tools, project }, forget, dry_run } => {
                let plan = engine.unapply_from_tools(UnapplyRequest {
                    assistant,
                    skills: Some(skills),
                    tools,
                    project,
                    forget: Some(forget),
                    dry_run: Some(dry_run),
                })?;
                plan.obstacles.iter().for_each(|obstacle| print_stderr(&obstacle.message));
                context.print_result(&plan, |plan| format_plan(plan, dry_run))
            }
            Self::Applied => context.print_result(&engine.list_applied()?, |applied| {
                if applied.is_empty() {
                    return "Nothing is applied. See `kitbag apply --help`.".to_owned();
                }
                format_table(applied.iter().map(|item| {
                    let location = item.project.clone().unwrap_or_else(|| "user".to_owned());
                    let status = format!("{:?}", item.status).to_lowercase();
                    [item.name.clone(), item.tool.to_owned(), location, status, item.held_back.join("; ")]
                }))
            }),
        }
    }
}

/// Prints `plan.obstacles`. A blocking one is an error, except in a dry run or for a skill that `choice` retains.
pub fn report_obstacles(context: &Context, plan: &ApplyPlan, choice: Option<ApplyChoice>, dry_run: bool) {
    for ApplyObstacle { message, skill, blocks, .. } in &plan.obstacles {
        if dry_run || !blocks || (skill.is_some() && choice == Some(ApplyChoice::KeepMine)) {
            print_stderr(message);
        } else {
            let hint = "Pass --keep-mine to use yours, or --beside to write Kitbag's under another name.";
            context.report_error(&Error {
                hint: skill.as_ref().map(|_| hint.to_owned()),
                ..Error::new(ErrorCode::WouldOverwrite, message)
            });
        }
    }
}

pub fn format_plan(plan: &ApplyPlan, is_planned: bool) -> String {
    let mut lines = vec![format_changes(plan, is_planned)];
    lines.extend((!plan.review.is_empty()).then(|| format!("What can run code:\n{}", format_review(&plan.review))));
    lines.extend((!plan.also_affects.is_empty()).then(|| format!("Also read by {}.", plan.also_affects.join(", "))));
    lines.extend(
        plan.redactions
            .iter()
            .map(|item| format!("{}:{}: a secret is written as ${{{}}}", item.path, item.line, item.variable)),
    );
    lines.extend(plan.warnings.iter().cloned());
    lines.extend(plan.pastes.iter().map(|paste| format!("\n{}:\n{}", paste.title, paste.text)));
    lines.join("\n")
}

fn format_changes(plan: &ApplyPlan, is_planned: bool) -> String {
    let format_change = |ApplyChange { action, part, path, skills }: &ApplyChange| {
        let verbs = match action {
            ApplyAction::Add => ["Added", "Would add"],
            ApplyAction::Update => ["Updated", "Would update"],
            ApplyAction::Remove => ["Removed", "Would remove"],
        };
        let target = match part {
            ApplyPart::Skill => format!("{} in {path}: {}", format_count(skills.len(), "skill"), skills.join(", ")),
            ApplyPart::Instructions => format!("the instructions in {path}"),
            ApplyPart::Connections => format!("the connections in {path}"),
        };
        format!("{} {target}", verbs[usize::from(is_planned)])
    };
    let lines: Vec<_> = plan.changes.iter().map(format_change).collect();
    if lines.is_empty() { "No file needs to change.".to_owned() } else { lines.join("\n") }
}
