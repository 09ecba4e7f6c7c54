//! Checks the layers and the vocabulary of the source tree.

use std::path::Path;

use walkdir::WalkDir;

/// From the lowest layer to the highest. A module imports only modules of lower layers.
const LAYERS: [&[&str]; 7] = [
    &["store"],
    &["library", "redaction", "semantic", "settings", "tools"],
    &["assistants", "catalog"],
    &["discovery"],
    &["projects"],
    &["apply", "install", "runs", "sharing"],
    &["api", "lib", "tidy"],
];
const BANNED_WORDS: &str =
    "belongings complaint doubt eventually litter patience setback shelf shelves sighting upkeep wanted";
/// Serialized spellings that users depend on.
const FROZEN_NAMES: [&str; 1] = ["wanted_name"];

/// Returns the path relative to `root` and the content of each Rust and TypeScript file below it.
fn read_sources(root: &Path) -> Vec<(String, String)> {
    let is_source = |entry: &walkdir::DirEntry| {
        !["node_modules", "target", "dist", "gen"].contains(&entry.file_name().to_str().unwrap())
    };
    let paths = WalkDir::new(root).into_iter().filter_entry(is_source).map(|entry| entry.unwrap().into_path());
    let paths = paths.filter(|path| {
        path.extension().is_some_and(|extension| ["rs", "ts", "tsx"].iter().any(|source| extension == *source))
    });
    let read = |path: std::path::PathBuf| {
        (path.strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/"), std::fs::read_to_string(&path).unwrap())
    };
    let sources: Vec<_> = paths.map(read).filter(|(path, _)| !path.ends_with("tidy.rs")).collect();
    assert!(!sources.is_empty(), "no source files below {}", root.display());
    sources
}

fn find_layer(module: &str) -> usize {
    LAYERS.iter().position(|layer| layer.contains(&module)).unwrap_or_else(|| panic!("crate::{module} is in no layer"))
}

#[test]
fn modules_respect_the_layers() {
    for (path, text) in read_sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        let module = path.split(['/', '.']).next().unwrap();
        assert!(module == "api" || !text.contains("impl Engine"), "{path} extends the facade");
        assert!(module == "store" || !text.contains("sqlx::"), "{path} contains SQL");
        assert!(!text.contains("super::super::"), "{path} must name other modules from `crate::`");
        for rest in text.split("crate::").skip(1).filter(|rest| !rest.starts_with("api::fixture")) {
            let imported =
                rest.split(|character: char| !character.is_alphanumeric() && character != '_').next().unwrap();
            assert!(imported == module || find_layer(imported) < find_layer(module), "{path} imports {imported}");
        }
    }
}

#[test]
fn sources_avoid_the_banned_words() {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..");
    let mut violations = Vec::new();
    for (path, text) in ["src-tauri", "ui/src", "tests"].iter().flat_map(|root| read_sources(&repository.join(root))) {
        // A backslash continues a string literal on the next line.
        for line in text.replace("\\\n", "").lines() {
            // String literals are at the odd indexes, and may contain any word.
            let code = line.split('"').step_by(2).collect::<String>().to_lowercase();
            let code = FROZEN_NAMES.iter().fold(code, |code, name| code.replace(name, ""));
            let words = BANNED_WORDS.split(' ').filter(|word| code.contains(word));
            violations.extend(words.map(|word| format!("{path}: {word}")));
        }
    }
    assert!(violations.is_empty(), "{violations:#?}");
}
