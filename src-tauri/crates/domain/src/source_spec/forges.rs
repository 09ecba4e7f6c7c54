//! Parses the web URLs of git forges into a repository, a ref and a path.

use url::Url;

use super::{
    GitLocation, RemoteUrl, SourceLocation, SourceSpec, SourceSpecError, has_source_extension, parse_url,
    percent_decode,
};

/// The hosts on which `/owner/repo` is a repository.
const FORGES: [&str; 3] = ["github.com", "bitbucket.org", "codeberg.org"];

pub(super) fn parse_forge_url(text: &str) -> Result<SourceSpec, SourceSpecError> {
    let explicit_git_url = text.strip_prefix("git+");
    let mut url = parse_url(explicit_git_url.unwrap_or(text))?;
    if url.host_str().is_some_and(|host| host.starts_with('-')) || url.username().starts_with('-') {
        return Err(SourceSpecError::Malformed);
    }
    match url.scheme() {
        "http" | "https" if explicit_git_url.is_none() => {}
        "file" | "ssh" | "git" | "http" | "https" => {
            return Ok(SourceLocation::Git(GitLocation::new(to_remote_url(&url))).into());
        }
        other => return Err(SourceSpecError::Scheme(other.to_owned())),
    }
    let host = url.host_str().unwrap_or_default().trim_start_matches("www.").to_owned();
    let path = url.path().to_owned();
    let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    let is_forge = FORGES.contains(&host.as_str());
    if is_forge || host == "gitlab.com" {
        url.set_host(Some(&host)).map_err(|_| SourceSpecError::Malformed)?;
        let _ = url.set_scheme("https");
    }
    let make_web_spec = || Ok(SourceLocation::Web(RemoteUrl::from_url(&url)).into());
    let find_segment = |name: &str| segments.iter().position(|segment| *segment == name);
    let repository = match (host.as_str(), segments.as_slice()) {
        ("skills.sh", [owner, name, skills @ ..]) if *owner != "p" && !owner.contains('.') && skills.len() < 2 => {
            let repository = make_repository(&parse_url("https://github.com")?, &[owner, name]);
            let skills = skills.iter().map(|skill| percent_decode(skill)).collect();
            return Ok(SourceSpec { target: SourceLocation::Git(repository), skills, all: false });
        }
        ("raw.githubusercontent.com", [owner, name, rest @ ..]) if !RemoteUrl::from_url(&url).has_credential() => {
            parse_page_path(make_repository(&parse_url("https://github.com")?, &[owner, name]), rest)?
        }
        ("gist.github.com", [.., id]) if !segments.contains(&"raw") => {
            make_repository(&url, &[&format!("{}.git", strip_git_suffix(id))])
        }
        (_, [_, _, "archive" | "get", ..] | [_, _, "releases", "download" | "latest", _, ..]) if is_forge => {
            return make_web_spec();
        }
        // Ignore the fragment of a repository home page with a query such as `?tab=`: it is a heading anchor.
        (_, [owner, name]) if is_forge && url.query().is_some() => {
            parse_page_path(make_repository(&url, &[owner, strip_git_suffix(name)]), &[])?
        }
        (_, [owner, name, rest @ ..]) if is_forge => {
            parse_forge_path(make_repository(&url, &[owner, strip_git_suffix(name)]), rest)?
        }
        _ if is_forge => return Err(SourceSpecError::NoRepository),
        _ if let Some(dash) = find_segment("-").filter(|dash| *dash > 0) => match &segments[dash + 1..] {
            ["tree" | "blob" | "raw" | "commit" | "tags", rest @ ..] => {
                parse_page_path(make_gitlab_repository(&url, &segments[..dash]), rest)?
            }
            _ if has_source_extension(&path) => return make_web_spec(),
            _ => make_gitlab_repository(&url, &segments[..dash]),
        },
        ("gitlab.com", [_, _, ..]) if !has_source_extension(&path) => make_gitlab_repository(&url, &segments),
        _ if let Some(git) = find_segment("_git").filter(|git| git + 1 < segments.len()) => {
            parse_azure_url(&url, &segments[..git + 2])?
        }
        _ if let Some(end) = segments.iter().position(|segment| segment.ends_with(".git")) => {
            parse_forge_path(make_repository(&url, &segments[..=end]), &segments[end + 1..])?
        }
        (_, [_, _, "tree" | "blob", _, ..] | [_, _, "src", "branch" | "tag" | "commit", _, ..]) => {
            parse_forge_path(make_repository(&url, &segments[..2]), &segments[2..])?
        }
        _ => return make_web_spec(),
    };
    Ok(SourceLocation::Git(repository).into())
}

