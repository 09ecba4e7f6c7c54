//! Resolves the local names of an import's skills and assistant, and the existing items that they replace.

use kitbag_domain::name;
use kitbag_domain::sharing::{SharedAssistant, SharedSkill};
use kitbag_domain::skill_directory::SkillDirectory;
use kitbag_platform::Result;
use kitbag_platform::files::{exists_no_follow, read_portable_files, read_tracked_files};

use super::Sharing;
use super::import::hash_assistant;
use crate::assistants::Assistant;
use crate::store::sharing as store;

pub struct ResolvedName {
    /// The skill's local name.
    pub name: String,
    pub local_copy: LocalCopy,
}

/// The library's content under a resolved name.
pub enum LocalCopy {
    Absent,
    Identical(SkillDirectory),
    /// A previously shared version that has no local edits.
    Outdated(SkillDirectory),
}

impl Sharing {
    /// Returns the assistants named `name`, with or without a numeric suffix, ignoring ASCII case.
    pub(super) fn find_assistants_by_base_name(&self, name: &str) -> Result<Vec<Assistant>> {
        let (base_name, mut assistants) = (name.to_ascii_lowercase(), self.assistants.load_assistants()?);
        let is_numeric_suffix = |suffix: &str| {
            suffix.is_empty() || suffix.strip_prefix(' ').is_some_and(|suffix| suffix.parse::<u32>().is_ok())
        };
        assistants
            .retain(|other| other.name.to_ascii_lowercase().strip_prefix(&base_name).is_some_and(is_numeric_suffix));
        Ok(assistants)
    }

    /// Returns the assistant that an import of `name` replaces. If `replace` is `None`, only an assistant that is
    /// unmodified since its import qualifies.
    pub(super) fn find_assistant_to_replace(&self, name: &str, replace: Option<bool>) -> Result<Option<Assistant>> {
        for other in self.find_assistants_by_base_name(name)? {
            let is_target = match replace {
                Some(replace) => replace && other.name.eq_ignore_ascii_case(name),
                None => self.database.with_connection(|sql| {
                    Ok(store::find_imported_hash(sql, &other.id)? == Some(hash_assistant(sql, &other)?))
                })?,
            };
            if is_target {
                return Ok(Some(other));
            }
        }
        Ok(None)
    }

    /// Returns a local name for each skill of `shared`: its name in the file, unless a different skill uses that. A
    /// repeated import resolves to the same names.
    pub(super) fn resolve_skill_names(
        &self,
        shared: &SharedAssistant,
        replaced: Option<&Assistant>,
    ) -> Result<Vec<ResolvedName>> {
        let mut resolved: Vec<ResolvedName> = Vec::new();
        for skill in &shared.skills {
            let is_reserved = |name: &str| {
                resolved.iter().any(|other| other.name == name)
                    || (name != skill.name && shared.skills.iter().any(|other| other.name == name))
            };
            let is_unavailable = |name: &str| {
                let exists = exists_no_follow(&self.home.get_skills_directory().join(name));
                is_reserved(name) || (exists && self.read_identical_copy(name, skill).is_none())
            };
            let preferred_name = name::to_local_name(&skill.name);
            // A manually created directory can have a name that is not normalized.
            let name = if preferred_name != skill.name && self.read_identical_copy(&skill.name, skill).is_some() {
                skill.name.clone()
            } else if is_unavailable(&preferred_name) {
                name::make_unique_name(&preferred_name, &shared.name, is_unavailable)
            } else {
                preferred_name.clone()
            };
            let resolution = match (self.read_identical_copy(&name, skill), replaced.filter(|_| name != preferred_name))
            {
                (Some(directory), _) => {
                    Some(ResolvedName { name: name.clone(), local_copy: LocalCopy::Identical(directory) })
                }
                (None, Some(assistant)) => self.find_previous_version(skill, assistant, is_reserved)?,
                (None, None) => None,
            };
            resolved.push(resolution.unwrap_or(ResolvedName { name, local_copy: LocalCopy::Absent }));
        }
        Ok(resolved)
    }

    /// Finds an unedited library version of `skill`. Skips versions that are attached only to other assistants.
    fn find_previous_version(
        &self,
        skill: &SharedSkill,
        assistant: &Assistant,
        is_reserved: impl Fn(&str) -> bool,
    ) -> Result<Option<ResolvedName>> {
        for (name, shared_hash) in self.database.with_connection(|sql| store::list_shared_versions(sql, &skill.name))? {
            let (path, assistant_names) =
                (self.home.get_skills_directory().join(&name), self.library.list_assistants_with_skill(&name)?);
            if is_reserved(&name)
                || path.is_symlink()
                || !(assistant_names.is_empty() || assistant_names.contains(&assistant.name))
            {
                continue;
            }
            let Ok(directory) = read_tracked_files(&path) else { continue };
            let (hash, origin) = (directory.compute_hash(), self.library.find_origin(&name)?);
            let matches_upstream = origin
                .as_ref()
                .is_some_and(|origin| origin.hash == hash && skill.source.as_ref() == Some(&origin.link));
            if hash == skill.hash {
                return Ok(Some(ResolvedName { name, local_copy: LocalCopy::Identical(directory) }));
            }
            if (hash == shared_hash || matches_upstream) && !origin.is_some_and(|origin| origin.pinned) {
                return Ok(Some(ResolvedName { name, local_copy: LocalCopy::Outdated(directory) }));
            }
        }
        Ok(None)
    }

    /// Returns the library skill `name` if its hash equals `skill.hash`, either before or after redaction.
    fn read_identical_copy(&self, name: &str, skill: &SharedSkill) -> Option<SkillDirectory> {
        self.library.find_installed_skill_file(name).ok()?;
        let directory = read_portable_files(&self.home.get_skills_directory().join(name)).ok()?;
        let directory = if directory.compute_hash() == skill.hash {
            directory
        } else {
            self.redaction.create_export_redactor().redact_directory(name, directory).ok()?
        };
        (directory.compute_hash() == skill.hash).then_some(directory)
    }
}
