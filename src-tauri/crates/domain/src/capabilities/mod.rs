//! Detects a skill's capabilities: what it can execute, read or permit. Capabilities are reported, not rated.

mod commands;
mod fields;
mod hidden;
mod imports;
mod plugin;
mod scripts;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::plugin::MANIFEST as PLUGIN_MANIFEST;
use self::scripts::{SCRIPT_EXTENSIONS, is_script, list_executable_files};
pub use self::scripts::{can_start_scripts, read_script_content};
use crate::skill::{OVERRIDES_FILE, SKILL_FILE, Skill, is_skill_file};
use crate::skill_directory::{FileKind, SkillDirectory, split_path};
use crate::text::{decode_text, find_line_number};

/// A file with a NUL byte in this many leading bytes is treated as binary.
const BINARY_SNIFF_BYTES: usize = 1024;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Capability {
    pub kind: CapabilityKind,
    /// The file path, relative to the skill directory.
    pub path: String,
    pub line: Option<usize>,
    /// The verbatim command, permission or text.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CapabilityKind {
    Connection,
    Hook,
    ShellLine,
    AllowedTools,
    PluginManifest,
    FileImport,
    Script,
    DownloadAndRun,
    HiddenText,
}

impl CapabilityKind {
    /// Returns whether this kind can run code, read a file or extend permissions without a prompt from the tool.
    pub fn needs_approval(self) -> bool {
        self <= Self::FileImport
    }

    pub fn get_label(self) -> &'static str {
        match self {
            Self::Connection => "starts a server",
            Self::Hook => "runs a hook",
            Self::ShellLine => "runs a command when invoked",
            Self::AllowedTools => "pre-approves tools",
            Self::PluginManifest => "loads as a plugin",
            Self::FileImport => "imports a file",
            Self::Script => "has a script",
            Self::DownloadAndRun => "downloads and runs code",
            Self::HiddenText => "has text that a reader would not see",
        }
    }
}

/// Returns the capabilities of every file in `directory`, sorted by kind. `skill` is parsed from `directory`.
pub fn list_capabilities(skill: &Skill, directory: &SkillDirectory) -> Vec<Capability> {
    let skill_file_path = directory.find_skill_file().unwrap_or(SKILL_FILE);
    let mut capabilities = plugin::list_plugin_capabilities(directory);
    let is_plugin = !capabilities.is_empty();
    capabilities.extend(plugin::list_server_file_capabilities(directory));
    match directory.read_file(OVERRIDES_FILE) {
        None => capabilities.extend(scan_skill_file(skill, skill_file_path)),
        // Tools ignore the overrides file, so report both the frontmatter and the overrides.
        Some(overrides) => {
            let frontmatter_skill = Skill::parse("", directory.read_file(skill_file_path).unwrap_or_default(), None);
            capabilities.extend(scan_skill_file(&frontmatter_skill, skill_file_path));
            capabilities.extend(fields::list_override_capabilities(
                skill,
                &frontmatter_skill,
                &decode_text(overrides).0,
            ));
        }
    }
    for file in
        directory.files().iter().filter(|file| file.path != skill_file_path && file.kind != FileKind::EmptyDirectory)
    {
        let (path, bytes) = (file.path.as_str(), directory.read_file(&file.path).unwrap_or_default());
        capabilities.extend(is_script(file).then(|| Capability::new(CapabilityKind::Script, path, None, path)));
        if is_skill_file(split_path(path).1) || (is_plugin && has_extension(path, &["md"])) {
            capabilities.extend(scan_skill_file(&Skill::parse("", bytes, None), path));
        } else if !bytes[..bytes.len().min(BINARY_SNIFF_BYTES)].contains(&0)
            || encoding_rs::Encoding::for_bom(bytes).is_some()
        {
            capabilities.extend(scan_text(&decode_text(bytes).0, path));
        }
    }
    capabilities.sort_by_key(|capability| capability.kind);
    capabilities
}

