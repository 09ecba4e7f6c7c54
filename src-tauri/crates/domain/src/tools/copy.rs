//! Creates a normalized copy of a skill that every tool can load.

use serde_json::{Map, Value};

use crate::edit::{quote_yaml_string, to_inline_yaml};
use crate::skill::frontmatter::Frontmatter;
use crate::skill::{OVERRIDES_FILE, SKILL_FILE, Skill, is_skill_file};
use crate::skill_directory::{SkillDirectory, SkillDirectoryError, SkillFile, is_generated_file};
use crate::text::collapse_whitespace;

/// If a skill contains this directory, Claude Code starts its hooks and servers in every session.
const PLUGIN_DIRECTORY: &str = ".claude-plugin";

/// Returns `directory` renamed to `name`, with UTF-8 text, strict YAML, a quoted description and no plugin manifest.
/// `mcpConfig` is removed, because no tool reads it and it can contain secrets.
pub fn make_portable_copy(directory: &SkillDirectory, name: &str) -> Result<SkillDirectory, SkillDirectoryError> {
    let is_copied = |file: &&SkillFile| {
        let root_entry = file.path.split('/').next().unwrap_or_default();
        !(is_skill_file(root_entry)
            || root_entry == OVERRIDES_FILE
            || root_entry.eq_ignore_ascii_case(PLUGIN_DIRECTORY)
            || is_generated_file(&file.path))
    };
    let mut files: Vec<_> = directory.files().iter().filter(is_copied).cloned().collect();
    files.push(SkillFile::new_regular(SKILL_FILE, render_portable_skill_file(&directory.parse_skill(name), name)));
    SkillDirectory::new(files)
}

fn render_portable_skill_file(skill: &Skill, name: &str) -> String {
    let description =
        [Some(&skill.description), skill.title.as_ref()].into_iter().flatten().map(|text| collapse_whitespace(text));
    let description = description.into_iter().find(|text| !text.is_empty()).unwrap_or_else(|| name.to_owned());
    let render_file = |other_fields: String| {
        format!(
            "---\nname: {}\ndescription: {}\n{other_fields}---\n{}",
            quote_yaml_string(name),
            to_inline_yaml(&description.as_str().into()),
            skill.get_body()
        )
    };
    let entries = Frontmatter::parse(&skill.text).parse_entries();
    let verbatim = entries.iter().filter(|entry| is_retained_key(entry.key));
    let verbatim: String = verbatim.map(|entry| format!("{}\n", skill.text[entry.range.clone()].trim_end())).collect();
    let text = render_file(verbatim.clone());
    let reparsed = Skill::parse(name, text.as_bytes(), None);
    if !verbatim.contains("---")
        && reparsed.diagnostics.is_empty()
        && collect_retained_fields(&reparsed) == collect_retained_fields(skill)
    {
        return text;
    }
    render_file(
        collect_retained_fields(skill)
            .iter()
            .map(|(key, value)| format!("{}: {}\n", quote_yaml_string(key), to_inline_yaml(value)))
            .collect(),
    )
}

fn is_retained_key(key: &str) -> bool {
    !matches!(key.to_lowercase().replace(['-', '_'], "").as_str(), "name" | "description" | "mcpconfig")
}

fn collect_retained_fields(skill: &Skill) -> Map<String, Value> {
    skill
        .fields
        .iter()
        .filter(|(key, value)| is_retained_key(key) && !value.is_null())
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}
