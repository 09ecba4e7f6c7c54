use std::fmt;

use url::Url;

use super::is_name;
use crate::redaction::is_secret_parameter;

/// A URL or an scp-style SSH address. `Display` and `Debug` omit credentials.
#[derive(Clone, PartialEq, Eq)]
pub struct RemoteUrl {
    public: String,
    full: String,
    host: String,
    path: String,
}

impl RemoteUrl {
    pub fn from_url(url: &Url) -> Self {
        let mut full = url.clone();
        full.set_fragment(None);
        let mut public = full.clone();
        // The user name is public over SSH, but is often a token over HTTP.
        let _ = public.set_password(None);
        if url.scheme() != "ssh" {
            let _ = public.set_username("");
        }
        let is_secret = |pair: &str| {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            is_secret_parameter(name, value)
        };
        let public_pairs: Vec<_> = url.query().unwrap_or_default().split('&').filter(|pair| !is_secret(pair)).collect();
        public.set_query(Some(public_pairs.join("&")).filter(|query| !query.is_empty()).as_deref());
        let host = url.host_str().unwrap_or_default().to_owned();
        Self { public: public.into(), full: full.into(), host, path: url.path().to_owned() }
    }

    /// Parses git's scp-style syntax, `git@host:owner/repo.git`.
    pub(super) fn parse_scp(text: &str) -> Option<Self> {
        let (authority, path) = text.split_once(':')?;
        let (user, host) = authority.split_once('@').unwrap_or(("git", authority));
        let is_valid_name = |part: &str| is_name(part) && !part.starts_with('-');
        let is_scp_like = authority.contains(['@', '.']) || path.ends_with(".git");
        let is_valid = is_valid_name(user) && is_valid_name(host) && !path.is_empty() && !path.starts_with('-');
        (is_scp_like && is_valid && !path.contains('@')).then(|| Self {
            public: text.to_owned(),
            full: text.to_owned(),
            host: host.to_owned(),
            path: path.to_owned(),
        })
    }

    /// Parses any remote that git accepts. Returns `None` if `text` is a local path.
    pub fn parse_remote(text: &str) -> Option<Self> {
        if text.contains("://") {
            return Url::parse(text).ok().as_ref().map(Self::from_url);
        }
        let (authority, path) = text.split_once(':').filter(|_| !super::is_path(text))?;
        let host = authority.rsplit('@').next()?.to_owned();
        Some(Self { public: text.to_owned(), full: text.to_owned(), host, path: path.to_owned() })
    }

    /// Returns the URL including credentials. Use it only for requests; never store or display it.
    pub fn expose_credential(&self) -> &str {
        &self.full
    }

    pub fn has_credential(&self) -> bool {
        self.full != self.public
    }

    /// Returns the parsed URL including credentials, or `None` for an scp-style address.
    pub fn to_url(&self) -> Option<Url> {
        Url::parse(&self.full).ok().filter(|url| !url.cannot_be_a_base() && self.full.contains("://"))
    }

    /// Returns the host name, which is empty for a `file://` URL.
    pub fn get_host(&self) -> &str {
        &self.host
    }

    pub fn get_path(&self) -> &str {
        &self.path
    }

    pub fn is_local(&self) -> bool {
        self.public.starts_with("file:")
    }
}

impl fmt::Display for RemoteUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.public)
    }
}

impl fmt::Debug for RemoteUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.public)
    }
}
