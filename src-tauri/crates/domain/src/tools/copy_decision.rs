//! Decides what Apply does with the path of one skill copy.

use std::collections::BTreeSet;

use crate::skill::SKILL_FILE;
use crate::skill_directory::SkillDirectory;

/// Identifies a skill directory's content and executable bits.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DirectoryHash {
    pub content: String,
    /// `None` where the file system reports every file as executable.
    modes: Option<String>,
}

pub enum ExistingPath {
    Nothing,
    /// Contains the hash of the symlink's target.
    Symlink(Option<DirectoryHash>),
    /// Contains the hash if the path is a readable directory without a repository.
    Other(Option<DirectoryHash>),
}

impl DirectoryHash {
    pub fn from_directory(directory: &SkillDirectory) -> Self {
        let has_modes = !directory.get(SKILL_FILE).is_some_and(|file| file.is_executable());
        Self { content: directory.compute_hash(), modes: has_modes.then(|| directory.compute_hash_with_modes()) }
    }

    /// The manifest's form, `content:modes`. Format version 1 stored only `content`.
    pub fn to_record(&self) -> BTreeSet<String> {
        [self.modes.as_ref().map_or_else(|| self.content.clone(), |modes| format!("{}:{modes}", self.content))].into()
    }

    pub fn is_recorded_in(&self, records: &BTreeSet<String>) -> bool {
        records.iter().any(|record| match record.split_once(':') {
            Some((content, modes)) => content == self.content && self.modes.as_ref().is_none_or(|own| own == modes),
            None => *record == self.content,
        })
    }
}

/// `Replace` and `Remove` contain the hash that the directory must still have at the swap.
pub enum CopyDecision {
    UpToDate,
    Create,
    Replace(DirectoryHash),
    Remove(DirectoryHash),
    /// The user's own directory has the desired content, and stays unmanaged.
    UseOriginal,
    /// The reason continues a sentence that starts with the path.
    Blocked(&'static str),
}

/// `recorded` are the hashes that Kitbag wrote to the path. `desired` has the hashes of the copy and of its original.
pub fn decide_copy(
    existing: ExistingPath,
    recorded: Option<&BTreeSet<String>>,
    desired: Option<(&DirectoryHash, &str)>,
) -> CopyDecision {
    use ExistingPath::{Nothing, Other, Symlink};
    match (existing, recorded, desired) {
        (Nothing, _, None) => CopyDecision::UpToDate,
        (Nothing, _, Some(_)) => CopyDecision::Create,
        // This also matches when git brought the same change from a teammate's Kitbag.
        (Other(Some(hash)), Some(_), Some((copy, _))) if hash.is_recorded_in(&copy.to_record()) => {
            CopyDecision::UpToDate
        }
        (Other(Some(hash)), Some(recorded), Some(_)) if hash.is_recorded_in(recorded) => CopyDecision::Replace(hash),
        (Other(Some(hash)), Some(recorded), None) if hash.is_recorded_in(recorded) => CopyDecision::Remove(hash),
        (Other(Some(hash)) | Symlink(Some(hash)), None, Some((copy, original)))
            if hash.content == copy.content || hash.content == original =>
        {
            CopyDecision::UseOriginal
        }
        (Symlink(_), ..) => CopyDecision::Blocked("is a link of yours"),
        (_, Some(_), _) => CopyDecision::Blocked("was edited since Kitbag wrote it"),
        (_, None, _) => CopyDecision::Blocked("was not written by Kitbag"),
    }
}
