//! Lists the applied assistants and skills, with their targets and status.

use std::collections::BTreeMap;

use kitbag_domain::tools;
use kitbag_platform::Result;
use serde::Serialize;
use ts_rs::TS;

use super::Applier;
use super::manifest::{AppliedItem, AppliedSubject, ApplyManifest};
use crate::assistants::Assistant;

/// An assistant or a single skill, in one tool and target.
#[derive(Debug, Serialize, TS)]
pub struct Applied {
    /// The assistant's id; `None` for a skill.
    pub assistant: Option<String>,
    pub name: String,
    pub tool: &'static str,
    pub tool_name: &'static str,
    pub project: Option<String>,
    pub status: AppliedStatus,
    /// The reasons why `status` is not `active`, or the user's files that were skipped.
    pub held_back: Vec<String>,
    /// The `placement` argument with which `apply_to_tools` undoes an unapply.
    pub placement: ApplyPlacement,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum AppliedStatus {
    Active,
    /// Nothing is written until the user applies again.
    Paused,
    /// An update failed, so some files are from an earlier version.
    Stale,
    /// An assistant that was applied later has the shared instruction file.
    Replaced,
}

#[derive(Debug, Clone, Serialize, serde::Deserialize, TS)]
pub struct ApplyPlacement {
    /// The index in the target's items. A later item takes precedence in a shared instruction file.
    pub index: usize,
    /// The names of copies that were written beside the user's own skills, by library name.
    pub aliases: BTreeMap<String, String>,
}

impl Applier {
    pub fn list_applied(&self) -> Result<Vec<Applied>> {
        let assistants = self.assistants.load_assistants()?;
        let mut applied = Vec::new();
        for (key, manifest) in self.list_manifests()? {
            let pause_reason = self.find_pause_reason(&self.create_target(&key), &manifest);
            for (index, item) in manifest.applications.iter().enumerate() {
                let (assistant, name) = match &item.subject {
                    AppliedSubject::Skill(name) => (None, item.removed_at.is_none().then_some(name)),
                    AppliedSubject::Assistant(id) => (Some(id.clone()), find_name(&assistants, item)),
                };
                let Some((name, tool)) = name.zip(tools::find_tool(&item.tool)) else { continue };
                let (status, held_back) = match (&pause_reason, find_replacement(&assistants, &manifest, index)) {
                    (Some(reason), _) => (AppliedStatus::Paused, vec![format!("Paused, because {reason}")]),
                    (None, Some(other)) => {
                        let message =
                            format!("{} reads the instructions of {other}, which was applied later", tool.name);
                        (AppliedStatus::Replaced, vec![message])
                    }
                    _ if manifest.failures.is_empty() => (AppliedStatus::Active, manifest.held_back.clone()),
                    _ => (AppliedStatus::Stale, manifest.held_back.clone()),
                };
                applied.push(Applied {
                    assistant,
                    name: name.clone(),
                    tool: &tool.id,
                    tool_name: &tool.name,
                    project: (!key.is_empty()).then(|| key.clone()),
                    status,
                    held_back,
                    placement: ApplyPlacement { index, aliases: item.aliases.clone() },
                });
            }
        }
        Ok(applied)
    }
}

fn find_name<'a>(assistants: &'a [Assistant], item: &AppliedItem) -> Option<&'a String> {
    let AppliedSubject::Assistant(id) = &item.subject else { return None };
    assistants.iter().find(|assistant| assistant.id == *id).map(|assistant| &assistant.name)
}

/// The name of the other assistant that has the instruction file of the item at `index`.
fn find_replacement<'a>(assistants: &'a [Assistant], manifest: &ApplyManifest, index: usize) -> Option<&'a String> {
    let resolve_file = |item: &AppliedItem| super::target::canonicalize_prefix(item.get_instruction_file()?).ok();
    let item = &manifest.applications[index];
    let (name, file) = (find_name(assistants, item)?, resolve_file(item)?);
    let later = manifest.applications[index..].iter().rev().filter(|other| resolve_file(other).as_ref() == Some(&file));
    later.filter_map(|other| find_name(assistants, other)).next().filter(|other| *other != name)
}
