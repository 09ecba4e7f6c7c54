//! An in-memory skill directory: the unit that is reviewed, hashed, merged and written.

use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::limits::{DIRECTORY_DEPTH, Limit, SKILL_BYTES, SKILL_FILES};
use crate::skill::{Diagnostic, DiagnosticKind, OVERRIDES_FILE, SKILL_FILE, Skill, is_skill_file};

pub const DEFAULT_FILE_MODE: u32 = 0o644;
const MAX_SYMLINK_HOPS: usize = 40;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkillFile {
    /// The path relative to the skill directory, with `/` separators.
    pub path: String,
    pub kind: FileKind,
    /// The content of a file, or the target of a symlink.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileKind {
    File { mode: u32 },
    Symlink,
    EmptyDirectory,
}

/// A validated file set: it is within the size limits, and no path or symlink escapes its root.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkillDirectory {
    files: Vec<SkillFile>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SkillDirectoryError {
    LimitExceeded(Limit),
    UnsafePath(String),
    UnsafeSymlink(String),
}

impl SkillFile {
    pub fn new_regular(path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path: path.into(), kind: FileKind::File { mode: DEFAULT_FILE_MODE }, bytes: bytes.into() }
    }

    pub fn is_executable(&self) -> bool {
        matches!(self.kind, FileKind::File { mode } if mode & 0o111 != 0)
    }
}

impl SkillDirectory {
    pub fn new(mut files: Vec<SkillFile>) -> Result<Self, SkillDirectoryError> {
        SKILL_FILES.check_amount(files.len())?;
        SKILL_BYTES.check_amount(files.iter().map(|file| file.bytes.len()).sum::<usize>())?;
        files.sort_by(|left, right| left.path.cmp(&right.path));
        let symlinks = SymlinkMap::from_files(&files);
        for (index, file) in files.iter().enumerate() {
            check_path(&file.path)?;
            let is_duplicate = index > 0 && files[index - 1].path == file.path;
            if is_duplicate || symlinks.has_symlink_ancestor(&file.path) {
                return Err(SkillDirectoryError::UnsafePath(file.path.clone()));
            }
            if file.kind == FileKind::Symlink && symlinks.resolve_path(&file.path).is_none() {
                return Err(SkillDirectoryError::UnsafeSymlink(file.path.clone()));
            }
        }
        Ok(Self { files })
    }

    /// Returns the files, sorted by path.
    pub fn files(&self) -> &[SkillFile] {
        &self.files
    }

    pub fn into_files(self) -> Vec<SkillFile> {
        self.files
    }

    pub fn get(&self, path: &str) -> Option<&SkillFile> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|index| &self.files[index])
    }

    /// Returns the content of the file at `path`, following symlinks.
    pub fn read_file(&self, path: &str) -> Option<&[u8]> {
        let is_file = |file: &&SkillFile| matches!(file.kind, FileKind::File { .. });
        let resolve_target = || self.get(&SymlinkMap::from_files(&self.files).resolve_path(path)?).filter(is_file);
        self.get(path).filter(is_file).or_else(resolve_target).map(|file| file.bytes.as_slice())
    }

    /// Returns the path of `SKILL.md`, in the letter case that this directory uses.
    pub fn find_skill_file(&self) -> Option<&str> {
        self.get(SKILL_FILE)
            .or_else(|| self.files.iter().find(|file| is_skill_file(&file.path)))
            .map(|file| file.path.as_str())
    }

    pub fn parse_skill(&self, directory_name: &str) -> Skill {
        match self.find_skill_file().and_then(|path| self.read_file(path)) {
            Some(bytes) => Skill::parse(directory_name, bytes, self.read_file(OVERRIDES_FILE)),
            None => Skill::new_unreadable(
                directory_name,
                Diagnostic::new(DiagnosticKind::Unreadable, 1, "the folder has no SKILL.md"),
            ),
        }
    }

    /// Returns the SHA-256 hash of the paths and contents. It excludes generated files, and modes, which Windows lacks.
    pub fn compute_hash(&self) -> String {
        let mut hasher = Sha256::new();
        for file in
            self.files.iter().filter(|file| file.kind != FileKind::EmptyDirectory && !is_generated_file(&file.path))
        {
            let kind = if file.kind == FileKind::Symlink { "link" } else { "file" };
            hasher.update(format!("{kind} {} {}\0", file.bytes.len(), file.path));
            hasher.update(&file.bytes);
        }
        hex::encode(hasher.finalize())
    }

    /// Returns the sorted paths of the executable files. The list is empty on Windows, which stores no modes.
    pub fn list_executables(&self) -> Vec<String> {
        let executables = self.files.iter().filter(|file| !cfg!(windows) && file.is_executable());
        executables.filter(|file| !is_generated_file(&file.path)).map(|file| file.path.clone()).collect()
    }

    /// Returns a hash of the content and the executable bits. It equals [`Self::compute_hash`] if no file is
    /// executable.
    pub fn compute_hash_with_modes(&self) -> String {
        let (hash, executables) = (self.compute_hash(), self.list_executables());
        if executables.is_empty() {
            hash
        } else {
            crate::text::compute_sha256_hex(format!("{hash}\0{}", executables.join("\0")))
        }
    }
}

