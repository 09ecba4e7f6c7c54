//! Text utilities that all layers share.

use sha2::{Digest, Sha256};

/// Decodes `bytes` as UTF-8, or as its BOM specifies. Returns the text with `\n` line endings, and whether any byte was
/// invalid.
pub fn decode_text(bytes: &[u8]) -> (String, bool) {
    let (text, _, has_invalid_bytes) = encoding_rs::UTF_8.decode(bytes);
    let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() };
    (text, has_invalid_bytes)
}

/// Returns the one-based number of the line that contains the byte at `offset`.
pub fn find_line_number(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count() + 1
}

/// Trims `text` and replaces each run of whitespace with one space.
pub fn collapse_whitespace(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Returns the first `max_chars` characters of `text`.
pub fn truncate_chars(text: &str, max_chars: usize) -> &str {
    if text.len() <= max_chars {
        return text;
    }
    text.char_indices().nth(max_chars).map_or(text, |(end, _)| &text[..end])
}

/// Estimates the token count of `text` as one per four ASCII characters plus one per other character.
pub fn estimate_tokens(text: &str) -> usize {
    let ascii_count = text.bytes().filter(u8::is_ascii).count();
    ascii_count.div_ceil(4) + text.chars().count() - ascii_count
}

/// Returns the SHA-256 hash of `bytes` in hexadecimal.
pub fn compute_sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}
