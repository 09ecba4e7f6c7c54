//! A bare, shallow, blobless clone of a remote repository in `cache/`.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use fs_err as fs;
use kitbag_domain::source_spec::{GitLocation, RemoteUrl, is_commit_id};
use kitbag_domain::text::compute_sha256_hex;
use kitbag_platform::files::{FileLock, ignore_not_found};
use kitbag_platform::home::Home;
use kitbag_platform::network::is_loopback;
use kitbag_platform::runtime::POLL_INTERVAL;
use kitbag_platform::tasks::Task;
use kitbag_platform::{Error, Result};

use super::command::{Git, GitResult};
use super::credentials::Authentication;
use super::objects::ObjectDatabase;
use super::stderr::{GitErrorKind, classify_git_error, create_missing_ref_error};
use crate::SourceResolver;
use crate::cache::{get_clone_lock_name, get_clone_path, record_use};
use crate::retry::{RetryError, retry_with_backoff};

const FULL_HISTORY_ARGUMENTS: [&str; 3] = ["origin", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];
const SHALLOW_OPTION: &str = "--depth=1";
const MAX_DEPTH: &str = "--depth=2147483647";
const BLOBLESS_OPTION: &str = "--filter=blob:none";

pub struct CachedClone {
    git: Arc<Git>,
    home: Home,
    pub directory: PathBuf,
    remote_url: RemoteUrl,
    /// The error for any attempt to contact the remote in offline mode. Cached objects stay readable.
    offline_error: Option<Error>,
    is_offline: bool,
    is_loopback: bool,
}

impl CachedClone {
    pub fn new(resolver: &SourceResolver, git: Arc<Git>, remote_url: &RemoteUrl) -> Result<Self> {
        let host = git.resolve_host(remote_url);
        let host = host.as_deref();
        let directory = get_clone_path(&resolver.home, remote_url);
        record_use(&directory);
        Ok(Self {
            git,
            home: Home::clone(&resolver.home),
            directory,
            remote_url: remote_url.clone(),
            offline_error: host.and_then(|host| resolver.network.check_host_allowed(host).err()),
            is_offline: resolver.network.is_offline()?,
            is_loopback: host.is_some_and(is_loopback),
        })
    }

    /// Resolves an ambiguous `REF/PATH` in `repository` against the remote's branches and tags.
    pub fn resolve_ref(&self, repository: &GitLocation, task: &Task) -> Result<GitLocation> {
        let mut candidates = repository.list_ref_candidates();
        let mut index = 0;
        if candidates.len() > 1 {
            let _lock = self.acquire_lock(task)?;
            let refs = retry_with_backoff(task, || {
                let result = self.run_remote_command(&["ls-remote", "--heads", "--tags", "--", "origin"], b"", task)?;
                result.map_err(|stderr| self.classify_error(&stderr, "HEAD"))
            })?;
            let refs = String::from_utf8_lossy(&refs);
            let ref_exists = |name: &str| refs.lines().any(|line| line.splitn(3, '/').nth(2) == Some(name));
            let match_index =
                candidates.iter().rposition(|candidate| candidate.reference.as_deref().is_some_and(ref_exists));
            index = match_index.unwrap_or(0);
        }
        Ok(candidates.swap_remove(index))
    }

    /// Fetches the commit and trees of `reference`, without blobs, and returns the commit id.
    pub fn fetch_commit(&self, reference: &str, objects: &ObjectDatabase, task: &Task) -> Result<String> {
        let _lock = self.acquire_lock(task)?;
        let local_ref = format!("refs/kitbag/{}", &compute_sha256_hex(reference)[..16]);
        let refspec = format!("+{reference}:{local_ref}");
        // A credential in the URL is not stored, so blobs are fetched now, while it is available.
        let filter = if self.remote_url.has_credential() { "--no-filter" } else { BLOBLESS_OPTION };
        let revision = retry_with_backoff(task, || {
            let run_fetch = |options: &[&str], targets: &[&str]| self.run_fetch(options, targets, b"", task);
            let mut result = run_fetch(&[SHALLOW_OPTION, filter], &["origin", &refspec])?;
            let mut revision = local_ref.as_str();
            match result.as_ref().map_err(|stderr| GitErrorKind::from_stderr(stderr)) {
                Err(GitErrorKind::ShallowUnsupported) => result = run_fetch(&[], &["origin", &refspec])?,
                Err(GitErrorKind::Corrupt) => {
                    fs::remove_dir_all(&self.directory)?;
                    self.init_repository(task)?;
                    result = run_fetch(&[SHALLOW_OPTION, filter], &["origin", &refspec])?;
                }
                // An abbreviated commit id, or a server that serves only branch tips, requires the full history.
                Err(GitErrorKind::RefNotFound | GitErrorKind::ObjectNotFound) if is_commit_id(reference) => {
                    (result, revision) = (run_fetch(&[MAX_DEPTH, filter], &FULL_HISTORY_ARGUMENTS)?, reference);
                }
                _ => {}
            }
            result.map(|_| revision).map_err(|stderr| self.classify_error(&stderr, reference))
        })?;
        objects.resolve_commit(revision, task)?.ok_or_else(|| create_missing_ref_error(&self.remote_url, reference))
    }

