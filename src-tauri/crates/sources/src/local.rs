//! Local directories, files and repositories.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use fs_err as fs;
use kitbag_domain::name::make_slug;
use kitbag_domain::skill::is_skill_file;
use kitbag_domain::skill_directory::is_generated_file;
use kitbag_domain::source_spec::marketplace::MARKETPLACE_FILE;
use kitbag_domain::source_spec::{GitLocation, SourceLocation, SourceSpec, is_markdown, strip_archive_extension};
use kitbag_domain::text::decode_text;
use kitbag_platform::files::{get_file_name, read_limited_bytes, read_skill};
use kitbag_platform::tasks::Task;
use kitbag_platform::{Error, Result};
use url::Url;

use super::ResolvedSource;
use super::git::{Git, find_git_directory, is_bare_repository};
use super::resolve::create_single_file_tree;
use super::tree::{Archive, DiskTree, MemoryTree};
use crate::SourceResolver;

/// Directories that commonly contain unrelated files.
const GENERAL_PURPOSE_DIRECTORIES: [&str; 6] = ["downloads", "desktop", "documents", "tmp", "temp", "dropbox"];

impl SourceResolver {
    pub(super) fn open_path(&self, raw_path: &str, revision: Option<&str>, task: &Task) -> Result<ResolvedSource> {
        let path = self.home.resolve_path(raw_path)?;
        if path.is_file() {
            return self.open_file(&path, task);
        }
        if path.is_dir() && !is_bare_repository(&path) {
            return open_directory(&path);
        }
        // `raw_path` is a bare repository or has the form `./repository#ref`.
        let (root, fragment) = raw_path.rsplit_once('#').filter(|_| !path.exists()).unwrap_or((raw_path, ""));
        let root = self.home.resolve_path(root)?;
        let url = find_git_directory(&root).and_then(|_| Url::from_file_path(&root).ok());
        let url = url.ok_or_else(|| Error::not_found(format!("There is no folder or skill at {raw_path}")))?;
        self.open_location(&SourceSpec::parse(&format!("{url}#{fragment}"))?.target, revision, task)
    }

    /// Opens a `file:` URL: the committed content of a repository, or otherwise the directory or file itself.
    pub(super) fn open_file_url(
        &self,
        repository: &GitLocation,
        revision: Option<&str>,
        task: &Task,
    ) -> Result<ResolvedSource> {
        let path = repository.url.to_url().and_then(|url| url.to_file_path().ok());
        let path =
            path.ok_or_else(|| Error::invalid(format!("Cannot convert the URL {} to a local path", repository.url)))?;
        match find_git_directory(&path).or_else(|| find_git_directory(&path.with_added_extension("git"))) {
            Some(directory) => self.open_repository(
                self.find_git().ok_or_else(Git::create_missing_error)?,
                repository,
                Some(directory),
                revision,
                task,
            ),
            None if repository.reference.is_some() || revision.is_some() => {
                Err(Error::not_found(format!("There is no repository at {}", repository.url)))
            }
            None => {
                let path = if repository.path.is_empty() { path } else { path.join(&repository.path) };
                self.open_location(&SourceLocation::Path(path.display().to_string()), None, task)
            }
        }
    }

    fn open_file(&self, file: &Path, task: &Task) -> Result<ResolvedSource> {
        let (name, parent) = (get_file_name(file), file.parent().unwrap_or(file));
        if file.ends_with(MARKETPLACE_FILE) {
            return open_directory(parent.parent().unwrap_or(parent));
        }
        if is_skill_file(&name) && self.is_skill_directory(parent, file) {
            return open_directory(parent);
        }
        let link = dunce::canonicalize(file)?.display().to_string();
        let mut input = BufReader::new(fs::File::open(file)?);
        if strip_archive_extension(&name).is_some() || Archive::has_archive_signature(input.fill_buf()?) {
            let archive = Archive::unpack_stream(input, task).map_err(|error| error.with_context(&name))?;
            let stem = strip_archive_extension(&name).unwrap_or(&name);
            let label = archive.derive_label(stem);
            return Ok(ResolvedSource {
                source_spec: link,
                label,
                revision: None,
                tree: Box::new(MemoryTree::from_files(archive.files)),
            });
        }
        let bytes = read_limited_bytes(file)?;
        if !is_markdown(&name) && !decode_text(&bytes).0.trim_start().starts_with("---") {
            return Err(Error::invalid(format!("{name} is neither a skill nor an archive"))
                .with_hint("Choose a folder, a SKILL.md, or a .zip, .skill or .tar.gz file."));
        }
        let label = get_file_name(&if is_skill_file(&name) { parent.to_owned() } else { file.with_extension("") });
        Ok(ResolvedSource { source_spec: link, label, revision: None, tree: create_single_file_tree(bytes) })
    }

    /// Returns whether the siblings of `skill_file` in `directory` belong to the skill.
    fn is_skill_directory(&self, directory: &Path, skill_file: &Path) -> bool {
        let name = get_file_name(directory);
        if GENERAL_PURPOSE_DIRECTORIES.contains(&name.to_lowercase().as_str())
            || self.home.user_directory.starts_with(directory)
        {
            return false;
        }
        let skill = read_skill(skill_file);
        let is_in_skills_directory =
            directory.parent().is_some_and(|parent| get_file_name(parent).eq_ignore_ascii_case("skills"));
        let has_skill_name = skill.get_field("name").is_some() && skill.to_local_name() == make_slug(&name);
        let is_mentioned = |path: &PathBuf| {
            let name = get_file_name(path);
            is_generated_file(&name) || skill.text.contains(&if path.is_dir() { name + "/" } else { name })
        };
        let entries = fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
        let siblings: Vec<_> = entries.filter(|path| path != skill_file).collect();
        is_in_skills_directory || has_skill_name || (!siblings.is_empty() && siblings.iter().all(is_mentioned))
    }
}

fn open_directory(directory: &Path) -> Result<ResolvedSource> {
    let tree = DiskTree::new(directory)?;
    let (link, label) = (tree.root().display().to_string(), get_file_name(tree.root()));
    Ok(ResolvedSource { source_spec: link, label, revision: None, tree: Box::new(tree) })
}
