//! Fault injection: runs `kitbag` under a wrapper program such as `strace`.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output, Stdio};

use super::Sandbox;

impl Sandbox {
    pub fn run_shell(&self, script: &str) {
        assert!(Command::new("sh").args(["-c", script]).current_dir(&self.root).status().unwrap().success());
    }

    /// Runs `kitbag` with `arguments` under the command line `wrapper`.
    pub fn run_with_wrapper(&self, wrapper: &[&str], arguments: &[&str]) -> Output {
        let unwrapped = self.build_command(arguments);
        let mut command = Command::new(wrapper[0]);
        command.args(&wrapper[1..]).arg(unwrapped.get_program()).args(unwrapped.get_args()).current_dir(&self.root);
        command.env_clear().envs(unwrapped.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.stdin(Stdio::null()).output().unwrap_or_else(|error| panic!("{} is needed: {error}", wrapper[0]))
    }

    /// For each `(system calls, stride)` in `kinds`, kills `kitbag` at call 1, 1 + stride and so on until it completes.
    /// Each attempt starts from the current home; `check` receives the injected fault, or `None` on completion.
    pub fn kill_at_each_call(
        &self,
        arguments: &[&str],
        kinds: &[(&str, usize)],
        strace_options: &[&str],
        mut check: impl FnMut(Option<&str>),
    ) {
        self.run_shell("cp -a home before-kills");
        for &(calls, stride) in kinds {
            for number in (1..).step_by(stride) {
                self.run_shell("rm -r home && cp -a before-kills home");
                let kill = format!("--inject={calls}:signal=KILL:when={number}");
                let strace = [&["strace", "-f", "-qq", "-o", "/dev/null", &kill], strace_options].concat();
                let output = self.run_with_wrapper(&strace, arguments);
                if output.status.signal().is_none() {
                    assert!(output.status.success(), "{output:?}");
                    check(None);
                    break;
                }
                check(Some(&kill));
            }
        }
    }
}
