//! Indexes the library skills that match no source: user-authored, edited, or installed without a source.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use kitbag_domain::search::{Index, Terms};
use kitbag_platform::files::read_skill;
use rayon::prelude::*;

use super::{Catalog, CatalogEntry, Segment};
use crate::catalog::SourceRecord;
use crate::library::{LibrarySkillMetadata, LibrarySnapshot};

pub const LIBRARY_SOURCE: &str = "library";
/// A large library is split into segments of about this size, so that an edit rebuilds only one of them.
const SKILLS_PER_SEGMENT: usize = 400;
pub(super) const MAX_LIBRARY_SEGMENTS: usize = 256;

impl Catalog {
    pub(super) fn get_library_segments(
        &self,
        library: &LibrarySnapshot,
        sources: &[SourceRecord],
    ) -> Vec<Arc<Segment>> {
        let is_unmodified_install = |record: &LibrarySkillMetadata| {
            let origin = library.origins.get(&record.name).filter(|origin| origin.matches_metadata(record));
            origin.is_some_and(|origin| sources.iter().any(|source| source.name == origin.source))
        };
        let local_records: Vec<&LibrarySkillMetadata> =
            library.records.iter().map(Arc::as_ref).filter(|record| !is_unmodified_install(record)).collect();
        let segment_count =
            local_records.len().div_ceil(SKILLS_PER_SEGMENT).next_power_of_two().min(MAX_LIBRARY_SEGMENTS);
        let mut groups = vec![Vec::new(); segment_count];
        for record in local_records {
            groups[compute_hash(&record.name) as usize % segment_count].push(record);
        }
        let non_empty_groups = groups.par_iter().enumerate().filter(|(_, records)| !records.is_empty());
        non_empty_groups.map(|(segment_index, records)| self.get_library_segment(segment_index, records)).collect()
    }

    fn get_library_segment(&self, segment_index: usize, records: &[&LibrarySkillMetadata]) -> Arc<Segment> {
        let link = format_segment_link(segment_index);
        let contents: Vec<_> = records.iter().map(|record| (&record.name, &record.hash)).collect();
        let revision = Some(compute_hash(&contents).to_string());
        if let Some(segment) = self.read_segment(LIBRARY_SOURCE, &link).filter(|segment| segment.revision == revision) {
            return segment;
        }
        let indexed_skills = records.par_iter().map(|record| {
            let path = format!("{}/{}", record.name, record.file);
            let mut skill = read_skill(&self.home.get_skills_directory().join(&path));
            skill.name.clone_from(&record.name);
            let mut summary = record.summary.clone();
            summary.name.clone_from(&record.name);
            let terms = Terms::from_skill(&skill, &summary.category);
            (CatalogEntry { path, copies: Vec::new(), digest: record.digest.clone(), summary }, terms)
        });
        let (entries, terms) = indexed_skills.unzip();
        let segment = Arc::new(Segment {
            source: LIBRARY_SOURCE.to_owned(),
            link,
            revision,
            fingerprint: None,
            entries,
            index: Index::new(terms),
        });
        self.write_segment(&segment)
            .unwrap_or_else(|error| log::warn!("could not cache library segment {segment_index}: {error}"));
        segment
    }
}

pub(super) fn format_segment_link(segment_index: usize) -> String {
    format!("{LIBRARY_SOURCE}:{segment_index}")
}

fn compute_hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
