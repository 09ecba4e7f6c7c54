//! Passes a URL's credential to git in the environment, because other users can read a process's arguments. The remote
//! URL omits it too, because git passes that URL to its transport helper as an argument.

use std::process::Command;

use kitbag_domain::source_spec::RemoteUrl;
use url::Url;

/// A credential helper that answers `get` with the `url` attribute, which git splits into a user name and a password.
const HELPER_SCRIPT: &str = r#"!f() { test "$1" != get || printf 'url=%s\n' "$KITBAG_GIT_CREDENTIAL"; }; f"#;

pub enum Authentication {
    /// The user's own credential helpers and SSH keys.
    Configured,
    /// The user name and password of this URL. The user's helpers are disabled, so that none stores them.
    UrlCredential(Url),
    /// The user's helpers, asked for the password of this URL's user name.
    ConfiguredForUser(Url),
}

impl Authentication {
    /// Returns the method to try first, and the one to try if the server rejects it.
    /// A user name without a password can be a token or an account.
    pub fn select_methods(remote_url: &RemoteUrl) -> (Self, Option<Self>) {
        let has_user_info = |url: &Url| !url.username().is_empty() || url.password().is_some();
        match remote_url.to_url().filter(|url| matches!(url.scheme(), "http" | "https") && has_user_info(url)) {
            None => (Self::Configured, None),
            Some(url) => {
                (Self::UrlCredential(url.clone()), url.password().is_none().then_some(Self::ConfiguredForUser(url)))
            }
        }
    }

    /// Each setting is scoped to the URL's origin, so that a redirect to another host receives no credential.
    pub fn configure_command(&self, command: &mut Command) {
        match self {
            Self::Configured => {}
            Self::UrlCredential(url) => {
                // Git sends no credential with an empty user name.
                let username = if url.username().is_empty() { "git" } else { url.username() };
                let origin = url.origin().ascii_serialization();
                let user_info = format!("://{username}:{}@", url.password().unwrap_or_default());
                command.env("KITBAG_GIT_CREDENTIAL", origin.replacen("://", &user_info, 1));
                command.args([
                    "-c",
                    "credential.helper=",
                    "-c",
                    &format!("credential.{origin}.helper={HELPER_SCRIPT}"),
                ]);
            }
            Self::ConfiguredForUser(url) => {
                let encoded = url.username().replace('+', "%2B").replace('&', "%26");
                let username: String = url::form_urlencoded::parse(encoded.as_bytes()).map(|(name, _)| name).collect();
                let origin = url.origin().ascii_serialization();
                command.env("KITBAG_GIT_USERNAME", username);
                command.arg(format!("--config-env=credential.{origin}.username=KITBAG_GIT_USERNAME"));
            }
        }
    }
}
