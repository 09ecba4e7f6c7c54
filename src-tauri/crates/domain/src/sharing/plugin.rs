//! Exports an assistant as a Claude Code plugin, with its skills, its connections and an agent that has its prompt.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::capabilities::PLUGIN_MANIFEST;
use crate::invocation::build_mcp_config;
use crate::name::make_slug;
use crate::prompt::{ConflictResolution, compose_prompt};
use crate::redaction::Redactor;
use crate::skill_directory::{FileKind, SkillDirectory, SkillDirectoryError, SkillFile};
use crate::stack::{Stack, StackedSkill};
use crate::text::compute_sha256_hex;
use crate::tools::make_portable_copy;

/// Every top-level entry of an exported plugin directory.
pub const ROOT_ENTRIES: [&str; 4] = [".claude-plugin", ".mcp.json", "agents", "skills"];

pub struct ExportedPlugin {
    pub directory: SkillDirectory,
    /// The qualified agent name, `plugin:agent`.
    pub agent: String,
}

impl ExportedPlugin {
    /// `skills` contains the directory of each active skill of `stack`, in order.
    pub fn from_stack(
        assistant: &str,
        stack: &Stack,
        resolutions: &[ConflictResolution],
        skills: Vec<SkillDirectory>,
        redactor: &mut Redactor,
    ) -> Result<Self, SkillDirectoryError> {
        let name = make_plugin_name(assistant);
        let mut files = Vec::new();
        let mut plugin_stack = Stack { skills: Vec::new(), ..stack.clone() };
        for (stacked, folder) in stack.iter_active().zip(skills) {
            let root = format!("skills/{}", stacked.name);
            plugin_stack.skills.push(StackedSkill {
                skill: Arc::new(folder.parse_skill(&stacked.name)),
                directory: stacked.directory.as_ref().map(|_| format!("${{CLAUDE_PLUGIN_ROOT}}/{root}")),
                ..stacked.clone()
            });
            let copied = make_portable_copy(&folder, &stacked.name)?.into_files().into_iter();
            let retained = copied.filter(|file| file.kind != FileKind::EmptyDirectory);
            files.extend(retained.map(|file| SkillFile { path: format!("{root}/{}", file.path), ..file }));
        }
        plugin_stack.persona = redactor.redact_document("persona", &stack.persona);
        let mut resolutions = resolutions.to_vec();
        for line in resolutions
            .iter_mut()
            .flat_map(|resolution| resolution.disregard.iter_mut().chain([&mut resolution.follow]))
        {
            line.text = redactor.redact_text(&line.text);
        }
        let prompt = compose_prompt(&plugin_stack, &resolutions);
        if !prompt.connections.is_empty() {
            let connections: Vec<_> =
                prompt.connections.iter().map(|server| redactor.redact_connection(server)).collect();
            files.push(make_json_file(".mcp.json", &build_mcp_config(&connections)));
        }

        let description = format!("The {assistant} assistant, with its skills.");
        let model = stack.model.as_ref().filter(|model| is_claude_model(model));
        let model = model.map(|model| format!("model: {}\n", json!(model))).unwrap_or_default();
        let agent = format!(
            "---\nname: {}\ndescription: {}\n{model}---\n\n{}\n",
            json!(name),
            json!(description),
            prompt.to_combined_text()
        );
        files.push(SkillFile::new_regular(format!("agents/{name}.md"), agent));

        // Claude Code updates an installed plugin only when its version changes.
        let version = format!("1.0.0-h{}", &SkillDirectory::new(files.clone())?.compute_hash()[..10]);
        let author = json!({"name": assistant});
        let manifest = json!({"name": name, "version": version, "description": description, "author": author});
        let listing = json!({"name": name, "source": "./", "description": description});
        let marketplace = json!({"name": name, "owner": author, "description": description, "plugins": [listing]});
        files.push(make_json_file(PLUGIN_MANIFEST, &manifest));
        files.push(make_json_file(".claude-plugin/marketplace.json", &marketplace));
        Ok(Self { directory: SkillDirectory::new(files)?, agent: format!("{name}:{name}") })
    }
}

/// Converts `assistant` to a plugin name. Claude Code requires lowercase ASCII and reserves its vendor's prefixes.
fn make_plugin_name(assistant: &str) -> String {
    let name = make_slug(&make_slug(assistant).replace(|character: char| !character.is_ascii(), ""));
    match name.split('-').next() {
        Some("") | None => format!("assistant-{}", &compute_sha256_hex(assistant)[..6]),
        Some("claude" | "anthropic") => format!("my-{name}"),
        Some(_) => name,
    }
}

fn is_claude_model(model: &str) -> bool {
    ["claude", "haiku", "sonnet", "opus"].iter().any(|family| model.starts_with(family))
}

fn make_json_file(path: &str, value: &Value) -> SkillFile {
    SkillFile::new_regular(path, format!("{value:#}\n"))
}
