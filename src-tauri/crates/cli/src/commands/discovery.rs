use clap::{Args, Subcommand};
use kitbag_domain::tools::{LoadStatus, ToolScope};
use kitbag_engine::Result;
use kitbag_engine::discovery::{DirectoryReference, DiscoveredSkill, RootKind, ToolView, ToolViewRequest};
use kitbag_engine::install::AdoptRequest;
use kitbag_engine::library::Approval;
use kitbag_engine::projects::{EditProject, ProjectReference, ProjectView, SuggestSkills, TrustProject};

use super::add::{format_review, print_outcomes, review_and_approve};
use crate::context::Context;
use crate::output::{format_count, format_table, print_stderr, truncate_description};

#[derive(Subcommand)]
pub enum Command {
    /// List the skills that are already on this computer
    Scan(Scan),
    /// Copy found skills into the library, and leave the originals
    Adopt {
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<String>,
        /// Adopt under another local name
        #[arg(long = "as", value_name = "NAME")]
        name: Option<String>,
        /// Print the plan and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// List the agent tools that Kitbag knows, with their folders
    Tools,
    /// Suggest skills for a project's technologies
    Suggest {
        #[arg(long, value_name = "DIR", default_value = ".")]
        project: String,
        /// 0 means all
        #[arg(long, default_value_t = 20)]
        limit: usize,
    },
    /// List, correct and trust projects
    #[command(subcommand)]
    Project(ProjectCommand),
}

#[derive(Args)]
pub struct Scan {
    /// Include this project's skills
    #[arg(long, value_name = "DIR")]
    project: Option<String>,
    /// Show what this tool will really load, and the conflicts in that
    #[arg(long, value_name = "ID")]
    tool: Option<String>,
    /// Look in this folder too, from now on
    #[arg(long, value_name = "DIR")]
    add_folder: Option<String>,
    /// Stop looking in a folder that was added
    #[arg(long, value_name = "DIR")]
    remove_folder: Option<String>,
}

#[derive(Subcommand)]
pub enum ProjectCommand {
    /// List the projects
    List,
    /// Put a folder on the list
    Add(ProjectPath),
    /// Forget a project's settings; its files stay
    Remove(ProjectPath),
    /// Show its technologies, and what it can run
    Show(ProjectPath),
    /// Correct its technologies, or choose what happens to equal names
    Edit {
        #[command(flatten)]
        path: ProjectPath,
        /// Its technologies, such as react,postgres
        #[arg(long, value_delimiter = ',', value_name = "IDS", conflicts_with = "detect")]
        stack: Option<Vec<String>>,
        /// Go back to the technologies that its manifests show
        #[arg(long)]
        detect: bool,
        /// Keep your skill beside the project's skill of the same name
        #[arg(long, value_name = "BOOL")]
        keep_both: Option<bool>,
    },
    /// Let runs use its own skills, hooks and servers
    Trust(ProjectPath),
    /// Take trust back
    Untrust(ProjectPath),
}

#[derive(Args)]
pub struct ProjectPath {
    #[arg(value_name = "DIR", default_value = ".")]
    project: String,
}

impl Command {
    pub fn run_command(self, context: &Context) -> Result<()> {
        let engine = &context.engine;
        match self {
            Self::Scan(scan) => scan.run_command(context),
            Self::Project(command) => command.run_command(context),
            Self::Adopt { paths, name, dry_run } => {
                let approval = (context.yes || dry_run).then_some(Approval::Everything);
                let request = AdoptRequest { paths, name, approval, dry_run: Some(dry_run) };
                let mut outcomes = engine.adopt_skills(request.clone())?;
                review_and_approve(context, &mut outcomes, |paths, approval| {
                    engine.adopt_skills(AdoptRequest { paths, approval: Some(approval), ..request })
                })?;
                print_outcomes(context, &outcomes)
            }
            Self::Tools => context.print_table(&engine.list_tools()?, |tool| {
                let support = if tool.tested { "tested" } else { "folder only" };
                let directories = [&tool.user_folder, &tool.project_folder].map(|path| path.as_deref().unwrap_or("-"));
                [tool.id, if tool.present { "found" } else { "" }, support, directories[1], directories[0]]
                    .map(str::to_owned)
            }),
            Self::Suggest { project, limit } => {
                let suggestions = engine.suggest_skills(SuggestSkills { project, limit })?;
                if suggestions.is_empty() {
                    print_stderr("No skill suits this project's technologies. See them with `kitbag project show`.");
                }
                context.print_table(&suggestions, |suggestion| {
                    let location = if suggestion.card.installed { "installed" } else { &suggestion.card.id };
                    [suggestion.card.summary.name.clone(), suggestion.reason.clone(), location.to_owned()]
                })
            }
        }
    }
}

impl Scan {
    fn run_command(self, context: &Context) -> Result<()> {
        let engine = &context.engine;
        self.add_folder.map(|folder| engine.add_scan_directory(DirectoryReference { folder })).transpose()?;
        self.remove_folder.map(|folder| engine.remove_scan_directory(DirectoryReference { folder })).transpose()?;
        if let Some(tool) = self.tool {
            let view = engine.get_tool_view(ToolViewRequest { tool, project: self.project, limit: None })?;
            return context.print_result(&view, format_tool);
        }
        let scan = engine.scan_skills(self.project.as_deref())?;
        scan.warnings.iter().for_each(|error| print_stderr(&format!("Passed over {}: {}", error.path, error.message)));
        if scan.skills.is_empty() {
            print_stderr("No skills were found in the tools' folders.");
        }
        context.print_table(&scan.skills, format_row)
    }
}

fn format_row(skill: &DiscoveredSkill) -> [String; 4] {
    let scope = match (skill.scope, skill.kind) {
        _ if skill.shadowed => "shadowed",
        (_, RootKind::Plugin) => "plugin",
        (ToolScope::User, _) => "user",
        (ToolScope::Project, _) => "project",
    };
    let copy_count = if skill.places.len() > 1 { format!(" +{}", skill.places.len() - 1) } else { String::new() };
    let fatal = skill.problems.iter().find(|problem| problem.kind.is_fatal());
    let description = fatal.map_or_else(|| truncate_description(&skill.description), |problem| format!("({problem})"));
    [skill.name.clone(), scope.to_owned(), format!("{}{copy_count}", skill.path), description]
}

fn format_tool(view: &ToolView) -> String {
    let rows = format_table(view.skills.iter().map(|skill| {
        let load_status = match skill.fate {
            LoadStatus::Rejected => "rejected",
            LoadStatus::Shadowed => "shadowed",
            LoadStatus::Ambiguous => "ambiguous",
            LoadStatus::Misread => "misread",
            LoadStatus::NameOnly => "name only",
            LoadStatus::Manual => "manual",
            LoadStatus::Loaded => "loaded",
        };
        [skill.name.clone(), load_status.to_owned(), skill.path.clone(), skill.reason.clone().unwrap_or_default()]
    }));
    let mut lines =
        vec![format!("{} loads {} of {}.", view.name, view.loaded, format_count(view.found, "skill")), rows];
    lines.extend(
        view.lists_names_only.then(|| "By default it shows the model their names, without descriptions.".into()),
    );
    for conflict in &view.conflicts {
        lines.push(format!("\n{}: {}", conflict.subject, conflict.summary));
        lines.extend(conflict.evidence.iter().map(|line| format!("  {}:{}  {}", line.path, line.line, line.text)));
    }
    lines
        .extend((view.compared < view.loaded).then(|| format!("\nOnly {} were checked for conflicts.", view.compared)));
    lines.join("\n")
}

impl ProjectCommand {
    fn run_command(self, context: &Context) -> Result<()> {
        let engine = &context.engine;
        let print_projects =
            || context.print_table(&engine.list_projects()?, |project| [project.name.clone(), project.path.clone()]);
        let view = match self {
            Self::List => return print_projects(),
            Self::Add(ProjectPath { project }) => {
                return engine.add_project(ProjectReference { project }).and_then(|_| print_projects());
            }
            Self::Remove(ProjectPath { project }) => {
                return engine.remove_project(ProjectReference { project }).and_then(|_| print_projects());
            }
            Self::Show(ProjectPath { project }) => engine.get_project_view(ProjectReference { project })?,
            Self::Edit { path: ProjectPath { project }, stack, detect, keep_both } => {
                engine.edit_project(EditProject { project, keep_both, technologies: stack, detect: Some(detect) })?
            }
            Self::Untrust(ProjectPath { project }) => engine.trust_project(TrustProject { project, digest: None })?,
            Self::Trust(ProjectPath { project }) => {
                let view = engine.get_project_view(ProjectReference { project: project.clone() })?;
                if !view.trusted && !view.review.is_empty() {
                    print_stderr(&format!("This project:\n{}", format_review(&view.review)));
                    context.require_confirmation("Trust it?")?;
                }
                engine.trust_project(TrustProject { project, digest: Some(view.digest) })?
            }
        };
        context.print_result(&view, format_project)
    }
}

fn format_project(view: &ProjectView) -> String {
    let trust = if view.trusted { "trusted" } else { "not trusted" };
    let stack = format_table(view.technologies.iter().map(|technology| {
        [format!("{:?}", technology.layer), technology.name.to_owned(), technology.seen_in.clone().unwrap_or_default()]
    }));
    format!("{} ({trust})\n{stack}\n{}", view.project.path, format_review(&view.review))
}
