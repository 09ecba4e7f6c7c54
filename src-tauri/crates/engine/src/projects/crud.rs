//! Adds, edits and removes projects. An unlisted directory has the default settings.

use std::path::{Path, PathBuf};

use kitbag_domain::capabilities::Capability;
use kitbag_domain::projects::find_technology;
use kitbag_platform::events::Topic;
use kitbag_platform::files::get_file_name;
use kitbag_platform::{Error, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::trust::hash_capabilities;
use super::{Projects, TechnologyView};
use crate::store::projects::{self as store, ProjectSettings, RemovedProject, read_project_settings};

#[derive(Debug, Serialize, TS)]
pub struct Project {
    pub path: String,
    pub name: String,
    pub exists: bool,
}

#[derive(Debug, Deserialize, TS)]
pub struct ProjectReference {
    pub project: String,
}

#[derive(Debug, Serialize, TS)]
pub struct ProjectView {
    #[serde(flatten)]
    pub project: Project,
    pub technologies: Vec<TechnologyView>,
    /// Whether `technologies` was set by the user instead of detected.
    pub corrected: bool,
    /// Whether a user skill is loaded in addition to a project skill of the same name.
    pub keep_both: bool,
    /// Whether the user approved the current `digest`.
    pub trusted: bool,
    /// The capabilities of the project's skills and settings files.
    pub review: Vec<Capability>,
    /// The hash of `review`. Pass it to `trust_project` to approve it.
    pub digest: String,
}

/// An absent field keeps its stored value.
#[derive(Debug, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct EditProject {
    pub project: String,
    pub keep_both: Option<bool>,
    pub technologies: Option<Vec<String>>,
    /// If true, discards the stored technologies, so that they are detected from the manifests.
    pub detect: Option<bool>,
}

impl Project {
    fn from_path(path: &Path) -> Self {
        Self { path: path.display().to_string(), name: get_file_name(path), exists: path.is_dir() }
    }
}

impl Projects {
    pub fn list_projects(&self) -> Result<Vec<Project>> {
        let paths = self.database.with_connection(store::list_project_paths)?;
        Ok(paths.iter().map(|path| Project::from_path(Path::new(path))).collect())
    }

    pub fn add_project(&self, ProjectReference { project }: ProjectReference) -> Result<Project> {
        Ok(Project::from_path(&self.update_project(&project, |_| ())?))
    }

    /// Deletes the settings of `project`. Its directory and the applied files are not changed.
    pub fn remove_project(&self, ProjectReference { project }: ProjectReference) -> Result<RemovedProject> {
        let path = self
            .home
            .resolve_existing_directory(&project)
            .or_else(|_| self.home.resolve_path(&project))?
            .display()
            .to_string();
        let removed = self.database.with_transaction(|sql| store::delete_project(sql, &path))?;
        let removed = removed.ok_or_else(|| Error::not_found(format!("{path} is not on the list of projects")))?;
        self.events.publish_topics(&[Topic::Projects, Topic::Discovery]);
        Ok(removed)
    }

    /// Undoes [`Self::remove_project`]: restores the settings and the position in the list.
    pub fn restore_project(&self, removed: RemovedProject) -> Result<()> {
        self.database.with_transaction(|sql| store::restore_project(sql, removed))?;
        self.events.publish_topics(&[Topic::Projects, Topic::Discovery]);
        Ok(())
    }

    pub fn get_project_view(&self, ProjectReference { project }: ProjectReference) -> Result<ProjectView> {
        let path = self.home.resolve_existing_directory(&project)?;
        let (record, review) = (
            self.database.with_connection(|sql| read_project_settings(sql, &path))?,
            self.list_project_capabilities(&path)?,
        );
        let digest = hash_capabilities(&review)?;
        Ok(ProjectView {
            project: Project::from_path(&path),
            technologies: self.load_technologies(&path)?,
            corrected: record.technologies.is_some(),
            keep_both: record.keep_both,
            trusted: record.trusted_digest.as_ref() == Some(&digest),
            review,
            digest,
        })
    }

    pub fn edit_project(
        &self,
        EditProject { project, keep_both, technologies, detect }: EditProject,
    ) -> Result<ProjectView> {
        let resolve_id = |name: &String| {
            let ids = kitbag_domain::projects::list_technologies().iter().map(|technology| technology.id.as_str());
            let create_error = || {
                Error::not_found(format!("There is no technology named {name}"))
                    .with_hint(format!("Choose from: {}.", ids.collect::<Vec<_>>().join(", ")))
            };
            find_technology(name).map(|technology| technology.id.clone()).ok_or_else(create_error)
        };
        let technology_ids =
            technologies.map(|names| names.iter().map(resolve_id).collect::<Result<Vec<_>>>()).transpose()?;
        self.update_project(&project, |record| {
            record.keep_both = keep_both.unwrap_or(record.keep_both);
            record.technologies = technology_ids.or(record.technologies.take()).filter(|_| detect != Some(true));
        })?;
        self.get_project_view(ProjectReference { project })
    }

    /// Applies `update` to the settings of `raw_path` in one transaction, and inserts the project if it is unlisted.
    pub(super) fn update_project(&self, raw_path: &str, update: impl FnOnce(&mut ProjectSettings)) -> Result<PathBuf> {
        let path = self.home.resolve_existing_directory(raw_path)?;
        self.database.with_transaction(|sql| {
            let mut record = read_project_settings(sql, &path)?;
            update(&mut record);
            store::write_project_settings(sql, &path, &record)
        })?;
        self.events.publish_topics(&[Topic::Projects, Topic::Discovery]);
        Ok(path)
    }
}
