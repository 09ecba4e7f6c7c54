//! `kitbag approve`: approves capabilities that were added to a library skill outside Kitbag.

use clap::Args;
use kitbag_engine::Result;
use kitbag_engine::library::{ApproveSkill, InstalledName, PendingApproval};

use crate::commands::add::format_review;
use crate::context::Context;
use crate::output::print_stderr;

#[derive(Args)]
pub struct Approve {
    /// Every installed skill, unless given
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// List what awaits approval and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Approve {
    pub fn run_command(self, context: &Context) -> Result<()> {
        let (engine, mut names) = (&context.engine, self.names);
        if names.is_empty() {
            names.extend(engine.list_library()?.into_iter().map(|skill| skill.summary.name));
        }
        let mut skills = Vec::new();
        for name in names {
            let result = engine.get_pending_approval(InstalledName { name }).and_then(|pending| {
                if !self.dry_run && !pending.review.is_empty() {
                    confirm_approval(context, &pending)?;
                }
                Ok(pending)
            });
            match result {
                Ok(pending) if pending.review.is_empty() => {}
                Ok(pending) => skills.push(pending),
                Err(error) => context.report_error(&error),
            }
        }
        if skills.is_empty() && !context.json && !context.has_failed() {
            print_stderr("Nothing awaits approval.");
        }
        let format_skill = |pending: &PendingApproval| {
            if self.dry_run { format_approval(pending) } else { format!("Approved {}", pending.name) }
        };
        context.print_result(&skills, |skills| skills.iter().map(format_skill).collect::<Vec<_>>().join("\n"))
    }
}

fn confirm_approval(context: &Context, pending: &PendingApproval) -> Result<()> {
    if !context.json {
        print_stderr(&format_approval(pending));
    }
    context.require_confirmation(&format!("Approve {}?", pending.name))?;
    context.engine.approve_skill(ApproveSkill { name: pending.name.clone(), hash: pending.hash.clone() })
}

fn format_approval(PendingApproval { name, review, .. }: &PendingApproval) -> String {
    format!("{name} awaits approval:\n{}", format_review(review).trim_end())
}
