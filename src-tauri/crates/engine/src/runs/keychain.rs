//! Reads secrets from the system keychain or the environment, and stores them in the keychain.

use std::collections::BTreeSet;

use kitbag_domain::redaction::{KnownSecrets, is_secret_name};
use kitbag_platform::events::Topic;
use kitbag_platform::{Error, ErrorCode, Result};
use serde::Serialize;
use ts_rs::TS;

use super::Runs;

const KEYCHAIN_SERVICE: &str = "kitbag";
/// The setting that lists the stored accounts, which avoids an unlock prompt for an entry that does not exist.
const ACCOUNTS_SETTING: &str = "keychain-accounts";
/// An environment value of at most this length is not treated as a secret, whatever its name.
const MAX_SETTING_BYTES: usize = 15;
/// Claude Code can also read these variables from its settings files.
const CLIENT_KEYS: [&str; 3] = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"];
const PROVIDER_KEYS: [&str; 3] = ["AWS_BEARER_TOKEN_BEDROCK", "OPENAI_API_KEY", "PERPLEXITY_API_KEY"];
const RESERVED_PREFIXES: [&str; 2] = ["KITBAG_KEY_", "KITBAG_SECRET_"];

/// The keychain account and the fallback environment variable of one secret.
pub struct SecretKey {
    /// Identifies the origin or connection that may receive the secret.
    pub account: String,
    pub variable: String,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct SecretStatus {
    /// The environment variable that is read if the keychain has no entry.
    pub variable: String,
    /// `None` if the secret is not set.
    pub found_in: Option<SecretSource>,
}

#[derive(Debug, Clone, Copy, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SecretSource {
    Keychain,
    Environment,
}

/// Whether `variable` contains a key that is reserved for one provider or connection.
pub fn is_reserved_variable(variable: &str) -> bool {
    let variable = variable.to_uppercase();
    CLIENT_KEYS.iter().chain(&PROVIDER_KEYS).any(|key| *key == variable)
        || RESERVED_PREFIXES.iter().any(|prefix| variable.starts_with(prefix))
}

impl Runs {
    pub(super) fn get_secret_status(&self, secret_key: &SecretKey) -> Result<SecretStatus> {
        let from_environment =
            self.environment.get_user_variable(&secret_key.variable).map(|_| SecretSource::Environment);
        let found_in = self.is_in_keychain(secret_key)?.then_some(SecretSource::Keychain).or(from_environment);
        Ok(SecretStatus { variable: secret_key.variable.clone(), found_in })
    }

    pub(super) fn read_secret(&self, secret_key: &SecretKey) -> Result<Option<String>> {
        let from_environment = self.environment.get_user_variable(&secret_key.variable);
        if !self.is_in_keychain(secret_key)? {
            return Ok(from_environment);
        }
        match keyring::Entry::new(KEYCHAIN_SERVICE, &secret_key.account).and_then(|entry| entry.get_password()) {
            Ok(secret) => Ok(Some(secret)),
            Err(keyring::Error::NoEntry) => Ok(from_environment),
            Err(cause) => from_environment.map(Some).ok_or_else(|| create_keychain_error(&cause, secret_key)),
        }
    }

    /// An empty `value` deletes the entry.
    pub(super) fn store_secret(&self, secret_key: &SecretKey, value: &str) -> Result<()> {
        let value = value.trim();
        let update_entry = |entry: keyring::Entry| match value {
            "" => entry.delete_credential(),
            _ => entry.set_password(value),
        };
        match keyring::Entry::new(KEYCHAIN_SERVICE, &secret_key.account).and_then(update_entry) {
            Ok(()) | Err(keyring::Error::NoEntry) => {}
            Err(cause) => return Err(create_keychain_error(&cause, secret_key)),
        }
        self.settings.update_setting(ACCOUNTS_SETTING, |accounts: &mut BTreeSet<String>| {
            accounts.remove(&secret_key.account);
            accounts.extend((!value.is_empty()).then(|| secret_key.account.clone()));
            Ok(())
        })?;
        self.events.publish_topics(&[Topic::Settings]);
        Ok(())
    }

    /// Returns the reserved variables that may be set, which an MCP server must not inherit.
    pub(super) fn list_reserved_variables(&self) -> Vec<String> {
        self.environment
            .list_variable_names()
            .into_iter()
            .filter(|name| is_reserved_variable(name))
            .chain(CLIENT_KEYS.map(str::to_owned))
            .collect()
    }

    /// Returns the secrets in the environment, for redacting tool output.
    pub(super) fn collect_env_secrets(&self) -> KnownSecrets {
        let mut secrets = KnownSecrets::default();
        for name in self.environment.list_variable_names() {
            let value = self.environment.get_user_variable(&name).unwrap_or_default();
            let is_setting = value.len() <= MAX_SETTING_BYTES || std::path::Path::new(&value).is_absolute();
            if is_reserved_variable(&name) || (is_secret_name(&name) && !is_setting) {
                secrets.insert_secret(&name, &value);
            }
        }
        secrets
    }

    fn is_in_keychain(&self, secret_key: &SecretKey) -> Result<bool> {
        Ok(self.settings.load_setting::<BTreeSet<String>>(ACCOUNTS_SETTING)?.contains(&secret_key.account))
    }
}

fn create_keychain_error(cause: &keyring::Error, secret_key: &SecretKey) -> Error {
    Error::new(ErrorCode::Unsupported, format!("The system's keychain cannot be used: {cause}")).with_hint(format!(
        "Unlock it, or set the environment variable {} and start Kitbag again.",
        secret_key.variable
    ))
}

pub fn redact_error(secrets: &KnownSecrets, error: Error) -> Error {
    Error { message: secrets.redact_text(&error.message), ..error }
}
