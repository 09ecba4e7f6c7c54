//! Commands that export and import assistants, and generate `SKILLS.md`.

mod docs;
mod export;
mod import;

use clap::Subcommand;
use kitbag_engine::Result;

use crate::context::Context;

#[derive(Subcommand)]
pub enum Command {
    /// Write an assistant as a file for your team or as a Claude Code plugin, or a skill as a zip
    Export(export::ExportArguments),
    /// Get an assistant and its skills from a NAME.kitbag.toml file
    Import(import::ImportArguments),
    /// Write SKILLS.md, an index of a folder's skills
    Docs(docs::DocsArguments),
}

impl Command {
    pub fn run_command(self, context: &Context) -> Result<()> {
        match self {
            Self::Export(arguments) => arguments.run_command(context),
            Self::Import(arguments) => arguments.run_command(context),
            Self::Docs(arguments) => arguments.run_command(context),
        }
    }
}
