//! Environment variables. A desktop launch inherits a minimal `PATH` and none of the login shell's variables.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{IsTerminal, Read};
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{OnceLock, mpsc};
use std::time::Duration;

use crate::process::SupervisedChild;

const SHELL_TIMEOUT: Duration = Duration::from_secs(10);
/// Delimits the output of `env`, because a shell's startup files can print arbitrary text.
const OUTPUT_DELIMITER: &str = "KITBAG-ENVIRONMENT";
const SHELL_INTERNAL_VARIABLES: [&str; 4] = ["_", "PWD", "OLDPWD", "SHLVL"];
/// The variables that a program needs to locate executables, home and temporary directories, certificates and locale.
const MINIMAL_VARIABLES: &str = "APPDATA COMSPEC HOME HOMEDRIVE HOMEPATH LANG LC_ALL LC_CTYPE LOCALAPPDATA LOGNAME \
    NODE_EXTRA_CA_CERTS PATH PATHEXT PROCESSOR_ARCHITECTURE PROGRAMFILES SHELL SSL_CERT_DIR SSL_CERT_FILE SYSTEMDRIVE \
    SYSTEMROOT TEMP TERM TMP TMPDIR TZ USER USERNAME USERPROFILE";

#[derive(Default)]
pub struct Environment {
    variables: BTreeMap<OsString, OsString>,
    pub home_directory: Option<PathBuf>,
    is_desktop_app: AtomicBool,
    /// The variables that the login shell adds, loaded on first use.
    shell_variables: OnceLock<BTreeMap<String, String>>,
}

impl Environment {
    /// Captures the variables of this process.
    pub fn from_process() -> Self {
        Self { home_directory: std::env::home_dir(), ..Self::from_variables(std::env::vars_os()) }
    }

    /// Uses only `variables`, whose `HOME` is the home directory.
    pub fn from_variables(variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>) -> Self {
        let variables: BTreeMap<_, _> =
            variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        let home_directory = variables.get(OsStr::new("HOME")).map(PathBuf::from);
        Self { variables, home_directory, ..Self::default() }
    }

    /// Returns a variable that is not empty, without waiting for the login shell. Windows ignores the case of `name`.
    pub fn get_os_variable(&self, name: &str) -> Option<&OsStr> {
        let is_match = |key: &OsString| key == name || cfg!(windows) && key.eq_ignore_ascii_case(name);
        let value = self.variables.iter().find_map(|(key, value)| is_match(key).then_some(value.as_os_str()));
        value.filter(|value| !value.is_empty())
    }

    /// Returns the result of [`Self::get_os_variable`] if it is valid UTF-8.
    pub fn get_variable(&self, name: &str) -> Option<String> {
        self.get_os_variable(name)?.to_str().map(str::to_owned)
    }

    /// Returns the variables of the process, without those of the login shell.
    pub fn list_variables(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.variables.iter()
    }

    pub fn enable_login_shell(&self) {
        self.is_desktop_app.store(true, Ordering::Relaxed);
    }

    fn load_shell_variables(&self) -> &BTreeMap<String, String> {
        self.shell_variables.get_or_init(|| {
            let is_from_desktop = self.is_desktop_app.load(Ordering::Relaxed) && !std::io::stdin().is_terminal();
            let listing = (cfg!(unix) && is_from_desktop)
                .then(|| read_login_shell_environment(self.get_os_variable("SHELL")?))
                .flatten()
                .unwrap_or_default();
            let pairs = listing.split('\0').filter_map(|pair| pair.split_once('='));
            let is_new = |name: &str| {
                name == "PATH"
                    || (!self.variables.contains_key(OsStr::new(name)) && !SHELL_INTERNAL_VARIABLES.contains(&name))
            };
            pairs.filter(|(name, _)| is_new(name)).map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
        })
    }
}

fn read_login_shell_environment(shell: &OsStr) -> Option<String> {
    let mut command = Command::new(shell);
    command.args(["-i", "-l", "-c", &format!("printf {OUTPUT_DELIMITER}; /usr/bin/env -0; printf {OUTPUT_DELIMITER}")]);
    let (_shell, pipes) = SupervisedChild::spawn_command(&mut command).ok()?;
    drop(pipes.stdin);
    let (mut output, (sender, receiver)) = (pipes.stdout, mpsc::channel());
    std::thread::spawn(move || {
        // Stops at the second delimiter, not at EOF, because a daemon that the shell started can keep the pipe open.
        let (mut bytes, mut buffer) = (Vec::new(), [0; 8192]);
        while let Ok(length @ 1..) = output.read(&mut buffer) {
            bytes.extend(&buffer[..length]);
            if let [_, listing, _, ..] = String::from_utf8_lossy(&bytes).split(OUTPUT_DELIMITER).collect::<Vec<_>>()[..]
            {
                return drop(sender.send(listing.to_owned()));
            }
        }
    });
    receiver.recv_timeout(SHELL_TIMEOUT).ok()
}

impl Environment {
    /// Returns the trimmed value of `name` from the login shell or the process, or `None` if it is unset or blank.
    pub fn get_user_variable(&self, name: &str) -> Option<String> {
        let value = self.load_shell_variables().get(name).cloned().or_else(|| self.get_variable(name))?;
        Some(value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    pub fn list_variable_names(&self) -> Vec<String> {
        let process_names = self.variables.keys().filter_map(|name| name.to_str().map(str::to_owned));
        process_names.chain(self.load_shell_variables().keys().cloned()).collect()
    }

    /// Searches the absolute entries of `PATH` for `name`, then `extra_directories`, and never the working directory.
    pub fn find_program(&self, name: &str, extra_directories: &[PathBuf]) -> Option<PathBuf> {
        let path = self.get_user_variable("PATH").unwrap_or_default();
        let directories = std::env::split_paths(&path)
            .filter(|directory| directory.is_absolute())
            .chain(extra_directories.iter().cloned());
        which::which_in(name, std::env::join_paths(directories).ok(), self.home_directory.as_ref()?).ok()
    }

    /// Returns a command that inherits only [`MINIMAL_VARIABLES`].
    pub fn create_minimal_command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(MINIMAL_VARIABLES.split(' ').filter_map(|name| Some((name, self.get_user_variable(name)?))));
        command
    }

    pub fn create_user_command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.envs(self.load_shell_variables());
        command
    }
}
