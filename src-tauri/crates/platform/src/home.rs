//! The paths in Kitbag's data directory.

use std::path::{Path, PathBuf};

use fs_err as fs;

use crate::environment::Environment;
use crate::{Error, Result};

#[derive(Debug, Clone)]
pub struct Home {
    /// `~/.kitbag`, or `KITBAG_HOME`.
    pub root: PathBuf,
    /// The user's home directory, which contains the tools' configuration directories.
    pub user_directory: PathBuf,
}

impl Home {
    pub fn from_environment(environment: &Environment) -> Result<Self> {
        let user = environment
            .home_directory
            .clone()
            .ok_or_else(|| Error::invalid("Cannot determine the user's home directory").with_hint("Set HOME."))?;
        let configured_root = environment.get_os_variable("KITBAG_HOME");
        let root = std::path::absolute(configured_root.map_or_else(|| user.join(".kitbag"), PathBuf::from))?;
        let home = Self { root, user_directory: user };
        // A read-only home still serves reads. `kitbag doctor` reports the error.
        home.ensure_private().unwrap_or_else(|error| log::warn!("{error}"));
        Ok(home)
    }

    /// Creates `root` if it is missing, and removes group and other permissions from it.
    /// Windows needs no step: the user profile's access control list is inherited.
    pub fn ensure_private(&self) -> Result<()> {
        if !self.root.is_dir() {
            fs::create_dir_all(&self.root)?;
        }
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            const GROUP_AND_OTHER_BITS: u32 = 0o077;
            const STICKY_BIT: u32 = 0o1000;
            let mode = fs::metadata(&self.root)?.permissions().mode();
            if mode & STICKY_BIT != 0 && mode & GROUP_AND_OTHER_BITS != 0 {
                let message = format!("Cannot make {} private: it is a shared directory", self.root.display());
                return Err(Error::invalid(message).with_hint("Set KITBAG_HOME to a directory of its own."));
            }
            if mode & GROUP_AND_OTHER_BITS != 0 {
                fs::set_permissions(&self.root, PermissionsExt::from_mode(mode & !GROUP_AND_OTHER_BITS))?;
            }
        }
        Ok(())
    }

    /// Returns the canonical path of `raw_path`, or `NotFound` if it is not a directory.
    pub fn resolve_existing_directory(&self, raw_path: &str) -> Result<PathBuf> {
        let canonical_path = dunce::canonicalize(self.resolve_path(raw_path)?).ok().filter(|path| path.is_dir());
        canonical_path.ok_or_else(|| Error::not_found(format!("There is no folder at {raw_path}")))
    }

    pub fn get_skills_directory(&self) -> PathBuf {
        self.root.join("skills")
    }

    pub fn get_database_path(&self) -> PathBuf {
        self.root.join("kitbag.db")
    }

    /// Returns the file that exists while "Work offline" is on, so that the preference survives database loss.
    pub fn get_offline_marker_path(&self) -> PathBuf {
        self.root.join("offline")
    }

    pub fn get_versions_directory(&self) -> PathBuf {
        self.root.join("versions")
    }

    /// Returns the cache directory, which is safe to delete at any time.
    pub fn get_cache_directory(&self) -> PathBuf {
        self.root.join("cache")
    }

    /// Returns the staging directory, which is on the library's file system and outside every tool's skill directories.
    pub fn get_staging_directory(&self) -> PathBuf {
        self.root.join("staging")
    }

    /// Returns the directory of lock files and inter-process change signals.
    pub fn get_signals_directory(&self) -> PathBuf {
        self.root.join("signals")
    }

    /// Returns the file that extends the built-in conflict subject table.
    pub fn get_subjects_path(&self) -> PathBuf {
        self.root.join("subjects.toml")
    }

    pub fn get_log_path(&self) -> PathBuf {
        self.root.join("kitbag.log")
    }

    /// Expands a leading `~` in `raw_path` and makes the path absolute.
    pub fn resolve_path(&self, raw_path: &str) -> Result<PathBuf> {
        let path = Path::new(raw_path);
        Ok(std::path::absolute(
            path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| self.user_directory.join(rest)),
        )?)
    }
}
