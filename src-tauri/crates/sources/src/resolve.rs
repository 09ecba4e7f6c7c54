//! Resolves source specs to file trees.

use std::io::Cursor;

use kitbag_domain::skill::SKILL_FILE;
use kitbag_domain::skill_directory::{SkillFile, split_path};
use kitbag_domain::source_spec::marketplace::MARKETPLACE_FILE;
use kitbag_domain::source_spec::{GitLocation, SourceLocation, SourceSpec, is_markdown, strip_archive_extension};
use kitbag_platform::Result;
use kitbag_platform::tasks::Task;

use super::scan::list_ancestors;
use super::tree::{Archive, ContentStore, IndexedTree, MemoryTree, Tree};
use crate::SourceResolver;

pub const BUILTIN_SOURCE_SPEC: &str = "builtin:";

pub struct ResolvedSource {
    /// The normalized source spec, without credentials.
    pub source_spec: String,
    /// The default source name, such as `owner/repo`.
    pub label: String,
    /// The commit id or content digest, or `None` for a local directory or file.
    pub revision: Option<String>,
    pub tree: Box<dyn Tree>,
}

impl ResolvedSource {
    /// Returns the name of the directory that contains `skill_file`.
    pub fn get_directory_name<'a>(&'a self, skill_file: &'a str) -> &'a str {
        let directory = split_path(skill_file).0;
        split_path(if directory.is_empty() { &self.label } else { directory }).1
    }

    /// Restricts `tree` to the path in `repository`. A path to a file resolves to the skill that contains it.
    pub(super) fn from_repository(
        mut repository: GitLocation,
        commit: String,
        tree: IndexedTree<impl ContentStore>,
        task: &Task,
    ) -> Result<Self> {
        let path = repository.path.clone();
        let create_source = |repository: &GitLocation, label, tree| {
            Ok(Self { source_spec: repository.to_string(), label, revision: Some(commit), tree })
        };
        if tree.is_file(&path) {
            let (parent, name) = split_path(&path);
            let label = repository.format_label();
            if let Some(stem) = strip_archive_extension(&label) {
                let archive = Archive::unpack_stream(Cursor::new(tree.fetch_file(&path, task)?), task)?;
                return create_source(&repository, stem.to_owned(), Box::new(MemoryTree::from_files(archive.files)));
            }
            let directory = match (
                path.strip_suffix(MARKETPLACE_FILE),
                list_ancestors(&path).find(|directory| tree.is_skill_directory(directory)),
            ) {
                (Some(root), _) => root.trim_end_matches('/'),
                (None, Some(skill)) => skill,
                _ if is_markdown(name) && !name.eq_ignore_ascii_case("README.md") => {
                    let label = label[..label.len() - ".md".len()].to_owned();
                    return create_source(&repository, label, create_single_file_tree(tree.fetch_file(&path, task)?));
                }
                _ => parent,
            };
            directory.clone_into(&mut repository.path);
        }
        create_source(&repository, repository.format_label(), Box::new(tree.with_root(&repository.path)))
    }
}

pub(super) fn create_single_file_tree(bytes: Vec<u8>) -> Box<dyn Tree> {
    Box::new(MemoryTree::from_files(vec![SkillFile::new_regular(SKILL_FILE, bytes)]))
}

impl SourceResolver {
    /// Opens `source_spec` at `revision`, from the cache if possible. `None` selects the latest revision.
    pub fn resolve_source(&self, source_spec: &str, revision: Option<&str>, task: &Task) -> Result<ResolvedSource> {
        if source_spec == BUILTIN_SOURCE_SPEC {
            let tree = Box::new(MemoryTree::from_starters());
            let revision = Some(env!("CARGO_PKG_VERSION").to_owned());
            return Ok(ResolvedSource {
                source_spec: source_spec.to_owned(),
                label: "kitbag".to_owned(),
                revision,
                tree,
            });
        }
        self.open_location(&self.parse_source_spec(source_spec)?.target, revision, task)
    }

    /// Parses `source_spec`. An existing local path takes precedence, so `skills/pdf` can shadow a GitHub repository.
    pub fn parse_source_spec(&self, source_spec: &str) -> Result<SourceSpec> {
        if self.is_on_disk(source_spec) {
            Ok(SourceLocation::Path(source_spec.to_owned()).into())
        } else {
            Ok(SourceSpec::parse(source_spec)?)
        }
    }

    pub fn is_on_disk(&self, source_spec: &str) -> bool {
        !source_spec.is_empty() && self.home.resolve_path(source_spec).is_ok_and(|path| path.exists())
    }

    pub(super) fn open_location(
        &self,
        target: &SourceLocation,
        revision: Option<&str>,
        task: &Task,
    ) -> Result<ResolvedSource> {
        match target {
            SourceLocation::Path(path) => self.open_path(path, revision, task),
            SourceLocation::Git(repository) if repository.url.is_local() => {
                self.open_file_url(repository, revision, task)
            }
            SourceLocation::Git(repository) => match self.find_git() {
                Some(git) => self.open_repository(git, repository, None, revision, task),
                None => self.open_without_git(repository, revision, task),
            },
            SourceLocation::Web(url) => self.open_url(url, revision, task),
        }
    }
}
