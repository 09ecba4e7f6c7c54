//! Quantized vectors, keyed by the digest of the skill's text so that identical skills are embedded once.

use std::collections::{HashMap, HashSet};

pub const DIMENSIONS: usize = 384;
/// The factor for quantizing to `i8`. Components of a 384-dimensional unit vector rarely exceed 0.3.
const SCALE: f32 = 400.0;
const KEY_BYTES: usize = 16;

pub type VectorKey = [u8; KEY_BYTES];

#[derive(Clone)]
pub struct Vector([i8; DIMENSIONS]);

impl Vector {
    pub fn from_unnormalized(direction: [f32; DIMENSIONS]) -> Self {
        let length = direction.iter().map(|component| component * component).sum::<f32>().sqrt();
        Self(direction.map(|component| (SCALE * component / length).round() as i8))
    }

    pub fn compute_cosine(&self, other: &Self) -> f32 {
        let product: i32 = self.0.iter().zip(&other.0).map(|(left, right)| i32::from(*left) * i32::from(*right)).sum();
        product as f32 / (SCALE * SCALE)
    }
}

#[derive(Clone, Default)]
pub struct VectorMap(HashMap<VectorKey, Vector>);

impl VectorMap {
    /// Parses a sequence of records, each a key followed by its vector.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let records = bytes.as_chunks::<{ KEY_BYTES + DIMENSIONS }>().0.iter().map(|record| {
            let key = std::array::from_fn(|index| record[index]);
            (key, Vector(std::array::from_fn(|index| record[KEY_BYTES + index].cast_signed())))
        });
        Self(records.collect())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|(key, vector)| key.iter().copied().chain(vector.0.map(i8::cast_unsigned))).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get_vector(&self, key: &VectorKey) -> Option<&Vector> {
        self.0.get(key)
    }

    pub fn insert_vector(&mut self, key: VectorKey, vector: Vector) {
        self.0.insert(key, vector);
    }

    /// Deletes the vectors that are not in `used_keys` once they are the majority, since a source can be enabled again.
    pub fn prune_vectors(&mut self, used_keys: &HashSet<VectorKey>) {
        if self.0.len() > 2 * used_keys.len() {
            self.0.retain(|key, _| used_keys.contains(key));
        }
    }
}
