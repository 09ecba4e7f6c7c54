//! Serializes single-line YAML values that round-trip through every parser.

use serde_json::Value;

/// The words that some YAML parsers interpret as a boolean or null.
const KEYWORDS: [&str; 9] = ["true", "false", "yes", "no", "on", "off", "y", "n", "null"];

/// Returns `text` as a YAML scalar, unquoted only if every YAML version parses it as that string.
pub fn quote_yaml_string(text: &str) -> String {
    let is_plain_scalar = text.starts_with(char::is_alphabetic)
        && text.chars().all(|character| character.is_alphanumeric() || "-_".contains(character))
        && !text.contains("---")
        && !KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(text));
    if is_plain_scalar { text.to_owned() } else { to_inline_yaml(&text.into()) }
}

/// Serializes `value` as JSON that is also valid YAML, by escaping forbidden and line-breaking characters. Also escapes
/// `---`, at which Claude Code ends the frontmatter.
pub fn to_inline_yaml(value: &Value) -> String {
    let escape_character = |character: char| match character {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(character))
        }
        _ => character.to_string(),
    };
    value.to_string().chars().map(escape_character).collect::<String>().replace("---", "--\\u002d")
}
