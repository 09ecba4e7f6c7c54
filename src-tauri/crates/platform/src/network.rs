//! HTTP client construction and offline mode enforcement.

use std::time::Duration;

use reqwest::redirect::Policy;
use url::{Host, Url};

use crate::{Error, ErrorCode, Result};

const MAX_REDIRECTS: usize = 10;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

pub fn is_loopback(host: &str) -> bool {
    match Host::parse(host) {
        Ok(Host::Domain(domain)) => domain == "localhost",
        Ok(Host::Ipv4(address)) => address.is_loopback(),
        Ok(Host::Ipv6(address)) => address.is_loopback(),
        Err(_) => false,
    }
}

/// Returns the hint for disabling offline mode, or `None` if offline mode is disabled.
type OfflineCheck = dyn Fn() -> Result<Option<String>> + Send + Sync;

pub struct Network {
    get_offline_hint: Box<OfflineCheck>,
}

impl Network {
    pub fn new(get_offline_hint: impl Fn() -> Result<Option<String>> + Send + Sync + 'static) -> Self {
        Self { get_offline_hint: Box::new(get_offline_hint) }
    }

    pub fn is_offline(&self) -> Result<bool> {
        Ok((self.get_offline_hint)()?.is_some())
    }

    /// Returns an `Offline` error if offline mode is on and `host` is not a loopback host.
    pub fn check_host_allowed(&self, host: &str) -> Result<()> {
        if !is_loopback(host)
            && let Some(hint) = (self.get_offline_hint)()?
        {
            let error = Error::new(ErrorCode::Offline, format!("Kitbag is offline, so it did not contact {host}"));
            return Err(error.with_hint(hint));
        }
        Ok(())
    }

    /// Returns a client builder for `url`. In offline mode the client rejects redirects to non-loopback hosts.
    pub fn create_client_builder(&self, url: &Url) -> Result<reqwest::ClientBuilder> {
        let host = url.host_str().unwrap_or_default();
        self.check_host_allowed(host)?;
        let is_offline = self.is_offline()?;
        let redirect_policy = Policy::custom(move |attempt| {
            if is_offline && !attempt.url().host_str().is_some_and(is_loopback) {
                attempt.error("Kitbag is offline, and the redirect leaves this machine")
            } else {
                Policy::limited(MAX_REDIRECTS).redirect(attempt)
            }
        });
        let client = reqwest::Client::builder()
            .user_agent(concat!("kitbag/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(redirect_policy);
        Ok(if is_loopback(host) { client.no_proxy() } else { client })
    }
}

impl From<reqwest::Error> for Error {
    /// Reports the root cause, and omits the URL because it can contain a credential.
    fn from(error: reqwest::Error) -> Self {
        let host = error.url().and_then(Url::host_str).unwrap_or("the server").to_owned();
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        Self::new(ErrorCode::Network, format!("The request to {host} failed: {cause}"))
            .with_hint("Check the connection and try again.")
    }
}
