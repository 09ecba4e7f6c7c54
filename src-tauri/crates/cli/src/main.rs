//! The `kitbag` binary: parses arguments, calls the engine and prints the result.

mod commands;
mod context;
mod logger;
mod output;

use std::process::ExitCode;

use clap::Parser;

use self::commands::Command;
use self::context::Context;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = "Examples:
  kitbag search review a pull request
  kitbag assistant create Web --template software-engineer
  kitbag add code-review --to Web
  kitbag add owner/repo --skill some-skill
  kitbag conflicts Web
  kitbag apply Web --tool claude-code --project .
  kitbag run Web -p \"Review my last commit\"";

/// Find agent skills, stack them on assistants and see where they disagree.
#[derive(Parser)]
#[command(name = "kitbag", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    /// Approve the plan, what can run code included
    #[arg(long, short, global = true, help_heading = "Global options")]
    yes: bool,
}

fn main() -> ExitCode {
    let Arguments { command, json, yes } = Arguments::parse();
    logger::install_logger(json);
    let result = Context::new(json, yes).and_then(|context| {
        let report = commands::ReconcileReport::from_events(&context);
        context.engine.recover_interrupted_changes();
        let result = command.run_command(&context);
        report.print_outcomes(&context);
        context.engine.shut_down();
        commands::print_recovery_warnings(&context);
        let has_failed = context.has_failed();
        // Skips the destructors, which add about 10% to a command on a large library.
        std::mem::forget(context);
        result.map(|()| has_failed)
    });
    match result {
        Ok(false) => ExitCode::SUCCESS,
        Ok(true) => ExitCode::FAILURE,
        Err(error) => {
            output::print_error(&error, json);
            ExitCode::FAILURE
        }
    }
}