/// Returns whether `path` is generated by a file manager or an interpreter.
pub fn is_generated_file(path: &str) -> bool {
    path.split('/').any(|segment| matches!(segment, ".DS_Store" | "Thumbs.db" | "__pycache__"))
}

/// Rejects a relative `path` that could escape its root on any platform.
pub fn check_path(path: &str) -> Result<(), SkillDirectoryError> {
    let is_unsafe = |segment: &str| {
        matches!(segment, "" | "." | "..")
            || segment.eq_ignore_ascii_case(".git")
            || segment.contains(['\\', '\0'])
            || (cfg!(windows) && segment.contains(':'))
    };
    if path.split('/').any(is_unsafe) {
        return Err(SkillDirectoryError::UnsafePath(path.to_owned()));
    }
    Ok(DIRECTORY_DEPTH.check_amount(path.matches('/').count())?)
}

/// Splits the relative `path` into its parent directory and file name.
pub fn split_path(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub fn join_path(directory: &str, name: &str) -> String {
    if directory.is_empty() { name.to_owned() } else { format!("{directory}/{name}") }
}

/// Symlink targets, keyed by lowercase path because some file systems are case-insensitive.
pub struct SymlinkMap(HashMap<String, String>);

impl SymlinkMap {
    pub fn from_files(files: &[SkillFile]) -> Self {
        let symlinks = files.iter().filter(|file| file.kind == FileKind::Symlink);
        Self(
            symlinks
                .map(|symlink| (symlink.path.to_lowercase(), String::from_utf8_lossy(&symlink.bytes).into_owned()))
                .collect(),
        )
    }

    fn has_symlink_ancestor(&self, path: &str) -> bool {
        !self.0.is_empty() && path.match_indices('/').any(|(end, _)| self.0.contains_key(&path[..end].to_lowercase()))
    }

    /// Resolves the symlinks in `path`. Returns `None` if the result escapes the root or the symlinks form a cycle.
    pub fn resolve_path<'a>(&'a self, path: &'a str) -> Option<String> {
        let mut pending: Vec<&str> = path.rsplit('/').collect();
        let mut resolved = Vec::new();
        let mut hop_count = 0;
        while let Some(segment) = pending.pop() {
            match segment {
                "" | "." => continue,
                ".." => _ = resolved.pop()?,
                name => resolved.push(name),
            }
            if let Some(target) = self.0.get(&resolved.join("/").to_lowercase()) {
                hop_count += 1;
                if hop_count > MAX_SYMLINK_HOPS || target.starts_with('/') || target.contains(['\\', ':']) {
                    return None;
                }
                resolved.pop();
                pending.extend(target.rsplit('/'));
            }
        }
        Some(resolved.join("/"))
    }
}

impl From<Limit> for SkillDirectoryError {
    fn from(limit: Limit) -> Self {
        Self::LimitExceeded(limit)
    }
}

impl fmt::Display for SkillDirectoryError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LimitExceeded(limit) => write!(formatter, "this is past {limit}"),
            Self::UnsafePath(path) => write!(formatter, "the path {path} does not stay inside the skill's folder"),
            Self::UnsafeSymlink(path) => write!(formatter, "the link {path} loops or leaves the skill's folder"),
        }
    }
}
