//! Resolves marketplace plugins that are in other repositories or archives.

use std::path::Path;

use kitbag_domain::name::make_unique_name;
use kitbag_domain::source_spec::SourceLocation;
use kitbag_domain::source_spec::marketplace::{MARKETPLACE_FILE, MarketplacePlugin, PluginSource, parse_marketplace};
use kitbag_domain::text::decode_text;
use kitbag_platform::tasks::Task;
use kitbag_platform::{ErrorCode, Result};
use serde::{Deserialize, Serialize};

use super::retry::map_concurrently;
use super::tree::SkippedEntry;
use super::{ListedSkill, ResolvedSource};
use crate::SourceResolver;

/// A resolved source together with its marketplace's remote plugins.
pub struct SourceWithPlugins {
    pub primary: ResolvedSource,
    /// Each plugin with its path prefix, `@name/`.
    pub plugins: Vec<(String, ResolvedSource)>,
    pub skipped: Vec<SkippedEntry>,
}

/// A plugin's source spec and revision at the last sync.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PluginMount {
    pub prefix: String,
    pub link: String,
    pub revision: Option<String>,
}

impl SourceWithPlugins {
    pub fn from_source(source: ResolvedSource) -> Self {
        Self { primary: source, plugins: Vec::new(), skipped: Vec::new() }
    }

    pub fn iter_sources(&self) -> impl Iterator<Item = (&str, &ResolvedSource)> {
        self.plugins.iter().map(|(prefix, source)| (prefix.as_str(), source)).chain([("", &self.primary)])
    }

    /// Returns the source that contains `path`, and `path` relative to that source.
    pub fn find_containing_source<'a>(&self, path: &'a str) -> (&ResolvedSource, &'a str) {
        self.iter_sources()
            .find_map(|(prefix, source)| Some((source, path.strip_prefix(prefix)?)))
            .unwrap_or((&self.primary, path))
    }

    pub fn list_skills(&self, task: &Task) -> Result<Vec<ListedSkill>> {
        let mut skills = self.primary.list_skills(task)?;
        for (prefix, source) in &self.plugins {
            let add_prefix = |skill: ListedSkill| ListedSkill { path: format!("{prefix}{}", skill.path), ..skill };
            skills.extend(source.list_skills(task)?.into_iter().map(add_prefix));
        }
        Ok(skills)
    }

    pub fn list_mounts(&self) -> Vec<PluginMount> {
        let create_mount = |(prefix, source): &(String, ResolvedSource)| PluginMount {
            prefix: prefix.clone(),
            link: source.source_spec.clone(),
            revision: source.revision.clone(),
        };
        self.plugins.iter().map(create_mount).collect()
    }
}

impl SourceResolver {
    /// Resolves the remote plugins of `source`, unless there are more than `max_plugin_count`. After a transient error, a
    /// plugin falls back to its cached revision in `previous_mounts`.
    pub fn resolve_plugins(
        &self,
        source: ResolvedSource,
        max_plugin_count: usize,
        previous_mounts: &[PluginMount],
        task: &Task,
    ) -> Result<SourceWithPlugins> {
        let mut resolved = SourceWithPlugins::from_source(source);
        let (source, skipped) = (&resolved.primary, &mut resolved.skipped);
        source.tree.prefetch_paths(&[MARKETPLACE_FILE], task)?;
        let Ok(json) = source.tree.read_file(MARKETPLACE_FILE) else { return Ok(resolved) };
        let is_local = Path::new(&source.source_spec).is_absolute() || source.source_spec.starts_with("file:");
        let skip_marketplace = |reason| {
            vec![MarketplacePlugin { name: MARKETPLACE_FILE.to_owned(), source: PluginSource::Skipped(reason) }]
        };
        let is_standalone_file = source.source_spec.ends_with(".json");
        let is_primary_source = |target: &SourceLocation| matches!(target, SourceLocation::Git(repository) if repository.to_string() == source.source_spec);
        let mut remote_plugins: Vec<(String, _, _)> = Vec::new();
        for MarketplacePlugin { name, source: home } in
            parse_marketplace(&decode_text(&json).0, is_local).unwrap_or_else(skip_marketplace)
        {
            let is_taken = |name: &str| remote_plugins.iter().any(|(existing, ..)| existing == name);
            let name = if is_taken(&name) { make_unique_name(&name, "", is_taken) } else { name };
            match home {
                PluginSource::Local if !is_standalone_file => {}
                PluginSource::Local => {
                    skipped.push(SkippedEntry { name, reason: "it is in the marketplace's repository".into() });
                }
                PluginSource::External(target, None) if is_primary_source(&target) => {}
                PluginSource::External(target, revision) => remote_plugins.push((name, target, revision)),
                PluginSource::Skipped(reason) => skipped.push(SkippedEntry { name, reason }),
            }
        }
        if remote_plugins.len() > max_plugin_count {
            let reason = "it is published elsewhere, and can be added by its own link";
            skipped.extend(remote_plugins.drain(..).map(|(name, ..)| SkippedEntry { name, reason: reason.to_owned() }));
        }
        let results = map_concurrently(&remote_plugins, |(name, target, revision)| {
            task.advance_progress(0)?;
            // Listing fetches the skill files, so that a fetch error skips only this plugin.
            let prefetch_skills = |source: ResolvedSource| source.list_skills(task).map(|_| source);
            Ok(self.open_location(target, revision.as_deref(), task).and_then(prefetch_skills).or_else(|error| {
                let is_transient =
                    matches!(error.code, ErrorCode::Network | ErrorCode::Offline | ErrorCode::RateLimited);
                let mount = previous_mounts.iter().find(|mount| is_transient && mount.prefix == format!("@{name}/"));
                let open_cached =
                    |mount: &PluginMount| self.resolve_source(&mount.link, mount.revision.as_deref(), task).ok();
                mount.and_then(open_cached).ok_or(error)
            }))
        })?;
        task.advance_progress(0)?;
        for ((name, ..), result) in remote_plugins.into_iter().zip(results) {
            match result {
                Ok(source) => resolved.plugins.push((format!("@{name}/"), source)),
                Err(error) => resolved.skipped.push(SkippedEntry { name, reason: error.message }),
            }
        }
        Ok(resolved)
    }
}
