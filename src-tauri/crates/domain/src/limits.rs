//! Size limits for untrusted input.

use std::fmt;

/// An inclusive maximum, with its description for error messages.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limit {
    pub max: u64,
    description: &'static str,
}

impl Limit {
    const fn new(max: u64, description: &'static str) -> Self {
        Self { max, description }
    }

    /// Returns this limit as the error if `amount` exceeds it.
    pub fn check_amount(self, amount: impl TryInto<u64>) -> Result<(), Self> {
        match amount.try_into() {
            Ok(amount) if amount <= self.max => Ok(()),
            _ => Err(self),
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the limit of {}", self.description)
    }
}

pub const SKILL_FILE_BYTES: Limit = Limit::new(2 << 20, "2 MiB for a SKILL.md");
pub const FRONTMATTER_BYTES: Limit = Limit::new(16 << 10, "16 KiB for frontmatter");
pub const FRONTMATTER_DEPTH: Limit = Limit::new(32, "32 levels of nesting in frontmatter");
pub const FRONTMATTER_VALUES: Limit = Limit::new(10_000, "10,000 values in frontmatter, aliases expanded");
pub const SKILL_FILES: Limit = Limit::new(10_000, "10,000 files in a skill");
pub const SKILL_BYTES: Limit = Limit::new(256 << 20, "256 MiB for a skill");
pub const ARCHIVE_BYTES: Limit = Limit::new(1 << 30, "1 GiB for an unpacked archive");
pub const SHARED_FILE_BYTES: Limit = Limit::new(512 << 20, "512 MiB for an assistant's file");
pub const DIRECTORY_DEPTH: Limit = Limit::new(32, "32 nested folders");
pub const MODEL_BYTES: Limit = Limit::new(200_000_000, "200 MB for a file of the model");
