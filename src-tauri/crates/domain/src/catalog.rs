//! Decides which skill files of a source are listed in the catalog, and detects their license.

use crate::skill::Skill;
use crate::skill_directory::split_path;
use crate::text::{collapse_whitespace, truncate_chars};

const FIXTURE_DIRECTORIES: [&str; 6] =
    ["fixtures", "fixture", "__fixtures__", "__tests__", "testdata", "test-fixtures"];
const TEMPLATE_NAMES: [&str; 7] =
    ["template", "template-skill", "skill-template", "example-skill", "sample-skill", "skill-name", "your-skill-name"];
/// The directories in which a skill stores its resources.
const RESOURCE_DIRECTORIES: [&str; 6] = ["assets", "templates", "examples", "samples", "tests", "evals"];

/// SPDX ids with the phrases that identify each license text, most specific first.
const LICENSE_SIGNATURES: [(&str, &[&str]); 14] = [
    ("Apache-2.0", &["apache license", "2.0"]),
    ("MIT", &["permission is hereby granted, free of charge"]),
    ("MPL-2.0", &["mozilla public license", "2.0"]),
    ("AGPL-3.0", &["affero general public license version 3"]),
    ("LGPL-3.0", &["lesser general public license version 3"]),
    ("GPL-3.0", &["general public license version 3"]),
    ("GPL-2.0", &["general public license version 2"]),
    ("BSD-3-Clause", &["redistribution and use in source and binary forms", "neither the name"]),
    ("BSD-2-Clause", &["redistribution and use in source and binary forms"]),
    ("CC-BY-SA-4.0", &["attribution-sharealike 4.0"]),
    ("CC-BY-4.0", &["attribution 4.0 international"]),
    ("CC0-1.0", &["cc0 1.0"]),
    ("Unlicense", &["unencumbered software released into the public domain"]),
    ("MIT", &["mit license"]),
];
const LICENSE_PREFIX_CHARS: usize = 1500;

/// Returns a sort key for `path` that orders an original before its mirrors and translations.
pub fn make_canonical_sort_key(path: &str) -> impl Ord + use<> {
    (is_mirror_path(path), path.matches('/').count(), path.to_owned())
}

/// Returns whether `path` is under a directory of tool-specific copies or translations.
pub fn is_mirror_path(path: &str) -> bool {
    let is_locale =
        |segment: &str| matches!(segment.as_bytes(), [b'a'..=b'z', b'a'..=b'z', b'-' | b'_', b'A'..=b'Z', ..]);
    let is_mirror_directory = |segment: &str| matches!(segment, "docs" | "i18n" | "locales" | "translations");
    path.split('/').any(|segment| segment.starts_with('.') || is_mirror_directory(segment) || is_locale(segment))
}

/// Returns the reason to exclude the skill at `path`, if any. `is_skill` tests whether a directory has a skill file.
pub fn find_exclusion_reason(path: &str, skill: &Skill, is_skill: impl Fn(&str) -> bool) -> Option<&'static str> {
    let directory = split_path(path).0;
    let (parent, directory_name) = split_path(directory);
    let has_ancestor = |names: &[&str]| parent.split('/').any(|segment| names.contains(&segment));
    let mut ancestors = std::iter::successors(Some(parent), |directory| Some(split_path(directory).0));
    let is_resource = ancestors.by_ref().take_while(|directory| !directory.is_empty()).any(|directory| {
        let (owner, name) = split_path(directory);
        RESOURCE_DIRECTORIES.contains(&name) && is_skill(owner)
    });
    let is_placeholder = |text: &str| text.starts_with("{{") || (text.starts_with('<') && text.ends_with('>'));
    if skill.find_fatal_diagnostic().is_some() {
        Some("it cannot be read")
    } else if has_ancestor(&FIXTURE_DIRECTORIES) || (has_ancestor(&["test", "tests"]) && !parent.starts_with("skills/"))
    {
        Some("it is a test fixture")
    } else if is_resource {
        Some("it is sample material of another skill")
    } else if TEMPLATE_NAMES.contains(&skill.to_local_name().as_str())
        || matches!(directory_name, "template" | "_template" | "PULL_REQUEST_TEMPLATE" | "ISSUE_TEMPLATE")
        || is_placeholder(&skill.name)
    {
        Some("it is a template")
    } else {
        None
    }
}

pub fn is_license_file(name: &str) -> bool {
    let (stem, extension) = name.split_once('.').unwrap_or((name, "txt"));
    ["license", "licence", "copying"].iter().any(|candidate| stem.eq_ignore_ascii_case(candidate))
        && matches!(extension, "txt" | "md")
}

/// Returns the SPDX id of the license in `text`, if it is recognized.
pub fn detect_license(text: &str) -> Option<&'static str> {
    let prefix = collapse_whitespace(truncate_chars(text, LICENSE_PREFIX_CHARS)).to_lowercase();
    LICENSE_SIGNATURES
        .iter()
        .find(|(_, phrases)| phrases.iter().all(|phrase| prefix.contains(phrase)))
        .map(|(id, _)| *id)
}
