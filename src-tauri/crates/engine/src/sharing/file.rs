//! Finds and parses `NAME.kitbag.toml` files.

use std::path::{Path, PathBuf};

use fs_err as fs;
use kitbag_domain::limits::SHARED_FILE_BYTES;
use kitbag_domain::sharing::{SHARED_FILE_SUFFIX, SharedAssistant, SharedFileError};
use kitbag_domain::text::compute_sha256_hex;
use kitbag_platform::files::{get_file_name, ignore_not_found};
use kitbag_platform::{Error, ErrorCode, Result};

/// The subdirectory that is searched in addition to the project root.
const SUBDIRECTORY: &str = ".kitbag";

pub fn list_shared_files(directory: &Path) -> Vec<PathBuf> {
    let entries =
        [directory.join(SUBDIRECTORY), directory.to_owned()].into_iter().flat_map(fs::read_dir).flatten().flatten();
    let mut files: Vec<_> =
        entries.map(|entry| entry.path()).filter(|path| get_file_name(path).ends_with(SHARED_FILE_SUFFIX)).collect();
    files.sort();
    files
}

/// Returns `path`, or the only shared file in it if `path` is a directory.
pub fn resolve_shared_file(path: &Path) -> Result<PathBuf> {
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    match &list_shared_files(path)[..] {
        [] => Err(Error::not_found(format!("{} holds no NAME.kitbag.toml file", path.display()))),
        [file] => Ok(file.clone()),
        files => {
            let names: Vec<_> = files.iter().map(|file| get_file_name(file)).collect();
            let error = Error::invalid(format!("{} contains several assistant files", path.display()));
            Err(error.with_hint(format!("Choose one of {}.", names.join(", "))))
        }
    }
}

/// Returns the parsed content of `file` and the SHA-256 hash of its bytes.
pub fn read_shared_file(file: &Path) -> Result<(SharedAssistant, String)> {
    let metadata = ignore_not_found(fs::metadata(file))?.filter(std::fs::Metadata::is_file).ok_or_else(|| {
        Error::not_found(format!("There is no file at {}", file.display())).with_hint("Choose a NAME.kitbag.toml file.")
    })?;
    SHARED_FILE_BYTES.check_amount(metadata.len())?;
    let bytes = fs::read(file)?;
    let convert_error = |reason: SharedFileError| {
        let (code, hint) = match reason {
            SharedFileError::MergeMarker { .. } => {
                (ErrorCode::MergeClash, "Finish the merge, or export the assistant again.")
            }
            SharedFileError::NewerFormat(_) => (ErrorCode::Unsupported, "Update Kitbag to import it."),
            SharedFileError::NotAnAssistant => (ErrorCode::Invalid, "Choose a file that Kitbag exported."),
            SharedFileError::Invalid(_) => (ErrorCode::Invalid, "Correct the file, or export the assistant again."),
        };
        Error::new(code, reason.to_string()).with_context(get_file_name(file)).with_hint(hint)
    };
    Ok((SharedAssistant::parse(&bytes).map_err(convert_error)?, compute_sha256_hex(&bytes)))
}
