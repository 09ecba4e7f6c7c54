use include_dir::{Dir, include_dir};
use kitbag_domain::skill_directory::{FileKind, SkillFile};
use kitbag_platform::Result;

use super::{ContentStore, IndexedTree, TreeEntry};

static STARTERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../builtin/skills");

/// A tree whose file contents are in memory.
pub type MemoryTree = IndexedTree<MemoryStore>;

pub struct MemoryStore;

impl ContentStore for MemoryStore {
    type Content = Vec<u8>;

    fn read_content(&self, bytes: &Vec<u8>, max_bytes: u64) -> Result<Vec<u8>> {
        Ok(bytes[..bytes.len().min(max_bytes as usize)].to_vec())
    }
}

impl MemoryTree {
    pub fn from_files(files: Vec<SkillFile>) -> Self {
        let symlinks: Vec<_> = files.iter().filter(|file| file.kind == FileKind::Symlink).cloned().collect();
        let entries = files.into_iter().map(|SkillFile { path, kind, bytes }| TreeEntry { path, kind, content: bytes });
        Self::with_symlinks(entries.collect(), MemoryStore, &symlinks)
    }

    pub fn from_starters() -> Self {
        fn collect_files(directory: &Dir) -> Vec<SkillFile> {
            let files =
                directory.files().map(|file| SkillFile::new_regular(file.path().to_string_lossy(), file.contents()));
            files.chain(directory.dirs().flat_map(collect_files)).collect()
        }
        Self::from_files(collect_files(&STARTERS))
    }
}
