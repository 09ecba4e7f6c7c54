//! The technology table, loaded from `builtin/technologies.toml`, which documents its fields.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "TechnologyLayer")]
pub enum Layer {
    Frontend,
    Backend,
    Database,
    Styling,
    Testing,
    #[default]
    Language,
}

#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Technology {
    pub id: String,
    pub name: String,
    pub layer: Layer,
    pub(super) words: Vec<String>,
    pub(super) ambiguous: Vec<String>,
    pub(super) related: Vec<String>,
    pub(super) npm: Vec<String>,
    pub(super) packages: Vec<String>,
    pub(super) files: Vec<String>,
    pub(super) implies: Vec<String>,
}

pub fn list_technologies() -> &'static [Technology] {
    #[derive(Deserialize)]
    struct TechnologyFile {
        technology: Vec<Technology>,
    }
    static TABLE: LazyLock<TechnologyFile> = LazyLock::new(|| {
        toml::from_str(include_str!("../../../../builtin/technologies.toml")).expect("technologies.toml must parse")
    });
    &TABLE.technology
}

/// Returns the technology whose id or name equals `name`, ignoring ASCII case.
pub fn find_technology(name: &str) -> Option<&'static Technology> {
    let name = name.trim();
    list_technologies()
        .iter()
        .find(|entry| entry.id.eq_ignore_ascii_case(name) || entry.name.eq_ignore_ascii_case(name))
}