/// Returns the capability kinds that are detectable from `skill` and the file names in `paths` alone.
pub fn list_capability_kinds<'a>(skill: &Skill, paths: impl Iterator<Item = &'a str>) -> Vec<CapabilityKind> {
    let by_name = paths.filter_map(|path| match path {
        _ if path.eq_ignore_ascii_case(plugin::MANIFEST) => Some(CapabilityKind::PluginManifest),
        _ if path.eq_ignore_ascii_case(plugin::SERVER_FILE) => Some(CapabilityKind::Connection),
        _ => has_extension(path, &SCRIPT_EXTENSIONS).then_some(CapabilityKind::Script),
    });
    let mut kinds: Vec<_> =
        scan_skill_file(skill, SKILL_FILE).iter().map(|capability| capability.kind).chain(by_name).collect();
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

/// Returns the capabilities that `new` adds to `old`, and whether they require approval. A modified file counts as
/// added if a hook, command or server can execute it.
pub fn diff_capabilities(old: &SkillDirectory, new: &SkillDirectory) -> (Vec<Capability>, bool) {
    let [before, after] = [old, new].map(|directory| list_capabilities(&directory.parse_skill(""), directory));
    let existing: HashSet<_> =
        before.iter().map(|capability| (capability.kind, &capability.path, &capability.text)).collect();
    let is_new = |capability: &&Capability| !existing.contains(&(capability.kind, &capability.path, &capability.text));
    let mut added: Vec<_> =
        after.iter().filter(is_new).filter(|capability| capability.kind != CapabilityKind::Script).cloned().collect();
    let mut needs_approval = added.iter().any(|capability| capability.kind.needs_approval());
    let can_start_scripts = can_start_scripts(&after);
    for file in list_executable_files(new, &after) {
        let old_content = read_script_content(old, &file.path);
        if old_content != read_script_content(new, &file.path) {
            let change = if old_content.is_some() { "changed" } else { "new" };
            added.push(Capability::new(CapabilityKind::Script, &file.path, None, format!("{} ({change})", file.path)));
            needs_approval |= can_start_scripts;
        }
    }
    (added, needs_approval)
}

impl Capability {
    fn new(kind: CapabilityKind, path: &str, line: Option<usize>, text: impl Into<String>) -> Self {
        Self { kind, path: path.to_owned(), line, text: text.into() }
    }
}

fn scan_skill_file(skill: &Skill, path: &str) -> Vec<Capability> {
    let mut capabilities = fields::list_declared_capabilities(skill, path);
    // Scan the whole file, because a tool can end the frontmatter earlier than this parser does.
    capabilities.extend(locate_matches(
        CapabilityKind::ShellLine,
        path,
        &skill.text,
        commands::find_shell_commands(&skill.text),
    ));
    capabilities.extend(locate_matches(
        CapabilityKind::FileImport,
        path,
        &skill.text,
        imports::find_file_imports(&skill.text),
    ));
    capabilities.extend(scan_text(&skill.text, path));
    capabilities
}

fn scan_text(text: &str, path: &str) -> Vec<Capability> {
    let mut hidden = hidden::find_invisible_characters(text);
    hidden.extend(
        has_extension(path, &["md", "mdx", "markdown"]).then(|| hidden::find_comments(text)).into_iter().flatten(),
    );
    let downloads =
        locate_matches(CapabilityKind::DownloadAndRun, path, text, commands::find_download_executions(text));
    downloads.chain(locate_matches(CapabilityKind::HiddenText, path, text, hidden)).collect()
}

/// A byte offset and the text that matched there.
type TextMatch = (usize, String);

fn locate_matches(
    kind: CapabilityKind,
    path: &str,
    text: &str,
    mut matches: Vec<TextMatch>,
) -> impl Iterator<Item = Capability> {
    matches.sort_unstable();
    let (mut line, mut scanned_offset) = (1, 0);
    matches.into_iter().map(move |(offset, matched_text)| {
        line += find_line_number(&text[scanned_offset..], offset - scanned_offset) - 1;
        scanned_offset = offset;
        Capability::new(kind, path, Some(line), matched_text)
    })
}

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, extension)| extensions.iter().any(|candidate| candidate.eq_ignore_ascii_case(extension)))
}
