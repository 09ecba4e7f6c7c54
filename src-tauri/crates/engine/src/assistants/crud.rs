//! Creates, updates, removes and restores assistants.

use kitbag_domain::text::{collapse_whitespace, truncate_chars};
use kitbag_platform::database::Sql;
use kitbag_platform::events::Topic;
use kitbag_platform::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{AssistantSettings, Assistants};
use crate::store::assistants::{self as store, AssistantRow};
use crate::store::attachments::copy_attachments;
use crate::store::decisions::copy_decisions;
use crate::store::findings::copy_findings;

const MAX_NAME_CHARS: usize = 100;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Assistant {
    pub id: String,
    pub name: String,
    pub persona: String,
    #[serde(flatten)]
    pub settings: AssistantSettings,
}

#[derive(Debug, Clone, Deserialize, TS)]
pub struct AssistantReference {
    /// The assistant's name or id.
    pub assistant: String,
}

#[derive(Debug, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct CreateAssistant {
    /// Defaults to the template's name or "Assistant", with a numeric suffix if that name is in use.
    pub name: Option<String>,
    pub persona: Option<String>,
    /// The template that provides the persona and the starter skills to install and attach.
    pub template: Option<String>,
    pub settings: Option<AssistantSettings>,
}

/// An absent field keeps its stored value.
#[derive(Debug, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct EditAssistant {
    pub assistant: String,
    pub name: Option<String>,
    pub persona: Option<String>,
    pub settings: Option<AssistantSettings>,
}

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct DuplicateAssistant {
    pub assistant: String,
    pub name: Option<String>,
}

impl Assistants {
    /// Uses `default_name`, made unique, if `request.name` is `None`. Ignores `request.template`.
    pub(crate) fn insert_assistant(&self, request: CreateAssistant, default_name: &str) -> Result<Assistant> {
        let assistant = self.database.with_transaction(|sql| {
            let name = request.name.map_or_else(|| make_numbered_name(sql, default_name), Ok)?;
            Assistant::new(name, request.persona.unwrap_or_default(), request.settings.unwrap_or_default())
                .validate_and_store(sql)
        })?;
        self.events.publish_topics(&[Topic::Assistants]);
        Ok(assistant)
    }

    pub fn edit_assistant(&self, request: EditAssistant) -> Result<Assistant> {
        self.update_assistant(&request.assistant, |sql, old| {
            let name = request.name.unwrap_or(old.name);
            let (persona, settings) =
                (request.persona.unwrap_or(old.persona), request.settings.unwrap_or(old.settings));
            Assistant { id: old.id, name, persona, settings }.validate_and_store(sql)
        })
    }

    pub fn duplicate_assistant(&self, DuplicateAssistant { assistant, name }: DuplicateAssistant) -> Result<Assistant> {
        self.update_assistant(&assistant, |sql, original| {
            let name = name.map_or_else(|| make_numbered_name(sql, &original.name), Ok)?;
            original.insert_copy(sql, name)
        })
    }

    /// Moves `assistant` to the trash.
    pub fn remove_assistant(&self, AssistantReference { assistant }: AssistantReference) -> Result<Assistant> {
        self.update_assistant(&assistant, |sql, assistant| {
            store::mark_assistant_removed(sql, &assistant.id, self.clock.get_time_ms()).map(|()| assistant)
        })
    }

    pub fn restore_assistant(&self, AssistantReference { assistant }: AssistantReference) -> Result<Assistant> {
        let restored = self.database.with_transaction(|sql| {
            let create_error = || Error::not_found(format!("No removed assistant is named {assistant}"));
            let removed =
                Assistant::from_row(store::find_removed_assistant(sql, &assistant)?.ok_or_else(create_error)?)?;
            Assistant { name: make_numbered_name(sql, &removed.name)?, ..removed }.validate_and_store(sql)
        })?;
        self.events.publish_topics(&[Topic::Assistants]);
        Ok(restored)
    }

    /// Returns the assistant whose name or id is `reference`.
    pub fn find_assistant(&self, reference: &str) -> Result<Assistant> {
        self.database.with_connection(|sql| require_assistant(sql, reference))
    }

    pub(crate) fn load_assistants(&self) -> Result<Vec<Assistant>> {
        self.database.with_connection(store::list_assistants)?.into_iter().map(Assistant::from_row).collect()
    }