    /// Fetches the blobs `ids` of `commit` in one request.
    pub fn fetch_blobs(&self, commit: &str, ids: &[String], task: &Task) -> Result<()> {
        let _lock = self.acquire_lock(task)?;
        task.start_step(format!("Fetching files from {}", self.remote_url.get_host()), 0);
        let input = ids.join("\n") + "\n";
        retry_with_backoff(task, || -> std::result::Result<_, RetryError> {
            let mut result = self.run_fetch(&[BLOBLESS_OPTION, "--stdin"], &["origin"], input.as_bytes(), task)?;
            // Some servers support filtering but reject requests for individual blobs.
            if result.as_ref().is_err_and(|stderr| GitErrorKind::from_stderr(stderr) == GitErrorKind::ObjectNotFound) {
                result =
                    self.run_fetch(&[SHALLOW_OPTION, "--no-filter", "--refetch"], &["origin", commit], b"", task)?;
            }
            result.map(drop).map_err(|stderr| self.classify_error(&stderr, commit))
        })
    }

    fn classify_error(&self, stderr: &str, reference: &str) -> RetryError {
        classify_git_error(stderr, &self.remote_url, reference, self.git.idle_timeout)
    }

    fn run_fetch(&self, options: &[&str], targets: &[&str], input: &[u8], task: &Task) -> Result<GitResult> {
        // Disables negotiation, because the server would assume that a client with the commit also has its blobs.
        let negotiation: &[&str] = if input.is_empty() { &[] } else { &["-c", "fetch.negotiationAlgorithm=noop"] };
        let fetch = ["fetch", "--progress", "--no-tags", "--no-prune", "--recurse-submodules=no"];
        self.run_remote_command(&[negotiation, &fetch, options, &["--"], targets].concat(), input, task)
    }

    fn run_remote_command(&self, arguments: &[&str], input: &[u8], task: &Task) -> Result<GitResult> {
        let run_authenticated = |authentication: Authentication| {
            let mut command = self.create_command();
            authentication.configure_command(&mut command);
            self.git.run_command(command.args(arguments), input, task)
        };
        let (primary, fallback) = Authentication::select_methods(&self.remote_url);
        match (run_authenticated(primary)?, fallback) {
            (Err(stderr), Some(fallback)) if GitErrorKind::from_stderr(&stderr) == GitErrorKind::Unauthorized => {
                run_authenticated(fallback)
            }
            (result, _) => Ok(result),
        }
    }

    /// Passes the remote URL as an option instead of storing it, so that no other git command can contact the remote.
    fn create_command(&self) -> Command {
        let mut command = self.git.create_remote_command(&self.directory);
        let url = format!("remote.origin.url={}", self.remote_url);
        let partial_clone_settings = ["remote.origin.promisor=true", "remote.origin.partialCloneFilter=blob:none"];
        let maintenance_settings =
            ["gc.auto=0", "maintenance.auto=false", "fetch.writeCommitGraph=false", "fetch.unpackLimit=1"];
        let settings = [url.as_str()].into_iter().chain(partial_clone_settings).chain(maintenance_settings);
        let settings = settings.chain(self.is_offline.then_some("http.followRedirects=false"));
        for setting in settings.chain(self.is_loopback.then_some("http.proxy=")) {
            command.args(["-c", setting]);
        }
        command
    }

    /// Checks offline mode, locks the clone and creates it if necessary. Call it before every remote operation.
    fn acquire_lock(&self, task: &Task) -> Result<FileLock> {
        self.offline_error.clone().map_or(Ok(()), Err)?;
        let name = get_clone_lock_name(&self.directory);
        let lock = loop {
            if let Some(lock) = FileLock::try_acquire(&self.home, &name)? {
                break lock;
            }
            task.sleep_cancellable(POLL_INTERVAL)?;
        };
        if self.directory.join("objects").is_dir() && self.directory.join("HEAD").is_file() {
            self.remove_stale_locks()?;
        } else {
            self.init_repository(task)?;
        }
        Ok(lock)
    }

    fn init_repository(&self, task: &Task) -> Result<()> {
        ignore_not_found(fs::remove_dir_all(&self.directory))?;
        fs::create_dir_all(&self.directory)?;
        let init = ["init", "--quiet", "--bare", "--template="];
        let result = self.git.run_command(self.git.create_command(&self.directory).args(init), b"", task)?;
        retry_with_backoff(task, || result.clone().map(drop).map_err(|stderr| self.classify_error(&stderr, "HEAD")))
    }

    /// Removes the lock and temporary files of a killed git process, which would block the next one.
    fn remove_stale_locks(&self) -> Result<()> {
        for entry in walkdir::WalkDir::new(&self.directory).into_iter().flatten() {
            let name = entry.file_name().to_string_lossy();
            if entry.file_type().is_file() && (name.ends_with(".lock") || name.starts_with("tmp_")) {
                ignore_not_found(fs::remove_file(entry.path()))?;
            }
        }
        Ok(())
    }
}
