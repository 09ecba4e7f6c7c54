//! Edits an assistant's attachments.

use kitbag_domain::stack::Mode;
use kitbag_platform::database::Sql;
use kitbag_platform::{Error, Result};
use serde::Deserialize;
use ts_rs::TS;

use super::{Assistant, AssistantView, Assistants, Attachment};
use crate::store::attachments::{list_attachments, replace_attachments};

/// Appends `skills` to the stack. For a skill that is already attached, updates only the fields that are set.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct AttachSkills {
    pub assistant: String,
    pub skills: Vec<String>,
    pub mode: Option<Mode>,
    pub priority: Option<i32>,
    pub enabled: Option<bool>,
}

#[derive(Debug, Deserialize, TS)]
pub struct DetachSkills {
    pub assistant: String,
    pub skills: Vec<String>,
}

#[derive(Debug, Deserialize, TS)]
pub struct MoveSkill {
    pub assistant: String,
    pub skill: String,
    /// The 1-based target position. A value above the stack's length selects the last position.
    pub position: usize,
}

impl Assistants {
    pub fn attach_skills(&self, request: AttachSkills) -> Result<AssistantView> {
        self.edit_stack(&request.assistant, |stack, _| {
            for name in &request.skills {
                let index = match stack.iter().position(|attachment| attachment.name == *name) {
                    Some(index) => index,
                    None => {
                        self.library.find_installed_skill_file(name)?;
                        let priority =
                            stack.iter().map(|attachment| attachment.priority.saturating_add(1)).max().unwrap_or(0);
                        stack.push(Attachment { name: name.clone(), priority, enabled: true, mode: Mode::Always });
                        stack.len() - 1
                    }
                };
                let attachment = &mut stack[index];
                attachment.mode = request.mode.unwrap_or(attachment.mode);
                attachment.priority = request.priority.unwrap_or(attachment.priority);
                attachment.enabled = request.enabled.unwrap_or(attachment.enabled);
            }
            Ok(())
        })
    }

    pub fn detach_skills(&self, DetachSkills { assistant, skills }: DetachSkills) -> Result<AssistantView> {
        self.edit_stack(&assistant, |stack, assistant| {
            skills.iter().try_for_each(|name| remove_attachment(stack, name, assistant).map(drop))
        })
    }

    /// Sets `enabled` on the attachments named `skills`.
    pub fn enable_skills(&self, assistant: &str, skills: &[String], enabled: bool) -> Result<AssistantView> {
        self.edit_stack(assistant, |stack, assistant| {
            skills.iter().try_for_each(|name| {
                find_attachment_index(stack, name, assistant).map(|index| stack[index].enabled = enabled)
            })
        })
    }

    pub fn move_skill(&self, MoveSkill { assistant, skill, position }: MoveSkill) -> Result<AssistantView> {
        let index = position
            .checked_sub(1)
            .ok_or_else(|| Error::invalid(format!("Cannot move {skill} to position 0: positions count from 1")))?;
        self.edit_stack(&assistant, |stack, assistant| {
            let moved = remove_attachment(stack, &skill, assistant)?;
            stack.insert(index.min(stack.len()), moved);
            stack.iter_mut().zip(0..).for_each(|(attachment, priority)| attachment.priority = priority);
            Ok(())
        })
    }

    fn edit_stack(
        &self,
        assistant: &str,
        edit: impl FnOnce(&mut Vec<Attachment>, &Assistant) -> Result<()>,
    ) -> Result<AssistantView> {
        let assistant = self.update_assistant(assistant, |sql, assistant| {
            let mut stack = assistant.load_attachments(sql)?;
            edit(&mut stack, &assistant)?;
            replace_attachments(sql, &assistant.id, &stack)?;
            Ok(assistant)
        })?;
        self.build_view(assistant)
    }
}

impl Assistant {
    /// Returns the attachments in stack order.
    pub(crate) fn load_attachments(&self, sql: &mut Sql) -> Result<Vec<Attachment>> {
        list_attachments(sql, &self.id)
    }
}

fn find_attachment_index(stack: &[Attachment], name: &str, assistant: &Assistant) -> Result<usize> {
    let create_error = || Error::not_found(format!("{name} is not attached to {}", assistant.name));
    stack.iter().position(|attachment| attachment.name == name).ok_or_else(create_error)
}

fn remove_attachment(stack: &mut Vec<Attachment>, name: &str, assistant: &Assistant) -> Result<Attachment> {
    Ok(stack.remove(find_attachment_index(stack, name, assistant)?))
}