/// Returns whether `address` parses as the same repository without a `git+` prefix.
pub(super) fn is_unambiguous_git_url(address: &RemoteUrl) -> bool {
    let text = address.to_string();
    let is_same =
        |spec: SourceSpec| matches!(spec.target, SourceLocation::Git(repository) if repository.url.to_string() == text);
    !text.contains("://") || parse_forge_url(&text).is_ok_and(is_same)
}

/// Applies `rest`, the segments after `/owner/repo` on GitHub, Bitbucket or Gitea, to `repository`.
fn parse_forge_path(mut repository: GitLocation, rest: &[&str]) -> Result<GitLocation, SourceSpecError> {
    match rest {
        ["src" | "raw", "branch" | "tag" | "commit", rest @ ..]
        | ["releases", "tag", rest @ ..]
        | ["tree" | "blob" | "raw" | "commit", rest @ ..] => return parse_page_path(repository, rest),
        ["src", rest @ ..] if repository.url.get_host() == "bitbucket.org" => return parse_page_path(repository, rest),
        ["pull", number, ..] => repository.set_ref_and_path(&format!("refs/pull/{number}/head"), "")?,
        ["issues" | "pulls" | "releases" | "wiki", ..] => {}
        path => repository.set_ref_and_path("", &percent_decode(&path.join("/")))?,
    }
    Ok(repository)
}

fn make_gitlab_repository(url: &Url, segments: &[&str]) -> GitLocation {
    make_repository(url, &[&format!("{}.git", strip_git_suffix(&segments.join("/")))])
}

fn parse_azure_url(url: &Url, segments: &[&str]) -> Result<GitLocation, SourceSpecError> {
    let get_parameter = |key: &str| url.query_pairs().find(|(name, _)| name == key).unwrap_or_default().1;
    let mut repository = make_repository(url, segments);
    // `version` has the prefix GB (branch), GT (tag) or GC (commit).
    repository.set_ref_and_path(get_parameter("version").get(2..).unwrap_or_default(), &get_parameter("path"))?;
    Ok(repository)
}

/// Applies `rest`, a ref followed by a path, to `repository`. The boundary is ambiguous if the ref contains `/`.
fn parse_page_path(mut repository: GitLocation, rest: &[&str]) -> Result<GitLocation, SourceSpecError> {
    let rest = if let ["refs", "heads" | "tags", rest @ ..] = rest { rest } else { rest };
    if let [reference, path @ ..] = rest {
        repository.set_ref_and_path(&percent_decode(reference), &percent_decode(&path.join("/")))?;
    }
    Ok(GitLocation { is_web_page: true, ..repository })
}

fn make_repository(url: &Url, segments: &[&str]) -> GitLocation {
    let mut url = url.clone();
    url.set_path(&segments.join("/"));
    GitLocation::new(to_remote_url(&url))
}

pub(super) fn to_remote_url(url: &Url) -> RemoteUrl {
    let mut url = url.clone();
    url.set_query(None);
    let path = url.path().trim_end_matches('/').to_owned();
    url.set_path(&path);
    RemoteUrl::from_url(&url)
}

fn strip_git_suffix(name: &str) -> &str {
    name.trim_end_matches(".git")
}
