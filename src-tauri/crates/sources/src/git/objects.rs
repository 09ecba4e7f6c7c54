//! Reads git objects without a checkout, so that no hook, filter or submodule runs.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Stdio};
use std::sync::Arc;

use kitbag_domain::skill_directory::{DEFAULT_FILE_MODE, FileKind};
use kitbag_platform::process::kill_isolated_child;
use kitbag_platform::tasks::Task;
use kitbag_platform::{Error, ErrorCode, Result};
use parking_lot::Mutex;

use super::command::Git;
use crate::tree::TreeEntry;

pub struct ObjectDatabase {
    git: Arc<Git>,
    git_directory: PathBuf,
    /// A pool with one reader per concurrent caller.
    idle_readers: Mutex<Vec<BlobReader>>,
}

/// A running `git cat-file --batch`.
struct BlobReader {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl ObjectDatabase {
    pub fn new(git: Arc<Git>, git_directory: PathBuf) -> Self {
        Self { git, git_directory, idle_readers: Mutex::default() }
    }

    /// Resolves `name` to a commit id, or returns `None` if the commit is not present.
    pub fn resolve_commit(&self, name: &str, task: &Task) -> Result<Option<String>> {
        let output = self.run_query(&["rev-parse", "--verify", "--quiet", &format!("{name}^{{commit}}")], "", task)?;
        Ok(output.map(|id| id.trim().to_owned()))
    }

    /// Returns the path and blob id of each file in `commit`, or `None` if a tree object is missing.
    pub fn list_files(&self, commit: &str, task: &Task) -> Result<Option<Vec<TreeEntry<String>>>> {
        let parse_entry = |line: &str| {
            let (metadata, path) = line.split_once('\t')?;
            let (mode, id) = metadata.split_once(" blob ")?;
            let kind = match mode {
                "120000" => FileKind::Symlink,
                "100755" => FileKind::File { mode: 0o755 },
                _ => FileKind::File { mode: DEFAULT_FILE_MODE },
            };
            Some(TreeEntry { path: path.to_owned(), kind, content: id.to_owned() })
        };
        let output = self.run_query(&["ls-tree", "-r", "-z", "--full-tree", commit], "", task)?;
        Ok(output.map(|lines| lines.split_terminator('\0').filter_map(parse_entry).collect()))
    }

    pub fn list_missing_blobs(&self, ids: &[&String], task: &Task) -> Result<Vec<String>> {
        let input: String = ids.iter().flat_map(|id| [id.as_str(), "\n"]).collect();
        Ok(match self.run_query(&["cat-file", "--buffer", "--batch-check=%(objectname)"], &input, task)? {
            Some(lines) => lines.lines().filter_map(|line| line.strip_suffix(" missing")).map(str::to_owned).collect(),
            None => ids.iter().map(|id| (*id).clone()).collect(),
        })
    }

    /// Returns up to `max_bytes` of the blob `id`.
    pub fn read_blob(&self, id: &str, max_bytes: u64) -> Result<Vec<u8>> {
        let idle_reader = self.idle_readers.lock().pop();
        let mut reader = idle_reader.map_or_else(|| self.start_reader(), Ok)?;
        reader.child.stdin.as_mut().ok_or_else(create_missing_blob_error)?.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        reader.output.read_line(&mut header)?;
        let size: u64 = header.trim_end().parse().map_err(|_| create_missing_blob_error())?;
        let mut bytes = vec![0; size.min(max_bytes) as usize];
        reader.output.read_exact(&mut bytes)?;
        if size <= max_bytes {
            reader.output.read_exact(&mut [0])?;
            self.idle_readers.lock().push(reader);
        }
        Ok(bytes)
    }

    fn start_reader(&self) -> Result<BlobReader> {
        let mut command = self.git.create_command(&self.git_directory);
        let mut child = command.args(["cat-file", "--batch=%(objectsize)"]).stderr(Stdio::null()).spawn()?;
        let output = BufReader::with_capacity(1 << 16, child.stdout.take().ok_or_else(create_missing_blob_error)?);
        Ok(BlobReader { child, output })
    }

    fn run_query(&self, arguments: &[&str], input: &str, task: &Task) -> Result<Option<String>> {
        if !self.git_directory.exists() {
            return Ok(None);
        }
        let result = self.git.run_command(
            self.git.create_command(&self.git_directory).args(arguments),
            input.as_bytes(),
            task,
        )?;
        Ok(result.ok().map(|output| String::from_utf8_lossy(&output).into_owned()))
    }
}

impl Drop for BlobReader {
    fn drop(&mut self) {
        kill_isolated_child(&mut self.child);
    }
}

fn create_missing_blob_error() -> Error {
    Error::new(ErrorCode::Git, "Cannot read a blob: it is missing from the local repository")
        .with_hint("Sync the source and try again.")
}
