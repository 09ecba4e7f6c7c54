//! Registers the default sources.

use kitbag_platform::database::Sql;
use kitbag_platform::{Error, Result};
use serde::Deserialize;

use crate::catalog::Catalog;
use crate::store::sources::{DefaultSource, insert_default_sources, list_source_keys};

#[derive(Deserialize)]
struct DefaultSourceList {
    official: Vec<String>,
    community: Vec<String>,
}

impl Catalog {
    /// Inserts the default sources that have no row. A removed source retains its row, so it is not added again.
    pub(crate) fn add_default_sources(&self) -> Result<()> {
        if self.database.with_connection(list_missing_defaults)?.is_empty() {
            return Ok(());
        }
        self.database.with_transaction(|sql| {
            let missing_sources = list_missing_defaults(sql)?;
            insert_default_sources(sql, &missing_sources)
        })
    }
}

/// Returns the default sources whose name and link are in no row of `sources`.
pub(crate) fn list_missing_defaults(sql: &mut Sql) -> Result<Vec<DefaultSource>> {
    let DefaultSourceList { official, community } = toml::from_str(include_str!("../../../../../builtin/sources.toml"))
        .map_err(|error| Error::invalid(format!("Could not parse sources.toml: {error}")))?;
    let rows = list_source_keys(sql)?;
    let names = official.into_iter().map(|name| (name, true)).chain(community.into_iter().map(|name| (name, false)));
    let defaults =
        names.map(|(name, official)| DefaultSource { link: format!("https://github.com/{name}"), name, official });
    let has_row = |default: &DefaultSource| {
        rows.iter().any(|(name, link)| name.eq_ignore_ascii_case(&default.name) || *link == default.link)
    };
    Ok(defaults.filter(|default| !has_row(default)).collect())
}
