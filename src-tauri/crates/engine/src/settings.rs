//! The user's preferences, and the key-value settings that features persist.

use std::sync::Arc;

use fs_err as fs;
use kitbag_domain::conflicts::Budget;
use kitbag_platform::Result;
use kitbag_platform::database::Database;
use kitbag_platform::environment::Environment;
use kitbag_platform::events::{EventBus, Topic};
use kitbag_platform::files::{ignore_not_found, write_atomically};
use kitbag_platform::home::Home;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::store::settings::{read_setting, write_setting};

const PREFERENCES_KEY: &str = "preferences";

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Preferences {
    pub offline: bool,
    pub theme: Theme,
    pub budget: Budget,
}

/// An absent field keeps its stored value.
#[derive(Debug, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct PreferenceChanges {
    pub offline: Option<bool>,
    pub theme: Option<Theme>,
    pub prompt_tokens: Option<usize>,
    pub listing_characters: Option<usize>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
}

#[derive(Debug, Serialize, TS)]
pub struct Settings {
    pub preferences: Preferences,
    /// Whether `KITBAG_OFFLINE` is set, which overrides `preferences.offline`.
    pub forced_offline: bool,
    pub home: String,
    pub log: String,
    pub version: String,
}

/// Reads and writes the preferences.
pub(crate) struct UserSettings {
    pub home: Arc<Home>,
    pub environment: Arc<Environment>,
    pub database: Arc<Database>,
    pub events: Arc<EventBus>,
}

impl UserSettings {
    pub fn get_settings(&self) -> Result<Settings> {
        Ok(Settings {
            preferences: self.load_preferences()?,
            forced_offline: self.is_forced_offline(),
            home: self.home.root.display().to_string(),
            log: self.home.get_log_path().display().to_string(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
        })
    }

    pub fn save_preferences(&self, changes: PreferenceChanges) -> Result<()> {
        self.update_preferences(&changes)?;
        self.events.publish_topics(&[Topic::Settings, Topic::Assistants]);
        Ok(())
    }

    /// Returns the stored preferences. `offline` is also true if the marker file exists.
    pub(crate) fn load_preferences(&self) -> Result<Preferences> {
        let stored: Preferences = self.load_setting(PREFERENCES_KEY)?;
        let has_marker = self.has_offline_marker()?;
        // A restored or upgraded database can have the preference without the marker.
        if stored.offline
            && !has_marker
            && let Err(error) = self.update_preferences(&PreferenceChanges::default())
        {
            log::warn!("could not create the offline marker: {error}");
        }
        Ok(Preferences { offline: stored.offline || has_marker, ..stored })
    }

    /// Updates the marker file inside the transaction, so that concurrent calls leave both in agreement.
    fn update_preferences(&self, changes: &PreferenceChanges) -> Result<Preferences> {
        self.update_setting(PREFERENCES_KEY, |Preferences { offline, theme, budget }| {
            *offline = changes.offline.unwrap_or(*offline || self.has_offline_marker()?);
            *theme = changes.theme.unwrap_or(*theme);
            budget.prompt_tokens = changes.prompt_tokens.unwrap_or(budget.prompt_tokens);
            budget.listing_characters = changes.listing_characters.unwrap_or(budget.listing_characters);
            let marker = self.home.get_offline_marker_path();
            if *offline { write_atomically(&marker, &[]) } else { ignore_not_found(fs::remove_file(marker)).map(drop) }
        })
    }

    fn has_offline_marker(&self) -> Result<bool> {
        Ok(ignore_not_found(fs::symlink_metadata(self.home.get_offline_marker_path()))?.is_some())
    }

    pub(crate) fn get_offline_hint(&self) -> Result<Option<String>> {
        if !self.is_forced_offline() && !self.load_preferences()?.offline {
            return Ok(None);
        }
        if self.has_offline_marker()? && !self.load_setting::<Preferences>(PREFERENCES_KEY)?.offline {
            let marker = self.home.get_offline_marker_path();
            return Ok(Some(format!("Turn off \"Work offline\" in Settings, or delete {}.", marker.display())));
        }
        Ok(Some("Turn off \"Work offline\" in Settings, and unset KITBAG_OFFLINE.".to_owned()))
    }

    fn is_forced_offline(&self) -> bool {
        self.environment.get_variable("KITBAG_OFFLINE").is_some_and(|value| !matches!(value.as_str(), "0" | "false"))
    }

    pub(crate) fn load_setting<T: DeserializeOwned + Default>(&self, key: &str) -> Result<T> {
        self.database.with_connection(|sql| read_setting(sql, key))
    }

    /// Reads, updates and stores the value of `key` in one transaction, and returns the new value.
    /// `update` must not use the database. If it fails, nothing is stored.
    pub(crate) fn update_setting<T: Serialize + DeserializeOwned + Default>(
        &self,
        key: &str,
        update: impl FnOnce(&mut T) -> Result<()>,
    ) -> Result<T> {
        self.database.with_transaction(|sql| {
            let mut value = read_setting(sql, key)?;
            update(&mut value)?;
            write_setting(sql, key, &value)?;
            Ok(value)
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::api::fixture::Fixture;

    #[test]
    fn forces_offline_mode_unless_the_variable_is_false() {
        for (value, expected) in [("1", true), ("yes", true), ("0", false), ("false", false)] {
            let settings = Fixture::new(&[("KITBAG_OFFLINE", value)]).engine.get_settings().unwrap();
            assert_eq!((settings.forced_offline, settings.preferences.offline), (expected, false), "{value}");
        }
    }
}
