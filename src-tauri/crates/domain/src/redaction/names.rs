//! Classifies the names of variables, headers, options and URL parameters.

use super::values::{is_secret_value, split_words};

/// How strongly a name in prose or code implies that its value is a secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NameKind {
    /// An ambiguous name such as `key`, which also denotes map keys and object paths.
    Ambiguous,
    /// A credential name such as `api_key` or `token`.
    Credential,
    /// A password name, whose value can have low entropy.
    Password,
}

/// Suffixes of names that describe a secret, as in `TOKEN_URL`.
const METADATA_SUFFIXES: [&str; 11] =
    ["file", "path", "dir", "sock", "url", "uri", "host", "user", "type", "method", "mode"];
const METADATA_WORDS: &str = "id ids name names arn ref hash digest sha fingerprint address prefix algorithm model \
    version label field header env var pattern regex format endpoint provider length size count mint";
const PUBLIC_QUALIFIERS: &str = "public pub publishable site idempotency cache partition row sort primary foreign \
    object page next continuation sync resume cancellation host";
const CREDENTIAL_QUALIFIERS: &str =
    "api app access secret private master encryption signing license subscription account auth admin service";

/// Whether a variable, header or option called `name` contains a secret.
pub fn is_secret_name(name: &str) -> bool {
    const SUFFIXES: [&str; 10] =
        ["key", "token", "secret", "password", "passwd", "credentials", "authorization", "auth", "cookie", "dsn"];
    name.to_lowercase().split(['_', '-']).any(|word| {
        let word = word.trim_end_matches(|character: char| character.is_ascii_digit());
        word == "pat" || is_compound_password(word) || SUFFIXES.iter().any(|suffix| word.ends_with(suffix))
    })
}

/// Whether the setting `name` of a connection is a secret. Unlike in prose, any `value` counts.
pub(super) fn is_secret_setting(name: &str, value: &str) -> bool {
    let name = name.to_lowercase();
    let is_flag = name.trim_start_matches('-').starts_with("no-")
        || matches!(value.to_lowercase().as_str(), "true" | "false" | "0" | "1" | "none");
    let is_metadata = METADATA_SUFFIXES.iter().any(|suffix| name.ends_with(suffix));
    let is_abbreviation = name.split(['_', '-']).any(|word| matches!(word, "pass" | "pwd" | "sig" | "signature"));
    let is_webhook = name.contains("webhook") && value.contains("://");
    is_webhook || ((is_secret_name(&name) || is_abbreviation) && !is_flag && !is_metadata)
}

/// Whether the URL query parameter `name` authenticates the request rather than selects the content.
pub fn is_secret_parameter(name: &str, value: &str) -> bool {
    let lowercase_name = name.to_lowercase();
    ["x-amz-", "x-goog-"].iter().any(|prefix| lowercase_name.starts_with(prefix))
        || matches!(lowercase_name.as_str(), "sig" | "signature" | "auth" | "jwt" | "awsaccesskeyid")
        || (lowercase_name == "key" && !value.contains(['/', '.']) && !value.to_lowercase().contains("%2f"))
        || classify_name(name).is_some_and(|kind| is_secret_value(kind, value) || kind > NameKind::Ambiguous)
}

pub(super) fn classify_name(name: &str) -> Option<NameKind> {
    let words: Vec<_> = split_words(name).filter(|word| !word.as_bytes()[0].is_ascii_digit()).collect();
    let words: Vec<_> = words.into_iter().map(str::to_lowercase).collect();
    let classify_word = |(index, word): (usize, &String)| {
        let previous = index.checked_sub(1).map_or("", |previous| words[previous].as_str());
        let kind = match word.as_str() {
            _ if contains_word(PUBLIC_QUALIFIERS, previous) && matches!(word.as_str(), "key" | "token") => return None,
            "pass" | "pwd" => NameKind::Password,
            word if word.ends_with("password") || word.ends_with("passwd") || is_compound_password(word) => {
                NameKind::Password
            }
            "authorization" | "credential" | "credentials" => NameKind::Credential,
            word if word.ends_with("token") || word.ends_with("secret") => NameKind::Credential,
            "key" if contains_word(CREDENTIAL_QUALIFIERS, previous) => NameKind::Credential,
            "key" | "auth" | "cookie" | "sig" | "signature" | "pat" => NameKind::Ambiguous,
            word => match word.strip_suffix("key")? {
                qualifier if contains_word(CREDENTIAL_QUALIFIERS, qualifier) => NameKind::Credential,
                // Match uppercase only, as in `OPENAIKEY`: in lowercase it is a word or a share link parameter.
                _ if name.contains("KEY") => NameKind::Ambiguous,
                _ => return None,
            },
        };
        Some(if index + 1 == words.len() { kind } else { NameKind::Ambiguous })
    };
    let last_word = words.last()?;
    let is_public = words.windows(2).any(|pair| pair == ["public", "key"]);
    if is_public || contains_word(METADATA_WORDS, last_word) || METADATA_SUFFIXES.contains(&last_word.as_str()) {
        return None;
    }
    words.iter().enumerate().filter_map(classify_word).max()
}

pub(super) fn contains_word(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry.eq_ignore_ascii_case(word))
}

/// Matches `pgpass` and `dbpwd`, but not `bypass`.
fn is_compound_password(word: &str) -> bool {
    const ORDINARY_PREFIXES: [&str; 13] =
        ["by", "com", "sur", "tres", "over", "under", "multi", "single", "first", "low", "high", "band", "render"];
    let prefix = ["pass", "pwd"].iter().find_map(|suffix| word.strip_suffix(suffix));
    let is_ordinary =
        |prefix: &str| prefix.is_empty() || ORDINARY_PREFIXES.iter().any(|ordinary| prefix.ends_with(ordinary));
    word.ends_with("passphrase") || (word != "oldpwd" && prefix.is_some_and(|prefix| !is_ordinary(prefix)))
}
