use clap::{Args, Subcommand};
use kitbag_domain::capabilities::Capability;
use kitbag_domain::stack::Mode;
use kitbag_engine::apply::ApplyRequest;
use kitbag_engine::assistants::AssistantReference;
use kitbag_engine::install::{InstallReport, InstallRequest};
use kitbag_engine::library::{Approval, InstallOutcome, InstallStatus};
use kitbag_engine::{BUILTIN_SOURCE_SPEC, Error, ErrorCode, ListedSkill, Result, SourceSpecSkillsRequest};

use super::apply::{self, ChoiceFlags, Destination, report_obstacles};
use super::stack::format_warning_summary;
use crate::context::Context;
use crate::output::{format_count, format_table, print_stderr, sanitize_text, truncate_description};

#[derive(Subcommand)]
pub enum Command {
    /// Install skills from the catalog or a link
    Add(Add),
}

#[derive(Args)]
pub struct Add {
    /// A catalog id or name, a folder, a file, an archive or a repository
    #[arg(value_name = "LINK|ID")]
    from: String,
    /// List every skill file there, and install nothing
    #[arg(long, conflicts_with_all = ["skills", "all", "name", "to", "tools"])]
    list: bool,
    /// Which of several skills to install
    #[arg(long = "skill", short, value_name = "NAME")]
    skills: Vec<String>,
    /// Install all of them
    #[arg(long, conflicts_with_all = ["skills", "name"])]
    all: bool,
    /// Install under another local name
    #[arg(long = "as", value_name = "NAME")]
    name: Option<String>,
    /// Also attach to this assistant
    #[arg(long, value_name = "ASSISTANT")]
    to: Option<String>,
    /// Attach on demand rather than always
    #[arg(long, requires = "to")]
    on_demand: bool,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    choice: ChoiceFlags,
    /// Print the plan and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Command {
    pub fn run_command(self, context: &Context) -> Result<()> {
        let Self::Add(add) = self;
        if add.list {
            let listed = context.engine.list_source_spec_skills(SourceSpecSkillsRequest { link: add.from })?;
            return context.print_table(&listed, format_row);
        }
        let Destination { tools, project } = add.destination;
        if tools.is_empty() && project.is_some() {
            return Err(Error::invalid("--project needs a tool").with_hint("Add one, such as --tool claude-code."));
        }
        let (choice, approval) = (add.choice.to_choice(), context.yes.then_some(Approval::Everything));
        let apply_request =
            ApplyRequest { tools, project, choice, approval, dry_run: Some(add.dry_run), ..ApplyRequest::default() };
        let request = InstallRequest {
            from: add.from,
            skills: Some(add.skills),
            all: Some(add.all),
            name: add.name,
            assistant: add.to,
            mode: add.on_demand.then_some(Mode::OnDemand),
            approval: None,
            dry_run: Some(add.dry_run),
        };
        if apply_request.tools.is_empty() {
            run_install(context, request).map(drop)
        } else {
            install_to_tools(context, request, apply_request)
        }
    }
}

/// Installs the requested skills if they are not in the library, then applies them to `apply_request.tools`.
fn install_to_tools(context: &Context, request: InstallRequest, apply_request: ApplyRequest) -> Result<()> {
    let (engine, dry_run) = (&context.engine, apply_request.dry_run == Some(true));
    let tools = engine.resolve_tools(&apply_request.tools, apply_request.project.as_deref())?;
    let is_installed = request.name.is_none() && request.assistant.is_none() && engine.is_in_library(&request.from);
    let skills = if is_installed {
        vec![request.from]
    } else {
        let outcomes = run_install(context, request)?.skills;
        let tools = tools.iter().map(|tool| tool.name.as_str()).collect::<Vec<_>>().join(", ");
        let location = apply_request.project.as_ref().map(|project| format!(" in {project}")).unwrap_or_default();
        let planned = outcomes.iter().filter(|outcome| outcome.status == InstallStatus::Planned);
        print_steps(context, planned.map(|outcome| format!("Would install {} to {tools}{location}", outcome.name)))?;
        let installed = outcomes
            .into_iter()
            .filter(|outcome| matches!(outcome.status, InstallStatus::Installed | InstallStatus::Unchanged));
        installed.map(|outcome| outcome.name).collect()
    };
    if skills.is_empty() {
        return Ok(());
    }
    let plan = engine.apply_to_tools(ApplyRequest { skills: Some(skills), ..apply_request.clone() })?;
    report_obstacles(context, &plan, apply_request.choice, dry_run);
    // With `--json`, stdout contains a single value, which `run_install` has already printed.
    if context.json && !is_installed {
        Ok(())
    } else {
        context.print_result(&plan, |plan| apply::format_plan(plan, dry_run))
    }
}

/// Executes `request`, prompts for a selection and for approval if necessary, and prints the outcomes.
pub fn run_install(context: &Context, mut request: InstallRequest) -> Result<InstallReport> {
    let dry_run = request.dry_run == Some(true);
    request.approval = (context.yes || dry_run).then_some(Approval::Everything);
    let mut report = context.engine.install_skills(request.clone())?;
    if !report.choices.is_empty() {
        request.skills = Some(select_skills(context, &report.choices)?);
        report = context.engine.install_skills(request.clone())?;
    }
    review_and_approve(context, &mut report.skills, |paths, approval| {
        let approved = InstallRequest { approval: Some(approval), skills: Some(paths), all: None, ..request.clone() };
        Ok(context.engine.install_skills(approved)?.skills)
    })?;
    print_outcomes(context, &report.skills)?;
    if let Some(assistant) = &request.assistant {
        print_attachments(context, assistant, &report.skills, dry_run)?;
    }
    if !report.offers.is_empty() {
        let attach = request.assistant.map(|assistant| format!(" --to {assistant:?} --on-demand")).unwrap_or_default();
        let commands: String = if report.link == BUILTIN_SOURCE_SPEC {
            report.offers.iter().map(|name| format!("\n  kitbag add kitbag:{name}{attach}")).collect()
        } else {
            format!("\n  kitbag add {:?} --skill {}{attach}", report.link, report.offers.join(" --skill "))
        };
        print_stderr(&format!("It hands off to {}. To get that too:{commands}", report.offers.join(", ")));
    }
    Ok(report)
}

