//! A cached, read-only view of the library. Write operations read the disk instead.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use kitbag_domain::source_spec::make_location_key;
use kitbag_platform::Result;
use kitbag_platform::events::Topic;
use parking_lot::Mutex;

use super::Library;
use super::metadata_cache::{self, LibrarySkillMetadata};
use crate::store::origins::{self, Origin};

#[derive(Default)]
pub(crate) struct LibraryState {
    /// The latest snapshot. It stays locked during a refresh, so that concurrent callers share the result.
    latest: Mutex<Option<Arc<LibrarySnapshot>>>,
    dirty: Mutex<DirtySet>,
    is_watcher_active: AtomicBool,
}

/// The skills that may have changed since the latest snapshot.
#[derive(Default)]
struct DirtySet {
    is_all_dirty: bool,
    skills: HashSet<String>,
}

type Origins = Arc<HashMap<String, Origin>>;

pub struct LibrarySnapshot {
    /// The metadata of each skill, sorted by name.
    pub records: Vec<Arc<LibrarySkillMetadata>>,
    pub origins: Origins,
    /// Indices into `records`, by location key and by `SKILL.md` digest.
    indices: OnceLock<HashMap<String, usize>>,
}

impl LibraryState {
    /// If `is_active`, cached metadata is reused until it is invalidated; otherwise every read stats the files.
    pub fn set_watcher_active(&self, is_active: bool) {
        self.is_watcher_active.store(is_active, Ordering::SeqCst);
    }

    pub fn invalidate_all(&self) {
        self.dirty.lock().is_all_dirty = true;
    }

    /// Invalidates the skill that contains `path`, which is relative to the library. An empty path invalidates all.
    pub fn invalidate_skill(&self, path: &Path) {
        match path.iter().next() {
            Some(name) => drop(self.dirty.lock().skills.insert(name.to_string_lossy().into_owned())),
            None => self.invalidate_all(),
        }
    }
}

impl Library {
    /// Invalidates every cached skill, and publishes `topics`.
    pub(super) fn publish_change(&self, topics: &[Topic]) {
        self.state.invalidate_all();
        self.events.publish_topics(topics);
    }

    /// Invalidates the cached skills `names`, and publishes `topics`.
    pub(super) fn publish_skill_change<'a>(&self, names: impl IntoIterator<Item = &'a str>, topics: &[Topic]) {
        names.into_iter().for_each(|name| self.state.invalidate_skill(Path::new(name)));
        self.events.publish_topics(topics);
    }

    pub(crate) fn load_snapshot(&self) -> Result<Arc<LibrarySnapshot>> {
        debug_assert!(
            rayon::current_thread_index().is_none(),
            "a Rayon worker must not wait for the snapshot lock, because its holder needs the pool"
        );
        let mut latest = self.state.latest.lock();
        let DirtySet { is_all_dirty, skills } = std::mem::take(&mut *self.state.dirty.lock());
        let is_all_dirty = is_all_dirty || !self.state.is_watcher_active.load(Ordering::SeqCst);
        let reusable = latest.as_ref().filter(|_| !is_all_dirty);
        if let Some(snapshot) = reusable.filter(|_| skills.is_empty()) {
            return Ok(Arc::clone(snapshot));
        }
        let previous = latest.as_ref().map(|latest| &latest.records[..]);
        let (records, origins) = rayon::join(
            || metadata_cache::refresh_metadata(&self.home, previous, |name| is_all_dirty || skills.contains(name)),
            || match reusable {
                Some(latest) => self.refresh_origins(&latest.origins, &skills),
                None => self.database.with_connection(origins::load_origins).map(|mut origins| {
                    self.backfill_executables(&mut origins);
                    Arc::new(origins)
                }),
            },
        );
        let snapshot =
            records.and_then(|records| Ok(LibrarySnapshot { records, origins: origins?, indices: OnceLock::new() }));
        let snapshot = snapshot.inspect_err(|_| self.state.invalidate_all())?;
        Ok(Arc::clone(latest.insert(Arc::new(snapshot))))
    }

    fn refresh_origins(&self, previous: &Origins, skills: &HashSet<String>) -> Result<Origins> {
        let names: Vec<_> = skills.iter().map(String::as_str).collect();
        let mut stored = self.database.with_connection(|sql| origins::find_by_names(sql, &names))?;
        self.backfill_executables(&mut stored);
        let mut refreshed = Arc::clone(previous);
        if skills.iter().any(|name| stored.get(name) != previous.get(name)) {
            let origins = Arc::make_mut(&mut refreshed);
            origins.retain(|name, _| !skills.contains(name));
            origins.extend(stored);
        }
        Ok(refreshed)
    }
}

impl LibrarySnapshot {
    /// Yields the origins of the skills whose files differ from their merge base.
    pub fn iter_edited_origins(&self) -> impl Iterator<Item = &Origin> {
        self.records
            .iter()
            .filter_map(|metadata| self.origins.get(&metadata.name).filter(|origin| !origin.matches_metadata(metadata)))
    }

    /// Returns the local name of the skill that was installed from `link` and `path`, or whose `SKILL.md` has `digest`.
    pub fn find_local_name(&self, link: &str, path: &str, digest: &str) -> Option<&str> {
        let indices = self.indices.get_or_init(|| {
            let keys = self.records.iter().enumerate().flat_map(|(index, metadata)| {
                let location =
                    self.origins.get(&metadata.name).map(|origin| make_location_key(&origin.link, &origin.path));
                location.into_iter().chain([metadata.digest.clone()]).map(move |key| (key, index))
            });
            keys.collect()
        });
        let index = indices.get(&make_location_key(link, path)).or_else(|| indices.get(digest))?;
        Some(&self.records[*index].name)
    }
}
