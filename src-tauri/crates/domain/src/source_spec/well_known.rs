//! Parses the skill index that a site publishes under `.well-known`.

use serde_json::Value;
use url::Url;

use crate::name::make_slug;
use crate::skill_directory::check_path;

const SCHEMA: &str = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";
const INDEX_PATHS: [&str; 2] = [".well-known/agent-skills/index.json", ".well-known/skills/index.json"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WellKnownEntry {
    pub name: String,
    /// The files to download, or the reason why the entry is skipped.
    pub files: Result<Vec<RemoteFile>, String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RemoteFile {
    pub url: Url,
    /// The destination in the skill directory, or `None` for an archive of the whole directory.
    pub path: Option<String>,
    /// The expected SHA-256 hash in hexadecimal.
    pub digest: Option<String>,
}

/// Returns the candidate index URLs under the path of `site`. There is no fallback to the site root.
pub fn list_index_urls(site: &Url) -> Vec<Url> {
    let base = site.path().trim_end_matches('/');
    let make_url = |path: String| {
        let mut url = site.clone();
        url.set_path(&path);
        url
    };
    if base.contains("/.well-known/") {
        return vec![make_url(format!("{base}/index.json"))];
    }
    INDEX_PATHS.iter().map(|path| make_url(format!("{base}/{path}"))).collect()
}

pub fn parse_index(index: &Value, index_url: &Url) -> Result<Vec<WellKnownEntry>, String> {
    let schema = index["$schema"].as_str();
    if let Some(unknown) = schema.filter(|schema| *schema != SCHEMA) {
        return Err(format!("The index follows a schema that Kitbag does not know: {unknown}"));
    }
    let parse_entry = |entry: &Value| {
        let name = entry["name"].as_str().unwrap_or_default().to_owned();
        let parts = match schema {
            _ if name.is_empty() || make_slug(&name) != name => {
                Err(format!("its `name` {name:?} is not a valid skill name"))
            }
            Some(_) => parse_artifact(entry, index_url).map(|part| vec![part]),
            None => parse_file_list(entry, &name, index_url),
        };
        WellKnownEntry { name, files: parts }
    };
    Ok(index["skills"].as_array().ok_or("The index has no `skills` array")?.iter().map(parse_entry).collect())
}

fn parse_artifact(entry: &Value, index_url: &Url) -> Result<RemoteFile, String> {
    let path = match entry["type"].as_str().unwrap_or_default() {
        "skill-md" => Some(crate::skill::SKILL_FILE.to_owned()),
        "archive" => None,
        other => return Err(format!("Kitbag does not know entries of the type \"{other}\"")),
    };
    let url = entry["url"].as_str().and_then(|url| index_url.join(url).ok());
    let url = url
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or("its `url` is not a valid HTTP or HTTPS URL")?;
    Ok(RemoteFile { url, path, digest: Some(parse_digest(entry).ok_or("it has no valid SHA-256 digest")?) })
}

fn parse_file_list(entry: &Value, name: &str, index_url: &Url) -> Result<Vec<RemoteFile>, String> {
    let parse_file = |file: &Value| {
        let path = file.as_str().or(file["path"].as_str()).unwrap_or_default();
        check_path(path).map_err(|error| error.to_string())?;
        let mut url = index_url.clone();
        url.path_segments_mut()
            .map_err(|()| "the index URL cannot be a base URL")?
            .pop()
            .push(name)
            .extend(path.split('/'));
        Ok(RemoteFile { url, path: Some(path.to_owned()), digest: parse_digest(file) })
    };
    let files = entry["files"].as_array().ok_or("it has no `files` array")?;
    crate::limits::SKILL_FILES
        .check_amount(files.len())
        .map_err(|limit| format!("its {} `files` exceed {limit}", files.len()))?;
    files.iter().map(parse_file).collect()
}

fn parse_digest(entry: &Value) -> Option<String> {
    let digest = entry["digest"].as_str()?.strip_prefix("sha256:")?;
    (digest.len() == 64 && super::is_commit_id(digest)).then(|| digest.to_lowercase())
}
