//! Determines which files of a skill can be executed. A script can source or load any file, so every file counts
//! unless it is documentation or media.

use std::collections::HashSet;

use super::{Capability, CapabilityKind, has_extension};
use crate::skill::{OVERRIDES_FILE, is_skill_file};
use crate::skill_directory::{FileKind, SkillDirectory, SkillFile, is_generated_file, split_path};

pub const SCRIPT_EXTENSIONS: [&str; 22] = [
    "sh",
    "bash",
    "zsh",
    "fish",
    "command",
    "py",
    "js",
    "mjs",
    "cjs",
    "ts",
    "mts",
    "rb",
    "pl",
    "php",
    "lua",
    "ps1",
    "bat",
    "cmd",
    "vbs",
    "applescript",
    "exe",
    "jar",
];
const TEXT_EXTENSIONS: [&str; 7] = ["md", "mdx", "mdc", "markdown", "txt", "rst", "adoc"];
const MEDIA_EXTENSIONS: [&str; 19] = [
    "png", "jpg", "jpeg", "gif", "webp", "avif", "svg", "ico", "bmp", "pdf", "mp3", "wav", "mp4", "mov", "webm", "ttf",
    "otf", "woff", "woff2",
];
const DOCUMENT_NAMES: [&str; 12] = [
    "authors",
    "changelog",
    "copying",
    "licence",
    "license",
    "license-apache",
    "license-mit",
    "notice",
    "readme",
    ".gitattributes",
    ".gitignore",
    ".gitkeep",
];
/// Prefixes of the `.txt` files that pip and CMake load by convention.
const BUILD_FILE_PREFIXES: [&str; 3] = ["requirements", "constraints", "cmakelists"];

/// Returns whether one of `capabilities` can start a script without a prompt from the tool.
pub fn can_start_scripts(capabilities: &[Capability]) -> bool {
    capabilities.iter().any(|capability| match capability.kind {
        CapabilityKind::AllowedTools => capability.text.contains("Bash"),
        CapabilityKind::FileImport => false,
        kind => kind.needs_approval(),
    })
}

/// Returns the content that an approval of `path` covers: the file's bytes, or the target path of a symlink that does
/// not resolve to a file.
pub fn read_script_content<'a>(directory: &'a SkillDirectory, path: &str) -> Option<&'a [u8]> {
    directory.read_file(path).or_else(|| directory.get(path).map(|file| file.bytes.as_slice()))
}

/// Returns the files of `directory` that `capabilities` could execute, or only its scripts if they can start none.
/// A text document counts if a capability or another file that counts contains its name.
pub fn list_executable_files<'a>(directory: &'a SkillDirectory, capabilities: &[Capability]) -> Vec<&'a SkillFile> {
    let files = directory.files().iter();
    let files = files.filter(|file| file.kind != FileKind::EmptyDirectory && !is_generated_file(&file.path));
    if !can_start_scripts(capabilities) {
        return files.filter(|file| is_script(file)).collect();
    }
    let (documents, mut executable_files): (Vec<_>, Vec<_>) = files.partition(|file| is_document(directory, file));
    let is_separator = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"._-".contains(byte);
    let text_names: HashSet<_> = documents
        .iter()
        .filter(|file| !has_extension(&file.path, &MEDIA_EXTENSIONS))
        .map(|file| split_path(&file.path).1.as_bytes())
        .collect();
    let tokens = executable_files.iter().copied().flat_map(|file| file.bytes.split(is_separator));
    let referenced_names: HashSet<_> = tokens.filter(|token| text_names.contains(token)).collect();
    let executors: Vec<_> = capabilities
        .iter()
        .filter(|capability| capability.kind.needs_approval() && capability.kind != CapabilityKind::FileImport)
        .collect();
    executable_files.extend(documents.into_iter().filter(|file| {
        let name = split_path(&file.path).1;
        !is_skill_file(name)
            && (referenced_names.contains(name.as_bytes())
                || executors.iter().any(|executor| executor.text.contains(name)))
    }));
    executable_files.sort_by(|left, right| left.path.cmp(&right.path));
    executable_files
}

pub fn is_script(file: &SkillFile) -> bool {
    has_extension(&file.path, &SCRIPT_EXTENSIONS)
        || file.bytes.starts_with(b"#!/")
        || file.bytes.starts_with(b"\x7fELF")
        || (file.is_executable() && !split_path(&file.path).1.contains('.'))
}

/// Returns whether `file` is documentation, media or the overrides file, whose capabilities are listed separately.
fn is_document(directory: &SkillDirectory, file: &SkillFile) -> bool {
    let name = split_path(&file.path).1.to_ascii_lowercase();
    let is_build_file = name.ends_with(".txt") && BUILD_FILE_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    let has_document_name = has_extension(&name, &TEXT_EXTENSIONS)
        || has_extension(&name, &MEDIA_EXTENSIONS)
        || DOCUMENT_NAMES.contains(&name.as_str())
        || file.path == OVERRIDES_FILE;
    has_document_name && !is_build_file && !is_script(file) && directory.read_file(&file.path).is_some()
}
