//! Parses `/name` commands and formats the invoked skill for the model.

use std::fmt::Write;

use serde_json::Value;

use super::arguments::{escape_positions_in_code, fill_argument_string, fill_arguments};
use crate::name::make_slug;
use crate::skill::{OVERRIDES_FILE, Skill, is_skill_file};
use crate::skill_directory::is_generated_file;
use crate::stack::{Mode, Stack, StackedSkill};

const DIRECTORY_VARIABLE: &str = "${CLAUDE_SKILL_DIR}";
const DISABLE_INVOCATION_FIELD: &str = "disable-model-invocation";
/// The frontmatter fields that Claude Code interprets, besides `name` and `description`.
const CLIENT_FIELDS: [&str; 10] = [
    "when_to_use",
    "argument-hint",
    "arguments",
    "allowed-tools",
    "hooks",
    "model",
    "effort",
    "context",
    "agent",
    "shell",
];

/// A message that starts with `/name`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SlashCommand<'a> {
    /// The command name, normalized to a local skill name.
    pub name: String,
    pub arguments: &'a str,
}

impl<'a> SlashCommand<'a> {
    /// Returns `None` unless `message` starts with `/name`. A path such as `/etc/hosts` is not a command.
    pub fn parse(message: &'a str) -> Option<Self> {
        let rest = message.trim().strip_prefix('/')?;
        let (name, arguments) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        (!name.is_empty() && !name.contains('/'))
            .then(|| Self { name: make_slug(name), arguments: arguments.trim_start() })
    }
}

/// Returns the on-demand skills that `message` references as `/name` after its first word, without duplicates.
pub fn find_mentioned_skills<'a>(stack: &'a Stack, message: &str) -> Vec<&'a StackedSkill> {
    let mut names = message.split_whitespace().map(|word| SlashCommand::parse(word).map(|command| command.name));
    let first = names.next().flatten();
    let mentioned_names: Vec<String> = names.flatten().filter(|name| Some(name) != first.as_ref()).collect();
    stack.iter_active_in_mode(Mode::OnDemand).filter(|stacked| mentioned_names.contains(&stacked.name)).collect()
}

/// Returns whether `stacked` is on demand and does not set `disable-model-invocation`.
pub fn is_model_invocable(stacked: &StackedSkill) -> bool {
    let is_true =
        |value: &Value| *value == true || value.as_str().is_some_and(|text| text.eq_ignore_ascii_case("true"));
    stacked.mode == Mode::OnDemand && !stacked.skill.get_field(DISABLE_INVOCATION_FIELD).is_some_and(is_true)
}

/// Returns the message that invokes `stacked` with `arguments`. Embedded commands are not executed.
pub fn format_skill_message(stacked: &StackedSkill, arguments: &str) -> String {
    let template = build_template(&stacked.skill);
    format_message(stacked, &template, |body| fill_arguments(body, &list_argument_names(&stacked.skill), arguments))
}

/// Formats the result of the MCP tool `load_skill`, whose `arguments` is free text and fills only `$ARGUMENTS`.
pub fn format_loaded_skill(stacked: &StackedSkill, arguments: &str) -> String {
    format_message(stacked, stacked.skill.get_body(), |body| fill_argument_string(body, arguments))
}

fn format_message(stacked: &StackedSkill, body: &str, fill_placeholders: impl FnOnce(&str) -> String) -> String {
    let directory = stacked.directory.as_deref();
    let body = body.trim_start_matches('\n').replace(DIRECTORY_VARIABLE, directory.unwrap_or("."));
    let files =
        directory.map(|directory| format!("Its supporting files are in `{directory}`.\n\n")).unwrap_or_default();
    format!("## Invoked skill: {}\n\n{files}{}", stacked.name, fill_placeholders(&body).trim_end())
}

/// Returns the body to fill. `$N` in code is a placeholder only if the skill declares that it takes arguments.
fn build_template(skill: &Skill) -> String {
    let declares_arguments = ["arguments", "argument-hint"].iter().any(|field| skill.get_field(field).is_some());
    if declares_arguments { skill.get_body().to_owned() } else { escape_positions_in_code(skill.get_body()) }
}

/// Renders the `SKILL.md` that a run passes to Claude Code, with the local name and normalized frontmatter. Model
/// invocation is disabled for a skill that is already in the prompt.
pub fn render_plugin_skill_file(stacked: &StackedSkill) -> String {
    let required_fields = [
        ("name", Value::from(stacked.name.as_str())),
        ("description", stacked.skill.description.as_str().into()),
        (DISABLE_INVOCATION_FIELD, (!is_model_invocable(stacked)).into()),
    ];
    let client_fields =
        CLIENT_FIELDS.into_iter().filter_map(|name| Some((name, stacked.skill.get_field(name)?.clone())));
    let mut file = "---\n".to_owned();
    for (name, value) in required_fields.into_iter().chain(client_fields) {
        // The client ends the frontmatter at `---`, even inside a string.
        let _ = writeln!(file, "{name}: {}", value.to_string().replace("---", r"-\u002d\u002d"));
    }
    format!("{file}---\n{}", build_template(&stacked.skill))
}

fn list_argument_names(skill: &Skill) -> Vec<&str> {
    match skill.get_field("arguments") {
        Some(Value::Array(names)) => names.iter().filter_map(Value::as_str).collect(),
        Some(Value::String(names)) => names.split_whitespace().collect(),
        _ => Vec::new(),
    }
}

/// Returns whether `path` is a supporting file, as opposed to skill metadata or a generated file.
pub fn is_supporting_file(path: &str) -> bool {
    !(is_skill_file(path) || path == OVERRIDES_FILE || path.starts_with(".claude-plugin") || is_generated_file(path))
}
