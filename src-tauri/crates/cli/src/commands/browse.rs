use std::sync::Arc;

use clap::Subcommand;
use inquire::{CustomUserError, InquireError, Select, Text};
use kitbag_domain::text::collapse_whitespace;
use kitbag_engine::catalog::{CatalogItem, SearchRequest};
use kitbag_engine::install::InstallRequest;
use kitbag_engine::{Engine, Error, ErrorCode, Result};

use super::add::run_install;
use super::catalog::Filters;
use crate::context::Context;
use crate::output::{sanitize_text, truncate_description};

const MAX_MATCHES: usize = 50;
const PAGE_SIZE: usize = 8;
/// Separates the id from the description in a row.
const ID_SEPARATOR: &str = "  · ";

#[derive(Subcommand)]
pub enum Command {
    /// Search as you type, and install what you pick
    Browse {
        words: Vec<String>,
        #[command(flatten)]
        filters: Filters,
        /// Also attach to this assistant
        #[arg(long, value_name = "ASSISTANT")]
        to: Option<String>,
    },
}

impl Command {
    pub fn run_command(self, context: &Context) -> Result<()> {
        let Self::Browse { words, filters, to } = self;
        if !context.is_interactive() {
            return Err(
                Error::invalid("Browsing needs a terminal").with_hint("Use `kitbag search`, then `kitbag add ID`.")
            );
        }
        let (engine, search) = (Arc::clone(&context.engine), filters.into_request(String::new(), MAX_MATCHES));
        let (live_engine, live_search) = (Arc::clone(&engine), search.clone());
        let suggest = move |query: &str| -> std::result::Result<_, CustomUserError> {
            Ok(search_rows(&live_engine, &live_search, query)?)
        };
        let words = words.join(" ");
        let prompt = Text::new("Find a skill:").with_initial_value(&words).with_autocomplete(suggest);
        let help = "type a name or a need, ↑↓ to choose, Enter to install, Esc to leave";
        let mut selected =
            prompt.with_page_size(PAGE_SIZE).with_help_message(help).prompt().map_err(convert_prompt_error)?;
        if !selected.contains(ID_SEPARATOR) {
            let rows = search_rows(&engine, &search, &selected)?;
            if rows.is_empty() {
                return Err(Error::not_found("No skill matches").with_hint("Try other words, or fewer filters."));
            }
            selected =
                Select::new("Install:", rows).with_page_size(PAGE_SIZE).prompt().map_err(convert_prompt_error)?;
        }
        let from = selected.split(ID_SEPARATOR).next().unwrap_or_default().to_owned();
        run_install(context, InstallRequest { from, assistant: to, ..InstallRequest::default() }).map(drop)
    }
}

fn convert_prompt_error(cause: InquireError) -> Error {
    match cause {
        InquireError::Custom(error) => Error::invalid(error.to_string()),
        InquireError::IO(error) => error.into(),
        _ => Error::new(ErrorCode::Cancelled, "Nothing was installed"),
    }
}

fn search_rows(engine: &Engine, search: &SearchRequest, query: &str) -> Result<Vec<String>> {
    Ok(engine
        .search_catalog(SearchRequest { query: query.to_owned(), ..search.clone() })?
        .cards
        .iter()
        .map(format_row)
        .collect())
}

fn format_row(card: &CatalogItem) -> String {
    let marker = if card.installed { "(installed) " } else { "" };
    sanitize_text(&format!(
        "{}{ID_SEPARATOR}{marker}{}",
        card.id,
        truncate_description(&collapse_whitespace(&card.summary.description))
    ))
    .into_owned()
}
