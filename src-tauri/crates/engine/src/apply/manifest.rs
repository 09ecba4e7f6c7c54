//! The stored record of what was requested for one target and what Kitbag wrote there. Field names are frozen.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use kitbag_platform::Result;
use kitbag_platform::database::parse_stored_json;
use serde::{Deserialize, Serialize};

use super::Applier;
use crate::store::applied;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct ApplyManifest {
    /// The applied items, in the order of application.
    pub applications: Vec<AppliedItem>,
    /// `skills`, `blocks` and `servers` are keyed by canonical path.
    pub skills: BTreeMap<PathBuf, ManagedHashes>,
    pub blocks: BTreeMap<PathBuf, BlockRecord>,
    pub servers: BTreeMap<PathBuf, ServerRecord>,
    /// The directories that Kitbag created. They are removed once empty.
    pub folders: BTreeSet<PathBuf>,
    /// Paths beside which staging directories may exist. Not empty only during a commit.
    pub staging: BTreeSet<PathBuf>,
    /// The messages of the conflicts that blocked the last write.
    pub held_back: Vec<String>,
    /// The entries of `held_back` that are errors, as opposed to the user's own edits.
    pub failures: Vec<String>,
    /// The reason why the target is paused, which lasts until the next apply.
    pub paused: Option<String>,
    /// Paths whose absence does not pause the target: pending writes, and edited copies of detached skills.
    pub optional_paths: BTreeSet<PathBuf>,
    /// Skills that are held at their last applied version until the user approves them.
    pub unapproved_skills: BTreeSet<String>,
    /// The digest of the inputs that were last reconciled.
    pub input_digest: String,
    pub home_id: Option<String>,
    pub checkout_id: Option<String>,
}

/// The content hashes that count as managed. During a commit, both the old and the new hash do.
pub(super) type ManagedHashes = BTreeSet<String>;

/// One assistant or skill applied to one tool. Paths are resolved once, because environment variables can move them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct AppliedItem {
    pub tool: String,
    pub subject: AppliedSubject,
    pub folder: PathBuf,
    /// The instruction files, in the order of [`kitbag_domain::tools::Tool::get_instruction_files`].
    pub instructions: Vec<PathBuf>,
    /// Maps a library name to the name of its copy, where the user has a skill of that name in the target.
    pub aliases: BTreeMap<String, String>,
    #[serde(default)]
    pub applied_at: i64,
    /// For a single skill that is in the trash, the time of its trash entry.
    pub removed_at: Option<i64>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum AppliedSubject {
    /// Contains the assistant's id.
    Assistant(String),
    Skill(String),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct BlockRecord {
    pub hashes: ManagedHashes,
    /// The number of line endings that were inserted before the block.
    pub gap: usize,
    pub made_file: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct ServerRecord {
    pub keys: BTreeMap<String, ManagedHashes>,
    pub made_section: bool,
    pub start: InitialContent,
}

/// The state of the file before Kitbag added its first server. It is restored when the last server is removed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum InitialContent {
    NoFile,
    Blank(String),
    #[default]
    Json,
}

impl ApplyManifest {
    /// Returns the union of the hashes in `self` and `old`, so that after a crash both versions count as managed.
    pub fn merge_hashes(&self, old: &Self) -> Self {
        let mut merged = self.clone();
        for (path, hashes) in &old.skills {
            merged.skills.entry(path.clone()).or_default().extend(hashes.clone());
        }
        for (path, block) in &old.blocks {
            merged.blocks.entry(path.clone()).or_insert_with(|| block.clone()).hashes.extend(block.hashes.clone());
        }
        for (path, servers) in &old.servers {
            let keys = &mut merged.servers.entry(path.clone()).or_insert_with(|| servers.clone()).keys;
            servers.keys.iter().for_each(|(key, hashes)| keys.entry(key.clone()).or_default().extend(hashes.clone()));
        }
        merged
    }

    fn is_empty(&self) -> bool {
        self.applications.is_empty()
            && self.skills.len() + self.blocks.len() + self.servers.len() + self.staging.len() == 0
    }
}

impl Applier {
    /// Returns each manifest by project path. The key of the user's target is empty.
    pub(super) fn list_manifests(&self) -> Result<BTreeMap<String, ApplyManifest>> {
        let rows = self.database.with_connection(applied::list_manifests)?;
        let parse = |(project, json): (String, String)| {
            let manifest = parse_stored_json(&json, format_args!("record of what was applied to {project:?}"))?;
            Ok((project, manifest))
        };
        rows.into_iter().map(parse).collect()
    }

    pub(super) fn store_manifest(&self, key: &str, manifest: &ApplyManifest) -> Result<()> {
        let json = (!manifest.is_empty()).then(|| serde_json::to_string(manifest)).transpose()?;
        self.database.with_transaction(|sql| applied::store_manifest(sql, key, json))
    }
}
