//! Converts edited text back to bytes, preserving the file's encoding and line endings.

use std::time::Duration;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use similar::{DiffTag, TextDiff};

use crate::limits::SKILL_FILE_BYTES;
use crate::text::decode_text;

/// After this timeout, a diff reports all remaining lines as changed.
pub(crate) const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

/// Decodes `bytes`. Returns `None` if they are binary or exceed the size limit of a `SKILL.md`.
pub fn decode_if_text(bytes: &[u8]) -> Option<String> {
    SKILL_FILE_BYTES.check_amount(bytes.len()).ok().map(|()| decode_text(bytes).0).filter(|text| !text.contains('\0'))
}

/// Encodes `text`, which has `\n` line endings, as an edit of `original`. Unchanged lines retain their exact bytes; new
/// lines use the encoding and dominant line ending of `original`.
pub fn encode_edited_text(original: &[u8], text: &str) -> Vec<u8> {
    let (encoding, bom_length) = Encoding::for_bom(original).unwrap_or((UTF_8, 0));
    let encode = |text: &str| -> Vec<u8> {
        match encoding {
            _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into(),
        }
    };
    let [carriage_return, line_feed, crlf] = ["\r", "\n", "\r\n"].map(encode);
    let original_lines = split_raw_lines(&original[bom_length..], &carriage_return, &line_feed);
    let dominant_line_ending =
        if original_lines.iter().filter(|line| line.ends_with(&crlf)).count() * 2 >= original_lines.len().max(1) {
            "\r\n"
        } else {
            "\n"
        };
    let before = decode_text(original).0;
    let [old, new] = [before.as_str(), text].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut bytes = original[..bom_length].to_vec();
    for change in TextDiff::configure().timeout(DIFF_TIMEOUT).diff_slices(&old, &new).ops() {
        let lines = match change.as_tag_tuple() {
            (DiffTag::Equal, old_range, _) => original_lines[old_range].concat(),
            (_, _, new_range) => encode(&new[new_range].concat().replace('\n', dominant_line_ending)),
        };
        // Insert LF, so that the preceding CR and the following LF do not merge into one line ending.
        if bytes.ends_with(&carriage_return) && lines.starts_with(&line_feed) {
            bytes.extend(&line_feed);
        }
        bytes.extend(lines);
    }
    bytes
}

/// Splits `bytes` after each line ending that `decode_text` recognizes.
fn split_raw_lines<'a>(bytes: &'a [u8], carriage_return: &[u8], line_feed: &[u8]) -> Vec<&'a [u8]> {
    let mut lines = Vec::new();
    let (mut start, mut end) = (0, 0);
    for unit in bytes.chunks(line_feed.len()) {
        end += unit.len();
        if unit == line_feed || (unit == carriage_return && !bytes[end..].starts_with(line_feed)) || end == bytes.len()
        {
            lines.push(&bytes[start..end]);
            start = end;
        }
    }
    lines
}

/// Returns whether the edit from `before` to `after` removes too few bytes to justify archiving `before`.
pub fn is_minor_edit(before: &[u8], after: &[u8]) -> bool {
    const MAX_REMOVED_BYTES: usize = 40;
    let start = before.iter().zip(after).take_while(|(old, new)| old == new).count();
    let ends = before[start..].iter().rev().zip(after[start..].iter().rev());
    before.len() - start - ends.take_while(|(old, new)| old == new).count() <= MAX_REMOVED_BYTES
}

/// Converts `bytes` to UTF-8 without a byte order mark, preserving line endings.
pub fn to_utf8_without_bom(bytes: &[u8]) -> Vec<u8> {
    UTF_8.decode(bytes).0.into_owned().into_bytes()
}
