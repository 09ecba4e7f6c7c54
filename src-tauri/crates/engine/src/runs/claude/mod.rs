//! The Claude Code provider. Each turn is a new process that resumes the session with the current prompt.

mod configure;
mod launch;
mod offline;
mod run_directory;
mod session;

use std::process::Command;

use kitbag_domain::redaction::KnownSecrets;
use kitbag_platform::{Error, ErrorCode, Result};

use self::configure::PLUGIN_NAME;
use self::session::SessionOutcome;
use super::Chat;
use super::recorder::TurnRecorder;
use super::turn::StoredTurn;
use super::turn_context::{SkillInvocation, TurnContext};
use crate::assistants::AssistantSettings;
use crate::runs::Runs;

/// The command that starts Claude Code in interactive mode, and the notices to print first.
pub struct InteractiveCommand {
    pub command: Command,
    pub notices: Vec<String>,
}

impl Runs {
    /// The run directory stays under `cache/` until a later run removes it, since Kitbag does not wait for the process.
    pub fn prepare_interactive_claude(&self, chat: &Chat) -> Result<InteractiveCommand> {
        let context = self.load_turn_context(&chat.assistant, chat.project.as_deref(), chat.folder.as_deref())?;
        let mut launch =
            self.prepare_launch(&chat.id, &context.loaded.assistant.settings, context.get_trusted_project())?;
        let mut notices = context.list_initial_notices();
        notices.extend(self.configure_launch(&mut launch, &context, &mut KnownSecrets::default())?);
        launch.directory.disable_cleanup();
        Ok(InteractiveCommand { command: launch.into_command()?.0, notices })
    }

    pub(super) fn run_claude_turn(
        &self,
        chat: &str,
        context: &TurnContext,
        message: &str,
        invoked: Option<SkillInvocation>,
        history: &[StoredTurn],
        recorder: &mut TurnRecorder,
    ) -> Result<()> {
        let message = invoked.map_or(message.to_owned(), |SkillInvocation { stacked, arguments }| {
            format!("/{PLUGIN_NAME}:{} {arguments}", stacked.name)
        });
        let last = history
            .iter()
            .rfind(|stored| stored.provider_state.session.is_some() || !stored.turn.collect_text().is_empty());
        let resumed =
            last.and_then(|last| Some((last.provider_state.session.as_ref()?, last.provider_state.session_cost)));
        let mut launch =
            self.prepare_launch(chat, &context.loaded.assistant.settings, context.get_trusted_project())?;
        let notices = self.configure_launch(&mut launch, context, &mut recorder.secrets)?;
        notices.into_iter().for_each(|notice| recorder.add_notice(notice));
        let servers = std::mem::take(&mut launch.servers);
        launch.enable_streaming(self);
        launch.command.args(["--permission-mode", "manual", "--permission-prompt-tool", "stdio"]);
        // The chat cannot render `AskUserQuestion` forms. Without that tool, the model asks in text.
        launch.command.args(["--disallowedTools=AskUserQuestion", "--system-prompt-snapshot", "off"]);
        let texts = match resumed {
            Some((session, cost)) => {
                launch.command.arg(format!("--resume={session}"));
                recorder.provider_state.session_cost = cost;
                vec![message]
            }
            None => format_transcript(history).into_iter().chain([message]).collect(),
        };
        invoked.into_iter().for_each(|invocation| recorder.record_invocation(&invocation.stacked.name));
        recorder.publish_turn();
        let (command, directory) = launch.into_command()?;
        let outcome = session::run_session(command, &texts, &servers, recorder)?;
        drop(directory);
        match (outcome, invoked) {
            (SessionOutcome::SessionNotFound, _) => {
                let clear_provider_state =
                    |stored: &StoredTurn| StoredTurn { turn: stored.turn.clone(), provider_state: Default::default() };
                let history: Vec<_> = history.iter().map(clear_provider_state).collect();
                recorder.provider_state = Default::default();

                self.run_claude_turn(chat, context, &texts[texts.len() - 1], None, &history, recorder)?;
            }
            (SessionOutcome::LocalResponse(reason), Some(SkillInvocation { stacked, .. })) => {
                recorder.turn_mut().invoked.clear();
                let error =
                    Error::new(ErrorCode::Provider, format!("Claude Code did not load {}: {reason}", stacked.name));
                return Err(error.with_hint("If the skill runs a command, add that to the assistant's allowed tools."));
            }
            (SessionOutcome::LocalResponse(text), None) => recorder.complete_text(&text),
            (SessionOutcome::ModelResponse, _) => {}
        }

        Ok(())
    }

    /// Requests one response, without tools, skills, hooks, servers or a persisted session.
    pub(super) fn query_claude(
        &self,
        settings: &AssistantSettings,
        system: &str,
        message: &str,
        recorder: &mut TurnRecorder,
    ) -> Result<()> {
        let mut launch = self.prepare_launch(&uuid::Uuid::new_v4().simple().to_string(), settings, None)?;
        launch.pass_file("--system-prompt-file", "review.md", system)?;
        launch.enable_streaming(self);
        launch.settings["disableAllHooks"] = true.into();
        launch.command.args([
            "--tools=",
            "--strict-mcp-config",
            "--disable-slash-commands",
            "--no-session-persistence",
        ]);
        launch.command.arg("--setting-sources=user").current_dir(&launch.directory.path);
        let (command, _directory) = launch.into_command()?;
        session::run_session(command, &[message.to_owned()], &[], recorder).map(drop)
    }
}

/// Formats `history` for a new session, which is needed after the previous one expires or the provider changes.
fn format_transcript(history: &[StoredTurn]) -> Option<String> {
    let exchanges = history.iter().map(|stored| (&stored.turn.message, stored.turn.collect_text()));
    let turns: Vec<_> = exchanges
        .filter(|(_, answer)| !answer.is_empty())
        .map(|(message, answer)| format!("<user>\n{message}\n</user>\n<assistant>\n{answer}\n</assistant>"))
        .collect();
    // The zero-width space stops Claude Code from attaching a file that a previous response named as `@path`.
    (!turns.is_empty()).then(|| format!("This chat so far:\n\n{}", turns.join("\n").replace('@', "@\u{200b}")))
}
