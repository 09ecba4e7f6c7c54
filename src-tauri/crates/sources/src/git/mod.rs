//! Reads repositories with the user's git executable and credentials.

mod clone;
mod command;
mod credentials;
mod objects;
mod stderr;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use kitbag_domain::source_spec::{GitLocation, is_commit_id, is_full_commit_id};
use kitbag_platform::tasks::Task;
use kitbag_platform::{Error, Result};

use self::clone::CachedClone;
pub use self::command::{Git, GitCache};
use self::objects::ObjectDatabase;
use self::stderr::create_missing_ref_error;
use super::ResolvedSource;
use super::tree::{ContentStore, IndexedTree};
use crate::SourceResolver;

/// The blobs of one commit.
struct CommitBlobs {
    objects: ObjectDatabase,
    commit: String,
    /// The cached clone, or `None` for a local repository, which is read in place.
    clone: Option<CachedClone>,
}

impl ContentStore for CommitBlobs {
    type Content = String;

    fn read_content(&self, id: &String, max_bytes: u64) -> Result<Vec<u8>> {
        self.objects.read_blob(id, max_bytes)
    }

    fn prefetch_contents(&self, mut ids: Vec<&String>, task: &Task) -> Result<()> {
        let Some(clone) = self.clone.as_ref().filter(|_| !ids.is_empty()) else { return Ok(()) };
        ids.sort_unstable();
        ids.dedup();
        let missing_ids = self.objects.list_missing_blobs(&ids, task)?;
        if missing_ids.is_empty() { Ok(()) } else { clone.fetch_blobs(&self.commit, &missing_ids, task) }
    }
}

/// Returns the git directory of the bare or non-bare repository at `root`.
pub(super) fn find_git_directory(root: &Path) -> Option<PathBuf> {
    Some(root.join(".git"))
        .filter(|dot_git| dot_git.exists())
        .or_else(|| is_bare_repository(root).then(|| root.to_owned()))
}

pub(super) fn is_bare_repository(directory: &Path) -> bool {
    directory.join("HEAD").is_file() && directory.join("objects").is_dir() && directory.join("refs").is_dir()
}

impl SourceResolver {
    /// Opens `repository` at `revision`. `local_directory` is the git directory if the repository is local.
    pub(super) fn open_repository(
        &self,
        git: Arc<Git>,
        repository: &GitLocation,
        local_directory: Option<PathBuf>,
        revision: Option<&str>,
        task: &Task,
    ) -> Result<ResolvedSource> {
        if let Some(revision) = revision.filter(|revision| !is_commit_id(revision)) {
            return Err(Error::invalid(format!("The revision {revision} is not a commit id")));
        }
        task.start_step(format!("Fetching {}", repository.format_label()), 0);
        let remote_url = &repository.url;
        let (directory, clone, repository) = match local_directory {
            Some(directory) => (directory, None, repository.clone()),
            None => {
                let clone = CachedClone::new(self, Arc::clone(&git), remote_url)?;
                let resolved = clone.resolve_ref(repository, task)?;
                (clone.directory.clone(), Some(clone), resolved)
            }
        };
        let objects = ObjectDatabase::new(git, directory);
        let reference = revision.or(repository.reference.as_deref()).unwrap_or("HEAD");
        let is_pinned = revision.is_some() || is_full_commit_id(reference);
        let list_commit = |commit: Option<String>| -> Result<_> {
            let Some(commit) = commit else { return Ok(None) };
            Ok(objects.list_files(&commit, task)?.map(|files| (commit, files)))
        };
        let mut listing =
            if is_pinned || clone.is_none() { list_commit(objects.resolve_commit(reference, task)?)? } else { None };
        if let (None, Some(clone)) = (&listing, &clone) {
            listing = list_commit(Some(clone.fetch_commit(reference, &objects, task)?))?;
        }
        let (commit, files) = listing.ok_or_else(|| create_missing_ref_error(remote_url, reference))?;
        let tree = IndexedTree::new(files, CommitBlobs { objects, commit: commit.clone(), clone }, task)?;
        ResolvedSource::from_repository(repository, commit, tree, task)
    }
}
