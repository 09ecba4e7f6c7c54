//! Tests of skill parsing, name normalization and prompt composition.

mod directories;
mod prompts;
mod properties;
mod skills;

use kitbag_domain::skill::Skill;
use proptest::test_runner::{Config, RngSeed};

fn parse_skill(text: impl AsRef<[u8]>) -> Skill {
    Skill::parse("folder", text.as_ref(), None)
}

/// Parses a skill with the additional frontmatter lines `fields`, which start on line 4.
fn parse_with_fields(fields: &str) -> Skill {
    parse_skill(format!("---\nname: demo\ndescription: Does a thing.\n{fields}\n---\nBody.\n"))
}

fn make_seeded_config() -> Config {
    Config { rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::default() }
}
