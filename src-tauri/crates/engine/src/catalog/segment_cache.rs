//! Caches segments on disk, one file each, and in memory.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use fs_err as fs;
use kitbag_domain::text::compute_sha256_hex;
use kitbag_platform::Result;
use kitbag_platform::files::{FileFingerprint, read_cache, write_cache};
use kitbag_platform::metadata_cache::MetadataCache;
use kitbag_sources::BUILTIN_SOURCE_SPEC;
use rayon::prelude::*;

use super::library_segments::{LIBRARY_SOURCE, MAX_LIBRARY_SEGMENTS, format_segment_link};
use super::{Catalog, Segment};
use crate::catalog::SourceRecord;
use crate::library::LibrarySnapshot;

#[derive(Default)]
pub(crate) struct SegmentCache {
    segments: MetadataCache<Segment>,
    starters: OnceLock<Option<Arc<Segment>>>,
}

/// The segments, sources and library state that one search reads.
pub(crate) struct CatalogSnapshot {
    pub segments: Vec<Arc<Segment>>,
    pub sources: Vec<SourceRecord>,
    pub library: Arc<LibrarySnapshot>,
}

impl Catalog {
    pub(crate) fn load_catalog(&self) -> Result<CatalogSnapshot> {
        let sources: Vec<_> = self.list_source_records()?.into_iter().filter(|source| source.enabled).collect();
        let library = self.library.load_snapshot()?;
        let mut segments: Vec<_> = sources.par_iter().filter_map(|source| self.get_segment(source)).collect();
        segments.extend(self.get_library_segments(&library, &sources));
        Ok(CatalogSnapshot { segments, sources, library })
    }

    /// Returns the segment of `source`, or `None` if it is remote and unsynced. Rebuilds a missing local segment.
    pub(crate) fn get_segment(&self, source: &SourceRecord) -> Option<Arc<Segment>> {
        let build_segment = || {
            let task = self.tasks.start_task(format!("source:{}", source.name));
            self.sources
                .resolve_source(&source.link, None, &task)
                .and_then(|source_tree| Segment::from_tree(&source.name, &source_tree, &task))
                .ok()
        };
        if source.link == BUILTIN_SOURCE_SPEC {
            let starters = self.state.starters.get().cloned().unwrap_or_else(|| build_segment().map(Arc::new));
            return self.state.starters.get_or_init(|| starters).clone();
        }
        let rebuild = || {
            let segment = Arc::new(Path::new(&source.link).is_absolute().then(build_segment)??);
            self.write_segment(&segment).ok().map(|()| segment)
        };
        self.read_segment(&source.name, &source.link).or_else(rebuild)
    }

    pub(crate) fn read_segment(&self, source: &str, link: &str) -> Option<Arc<Segment>> {
        let file = self.get_segment_path(source, link);
        self.state.segments.get_or_load(&file, || Ok(read_cache(&file))).ok()?
    }

    pub(super) fn write_segment(&self, segment: &Arc<Segment>) -> Result<()> {
        let file = self.get_segment_path(&segment.source, &segment.link);
        write_cache(&file, segment)?;
        self.state.segments.insert(
            &file,
            Some(FileFingerprint::from_metadata(&fs::metadata(&file)?)),
            Arc::clone(segment),
        );
        Ok(())
    }

    /// Returns the paths of the index files of `sources` and of every possible library segment.
    pub(crate) fn list_index_files(&self, sources: &[SourceRecord]) -> Vec<PathBuf> {
        let library_files = (0..MAX_LIBRARY_SEGMENTS)
            .map(|segment_index| self.get_segment_path(LIBRARY_SOURCE, &format_segment_link(segment_index)));
        sources.iter().map(|source| self.get_segment_path(&source.name, &source.link)).chain(library_files).collect()
    }

    pub(crate) fn get_segment_path(&self, source: &str, link: &str) -> PathBuf {
        self.home.get_cache_directory().join("catalog").join(&compute_sha256_hex(format!("{source}\n{link}"))[..24])
    }
}
