//! Runs git without prompts or hooks, with an idle timeout and cancellation.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use kitbag_domain::source_spec::RemoteUrl;
use kitbag_platform::environment::Environment;
use kitbag_platform::process::{isolate_command, kill_isolated_child};
use kitbag_platform::runtime::{POLL_INTERVAL, poll_cancellable};
use kitbag_platform::tasks::Task;
use kitbag_platform::{Error, ErrorCode, Result};
use parking_lot::Mutex;

use crate::SourceResolver;
use crate::retry::read_idle_timeout;

/// The lifetime of a cached git detection result.
const DETECTION_TTL: Duration = Duration::from_secs(5);
/// The idle timeout for git's pipes after the process has exited.
const PIPE_CLOSE_TIMEOUT: Duration = Duration::from_millis(500);

/// Variables that git sets for hooks, and that would redirect a command to another repository.
const REPOSITORY_VARIABLES: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
];

pub struct Git {
    program: PathBuf,
    /// The user's `url.<to>.insteadOf <from>` rules, as `(from, to)`.
    rewrites: Vec<(String, String)>,
    has_ssh_command: bool,
    pub(super) idle_timeout: Duration,
}

/// The time and the result of the last git detection.
#[derive(Default)]
pub struct GitCache(Mutex<Option<(Instant, Option<Arc<Git>>)>>);

/// The stdout of a successful command, or the stderr of a failed one.
pub type GitResult = std::result::Result<Vec<u8>, String>;

enum OutputChunk {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
}

impl SourceResolver {
    /// Returns the user's git, or `None` if it is not installed.
    pub fn find_git(&self) -> Option<Arc<Git>> {
        let mut cached = self.git_cache.0.lock();
        cached.take_if(|(detected_at, _)| detected_at.elapsed() > DETECTION_TTL);
        cached
            .get_or_insert_with(|| (Instant::now(), Git::detect_installation(&self.environment).map(Arc::new)))
            .1
            .clone()
    }
}

impl Git {
    pub fn create_missing_error() -> Error {
        Error::new(ErrorCode::Git, "This link needs git, which is not installed")
            .with_hint("Install git and try again.")
    }

    fn detect_installation(environment: &Environment) -> Option<Self> {
        let has_ssh_command =
            ["GIT_SSH", "GIT_SSH_COMMAND"].iter().any(|name| environment.get_os_variable(name).is_some());
        let idle_timeout = read_idle_timeout(environment);
        let mut git = Self { program: which::which("git").ok()?, rewrites: Vec::new(), has_ssh_command, idle_timeout };
        // An empty `--git-dir` makes git ignore the configuration of the working directory's repository.
        let mut command = git.create_command(Path::new(""));
        let output =
            command.args(["config", "-z", "--get-regexp", r"^(url\..*\.insteadof|core\.sshcommand)$"]).output();
        for setting in String::from_utf8_lossy(&output.ok()?.stdout).split_terminator('\0') {
            match setting.strip_prefix("url.").and_then(|rule| rule.split_once(".insteadof\n")) {
                Some((to, from)) => git.rewrites.push((from.to_owned(), to.to_owned())),
                None => git.has_ssh_command = true,
            }
        }
        Some(git)
    }

    /// Returns the host that git contacts for `remote_url` after `insteadOf` rewriting, or `None` for a local path.
    pub fn resolve_host(&self, remote_url: &RemoteUrl) -> Option<String> {
        let remote_url = remote_url.to_string();
        let rules = self.rewrites.iter().rev().filter(|(from, _)| remote_url.starts_with(from));
        let rule = rules.max_by_key(|(from, _)| from.len());
        let rewritten =
            rule.map_or_else(|| remote_url.clone(), |(from, to)| format!("{to}{}", &remote_url[from.len()..]));
        RemoteUrl::parse_remote(&rewritten).map(|remote| remote.get_host().to_owned()).filter(|host| !host.is_empty())
    }

