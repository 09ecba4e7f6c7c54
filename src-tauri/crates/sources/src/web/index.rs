//! Downloads the skills of a `.well-known` index and verifies their digests.

use std::io::Cursor;

use kitbag_domain::limits::{ARCHIVE_BYTES, SKILL_BYTES};
use kitbag_domain::skill_directory::{SkillDirectory, SkillFile, join_path};
use kitbag_domain::source_spec::well_known::{RemoteFile, WellKnownEntry, parse_index};
use kitbag_domain::text::compute_sha256_hex;
use kitbag_platform::files::write_unsynced;
use kitbag_platform::{Error, ErrorCode, Result};
use serde_json::Value;
use url::Url;

use super::{DownloadSnapshot, Downloader};
use crate::cache::{get_download_path, record_use};
use crate::retry::map_concurrently;
use crate::tree::{Archive, SkippedEntry};

impl Downloader<'_> {
    /// Skips invalid entries. A network error fails the whole download, so that the previous catalog is retained.
    pub(super) fn download_index(&self, index: &Value, index_url: &Url) -> Result<DownloadSnapshot> {
        let mut snapshot = DownloadSnapshot {
            label: index_url.host_str().unwrap_or_default().to_owned(),
            ..DownloadSnapshot::default()
        };
        let mut entries = Vec::new();
        for WellKnownEntry { name, files: parts } in parse_index(index, index_url).map_err(Error::invalid)? {
            match parts {
                Ok(parts) if entries.iter().all(|(existing, _)| *existing != name) => entries.push((name, parts)),
                other => {
                    snapshot
                        .skipped
                        .push(SkippedEntry { name, reason: other.err().unwrap_or("it is listed twice".into()) });
                }
            }
        }
        self.task.start_step("Downloading skills", entries.len());
        let directories = map_concurrently(&entries, |(_, parts)| {
            match self.task.advance_progress(1).and_then(|()| self.download_skill(parts)) {
                Err(error)
                    if matches!(error.code, ErrorCode::Network | ErrorCode::RateLimited | ErrorCode::Cancelled) =>
                {
                    Err(error)
                }
                result => Ok(result),
            }
        })?;
        let mut contents = String::new();
        for ((name, _), directory) in entries.into_iter().zip(directories) {
            match directory {
                Ok(directory) => {
                    contents += &format!("{name} {}\n", directory.compute_hash());
                    let add_prefix = |file: SkillFile| SkillFile { path: join_path(&name, &file.path), ..file };
                    snapshot.files.extend(directory.into_files().into_iter().map(add_prefix));
                }
                Err(error) => snapshot.unreadable.push((name, error)),
            }
        }
        ARCHIVE_BYTES.check_amount(snapshot.files.iter().map(|file| file.bytes.len()).sum::<usize>())?;
        Ok(DownloadSnapshot { revision: compute_sha256_hex(contents), ..snapshot })
    }

    fn download_skill(&self, parts: &[RemoteFile]) -> Result<SkillDirectory> {
        let (mut files, mut size) = (Vec::new(), 0);
        for part in parts {
            let bytes = self.download_verified(part)?;
            size += bytes.len();
            SKILL_BYTES.check_amount(size)?;
            match &part.path {
                Some(path) => files.push(SkillFile::new_regular(path, bytes)),
                None => files.extend(Archive::unpack_stream(Cursor::new(bytes), self.task)?.files),
            }
        }
        let directory = SkillDirectory::new(files)?;
        directory.find_skill_file().ok_or_else(|| Error::invalid("it has no SKILL.md"))?;
        Ok(directory)
    }

    /// Downloads a file and verifies its digest if it has one. Files with a digest are cached by it.
    fn download_verified(&self, RemoteFile { url, digest: expected, .. }: &RemoteFile) -> Result<Vec<u8>> {
        let Some(expected) = expected else { return self.download_bytes(url, SKILL_BYTES) };
        let file = get_download_path(&self.resolver.home, "sha256", expected);
        record_use(&file);
        if let Some(bytes) = std::fs::read(&file).ok().filter(|bytes| compute_sha256_hex(bytes) == *expected) {
            return Ok(bytes);
        }
        let bytes = self.download_bytes(url, SKILL_BYTES)?;
        if compute_sha256_hex(&bytes) != *expected {
            return Err(Error::new(ErrorCode::HashMismatch, "the download does not match the digest in the index"));
        }
        write_unsynced(&file, &bytes)?;
        Ok(bytes)
    }
}