fn print_attachments(context: &Context, assistant: &str, outcomes: &[InstallOutcome], dry_run: bool) -> Result<()> {
    let names: Vec<_> =
        outcomes.iter().filter(|outcome| outcome.failure.is_none()).map(|outcome| &*outcome.name).collect();
    if names.is_empty() || context.json {
        return Ok(());
    }
    let view = context.engine.get_assistant_view(AssistantReference { assistant: assistant.to_owned() })?;
    let verb = if dry_run { "Would attach" } else { "Attached" };
    let attached = format!("{verb} {} to {}", names.join(", "), view.assistant.name);
    print_steps(context, std::iter::once(attached).chain(format_warning_summary(&view).filter(|_| !dry_run)))
}

/// Prints `lines` after an install. With `--json` it prints nothing, because stdout contains only the outcomes.
fn print_steps(context: &Context, lines: impl Iterator<Item = String>) -> Result<()> {
    if context.json { Ok(()) } else { context.print_result(&lines.collect::<Vec<_>>(), |lines| lines.join("\n")) }
}

/// Prints the capabilities that need approval. If the user confirms, calls `retry` with the pending paths and replaces
/// their `outcomes`.
pub fn review_and_approve(
    context: &Context,
    outcomes: &mut [InstallOutcome],
    retry: impl FnOnce(Vec<String>, Approval) -> Result<Vec<InstallOutcome>>,
) -> Result<()> {
    for outcome in outcomes.iter().filter(|outcome| needs_review(outcome)) {
        print_stderr(&format!("{}:\n{}", outcome.name, format_review(&outcome.review)));
    }
    let pending: Vec<_> =
        outcomes.iter_mut().filter(|outcome| outcome.status == InstallStatus::NeedsApproval).collect();
    if !pending.is_empty()
        && context.is_interactive()
        && context.require_confirmation(&format!("Install {}?", format_count(pending.len(), "skill"))).is_ok()
    {
        let approval = Approval::Reviewed(pending.iter().map(|outcome| outcome.hash.clone()).collect());
        let approved = retry(pending.iter().map(|outcome| outcome.path.clone()).collect(), approval)?;
        pending.into_iter().zip(approved).for_each(|(outcome, approved)| *outcome = approved);
    }
    Ok(())
}

pub fn print_outcomes(context: &Context, outcomes: &[InstallOutcome]) -> Result<()> {
    outcomes.iter().filter_map(build_error).for_each(|error| context.report_error(&error));
    context.print_result(outcomes, |outcomes| outcomes.iter().filter_map(format_outcome).collect::<Vec<_>>().join("\n"))
}

pub fn format_review(review: &[Capability]) -> String {
    format_table(review.iter().map(|ability| {
        let line = ability.line.map(|line| format!(":{line}")).unwrap_or_default();
        [format!("- {}", ability.kind.get_label()), format!("{}{line}", ability.path), ability.text.clone()]
    }))
}

fn needs_review(outcome: &InstallOutcome) -> bool {
    matches!(outcome.status, InstallStatus::NeedsApproval | InstallStatus::Installed)
        && outcome.review.iter().any(|ability| ability.kind.needs_approval())
}

fn select_skills(context: &Context, choices: &[ListedSkill]) -> Result<Vec<String>> {
    if !context.is_interactive() {
        let error =
            Error::new(ErrorCode::Ambiguous, format!("There are {} here", format_count(choices.len(), "skill")));
        return Err(error.with_hint("Choose with --skill NAME, take them all with --all, or see them with --list."));
    }
    let labels =
        format_table(choices.iter().map(format_row)).lines().map(|line| sanitize_text(line).into_owned()).collect();
    let selected = inquire::MultiSelect::new("Which skills?", labels).raw_prompt().unwrap_or_default();
    if selected.is_empty() {
        return Err(Error::new(ErrorCode::Cancelled, "Nothing was installed"));
    }
    Ok(selected.into_iter().map(|option| choices[option.index].path.clone()).collect())
}

fn format_row(skill: &ListedSkill) -> [String; 3] {
    let description = skill
        .problems
        .first()
        .map_or_else(|| truncate_description(&skill.description), |problem| format!("({problem})"));
    [skill.name.clone(), skill.path.clone(), description]
}

fn build_error(outcome: &InstallOutcome) -> Option<Error> {
    let error = outcome.failure.clone()?;
    Some(match (&outcome.suggested_name, outcome.status) {
        (Some(suggested_name), _) => {
            error.with_hint(format!("Install this one under another name: --as {suggested_name}"))
        }
        (_, InstallStatus::NeedsApproval) => error.with_hint("Read the list above, and pass --yes to approve it."),
        _ => error.with_context(&outcome.path),
    })
}

fn format_outcome(outcome: &InstallOutcome) -> Option<String> {
    let name = &outcome.name;
    let heading = match outcome.status {
        InstallStatus::Installed => format!("Installed {name}"),
        InstallStatus::Unchanged => format!("{name} is already installed"),
        InstallStatus::Planned => {
            format!("Would install {name}\n{}", format_review(&outcome.review)).trim_end().to_owned()
        }
        _ => return None,
    };
    Some(outcome.problems.iter().fold(heading, |text, problem| format!("{text}\n  {problem}")))
}
