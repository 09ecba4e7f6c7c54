//! The subcommands, with one module per feature.

mod add;
mod apply;
mod assistants;
mod browse;
mod catalog;
mod conflicts;
mod discovery;
mod library;
mod mcp;
mod reconcile_report;
mod runs;
mod semantic_index;
mod serve;
mod server_runtime;
mod sharing;
mod sources;
mod stack;
mod system;

use clap::Subcommand;
use kitbag_engine::Result;

pub use self::library::print_recovery_warnings;
pub use self::reconcile_report::ReconcileReport;
use crate::context::Context;

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Catalog(catalog::Command),
    #[command(flatten)]
    Browse(browse::Command),
    #[command(flatten)]
    Sources(sources::Command),
    #[command(flatten)]
    Add(add::Command),
    #[command(flatten)]
    Library(library::Command),
    #[command(flatten)]
    Assistants(assistants::Command),
    #[command(flatten)]
    Stack(stack::Command),
    #[command(flatten)]
    Conflicts(conflicts::Command),
    #[command(flatten)]
    Runs(runs::Command),
    #[command(flatten)]
    Discovery(discovery::Command),
    #[command(flatten)]
    Apply(apply::Command),
    #[command(flatten)]
    Sharing(sharing::Command),
    /// Serve a REST API to scripts on this computer
    Serve(serve::ServeArguments),
    /// Let an agent find and load your skills, as an MCP server on stdio
    Mcp(mcp::McpArguments),
    #[command(flatten)]
    SemanticIndex(semantic_index::Command),
    #[command(flatten)]
    System(system::Command),
}

impl Command {
    pub fn run_command(self, context: &Context) -> Result<()> {
        match self {
            Self::Catalog(command) => command.run_command(context),
            Self::Browse(command) => command.run_command(context),
            Self::Sources(command) => command.run_command(context),
            Self::Add(command) => command.run_command(context),
            Self::Library(command) => command.run_command(context),
            Self::Assistants(command) => command.run_command(context),
            Self::Stack(command) => command.run_command(context),
            Self::Conflicts(command) => command.run_command(context),
            Self::Runs(command) => command.run_command(context),
            Self::Discovery(command) => command.run_command(context),
            Self::Apply(command) => command.run_command(context),
            Self::Sharing(command) => command.run_command(context),
            Self::Serve(arguments) => arguments.run_command(context),
            Self::Mcp(arguments) => arguments.run_command(context),
            Self::SemanticIndex(command) => command.run_command(context),
            Self::System(command) => command.run_command(context),
        }
    }
}
