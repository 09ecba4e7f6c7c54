//! Walks a root for skills, and follows symlinks.

use std::fs::{self, FileType};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kitbag_domain::limits::DIRECTORY_DEPTH;
use kitbag_domain::skill::{SKILL_FILE, is_skill_file};
use kitbag_domain::text::decode_text;
use kitbag_domain::tools::{CompatibilityIssue, is_flat_skill, parse_script_skills};
use kitbag_platform::files::{FileFingerprint, find_skill_file, get_file_name, read_limited_bytes};
use parking_lot::Mutex;
use rayon::prelude::*;
use serde::Serialize;
use ts_rs::TS;

use super::RootKind;
use super::metadata::{ScanCache, ScanMetadata, read_metadata};
use super::roots::Root;

const IGNORED_DIRECTORIES: [&str; 2] = [".git", "node_modules"];

/// A path that the scan skipped, with the reason.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]

pub struct ScanWarning {
    pub path: String,
    pub message: String,
}

/// One occurrence of a skill under one root.
pub(super) struct ScanEntry<'a> {
    pub root: &'a Root,
    pub file: PathBuf,
    /// The path of `file` with symlinks resolved.
    pub real_path: PathBuf,
    /// The compatibility issues of the location. Those of the content are in `metadata`.
    pub issues: Vec<CompatibilityIssue>,
    pub metadata: Arc<ScanMetadata>,
}

pub(super) struct DirectoryWalker<'a> {
    pub cache: &'a ScanCache,
    /// Whether to search inside skill directories too, as some tools do.
    pub includes_nested: bool,
    pub warnings: Mutex<Vec<ScanWarning>>,
}

struct VisitedDirectory<'a> {
    path: PathBuf,
    real_path: PathBuf,
    depth: usize,
    is_hidden: bool,
    parent: Option<&'a VisitedDirectory<'a>>,
}

impl VisitedDirectory<'_> {
    fn is_inside(&self, real_path: &Path) -> bool {
        self.real_path.starts_with(real_path) || self.parent.is_some_and(|parent| parent.is_inside(real_path))
    }
}

