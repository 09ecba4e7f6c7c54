//! The deep review, in which the assistant's provider searches the stack for contradictions.

use kitbag_domain::invocation::{ModelFinding, REVIEW_REQUEST, build_review_prompt, parse_model_findings};
use kitbag_domain::text::{compute_sha256_hex, estimate_tokens};
use kitbag_platform::events::Topic;
use kitbag_platform::tasks::Task;
use kitbag_platform::{Error, ErrorCode, Result};
use serde::Serialize;
use ts_rs::TS;

use super::completions::Endpoint;
use super::recorder::{TurnObserver, TurnRecorder};
use super::turn::{ProviderState, Turn, Usage};
use super::{AnswerPermission, Runs};
use crate::assistants::{AssistantReference, AssistantSettings, LoadedAssistant, Provider};
use crate::runs::keychain::redact_error;
use crate::store::deep_reviews;

/// The content and recipient of a deep review request.
#[derive(Debug, Serialize, TS)]
pub struct DeepReviewPlan {
    /// The names of the skills whose instructions are sent, and `persona`.
    pub documents: Vec<String>,
    /// The estimated token count of the prompt.
    pub tokens: usize,
    /// `Claude Code`, or the API's host.
    pub recipient: String,
    /// False if the result for this model and prompt is cached, or if there are fewer than two documents.
    pub sends: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct DeepReview {
    /// The number of findings whose quotes occur in the files.
    pub kept: usize,
    /// The number of findings whose quotes do not occur in the files.
    pub dropped: usize,
    /// `None` if no request was sent.
    pub usage: Option<Usage>,
}

struct ReviewRequest {
    loaded: LoadedAssistant,
    prompt: String,
    documents: Vec<String>,
    digest: String,
    cached_claims: Option<Vec<ModelFinding>>,
}

impl TurnObserver for Task<'_> {
    fn publish_turn(&self, _: Turn, _: &ProviderState) {}

    fn check_cancelled(&self) -> Result<()> {
        self.advance_progress(0)
    }

    fn take_answers(&self) -> Vec<AnswerPermission> {
        Vec::new()
    }
}

impl Runs {
    pub fn plan_deep_review(&self, AssistantReference { assistant }: AssistantReference) -> Result<DeepReviewPlan> {
        let ReviewRequest { loaded, prompt, documents, cached_claims, .. } = self.prepare_review(&assistant)?;
        let (settings, sends) = (&loaded.assistant.settings, cached_claims.is_none());
        if sends {
            self.check_provider(settings)?;
        }
        let recipient = match settings.provider {
            Provider::ClaudeCode => "Claude Code".to_owned(),
            _ => Endpoint::from_settings(settings)?.get_host().to_owned(),
        };
        Ok(DeepReviewPlan { documents, tokens: estimate_tokens(&prompt), recipient, sends })
    }

    /// Stores the verified findings as conflicts of the assistant.
    pub fn run_deep_review(&self, AssistantReference { assistant }: AssistantReference) -> Result<DeepReview> {
        let ReviewRequest { loaded, prompt, digest, cached_claims, .. } = self.prepare_review(&assistant)?;
        let (claims, usage) = match cached_claims {
            Some(claims) => (claims, None),
            None => self.request_claims(&loaded.assistant.id, &loaded.assistant.settings, &prompt)?,
        };
        let kept = self.database.with_transaction(|sql| {
            deep_reviews::replace_review(sql, &digest, &claims)?;
            let kept = claims.iter().map(|claim| loaded.assistant.store_finding(sql, &loaded.stack, claim));
            Ok(kept.collect::<Result<Vec<_>>>()?.iter().flatten().count())
        })?;
        self.events.publish_topics(&[Topic::Assistants]);
        Ok(DeepReview { kept, dropped: claims.len() - kept, usage })
    }

    fn prepare_review(&self, assistant: &str) -> Result<ReviewRequest> {
        let loaded = self.assistants.load_assistant(self.assistants.find_assistant(assistant)?)?;
        let (prompt, documents) = build_review_prompt(&loaded.stack);
        let AssistantSettings { provider, model, base_url, .. } = &loaded.assistant.settings;
        let digest = compute_sha256_hex(serde_json::to_string(&(provider, model, base_url, &prompt))?);
        let stored = self.database.with_connection(|sql| deep_reviews::find_review(sql, &digest))?;
        let cached_claims = stored.or((documents.len() < 2).then(Vec::new));
        Ok(ReviewRequest { loaded, prompt, documents, digest, cached_claims })
    }

    fn request_claims(
        &self,
        id: &str,
        settings: &AssistantSettings,
        prompt: &str,
    ) -> Result<(Vec<ModelFinding>, Option<Usage>)> {
        let task = self.tasks.start_task(format!("review:{id}"));
        task.start_step("The model is reading the stack", 0);
        let mut recorder = TurnRecorder::new(&task, Turn::default(), self.collect_env_secrets());
        let result = match settings.provider {
            Provider::ClaudeCode => self.query_claude(settings, prompt, REVIEW_REQUEST, &mut recorder),
            _ => self.query_api(settings, prompt, REVIEW_REQUEST, &mut recorder),
        };
        result.map_err(|error| redact_error(&recorder.secrets, error))?;
        let turn = recorder.finish_turn(Ok(()));
        let create_parse_error = || {
            Error::new(ErrorCode::Provider, "The model did not answer with a list of contradictions")
                .with_hint("Try again, or choose a more capable model.")
        };
        Ok((parse_model_findings(&turn.collect_text()).ok_or_else(create_parse_error)?, turn.usage))
    }
}
