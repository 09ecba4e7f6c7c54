//! Tests for capability detection, linting, editing and merging.

mod checks;
mod edits;
mod merges;
mod review;

use kitbag_domain::skill_directory::{SkillDirectory, SkillFile};
use proptest::test_runner::{Config, RngSeed};

fn make_directory(files: &[(&str, &str)]) -> SkillDirectory {
    SkillDirectory::new(files.iter().map(|(path, text)| SkillFile::new_regular(*path, *text)).collect()).unwrap()
}

fn format_skill_text(fields: &str, body: &str) -> String {
    format!("---\nname: demo\ndescription: Use when testing.\n{fields}---\n{body}\n")
}

fn encode_utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn make_seeded_config() -> Config {
    Config { cases: 192, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}
