//! Determines a skill's category from its frontmatter or its text.

mod classifier;
mod declared;

use std::borrow::Borrow;

use crate::search::term_frequencies::TermFrequencies;
use crate::skill::Skill;

pub const OTHER: &str = "Other";
pub const BUILT_IN_CATEGORIES: [&str; 15] = [
    "AI & Agents",
    "Development",
    "Frontend & Design",
    "Testing & Review",
    "DevOps & Infra",
    "Security",
    "Data & Analytics",
    "Science & Research",
    "Content & Writing",
    "Media",
    "Marketing & Sales",
    "Finance & Crypto",
    "Business & Product",
    "Productivity",
    OTHER,
];

/// Returns the catalog category of `skill`, one of [`BUILT_IN_CATEGORIES`]. The classifier resolves a missing or ambiguous one.
pub fn classify_catalog_skill(skill: &Skill) -> String {
    classify_with_counts(skill, || TermFrequencies::from_skill(skill))
}

/// Returns the catalog category, calling the expensive `counts` only if the classifier is needed.
pub(crate) fn classify_with_counts<T: Borrow<TermFrequencies>>(skill: &Skill, counts: impl FnOnce() -> T) -> String {
    let input = skill.category.as_deref().unwrap_or_default();
    let category = find_category(input).unwrap_or_else(|| match declared::find_candidates(input)[..] {
        [only] => only,
        [] => classifier::predict_category(counts().borrow(), &BUILT_IN_CATEGORIES).unwrap_or(OTHER),
        ref several => classifier::predict_category(counts().borrow(), several).unwrap_or(several[0]),
    });
    category.to_owned()
}

/// Returns the category of a library skill, preserving a declared category that is not built in.
pub fn classify_library_skill(skill: &Skill) -> String {
    skill
        .category
        .as_deref()
        .map_or_else(|| classify_catalog_skill(skill), |input| find_category(input).unwrap_or(input).to_owned())
}

/// Returns the built-in category that equals `input`, ignoring case, punctuation and the word "and".
fn find_category(input: &str) -> Option<&'static str> {
    let normalize = |name: &str| {
        let lowercase = name.to_lowercase();
        let words = lowercase.split(|ch: char| !ch.is_alphanumeric());
        words.filter(|word| *word != "and").collect::<String>()
    };
    let requested = Some(normalize(input)).filter(|requested| !requested.is_empty())?;
    BUILT_IN_CATEGORIES.into_iter().find(|name| normalize(name) == requested)
}
