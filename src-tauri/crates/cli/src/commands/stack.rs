use clap::{Args, Subcommand};
use kitbag_domain::prompt::Prompt;
use kitbag_domain::stack::Mode;
use kitbag_engine::Result;
use kitbag_engine::assistants::{AssistantReference, AssistantView, AttachSkills, DetachSkills, MoveSkill, StackRow};
use kitbag_engine::projects::ProjectPromptRequest;

use crate::context::Context;
use crate::output::{format_count, format_table, print_stderr};

#[derive(Subcommand)]
pub enum Command {
    /// Put installed skills on an assistant, or change how they are attached
    Attach {
        #[command(flatten)]
        target: StackSelection,
        /// List it in the prompt, and load it only when it is invoked
        #[arg(long, conflicts_with = "always")]
        on_demand: bool,
        /// Put its instructions in every prompt (the default)
        #[arg(long)]
        always: bool,
        /// Lowest is applied first
        #[arg(long, allow_negative_numbers = true)]
        priority: Option<i32>,
    },
    /// Take skills off an assistant
    Detach(StackSelection),
    /// Unmute attached skills
    Enable(StackSelection),
    /// Mute attached skills
    Disable(StackSelection),
    /// Move a skill in the stack; the later skill has the last word
    Move {
        assistant: String,
        skill: String,
        /// From 1
        position: usize,
    },
    /// Print the exact prompt
    Prompt {
        #[arg(required_unless_present = "project")]
        assistant: Option<String>,
        /// Add the skills that are in effect in this project, on demand
        #[arg(long, value_name = "DIR")]
        project: Option<String>,
        /// Of those, only the ones that suit the project's technologies
        #[arg(long, requires = "project")]
        for_stack: bool,
        /// Print their instructions in place of the list
        #[arg(long, requires = "project")]
        bodies: bool,
    },
}

#[derive(Args)]
pub struct StackSelection {
    assistant: String,
    #[arg(required = true)]
    skills: Vec<String>,
}

impl Command {
    pub fn run_command(self, context: &Context) -> Result<()> {
        let engine = &context.engine;
        let view = match self {
            Self::Attach { target: StackSelection { assistant, skills }, on_demand, always, priority } => {
                let mode = on_demand.then_some(Mode::OnDemand).or(always.then_some(Mode::Always));
                let view = engine.attach_skills(AttachSkills { assistant, skills, mode, priority, enabled: None })?;
                let unresolved = view.conflicts.iter().filter(|reviewed| reviewed.decision.is_none());
                unresolved
                    .filter(|reviewed| reviewed.conflict.missing.is_some())
                    .for_each(|reviewed| print_stderr(&reviewed.conflict.summary));
                view
            }
            Self::Detach(StackSelection { assistant, skills }) => {
                engine.detach_skills(DetachSkills { assistant, skills })?
            }
            Self::Enable(StackSelection { assistant, skills }) => engine.enable_skills(&assistant, &skills, true)?,
            Self::Disable(StackSelection { assistant, skills }) => engine.enable_skills(&assistant, &skills, false)?,
            Self::Move { assistant, skill, position } => engine.move_skill(MoveSkill { assistant, skill, position })?,
            Self::Prompt { assistant, project, for_stack, bodies } => {
                let prompt = match project {
                    Some(project) => engine.build_project_prompt(ProjectPromptRequest {
                        project,
                        assistant,
                        for_stack,
                        include_bodies: bodies,
                    })?,
                    None => engine.get_prompt(AssistantReference { assistant: assistant.unwrap_or_default() })?,
                };
                prompt.unreadable.iter().for_each(|reason| print_stderr(reason));
                return context.print_result(&prompt, Prompt::to_combined_text);
            }
        };
        context.print_result(&view, format_stack)
    }
}

pub fn format_stack(view: &AssistantView) -> String {
    if view.stack.is_empty() {
        return "No skills are attached.".to_owned();
    }
    let rows = format_table(
        (1..)
            .zip(&view.stack)
            .map(|(position, row)| [format!("{position}."), row.attachment.name.clone(), format_state(row)]),
    );
    rows + &format_warning_summary(view).map(|line| format!("\n{line}")).unwrap_or_default()
}

pub fn format_warning_summary(view: &AssistantView) -> Option<String> {
    let warnings = view.conflicts.iter().filter(|conflict| conflict.is_open_warning()).count();
    (warnings > 0)
        .then(|| format!("{}: see `kitbag conflicts {:?}`", format_count(warnings, "warning"), view.assistant.name))
}

fn format_state(row: &StackRow) -> String {
    match (&row.problem, row.attachment.mode) {
        (Some(problem), _) => problem.message.clone(),
        _ if !row.attachment.enabled => "muted".to_owned(),
        _ if !row.active => "not for this model".to_owned(),
        (_, Mode::Always) => format!("always, about {} tokens", row.tokens),
        (_, Mode::OnDemand) => format!("on demand, about {} tokens", row.tokens),
    }
}
