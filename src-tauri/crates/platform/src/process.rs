//! Child processes: process groups, termination, and supervision that survives a crash of Kitbag.

use std::io::Read;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use self::os::ProcessGroup;
pub use self::os::isolate_command;

/// The timeout for a child to exit before it is killed.
const GRACE_PERIOD: Duration = Duration::from_secs(3);
const MAX_STDERR_BYTES: usize = 16_384;
const STDERR_TAIL_LINES: usize = 8;

/// A child process that is terminated on drop, together with its process group.
pub struct SupervisedChild {
    child: Child,
    process_group: ProcessGroup,
    stderr_tail: Arc<Mutex<Vec<u8>>>,
    stderr_reader: JoinHandle<()>,
}

pub struct ChildPipes {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
}

impl SupervisedChild {
    pub fn spawn_command(command: &mut Command) -> std::io::Result<(Self, ChildPipes)> {
        let process_group = ProcessGroup::create_for_command(command)?;
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (Some(input), Some(output), Some(mut stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped")
        };
        let stderr_tail = Arc::new(Mutex::new(Vec::new()));
        let tail = Arc::clone(&stderr_tail);
        let stderr_reader = std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = stderr.read(&mut buffer) {
                let mut tail = tail.lock();
                tail.extend(&buffer[..length]);
                let excess = tail.len().saturating_sub(MAX_STDERR_BYTES);
                tail.drain(..excess);
            }
        });
        Ok((Self { child, process_group, stderr_tail, stderr_reader }, ChildPipes { stdin: input, stdout: output }))
    }

    /// Waits up to `GRACE_PERIOD` for the child to exit.
    pub fn wait_for_exit(&mut self) {
        wait_until(|| !matches!(self.child.try_wait(), Ok(None)));
    }

    /// Returns the last `STDERR_TAIL_LINES` non-blank lines of stderr.
    pub fn read_stderr_tail(&self) -> String {
        wait_until(|| self.stderr_reader.is_finished());
        let stderr_tail = String::from_utf8_lossy(&self.stderr_tail.lock()).into_owned();
        let lines: Vec<_> = stderr_tail.lines().filter(|line| !line.trim().is_empty()).collect();
        lines[lines.len().saturating_sub(STDERR_TAIL_LINES)..].join("\n")
    }
}

impl Drop for SupervisedChild {
    fn drop(&mut self) {
        // SIGTERM precedes SIGKILL so that Claude Code can terminate its shells, which are outside the process group.
        self.process_group.terminate_processes(&self.child);
        self.wait_for_exit();
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Kills and reaps a `child` that was started with [`isolate_command`]. On Unix, also kills its process group.
pub fn kill_isolated_child(child: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    let _ = child.kill();
    let _ = child.wait();
}

fn wait_until(mut is_done: impl FnMut() -> bool) {
    let started_at = Instant::now();
    while !is_done() && started_at.elapsed() < GRACE_PERIOD {
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[cfg(unix)]
mod os {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process_group};

    /// Kills its own process group when its stdin closes, which also happens if Kitbag receives `SIGKILL`.
    const WATCHDOG_SCRIPT: &str = "trap '' TERM; read -r line; kill -TERM 0; command -p sleep 3; kill -KILL 0";

    /// Makes `command` start as the leader of a new process group.
    pub fn isolate_command(command: &mut Command) -> &mut Command {
        command.process_group(0)
    }

    /// A process group whose leader is a watchdog process. The group is killed on drop.
    pub struct ProcessGroup(Child);

    impl ProcessGroup {
        pub fn create_for_command(command: &mut Command) -> std::io::Result<Self> {
            let mut watchdog = Command::new("/bin/sh");
            isolate_command(&mut watchdog).args(["-c", WATCHDOG_SCRIPT]).env_clear();
            let watchdog = watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
            command.process_group(Pid::from_child(&watchdog).as_raw_pid());
            Ok(Self(watchdog))
        }

        pub fn terminate_processes(&self, _: &Child) {
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::TERM);
        }
    }

    impl Drop for ProcessGroup {
        fn drop(&mut self) {
            super::kill_isolated_child(&mut self.0);
        }
    }
}

#[cfg(windows)]
mod os {
    use std::os::windows::process::CommandExt;
    use std::process::{Child, Command};

    const CREATE_NO_WINDOW: u32 = 0x0800_0000;

    /// Makes `command` start without a console window.
    pub fn isolate_command(command: &mut Command) -> &mut Command {
        command.creation_flags(CREATE_NO_WINDOW)
    }

    /// Windows has no watchdog: if Kitbag is killed, the child only sees EOF on stdin.
    pub struct ProcessGroup;

    impl ProcessGroup {
        pub fn create_for_command(command: &mut Command) -> std::io::Result<Self> {
            isolate_command(command);
            Ok(Self)
        }

        pub fn terminate_processes(&self, child: &Child) {
            let arguments = ["/T", "/F", "/PID", &child.id().to_string()];
            let _ = isolate_command(&mut Command::new("taskkill")).args(arguments).output();
        }
    }
}
