//! A tree whose paths are known in advance: a commit, an archive or a download.

use kitbag_domain::limits::{SKILL_BYTES, SKILL_FILE_BYTES, SKILL_FILES};
use kitbag_domain::skill::is_skill_file;
use kitbag_domain::skill_directory::{
    FileKind, SkillDirectory, SkillDirectoryError, SkillFile, SymlinkMap, join_path, split_path,
};
use kitbag_platform::tasks::Task;
use kitbag_platform::{Error, Result};

use super::{IGNORED_DIRECTORIES, SkippedEntry, Tree, TreeListing};

const MAX_SYMLINK_TARGET_BYTES: u64 = 4096;

pub struct TreeEntry<Content> {
    pub path: String,
    pub kind: FileKind,
    pub content: Content,
}

/// An entry with its path relative to a directory.
type RelativeEntry<'a, Content> = (&'a str, &'a TreeEntry<Content>);

/// The storage backend for file contents.
pub trait ContentStore: Send + Sync + 'static {
    type Content: Send + Sync;

    /// Returns up to `max_bytes` of `content`.
    fn read_content(&self, content: &Self::Content, max_bytes: u64) -> Result<Vec<u8>>;

    fn prefetch_contents(&self, _contents: Vec<&Self::Content>, _task: &Task) -> Result<()> {
        Ok(())
    }
}

pub struct IndexedTree<S: ContentStore> {
    /// All entries, sorted by path. It includes those outside `root`, because symlinks can target them.
    entries: Vec<TreeEntry<S::Content>>,
    store: S,
    /// The symlink map, or `None` if the tree has no symlinks.
    symlinks: Option<SymlinkMap>,
    root: String,
    /// The directories that could not be fetched, with their errors.
    pub unreadable: Vec<(String, Error)>,
    pub skipped: Vec<SkippedEntry>,
}

impl<S: ContentStore> IndexedTree<S> {
    pub fn new(entries: Vec<TreeEntry<S::Content>>, store: S, task: &Task) -> Result<Self> {
        let symlinks = entries.iter().filter(|entry| entry.kind == FileKind::Symlink);
        store.prefetch_contents(symlinks.clone().map(|symlink| &symlink.content).collect(), task)?;
        let read_symlink = |symlink: &TreeEntry<_>| {
            Ok(SkillFile {
                path: symlink.path.clone(),
                kind: symlink.kind,
                bytes: store.read_content(&symlink.content, MAX_SYMLINK_TARGET_BYTES)?,
            })
        };
        let symlinks = symlinks.map(read_symlink).collect::<Result<Vec<_>>>()?;
        Ok(Self::with_symlinks(entries, store, &symlinks))
    }

    pub(super) fn with_symlinks(mut entries: Vec<TreeEntry<S::Content>>, store: S, symlinks: &[SkillFile]) -> Self {
        entries.sort_by(|left, right| left.path.cmp(&right.path));
        let symlinks = (!symlinks.is_empty()).then(|| SymlinkMap::from_files(symlinks));
        Self { entries, store, symlinks, root: String::new(), unreadable: Vec::new(), skipped: Vec::new() }
    }

    /// Restricts the tree to `directory`. The result is empty if `directory` does not exist.
    pub fn with_root(self, directory: &str) -> Self {
        Self { root: self.resolve_path(directory).unwrap_or_else(|_| directory.to_owned()), ..self }
    }

    /// Fetches and reads the file at `path`, up to one byte past `SKILL_BYTES`.
    pub fn fetch_file(&self, path: &str, task: &Task) -> Result<Vec<u8>> {
        self.prefetch_paths(&[path], task)?;
        self.read_prefix(path, SKILL_BYTES.max + 1)
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.resolve_path(path)
            .is_ok_and(|path| self.find_entry(&path).is_some_and(|entry| entry.kind != FileKind::EmptyDirectory))
    }

    pub fn is_skill_directory(&self, directory: &str) -> bool {
        self.resolve_path(directory).is_ok_and(|directory| self.find_skill_file(&directory).is_some())
    }

    /// Converts `path`, which is relative to `root`, to an entry path with symlinks resolved.
    fn resolve_path(&self, path: &str) -> Result<String> {
        let full_path = if path.is_empty() { self.root.clone() } else { join_path(&self.root, path) };
        let Some(symlinks) = &self.symlinks else { return Ok(full_path) };
        Ok(symlinks.resolve_path(&full_path).ok_or_else(|| SkillDirectoryError::UnsafeSymlink(path.to_owned()))?)
    }

