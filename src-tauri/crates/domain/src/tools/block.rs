//! Edits Kitbag's managed block in an instruction file, preserving every other byte.

use std::ops::Range;

use crate::text::{compute_sha256_hex, decode_text};

const MARKER_PREFIX: &str = "<!-- kitbag:";
const BEGIN_MARKER: &str = "<!-- kitbag:begin (written by Kitbag; an edit here stops it from updating this block) -->";
const END_MARKER: &str = "<!-- kitbag:end -->";

/// Wraps `text` in markers, with `\n` line endings. Markers inside `text` are escaped.
pub fn render_block(text: &str) -> String {
    let text = decode_text(text.as_bytes()).0.replace(MARKER_PREFIX, "<!-- kitbag\\:").replace('\0', "");
    format!("{BEGIN_MARKER}\n{}\n{END_MARKER}\n", text.trim_end())
}

/// Returns the hash of `block`, ignoring the line ending style.
pub fn hash_block(block: &[u8]) -> String {
    compute_sha256_hex(decode_text(block).0.trim_end())
}

/// Returns the byte range of each block in `file`. A block without an end marker extends to the end of `file`.
pub fn find_blocks(file: &[u8]) -> Vec<Range<usize>> {
    let find_range = |start: usize| {
        let end = memchr::memmem::find(&file[start..], END_MARKER.as_bytes())
            .map_or(file.len(), |offset| start + offset + END_MARKER.len());
        start
            ..end
                + [&b"\r\n"[..], b"\n"]
                    .iter()
                    .find(|line_end| file[end..].starts_with(line_end))
                    .map_or(0, |line_end| line_end.len())
    };
    memchr::memmem::find_iter(file, "<!-- kitbag:begin (").map(find_range).collect()
}

/// Returns `file` with `block` appended, and the number of newlines inserted before `block`.
pub fn append_block(file: &[u8], block: &str) -> (Vec<u8>, usize) {
    let newline_count = if file.is_empty() { 0 } else { 2 - usize::from(file.ends_with(b"\n")) };
    (replace_block(file, file.len()..file.len(), &format!("{}{block}", "\n".repeat(newline_count))), newline_count)
}

/// Replaces `range` of `file` with `block`, converted to the line endings of `file`.
pub fn replace_block(file: &[u8], range: Range<usize>, block: &str) -> Vec<u8> {
    let is_crlf = memchr::memchr(b'\n', file).is_some_and(|end| file[..end].ends_with(b"\r"));
    let block = if is_crlf { block.replace('\n', "\r\n") } else { block.to_owned() };
    [&file[..range.start], block.as_bytes(), &file[range.end..]].concat()
}

/// Removes `range` from `file`, along with the `newline_count` newlines that were inserted before it.
pub fn remove_block(file: &[u8], range: Range<usize>, newline_count: usize) -> Vec<u8> {
    let (mut before, after) = (&file[..range.start], &file[range.end..]);
    // Retain one newline if text follows the block, so that it does not join the preceding line.
    for _ in 0..if after.is_empty() { newline_count } else { newline_count.min(1) } {
        let is_crlf = file[range.clone()].contains(&b'\r');
        let stripped = before.strip_suffix(if is_crlf { &b"\r\n"[..] } else { b"\n" });
        before = stripped.filter(|stripped| after.is_empty() || stripped.ends_with(b"\n")).unwrap_or(before);
    }
    [before, after].concat()
}

/// Replaces the block in `text` with empty lines, which preserves line numbers.
pub fn mask_block(text: &str) -> String {
    let Some(range) = find_blocks(text.as_bytes()).into_iter().next() else { return text.to_owned() };
    [&text[..range.start], &"\n".repeat(text[range.clone()].matches('\n').count()), &text[range.end..]].concat()
}
