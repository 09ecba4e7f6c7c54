//! Restricts Claude Code's model requests to loopback in offline mode.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fs_err as fs;
use kitbag_domain::text::decode_text;
use kitbag_platform::files::ignore_not_found;
use kitbag_platform::network::is_loopback;
use kitbag_platform::{Error, ErrorCode, Result};
use serde_json::Value;
use url::Url;

use crate::runs::Runs;

pub const BASE_URL_VARIABLE: &str = "ANTHROPIC_BASE_URL";
/// A variable with this prefix selects a provider that ignores the base URL. Client releases add new ones.
const SWITCH_PREFIX: &str = "CLAUDE_CODE_USE_";
/// Suffixes that are set to 0 even if no source defines them, since the client reloads its settings files.
const KNOWN_PROVIDERS: [&str; 7] =
    ["ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD", "BEDROCK", "FOUNDRY", "GATEWAY", "MANTLE", "VERTEX"];
/// Suffixes that select a local feature, not a provider.
const LOCAL_FEATURES: [&str; 3] = ["COWORK_PLUGINS", "NATIVE_FILE_SEARCH", "POWERSHELL_TOOL"];
const MANAGED_SETTINGS_DIRECTORY: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

pub type ClientVariables = BTreeMap<String, String>;

impl Runs {
    /// Returns the variables that override a project's settings. Fails if the user's configuration selects a remote
    /// provider. `trusted_project` is the directory whose settings the client loads.
    pub(super) fn build_offline_variables(&self, trusted_project: Option<&Path>) -> Result<ClientVariables> {
        let configured = self.read_client_variables()?;
        let create_error = |cause: String, remedy: String| {
            Error::new(ErrorCode::Offline, format!("Kitbag is offline, and {cause}"))
                .with_hint(format!("Turn off \"Work offline\" in Settings and unset KITBAG_OFFLINE, or {remedy}."))
        };
        let is_enabled = |value: &str| !["", "0", "false", "no", "off"].contains(&&*value.trim().to_lowercase());
        if let Some((name, _)) = configured.iter().find(|(name, value)| is_provider_switch(name) && is_enabled(value)) {
            let cause = format!("{name} makes Claude Code use a remote provider");
            return Err(create_error(cause, format!("unset {name} in your environment and Claude Code's settings")));
        }
        let is_local = |base_url: &&String| {
            Url::parse(base_url).is_ok_and(|url| url.host_str().is_some_and(is_loopback) && url.password().is_none())
        };
        let base_url = configured.get(BASE_URL_VARIABLE).filter(is_local).ok_or_else(|| {
            let cause = "Claude Code would contact a model elsewhere".to_owned();
            create_error(cause, format!("point {BASE_URL_VARIABLE} at this machine"))
        })?;
        let mut names: Vec<_> = KNOWN_PROVIDERS.map(|provider| format!("{SWITCH_PREFIX}{provider}")).into();
        if let Some(project) = trusted_project {
            for file_name in ["settings.json", "settings.local.json"] {
                names.extend(read_settings_variables(&project.join(".claude").join(file_name))?.into_keys());
            }
        }
        let switches = names.into_iter().filter(|name| is_provider_switch(name)).map(|name| (name, "0".to_owned()));
        let fixed = [
            (BASE_URL_VARIABLE, base_url.as_str()),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("NO_PROXY", "*"),
            ("no_proxy", "*"),
        ];
        Ok(switches.chain(fixed.map(|(name, value)| (name.to_owned(), value.to_owned()))).collect())
    }

    /// Merges the environment and the client's settings files, in the client's order of precedence.
    fn read_client_variables(&self) -> Result<ClientVariables> {
        let read_variable = |name: String| self.environment.get_user_variable(&name).map(|value| (name, value));
        let mut variables: ClientVariables =
            self.environment.list_variable_names().into_iter().filter_map(read_variable).collect();
        let state_directory = self
            .environment
            .get_user_variable("CLAUDE_CONFIG_DIR")
            .map_or_else(|| self.home.user_directory.clone(), PathBuf::from);
        let managed_directory = Path::new(MANAGED_SETTINGS_DIRECTORY);
        let entries = fs::read_dir(managed_directory.join("managed-settings.d")).into_iter().flatten().flatten();
        let mut managed_fragments: Vec<_> = entries.map(|entry| entry.path()).collect();
        managed_fragments.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
        managed_fragments.sort_unstable();
        let paths = [
            state_directory.join(".claude.json"),
            self.get_claude_directory().join("settings.json"),
            managed_directory.join("managed-settings.json"),
        ];
        for path in paths.into_iter().chain(managed_fragments) {
            variables.extend(read_settings_variables(&path)?);
        }
        Ok(variables)
    }
}

fn is_provider_switch(name: &str) -> bool {
    name.to_uppercase().strip_prefix(SWITCH_PREFIX).is_some_and(|suffix| !LOCAL_FEATURES.contains(&suffix))
}

/// Returns the `env` object of the file at `path`. The client ignores a file that is not valid JSON.
fn read_settings_variables(path: &Path) -> Result<ClientVariables> {
    let bytes = ignore_not_found(fs::read(path))?.unwrap_or_default();
    let settings: Value = serde_json::from_str(&decode_text(&bytes).0).unwrap_or_default();
    let to_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    Ok(settings["env"].as_object().into_iter().flatten().map(|(name, value)| (name.clone(), to_text(value))).collect())
}