    fn find_entry(&self, path: &str) -> Option<&TreeEntry<S::Content>> {
        self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok().map(|index| &self.entries[index])
    }

    /// Returns the entries below `directory`, each with its relative path.
    fn list_descendants<'a>(
        &'a self,
        directory: &str,
    ) -> impl Iterator<Item = (&'a str, &'a TreeEntry<S::Content>)> + use<'a, S> {
        let prefix = join_path(directory, "");
        let start_index = self.entries.partition_point(|entry| entry.path < prefix);
        self.entries[start_index..].iter().map_while(move |entry| Some((entry.path.strip_prefix(&prefix)?, entry)))
    }

    fn find_skill_file(&self, directory: &str) -> Option<&TreeEntry<S::Content>> {
        self.list_descendants(directory).find(|(path, _)| is_skill_file(path)).map(|(_, entry)| entry)
    }

    /// Returns the entries of the skill directory at `path`. A symlinked `SKILL.md` is replaced by its target.
    fn list_skill_entries(&self, path: &str) -> Result<Vec<RelativeEntry<'_, S::Content>>> {
        let mut entries: Vec<_> = self.list_descendants(&self.resolve_path(path)?).collect();
        SKILL_FILES.check_amount(entries.len())?;
        let is_all_symlinks = entries.iter().all(|(_, entry)| entry.kind == FileKind::Symlink);
        for (name, entry) in
            entries.iter_mut().filter(|(name, entry)| entry.kind == FileKind::Symlink && is_skill_file(name))
        {
            let Some(original) = self.find_entry(&self.resolve_path(&join_path(path, name))?) else { continue };
            let (directory, file) = split_path(&original.path);
            if is_all_symlinks && is_skill_file(file) {
                return Ok(self.list_descendants(directory).collect());
            }
            *entry = original;
        }
        Ok(entries)
    }

    fn read_prefix(&self, path: &str, max_bytes: u64) -> Result<Vec<u8>> {
        let entry = self
            .find_entry(&self.resolve_path(path)?)
            .ok_or_else(|| Error::not_found(format!("The source has no file at the path {path}")))?;
        self.store.read_content(&entry.content, max_bytes)
    }
}

impl<S: ContentStore> Tree for IndexedTree<S> {
    fn list_files(&self) -> Result<TreeListing> {
        let mut listing = TreeListing {
            unreadable: self.unreadable.clone(),
            skipped: self.skipped.clone(),
            ..TreeListing::default()
        };
        let is_included = |path: &str| !path.split('/').any(|component| IGNORED_DIRECTORIES.contains(&component));
        let root_prefix = join_path(&self.root, "");
        for (path, entry) in self.list_descendants(&self.root).filter(|(path, _)| is_included(path)) {
            let target = (entry.kind == FileKind::Symlink).then(|| self.resolve_path(path).ok()).flatten();
            // A symlinked skill whose target is inside `root` is listed only at the target path.
            match target.filter(|target| !target.starts_with(&root_prefix) && self.find_skill_file(target).is_some()) {
                Some(skill) => {
                    listing.files.extend(self.list_descendants(&skill).map(|(name, _)| join_path(path, name)));
                }
                None if entry.kind == FileKind::EmptyDirectory => {}
                None => listing.files.push(path.to_owned()),
            }
            listing.symlinks.extend((entry.kind == FileKind::Symlink).then(|| path.to_owned()));
        }
        Ok(listing)
    }

    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        self.read_prefix(path, SKILL_FILE_BYTES.max + 1)
    }

    fn read_directory(&self, path: &str) -> Result<SkillDirectory> {
        if let Some((_, error)) = self.unreadable.iter().find(|(directory, _)| directory == path) {
            return Err(error.clone());
        }
        let (mut files, mut size) = (Vec::new(), 0);
        for (name, entry) in self.list_skill_entries(path)? {
            let bytes = self.store.read_content(&entry.content, SKILL_BYTES.max + 1 - size)?;
            size += bytes.len() as u64;
            SKILL_BYTES.check_amount(size)?;
            files.push(SkillFile { path: name.to_owned(), kind: entry.kind, bytes });
        }
        Ok(SkillDirectory::new(files)?)
    }

    fn prefetch_paths(&self, paths: &[&str], task: &Task) -> Result<()> {
        let mut contents = Vec::new();
        for path in paths {
            match self.resolve_path(path).ok().and_then(|path| self.find_entry(&path)) {
                Some(file) => contents.push(&file.content),
                None => contents
                    .extend(self.list_skill_entries(path).into_iter().flatten().map(|(_, entry)| &entry.content)),
            }
        }
        self.store.prefetch_contents(contents, task)
    }
}
