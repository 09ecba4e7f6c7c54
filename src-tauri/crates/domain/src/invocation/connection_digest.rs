//! The digest in the keychain account names of a connection's secrets.
//!
//! It hashes the connection with its literal secrets masked, so that rotating one keeps the saved ones. The masking
//! rules are a storage format: any change orphans keychain entries, so they share no code with `redaction`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::connection::Connection;
use crate::text::compute_sha256_hex;

static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    let issued_key = concat!(
        r"(?-u:\b)(?:(?:sk-|pplx-|glpat-|xox[abprs]-|gh[opsur]_|github_pat_|[sr]k_live_|AIza)[A-Za-z0-9_-]{20,}|",
        r"(?:hf|npm)_[A-Za-z0-9]{30,}|AKIA[A-Z0-9]{16}|eyJ[A-Za-z0-9_-]{10,}\.eyJ[A-Za-z0-9_-]{10,}\.[A-Za-z0-9_-]{20,})",
    );
    let (userinfo, parameter) =
        (r#"(://[^ \t\n/:@"']*:|https?://)([^ \t\n/"']+)@"#, r#"([?&;]([A-Za-z0-9_-]+)=)([^ \t\n&;#"']+)"#);
    [r"\$\{([A-Za-z0-9_]+)", userinfo, parameter, issued_key].map(|pattern| Regex::new(pattern).expect("valid pattern"))
});

/// Returns 32 hexadecimal digits that change with everything in `connection` except its literal secrets.
pub fn compute_connection_digest(connection: &Connection) -> String {
    let (mut masked, mut masker) = (connection.clone(), Masker::default());
    for value in masked.values_mut() {
        masker.variables.extend(PATTERNS[0].captures_iter(value).map(|reference| (reference[1].to_owned(), None)));
    }
    masked.env.iter_mut().for_each(|(name, value)| *value = masker.mask_setting(name, name, value));
    let host = connection.url.as_deref().map(parse_host).unwrap_or_default();
    for (name, value) in &mut masked.headers {
        *value = masker.mask_setting(name, &format!("{host} {name}"), value);
    }
    masked.url = connection.url.as_deref().map(|url| masker.mask_url(url));
    masked.args = masker.mask_arguments(&connection.args);
    masked.command = connection.command.as_deref().map(|command| masker.mask_command_line(command));
    compute_sha256_hex(serde_json::to_string(&masked).expect("a connection contains only strings"))[..32].to_owned()
}

#[derive(Default)]
struct Masker {
    /// The masked value of each variable, or `None` if the connection already references the variable.
    variables: BTreeMap<String, Option<String>>,
}

impl Masker {
    fn mask_url(&mut self, url: &str) -> String {
        let ([_, userinfo, parameter, issued_key], host) = (&*PATTERNS, parse_host(url));
        let masked = userinfo.replace_all(url, |groups: &Captures| {
            format!("{}{}@", &groups[1], self.mask_value(&format!("{host} password"), &groups[2]))
        });
        let masked = parameter.replace_all(&masked, |groups: &Captures| match (&groups[2], &groups[3]) {
            (name, value) if is_masked_setting(name, value) => {
                format!("{}{}", &groups[1], self.mask_value(&format!("{host} {name}"), value))
            }
            _ => groups[0].to_owned(),
        });
        let mask_segment = |segment: &str| {
            let is_key = !host.is_empty()
                && segment.len() >= 32
                && is_opaque(segment)
                && segment.bytes().all(|byte| byte.is_ascii_alphanumeric())
                && segment.bytes().any(|byte| byte.is_ascii_uppercase());
            if is_key { self.mask_value(&format!("{host} key"), segment) } else { segment.to_owned() }
        };
        let masked = masked.split('/').map(mask_segment).collect::<Vec<_>>().join("/");
        let mask_key =
            |key: &Captures| if is_opaque(&key[0]) { self.mask_value("api key", &key[0]) } else { key[0].to_owned() };
        issued_key.replace_all(&masked, mask_key).into_owned()
    }

