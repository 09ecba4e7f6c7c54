//! Detects technologies from a project's manifest files.

use serde_json::Value;

use super::{Layer, Technology, find_technology, list_technologies};
use crate::skill_directory::split_path;

const NPM_MANIFEST: &str = "package.json";
const MANIFESTS: &str = "package.json composer.json cargo.toml pyproject.toml requirements* pipfile go.mod gemfile \
    pom.xml build.gradle* *.csproj pubspec.yaml mix.exs docker-compose* compose.y* schema.prisma";
const DEPENDENCY_KEYS: [&str; 5] = ["dependencies", "devDependencies", "peerDependencies", "require", "require-dev"];
/// Prefixes of manifest lines that can mention a package without declaring a dependency.
const IGNORED_LINE_PREFIXES: [&str; 6] = ["#", "//", "<!--", "description", "<description", "keywords"];

pub struct ProjectFile {
    /// The path relative to the project root, with `/` separators.
    pub path: String,
    /// The file's content. It may be empty unless the file is a manifest.
    pub text: String,
}

pub fn is_manifest(file_name: &str) -> bool {
    let name = file_name.to_lowercase();
    MANIFESTS.split_whitespace().any(|pattern| matches_glob(pattern, &name))
}

/// Returns each detected technology with the path of the first file that indicates it, in table order.
pub fn detect_technologies(files: &[ProjectFile]) -> Vec<(&'static Technology, &str)> {
    let mut detected: Vec<(&Technology, &str)> = Vec::new();
    for file in files {
        let name = split_path(&file.path).1.to_lowercase();
        let packages = parse_packages(&name, &file.text);
        let is_used = |technology: &&Technology| {
            let patterns = if name == NPM_MANIFEST { &technology.npm } else { &technology.packages };
            technology.files.iter().any(|pattern| matches_glob(pattern, &name))
                || patterns.iter().any(|pattern| packages.iter().any(|package| matches_glob(pattern, package)))
        };
        let mut used: Vec<_> = list_technologies().iter().filter(is_used).collect();
        used.extend(
            used.clone().iter().flat_map(|technology| &technology.implies).filter_map(|id| find_technology(id)),
        );
        detected.extend(used.into_iter().map(|technology| (technology, file.path.as_str())));
    }
    if !detected.iter().any(|(technology, _)| technology.layer == Layer::Frontend) {
        let manifest = files.iter().find(|file| file.path == NPM_MANIFEST);
        detected.extend(find_technology("nodejs").zip(manifest.map(|file| file.path.as_str())));
    }
    list_technologies()
        .iter()
        .filter_map(|technology| detected.iter().find(|(used, _)| used.id == technology.id).copied())
        .collect()
}

fn parse_packages(file_name: &str, text: &str) -> Vec<String> {
    if let Some(manifest) = file_name.ends_with(".json").then(|| serde_json::from_str::<Value>(text).ok()).flatten() {
        let groups = DEPENDENCY_KEYS.iter().filter_map(|key| manifest[key].as_object());
        return groups.flat_map(|group| group.keys().cloned()).collect();
    }
    let is_ignored =
        |line: &str| IGNORED_LINE_PREFIXES.iter().any(|start| line.starts_with(start)) || line.ends_with("// indirect");
    let lines = text.lines().map(str::trim).filter(|line| !is_ignored(line));
    let words = lines.flat_map(|line| line.split(|ch: char| !ch.is_alphanumeric() && !"-_./@".contains(ch)));
    words.map(|word| word.trim_end_matches(".workspace").to_lowercase()).collect()
}

fn matches_glob(pattern: &str, name: &str) -> bool {
    match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(end), _) => name.ends_with(end),
        (_, Some(start)) => name.starts_with(start),
        _ => name == pattern,
    }
}
