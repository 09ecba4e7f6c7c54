use clap::Subcommand;
use kitbag_engine::catalog::{
    AddSourceRequest, EnableSourceRequest, Source, SourceName, SourceState, SyncSourcesRequest,
};
use kitbag_engine::{Error, ErrorCode, RegistrySearchRequest, Result};
use serde_json::json;

use crate::context::Context;
use crate::output::{format_count, format_table, print_stderr};

const MAX_SKIPPED_SHOWN: usize = 10;

#[derive(Subcommand)]
pub enum Command {
    /// Manage where the catalog's skills come from
    #[command(subcommand)]
    Source(SourceAction),
}

#[derive(Subcommand)]
pub enum SourceAction {
    /// Add a source and sync it
    Add {
        link: String,
        /// Its name in the catalog
        #[arg(long)]
        name: Option<String>,
    },
    /// List the sources
    List,
    /// Show what a source holds: its copies, left-out files and problems
    Show { name: String },
    /// Search skills.sh; this sends the words to that site
    Search {
        #[arg(required = true)]
        words: Vec<String>,
    },
    /// Bring one source, or all, up to date
    Sync { name: Option<String> },
    /// Show a source's skills again
    Enable { name: String },
    /// Hide a source's skills and stop syncing it
    Disable { name: String },
    /// Remove a source; skills installed from it stay
    Remove { name: String },
}

impl Command {
    pub fn run_command(self, context: &Context) -> Result<()> {
        let (Self::Source(action), engine) = (self, &context.engine);
        let print_result =
            |name: &str, verb: &str| context.print_result(&json!({ "name": name }), |_| format!("{verb} {name}"));
        match action {
            SourceAction::Add { link, name } => {
                let added = engine.add_source(AddSourceRequest { link, name })?;
                let source = &added.source;
                if let Some(link) = &added.replaced_default {
                    print_stderr(&format!(
                        "It replaces the default source of that name, {link}, which was never synced."
                    ));
                }
                let (shown, rest) = source.skipped.split_at(source.skipped.len().min(MAX_SKIPPED_SHOWN));
                shown.iter().for_each(|entry| print_stderr(&format!("Skipped {}: {}", entry.name, entry.reason)));
                if !rest.is_empty() {
                    print_stderr(&format!("Skipped {} more; `kitbag source show` lists them.", rest.len()));
                }
                let (name, totals) = (&source.record.name, format_totals(source));
                context.print_result(&added, |added| match added.already_listed {
                    true => format!("{name} is already a source, and was synced: {totals}"),
                    false => format!("Added {name}: {totals}"),
                })
            }
            SourceAction::List => context.print_table(&engine.list_sources()?, format_row),
            SourceAction::Show { name } => {
                context.print_result(&engine.get_source(SourceName { name })?, format_source)
            }
            SourceAction::Search { words } => {
                let matches = engine.search_registry(RegistrySearchRequest { query: words.join(" ") })?;
                context.print_table(&matches, |entry| {
                    let command = format!("kitbag add {} --skill {}", entry.link, entry.skill);
                    [entry.name.clone(), format_count(entry.installs, "install"), command]
                })
            }
            SourceAction::Sync { name } => {
                let sources = engine.sync_sources(SyncSourcesRequest { name })?;
                let (offline, attempted): (Vec<_>, Vec<_>) =
                    sources.iter().partition(|source| source.state == SourceState::Offline);
                for Source { record, .. } in &attempted {
                    if let Some(failure) = &record.failure {
                        context.report_error(&Error::new(ErrorCode::Network, failure).with_context(&record.name));
                    }
                }
                if !offline.is_empty() {
                    print_stderr(&format!(
                        "Kitbag is offline, so it did not sync {}.",
                        format_count(offline.len(), "source")
                    ));
                }
                context.print_result(&sources, |_| format_table(attempted.into_iter().map(format_row)))
            }
            SourceAction::Enable { name } => engine
                .enable_source(EnableSourceRequest { name: name.clone(), enabled: true })
                .and_then(|()| print_result(&name, "Enabled")),
            SourceAction::Disable { name } => engine
                .enable_source(EnableSourceRequest { name: name.clone(), enabled: false })
                .and_then(|()| print_result(&name, "Disabled")),
            SourceAction::Remove { name } => {
                engine.remove_source(SourceName { name: name.clone() })?;
                // The engine does not prune on removal, because the desktop app defers that to allow Undo.
                engine.prune_cache();
                print_result(&name, "Removed")
            }
        }
    }
}

fn format_totals(source: &Source) -> String {
    let skills = format_count(source.skills, "skill");
    if source.files == source.skills && source.problems.is_empty() {
        return skills;
    }
    let (files, problems) = (format_count(source.files, "file"), format_count(source.problems.len(), "problem"));
    format!(
        "{skills} from {files} ({} folded as copies, {} left out, {problems})",
        source.copies,
        source.left_out.len()
    )
}

fn format_source(source: &Source) -> String {
    let Source { record, left_out, problems, skipped, .. } = source;
    let lines = [format!("{}: {}", record.name, format_totals(source)), record.link.clone()].into_iter();
    let lines = lines.chain(record.failure.iter().map(|failure| format!("The last sync failed: {failure}")));
    let lines = lines.chain(left_out.iter().map(|file| format!("Left out {}: {}", file.path, file.reason)));
    let lines = lines.chain(skipped.iter().map(|entry| format!("Skipped {}: {}", entry.name, entry.reason)));
    let lines = lines.chain(problems.iter().map(|file| format!("{}, {}", file.path, file.problem)));
    lines.collect::<Vec<_>>().join("\n")
}

fn format_row(source: &Source) -> [String; 3] {
    let state = match source.state {
        SourceState::Disabled => "disabled".to_owned(),
        SourceState::Waiting | SourceState::Offline if source.files == 0 => "not synced".to_owned(),
        SourceState::Failed => format!("{}, last sync failed", format_count(source.skills, "skill")),
        _ => format_count(source.skills, "skill"),
    };
    [source.record.name.clone(), state, source.record.link.clone()]
}
