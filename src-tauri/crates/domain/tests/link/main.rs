//! Tests for source spec parsing.

use kitbag_domain::source_spec::marketplace::{PluginSource, parse_marketplace};
use kitbag_domain::source_spec::{SourceLocation, SourceSpec, make_location_key, redact_source_spec};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn describe_spec(input: &str) -> String {
    let SourceSpec { target, skills, all } =
        SourceSpec::parse(input).unwrap_or_else(|error| panic!("{input}: {error}"));
    let target = match target {
        SourceLocation::Path(path) => format!("path {path}"),
        SourceLocation::Git(repository) => repository.to_string(),
        SourceLocation::Web(address) => format!("web {address}"),
    };
    [target].into_iter().chain(skills).chain(all.then(|| "*".to_owned())).collect::<Vec<_>>().join(" ")
}

#[test]
fn parses_each_supported_syntax() {
    let kit = "https://github.com/boat/kit";
    let on_github = [
        ("boat/kit", ""),
        (" `boat/kit`\n", ""),
        ("github:boat/kit", ""),
        ("github.com/boat/kit", ""),
        ("http://www.github.com/boat/kit.git/", ""),
        ("https://github.com/boat/kit?tab=readme-ov-file#readme", ""),
        ("https://github.com/boat/kit?tab=readme-ov-file#installation", ""),
        ("https://me:secret@github.com/boat/kit", ""),
        ("boat/kit@knots", " knots"),
        ("boat/kit#v1.2", "#v1.2"),
        ("boat/kit#new%2Fsails@knots", "#new/sails knots"),
        ("boat/kit/skills/knots", "#:skills/knots"),
        ("https://github.com/boat/kit/tree/main/my%20skills", "#main:my%20skills"),
        ("https://github.com/boat/kit/blob/main/knots/SKILL.md#L4", "#main:knots/SKILL.md"),
        ("https://raw.githubusercontent.com/boat/kit/refs/heads/main/SKILL.md", "#main:SKILL.md"),
        ("https://github.com/boat/kit/releases/tag/v2", "#v2"),
        ("https://skills.sh/boat/kit/knots", " knots"),
        ("$ npx -y skills@latest add boat/kit --skill knots ropes -a one two -g", " knots ropes"),
        ("npx skills add -g \\\n  boat/kit --skill='*'", " *"),
        ("gh skill install boat/kit knots@v1", "#v1 knots"),
        ("git clone --depth 1 -b dev https://github.com/boat/kit.git && cd kit", "#dev"),
        ("/plugin marketplace add boat/kit", ""),
    ];
    for (input, rest) in on_github {
        assert_eq!(describe_spec(input), format!("{kit}{rest}"), "{input}");
    }
    let elsewhere = [
        ("gitlab:fleet/boat/kit", "https://gitlab.com/fleet/boat/kit.git"),
        (
            "https://git.example/fleet/kit/-/tree/main/knots?ref_type=heads",
            "https://git.example/fleet/kit.git#main:knots",
        ),
        ("https://git.example/boat/kit/src/branch/main/knots", "git+https://git.example/boat/kit#main:knots"),
        ("https://git.example/a/_git/kit?path=/knots&version=GBdev", "https://git.example/a/_git/kit#dev:knots"),
        ("git@git.example:boat/kit.git#dev", "git@git.example:boat/kit.git#dev"),
        ("ssh://git@git.example:2222/kit", "ssh://git@git.example:2222/kit"),
        ("file:///srv/kit/", "file:///srv/kit"),
        (
            "https://files.example/kit.zip?author=bob&keyword=a",
            "web https://files.example/kit.zip?author=bob&keyword=a",
        ),
        (
            "https://files.example/kit.zip?design=a&bypass=1&sig=b",
            "web https://files.example/kit.zip?design=a&bypass=1",
        ),
        ("https://files.example/kit.zip?v=2&token=secret", "web https://files.example/kit.zip?v=2"),
        ("https://github.com/boat/kit/archive/main.zip", "web https://github.com/boat/kit/archive/main.zip"),
        ("docs.example/guide", "web https://docs.example/guide"),
        ("\"C:\\Users\\me\\My Skills\"", "path C:\\Users\\me\\My Skills"),
        ("~/skills#1", "path ~/skills#1"),
        ("knots.zip", "path knots.zip"),
        ("/plugin/knots", "path /plugin/knots"),
    ];
    for (input, expected) in elsewhere {
        assert_eq!(describe_spec(input), expected, "{input}");
    }
}

#[test]
fn rejects_git_option_and_transport_injection() {
    let bad = ["", "--help", "ext::program", "ftp://files.example/x", "ssh://-o/x", "boat/kit#--all", "boat/kit#a..b"];
    for input in bad.into_iter().chain(["boat/kit/../x", "boat/kit#:../x", "github.com/boat", "npx skills add -g"]) {
        assert!(SourceSpec::parse(input).is_err(), "{input}");
    }
}

#[test]
fn computes_same_location_key_from_any_ancestor() {
    assert_eq!(
        make_location_key("file:///kit#:my%20skills", "knots/SKILL.md"),
        make_location_key("file:///kit", "my skills/knots/SKILL.md")
    );
    assert_ne!(make_location_key("file:///kit#v1", "SKILL.md"), make_location_key("file:///kit#v2", "SKILL.md"));
}

#[test]
fn rejects_local_paths_in_remote_marketplace() {
    for url in ["file:///srv/kit", "/srv/kit", "~/kit.zip"] {
        let json = format!(r#"{{"plugins": [{{"name": "a", "source": {{"source": "url", "url": "{url}"}}}}]}}"#);
        assert!(matches!(parse_marketplace(&json, false).unwrap()[0].source, PluginSource::Skipped(_)), "{url}");
    }
}

const STARTS: &str = r"(https://git(hub|lab)\.com/|(http://|git@)git\.example[/:?]|file:///|github:|)";

proptest! {
    #![proptest_config(Config { cases: 1024, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Config::default() })]

    #[test]
    fn parses_any_text_without_panicking(text in "(npx skills add |https://|git@|)\\PC{0,30}") {
        prop_assert!(SourceSpec::parse(&text).is_ok() || redact_source_spec(&text) == "that link");
    }

    #[test]
    fn round_trips_displayed_spec(
        start in STARTS,
        path in "[a-c]{1,2}(/([a-cé %]{1,3}|tree|-|x\\.git)){1,5}",
        fragment in "(#[a-c/é%40]{0,5}(:[a-c /#]{0,6})?)?",
    ) {
        if let Ok(SourceSpec { target: SourceLocation::Git(repository), .. }) = SourceSpec::parse(&format!("{start}{path}{fragment}")) {
            for reading in repository.list_ref_candidates() {
                prop_assert_eq!(SourceSpec::parse(&reading.to_string()), Ok(SourceLocation::Git(reading).into()));
            }
        }
    }

    #[test]
    fn omits_credentials_from_display(
        user in "(me:|)",
        rest in "(github\\.com|git\\.example)/[a-c]{1,3}/[a-c]{1,3}(\\.git|\\.zip|/tree/a|)(\\?token=SECRET|#a|)",
    ) {
        let output = redact_source_spec(&format!("https://{user}SECRET@{rest}"));
        prop_assert!(output.contains("https://") && !output.contains("SECRET"), "{}", output);
    }
}
