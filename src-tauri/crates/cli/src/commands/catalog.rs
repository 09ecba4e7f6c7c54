use clap::{Args, Subcommand};
use kitbag_domain::name;
use kitbag_engine::Result;
use kitbag_engine::catalog::{CatalogItem, SearchRequest, SkillDetail, SkillReference};

use super::add::format_review;
use crate::context::Context;
use crate::output::{format_table, print_stderr, truncate_description};

#[derive(Subcommand)]
pub enum Command {
    /// Find skills by name or by what you need
    Search {
        words: Vec<String>,
        #[command(flatten)]
        filters: Filters,
        /// How many to show; 0 means all
        #[arg(long, default_value_t = 20)]
        limit: usize,
    },
    /// List the categories, with their counts
    Categories,
    /// Show a skill, by local name or catalog id
    Show { skill: String },
}

#[derive(Args)]
pub struct Filters {
    /// Only this category; see `kitbag categories`
    #[arg(long)]
    category: Option<String>,
    /// A tag, such as `react` or `lang:sql`
    #[arg(long)]
    tag: Option<String>,
    /// Only from this source
    #[arg(long)]
    source: Option<String>,
    /// Only from vendors' own sources
    #[arg(long)]
    official: bool,
    /// Only installed skills
    #[arg(long)]
    installed: bool,
    /// Leave out skills that are not meant for this model
    #[arg(long)]
    model: Option<String>,
}

impl Filters {
    pub fn into_request(self, query: String, limit: usize) -> SearchRequest {
        let Self { category, tag, source, official, installed, model } = self;
        let (official, installed) = (official.then_some(true), installed.then_some(true));
        SearchRequest { query, category, tag, source, official, installed, model, limit, ..SearchRequest::default() }
    }
}

impl Command {
    pub fn run_command(self, context: &Context) -> Result<()> {
        let engine = &context.engine;
        match self {
            Self::Search { words, filters, limit } => {
                let request = filters.into_request(words.join(" "), limit);
                engine.validate_filters(&request)?;
                let results = engine.search_catalog(request)?;
                context.print_table(&results.cards, format_row)?;
                match results.total {
                    _ if context.json => {}
                    0 => print_stderr("No skill matches. Try other words, or fewer filters."),
                    total if total > results.cards.len() => {
                        print_stderr(&format!("{total} match; --limit 0 shows them all."));
                    }
                    _ => {}
                }
                Ok(())
            }
            Self::Categories => {
                let categories =
                    engine.search_catalog(SearchRequest { limit: 1, ..SearchRequest::default() })?.categories;
                context.print_table(&categories, |category| [category.name.clone(), category.count.to_string()])
            }
            Self::Show { skill } => {
                context.print_result(&engine.get_skill_detail(SkillReference { skill })?, format_detail)
            }
        }
    }
}

fn format_row(card: &CatalogItem) -> [String; 3] {
    // A nested id can exceed the line width, and `source:name` identifies the same skill.
    let is_nested = card.id.split_once(':').is_some_and(|(_, path)| path.contains('/'));
    let id = if is_nested {
        format!("{}:{}", card.source, name::to_local_name(&card.summary.name))
    } else {
        card.id.clone()
    };
    let id = if card.installed { format!("{id} (installed)") } else { id };
    [id, card.summary.category.clone(), truncate_description(&card.summary.description)]
}

fn format_detail(detail: &SkillDetail) -> String {
    let summary = &detail.summary;
    let metadata = [
        ("Id", detail.id.clone()),
        ("Category", summary.category.clone()),
        ("Version", summary.version.clone().unwrap_or_default()),
        ("Licence", summary.license.clone().unwrap_or_default()),
        ("Size", format!("about {} tokens", summary.tokens)),
        ("Files", detail.files.iter().map(|file| file.path.as_str()).collect::<Vec<_>>().join(", ")),
        ("Files not read", detail.folder_failure.as_ref().map(ToString::to_string).unwrap_or_default()),
        ("Calls", detail.calls.join(", ")),
        ("Used by", detail.used_by.join(", ")),
    ];
    let problems = summary.problems.iter().map(|problem| ("Problem", problem.to_string()));
    let rows = metadata.into_iter().chain(problems).filter(|(_, value)| !value.is_empty());
    let metadata = format_table(rows.map(|(label, value)| [label.to_owned(), value]));
    let sections = [&summary.name, &summary.description, &metadata, &format_review(&detail.review), detail.body.trim()];
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n\n")
}
