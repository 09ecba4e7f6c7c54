//! Expands `${VAR}` and `${VAR:-default}` in a connection.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::connection::Connection;

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$\{(?:env:)?([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]*))?\}").expect("the pattern is valid")
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Variable<'a> {
    pub name: &'a str,
    pub default: Option<&'a str>,
}

/// Replaces each variable in `connection` with the result of `resolve_variable`. Expansion is not recursive.
pub fn expand_variables(connection: &Connection, mut resolve_variable: impl FnMut(Variable) -> String) -> Connection {
    let mut expanded = connection.clone();
    for text in expanded.values_mut() {
        let replace = |captures: &Captures| {
            resolve_variable(Variable { name: &captures[1], default: captures.get(2).map(|default| default.as_str()) })
        };
        *text = VARIABLE.replace_all(text, replace).into_owned();
    }
    expanded
}

/// Converts `text` to an environment variable name. Non-ASCII bytes are hex-encoded to avoid collisions.
pub fn to_variable_name(text: &str) -> String {
    let encode_byte = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_ascii_uppercase().to_string(),
        _ if byte.is_ascii() => "_".to_owned(),
        _ => format!("{byte:X}"),
    };
    text.bytes().map(encode_byte).collect()
}

impl Connection {
    /// Iterates over every string that can contain a variable reference.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let launch_values = self.command.iter_mut().chain(&mut self.args).chain(&mut self.url);
        launch_values.chain(self.env.values_mut()).chain(self.headers.values_mut())
    }
}
