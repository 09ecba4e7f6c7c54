//! Redacts the files of a skill.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::connections::{ConnectionPass, Secret};
use super::detection::Sensitivity;
use super::encoding::{decode_with_encoding, encode_text};
use super::gitignore::IgnoreRules;
use super::symlinks::{list_secret_paths, list_valid_symlinks, resolve_symlinks};
use super::{Edit, Omission, OmissionReason, Redactor, SecretMatch, apply_edits, is_secret_file};
use crate::edit::decode_if_text;
use crate::skill::frontmatter::Frontmatter;
use crate::skill::{OVERRIDES_FILE, Skill, is_skill_file};
use crate::skill_directory::{
    FileKind, SkillDirectory, SkillDirectoryError, SkillFile, SymlinkMap, is_generated_file, split_path,
};

/// Bounds the number of searches through one file. Further secrets are still replaced, by rewriting the file.
const MAX_LOCATED_SECRETS: usize = 256;

/// A file whose MCP server definitions contain secrets.
pub(super) struct RedactedConfig {
    /// The file with those definitions redacted and serialized as JSON, in which `${VAR}` is always quoted.
    rewritten_text: String,
    secrets: Vec<Secret>,
}

impl Redactor {
    /// Removes secret files and the files that a `.gitignore` excludes, and redacts the other text files. A file
    /// without secrets keeps its bytes. `name` prefixes the listed paths.
    pub fn redact_directory(
        &mut self,
        name: &str,
        directory: SkillDirectory,
    ) -> Result<SkillDirectory, SkillDirectoryError> {
        let secret_paths = list_secret_paths(&directory);
        let mut files = directory.into_files();
        let valid_symlinks = list_valid_symlinks(&files);
        let rules = IgnoreRules::parse(&files);
        let mut ignored_paths = BTreeSet::new();
        files.retain(|file| {
            let ignored_path = rules.find_ignored_path(file).filter(|_| !is_skill_file(&file.path));
            ignored_paths
                .extend(ignored_path.filter(|path| !is_generated_file(path)).map(|path| format!("{name}/{path}")));
            // A value from an ignored file, such as `.env`, may be repeated in a file that is not ignored.
            if ignored_path.is_some() && secret_paths.contains(&file.path) {
                self.register_bytes(&file.bytes);
            }
            ignored_path.is_none()
        });
        self.omissions
            .extend(ignored_paths.into_iter().map(|path| Omission { path, reason: OmissionReason::Gitignore }));
        self.omit_broken_symlinks(name, &mut files, &valid_symlinks, OmissionReason::Gitignore);
        self.redact_files(name, files, &secret_paths)
    }

    /// Like [`Self::redact_directory`], but retains ignored files, because the source published them.
    pub fn redact_published_directory(
        &mut self,
        name: &str,
        directory: SkillDirectory,
    ) -> Result<SkillDirectory, SkillDirectoryError> {
        let secret_paths = list_secret_paths(&directory);
        self.redact_files(name, directory.into_files(), &secret_paths)
    }

    fn redact_files(
        &mut self,
        name: &str,
        files: Vec<SkillFile>,
        secret_paths: &HashSet<String>,
    ) -> Result<SkillDirectory, SkillDirectoryError> {
        self.variables.set_owner(name);
        let valid_symlinks = list_valid_symlinks(&files);
        let files = files.into_iter().filter(|file| !is_generated_file(&file.path));
        let (secret_files, mut files): (Vec<_>, Vec<_>) = files.partition(|file| secret_paths.contains(&file.path));
        self.omit_broken_symlinks(name, &mut files, &valid_symlinks, OmissionReason::SecretFile);
        let symlinks = resolve_symlinks(&files).into_iter().filter(|(path, _)| is_configuration_file(path));
        let aliases: HashMap<_, _> = symlinks.map(|(path, target)| (target, path)).collect();
        let mut text_files = Vec::new();
        for file in files.iter_mut().filter(|file| file.kind != FileKind::Symlink) {
            if let Some((text, encoding)) = decode_with_encoding(&file.bytes) {
                let alias = aliases.get(&file.path).unwrap_or(&file.path);
                text_files.push((self.parse_configuration(alias, &text), file, text, encoding));
            }
        }
        for (_, _, text, _) in &text_files {
            self.register_secrets(text);
        }
        for file in secret_files {
            self.register_bytes(&file.bytes);
            self.omissions.push(Omission { path: format!("{name}/{}", file.path), reason: OmissionReason::SecretFile });
        }
        for (configuration, file, text, encoding) in text_files {
            let path = format!("{name}/{}", file.path);
            let alias = aliases.get(&file.path).unwrap_or(&file.path);
            let (edits, unlocated_variables) = self.find_file_edits(alias, &text, configuration.as_ref());
            unlocated_variables.iter().for_each(|variable| self.record_replacement(&path, 1, variable));
            self.record_edits(&path, &text, &edits);
            if let Some(configuration) = configuration {
                file.bytes = encode_text(self.redact_text(&configuration.rewritten_text), encoding);
            } else if !edits.is_empty() {
                file.bytes = encode_text(apply_edits(&text, &edits), encoding);
            }
        }
        SkillDirectory::new(files)
    }

