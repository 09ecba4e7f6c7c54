use clap::Args;
use kitbag_engine::sharing::IndexDirectory;
use kitbag_engine::{Error, Result};

use crate::context::Context;
use crate::output::format_count;

#[derive(Args)]
pub struct DocsArguments {
    #[arg(value_name = "DIR")]
    folder: String,
    /// Write nothing, and exit with 1 if the index is missing or out of date
    #[arg(long)]
    check: bool,
}

impl DocsArguments {
    pub fn run_command(self, context: &Context) -> Result<()> {
        let Self { folder, check } = self;
        let report = context.engine.index_directory(IndexDirectory { directory: folder.clone(), check_only: check })?;
        if check && report.stale {
            let error = Error::invalid(format!("{} is missing or out of date", report.path));
            context.report_error(&error.with_hint(format!("Run `kitbag docs {folder:?}`.")));
        }
        context.print_result(&report, |report| match (report.stale, check) {
            (false, _) => format!("{} is up to date", report.path),
            (true, false) => format!("Listed {} in {}", format_count(report.skills, "skill"), report.path),
            (true, true) => String::new(),
        })
    }
}
