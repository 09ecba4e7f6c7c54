use clap::Args;
use kitbag_domain::stack::Mode;
use kitbag_domain::text::truncate_chars;
use kitbag_engine::Result;
use kitbag_engine::sharing::{ImportPlan, ImportRequest, ImportStatus, ImportStep, PlannedSkill};

use crate::commands::add::format_review;
use crate::context::Context;
use crate::output::{format_count, format_table, print_stderr, truncate_description};

#[derive(Args)]
pub struct ImportArguments {
    /// A NAME.kitbag.toml file, or a folder that holds one
    path: String,
    /// Give the assistant another name
    #[arg(long = "as", value_name = "NAME")]
    name: Option<String>,
    /// Update your assistant of that name even if you made or changed it; its earlier version is kept
    #[arg(long)]
    replace: bool,
    /// Print the plan and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl ImportArguments {
    pub fn run_command(self, context: &Context) -> Result<()> {
        let request =
            ImportRequest { path: self.path, name: self.name, replace: self.replace.then_some(true), approved: None };
        let plan = context.engine.plan_import(request.clone())?;
        if self.dry_run || plan.status == ImportStatus::Unchanged {
            return context.print_result(&plan, format_plan);
        }
        print_stderr(&format_plan(&plan));
        let [verb, done_verb] =
            if plan.status == ImportStatus::Replace { ["Update", "Updated"] } else { ["Import", "Imported"] };
        context.require_confirmation(&format!("{verb} {}?", plan.name))?;
        let imported = context.engine.import_assistant(ImportRequest { approved: Some(plan.hash), ..request })?;
        context.print_result(&imported, |imported| {
            format!("{done_verb} {}, with {}", imported.name, format_count(imported.skills.len(), "skill"))
        })
    }
}

fn format_plan(plan: &ImportPlan) -> String {
    let ImportPlan { name, wanted_name, .. } = plan;
    let mut lines = vec![match plan.status {
        ImportStatus::Unchanged => return format!("{name} is already here, exactly as the file has it"),
        ImportStatus::Replace => format!("Update {name}, keeping its earlier version"),
        ImportStatus::New if name == wanted_name => format!("Create the assistant {name}"),
        ImportStatus::New => {
            format!("Create the assistant {name}, as your {wanted_name} is different (--replace updates that one)")
        }
    }];
    lines.extend(match &plan.earlier_persona {
        Some(_) => Some(format!("New persona: {}", plan.persona)),
        None => (!plan.persona.is_empty()).then(|| format!("Persona: {}", truncate_description(&plan.persona))),
    });
    lines.extend(plan.model.as_ref().map(|model| format!("Model: {model}")));
    lines.extend((!plan.skills.is_empty()).then(|| format_table((1..).zip(&plan.skills).map(format_row))));
    lines.extend((!plan.detached.is_empty()).then(|| format!("Detach {}", plan.detached.join(", "))));
    lines.extend((plan.decisions > 0).then(|| format!("With {}", format_count(plan.decisions, "settled conflict"))));
    if !plan.grants.is_empty() {
        let grants = plan.grants.iter().map(|grant| [format!("- {}", grant.label), grant.text.clone()]);
        lines.push(format!("{name} itself:\n{}", format_table(grants)));
    }
    for skill in plan.skills.iter().filter(|skill| !skill.review.is_empty()) {
        lines.push(format!("{}:\n{}", skill.attachment.name, format_review(&skill.review)));
    }
    lines.join("\n")
}

fn format_row((position, skill): (usize, &PlannedSkill)) -> [String; 4] {
    let PlannedSkill { attachment, name_in_file, .. } = skill;
    let mode = match attachment.mode {
        _ if !attachment.enabled => "muted",
        Mode::Always => "always",
        Mode::OnDemand => "on demand",
    };
    let origin = match skill.source.as_ref().zip(skill.commit.as_ref()) {
        Some((source, commit)) => format!("{source} at {}", truncate_chars(commit, 7)),
        None => "the file".to_owned(),
    };
    let mut step = match skill.step {
        ImportStep::Install => format!("install from {origin}"),
        ImportStep::Update => format!("update from {origin}"),
        ImportStep::Keep => "already installed".to_owned(),
    };
    if !skill.also_used_by.is_empty() {
        step += &format!(", for {} too", skill.also_used_by.join(", "));
    }
    if attachment.name != *name_in_file {
        step += &format!(" (your own {name_in_file} stays as it is)");
    }
    [format!("{position}."), attachment.name.clone(), mode.to_owned(), step]
}
