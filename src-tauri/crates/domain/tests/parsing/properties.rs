use kitbag_domain::name;
use kitbag_domain::skill_directory::check_path;
use proptest::prelude::*;

use crate::{make_seeded_config, parse_skill};

/// Generates random sequences of YAML and Markdown syntax fragments.
fn generate_markup() -> impl Strategy<Value = String> {
    let fragments = "---\n~name~description~tags~: ~:~\n~\r\n~\t~  ~- ~ #~[~]~{~\"~'~&a ~*a~|~>~é~字~1.10~# ~!x ";
    let fragment = prop::sample::select(fragments.split('~').collect::<Vec<_>>());
    prop::collection::vec(fragment, 0..40).prop_map(|fragments| fragments.concat())
}

proptest! {
    #![proptest_config(make_seeded_config())]

    #[test]
    fn parses_arbitrary_bytes(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
        prop_assert!(!parse_skill(bytes).to_local_name().is_empty());
    }

    #[test]
    fn reports_diagnostic_lines_within_file(fields in generate_markup(), body in generate_markup()) {
        let skill = parse_skill(format!("---\n{fields}\n---\n{body}"));
        for problem in &skill.diagnostics {
            prop_assert!((1..=skill.text.lines().count()).contains(&problem.line), "{problem}");
        }
    }

    #[test]
    fn parses_identically_across_encodings_and_line_endings(fields in generate_markup(), body in generate_markup()) {
        let clean = format!("---\n{fields}\n---\n{body}").replace("\r\n", "\n");
        let with_bom = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let little_endian: Vec<u8> = with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big_endian: Vec<u8> = with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for encoded in [with_bom.into_bytes(), little_endian, big_endian] {
            prop_assert_eq!(parse_skill(encoded), parse_skill(&clean));
        }
        let (padded, clean) = (parse_skill(format!("\n{clean}")), parse_skill(&clean));
        prop_assert_eq!((&padded.fields, padded.get_body()), (&clean.fields, clean.get_body()));
    }

    #[test]
    fn preserves_unquoted_description(words in prop::collection::vec("[a-zé字]{1,6}:?|#[0-9]|[\\[{@`*%][a-z]{1,3}[\\]}]?", 2..10)) {
        let description = words.join(" ");
        let skill = parse_skill(format!("---\nname: demo\ndescription: {description}\nlicense: MIT\n---\nBody"));
        prop_assert_eq!((&*skill.description, skill.license.as_deref(), skill.get_body()), (&*description, Some("MIT"), "Body"));
    }

    #[test]
    fn normalizes_name_idempotently_to_safe_path_component(text in "\\PC{0,90}") {
        let local = name::to_local_name(&text);
        prop_assert!(check_path(&local).is_ok() && !local.contains('/') && local.len() < 255);
        prop_assert_eq!(name::to_local_name(&local), local);
    }
}
