//! Detects conflicts in frontmatter fields: connections, categories, calls and model scopes.

use std::collections::BTreeMap;

use super::finding::{Conflict, ConflictKind, ConflictLevel, Evidence};
use crate::category;
use crate::name::make_slug;
use crate::stack::{Stack, StackedSkill};

pub fn detect_duplicate_tools(stack: &Stack) -> Vec<Conflict> {
    let bundled = stack
        .iter_active()
        .flat_map(|stacked| stacked.skill.connections.iter().map(move |server| (Some(stacked), server)));
    let mut by_command: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for (owner, server) in bundled.chain(stack.connections.iter().map(|server| (None, server))) {
        let name = owner.map_or(server.name.clone(), |owner| format!("{}/{}", owner.name, server.name));
        by_command.entry(server.format_command_line()).or_default().push((owner, name));
    }
    let duplicates = by_command.into_iter().filter(|(_, servers)| servers.len() > 1);
    duplicates
        .map(|(command, servers)| {
            let (owners, names): (Vec<_>, Vec<_>) = servers.into_iter().unzip();
            let mut owners: Vec<_> = owners.into_iter().flatten().collect();
            owners.dedup_by_key(|owner| &owner.name);
            // The summary omits the command, because its arguments may contain a secret.
            Conflict {
                skills: owners.iter().map(|owner| owner.name.clone()).collect(),
                subject: "Duplicate connection".to_owned(),
                summary: format!(
                    "{} are the same server, so the model gets its tools more than once.",
                    join_names(&names)
                ),
                evidence: owners.iter().filter_map(|owner| quote_field(owner, "mcpConfig")).collect(),
                ..Conflict::new(
                    ConflictKind::DuplicateTools,
                    ConflictLevel::Warning,
                    names.into_iter().chain([command]),
                )
            }
        })
        .collect()
}

/// Returns one note per shared category. `categories` yields the name and category of each active skill.
pub fn detect_scope_overlap<'a>(categories: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<Conflict> {
    let mut by_category: BTreeMap<String, (&str, Vec<String>)> = BTreeMap::new();
    for (name, category) in categories.filter(|(_, category)| !category.eq_ignore_ascii_case(category::OTHER)) {
        by_category.entry(category.to_lowercase()).or_insert((category, Vec::new())).1.push(name.to_owned());
    }
    let shared = by_category.into_iter().filter(|(_, (_, skills))| skills.len() > 1);
    shared
        .map(|(key, (category, skills))| Conflict {
            subject: category.to_owned(),
            summary: format!("{} share the category {category}.", join_names(&skills)),
            skills,
            ..Conflict::new(ConflictKind::ScopeOverlap, ConflictLevel::Note, [key])
        })
        .collect()
}

pub fn detect_missing_calls(stack: &Stack) -> Vec<Conflict> {
    let mut by_target: BTreeMap<String, (&str, Vec<&StackedSkill>)> = BTreeMap::new();
    for caller in stack.iter_active() {
        for call in caller.skill.calls.iter().map(|call| make_slug(call)).filter(|call| !call.is_empty()) {
            let is_target = |stacked: &&StackedSkill| stacked.name == call || stacked.skill.to_local_name() == call;
            if stack.iter_active().any(|stacked| is_target(&stacked)) {
                continue;
            }
            let (target, reason) = match stack.skills.iter().find(is_target) {
                None => (call, "is not attached"),
                Some(stacked) if !stacked.enabled => (stacked.name.clone(), "is muted"),
                Some(stacked) => (stacked.name.clone(), "does not reach this model"),
            };
            by_target.entry(target).or_insert((reason, Vec::new())).1.push(caller);
        }
    }
    by_target
        .into_iter()
        .map(|(target, (reason, mut callers))| {
            callers.dedup_by_key(|caller| &caller.name);
            let skills: Vec<_> = callers.iter().map(|caller| caller.name.clone()).collect();
            let verb = if skills.len() == 1 { "hands" } else { "hand" };
            Conflict {
                subject: format!("Needs {target}"),
                summary: format!("{} {verb} off to {target}, which {reason}.", join_names(&skills)),
                skills,
                evidence: callers.iter().filter_map(|caller| quote_field(caller, "calls")).collect(),
                missing: Some(target.clone()),
                ..Conflict::new(ConflictKind::MissingCall, ConflictLevel::Warning, [target])
            }
        })
        .collect()
}

pub fn detect_model_mismatches(stack: &Stack) -> Vec<Conflict> {
    let Some(model) = stack.model.as_deref() else { return Vec::new() };
    let excluded =
        stack.skills.iter().filter(|stacked| stacked.enabled && !stacked.skill.model_scope.allows_model(Some(model)));
    excluded
        .map(|stacked| {
            let models = join_names(&stacked.skill.model_scope.list_models());
            Conflict {
                skills: vec![stacked.name.clone()],
                subject: "Not for this model".to_owned(),
                summary: format!("{} is for {models}, so it is left out of the prompt for {model}.", stacked.name),
                evidence: quote_field(stacked, "model-scope").into_iter().collect(),
                ..Conflict::new(ConflictKind::ModelScope, ConflictLevel::Warning, [stacked.name.as_str(), model])
            }
        })
        .collect()
}

/// Quotes the first line of the field `name`, omitting the value of `mcpConfig`, which may contain secrets.
fn quote_field(stacked: &StackedSkill, name: &str) -> Option<Evidence> {
    let text = &stacked.skill.text;
    let mut lines = text.split_inclusive('\n');
    let start: usize = lines.by_ref().take(stacked.skill.find_field_line(name)? - 1).map(str::len).sum();
    let line = lines.next()?;
    let length = if name == "mcpConfig" { line.find(':')? + 1 } else { line.len() };
    Some(Evidence::from_range(&stacked.name, &stacked.path, text, start..start + length, &[]))
}

/// Formats `names` as "a, b and c".
fn join_names(names: &[impl AsRef<str>]) -> String {
    let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}
