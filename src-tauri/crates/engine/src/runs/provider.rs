//! Reports whether an assistant's provider is usable, and stores its API key.

use kitbag_platform::{Error, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Runs;
use super::completions::Endpoint;
use super::keychain::SecretStatus;
use crate::assistants::{AssistantReference, AssistantSettings, Provider};

#[derive(Debug, Serialize, TS)]
pub struct ProviderStatus {
    /// `None` for Claude Code, which has its own login, and if the base URL is missing or invalid.
    pub key: Option<SecretStatus>,
    /// The base URL that applies if the assistant sets none.
    pub default_address: Option<String>,
    pub default_model: Option<String>,
    /// The error with which a run would fail to start.
    pub problem: Option<Error>,
}

#[derive(Deserialize, TS)]
pub struct SaveProviderKey {
    pub assistant: String,
    /// The API key, scoped to the origin of the assistant's current base URL. An empty string deletes the entry.
    pub key: String,
}

impl Runs {
    pub fn get_provider_status(&self, AssistantReference { assistant }: AssistantReference) -> Result<ProviderStatus> {
        let settings = self.assistants.find_assistant(&assistant)?.settings;
        let endpoint = Endpoint::from_settings(&settings).ok().filter(|_| settings.provider != Provider::ClaudeCode);
        Ok(ProviderStatus {
            key: endpoint.map(|endpoint| self.get_secret_status(&endpoint.build_secret_key())).transpose()?,
            default_address: settings.provider.get_default_base_url().map(str::to_owned),
            default_model: settings.provider.get_default_model().map(str::to_owned),
            problem: self.check_provider(&settings).err(),
        })
    }

    pub fn save_provider_key(&self, SaveProviderKey { assistant, key }: SaveProviderKey) -> Result<()> {
        let settings = self.assistants.find_assistant(&assistant)?.settings;
        if settings.provider == Provider::ClaudeCode {
            return Err(Error::invalid("Cannot save a key for Claude Code, which manages its own login")
                .with_hint("Run `claude`, and type /login."));
        }
        self.store_secret(&Endpoint::from_settings(&settings)?.build_secret_key(), &key)
    }

    pub(super) fn check_provider(&self, settings: &AssistantSettings) -> Result<()> {
        match settings.provider {
            Provider::ClaudeCode => self.check_claude(settings, None).map(drop),
            _ => self.check_endpoint(&Endpoint::from_settings(settings)?),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::api::fixture::Fixture;

    #[test]
    fn restricts_provider_variable_to_default_origin_and_loopback() {
        let fixture = Fixture::new(&[("OPENAI_API_KEY", "k3y-in-environment")]);
        let has_key = |base_url: Option<&str>| {
            let request = json!({"settings": {"provider": "openai", "base_url": base_url}});
            let assistant = fixture.engine.create_assistant(serde_json::from_value(request).unwrap()).unwrap().id;
            fixture
                .engine
                .get_provider_status(AssistantReference { assistant })
                .unwrap()
                .key
                .unwrap()
                .found_in
                .is_some()
        };
        assert_eq!([None, Some("http://127.0.0.1:1"), Some("https://other.test")].map(has_key), [true, true, false]);
    }
}
