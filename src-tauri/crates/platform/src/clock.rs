//! The source of the timestamps that are stored and sent.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

#[derive(Debug, Clone)]
pub enum Clock {
    /// The system time. Comparisons with file modification times must use this variant.
    System,
    /// A time in milliseconds that a test sets.
    Manual(Arc<AtomicI64>),
}

impl Clock {
    /// Returns the milliseconds since the Unix epoch.
    pub fn get_time_ms(&self) -> i64 {
        match self {
            Self::System => {
                SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_millis() as i64)
            }
            Self::Manual(time) => time.load(Ordering::Relaxed),
        }
    }
}
