//! HTTP sources: files, indexes, and GitHub archives as a fallback when git is not installed.

mod download;
mod index;
mod registry;

use std::io::Cursor;

use kitbag_domain::limits::ARCHIVE_BYTES;
use kitbag_domain::skill::{SKILL_FILE, is_skill_file};
use kitbag_domain::skill_directory::{SkillFile, split_path};
use kitbag_domain::source_spec::marketplace::MARKETPLACE_FILE;
use kitbag_domain::source_spec::well_known::list_index_urls;
use kitbag_domain::source_spec::{
    GitLocation, RemoteUrl, has_source_extension, is_commit_id, is_markdown, strip_archive_extension,
};
use kitbag_domain::text::{compute_sha256_hex, decode_text};
use kitbag_platform::environment::Environment;
use kitbag_platform::files::{read_cache, write_cache};
use kitbag_platform::tasks::Task;
use kitbag_platform::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

pub use self::download::Downloader;
pub use self::registry::{RegistrySearchRequest, RegistrySkill};
use super::ResolvedSource;
use super::cache::{get_download_path, record_use};
use super::git::Git;
use super::tree::{Archive, MemoryTree, SkippedEntry};
use crate::SourceResolver;

/// The unpacked content of a download, cached by revision.
#[derive(Default, Serialize, Deserialize)]
struct DownloadSnapshot {
    revision: String,
    label: String,
    files: Vec<SkillFile>,
    skipped: Vec<SkippedEntry>,
    #[serde(skip)]
    unreadable: Vec<(String, Error)>,
}

impl DownloadSnapshot {
    fn into_source(self, url: &Url) -> ResolvedSource {
        let mut tree = MemoryTree::from_files(self.files);
        (tree.skipped, tree.unreadable) = (self.skipped, self.unreadable);
        let link = RemoteUrl::from_url(url).to_string();
        ResolvedSource { source_spec: link, label: self.label, revision: Some(self.revision), tree: Box::new(tree) }
    }
}

impl SourceResolver {
    pub(super) fn open_url(
        &self,
        remote_url: &RemoteUrl,
        revision: Option<&str>,
        task: &Task,
    ) -> Result<ResolvedSource> {
        let url = remote_url.to_url().ok_or_else(|| Error::invalid(format!("{remote_url} is not a valid URL")))?;
        if let Some(snapshot) = self.load_cached_snapshot(&remote_url.to_string(), revision) {
            return Ok(snapshot.into_source(&url));
        }
        let is_file = has_source_extension(url.path());
        let mut authorization_error = None;
        if let Some(git) = self.find_git().filter(|_| !is_file && revision.is_none_or(|revision| revision.len() < 64)) {
            match self.open_repository(git, &GitLocation::new(remote_url.clone()), None, revision, task) {
                Err(error) if is_unavailable(&error) => {
                    authorization_error = Some(error).filter(|error| error.code == ErrorCode::Unauthorized);
                }
                result => return result,
            }
        }
        task.start_step(format!("Downloading from {}", remote_url.get_host()), 0);
        let downloader = Downloader::new(self, &url, task)?;
        for index in list_index_urls(&url).iter().filter(|_| !is_file) {
            match downloader.download_bytes(index, ARCHIVE_BYTES) {
                Ok(bytes) if parse_json_or_null(&bytes)["skills"].is_array() => {
                    return downloader.open_download(index, bytes, revision);
                }
                Err(error) if !is_unavailable(&error) => return Err(error),
                _ => {}
            }
        }
        let result = downloader
            .download_bytes(&url, ARCHIVE_BYTES)
            .and_then(|bytes| downloader.open_download(&url, bytes, revision));
        result.map_err(|error| authorization_error.filter(|_| error.code == ErrorCode::NotFound).unwrap_or(error))
    }

