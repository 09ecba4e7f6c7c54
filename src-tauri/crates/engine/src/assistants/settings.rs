//! An assistant's provider, model, tools and connections.

use kitbag_domain::connection::Connection;
use kitbag_domain::redaction::is_secret_parameter;
use kitbag_platform::{Error, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use url::Url;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct AssistantSettings {
    pub provider: Provider,
    pub model: Option<String>,
    pub base_url: Option<String>,
    /// If true, the persona is appended to Claude Code's system prompt instead of replacing it.
    pub keep_tool_instructions: bool,
    pub allowed_tools: Vec<String>,
    /// The directories that a run may access in addition to the project.
    pub folders: Vec<String>,
    pub connections: Vec<Connection>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Provider {
    #[default]
    #[serde(alias = "claude")]
    ClaudeCode,
    Openai,
    Perplexity,
    /// Any endpoint that implements the OpenAI chat completions API.
    Compatible,
}

impl Provider {
    pub(crate) fn get_default_base_url(self) -> Option<&'static str> {
        match self {
            Self::Openai => Some("https://api.openai.com/v1"),
            Self::Perplexity => Some("https://api.perplexity.ai"),
            Self::ClaudeCode | Self::Compatible => None,
        }
    }

    pub(crate) fn get_default_model(self) -> Option<&'static str> {
        match self {
            Self::Openai => Some("gpt-5"),
            Self::Perplexity => Some("sonar"),
            Self::ClaudeCode | Self::Compatible => None,
        }
    }

    pub(crate) fn get_key_variable(self) -> Option<&'static str> {
        match self {
            Self::Openai => Some("OPENAI_API_KEY"),
            Self::Perplexity => Some("PERPLEXITY_API_KEY"),
            Self::ClaudeCode | Self::Compatible => None,
        }
    }
}

impl AssistantSettings {
    /// Rejects an invalid `base_url`, and any literal secret, because settings are stored and exported.
    pub(crate) fn validate_settings(&self) -> Result<()> {
        self.base_url.as_deref().map_or(Ok(()), validate_base_url)?;
        match self.connections.iter().find(|connection| connection.to_redacted() != **connection) {
            Some(connection) => {
                Err(Error::invalid(format!("The connection {} contains a literal secret", connection.name))
                    .with_hint("Write ${NAME} in its place, and save the secret under Connections."))
            }
            None => Ok(()),
        }
    }
}

fn validate_base_url(base_url: &str) -> Result<()> {
    let is_http = |url: &Url| matches!(url.scheme(), "http" | "https");
    let url = Url::parse(base_url).ok().filter(is_http).ok_or_else(|| {
        Error::invalid("The provider's address is not a URL").with_hint("Start it with http:// or https://.")
    })?;
    if !url.username().is_empty()
        || url.password().is_some()
        || url.query_pairs().any(|(name, value)| is_secret_parameter(&name, &value))
    {
        return Err(Error::invalid("The provider's address contains a secret")
            .with_hint("Leave it out, and save it as the key."));
    }
    Ok(())
}
