//! Adds a source and chooses its name.

use std::path::Path;
use std::sync::Arc;

use kitbag_domain::source_spec::redact_source_spec;
use kitbag_platform::database::Sql;
use kitbag_platform::events::Topic;
use kitbag_platform::files::get_file_name;
use kitbag_platform::{Error, ErrorCode, Result};
use kitbag_sources::BUILTIN_SOURCE_SPEC;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::defaults::list_missing_defaults;
use crate::catalog::{Catalog, LIBRARY_SOURCE, Source};
use crate::store;

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct AddSourceRequest {
    pub link: String,
    pub name: Option<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct AddedSource {
    #[serde(flatten)]
    pub source: Source,
    /// Whether the source was already registered, and was therefore only synced.
    pub already_listed: bool,
    /// The URL of the unsynced default source that had this name and was replaced.
    pub replaced_default: Option<String>,
}

/// The effect of adding a source on the list of sources.
struct Registration {
    name: String,
    is_default: bool,
    already_listed: bool,
    replaced_default: Option<String>,
}

impl Catalog {
    /// Adds and syncs a source, or syncs a registered one. Fails if it is unreadable, or is new and has no skills.
    pub fn add_source(&self, AddSourceRequest { link, name }: AddSourceRequest) -> Result<AddedSource> {
        let task = self.tasks.start_task(format!("link:{}", redact_source_spec(&link)));
        let source_tree = self.sources.resolve_source(&link, None, &task)?;
        let (link, label) = (source_tree.source_spec.clone(), source_tree.label.clone());
        let plan = |sql: &mut Sql| plan_registration(sql, &link, &label, name.as_deref());
        let planned = self.database.with_connection(plan)?;
        let (mut segment, report) = self.index_source(&planned.name, planned.is_default, source_tree, &task)?;
        if !planned.already_listed && segment.entries.len() + report.left_out.len() + report.skipped.len() == 0 {
            let error = Error::not_found(format!("{link} has no skills, so it was not added"));
            return Err(error.with_hint("A skill is a folder with a SKILL.md. Check the link and its branch."));
        }
        let Registration { name, already_listed, replaced_default, .. } = self.database.with_transaction(|sql| {
            // Another process may have registered the same name during indexing.
            let registration = plan(sql)?;
            let report_json = serde_json::to_string(&report)?;
            store::sources::upsert_source(sql, &registration.name, &link, self.clock.get_time_ms(), &report_json)?;
            segment.source.clone_from(&registration.name);
            self.write_segment(&Arc::new(segment))?;
            Ok(registration)
        })?;
        self.events.publish_topics(&[Topic::Catalog]);
        Ok(AddedSource {
            source: self.describe_source(self.get_source_record(&name)?)?,
            already_listed,
            replaced_default,
        })
    }
}

/// Chooses the name for `link`. An unsynced default source can lose its name, or be added under another one.
fn plan_registration(sql: &mut Sql, link: &str, label: &str, requested_name: Option<&str>) -> Result<Registration> {
    let requested_name = requested_name.map(str::trim);
    let sources = store::sources::list_sources(sql, false)?;
    let existing = sources.iter().find(|source| source.link == link);
    let is_default = existing.is_some_and(|source| source.is_default);
    if let Some(source) = existing {
        if requested_name.is_none_or(|name| name.eq_ignore_ascii_case(&source.name)) {
            let name = source.name.clone();
            return Ok(Registration { name, is_default, already_listed: true, replaced_default: None });
        }
        if source.synced_at.is_some() || link == BUILTIN_SOURCE_SPEC {
            let error = Error::invalid(format!("{link} is already a source, named {}", source.name));
            return Err(error.with_hint("To give it another name, remove it first."));
        }
    }
    let (unsynced_defaults, other_sources): (Vec<_>, Vec<_>) =
        sources.into_iter().partition(|source| source.is_default && source.synced_at.is_none());
    let is_taken = |name: &str| {
        name.eq_ignore_ascii_case(LIBRARY_SOURCE)
            || other_sources.iter().any(|source| source.name.eq_ignore_ascii_case(name))
    };
    let name = match requested_name {
        None => generate_name(link, label, is_taken),
        Some(name) if name.is_empty() || name.contains(':') => {
            return Err(Error::invalid(format!("The source name {name:?} is empty or contains a colon")));
        }
        Some(name) if is_taken(name) => {
            let error = Error::new(ErrorCode::NameTaken, format!("Another source is named {name}"));
            return Err(error.with_hint("Give this one another name."));
        }
        Some(name) => name.to_owned(),
    };
    let replaced_default = (unsynced_defaults.into_iter().map(|source| (source.name, source.link)))
        .chain(list_missing_defaults(sql)?.into_iter().map(|source| (source.name, source.link)))
        .find(|(default_name, default_link)| default_name.eq_ignore_ascii_case(&name) && default_link != link)
        .map(|(_, default_link)| default_link);
    Ok(Registration { name, is_default, already_listed: false, replaced_default })
}

fn generate_name(link: &str, label: &str, is_taken: impl Fn(&str) -> bool) -> String {
    // Many directories are named `skills`, so the parent's name distinguishes them.
    let qualified_name = Path::new(link).parent().map(|parent| format!("{}/{label}", get_file_name(parent)));
    let candidates = [label.to_owned()].into_iter().chain(qualified_name.filter(|_| !label.contains('/')));
    let candidates = candidates.chain((2..).map(|number| format!("{label}-{number}")));
    candidates.map(|name| name.replace(':', "-")).find(|name| !is_taken(name)).unwrap_or_default()
}