    /// Removes each of `previously_valid` symlinks whose target is no longer in `files`.
    fn omit_broken_symlinks(
        &mut self,
        name: &str,
        files: &mut Vec<SkillFile>,
        previously_valid: &HashSet<String>,
        reason: OmissionReason,
    ) {
        let valid = list_valid_symlinks(files);
        let broken = files.extract_if(.., |file| previously_valid.contains(&file.path) && !valid.contains(&file.path));
        self.omissions.extend(broken.map(|file| Omission { path: format!("{name}/{}", file.path), reason }));
    }

    /// Redacts a file for display, preserving its layout where possible. A secret file is replaced entirely.
    pub fn redact_file(&mut self, path: &str, text: &str) -> String {
        if is_secret_file(path, text.as_bytes()) {
            return self.redact_secret_file(text);
        }
        let configuration = self.parse_configuration(path, text);
        match (self.find_file_edits(path, text, configuration.as_ref()), configuration) {
            ((_, unlocated), Some(configuration)) if !unlocated.is_empty() => {
                self.redact_text(&configuration.rewritten_text)
            }
            ((edits, _), _) => apply_edits(text, &edits),
        }
    }

    /// Redacts the file at `path` that a model requested, following symlinks, or returns why it is refused.
    pub fn redact_requested_file(&mut self, directory: &SkillDirectory, path: &str) -> Result<String, String> {
        let bytes = directory.read_file(path).ok_or_else(|| format!("The skill has no file {path}"))?;
        let target = SymlinkMap::from_files(directory.files()).resolve_path(path).unwrap_or_default();
        if is_generated_file(&target) || is_secret_file(path, bytes) || list_secret_paths(directory).contains(&target) {
            return Err(format!("{path} is private"));
        }
        let text = decode_if_text(bytes).ok_or_else(|| format!("{path} is not text, or is too large to read"))?;
        Ok(self.redact_file(if is_configuration_file(path) { path } else { &target }, &text))
    }

    pub(super) fn redact_secret_file(&mut self, text: &str) -> String {
        if text.is_empty() {
            return String::new();
        }
        format!("${{{}}}\n", self.variables.assign_variable("secret file", text))
    }

    fn register_bytes(&mut self, bytes: &[u8]) {
        if let Some((text, _)) = decode_with_encoding(bytes) {
            self.register_secrets(&text);
        }
    }

    /// Also returns the variables of secrets that do not occur literally, because they are escaped or folded.
    fn find_file_edits(
        &mut self,
        path: &str,
        text: &str,
        configuration: Option<&RedactedConfig>,
    ) -> (Vec<Edit>, Vec<String>) {
        let (mut declared, mut unlocated_variables) = (Vec::new(), Vec::new());
        if let Some(configuration) = configuration {
            let fields = if is_skill_file(path) { &text[..Frontmatter::parse(text).body_start] } else { text };
            let is_word_character = |character: char| character.is_alphanumeric() || character == '_';
            for (index, Secret { variable, value }) in configuration.secrets.iter().enumerate() {
                let match_count = declared.len();
                let searched = if index < MAX_LOCATED_SECRETS { fields } else { "" };
                for (start, _) in searched.match_indices(value.as_str()) {
                    let (before, after) = (&fields[..start], &fields[start + value.len()..]);
                    if !(before.ends_with(is_word_character)
                        || before.ends_with("${")
                        || after.starts_with(is_word_character))
                    {
                        let name = if *value == self.home_directory { String::new() } else { variable.clone() };
                        declared.push(SecretMatch { range: start..start + value.len(), name });
                    }
                }
                unlocated_variables.extend((declared.len() == match_count).then(|| variable.clone()));
            }
        }
        (self.find_edits(text, Sensitivity::Prose, declared), unlocated_variables)
    }

    /// Returns `None` unless the file defines MCP servers that contain secrets.
    pub(super) fn parse_configuration(&mut self, path: &str, text: &str) -> Option<RedactedConfig> {
        let text = text.trim_start_matches('\u{feff}');
        let original: Value = if is_skill_file(path) {
            Skill::parse("", text.as_bytes(), None).fields.into()
        } else if is_configuration_file(path) {
            serde_json::from_str(text).ok()?
        } else {
            return None;
        };
        let (mut redacted, mut pass) = (original.clone(), ConnectionPass::new(self));
        pass.redact_servers(&mut redacted);
        if redacted == original {
            return None;
        }
        let (mut secrets, mut variables) = (pass.secrets, HashSet::new());
        secrets.retain(|secret| variables.insert(secret.variable.clone()));
        if !is_skill_file(path) {
            return Some(RedactedConfig { rewritten_text: format!("{redacted:#}\n"), secrets });
        }
        let mut rewritten_text = text.to_owned();
        for (name, value) in redacted.as_object()?.iter().filter(|(name, value)| original[name] != **value) {
            let range = Frontmatter::parse(&rewritten_text).find_entry(name)?.range;
            rewritten_text.replace_range(range, &format!("{name}: {value}\n"));
        }
        Some(RedactedConfig { rewritten_text, secrets })
    }
}

/// Whether the file at `path` can define MCP servers.
fn is_configuration_file(path: &str) -> bool {
    is_skill_file(path) || path == OVERRIDES_FILE || split_path(path).1.ends_with("mcp.json")
}
