//! Syncs the catalog with its sources.

use std::sync::Arc;

use kitbag_platform::events::Topic;
use kitbag_platform::tasks::Task;
use kitbag_platform::{ErrorCode, Result};
use kitbag_sources::{BUILTIN_SOURCE_SPEC, ResolvedSource, map_concurrently};
use serde::Deserialize;
use ts_rs::TS;

use crate::catalog::{Catalog, Segment, Source, SourceRecord, SyncReport};
use crate::store::sources::{record_sync, record_sync_error};

const MAX_SYNC_AGE_MS: i64 = 24 * 60 * 60 * 1000;

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct SyncSourcesRequest {
    /// The source to sync. `None` syncs every enabled source that offline mode does not block.
    pub name: Option<String>,
}

impl Catalog {
    /// Syncs sources and returns their state. A source that fails retains its entries and has the error in `failure`.
    pub fn sync_sources(&self, SyncSourcesRequest { name }: SyncSourcesRequest) -> Result<Vec<Source>> {
        if let Some(name) = name {
            self.sync_source(&self.get_source_record(&name)?)?;
            self.events.publish_topics(&[Topic::Catalog]);
            return Ok(vec![self.describe_source(self.get_source_record(&name)?)?]);
        }
        self.sync_matching_sources(|_| true)?;
        Ok(self.list_sources()?.into_iter().filter(|source| source.record.enabled).collect())
    }

    /// Syncs the sources that are local, failed, not indexed or older than [`MAX_SYNC_AGE_MS`].
    pub(crate) fn sync_stale_sources(&self) -> Result<()> {
        self.sync_matching_sources(|source| {
            let is_stale = source.synced_at.is_none_or(|time| self.clock.get_time_ms() - time > MAX_SYNC_AGE_MS);
            is_stale
                || source.failure.is_some()
                || self.get_segment(source).is_none_or(|segment| segment.revision.is_none())
        })
    }

    fn sync_matching_sources(&self, is_due: impl Fn(&SourceRecord) -> bool) -> Result<()> {
        self.add_default_sources()?;
        self.prune_cache();
        let mut due_sources = Vec::new();
        for source in self.list_source_records()? {
            if source.enabled
                && source.link != BUILTIN_SOURCE_SPEC
                && !self.is_blocked_offline(&source)?
                && is_due(&source)
            {
                due_sources.push(source);
            }
        }
        let task = self.tasks.start_task("sync");
        task.start_step("Syncing sources", due_sources.len());
        let result = map_concurrently(&due_sources, |source| {
            task.advance_progress(0)?;
            match self.sync_source(source) {
                Err(error) if !matches!(error.code, ErrorCode::Cancelled | ErrorCode::Offline) => Err(error),
                _ => task.advance_progress(1),
            }
        });
        self.events.publish_topics(&[Topic::Catalog]);
        result.map(drop)
    }

    /// Syncs `source` and records the result, except for cancellation and offline errors. If nothing changed, the
    /// caller publishes the topic.
    fn sync_source(&self, source: &SourceRecord) -> Result<()> {
        let task = self.tasks.start_task(format!("source:{}", source.name));
        let source_tree = self.sources.resolve_source(&source.link, None, &task);
        let result = source_tree.and_then(|source_tree| self.reindex_if_changed(source, source_tree, &task));
        let has_changed = source.failure.is_some() || !matches!(result, Ok(None));
        match result {
            Ok(report_json) => self
                .database
                .with_transaction(|sql| record_sync(sql, source, self.clock.get_time_ms(), report_json.as_deref()))?,
            Err(error) if matches!(error.code, ErrorCode::Cancelled | ErrorCode::Offline) => return Err(error),
            Err(error) => {
                let message = error.hint.map_or(error.message.clone(), |hint| format!("{}. {hint}", error.message));
                self.database.with_transaction(|sql| record_sync_error(sql, source, &message))?;
            }
        }
        if has_changed {
            self.events.publish_topics(&[Topic::Catalog]);
        }
        Ok(())
    }

    /// Rebuilds the segment of `source` and returns its report as JSON, or returns `None` if the source is unchanged.
    fn reindex_if_changed(
        &self,
        source: &SourceRecord,
        source_tree: ResolvedSource,
        task: &Task,
    ) -> Result<Option<String>> {
        let is_unchanged = self.get_segment(source).is_some_and(|segment| match &source_tree.revision {
            Some(_) => segment.revision == source_tree.revision,
            None => segment.fingerprint.is_some() && segment.fingerprint == source_tree.tree.compute_fingerprint(),
        });
        // A report that cannot be parsed is rebuilt.
        let is_report_current = self
            .load_sync_report(&source.name)
            .is_ok_and(|report| source.is_default || report.mounts.len() + report.skipped.len() == 0);
        if is_unchanged && is_report_current && source.synced_at.is_some() {
            return Ok(None);
        }
        let (segment, report) = self.index_source(&source.name, source.is_default, source_tree, task)?;
        self.write_segment(&Arc::new(segment))?;
        Ok(Some(serde_json::to_string(&report)?))
    }

    /// Builds the segment and the report of a source without storing them. A default source excludes external plugins.
    pub(crate) fn index_source(
        &self,
        name: &str,
        is_default: bool,
        source_tree: ResolvedSource,
        task: &Task,
    ) -> Result<(Segment, SyncReport)> {
        let previous_mounts = self.load_sync_report(name).unwrap_or_default().mounts;
        let resolved_trees = self.sources.resolve_plugins(
            source_tree,
            if is_default { 0 } else { usize::MAX },
            &previous_mounts,
            task,
        )?;
        let (segment, mut report) =
            Segment::build_with_report(name, &resolved_trees.primary, resolved_trees.iter_sources(), task)?;
        report.mounts = resolved_trees.list_mounts();
        report.skipped.extend(resolved_trees.skipped);
        Ok((segment, report))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::SyncSourcesRequest;
    use crate::api::fixture::Fixture;
    use crate::catalog::AddSourceRequest;

    #[test]
    fn records_the_clock_time_of_each_sync() {
        let (fixture, directory) = (Fixture::new(&[]), tempfile::tempdir().unwrap());
        fs_err::write(directory.path().join("SKILL.md"), "---\nname: pdf\ndescription: Reads PDFs\n---\nRead.")
            .unwrap();
        let (link, name) = (directory.path().display().to_string(), Some("local".to_owned()));
        let added = fixture.engine.add_source(AddSourceRequest { link, name: name.clone() }).unwrap();
        fixture.advance_clock(Duration::from_secs(5));
        let synced = fixture.engine.sync_sources(SyncSourcesRequest { name }).unwrap();
        assert_eq!(synced[0].record.synced_at, Some(added.source.record.synced_at.unwrap() + 5_000));
    }
}
