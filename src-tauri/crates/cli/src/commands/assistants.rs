use clap::{Args, Subcommand};
use kitbag_engine::Result;
use kitbag_engine::assistants::{
    Assistant, AssistantReference, AssistantSettings, CreateAssistant, DuplicateAssistant, EditAssistant, Provider,
};

use super::stack::format_stack;
use crate::context::Context;
use crate::output::format_count;

#[derive(Subcommand)]
pub enum Command {
    /// Manage assistants: a persona, a provider and a stack of skills
    #[command(subcommand)]
    Assistant(AssistantAction),
}

#[derive(Subcommand)]
pub enum AssistantAction {
    /// Create an assistant, blank or from a template
    Create {
        name: String,
        /// See `kitbag assistant templates`
        #[arg(long)]
        template: Option<String>,
        #[command(flatten)]
        fields: SettingsFlags,
    },
    /// List the assistants
    List,
    /// List the templates
    Templates,
    /// Show an assistant and its stack
    Show { assistant: String },
    /// Change the fields that are given; an empty value clears one
    Edit {
        assistant: String,
        /// A new name
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        fields: SettingsFlags,
    },
    /// Copy an assistant, with its stack and decisions
    Duplicate { assistant: String, name: Option<String> },
    /// Remove an assistant; its skills stay in the library
    Remove { assistant: String },
    /// Bring back a removed assistant
    Restore { assistant: String },
}

#[derive(Args)]
pub struct SettingsFlags {
    /// The system prompt
    #[arg(long, allow_hyphen_values = true)]
    persona: Option<String>,
    /// claude-code, openai, perplexity or compatible
    #[arg(long, value_parser = parse_provider)]
    provider: Option<Provider>,
    /// The model's name or alias
    #[arg(long)]
    model: Option<String>,
    /// The provider's address, such as http://localhost:11434/v1
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// A tool that Claude Code may use without asking; repeat it for more
    #[arg(long = "allow-tool", value_name = "RULE")]
    allowed_tools: Option<Vec<String>>,
    /// A folder that a run may use besides the project; repeat it for more
    #[arg(long = "folder", value_name = "DIR")]
    folders: Option<Vec<String>>,
    /// Keep Claude Code's own instructions before the persona
    #[arg(long, value_name = "true|false")]
    keep_tool_instructions: Option<bool>,
}

fn parse_provider(name: &str) -> serde_json::Result<Provider> {
    serde_json::from_value(name.to_lowercase().into())
}

impl SettingsFlags {
    fn merge_into_settings(
        self,
        old: AssistantSettings,
        context: &Context,
    ) -> Result<(Option<String>, Option<AssistantSettings>)> {
        let is_non_empty = |text: &String| !text.is_empty();
        let resolve_path =
            |directory: String| context.engine.home().resolve_path(&directory).map(|path| path.display().to_string());
        let settings = AssistantSettings {
            provider: self.provider.unwrap_or(old.provider),
            model: self.model.or(old.model).filter(is_non_empty),
            base_url: self.base_url.or(old.base_url).filter(is_non_empty),
            keep_tool_instructions: self.keep_tool_instructions.unwrap_or(old.keep_tool_instructions),
            allowed_tools: self.allowed_tools.unwrap_or(old.allowed_tools).into_iter().filter(is_non_empty).collect(),
            folders: self
                .folders
                .unwrap_or(old.folders)
                .into_iter()
                .filter(is_non_empty)
                .map(resolve_path)
                .collect::<Result<_>>()?,
            ..old
        };
        Ok((self.persona, Some(settings)))
    }
}

impl Command {
    pub fn run_command(self, context: &Context) -> Result<()> {
        let (Self::Assistant(action), engine) = (self, &context.engine);
        let print_result = |verb: &str, assistant: Assistant| {
            context.print_result(&assistant, |assistant| format!("{verb} {}", assistant.name))
        };
        match action {
            AssistantAction::Create { name, template, fields } => {
                let (persona, settings) = fields.merge_into_settings(AssistantSettings::default(), context)?;
                print_result(
                    "Created",
                    engine.create_assistant(CreateAssistant { name: Some(name), persona, template, settings })?,
                )
            }
            AssistantAction::List => context.print_table(&engine.list_assistants()?, |item| {
                [item.name.clone(), format_count(item.skills, "skill"), format_count(item.warnings, "warning")]
            }),
            AssistantAction::Templates => context
                .print_table(&engine.list_templates()?, |template| [template.id.clone(), template.description.clone()]),
            AssistantAction::Show { assistant } => {
                context.print_result(&engine.get_assistant_view(AssistantReference { assistant })?, |view| {
                    let sections = [view.assistant.name.as_str(), view.assistant.persona.trim(), &format_stack(view)];
                    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n\n")
                })
            }
            AssistantAction::Edit { assistant, name, fields } => {
                let (persona, settings) =
                    fields.merge_into_settings(engine.find_assistant(&assistant)?.settings, context)?;
                print_result("Saved", engine.edit_assistant(EditAssistant { assistant, name, persona, settings })?)
            }
            AssistantAction::Duplicate { assistant, name } => {
                print_result("Created", engine.duplicate_assistant(DuplicateAssistant { assistant, name })?)
            }
            AssistantAction::Remove { assistant } => {
                print_result("Removed", engine.remove_assistant(AssistantReference { assistant })?)
            }
            AssistantAction::Restore { assistant } => {
                print_result("Restored", engine.restore_assistant(AssistantReference { assistant })?)
            }
        }
    }
}
