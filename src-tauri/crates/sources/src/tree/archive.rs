//! Unpacks zip and tar archives in memory, so that an invalid archive is rejected before any write.

use std::io::{BufRead, Read, Seek};

use flate2::bufread::MultiGzDecoder;
use kitbag_domain::limits::ARCHIVE_BYTES;
use kitbag_domain::skill::is_skill_file;
use kitbag_domain::skill_directory::{
    DEFAULT_FILE_MODE, FileKind, SkillDirectoryError, SkillFile, SymlinkMap, check_path,
};
use kitbag_platform::tasks::Task;
use kitbag_platform::{Error, ErrorCode, Result};
use tar::EntryType;

/// The size added per entry, so that an archive with many empty files also exceeds the size limit.
const ENTRY_OVERHEAD_BYTES: u64 = 1024;
const FILE_TYPE_BITS: u32 = 0o170_000;
const SYMLINK_TYPE: u32 = 0o120_000;

#[derive(Default)]
pub struct Archive {
    pub files: Vec<SkillFile>,
    /// The single top-level directory, which is stripped from the paths in `files`.
    pub top_directory: Option<String>,
    /// The commit id that `git archive` stores in the global pax header.
    pub commit: Option<String>,
    size: u64,
}

enum ArchiveFormat {
    Zip,
    Gzip,
    Tar,
}

impl ArchiveFormat {
    fn detect_format(header: &[u8]) -> Option<Self> {
        match header {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Self::Zip),
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            _ => (header.get(257..262) == Some(b"ustar")).then_some(Self::Tar),
        }
    }
}

impl Archive {
    pub fn has_archive_signature(header: &[u8]) -> bool {
        ArchiveFormat::detect_format(header).is_some()
    }

    pub fn unpack_stream(mut input: impl BufRead + Seek, task: &Task) -> Result<Self> {
        task.start_step("Unpacking", 0);
        let mut archive = Self::default();
        match ArchiveFormat::detect_format(input.fill_buf()?) {
            Some(ArchiveFormat::Zip) => archive.read_zip(input, task)?,
            Some(ArchiveFormat::Gzip) => archive.read_tar(MultiGzDecoder::new(input), task)?,
            Some(ArchiveFormat::Tar) => archive.read_tar(input, task)?,
            None => return Err(Error::invalid("Cannot unpack the file: it is not a zip or tar archive")),
        }
        archive.normalize_entries()?;
        Ok(archive)
    }

    /// Returns the top-level directory name for a single skill, and `stem` otherwise.
    pub fn derive_label(&self, stem: &str) -> String {
        let is_single_skill = self.files.iter().any(|file| is_skill_file(&file.path));
        self.top_directory.as_deref().filter(|_| is_single_skill).unwrap_or(stem).to_owned()
    }

    fn read_zip(&mut self, input: impl Read + Seek, task: &Task) -> Result<()> {
        let mut zip = zip::ZipArchive::new(input).map_err(create_read_error)?;
        ARCHIVE_BYTES.check_amount(zip.decompressed_size().unwrap_or(0))?;
        for index in 0..zip.len() {
            task.advance_progress(0)?;
            let entry = zip.by_index(index).map_err(create_read_error)?;
            // Some Windows programs write backslash separators.
            let path = entry.name().map_err(create_read_error)?.replace('\\', "/");
            let kind = match entry.unix_mode() {
                _ if path.ends_with('/') => FileKind::EmptyDirectory,
                Some(mode) if mode & FILE_TYPE_BITS == SYMLINK_TYPE => FileKind::Symlink,
                mode => derive_file_kind(mode.unwrap_or(DEFAULT_FILE_MODE)),
            };
            self.add_entry(&path, kind, entry.size(), entry)?;
        }
        Ok(())
    }

