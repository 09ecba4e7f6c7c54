//! Byte-string lists in one contiguous buffer, and varint encoding.

use serde::{Deserialize, Serialize};

/// A list of byte strings. Invalid offsets from a corrupted cache file yield empty rows instead of a panic.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Rows {
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
    ends: Vec<u32>,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, row: usize) -> &[u8] {
        let get_end = |row: usize| self.ends.get(row).map_or(0, |end| *end as usize);
        self.bytes.get(row.checked_sub(1).map_or(0, get_end)..get_end(row)).unwrap_or_default()
    }

    /// Returns the index of the first row that is not less than `key`. The rows must be sorted.
    pub fn find_lower_bound(&self, key: &[u8]) -> usize {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            if self.get(middle) < key { low = middle + 1 } else { high = middle }
        }
        low
    }
}

impl<Row: AsRef<[u8]>> FromIterator<Row> for Rows {
    fn from_iter<Iter: IntoIterator<Item = Row>>(items: Iter) -> Self {
        let mut rows = Self::default();
        for row in items {
            rows.bytes.extend_from_slice(row.as_ref());
            rows.ends.push(rows.bytes.len() as u32);
        }
        rows
    }
}

/// Appends `number` to `bytes` as an unsigned LEB128 varint.
pub fn write_varint(bytes: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

pub fn read_varint(bytes: &mut &[u8]) -> Option<usize> {
    let mut number = 0;
    for shift in [0, 7, 14, 21] {
        let byte = *bytes.split_off_first()?;
        number |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}
