//! Reads a skill's provenance from the lockfiles and frontmatter fields of other skill managers.

use serde_json::Value;

use crate::name::make_slug;
use crate::skill::{SKILL_FILE, Skill};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Provenance {
    pub source_spec: String,
    pub reference: Option<String>,
    /// The path of `SKILL.md` in the source.
    pub path: String,
}

/// Looks up `names` in `lock`, a parsed `.skill-lock.json` or `skills-lock.json`, which is keyed by skill name.
pub fn find_lockfile_provenance(lock: &Value, names: [&str; 2]) -> Option<Provenance> {
    let entries = lock["skills"].as_object()?;
    let (_, entry) = names.iter().find_map(|name| entries.iter().find(|(key, _)| make_slug(key) == make_slug(name)))?;
    let link = match entry["sourceType"].as_str()? {
        "github" => get_string(entry, "sourceUrl")
            .or_else(|| Some(format!("https://github.com/{}", get_string(entry, "source")?)))?,
        "gitlab" | "git" => get_string(entry, "sourceUrl").or_else(|| get_string(entry, "source"))?,
        _ => return None,
    };
    let reference = get_string(entry, "pinnedRef").or_else(|| get_string(entry, "ref"));
    Some(Provenance { source_spec: link, reference, path: get_string(entry, "skillPath")? })
}

/// Reads the `metadata` fields that `gh skill` adds to the frontmatter of `skill`.
pub fn find_frontmatter_provenance(skill: &Skill) -> Option<Provenance> {
    let metadata = skill.get_field("metadata")?;
    let path = format!("{}/{SKILL_FILE}", get_string(metadata, "github-path")?.trim_end_matches('/'));
    Some(Provenance {
        source_spec: get_string(metadata, "github-repo")?,
        reference: get_string(metadata, "github-pinned"),
        path,
    })
}

fn get_string(entry: &Value, key: &str) -> Option<String> {
    entry[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}
