//! `kitbag backup`: recovery after database corruption.

use clap::Args;
use kitbag_engine::library::CorruptionReport;
use kitbag_engine::{Error, ErrorCode, Result};

use super::undo::format_age;
use crate::context::Context;
use crate::output::print_warning;

#[derive(Args)]
pub struct Backup {
    /// Bring back what the backup holds; what you made since stays
    #[arg(long)]
    restore: bool,
    /// Go on without it
    #[arg(long, conflicts_with = "restore")]
    dismiss: bool,
}

impl Backup {
    pub fn run_command(self, context: &Context) -> Result<()> {
        let corruption = context.engine.get_corruption_report()?;
        let message = if self.restore {
            context.engine.restore_backup().map(|()| "Restored the backup")?
        } else if self.dismiss {
            context.engine.dismiss_corruption_report().map(|()| "No backup is on offer now")?
        } else {
            // `print_recovery_warnings` prints the corruption report after this command.
            if corruption.is_some() { "" } else { "The database is sound, so no backup is on offer" }
        };
        context.print_result(&corruption, |_| message.to_owned())
    }
}

/// Warns about unreadable journals, and about database corruption until it is restored or dismissed.
pub fn print_recovery_warnings(context: &Context) {
    for error in context.engine.list_journal_errors().unwrap_or_default() {
        print_warning(&error, context.json);
    }
    let Some(CorruptionReport { folder, backup_at }) = context.engine.read_corruption_report() else { return };
    let message = format!("Kitbag's database was damaged, and is set aside in {folder}. Your skills are unharmed.");
    let hint = match backup_at {
        Some(time) => format!(
            "Bring back assistants and sources from the backup made {}: kitbag backup --restore (or --dismiss)",
            format_age(time)
        ),
        None => "There is no backup. To stop this message: kitbag backup --dismiss".to_owned(),
    };
    print_warning(&Error::new(ErrorCode::Database, message).with_hint(hint), context.json);
}
