//! Expands the `${VAR}` references of a connection.

use std::collections::BTreeMap;
use std::path::Path;

use kitbag_domain::connection::Connection;
use kitbag_domain::invocation::{compute_connection_digest, expand_variables, to_variable_name};
use kitbag_domain::redaction::{KnownSecrets, extract_secrets, is_secret_name};
use kitbag_domain::stack::Stack;
use kitbag_platform::{Error, ErrorCode, Result};
use url::Url;

use crate::runs::Runs;
use crate::runs::keychain::{SecretKey, SecretSource, is_reserved_variable};

/// These variables expand to the directory of the skill that declares the connection.
const DIRECTORY_VARIABLES: [&str; 2] = ["CLAUDE_SKILL_DIR", "CLAUDE_PLUGIN_ROOT"];

/// Returns each variable that `connection` references, and whether a reference has no default.
pub fn list_variables(connection: &Connection) -> BTreeMap<String, bool> {
    let mut variables = BTreeMap::new();
    expand_variables(connection, |variable| {
        if !DIRECTORY_VARIABLES.contains(&variable.name) {
            *variables.entry(variable.name.to_owned()).or_default() |= variable.default.is_none();
        }
        String::new()
    });
    variables
}

/// The account changes with the command, URL or settings of `connection`, so another server cannot read the secret. A
/// reserved `name` is read from a `KITBAG_SECRET_` variable that includes the connection's name.
pub fn build_secret_key(connection: &Connection, name: &str) -> SecretKey {
    let scoped_variable = format!("KITBAG_SECRET_{}_{name}", to_variable_name(&connection.name));
    SecretKey {
        account: format!("{} {name} {}", connection.name, compute_connection_digest(connection)),
        variable: if is_reserved_variable(name) { scoped_variable } else { name.to_owned() },
    }
}

impl Runs {
    /// Expands `connection` and adds its secrets to `secrets`. Fails if a required variable is unset, or if offline
    /// mode blocks its host.
    pub(in crate::runs) fn resolve_connection(
        &self,
        stack: &Stack,
        connection: &Connection,
        secrets: &mut KnownSecrets,
    ) -> Result<Connection> {
        let skill = connection
            .name
            .split_once('/')
            .and_then(|(skill, _)| stack.skills.iter().find(|stacked| stacked.name == skill));
        let directory = skill.and_then(|stacked| Path::new(&stacked.path).parent());
        let mut values: BTreeMap<String, String> = BTreeMap::new();
        for name in DIRECTORY_VARIABLES {
            values.extend(directory.map(|directory| (name.to_owned(), directory.display().to_string())));
        }
        for (name, is_required) in list_variables(connection) {
            let secret_key = build_secret_key(connection, &name);
            match self.read_secret(&secret_key)? {
                Some(value) => {
                    if is_secret_name(&name)
                        || matches!(self.get_secret_status(&secret_key)?.found_in, Some(SecretSource::Keychain))
                    {
                        secrets.insert_secret(&name, &value);
                    }
                    values.insert(name, value);
                }
                None if is_required => {
                    let hint = format!(
                        "Save it under Connections or with `kitbag connection secret`, or set {}.",
                        secret_key.variable
                    );
                    return Err(Error::new(
                        ErrorCode::Unauthorized,
                        format!("Connection {} needs a value for {name}", connection.name),
                    )
                    .with_hint(hint));
                }
                None => {}
            }
        }
        let mut resolved = expand_variables(connection, |variable| {
            values.get(variable.name).map(String::as_str).or(variable.default).unwrap_or_default().to_owned()
        });
        extract_secrets(connection).1.iter().for_each(|secret| secrets.insert_secret(&secret.variable, &secret.value));
        directory.into_iter().for_each(|directory| resolve_relative_paths(&mut resolved, directory));
        if resolved.command.is_none() {
            self.network.check_host_allowed(parse_server_url(&resolved)?.host_str().unwrap_or_default())?;
        }
        Ok(resolved)
    }
}

pub fn parse_server_url(connection: &Connection) -> Result<Url> {
    Url::parse(connection.url.as_deref().unwrap_or_default())
        .map_err(|cause| Error::invalid(format!("The address of connection {} is not a URL: {cause}", connection.name)))
}

/// Makes paths to files in `directory` absolute, since the server's working directory is the project.
fn resolve_relative_paths(connection: &mut Connection, directory: &Path) {
    for argument in connection.iter_paths_mut() {
        let file = directory.join(argument.trim_start_matches("./"));
        if file.is_file() {
            *argument = file.display().to_string();
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const KEY: &str = "a1B2c3D4e5F6g7H8i9J0k1L2";

    fn build_account_name(mut fields: serde_json::Value) -> String {
        fields["name"] = "s/default".into();
        build_secret_key(&serde_json::from_value(fields).unwrap(), "TOKEN").account
    }

    #[test]
    fn keeps_released_account_names() {
        let webhook = json!({"url": format!("https://hooks.one.test/{KEY}"), "headers": {"Authorization": "${TOKEN}"}});
        let args = json!([format!("xai-{KEY}"), format!("ghp_{KEY}"), "--token", "one", "--token=two"]);
        let command = json!({"command": "server", "args": args, "env": {"A": "${TOKEN}", "PGPASS": "three"}});
        let url = format!("https://u:p@one.test/{KEY}{KEY}?key=v");
        let remote = json!({"url": url, "headers": {"A": "${TOKEN}", "X-Auth": "Bearer b"}});
        assert_eq!(build_account_name(webhook), "s/default TOKEN 1bafdcc4d02624ea151edde929ee04ec");
        assert_eq!(build_account_name(command), "s/default TOKEN 35e47cff3f31c9a6972c6beb2ecbe9ec");
        assert_eq!(build_account_name(remote), "s/default TOKEN d53da0d44f70619ef81fefe1d23ede68");
    }

    #[test]
    fn separates_hosts_whose_urls_are_redacted_entirely() {
        let [first, second] = ["one", "two"].map(|host| json!({"url": format!("https://hooks.{host}.test/{KEY}")}));
        assert_ne!(build_account_name(first), build_account_name(second));
    }
}
