use std::fmt;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::{RemoteUrl, SourceSpecError, forges, percent_decode};
use crate::skill_directory::{check_path, join_path, split_path};

const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'#').add(b'@').add(b'"').add(b'\'').add(b'`').add(b'>');

/// A ref and a path in a git repository. It is displayed as `url#ref:path`, which parses back to an equal value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GitLocation {
    pub url: RemoteUrl,
    /// A branch, tag or commit, or `None` for the default branch.
    pub reference: Option<String>,
    /// The path of a directory or file; empty for the repository root.
    pub path: String,
    /// Whether this was parsed from a web page URL, where the rest of a ref that contains `/` ends up in the path.
    pub is_web_page: bool,
}

impl GitLocation {
    pub fn new(address: RemoteUrl) -> Self {
        Self { url: address, reference: None, path: String::new(), is_web_page: false }
    }

    /// Sets the ref and appends to the path. An empty argument is ignored.
    pub fn set_ref_and_path(&mut self, reference: &str, folder: &str) -> Result<(), SourceSpecError> {
        if !reference.is_empty() {
            if !is_valid_ref_name(reference) {
                return Err(SourceSpecError::Reference(reference.to_owned()));
            }
            self.reference = (reference != "HEAD").then(|| reference.to_owned());
        }
        let parts: Vec<_> = folder.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        if !parts.is_empty() {
            self.path = join_path(&self.path, &parts.join("/"));
            check_path(&self.path).map_err(|_| SourceSpecError::Path(folder.to_owned()))?;
        }
        Ok(())
    }

    /// Returns every split of a web page URL into a ref and a path, shortest ref first.
    pub fn list_ref_candidates(&self) -> Vec<Self> {
        let mut candidates = vec![Self { is_web_page: false, ..self.clone() }];
        let Some(first) = self.reference.as_ref().filter(|first| self.is_web_page && !is_full_commit_id(first)) else {
            return candidates;
        };
        let ends = self.path.match_indices('/').map(|(end, _)| end).chain([self.path.len()]);
        let longer_refs = ends.map(|end| Self {
            url: self.url.clone(),
            reference: Some(format!("{first}/{}", &self.path[..end])),
            path: self.path[end..].trim_start_matches('/').to_owned(),
            is_web_page: false,
        });
        candidates
            .extend(longer_refs.filter(|candidate| candidate.reference.as_deref().is_some_and(is_valid_ref_name)));
        candidates
    }

    /// Returns `owner/repo`, followed by the path if there is one.
    pub fn format_label(&self) -> String {
        let path = percent_decode(self.url.get_path()).replace([':', '\\'], "/");
        let parts = path.rsplit('/').map(|part| part.trim_end_matches(".git"));
        let parts = parts.filter(|part| !matches!(*part, "" | "_git"));
        let mut parts: Vec<_> = parts.take(if self.url.is_local() { 1 } else { 2 }).collect();
        parts.reverse();
        let name = if parts.is_empty() { self.url.get_host().to_owned() } else { parts.join("/") };
        if self.path.is_empty() { name } else { format!("{name}/{}", self.path) }
    }

    /// Returns `owner/repo` if the host is GitHub.
    pub fn get_github_slug(&self) -> Option<&str> {
        (self.url.get_host() == "github.com").then(|| self.url.get_path().trim_matches('/').trim_end_matches(".git"))
    }
}

impl fmt::Display for GitLocation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = if forges::is_unambiguous_git_url(&self.url) { "" } else { "git+" };
        write!(formatter, "{prefix}{}", self.url)?;
        if self.reference.is_some() || !self.path.is_empty() {
            write!(formatter, "#{}", utf8_percent_encode(self.reference.as_deref().unwrap_or_default(), ESCAPED))?;
        }
        // Append `:` to the ref `readme`, because a bare `#readme` is parsed as a page anchor.
        if !self.path.is_empty() || self.reference.as_deref() == Some("readme") {
            write!(formatter, ":{}", utf8_percent_encode(&self.path, ESCAPED))?;
        }
        Ok(())
    }
}

/// Returns a key for the directory of `skill_file` that is equal whether `spec` is that directory or an ancestor.
pub fn make_location_key(spec: &str, skill_file: &str) -> String {
    let folder = split_path(skill_file).0;
    let (root, subpath) = match spec.split_once('#').filter(|_| !super::is_path(spec)) {
        Some((address, fragment)) => {
            let (reference, subpath) = fragment.split_once(':').unwrap_or((fragment, ""));
            (
                if reference.is_empty() { address.to_owned() } else { format!("{address}#{reference}") },
                percent_decode(subpath),
            )
        }
        None => (spec.replace('\\', "/"), String::new()),
    };
    let parts = [root.trim_end_matches('/'), &subpath, folder];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
}

/// Returns whether `text` has the form of a full or abbreviated commit hash.
pub fn is_commit_id(text: &str) -> bool {
    (7..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn is_full_commit_id(text: &str) -> bool {
    text.len() >= 40 && is_commit_id(text)
}

/// Rejects a `name` that git would interpret as an option, a refspec or a revision expression.
fn is_valid_ref_name(name: &str) -> bool {
    let is_special = |character: char| character.is_control() || " ~^:?*[\\".contains(character);
    !name.starts_with(['-', '+'])
        && !name.contains(is_special)
        && !name.contains("..")
        && !name.contains("@{")
        && name.split('/').all(|part| !part.is_empty() && !part.starts_with('.'))
}
