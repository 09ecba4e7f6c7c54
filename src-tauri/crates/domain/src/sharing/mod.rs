//! Export formats: the assistant file, the Claude Code plugin and the Markdown skill index.

mod decisions;
mod embedded_files;
mod file;
mod grants;
pub mod index;
pub mod plugin;
mod toml_writer;

pub use self::decisions::SharedDecision;
pub use self::embedded_files::EmbeddedFile;
pub use self::file::{
    SHARED_FILE_SUFFIX, SharedAssistant, SharedFileError, SharedSettings, SharedSkill, is_shared_assistant,
    make_shared_file_name,
};
pub use self::grants::Grant;