impl DirectoryWalker<'_> {
    pub fn walk_root<'a>(&self, root: &'a Root) -> Vec<ScanEntry<'a>> {
        let exists = root.path.symlink_metadata().is_ok();
        let Some(real_path) = exists.then(|| self.resolve_symlinks(&root.path)).flatten() else { return Vec::new() };
        if root.kind == RootKind::Script {
            return self.read_script(root, &real_path);
        }
        let root_directory =
            VisitedDirectory { path: root.path.clone(), real_path, depth: 0, is_hidden: false, parent: None };
        if root.kind == RootKind::Added {
            self.visit_directory(root, &root_directory)
        } else {
            self.visit_children(root, &root_directory)
        }
    }

    fn read_script<'a>(&self, root: &'a Root, real_path: &Path) -> Vec<ScanEntry<'a>> {
        let bytes =
            read_limited_bytes(real_path).map_err(|error| self.add_warning(&root.path, error)).unwrap_or_default();
        let make_entry = |(skill, line): (_, usize)| ScanEntry {
            root,
            file: root.path.clone(),
            real_path: real_path.join(line.to_string()),
            issues: Vec::new(),
            metadata: Arc::new(ScanMetadata::new(skill, Vec::new())),
        };
        parse_script_skills(&decode_text(&bytes).0).into_iter().map(make_entry).collect()
    }

    fn visit_directory<'a>(&self, root: &'a Root, directory: &VisitedDirectory) -> Vec<ScanEntry<'a>> {
        let entry = self.read_entry(root, directory, SKILL_FILE, false);
        let entry = entry.or_else(|| {
            self.read_entry(root, directory, &get_file_name(&find_skill_file(&directory.real_path)?), false)
        });
        let nested_entries =
            if entry.is_none() || self.includes_nested { self.visit_children(root, directory) } else { Vec::new() };
        entry.into_iter().chain(nested_entries).collect()
    }

    fn visit_children<'a>(&self, root: &'a Root, directory: &VisitedDirectory) -> Vec<ScanEntry<'a>> {
        let entries = fs::read_dir(&directory.real_path).map_err(|error| {
            if error.kind() != ErrorKind::NotADirectory {
                self.add_warning(&directory.path, error);
            }
        });
        let entries = entries.into_iter().flatten().flatten();
        let children = entries.filter_map(|entry| Some((entry.file_name(), entry.file_type().ok()?)));
        let mut children: Vec<_> = children.collect();
        children.sort_unstable_by(|left, right| left.0.cmp(&right.0));
        let visit = |(name, kind): (std::ffi::OsString, FileType)| match name.to_str() {
            Some(name) => self.visit_child(root, directory, name, kind),
            None => {
                self.add_warning(&directory.path.join(name), "the file name is not valid UTF-8");
                None
            }
        };
        children.into_par_iter().filter_map(visit).flatten_iter().collect()
    }

    fn visit_child<'a>(
        &self,
        root: &'a Root,
        parent: &VisitedDirectory,
        name: &str,
        kind: FileType,
    ) -> Option<Vec<ScanEntry<'a>>> {
        let path = parent.path.join(name);
        let real_path = if kind.is_symlink() { self.resolve_symlinks(&path)? } else { parent.real_path.join(name) };
        if !(kind.is_dir() || kind.is_symlink() && real_path.is_dir()) {
            let is_flat = parent.depth == 0 && is_flat_skill(name);
            return Some(vec![is_flat.then(|| self.read_entry(root, parent, name, true))??]);
        }
        if kind.is_symlink() && parent.is_inside(&real_path) {
            self.add_warning(&path, "this link loops back to an ancestor directory");
            return None;
        }
        let depth = parent.depth + 1;
        DIRECTORY_DEPTH
            .check_amount(depth)
            .map_err(|limit| self.add_warning(&path, format!("the directory depth {depth} exceeds {limit}")))
            .ok()?;
        let is_hidden = parent.is_hidden || name.starts_with('.');
        let directory = VisitedDirectory { path, real_path, depth, is_hidden, parent: Some(parent) };
        (!IGNORED_DIRECTORIES.contains(&name)).then(|| self.visit_directory(root, &directory))
    }

    fn read_entry<'a>(
        &self,
        root: &'a Root,
        directory: &VisitedDirectory,
        name: &str,
        is_flat: bool,
    ) -> Option<ScanEntry<'a>> {
        let (file, mut real_path) = (directory.path.join(name), directory.real_path.join(name));
        let mut file_metadata = real_path.symlink_metadata().ok()?;
        let is_symlink = file_metadata.is_symlink();
        if is_symlink {
            real_path = self.resolve_symlinks(&file)?;
            file_metadata = real_path.metadata().ok()?;
        }
        let default_name = get_file_name(&if is_flat { file.with_extension("") } else { directory.path.clone() });
        let issues = [
            (CompatibilityIssue::FlatFile, is_flat),
            (CompatibilityIssue::FileNameCase, is_skill_file(name) && name != SKILL_FILE),
            (CompatibilityIssue::LinkedFile, is_symlink),
            (CompatibilityIssue::Nested, directory.depth > 1),
            (CompatibilityIssue::DotFolder, directory.is_hidden),
        ];
        let metadata =
            read_metadata(self.cache, &file, FileFingerprint::from_metadata(&file_metadata), &default_name, is_flat);
        let issues = issues.into_iter().filter_map(|(issue, is_present)| is_present.then_some(issue)).collect();
        Some(ScanEntry { root, file, real_path, issues, metadata })
    }

    fn resolve_symlinks(&self, path: &Path) -> Option<PathBuf> {
        dunce::canonicalize(path)
            .map_err(|error| self.add_warning(path, format!("this link loops or is broken: {error}")))
            .ok()
    }

    fn add_warning(&self, path: &Path, message: impl ToString) {
        self.warnings.lock().push(ScanWarning { path: path.display().to_string(), message: message.to_string() });
    }
}

impl ScanEntry<'_> {
    pub fn is_flat(&self) -> bool {
        self.issues.contains(&CompatibilityIssue::FlatFile)
    }

    /// Returns the name of the skill's directory or flat file, prefixed with `plugin:` in a plugin.
    pub fn format_directory_name(&self) -> String {
        let name =
            get_file_name(&if self.is_flat() { self.file.with_extension("") } else { self.file.with_file_name("") });
        self.root.plugin.as_ref().map_or_else(|| name.clone(), |plugin| format!("{plugin}:{name}"))
    }
}
