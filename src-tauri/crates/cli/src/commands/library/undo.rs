//! Commands for the trash and for previous versions.

use std::time::{SystemTime, UNIX_EPOCH};

use clap::Subcommand;
use kitbag_engine::library::{
    ArchiveReason, InstalledName, PreviousVersion, RemovalOutcome, RemoveSkills, RestoreSkillRequest, RestoredSkill,
    TrashItem, TrashItemKind,
};
use kitbag_engine::{ErrorCode, Result};

use crate::context::Context;
use crate::output::{format_count, print_stderr, print_warning};

#[derive(Subcommand)]
pub enum Command {
    /// Move skills to the trash, and detach them
    Remove {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
        /// Print the plan and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Bring back a removed skill with its attachments, or a skill's earlier version
    Restore {
        name: String,
        /// Which one, as `trash` or `versions` lists it; otherwise the latest
        #[arg(long)]
        id: Option<String>,
        /// Restore a removed skill under another local name
        #[arg(long = "as", value_name = "NAME")]
        new_name: Option<String>,
    },
    /// List a skill's earlier versions
    Versions { name: String },
    /// List the removed skills and assistants
    Trash {
        /// Delete them for good
        #[arg(long)]
        empty: bool,
    },
}

impl Command {
    pub fn run_command(self, context: &Context) -> Result<()> {
        let engine = &context.engine;
        match self {
            Self::Remove { names, dry_run } => {
                let removals = engine.remove_skills(RemoveSkills { names, dry_run: Some(dry_run) })?;
                removals
                    .iter()
                    .filter_map(|removal| removal.failure.as_ref())
                    .for_each(|error| context.report_error(error));
                context.print_result(&removals, |removals| {
                    let removed = removals.iter().filter(|removal| removal.failure.is_none());
                    removed.map(|removal| format_removal(removal, dry_run)).collect()
                })
            }
            Self::Restore { name, id, new_name } => {
                let restored = engine.restore_skill(RestoreSkillRequest { name, id, new_name }).map_err(|error| {
                    match error.code {
                        ErrorCode::NameTaken => error.with_hint("Restore this one under another name, with --as NAME."),
                        ErrorCode::NotFound => {
                            error.with_hint("See `kitbag trash`. For an assistant, use `kitbag assistant restore`.")
                        }
                        _ => error,
                    }
                })?;
                restored.warning.iter().for_each(|error| print_warning(error, context.json));
                context.print_result(&restored, format_restored_skill)
            }
            Self::Versions { name } => {
                let versions = engine.list_versions(InstalledName { name })?;
                versions
                    .iter()
                    .filter_map(|version| version.failure.as_ref())
                    .for_each(|error| context.report_error(error));
                if versions.is_empty() && !context.json {
                    print_stderr("It has no earlier version.");
                }
                context.print_table(&versions, format_version_row)
            }
            Self::Trash { empty: false } => {
                let trashed = engine.list_trash()?;
                trashed.iter().filter_map(|item| item.failure.as_ref()).for_each(|error| context.report_error(error));
                if trashed.is_empty() && !context.json {
                    print_stderr("The trash is empty.");
                }
                context.print_table(&trashed, format_trash_row)
            }
            Self::Trash { empty: true } => {
                if context.is_interactive() {
                    context.require_confirmation(&format!(
                        "Delete {} for good?",
                        format_count(engine.list_trash()?.len(), "item")
                    ))?;
                }
                let deleted = engine.empty_trash()?;
                let data = serde_json::json!({ "deleted": deleted });
                context.print_result(&data, |_| format!("Deleted {} for good", format_count(deleted, "item")))
            }
        }
    }
}

fn format_removal(RemovalOutcome { name, used_by, .. }: &RemovalOutcome, dry_run: bool) -> String {
    let users = if used_by.is_empty() { String::new() } else { format!(", used by {},", used_by.join(", ")) };
    if dry_run {
        format!("Would move {name}{users} to the trash\n")
    } else {
        format!("Moved {name}{users} to the trash. Undo: kitbag restore {name}\n")
    }
}

fn format_restored_skill(RestoredSkill { name, was_version, used_by, .. }: &RestoredSkill) -> String {
    match (was_version, used_by.is_empty()) {
        (true, _) => format!("Restored an earlier version of {name}. The one it replaced is kept too."),
        (false, true) => format!("Restored {name}"),
        (false, false) => format!("Restored {name}, attached to {}", used_by.join(", ")),
    }
}

fn format_version_row(version: &PreviousVersion) -> [String; 3] {
    let event = match version.reason {
        ArchiveReason::Updated => "an update",
        ArchiveReason::Edited => "an edit",
        ArchiveReason::Restored => "a restore",
        ArchiveReason::Removed => "its removal",
    };
    [
        version.id.clone(),
        format_age(version.kept_at),
        if version.failure.is_some() { "unreadable metadata".to_owned() } else { format!("before {event}") },
    ]
}

fn format_trash_row(item: &TrashItem) -> [String; 4] {
    let description = match item.kind {
        TrashItemKind::Assistant => "an assistant".to_owned(),
        TrashItemKind::Skill if item.used_by.is_empty() => String::new(),
        TrashItemKind::Skill => format!("was used by {}", item.used_by.join(", ")),
    };
    [item.name.clone(), item.id.clone(), format_age(item.removed_at), description]
}

pub fn format_age(timestamp_ms: i64) -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    match (now.as_millis() as i64 - timestamp_ms).max(0) as usize / 60_000 {
        0 => "just now".to_owned(),
        minutes @ 1..60 => format!("{} ago", format_count(minutes, "minute")),
        minutes @ 60..2880 => format!("{} ago", format_count(minutes / 60, "hour")),
        minutes => format!("{} ago", format_count(minutes / 1440, "day")),
    }
}
