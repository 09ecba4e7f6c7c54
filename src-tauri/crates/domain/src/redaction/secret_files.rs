//! Detects credential files, which are never exported, copied into a project or printed.

use super::encoding::decode_with_encoding;
use crate::skill_directory::split_path;

const SAMPLE_WORDS: [&str; 6] = ["example", "sample", "template", "tmpl", "tpl", "dist"];
const NAMES: [&str; 9] =
    [".netrc", "_netrc", ".git-credentials", ".pypirc", ".pgpass", ".htpasswd", ".dev.vars", ".secrets", "credentials"];
const KEY_STORES: [&str; 5] = ["p12", "pfx", "ppk", "jks", "keystore"];
const DATA_FORMATS: [&str; 6] = ["json", "yaml", "yml", "toml", "ini", "txt"];
const PRIVATE_KEY: &str = "PRIVATE KEY";

/// Returns whether the file at `path` stores secrets. A template such as `.env.example` does not.
pub fn is_secret_file(path: &str, bytes: &[u8]) -> bool {
    let name = split_path(path).1.to_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name.as_str(), ""));
    let text = || decode_with_encoding(bytes).map(|(text, _)| text).unwrap_or_default();
    let opens_a_key = |line: &str| line.contains("-----BEGIN ") && line.contains(PRIVATE_KEY);
    let may_be_a_key =
        bytes.trim_ascii_start().starts_with(b"-----BEGIN ") || matches!(extension, "pem" | "key" | "json");
    if may_be_a_key && text().lines().any(opens_a_key) {
        return true;
    }
    if is_sample_file(path) {
        return false;
    }
    let is_an_environment = matches!(extension, "env" | "envrc")
        || [".env.", ".env-", ".env_", ".envrc."].iter().any(|start| name.starts_with(start));
    let is_named_for_them = matches!(stem.trim_start_matches('.'), "credentials" | "secrets" | "secret" | "token")
        || stem.starts_with("client_secret");
    is_an_environment
        || NAMES.contains(&name.as_str())
        || KEY_STORES.contains(&extension)
        || (is_named_for_them && DATA_FORMATS.contains(&extension))
        || (matches!(name.as_str(), ".npmrc" | ".yarnrc" | ".yarnrc.yml") && text().lines().any(has_credential))
}

pub(super) fn is_sample_file(path: &str) -> bool {
    split_path(path).1.to_lowercase().split(['.', '-', '_']).any(|word| SAMPLE_WORDS.contains(&word))
}

/// Returns whether `line` of a package manager's configuration file contains a credential.
fn has_credential(line: &str) -> bool {
    let line = line.to_lowercase();
    ["_auth", "_password", "npmauth", "@"].iter().any(|mark| line.trim_start_matches(['@', '"']).contains(mark))
        && !line.contains("${")
}
