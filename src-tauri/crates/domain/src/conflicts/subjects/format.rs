//! The TOML schema of the built-in subject files and the user's `subjects.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

pub type PatternSource = Option<Spanned<String>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SubjectFile {
    #[serde(default)]
    pub phrases: BTreeMap<String, Spanned<String>>,
    /// Default values of `about`, `varies_by`, `local` and `broad` for the subjects in this file.
    #[serde(default)]
    pub defaults: SubjectEntry,
    #[serde(default)]
    pub subjects: BTreeMap<String, SubjectEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SubjectEntry {
    pub name: Option<String>,
    pub about: PatternSource,
    pub unless: PatternSource,
    pub varies_by: Option<Vec<Spanned<String>>>,
    pub local: Option<bool>,
    pub broad: PatternSource,
    pub value: PatternSource,
    pub choices: BTreeMap<String, ChoiceEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChoiceEntry {
    pub names: PatternSource,
    pub says: PatternSource,
    pub shows: PatternSource,
    pub denies: PatternSource,
}