    fn read_tar(&mut self, input: impl Read, task: &Task) -> Result<()> {
        let mut tar = tar::Archive::new(input.take(ARCHIVE_BYTES.max * 2));
        for entry in tar.entries().map_err(create_read_error)? {
            task.advance_progress(0)?;
            let mut entry = entry.map_err(create_read_error)?;
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let target = entry.link_name_bytes().unwrap_or_default().into_owned();
            let kind = derive_file_kind(entry.header().mode().unwrap_or(DEFAULT_FILE_MODE));
            match entry.header().entry_type() {
                EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                    self.add_entry(&path, kind, entry.size(), entry)?;
                }
                EntryType::Directory => self.add_entry(&path, FileKind::EmptyDirectory, 0, std::io::empty())?,
                EntryType::Symlink => {
                    self.add_entry(&path, FileKind::Symlink, target.len() as u64, target.as_slice())?;
                }
                EntryType::Link => {
                    let target = normalize_path(&String::from_utf8_lossy(&target));
                    let original = self.files.iter().rfind(|file| file.path == target).cloned();
                    let original = original.ok_or_else(|| SkillDirectoryError::UnsafeSymlink(path.clone()))?;
                    self.add_entry(&path, original.kind, original.bytes.len() as u64, original.bytes.as_slice())?;
                }
                EntryType::XGlobalHeader => {
                    let mut extensions =
                        entry.pax_extensions().map_err(create_read_error)?.into_iter().flatten().flatten();
                    let comment = extensions.find(|extension| extension.key() == Ok("comment"));
                    self.commit = comment.and_then(|extension| extension.value().ok()).map(str::to_owned);
                }
                _ => {
                    return Err(Error::new(ErrorCode::UnsafePath, format!("{path} is a device or a pipe, not a file")));
                }
            }
        }
        // Reads to EOF to verify the gzip checksum, which follows the last entry.
        std::io::copy(&mut tar.into_inner(), &mut std::io::sink()).map(drop).map_err(create_read_error)
    }

    fn add_entry(&mut self, name: &str, kind: FileKind, size: u64, content: impl Read) -> Result<()> {
        self.size = self.size.saturating_add(size).saturating_add(ENTRY_OVERHEAD_BYTES);
        ARCHIVE_BYTES.check_amount(self.size)?;
        let path = normalize_path(name);
        let has_drive = matches!(path.as_bytes(), [drive, b':', ..] if drive.is_ascii_alphabetic());
        if name.starts_with('/') || has_drive || path.split('/').any(|component| component == "..") {
            return Err(SkillDirectoryError::UnsafePath(name.to_owned()).into());
        }
        // Skips git and macOS metadata.
        let is_metadata =
            |component: &str| matches!(component, ".git" | "__MACOSX" | ".DS_Store") || component.starts_with("._");
        if path.is_empty() || path.split('/').any(is_metadata) {
            return Ok(());
        }
        check_path(&path)?;
        let mut bytes = Vec::new();
        content.take(size + 1).read_to_end(&mut bytes).map_err(create_read_error)?;
        if bytes.len() as u64 != size {
            return Err(create_read_error(format!("{path} does not have its declared size of {size} bytes")));
        }
        self.files.push(SkillFile { path, kind, bytes });
        Ok(())
    }

    /// Deduplicates paths (last entry wins), drops non-empty directory entries, strips `top_directory` and checks
    /// symlinks.
    fn normalize_entries(&mut self) -> Result<()> {
        self.files.reverse();
        self.files.sort_by(|left, right| left.path.split('/').cmp(right.path.split('/')));
        self.files.dedup_by(|duplicate, retained| duplicate.path == retained.path);
        let mut files: Vec<SkillFile> = Vec::with_capacity(self.files.len());
        for file in self.files.drain(..) {
            let is_ancestor = |ancestor: &mut SkillFile| {
                file.path.strip_prefix(&ancestor.path).is_some_and(|rest| rest.starts_with('/'))
            };
            match files.pop_if(is_ancestor) {
                Some(ancestor) if ancestor.kind == FileKind::Symlink => {
                    return Err(SkillDirectoryError::UnsafeSymlink(ancestor.path).into());
                }
                Some(ancestor) if ancestor.kind != FileKind::EmptyDirectory => {
                    return Err(SkillDirectoryError::UnsafePath(file.path).into());
                }
                _ => files.push(file),
            }
        }
        let get_top_directory = |file: &SkillFile| file.path.split_once('/').map(|(name, _)| name.to_owned());
        self.top_directory = files
            .first()
            .and_then(get_top_directory)
            .filter(|first| files.last().and_then(get_top_directory).as_ref() == Some(first));
        if let Some(top_directory) = &self.top_directory {
            files.iter_mut().for_each(|file| file.path.replace_range(..=top_directory.len(), ""));
        }
        // A git archive can contain external symlinks outside its skills. Those in a skill are checked when it is read.
        let symlink_map = SymlinkMap::from_files(&files);
        let is_external_symlink =
            |file: &&SkillFile| file.kind == FileKind::Symlink && symlink_map.resolve_path(&file.path).is_none();
        if let Some(symlink) = files.iter().find(is_external_symlink).filter(|_| self.commit.is_none()) {
            return Err(SkillDirectoryError::UnsafeSymlink(symlink.path.clone()).into());
        }
        self.files = files;
        Ok(())
    }
}

fn normalize_path(path: &str) -> String {
    path.split('/').filter(|component| !matches!(*component, "" | ".")).collect::<Vec<_>>().join("/")
}

fn derive_file_kind(mode: u32) -> FileKind {
    FileKind::File { mode: if mode & 0o111 == 0 { DEFAULT_FILE_MODE } else { 0o755 } }
}

fn create_read_error(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("The archive cannot be read: {cause}"))
}
