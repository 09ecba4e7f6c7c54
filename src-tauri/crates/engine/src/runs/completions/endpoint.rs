//! The URL of a chat completions API, and the key that may be sent to it.

use kitbag_domain::invocation::to_variable_name;
use kitbag_platform::network::is_loopback;
use kitbag_platform::{Error, ErrorCode, Result};
use url::Url;

use crate::assistants::{AssistantSettings, Provider};
use crate::runs::Runs;
use crate::runs::keychain::SecretKey;

const COMPLETIONS_PATH: &str = "/chat/completions";

pub struct Endpoint {
    pub provider: Provider,
    pub url: Url,
    /// `None` selects the server's default model.
    pub model: Option<String>,
}

impl Endpoint {
    pub fn from_settings(settings: &AssistantSettings) -> Result<Self> {
        let provider = settings.provider;
        let create_error = || {
            Error::invalid("This provider requires a base URL")
                .with_hint("Give the assistant a base URL, such as http://localhost:11434/v1 for Ollama.")
        };
        let base_url = settings.base_url.as_deref().or(provider.get_default_base_url()).ok_or_else(create_error)?;
        let mut url = Url::parse(base_url).map_err(|error| Error::invalid(error.to_string()).with_context(base_url))?;
        let base = url.path().trim_end_matches('/').trim_end_matches(COMPLETIONS_PATH);
        // Local servers advertise only their origin, and serve the API under `/v1`.
        let base = if base.is_empty() && provider != Provider::Perplexity { "/v1" } else { base };
        url.set_path(&format!("{base}{COMPLETIONS_PATH}"));
        Ok(Self { provider, url, model: settings.model.clone().or(provider.get_default_model().map(str::to_owned)) })
    }

    pub fn get_host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    /// Keys are scoped to an origin. A provider's standard variable applies only to its default origin and to loopback.
    pub fn build_secret_key(&self) -> SecretKey {
        let standard_variable =
            self.provider.get_key_variable().filter(|_| self.is_default_origin() || is_loopback(self.get_host()));
        let port = self.url.port().map(|port| format!("_{port}")).unwrap_or_default();
        let scheme_prefix = if self.url.scheme() == "http" { "HTTP_" } else { "" };
        // A hyphen is encoded differently from a dot, so that `api-example.com` cannot get the key of
        // `api.example.com`.
        let host = to_variable_name(&self.get_host().replace('-', "__"));
        let variable =
            standard_variable.map_or_else(|| format!("KITBAG_KEY_{scheme_prefix}{host}{port}"), str::to_owned);
        SecretKey { account: self.url.origin().ascii_serialization(), variable }
    }

    pub fn format_key_hint(&self) -> String {
        let variable = self.build_secret_key().variable;
        format!("Save a key in the assistant's settings or with `kitbag key`, or set {variable}.")
    }

    fn is_default_origin(&self) -> bool {
        let default_url = self.provider.get_default_base_url().and_then(|base_url| Url::parse(base_url).ok());
        default_url.is_some_and(|default_url| default_url.origin() == self.url.origin())
    }
}

impl Runs {
    pub(in crate::runs) fn check_endpoint(&self, endpoint: &Endpoint) -> Result<()> {
        self.network.check_host_allowed(endpoint.get_host())?;
        if endpoint.is_default_origin() && self.get_secret_status(&endpoint.build_secret_key())?.found_in.is_none() {
            let message = format!("There is no key for {}", endpoint.get_host());
            return Err(Error::new(ErrorCode::Unauthorized, message).with_hint(endpoint.format_key_hint()));
        }
        Ok(())
    }
}
