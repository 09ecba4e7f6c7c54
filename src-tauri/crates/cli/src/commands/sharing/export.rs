use clap::{Args, ValueEnum};
use kitbag_engine::Result;
use kitbag_engine::sharing::{ExportFormat, ExportRequest};

use crate::context::Context;
use crate::output::print_stderr;

#[derive(Args)]
pub struct ExportArguments {
    /// An assistant; with --format zip, an installed skill
    #[arg(value_name = "ASSISTANT|SKILL")]
    name: String,
    /// A file with an extension, or a folder to put it in; for a plugin, its own folder [default: the current folder]
    #[arg(long, short, value_name = "PATH", required_if_eq("format", "claude-plugin"))]
    out: Option<String>,
    /// [default: zip if PATH ends in .zip, else kitbag]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// One NAME.kitbag.toml file, for `kitbag import`
    Kitbag,
    /// A folder that Claude Code loads or installs
    ClaudePlugin,
    /// One skill's folder
    Zip,
}

impl ExportArguments {
    pub fn run_command(self, context: &Context) -> Result<()> {
        let out = self.out.unwrap_or_else(|| ".".to_owned());
        let format = match self.format.or(out.ends_with(".zip").then_some(Format::Zip)) {
            None | Some(Format::Kitbag) => ExportFormat::Kitbag,
            Some(Format::ClaudePlugin) => ExportFormat::ClaudePlugin,
            Some(Format::Zip) => ExportFormat::Zip,
        };
        let exported = context.engine.export_item(ExportRequest { name: self.name, out, format })?;
        exported.notes.iter().for_each(|text| print_stderr(text));
        context.print_result(&exported, |exported| {
            let path = &exported.path;
            let format_launch_hint = |agent| format!("\nTry it: claude --plugin-dir {path:?} --agent {agent}");
            format!("Wrote {path}{}", exported.agent.as_ref().map(format_launch_hint).unwrap_or_default())
        })
    }
}
