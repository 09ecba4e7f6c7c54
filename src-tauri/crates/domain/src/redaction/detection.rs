//! Finds secrets in prose and source code, by their format or by the name that they are assigned to.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::assignment::Assignment;
use super::literals::{find_closing_quote, find_opening_quote, find_scalar};
use super::names::NameKind;
use super::values::{is_generated, is_placeholder, is_secret_literal, is_secret_value, is_webhook_path};
use super::{SecretMatch, compile_regex};

/// A longer value is not searched for nested assignments, which keeps the time linear.
const MAX_RESCANNED_BYTES: usize = 256;

const NAME_KEYWORDS: &str =
    "key|token|secret|pass(?:word|wd|phrase)?|pwd|credentials?|auth(?:orization)?|cookie|sig(?:nature)?|_pat";
/// The prefixes of known API key formats.
const KEY_PREFIXES: &str = concat!(
    r"sk-|pplx-|xai-|gl(?:pat|ptt|dt|rt)-|xox[abeprs]-|xapp-|gh[opsur]_|github_pat_|[sr]k_(?:live|test)_|whsec_|AIza|",
    r"GOCSPX-|ya29\.|hf_|npm_|pypi-AgE|gsk_|r8_|shp(?:at|ss|ca)_|do[opr]_v1_|dckr_pat_|lin_api_|ntn_|sbp_|hvs\.|",
    r"AGE-SECRET-KEY-",
);
const OTHER_KEY_FORMATS: &str =
    r"A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}|SG\.[\w-]{20,}\.[\w-]{20,}";

/// Matches at least once in any text that contains a secret, also if the text is escaped as a JSON string.
pub(super) static PREFILTER: LazyLock<Regex> = LazyLock::new(|| {
    let name = format!(r#"(?i:{NAME_KEYWORDS}|bearer)(?:[A-Z0-9_-][\w-]*)?[\s\\"'`*\]:=>,|]"#);
    let url =
        r#"://(?u:[^ /"])*@|(?i:webhook)|hooks[./]|mysql|mariadb|redis-cli|telegram\.org|open-apis/bot| -u | --user "#;
    compile_regex(&format!(r"(?-u){name}|{url}|-----BEGIN|A[KS]IA|eyJ|SG\.|(?:\b|\\[nt])(?:{KEY_PREFIXES})"))
});
static ISSUED_KEY: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(&format!(r"(?-u)(?:\b|\\[nt])((?:{KEY_PREFIXES})([\w-]{{20,}})|{OTHER_KEY_FORMATS})"))
});
static PRIVATE_KEY: LazyLock<Regex> = LazyLock::new(|| {
    let gap = r#"(?:[\s"'+>,#*]|\\[nr]?)*"#;
    let header = r"(?:Proc-Type|DEK-Info|Version|Comment): [ -\[\]-~]*";
    let footer = "-----END [A-Z0-9 ]*-----";
    compile_regex(&format!(
        r"(?-u)-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:{gap}{header})*(?:{gap}[A-Za-z0-9+/=]{{24,}})+(?:(?:{gap}[A-Za-z0-9+/=]+){{0,2}}{gap}{footer})?"
    ))
});
/// Matches URLs whose path is a credential.
static WEBHOOK_URL: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(concat!(
        r"(?-u)https://(?:hooks\.[\w.-]+|[\w.-]*discord(?:app)?\.com/api/(?:v\d+/)?webhooks|[\w.-]+\.webhook\.office\.com|",
        r"outlook\.office\.com/webhook|api\.telegram\.org|open\.(?:feishu\.cn|larksuite\.com)/open-apis/bot)/([\w/@:.-]*\w)",
    ))
});
/// A webhook of a self-hosted server, such as Mattermost. Group 1 is the path after `/hooks/`.
static SELF_HOSTED_WEBHOOK_URL: LazyLock<Regex> =
    LazyLock::new(|| compile_regex(r"(?-u)https?://[\w.:-]+(?:/[\w.-]+)*?/hooks/([\w/-]*\w)"));
/// A command up to the short option that takes its password.
static PASSWORD_OPTION: LazyLock<Regex> = LazyLock::new(|| {
    let arguments = r"(?: (?:(?u:[^\n|;&`])|\\\r?\n)*?)?";
    compile_regex(&format!(r"(?-u)\b(?:(?:mysql|mariadb)[\w-]*{arguments} -p|sshpass -p ?|redis-cli{arguments} -a )"))
});
static USERINFO: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(concat!(
        r#"://[^ \t\n/:@"']*:([^ \t\n/"']+)@|https?://([^ \t\n/:"']+)@|"#,
        r#" (?:-u|--user) ["']?[A-Za-z0-9_.@-]+:([^ \t\r\n"'`\\]+)"#,
    ))
});
/// The end of a name and what separates it from its value. Group 1 is the separator.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let operator = r#"(?:: ?&?(?:str|string) ?=|\s+value[:=]|:=|=>|:-|[:=>,|]| is:? | )"#;
    compile_regex(&format!(
        r#"(?i-u)(?:{NAME_KEYWORDS}|webhook|bearer)[\w-]*([\\"'`*\]]{{0,3}}[ \t]*{operator}(?:\*\* )?[ \t]*)"#
    ))
});
/// A line from the middle of a PEM block.
static BASE64_LINE: LazyLock<Regex> = LazyLock::new(|| compile_regex(r"(?mR)^[ \t]*([A-Za-z0-9+/=]{40,})$"));

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sensitivity {
    /// Text that contains examples and code: a value must look like a secret.
    Prose,
    /// Lines whose file is unknown: any literal that is assigned to a secret's name is one.
    Fragment,
}

