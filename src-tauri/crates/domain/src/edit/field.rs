//! Edits a single frontmatter field.

use super::{encode_edited_text, quote_yaml_string};
use crate::skill::frontmatter::Frontmatter;
use crate::text::decode_text;

/// Returns `bytes` with the top-level `key` set to `value`. Removes duplicates of `key` and adds missing frontmatter.
pub fn set_field(bytes: &[u8], key: &str, value: &str) -> Vec<u8> {
    let original = decode_text(bytes).0;
    let frontmatter = Frontmatter::parse(&original);
    let line = format!("{key}: {}\n", quote_yaml_string(value));
    let mut text = original.clone();
    match (frontmatter.find_entry(key), &frontmatter.range) {
        (Some(last), _) => {
            text.replace_range(last.range.clone(), &line);
            let is_duplicate = |(entry_key, start): (&str, usize)| entry_key == last.key && start < last.range.start;
            for duplicate in
                frontmatter.parse_entries().iter().rev().filter(|entry| is_duplicate((entry.key, entry.range.start)))
            {
                text.replace_range(duplicate.range.clone(), "");
            }
        }
        (None, Some(range)) => {
            let position = if key == "name" { range.start } else { range.end };
            let line_end = if text[..position].ends_with('\n') { "" } else { "\n" };
            text.insert_str(position, &format!("{line_end}{line}"));
        }
        (None, None) => text.insert_str(0, &format!("---\n{line}---\n")),
    }
    encode_edited_text(bytes, &text)
}
