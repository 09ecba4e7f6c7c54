//! Parses source specs: a local path, a URL, an `owner/repo` shorthand or an install command.

mod command;
mod forges;
pub mod marketplace;
mod remote_url;
mod repository;
pub mod well_known;

use std::fmt;

use percent_encoding::percent_decode_str;
use url::Url;

pub use self::remote_url::RemoteUrl;
pub use self::repository::{GitLocation, is_commit_id, is_full_commit_id, make_location_key};

const ARCHIVE_EXTENSIONS: [&str; 5] = [".zip", ".skill", ".tar.gz", ".tgz", ".tar"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SourceSpec {
    pub target: SourceLocation,
    /// The selected skill names, as in `owner/repo@skill`.
    pub skills: Vec<String>,
    /// Whether the spec selects every skill, as `--all` does.
    pub all: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SourceLocation {
    /// A local path, unexpanded.
    Path(String),
    Git(GitLocation),
    /// An HTTP URL. Only the response determines whether it is a file, a site or a git repository.
    Web(RemoteUrl),
}

/// A parse error. It never contains the whole input, which can include a credential.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SourceSpecError {
    Empty,
    Malformed,
    Scheme(String),
    Command,
    NoRepository,
    Reference(String),
    Path(String),
}

impl SourceSpec {
    pub fn parse(input: &str) -> Result<Self, SourceSpecError> {
        let text = strip_paste_artifacts(input);
        command::parse_command(text).unwrap_or_else(|| Self::parse_argument(text))
    }

    fn parse_argument(text: &str) -> Result<Self, SourceSpecError> {
        if text.is_empty() {
            return Err(SourceSpecError::Empty);
        }
        if text.contains(char::is_control) || text.starts_with('-') {
            return Err(SourceSpecError::Malformed);
        }
        if is_path(text) {
            return Ok(SourceLocation::Path(text.to_owned()).into());
        }
        let (base, fragment) = text.split_once('#').unwrap_or((text, ""));
        let mut spec = if let Some(path) = base.strip_prefix("github:") {
            parse_shorthand("github.com", path)?
        } else if let Some(path) = base.strip_prefix("gitlab:") {
            parse_shorthand("gitlab.com", path)?
        } else if let Some((helper, _)) = base.split_once("::").filter(|(helper, _)| is_name(helper)) {
            return Err(SourceSpecError::Scheme(helper.to_owned()));
        } else if base.contains("://") {
            forges::parse_forge_url(base)?
        } else if let Some(scheme) = infer_scheme(base) {
            forges::parse_forge_url(&format!("{scheme}://{base}"))?
        } else if let Some(address) = RemoteUrl::parse_scp(base) {
            SourceLocation::Git(GitLocation::new(address)).into()
        } else if is_shorthand(base) {
            parse_shorthand("github.com", base)?
        } else {
            return Ok(SourceLocation::Path(text.to_owned()).into());
        };
        spec.apply_fragment(fragment)?;
        Ok(spec)
    }

    /// Applies `fragment`, which is `ref`, `ref:path` or `ref@skill`.
    fn apply_fragment(&mut self, fragment: &str) -> Result<(), SourceSpecError> {
        if let SourceLocation::Web(address) = &self.target
            && !fragment.is_empty()
            && !has_source_extension(address.get_path())
            && let Some(url) = address.to_url().filter(|url| url.query().is_none())
        {
            self.target = SourceLocation::Git(GitLocation::new(forges::to_remote_url(&url)));
        }
        // On a forge's web page, the fragment is a heading or line anchor.
        let SourceLocation::Git(repository @ GitLocation { is_web_page: false, .. }) = &mut self.target else {
            return Ok(());
        };
        if fragment != "readme" {
            let (fragment, skill) = fragment.split_once('@').unwrap_or((fragment, ""));
            let (reference, path) = fragment.split_once(':').unwrap_or((fragment, ""));
            repository.set_ref_and_path(&percent_decode(reference), &percent_decode(path))?;
            self.skills.extend((!skill.is_empty()).then(|| percent_decode(skill)));
        }
        Ok(())
    }
}

impl From<SourceLocation> for SourceSpec {
    fn from(target: SourceLocation) -> Self {
        Self { target, skills: Vec::new(), all: false }
    }
}

/// Returns `input` in canonical form without credentials, for display and logs.
pub fn redact_source_spec(input: &str) -> String {
    match SourceSpec::parse(input).map(|spec| spec.target) {
        Ok(SourceLocation::Path(path)) => path,
        Ok(SourceLocation::Git(repository)) => repository.to_string(),
        Ok(SourceLocation::Web(address)) => address.to_string(),
        Err(_) => "that link".to_owned(),
    }
}

/// Returns `name` without its archive extension, or `None` if it has none.
pub fn strip_archive_extension(name: &str) -> Option<&str> {
    ARCHIVE_EXTENSIONS.iter().find_map(|extension| strip_extension(name, extension))
}

pub fn is_markdown(name: &str) -> bool {
    strip_extension(name, ".md").is_some()
}

pub fn has_source_extension(path: &str) -> bool {
    strip_archive_extension(path).is_some() || is_markdown(path) || strip_extension(path, ".json").is_some()
}

fn strip_extension<'a>(name: &'a str, extension: &str) -> Option<&'a str> {
    let (stem, end) = name.split_at_checked(name.len().checked_sub(extension.len())?)?;
    end.eq_ignore_ascii_case(extension).then_some(stem)
}