    fn mask_command_line(&mut self, line: &str) -> String {
        let Some(words) = shlex::split(line).filter(|words| words.len() > 1) else { return self.mask_url(line) };
        let pairs = words.iter().zip(self.mask_arguments(&words));
        pairs.fold(line.to_owned(), |line, (word, masked)| line.replace(word, &masked))
    }

    fn mask_arguments(&mut self, arguments: &[String]) -> Vec<String> {
        let (mut masked, mut option) = (Vec::new(), "");
        for argument in arguments {
            let assignment = argument.split_once(['=', ':']).filter(|(name, value)| {
                name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
                    && !(name.starts_with('-') && argument[name.len()..].starts_with(':'))
                    && !value.starts_with("//")
            });
            masked.push(match assignment.map(|(name, value)| (name, value.trim_start())) {
                _ if !argument.starts_with('-') && is_masked_setting(option, argument) => {
                    self.mask_setting(option, option, argument)
                }
                Some((name, value)) if is_masked_setting(name, value) => {
                    format!("{}{}", &argument[..argument.len() - value.len()], self.mask_setting(name, name, value))
                }
                Some((name, value)) if name.starts_with('-') => {
                    format!("{name}={}", self.mask_arguments(&[value.to_owned()]).concat())
                }
                _ => self.mask_command_line(argument),
            });
            option = argument.strip_prefix('-').filter(|name| !name.contains('=')).unwrap_or_default();
        }
        masked
    }

    fn mask_setting(&mut self, name: &str, label: &str, value: &str) -> String {
        if !is_masked_setting(name, value) {
            return self.mask_url(value);
        }
        let scheme = ["Bearer ", "Basic ", "Token "].into_iter().find(|scheme| value.starts_with(scheme)).unwrap_or("");
        format!("{scheme}{}", self.mask_value(label, &value[scheme.len()..]))
    }

    /// Returns a reference to the first variable derived from `label` that denotes no other value.
    fn mask_value(&mut self, label: &str, value: &str) -> String {
        let is_variable = |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
        if value.is_empty() || value.contains("${") || value.strip_prefix('$').is_some_and(is_variable) {
            return value.to_owned();
        }
        let words = label.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
        let mut stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_uppercase();
        if stem.starts_with(|character: char| character.is_ascii_digit()) {
            stem.insert_str(0, "HOST_");
        }
        let (mut variable, mut suffix) = (stem.clone(), 1);
        while self.variables.entry(variable.clone()).or_insert(Some(value.to_owned())).as_deref() != Some(value) {
            suffix += 1;
            variable = format!("{stem}_{suffix}");
        }
        format!("${{{variable}}}")
    }
}

fn is_masked_setting(name: &str, value: &str) -> bool {
    let name = name.to_lowercase();
    let has_suffix = |text: &str, suffixes: &str| suffixes.split(' ').any(|suffix| text.ends_with(suffix));
    let is_secret_word = |word: &str| {
        let stem = word.trim_end_matches(|character: char| character.is_ascii_digit());
        let ordinary_prefixes = "by com sur tres over under multi single first low high band render";
        let prefix = stem.strip_suffix("pass").or(stem.strip_suffix("pwd")).filter(|_| stem != "oldpwd");
        matches!(word, "pass" | "pwd" | "sig" | "signature")
            || stem == "pat"
            || prefix.is_some_and(|prefix| !prefix.is_empty() && !has_suffix(prefix, ordinary_prefixes))
            || has_suffix(stem, "key token secret password passwd passphrase credentials authorization auth cookie dsn")
    };
    let is_flag = name.trim_start_matches('-').starts_with("no-")
        || matches!(value.to_lowercase().as_str(), "true" | "false" | "0" | "1" | "none");
    let is_metadata = has_suffix(&name, "file path dir sock url uri host user type method mode");
    (name.contains("webhook") && value.contains("://"))
        || (name.split(['_', '-']).any(is_secret_word) && !is_flag && !is_metadata)
}

fn is_opaque(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit())
        && !["example", "xxxx", "your"].iter().any(|placeholder| value.to_lowercase().contains(placeholder))
}

fn parse_host(url: &str) -> &str {
    let authority = url.split_once("://").and_then(|(_, rest)| rest.split(['/', '?']).next()).unwrap_or_default();
    authority.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or_default()
}
