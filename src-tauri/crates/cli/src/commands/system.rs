use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;
use kitbag_engine::Result;
use kitbag_engine::api::{Diagnosis, Health};

use crate::Arguments;
use crate::context::Context;

#[derive(Subcommand)]
pub enum Command {
    /// Check this installation, and say what to do about any fault
    Doctor,
    /// Print a script that completes commands in your shell
    #[command(after_help = "Example:\n  kitbag completions bash >> ~/.bash_completion")]
    Completions { shell: Shell },
}

impl Command {
    pub fn run_command(self, context: &Context) -> Result<()> {
        match self {
            Self::Doctor => {
                let diagnoses = context.engine.run_diagnostics();
                if diagnoses.iter().any(|diagnosis| diagnosis.health == Health::Broken) {
                    context.mark_failed();
                }
                context.print_table(&diagnoses, format_row)
            }
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "kitbag", &mut script);
                context.print_result(&*String::from_utf8_lossy(&script), str::to_owned)
            }
        }
    }
}

fn format_row(Diagnosis { subject, health, detail, hint }: &Diagnosis) -> [String; 3] {
    let health = match health {
        Health::Ok => "ok",
        Health::Warning => "warning",
        Health::Broken => "broken",
    };
    let hint_suffix = hint.as_ref().map(|hint| format!(". {hint}")).unwrap_or_default();
    [health.to_owned(), (*subject).to_owned(), format!("{detail}{hint_suffix}")]
}