    pub(super) fn open_without_git(
        &self,
        repository: &GitLocation,
        revision: Option<&str>,
        task: &Task,
    ) -> Result<ResolvedSource> {
        let name = repository.get_github_slug().ok_or_else(Git::create_missing_error)?;
        let cache_key = repository.url.to_string();
        let open_snapshot = |candidate, snapshot: DownloadSnapshot| {
            ResolvedSource::from_repository(candidate, snapshot.revision, MemoryTree::from_files(snapshot.files), task)
        };
        let base_url = get_service_url(&self.environment, "KITBAG_GITHUB_ARCHIVES", "https://codeload.github.com")?;
        for candidate in repository.list_ref_candidates() {
            if let Some(snapshot) = self.load_cached_snapshot(&cache_key, revision) {
                return open_snapshot(candidate, snapshot);
            }
            task.start_step(format!("Downloading {name}"), 0);
            let mut url = base_url.clone();
            url.set_path(&format!("{name}/tar.gz/{}", revision.or(candidate.reference.as_deref()).unwrap_or("HEAD")));
            let bytes = match Downloader::new(self, &base_url, task)?.download_bytes(&url, ARCHIVE_BYTES) {
                Err(error) if error.code == ErrorCode::NotFound => continue,
                result => result?,
            };
            let Archive { files, commit, .. } = Archive::unpack_stream(Cursor::new(bytes), task)?;
            let commit = commit.filter(|commit| is_commit_id(commit));
            let revision =
                commit.ok_or_else(|| Error::invalid(format!("The archive of {name} contains no commit id")))?;
            let snapshot = DownloadSnapshot { revision, files, ..DownloadSnapshot::default() };
            write_cache(&get_download_path(&self.home, &cache_key, &snapshot.revision), &snapshot)?;
            return open_snapshot(candidate, snapshot);
        }
        Err(Error::not_found(format!("{repository} was not found"))
            .with_hint("A private repository needs git: install it."))
    }

    fn load_cached_snapshot(&self, source_spec: &str, revision: Option<&str>) -> Option<DownloadSnapshot> {
        let file = get_download_path(&self.home, source_spec, revision?);
        record_use(&file);
        read_cache(&file)
    }
}

impl Downloader<'_> {
    fn open_download(&self, url: &Url, bytes: Vec<u8>, revision: Option<&str>) -> Result<ResolvedSource> {
        let source_spec = RemoteUrl::from_url(url).to_string();
        let snapshot = self.detect_and_unpack(url, bytes)?;
        if revision.is_some_and(|revision| revision != snapshot.revision) {
            let message = format!("The content of {source_spec} does not have the digest that was recorded for it");
            return Err(
                Error::new(ErrorCode::HashMismatch, message).with_hint("If it is a source, sync it and try again.")
            );
        }
        write_cache(&get_download_path(&self.resolver.home, &source_spec, &snapshot.revision), &snapshot)?;
        Ok(snapshot.into_source(url))
    }

    /// Detects the format from `bytes`, because `url` can lack a file extension.
    fn detect_and_unpack(&self, url: &Url, bytes: Vec<u8>) -> Result<DownloadSnapshot> {
        let host = url.host_str().unwrap_or_default();
        let (parent, name) = split_path(url.path().trim_matches('/'));
        let stem = if is_skill_file(name) { split_path(parent).1 } else { name.trim_end_matches(".md") };
        let stem = strip_archive_extension(stem).unwrap_or(if stem.is_empty() { host } else { stem });
        let snapshot = DownloadSnapshot {
            revision: compute_sha256_hex(&bytes),
            label: stem.to_owned(),
            ..DownloadSnapshot::default()
        };
        if Archive::has_archive_signature(&bytes) || strip_archive_extension(name).is_some() {
            let archive =
                Archive::unpack_stream(Cursor::new(bytes), self.task).map_err(|error| error.with_context(name))?;
            return Ok(DownloadSnapshot { label: archive.derive_label(stem), files: archive.files, ..snapshot });
        }
        let (text, json) = (decode_text(&bytes).0, parse_json_or_null(&bytes));
        let is_html = ["<!doctype", "<html"].iter().any(|tag| text.trim_start().to_lowercase().starts_with(tag));
        if json["skills"].is_array() {
            self.download_index(&json, url)
        } else if json["plugins"].is_array() {
            Ok(DownloadSnapshot {
                label: host.to_owned(),
                files: vec![SkillFile::new_regular(MARKETPLACE_FILE, bytes)],
                ..snapshot
            })
        } else if text.trim_start().starts_with("---") || (is_markdown(name) && !is_html) {
            Ok(DownloadSnapshot { files: vec![SkillFile::new_regular(SKILL_FILE, bytes)], ..snapshot })
        } else {
            Err(Error::not_found(format!(
                "There is no repository, archive, index or skill at {}",
                RemoteUrl::from_url(url)
            )))
        }
    }
}

/// Returns whether `error` means that the server responded but does not provide the resource.
fn is_unavailable(error: &Error) -> bool {
    matches!(error.code, ErrorCode::NotFound | ErrorCode::Unauthorized | ErrorCode::Git | ErrorCode::Invalid)
}

fn parse_json_or_null(bytes: &[u8]) -> Value {
    serde_json::from_str(&decode_text(bytes).0).unwrap_or_default()
}

/// Returns the URL in the environment variable `variable`, or `default_url` if it is unset.
fn get_service_url(environment: &Environment, variable: &str, default_url: &str) -> Result<Url> {
    let url = environment.get_variable(variable).unwrap_or_else(|| default_url.to_owned());
    Url::parse(&url).map_err(|_| Error::invalid(format!("The value of {variable} is not a valid URL")))
}
