//! Serializes the files of a skill that is embedded in an assistant file.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

use crate::skill_directory::{DEFAULT_FILE_MODE, FileKind, SkillDirectory, SkillFile};

const EXECUTABLE_MODE: u32 = 0o755;
const BYTES_PER_LINE: usize = 57;

/// A file with exactly one of `text`, `base64` and `link`, or an empty directory if all three are absent.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EmbeddedFile {
    pub path: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub executable: bool,
    pub text: Option<String>,
    pub base64: Option<String>,
    pub link: Option<String>,
}

impl EmbeddedFile {
    pub fn pack_directory(directory: &SkillDirectory) -> Vec<Self> {
        directory.files().iter().map(Self::from_file).collect()
    }

    pub fn unpack_directory(files: &[Self]) -> Result<SkillDirectory, String> {
        let files = files.iter().map(Self::to_file).collect::<Result<_, _>>()?;
        SkillDirectory::new(files).map_err(|error| error.to_string())
    }

    fn from_file(file: &SkillFile) -> Self {
        let entry = Self { path: file.path.clone(), executable: file.is_executable(), ..Self::default() };
        let text = str::from_utf8(&file.bytes).ok().filter(|text| !text.contains('\0')).map(str::to_owned);
        match file.kind {
            FileKind::EmptyDirectory => entry,
            FileKind::Symlink => Self { link: text, ..entry },
            FileKind::File { .. } if text.is_some() => Self { text, ..entry },
            FileKind::File { .. } => {
                let lines = file.bytes.chunks(BYTES_PER_LINE).map(|chunk| STANDARD.encode(chunk) + "\n");
                Self { base64: Some(lines.collect()), ..entry }
            }
        }
    }

    fn to_file(&self) -> Result<SkillFile, String> {
        let regular = FileKind::File { mode: if self.executable { EXECUTABLE_MODE } else { DEFAULT_FILE_MODE } };
        let (kind, bytes) = match (&self.text, &self.base64, &self.link) {
            (None, None, None) => (FileKind::EmptyDirectory, Vec::new()),
            (Some(text), None, None) => (regular, text.clone().into_bytes()),
            (None, None, Some(target)) => (FileKind::Symlink, target.clone().into_bytes()),
            (None, Some(lines), None) => {
                let bytes = STANDARD.decode(lines.split_whitespace().collect::<String>());
                (regular, bytes.map_err(|error| format!("cannot decode the base64 of {}: {error}", self.path))?)
            }
            _ => return Err(format!("{} may have only one of text, base64 and link", self.path)),
        };
        Ok(SkillFile { path: self.path.clone(), kind, bytes })
    }
}
