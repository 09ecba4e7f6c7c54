//! The plan: the difference between the current and the desired state of a target.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use kitbag_domain::capabilities::Capability;
use kitbag_domain::redaction::Replacement;
use kitbag_domain::skill_directory::SkillDirectory;
use kitbag_domain::tools::DirectoryHash;
use kitbag_platform::files::get_file_name;
use kitbag_platform::{Error, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::desired_state::DesiredState;
use super::manifest::ApplyManifest;
use super::target::ApplyTarget;
use super::{Applier, instructions, mcp_config, skills};
use crate::library::Approval;

#[derive(Debug, Default, Serialize, TS)]
pub struct ApplyPlan {
    pub changes: Vec<ApplyChange>,
    /// The paths that are left unchanged because the user owns or edited them.
    pub obstacles: Vec<ApplyObstacle>,
    pub warnings: Vec<String>,
    /// The capabilities of the written skills and connections.
    pub review: Vec<Capability>,
    /// The names of other tools that read the same directories or files.
    pub also_affects: Vec<&'static str>,
    pub pastes: Vec<ConfigSnippet>,
    /// The secrets that are replaced by `${VAR}` in a project.
    pub redactions: Vec<Replacement>,
    /// The hashes of skills whose capabilities are not approved yet. Send them back in [`Approval::Reviewed`].
    pub unapproved: Vec<String>,
    /// The names of the tools that receive something. A tool whose only skill is blocked is omitted.
    pub applied_to: Vec<&'static str>,
}

/// A change to one file, or to the skills in one directory.
#[derive(Debug, Serialize, TS)]
pub struct ApplyChange {
    pub action: ApplyAction,
    pub part: ApplyPart,
    /// Relative to the project root, or absolute for the user's target.
    pub path: String,
    pub skills: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ApplyAction {
    Add,
    Update,
    Remove,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ApplyPart {
    Skill,
    Instructions,
    Connections,
}

#[derive(Debug, Serialize, TS)]
pub struct ApplyObstacle {
    pub path: String,
    pub message: String,
    /// The name of the blocked skill, if it could be written under an alias.
    pub skill: Option<String>,
    /// Whether a requested write is blocked.
    pub blocks: bool,
}

/// Configuration that Kitbag cannot write for a tool, for the user to add manually.
#[derive(Debug, Serialize, TS)]
pub struct ConfigSnippet {
    pub title: String,
    pub text: String,
}

/// How to resolve a name collision with a skill of the user's. Neither option modifies that skill.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ApplyChoice {
    KeepMine,
    /// Writes Kitbag's copy under an alias.
    Beside,
}

/// `expected` is what the plan found at `path`, and must still be there at the swap. `content: None` removes `path`.
pub(super) enum FileOperation {
    Directory { path: PathBuf, expected: Option<DirectoryHash>, content: Option<Arc<SkillDirectory>> },
    File { path: PathBuf, expected: Option<Vec<u8>>, content: Option<Vec<u8>> },
}

pub(super) struct PlanBuilder<'a> {
    pub target: &'a ApplyTarget,
    pub old: &'a ApplyManifest,
    /// The manifest as it will be after `writes`.
    pub new: ApplyManifest,
    pub writes: Vec<FileOperation>,
    pub plan: ApplyPlan,
}

impl Applier {
    /// Plans the changes for `manifest`, which contains the desired items and the records of earlier writes.
    pub(super) fn build_plan<'a>(
        &self,
        target: &'a ApplyTarget,
        manifest: &'a ApplyManifest,
        approval: &Approval,
    ) -> Result<(PlanBuilder<'a>, DesiredState)> {
        let new = ApplyManifest {
            applications: manifest.applications.clone(),
            folders: manifest.folders.clone(),
            paused: manifest.paused.clone(),
            input_digest: manifest.input_digest.clone(),
            home_id: Some(self.compute_home_id()),
            ..ApplyManifest::default()
        };
        let mut builder = PlanBuilder { target, old: manifest, new, writes: Vec::new(), plan: ApplyPlan::default() };
        let desired = self.compute_desired_state(&mut builder, approval)?;
        skills::plan_skill_directories(&mut builder, &desired);
        instructions::plan_instruction_blocks(&mut builder, &desired);
        mcp_config::plan_mcp_servers(&mut builder, &desired);
        let blocking = builder.plan.obstacles.iter().filter(|obstacle| obstacle.blocks);
        builder.new.held_back = blocking.map(|obstacle| obstacle.message.clone()).collect();
        Ok((builder, desired))
    }
}

impl PlanBuilder<'_> {
    pub fn add_write(&mut self, action: ApplyAction, part: ApplyPart, write: FileOperation) {
        // An unapply from a paused target must not recreate the absent files of the remaining items.
        if self.old.paused.is_some() && action == ApplyAction::Add {
            return;
        }
        let directory = write.get_path().parent().filter(|_| part == ApplyPart::Skill);
        let (path, skill) = (
            self.target.format_path(directory.unwrap_or(write.get_path())),
            directory.map(|_| get_file_name(write.get_path())),
        );
        match self.plan.changes.iter_mut().find(|change| change.action == action && change.path == path) {
            Some(change) => change.skills.extend(skill),
            None => self.plan.changes.push(ApplyChange { action, part, path, skills: Vec::from_iter(skill) }),
        }
        self.writes.push(write);
    }

    /// Records that `path` is left unchanged. `reason` continues a sentence that starts with the path.
    pub fn record_obstacle(&mut self, path: &Path, reason: &str, blocks: bool, skill: Option<&str>) {
        let message = format!("{} {reason}, and is left as it is", self.target.format_path(path));
        self.plan.obstacles.push(ApplyObstacle {
            path: path.display().to_string(),
            message,
            skill: skill.map(str::to_owned),
            blocks,
        });
    }

    /// Returns the value of `result`, or records its error as a failure at `path` and returns `None`.
    pub fn check_result<T>(&mut self, path: &Path, result: Result<T>) -> Option<T> {
        let record_failure = |Error { message, .. }| {
            if !self.plan.obstacles.iter().any(|existing| existing.message == message) {
                self.new.failures.push(message.clone());
                self.plan.obstacles.push(ApplyObstacle {
                    path: path.display().to_string(),
                    message,
                    skill: None,
                    blocks: true,
                });
            }
        };
        result.map_err(record_failure).ok()
    }

    pub fn resolve_path(&mut self, path: &Path) -> Option<PathBuf> {
        self.check_result(path, self.target.resolve_path(path))
    }
}

impl FileOperation {
    pub fn get_path(&self) -> &Path {
        let (Self::Directory { path, .. } | Self::File { path, .. }) = self;
        path
    }
}
