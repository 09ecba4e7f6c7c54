//! The `load_skill` and `read_skill_file` tools of API providers.

use std::path::Path;

use kitbag_domain::invocation::{format_skill_message, is_model_invocable, is_supporting_file};
use kitbag_domain::redaction::Redactor;
use kitbag_domain::stack::{Stack, StackedSkill};
use kitbag_platform::files::read_portable_files;
use kitbag_platform::{Error, Result};
use serde_json::{Value, json};

use super::client::FunctionCall;
use crate::runs::recorder::TurnRecorder;

const LOAD_TOOL: &str = "load_skill";
const READ_TOOL: &str = "read_skill_file";
const MAX_LISTED_FILES: usize = 100;

pub fn build_tool_definitions(stack: &Stack) -> Vec<Value> {
    let build_tool = |name: &str, description: &str, skills: Vec<&String>, parameter: &str, required: &[&str]| {
        let properties = json!({"skill": {"type": "string", "enum": skills}, parameter: {"type": "string"}});
        let parameters = json!({"type": "object", "properties": properties, "required": required});
        let function = json!({"name": name, "description": description, "parameters": parameters});
        (!skills.is_empty()).then(|| json!({"type": "function", "function": function}))
    };
    let list_names = |predicate: fn(&StackedSkill) -> bool| {
        stack.iter_active().filter(|stacked| predicate(stacked)).map(|stacked| &stacked.name).collect()
    };
    let load =
        "Invoke an on-demand skill and get its instructions. Call it when a request fits the skill's description.";
    let read = "Read one of a skill's supporting files. The path is relative to the skill's folder.";
    let tools = [
        build_tool(LOAD_TOOL, load, list_names(is_model_invocable), "arguments", &["skill"]),
        build_tool(READ_TOOL, read, list_names(|stacked| stacked.directory.is_some()), "path", &["skill", "path"]),
    ];
    tools.into_iter().flatten().collect()
}

/// Returns the `tool` message with the result of `call`, redacted by `redactor`.
pub fn execute_tool_call(
    stack: &Stack,
    call: &FunctionCall,
    redactor: &mut Redactor,
    recorder: &mut TurnRecorder,
) -> Value {
    let input: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
    recorder.record_tool_call(&call.id, &call.name, &input);
    let get_argument = |field: &str| input[field].as_str().unwrap_or_default();
    let stacked = stack.iter_active().find(|stacked| stacked.name == get_argument("skill").trim_start_matches('/'));
    redactor.register_connections(stacked.iter().flat_map(|stacked| &stacked.skill.connections));
    let result = match (call.name.as_str(), stacked) {
        (LOAD_TOOL, Some(stacked)) if is_model_invocable(stacked) => {
            recorder.record_invocation(&stacked.name);
            Ok(format_skill_message(stacked, get_argument("arguments")))
        }
        (READ_TOOL, Some(StackedSkill { directory: Some(directory), .. })) => {
            read_supporting_file(Path::new(directory), get_argument("path"), redactor)
        }
        (LOAD_TOOL | READ_TOOL, _) => Err(Error::invalid("`skill` must be one of the names that this tool lists")),
        (name, _) => Err(Error::invalid(format!("There is no tool named {name}"))),
    };
    let failed = result.is_err();
    let content = redactor.redact_text(&result.unwrap_or_else(|error| error.message));
    recorder.record_tool_result(&call.id, &content, failed);
    json!({"role": "tool", "tool_call_id": call.id, "content": content})
}

/// Looks `path` up in the skill's file list and never passes it to the file system, which prevents path traversal.
fn read_supporting_file(root: &Path, path: &str, redactor: &mut Redactor) -> Result<String> {
    let directory = read_portable_files(root)?;
    let relative = Path::new(path).strip_prefix(root).map_or(path.into(), Path::to_string_lossy).replace('\\', "/");
    let mut files = directory.files().iter().map(|file| file.path.as_str()).filter(|path| is_supporting_file(path));
    let requested = files.clone().find(|candidate| *candidate == relative.trim_start_matches("./"));
    let Some(requested) = requested.filter(|path| directory.read_file(path).is_some()) else {
        let listing = files.by_ref().take(MAX_LISTED_FILES).collect::<Vec<_>>().join(", ");
        return Err(Error::not_found(format!("The skill has no supporting file {path}. It has: {listing}")));
    };
    redactor.redact_requested_file(&directory, requested).map_err(Error::invalid)
}
