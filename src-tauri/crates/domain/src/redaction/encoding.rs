//! Lossless decoding and encoding of text files.

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Utf8,
    Utf16 {
        is_big_endian: bool,
    },
    /// Any single-byte or multi-byte superset of ASCII, with each byte as one character.
    Bytes,
}

/// Returns `None` for binary content. A byte order mark stays in the text.
pub(super) fn decode_with_encoding(bytes: &[u8]) -> Option<(String, Encoding)> {
    if memchr::memchr(0, bytes).is_none() {
        return Some(match str::from_utf8(bytes) {
            Ok(text) => (text.to_owned(), Encoding::Utf8),
            Err(_) => (bytes.iter().copied().map(char::from).collect(), Encoding::Bytes),
        });
    }
    let is_big_endian = match bytes {
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => true,
        [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => false,
        _ => return None,
    };
    let (pairs, []) = bytes.as_chunks::<2>() else { return None };
    let decode_unit = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    let text = char::decode_utf16(pairs.iter().copied().map(decode_unit)).collect::<Result<String, _>>().ok()?;
    Some((text, Encoding::Utf16 { is_big_endian }))
}

pub(super) fn encode_text(text: String, encoding: Encoding) -> Vec<u8> {
    match encoding {
        Encoding::Utf8 => text.into_bytes(),
        Encoding::Utf16 { is_big_endian: true } => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        Encoding::Utf16 { is_big_endian: false } => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Encoding::Bytes => text.chars().map(|character| u8::try_from(character).unwrap_or(b'?')).collect(),
    }
}
