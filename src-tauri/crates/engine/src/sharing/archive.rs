//! Writes a skill as a zip archive.

use std::io::{Cursor, Write};

use kitbag_domain::skill_directory::{FileKind, SkillDirectory, is_generated_file};
use kitbag_platform::Result;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// The archive comment, which the zip format stores at the end of the file.
const ARCHIVE_COMMENT: &str = "Saved by Kitbag";

pub fn is_exported_zip(bytes: &[u8]) -> bool {
    bytes.ends_with(ARCHIVE_COMMENT.as_bytes())
}

/// Returns a deterministic archive that contains `directory` under the top-level entry `name`.
pub fn create_zip(name: &str, directory: &SkillDirectory) -> Result<Vec<u8>> {
    let write_archive = || -> std::io::Result<_> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        zip.set_comment(ARCHIVE_COMMENT)?;
        let options = SimpleFileOptions::DEFAULT;
        for file in directory.files().iter().filter(|file| !is_generated_file(&file.path)) {
            let path = format!("{name}/{}", file.path);
            match file.kind {
                FileKind::File { mode } => {
                    zip.start_file(path, options.unix_permissions(mode))?;
                    zip.write_all(&file.bytes)?;
                }
                FileKind::Symlink => zip.add_symlink(path, String::from_utf8_lossy(&file.bytes), options)?,
                FileKind::EmptyDirectory => zip.add_directory(path, options)?,
            }
        }
        Ok(zip.finish()?.into_inner())
    };
    Ok(write_archive()?)
}
