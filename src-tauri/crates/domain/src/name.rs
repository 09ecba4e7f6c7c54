//! Local skill names, used for the directory, the prompt heading and the `/name` command.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::text::truncate_chars;

pub const MAX_NAME_CHARS: usize = 64;

/// Converts `text` to a directory name that is valid on Linux, macOS and Windows, retaining letters of any script.
/// Returns an empty string if `text` has no letter or digit.
pub fn make_slug(text: &str) -> String {
    let lowercase: String = text.to_lowercase().nfc().collect();
    let words = lowercase.split(|character: char| !character.is_alphanumeric() && !is_combining_mark(character));
    let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let truncated = truncate_chars(&joined, MAX_NAME_CHARS);
    // File systems limit a name to 255 bytes.
    let truncated = truncated[..truncated.floor_char_boundary(240)].trim_end_matches('-');
    if is_reserved_on_windows(truncated) { format!("{truncated}-skill") } else { truncated.to_owned() }
}

/// Returns the default library name for a skill called `name`.
pub fn to_local_name(name: &str) -> String {
    Some(make_slug(name)).filter(|slug| !slug.is_empty()).unwrap_or_else(|| "skill".to_owned())
}

/// Returns whether the lowercase file `stem` is a reserved device name on Windows.
pub fn is_reserved_on_windows(stem: &str) -> bool {
    let port = stem.strip_prefix("com").or_else(|| stem.strip_prefix("lpt"));
    matches!(stem, "con" | "prn" | "aux" | "nul") || port.is_some_and(|digit| matches!(digit.as_bytes(), [b'0'..=b'9']))
}

/// Returns the first of `name-qualifier`, `name-2`, `name-3`… for which `is_taken` is false.
pub fn make_unique_name(name: &str, qualifier: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = truncate_chars(name, MAX_NAME_CHARS - 8);
    let mut candidate = make_slug(&format!("{stem}-{qualifier}"));
    let mut number = 2;
    while candidate == name || is_taken(&candidate) {
        candidate = make_slug(&format!("{stem}-{number}"));
        number += 1;
    }
    candidate
}