    /// Runs `change` on the assistant `reference` in one transaction, and publishes `Topic::Assistants`.
    pub(crate) fn update_assistant<T>(
        &self,
        reference: &str,
        change: impl FnOnce(&mut Sql, Assistant) -> Result<T>,
    ) -> Result<T> {
        let result = self
            .database
            .with_transaction(|sql| require_assistant(sql, reference).and_then(|assistant| change(sql, assistant)))?;
        self.events.publish_topics(&[Topic::Assistants]);
        Ok(result)
    }
}

impl Assistant {
    pub(crate) fn new(name: String, persona: String, settings: AssistantSettings) -> Self {
        Self { id: uuid::Uuid::new_v4().simple().to_string()[..12].to_owned(), name, persona, settings }
    }

    fn from_row((id, name, persona, settings): AssistantRow) -> Result<Self> {
        Ok(Self { id, name, persona, settings: serde_json::from_str(&settings)? })
    }

    /// Collapses the whitespace in `name`, and validates `name` and `settings`.
    pub(crate) fn normalize_and_validate(&mut self) -> Result<()> {
        self.name = collapse_whitespace(&self.name);
        let char_count = self.name.chars().count();
        if !(1..=MAX_NAME_CHARS).contains(&char_count) {
            return Err(Error::invalid(format!(
                "An assistant's name takes 1 to {MAX_NAME_CHARS} characters, not {char_count}"
            )));
        }
        self.settings.validate_settings()
    }

    pub(crate) fn insert_copy(&self, sql: &mut Sql, name: String) -> Result<Self> {
        let copy = Self::new(name, self.persona.clone(), self.settings.clone()).validate_and_store(sql)?;
        copy_attachments(sql, &self.id, &copy.id)?;
        copy_decisions(sql, &self.id, &copy.id)?;
        copy_findings(sql, &self.id, &copy.id)?;
        Ok(copy)
    }

    /// Validates the assistant, then inserts or updates its row.
    pub(crate) fn validate_and_store(mut self, sql: &mut Sql) -> Result<Self> {
        self.normalize_and_validate()?;
        if lookup_assistant(sql, &self.name)?.is_some_and(|other| other.id != self.id) {
            let error = Error::new(ErrorCode::NameTaken, format!("An assistant named {} already exists", self.name));
            return Err(error.with_hint("Choose another name."));
        }
        store::upsert_assistant(sql, &self.id, &self.name, &self.persona, &serde_json::to_string(&self.settings)?)?;
        Ok(self)
    }
}

fn lookup_assistant(sql: &mut Sql, reference: &str) -> Result<Option<Assistant>> {
    store::find_assistant(sql, &collapse_whitespace(reference))?.map(Assistant::from_row).transpose()
}

fn require_assistant(sql: &mut Sql, reference: &str) -> Result<Assistant> {
    let create_error = || {
        Error::not_found(format!("There is no assistant named {reference}")).with_hint("See `kitbag assistant list`.")
    };
    lookup_assistant(sql, reference)?.ok_or_else(create_error)
}

/// Returns `name` if no assistant uses it, or else `name` with the lowest unused numeric suffix.
pub(crate) fn make_numbered_name(sql: &mut Sql, name: &str) -> Result<String> {
    let mut candidate = name.to_owned();
    let mut number = 1;
    while lookup_assistant(sql, &candidate)?.is_some() {
        number += 1;
        candidate = format!("{} {number}", truncate_chars(name, MAX_NAME_CHARS - 5));
    }
    Ok(candidate)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::{AssistantReference, CreateAssistant, EditAssistant};
    use crate::api::fixture::Fixture;

    #[test]
    fn restores_the_most_recently_removed_assistant_of_a_name() {
        let fixture = Fixture::new(&[]);
        let engine = &fixture.engine;
        let ids = [(); 3].map(|()| engine.create_assistant(CreateAssistant::default()).unwrap().id);
        let make_reference = || AssistantReference { assistant: "Web".to_owned() };
        for index in [0, 2, 1] {
            let (assistant, name) = (ids[index].clone(), Some("Web".to_owned()));
            engine.edit_assistant(EditAssistant { assistant, name, ..EditAssistant::default() }).unwrap();
            engine.remove_assistant(make_reference()).unwrap();
            fixture.advance_clock(Duration::from_secs(1));
        }
        assert_eq!(engine.restore_assistant(make_reference()).unwrap().id, ids[1]);
    }
}
