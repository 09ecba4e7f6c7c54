//! Commands for installed skills: listing, authoring, updating and undo.

mod approve;
mod backup;
mod check;
mod undo;
mod update;

use clap::{Args, Subcommand};
use kitbag_domain::edit::NewSkill;
use kitbag_engine::Result;
use kitbag_engine::apply::CreateProjectSkill;
use kitbag_engine::library::{InstalledSkill, UpstreamStatus};

pub use self::backup::print_recovery_warnings;
use crate::context::Context;
use crate::output::{print_stderr, truncate_description};

#[derive(Subcommand)]
pub enum Command {
    /// List the installed skills
    List,
    /// Start a skill of your own
    New(New),
    /// Check skills against the Agent Skills rules
    Check(check::Check),
    /// Review and approve what skills can run after a change outside Kitbag
    Approve(approve::Approve),
    #[command(flatten)]
    Update(update::Command),
    #[command(flatten)]
    Undo(undo::Command),
    /// Restore the backup of a damaged database, or decline it
    Backup(backup::Backup),
}

#[derive(Args)]
pub struct New {
    /// Lowercase letters, digits and hyphens
    name: String,
    /// What it does, and when to use it
    #[arg(long)]
    description: Option<String>,
    /// Its category; see `kitbag categories`
    #[arg(long)]
    category: Option<String>,
    /// Its instructions, in Markdown
    #[arg(long, allow_hyphen_values = true)]
    instructions: Option<String>,
    /// Write it into this project, not the library
    #[arg(long, value_name = "DIR")]
    project: Option<String>,
    /// In whose skills folder it goes there; Claude Code's unless given
    #[arg(long, value_name = "ID", requires = "project")]
    tool: Option<String>,
}

impl Command {
    pub fn run_command(self, context: &Context) -> Result<()> {
        match self {
            Self::List => print_library(context),
            Self::New(new) => new.run_command(context),
            Self::Check(check) => check.run_command(context),
            Self::Approve(approve) => approve.run_command(context),
            Self::Update(command) => command.run_command(context),
            Self::Backup(backup) => backup.run_command(context),
            Self::Undo(command) => command.run_command(context),
        }
    }
}

impl New {
    fn run_command(self, context: &Context) -> Result<()> {
        let outline = NewSkill::new_template(&self.name);
        let skill = NewSkill {
            name: self.name,
            description: self.description.unwrap_or(outline.description),
            category: self.category,
            instructions: self.instructions.unwrap_or(outline.instructions),
        };
        let created = match self.project {
            Some(project) => {
                context.engine.create_project_skill(CreateProjectSkill { project, skill, tool: self.tool })?
            }
            None => context.engine.create_skill(skill)?,
        };
        context.print_result(&created, |created| format!("Created {} in {}", created.name, created.dir))
    }
}

fn print_library(context: &Context) -> Result<()> {
    let skills = context.engine.list_library()?;
    if skills.is_empty() && !context.json {
        print_stderr("No skill is installed. Find one with `kitbag search`, or start one with `kitbag new`.");
    }
    context.print_table(&skills, format_row)
}

fn format_row(skill: &InstalledSkill) -> [String; 3] {
    let labels = [
        (true, skill.source.as_deref().unwrap_or("yours")),
        (skill.modified, "edited"),
        (skill.pinned, "pinned"),
        (skill.standing == UpstreamStatus::Outdated, "outdated"),
        (skill.standing == UpstreamStatus::Gone, "gone upstream"),
    ];
    let labels: Vec<_> = labels.into_iter().filter_map(|(applies, label)| applies.then_some(label)).collect();
    [skill.summary.name.clone(), labels.join(", "), truncate_description(&skill.summary.description)]
}
