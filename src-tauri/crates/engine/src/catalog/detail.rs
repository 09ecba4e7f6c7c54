//! Reads the details and the files of a skill, whether or not it is installed.

use kitbag_domain::capabilities::{self, Capability};
use kitbag_domain::category;
use kitbag_domain::edit::decode_if_text;
use kitbag_domain::skill_directory::{FileKind, SkillDirectory};
use kitbag_domain::summary::SkillSummary;
use kitbag_platform::{Error, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Catalog, LIBRARY_SOURCE};

#[derive(Debug, Deserialize, TS)]
pub struct SkillReference {
    /// A library name or a catalog id.
    pub skill: String,
}

#[derive(Debug, Serialize, TS)]
pub struct SkillDetail {
    pub id: String,
    #[serde(flatten)]
    pub summary: SkillSummary,
    pub source: String,
    pub link: String,
    pub revision: Option<String>,
    pub path: String,
    pub copies: Vec<String>,
    pub local_name: Option<String>,
    /// The text of the skill file that precedes `body`.
    pub frontmatter: String,
    pub body: String,
    pub body_line: usize,
    pub calls: Vec<String>,
    pub files: Vec<FileSummary>,
    pub review: Vec<Capability>,
    /// The error from reading the directory. If set, `files` is empty and `review` covers only `SKILL.md`.
    pub folder_failure: Option<Error>,
    /// The names of the assistants to which the skill is attached.
    pub used_by: Vec<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct FileSummary {
    pub path: String,
    pub bytes: usize,
    pub executable: bool,
}

#[derive(Debug, Deserialize, TS)]
pub struct ReadFileRequest {
    pub skill: String,
    /// A path relative to the skill directory, and inside it.
    pub path: String,
}

#[derive(Debug, Serialize, TS)]
pub struct FileContent {
    /// `None` if the file is binary or exceeds the size limit of `SKILL.md`.
    pub text: Option<String>,
}

impl Catalog {
    pub fn get_skill_detail(&self, SkillReference { skill: reference }: SkillReference) -> Result<SkillDetail> {
        let task = self.tasks.start_task(format!("skill:{reference}"));
        let resolved = self.resolve_skill(&reference, &task)?;
        let (skill, directory, folder_failure) = match resolved.read_directory(&task) {
            Ok(directory) => {
                (directory.parse_skill(resolved.source_tree.get_directory_name(&resolved.path)), directory, None)
            }
            Err(error) => {
                (resolved.source_tree.read_skill(&resolved.path, true), SkillDirectory::default(), Some(error))
            }
        };
        let category = if resolved.source == LIBRARY_SOURCE {
            category::classify_library_skill(&skill)
        } else {
            category::classify_catalog_skill(&skill)
        };
        let files = directory.files().iter().filter(|file| file.kind != FileKind::EmptyDirectory);
        let summary = SkillSummary::from_skill(&skill, category, files.clone().map(|file| file.path.as_str()));
        Ok(SkillDetail {
            summary: SkillSummary { license: summary.license.or(resolved.license), ..summary },
            files: files
                .map(|file| FileSummary {
                    path: file.path.clone(),
                    bytes: file.bytes.len(),
                    executable: file.is_executable(),
                })
                .collect(),
            review: capabilities::list_capabilities(&skill, &directory),
            used_by: resolved
                .local_name
                .as_ref()
                .map(|name| self.library.list_assistants_with_skill(name))
                .transpose()?
                .unwrap_or_default(),
            frontmatter: skill.text[..skill.text.len() - skill.get_body().len()].to_owned(),
            body: skill.get_body().to_owned(),
            body_line: skill.get_body_line(),
            calls: skill.calls,
            folder_failure,
            id: resolved.id,
            source: resolved.source,
            link: resolved.source_tree.source_spec,
            revision: resolved.source_tree.revision,
            path: resolved.path,
            copies: resolved.copies,
            local_name: resolved.local_name,
        })
    }

    pub fn read_catalog_file(&self, ReadFileRequest { skill, path }: ReadFileRequest) -> Result<FileContent> {
        let task = self.tasks.start_task(format!("skill:{skill}"));
        let directory = self.resolve_skill(&skill, &task)?.read_directory(&task)?;
        let bytes = directory
            .read_file(&path)
            .ok_or_else(|| Error::not_found(format!("The directory of skill {skill} has no file {path}")))?;
        Ok(FileContent { text: decode_if_text(bytes) })
    }
}