/// Compiles the patterns that most output needs. A short-lived process calls it on another thread at startup.
pub fn precompile_patterns() {
    for pattern in
        [&PREFILTER, &ASSIGNMENT, &PASSWORD_OPTION, &SELF_HOSTED_WEBHOOK_URL, &WEBHOOK_URL, &USERINFO, &ISSUED_KEY]
    {
        LazyLock::force(pattern);
    }
}

/// Returns matches that may overlap. Those with more specific names come first.
pub(super) fn detect_secrets(text: &str, sensitivity: Sensitivity) -> Vec<SecretMatch> {
    let mut matches = Vec::new();
    let mut add_match = |name: &str, range: Range<usize>| matches.push(SecretMatch { range, name: name.to_owned() });
    if sensitivity == Sensitivity::Fragment {
        let lines = BASE64_LINE.captures_iter(text).filter_map(|captures| captures.get(1));
        lines.for_each(|line| add_match("private key", line.range()));
    }
    if !PREFILTER.is_match(text) {
        return matches;
    }
    let mut offset = 0;
    while let Some(captures) = ASSIGNMENT.captures_at(text, offset) {
        let separator = captures.get(1).expect("group 1 is not optional").range();
        offset = separator.end;
        let Some(assignment) = Assignment::parse(text, separator) else { continue };
        let token = assignment.value_start..assignment.value_start + assignment.value.len();
        if let Some(end) = assignment.find_secret_end(text, sensitivity) {
            add_match(assignment.name, token.start..end);
            // The first token becomes a known secret too, because the text may repeat it alone.
            if token.end < end && assignment.is_secret_token(sensitivity) {
                add_match(assignment.name, token);
            }
            offset = end;
        } else if token.len() > MAX_RESCANNED_BYTES {
            offset = token.end;
        }
    }
    for option in PASSWORD_OPTION.find_iter(text) {
        let quote = find_opening_quote(&text[option.end()..]);
        let start = option.end() + quote.map_or(0, str::len);
        let length = match quote {
            Some(quote) => find_closing_quote(&text[start..], quote).unwrap_or(0),
            None => find_scalar(&text[start..], false).len(),
        };
        let value = &text[start..start + length];
        let is_port =
            value.trim_start_matches("ort=").bytes().all(|byte| byte.is_ascii_digit() || b".:".contains(&byte));
        if !is_port && is_secret_literal(NameKind::Password, value) {
            add_match("password", start..start + length);
        }
    }
    for captures in SELF_HOSTED_WEBHOOK_URL.captures_iter(text) {
        let url = captures.get_match();
        let is_token = |segment| is_secret_value(NameKind::Ambiguous, segment);
        if captures[1].split('/').any(is_token) && !text[url.end()..].starts_with("...") {
            add_match("webhook url", url.range());
        }
    }
    if text.contains("-----BEGIN") {
        PRIVATE_KEY.find_iter(text).for_each(|block| add_match("private key", block.range()));
    }
    for captures in WEBHOOK_URL.captures_iter(text) {
        let url = captures.get_match();
        if is_webhook_path(&captures[1]) && !text[url.end()..].starts_with("...") {
            add_match("webhook url", url.range());
        }
    }
    for captures in USERINFO.captures_iter(text) {
        let password = captures.get(1).or(captures.get(3)).map(|password| (NameKind::Password, password));
        let credential = password.or(captures.get(2).map(|user| (NameKind::Ambiguous, user)));
        let is_user_id = |value: &str| captures.get(3).is_some() && value.bytes().all(|byte| byte.is_ascii_digit());
        if let Some((kind, value)) = credential
            && is_secret_value(kind, value.as_str())
            && !is_user_id(value.as_str())
        {
            let quote = captures.get(3).and_then(|_| captures[0].matches(['"', '\'']).next());
            let length = quote.and_then(|quote| find_closing_quote(&text[value.start()..], quote));
            add_match("password", value.start()..value.start() + length.unwrap_or(value.len()));
        }
    }
    for captures in ISSUED_KEY.captures_iter(text) {
        let key = captures.get(1).expect("group 1 is not optional");
        let is_key_body = |body: &str| is_generated(body) || body.split(['-', '_']).any(|segment| segment.len() >= 20);
        let is_truncated = text[key.end()..].starts_with("...");
        if captures.get(2).is_none_or(|body| is_key_body(body.as_str()))
            && !is_placeholder(key.as_str())
            && !is_truncated
        {
            add_match("api key", key.range());
        }
    }
    matches
}
