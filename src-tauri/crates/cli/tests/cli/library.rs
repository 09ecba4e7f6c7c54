//! Installed skills: authoring, checks, updates, undo and fault recovery.

mod approvals;
mod authoring;
mod database;
mod editor;
#[cfg(target_os = "linux")]
mod faults;
mod history;
#[cfg(unix)]
mod storage;
mod undo;
mod updates;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::Sandbox;

/// Returns the text of each file below `root` by relative path, or an empty map if `root` is missing.
fn read_tree(root: &Path) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(root).into_iter().flatten().flatten() {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            files.extend(read_tree(&entry.path()).into_iter().map(|(path, text)| (format!("{name}/{path}"), text)));
        } else {
            files.insert(name, fs::read_to_string(entry.path()).unwrap());
        }
    }
    files
}

fn read_skill(sandbox: &Sandbox, name: &str) -> String {
    sandbox.read_file(sandbox.locate_skill(name).join("SKILL.md"))
}

/// Replaces `old` with `new` in the `SKILL.md` of the installed skill `name`, bypassing Kitbag.
fn edit_skill(sandbox: &Sandbox, name: &str, old: &str, new: &str) {
    sandbox.write_file(sandbox.locate_skill(name).join("SKILL.md"), read_skill(sandbox, name).replace(old, new));
}

/// Returns the `kitbag list` row of the skill `name`, or null.
fn find_row(sandbox: &Sandbox, name: &str) -> Value {
    sandbox.run_json(&["list"]).as_array().unwrap().iter().find(|row| row["name"] == name).cloned().unwrap_or_default()
}

fn get_prompt(sandbox: &Sandbox, assistant: &str) -> String {
    sandbox.run_json(&["prompt", assistant])["append"].as_str().unwrap().to_owned()
}