    /// Creates a command with all transport protocols and lazy fetching disabled.
    pub fn create_command(&self, git_directory: &Path) -> Command {
        let mut command = Command::new(&self.program);
        REPOSITORY_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
        command.env("GIT_ALLOW_PROTOCOL", "").env("GIT_NO_LAZY_FETCH", "1").env("GIT_NO_REPLACE_OBJECTS", "1");
        command.env("LC_ALL", "C").arg("--git-dir").arg(git_directory);
        command.args(["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"]);
        isolate_command(&mut command).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Creates a command that can contact a remote, and that fails instead of prompting.
    pub fn create_remote_command(&self, git_directory: &Path) -> Command {
        let mut command = self.create_command(git_directory);
        command.env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file");
        command.env("GIT_TERMINAL_PROMPT", "0").env("GCM_INTERACTIVE", "never").env_remove("SSH_ASKPASS");
        if !self.has_ssh_command {
            command.env("GIT_SSH_COMMAND", "ssh -o BatchMode=yes");
        }
        command
    }

    /// Runs `create_command` with `input` on stdin. An idle timeout is reported as stderr; a spawn failure or cancellation is
    /// the outer error.
    pub(super) fn run_command(&self, command: &mut Command, input: &[u8], task: &Task) -> Result<GitResult> {
        let mut child = command.spawn().map_err(|cause| Error::from(cause).with_context("Could not start git"))?;
        let (sender, chunks) = channel();
        spawn_pipe_reader(child.stdout.take(), OutputChunk::Stdout, sender.clone());
        spawn_pipe_reader(child.stderr.take(), OutputChunk::Stderr, sender);
        if let Some(mut stdin) = child.stdin.take().filter(|_| !input.is_empty()) {
            let input = input.to_vec();
            std::thread::spawn(move || stdin.write_all(&input));
        }
        let (mut stdout, mut stderr, mut last_output_at) = (Vec::new(), Vec::new(), Instant::now());
        let mut append_chunk = |chunk| match chunk {
            OutputChunk::Stdout(bytes) => stdout.extend(bytes),
            OutputChunk::Stderr(bytes) => stderr.extend(bytes),
        };
        let poll_output = || {
            match chunks.recv_timeout(POLL_INTERVAL) {
                Ok(chunk) => (last_output_at, ()) = (Instant::now(), append_chunk(chunk)),
                Err(RecvTimeoutError::Disconnected) => return Ok(Some(true)),
                // A shared SSH connection or a credential cache can outlive git and keep its pipes open.
                Err(_) if last_output_at.elapsed() > PIPE_CLOSE_TIMEOUT && child.try_wait()?.is_some() => {
                    chunks.try_iter().for_each(&mut append_chunk);
                    return Ok(Some(true));
                }
                Err(_) => {}
            }
            Ok((last_output_at.elapsed() > self.idle_timeout).then_some(false))
        };
        let is_finished = poll_cancellable(poll_output, || task.advance_progress(0));
        if is_finished != Ok(true) {
            kill_isolated_child(&mut child);
            return is_finished.map(|_| Err(IDLE_TIMEOUT_MESSAGE.to_owned()));
        }
        Ok(if child.wait()?.success() { Ok(stdout) } else { Err(String::from_utf8_lossy(&stderr).into_owned()) })
    }
}

/// The stderr that is substituted when a command exceeds the idle timeout.
pub const IDLE_TIMEOUT_MESSAGE: &str = "git timed out";

fn spawn_pipe_reader(
    pipe: Option<impl Read + Send + 'static>,
    create_chunk: fn(Vec<u8>) -> OutputChunk,
    sender: Sender<OutputChunk>,
) {
    let Some(mut pipe) = pipe else { return };
    std::thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            if sender.send(create_chunk(buffer[..length].to_vec())).is_err() {
                break;
            }
        }
    });
}
