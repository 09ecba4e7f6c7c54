//! The paths of cached clones and downloads.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use kitbag_domain::source_spec::RemoteUrl;
use kitbag_domain::text::compute_sha256_hex;
use kitbag_platform::files::get_file_name;
use kitbag_platform::home::Home;

pub const CLONES_DIRECTORY: &str = "git-1";
pub const DOWNLOADS_DIRECTORY: &str = "downloads";

pub fn get_clone_path(home: &Home, remote_url: &RemoteUrl) -> PathBuf {
    home.get_cache_directory().join(CLONES_DIRECTORY).join(&compute_sha256_hex(remote_url.to_string())[..24])
}

pub fn get_clone_lock_name(clone_directory: &Path) -> String {
    format!("clone-{}", get_file_name(clone_directory))
}

pub fn get_download_path(home: &Home, source_spec: &str, revision: &str) -> PathBuf {
    home.get_cache_directory()
        .join(DOWNLOADS_DIRECTORY)
        .join(&compute_sha256_hex(format!("{source_spec}\n{revision}"))[..32])
}

/// Resets the age of the cache entry at `path`, if it exists. A failure only causes an earlier download.
pub fn record_use(path: &Path) {
    let file = std::fs::File::options().write(true).open(get_timestamp_path(path));
    let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
}

pub fn get_timestamp_path(path: &Path) -> PathBuf {
    Some(path.join("HEAD")).filter(|head| head.exists()).unwrap_or_else(|| path.to_owned())
}
