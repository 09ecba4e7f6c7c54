//! Serialized values in `cache/`. A missing, corrupt or outdated file is a cache miss.

use std::convert::Infallible;
use std::path::Path;

use fs_err as fs;
use postcard::SerializerError;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::write_unsynced;
use crate::{Error, ErrorCode, Result};

/// Derived data depends on the program version, so each version reads only its own cache files.
const CACHE_VERSION: (&str, u32) = (env!("CARGO_PKG_VERSION"), kitbag_domain::search::CACHE_FORMAT_VERSION);

pub fn read_cache<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let bytes = fs::read(path).ok()?;
    let (version, payload) = postcard::take_from_bytes::<(&str, u32)>(&bytes).ok()?;
    (version == CACHE_VERSION).then(|| postcard::from_bytes(payload).ok())?
}

pub fn write_cache(path: &Path, value: &impl Serialize) -> Result<()> {
    write_unsynced(path, &postcard::to_vec(&(CACHE_VERSION, value))?)
}

impl From<SerializerError<Infallible, Infallible>> for Error {
    fn from(cause: SerializerError<Infallible, Infallible>) -> Self {
        Self::new(ErrorCode::Io, format!("Cannot serialize a value with postcard: {cause}"))
    }
}