/// Removes a shell prompt and surrounding whitespace, quotes or angle brackets from `input`.
fn strip_paste_artifacts(input: &str) -> &str {
    let text =
        input.trim_matches(|character: char| character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}'));
    let pairs = [('"', '"'), ('\'', '\''), ('`', '`'), ('<', '>'), ('“', '”')];
    let unquoted = pairs.iter().find_map(|(open, close)| text.strip_prefix(*open)?.strip_suffix(*close));
    let text = unquoted.unwrap_or(text).trim();
    text.strip_prefix("$ ").unwrap_or(text)
}

fn is_path(text: &str) -> bool {
    text.starts_with(['/', '\\', '.', '~'])
        || matches!(text.as_bytes(), [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic())
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.'))
}

fn is_shorthand(text: &str) -> bool {
    let mut parts = text.split(['/', '@']);
    let is_owner = |owner: &str| is_name(owner) && !owner.contains('.') && text[owner.len()..].starts_with('/');
    parts.next().is_some_and(is_owner)
        && parts.next().is_some_and(|name| is_name(name) && strip_archive_extension(name).is_none())
}

/// Returns the scheme for a URL that has none, such as `github.com/owner/repo`.
fn infer_scheme(text: &str) -> Option<&'static str> {
    let authority = text.split('/').next()?;
    let (host, port) = authority.split_once(':').unwrap_or((authority, "0"));
    port.parse::<u16>().ok()?;
    if matches!(host, "localhost" | "127.0.0.1") {
        return Some("http");
    }
    let is_top_level_domain =
        |extension: &str| extension.len() > 1 && extension.bytes().all(|byte| byte.is_ascii_alphabetic());
    (is_name(host) && is_top_level_domain(host.rsplit_once('.')?.1) && !has_source_extension(host)).then_some("https")
}

/// Parses `text` as `owner/repo[/path][@skill]` on `host`.
fn parse_shorthand(host: &str, text: &str) -> Result<SourceSpec, SourceSpecError> {
    let (path, skill) = text.split_once('@').unwrap_or((text, ""));
    if path.split('/').any(|part| part == "..") {
        return Err(SourceSpecError::Path(path.to_owned()));
    }
    let mut spec = forges::parse_forge_url(&format!("https://{host}/{path}"))?;
    spec.skills.extend((!skill.is_empty()).then(|| skill.to_owned()));
    Ok(spec)
}

fn percent_decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn parse_url(text: &str) -> Result<Url, SourceSpecError> {
    Url::parse(text).map_err(|_| SourceSpecError::Malformed)
}

impl fmt::Display for SourceSpecError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => write!(formatter, "The link is empty"),
            Self::Malformed => write!(formatter, "That is not a valid link or path"),
            Self::Scheme(scheme) => write!(formatter, "Kitbag does not open {scheme} links"),
            Self::Command => write!(formatter, "That command names nothing to install"),
            Self::NoRepository => write!(formatter, "That link names no repository"),
            Self::Reference(name) => write!(formatter, "{name} cannot be the name of a branch, a tag or a commit"),
            Self::Path(path) => write!(formatter, "The path {path} does not stay inside the repository"),
        }
    }
}
