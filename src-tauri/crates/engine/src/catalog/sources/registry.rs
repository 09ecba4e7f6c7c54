//! Lists, enables, removes and restores sources.

use kitbag_platform::events::Topic;
use kitbag_platform::{Error, Result};
use kitbag_sources::BUILTIN_SOURCE_SPEC;
use serde::Deserialize;
use ts_rs::TS;

use crate::catalog::{Catalog, Source, SourceRecord};
use crate::store;

#[derive(Debug, Deserialize, TS)]
pub struct SourceName {
    pub name: String,
}

#[derive(Debug, Deserialize, TS)]
pub struct EnableSourceRequest {
    pub name: String,
    pub enabled: bool,
}

impl Catalog {
    pub fn list_sources(&self) -> Result<Vec<Source>> {
        self.add_default_sources()?;
        self.list_source_records()?.into_iter().map(|record| self.describe_source(record)).collect()
    }

    pub fn get_source(&self, SourceName { name }: SourceName) -> Result<Source> {
        self.describe_source(self.get_source_record(&name)?)
    }

    pub fn enable_source(&self, EnableSourceRequest { name, enabled }: EnableSourceRequest) -> Result<()> {
        let source = self.get_source_record(&name)?;
        self.database.with_transaction(|sql| store::sources::set_enabled(sql, &source.name, enabled))?;
        self.events.publish_topics(&[Topic::Catalog]);
        Ok(())
    }

    /// Marks the source `name` as removed. Skills installed from it stay in the library.
    pub fn remove_source(&self, SourceName { name }: SourceName) -> Result<()> {
        let source = self.get_source_record(&name)?;
        if source.link == BUILTIN_SOURCE_SPEC {
            return Err(Error::invalid("The built-in source cannot be removed").with_hint("Disable it instead."));
        }
        self.database.with_transaction(|sql| store::sources::mark_removed(sql, &name))?;
        self.events.publish_topics(&[Topic::Catalog]);
        Ok(())
    }

    /// Undoes [`Self::remove_source`].
    pub fn restore_source(&self, SourceName { name }: SourceName) -> Result<()> {
        self.database.with_transaction(|sql| store::sources::restore_source(sql, &name))?;
        self.events.publish_topics(&[Topic::Catalog]);
        self.get_source_record(&name).map(drop)
    }

    pub(crate) fn list_source_records(&self) -> Result<Vec<SourceRecord>> {
        self.database.with_connection(|sql| store::sources::list_sources(sql, false))
    }

    pub(crate) fn get_source_record(&self, name: &str) -> Result<SourceRecord> {
        let find_record = || {
            Ok::<_, Error>(
                self.list_source_records()?.into_iter().find(|source| source.name.eq_ignore_ascii_case(name)),
            )
        };
        let record = match find_record()? {
            None => self.add_default_sources().and_then(|()| find_record())?,
            record => record,
        };
        record.ok_or_else(|| {
            Error::not_found(format!("There is no source named {name}")).with_hint("See `kitbag source list`.")
        })
    }
}
