//! Assigns variable names so that two different secrets never share one.

use std::collections::{HashMap, HashSet};

use super::names::contains_word;

/// Variables that shells, POSIX systems or Windows define. A reference to one would expand to an unrelated value.
const SYSTEM_VARIABLES: &str = "ALLUSERSPROFILE APPDATA BASH BASHOPTS BASHPID BROWSER CD CDPATH COLORTERM COLUMNS \
    COMPUTERNAME COMSPEC DATE DISPLAY EDITOR ENV ERRORLEVEL EUID GID GROUPS HISTFILE HISTSIZE HOME HOMEDRIVE HOMEPATH \
    HOST HOSTNAME HOSTTYPE IFS KEYBOARD_HACK KEYMAP KEYS KEYTIMEOUT LANG LANGUAGE LINENO LINES LOCALAPPDATA LOGNAME \
    MAIL MANPATH OLDPWD OPTARG OPTIND OS OSTYPE PAGER PATH PATHEXT PID PPID PROGRAMDATA PROGRAMFILES PROMPT PS1 PS2 \
    PS3 PS4 PUBLIC PWD RANDOM REPLY SECONDS SESSIONNAME SHELL SHELLOPTS SHLVL SSH_ASKPASS SSH_AUTH_SOCK SUDO_ASKPASS \
    SYSTEMDRIVE SYSTEMROOT TEMP TERM TIME TMP TMPDIR TTY TZ UID USER USERDOMAIN USERNAME USERPROFILE VISUAL WINDIR \
    XAUTHORITY";
const SYSTEM_PREFIXES: [&str; 6] = ["BASH_", "DYLD_", "LC_", "LD_", "XDG_", "ZSH_"];

#[derive(Clone, Default)]
pub(super) struct Variables {
    /// For each variable, its value and the owner at the time of its assignment.
    assignments: HashMap<String, (String, String)>,
    /// Variables that got a suffix, by their stem and value.
    suffixed: HashMap<(String, String), String>,
    last_suffixes: HashMap<String, usize>,
    reserved: HashSet<String>,
    owner: String,
}

impl Variables {
    /// Sets the skill or connection whose name prefixes a variable that another owner has taken.
    pub fn set_owner(&mut self, owner: &str) {
        owner.strip_suffix("/default").unwrap_or(owner).clone_into(&mut self.owner);
    }

    pub fn reserve_variable(&mut self, variable: &str) {
        self.reserved.insert(variable.to_owned());
    }

    /// Reserves each variable that `text` refers to as `${VAR}`.
    pub fn reserve_references(&mut self, text: &str) {
        for reference in text.split("${").skip(1) {
            self.reserve_variable(reference.split(is_separator).next().unwrap_or_default());
        }
    }

    /// Returns a variable derived from `name` that denotes `value` and no other value.
    pub fn assign_variable(&mut self, name: &str, value: &str) -> String {
        let mut variable = format_variable(name);
        let is_taken_by_owner = self.assignments.get(&variable).is_some_and(|(_, owner)| *owner == self.owner);
        if !self.is_available(&variable, value) && !is_taken_by_owner {
            variable = format_variable(&format!("{} {name}", self.owner));
        }
        if !self.is_available(&variable, value) {
            variable = self.append_suffix(variable, value);
        }
        self.assignments.entry(variable.clone()).or_insert_with(|| (value.to_owned(), self.owner.clone()));
        variable
    }

    fn append_suffix(&mut self, stem: String, value: &str) -> String {
        let key = (stem.clone(), value.to_owned());
        if let Some(variable) = self.suffixed.get(&key) {
            return variable.clone();
        }
        let mut suffix = self.last_suffixes.get(&stem).map_or(2, |last| last + 1);
        while !self.is_available(&format!("{stem}_{suffix}"), value) {
            suffix += 1;
        }
        let variable = format!("{stem}_{suffix}");
        self.last_suffixes.insert(stem, suffix);
        self.suffixed.insert(key, variable.clone());
        variable
    }

    fn is_available(&self, variable: &str, value: &str) -> bool {
        self.assignments.get(variable).map_or(!self.reserved.contains(variable), |(assigned, _)| assigned == value)
    }
}

fn is_separator(character: char) -> bool {
    !character.is_ascii_alphanumeric() && character != '_'
}

pub(super) fn format_variable(name: &str) -> String {
    let name = name.split(is_separator).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_uppercase();
    if contains_word(SYSTEM_VARIABLES, &name) || SYSTEM_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
        return format!("SECRET_{name}");
    }
    if name.starts_with(|character: char| character.is_ascii_digit()) { format!("HOST_{name}") } else { name }
}
