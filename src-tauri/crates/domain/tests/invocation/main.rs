//! Tests for model input. The CLI tests also compare argument substitution with the real client.

use std::collections::HashSet;
use std::sync::Arc;

use kitbag_domain::connection::Connection;
use kitbag_domain::invocation::{
    ModelFinding, Quote, SlashCommand, expand_variables, fill_arguments, format_loaded_skill, format_skill_message,
    make_server_names, parse_connection_input, parse_model_findings, render_plugin_skill_file,
};
use kitbag_domain::skill::Skill;
use kitbag_domain::stack::{Stack, StackedSkill};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn make_stacked_skill(name: &str, text: &str) -> StackedSkill {
    StackedSkill::new(name, format!("/{name}/SKILL.md"), Arc::new(Skill::parse(name, text.as_bytes(), None)))
}

fn generate_edge_case_text() -> impl Strategy<Value = String> {
    let pieces =
        ["$", "ARGUMENTS", "[", "]", "0", "1", "\\", "'", "\"", " ", "é", "a", "{", "}", "---", ": ", "#", "/", "-2"];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..16).prop_map(|pieces| pieces.concat())
}

#[test]
fn indexes_positions_from_zero_and_appends_unused_arguments() {
    assert_eq!(fill_arguments("$1 $0 $2 $to", &["from", "to"], "a 'b $0'"), "b $0 a $2 b $0");
    assert_eq!(fill_arguments(r"Costs \$1 or $1.50", &[], "a b"), "Costs $1 or $1.50\n\nARGUMENTS: a b");
}

#[test]
fn parses_slash_commands_and_rejects_paths() {
    assert_eq!(
        SlashCommand::parse(" /Code-Review,\n it"),
        Some(SlashCommand { name: "code-review".into(), arguments: "it" })
    );
    assert_eq!([SlashCommand::parse("/etc/hosts is odd"), SlashCommand::parse("/ no")], [None, None]);
}

#[test]
fn preserves_paths_and_converts_bare_settings_to_variables() {
    let settings = ["export MODE=\"a=b\"", "", "API_TOKEN"].map(String::from);
    let parse_input =
        parse_connection_input("My files", r#""C:\Program Files\node.exe" D:\serve.js"#, &settings).unwrap();
    assert_eq!(
        (parse_input.name.as_str(), parse_input.command.as_deref()),
        ("my-files", Some(r"C:\Program Files\node.exe"))
    );
    assert_eq!(parse_input.args, [r"D:\serve.js"]);
    assert_eq!(Vec::from_iter(parse_input.env.values()), ["${API_TOKEN}", "a=b"]);
    let filled = expand_variables(&parse_input, |variable| format!("${{{}_AGAIN}}", variable.name));
    assert_eq!(filled.env["API_TOKEN"], "${API_TOKEN_AGAIN}");
    assert!(parse_connection_input("empty", " ", &[]).is_err());
}

#[test]
fn verifies_finding_only_with_quotes_from_two_documents() {
    let skills = vec![
        make_stacked_skill("one", "Keep the door\nshut.\n\nOil the hinge."),
        StackedSkill { enabled: false, ..make_stacked_skill("muted", "Remove the door.") },
    ];
    let stack = Stack { persona: "Leave the door open.".into(), skills, ..Stack::default() };
    let is_verified = |skill: &str, text: &str| {
        let quotes = [("one", "Keep the door shut."), (skill, text)]
            .map(|(skill, text)| Quote { skill: skill.into(), text: text.into() });
        ModelFinding { subject: "Door".into(), quotes }.verify_quotes(&stack).is_some()
    };
    assert!(is_verified("persona", "the door open"));
    for (skill, text) in [
        ("persona", "Leave it open."),
        ("persona", "the"),
        ("one", "Oil the hinge."),
        ("muted", "Remove the door."),
        ("other", "the door open"),
    ] {
        assert!(!is_verified(skill, text), "{skill}: {text}");
    }
}

#[test]
fn extracts_findings_from_prose_and_skips_malformed_ones() {
    let claim = r#"{"subject": "x", "quotes": [{"skill": "a", "text": "{"}, {"skill": "b", "text": "}"}]}"#;
    let response = format!("I think {{so}}.\n```json\n{{\"contradictions\": [7, {claim}]}}\n``` Done {{");
    assert_eq!(parse_model_findings(&response).map(|claims| claims.len()), Some(1));
    assert_eq!(parse_model_findings("None that I can see."), None);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::default() })]

    #[test]
    fn substitutes_arguments_verbatim(body in generate_edge_case_text(), arguments in generate_edge_case_text()) {
        let filled = fill_arguments(&format!("{body} <$ARGUMENTS>"), &["a"], &arguments);
        let expected = format!(" <{arguments}>");
        prop_assert!(filled.ends_with(&expected));
    }

    #[test]
    fn generates_unique_ascii_server_names(names in prop::collection::vec(generate_edge_case_text(), 0..12)) {
        let connections: Vec<_> = names.into_iter().map(|name| Connection { name, ..Connection::default() }).collect();
        let names = make_server_names(&connections);
        prop_assert_eq!(HashSet::<&String>::from_iter(&names).len(), connections.len());
        prop_assert!(names.concat().bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')));
    }

    #[test]
    fn round_trips_description_through_plugin_skill_file(description in generate_edge_case_text()) {
        let original = make_stacked_skill("local", &format!("---\nname: other\ndescription: {:?}\n---\nBody.", format!("a{description}z")));
        let file = render_plugin_skill_file(&original);
        prop_assert_eq!(file.matches("---").count(), 2);
        let copy = Skill::parse("folder", file.as_bytes(), None);
        prop_assert_eq!((copy.name.as_str(), &copy.description, copy.get_body()), ("local", &original.skill.description, "Body."));
    }
}

#[test]
fn fills_positions_in_code_only_if_arguments_are_declared() {
    let body = "Fix $0.\n\n```sql\nVALUES ($1, $2)\n```\n\nUse `$1`. Status: !`git show $0`";
    let invoke_skill = |fields: &str| {
        format_skill_message(&make_stacked_skill("db", &format!("---\ndescription: d\n{fields}---\n{body}")), "a b c")
    };
    assert!(invoke_skill("").ends_with(&body.replace("$0", "a")));
    assert!(invoke_skill("argument-hint: table\n").contains("VALUES (b, c)"));
}

#[test]
fn fills_only_argument_string_when_loading_skill() {
    let load_skill = |body: &str| {
        format_loaded_skill(&make_stacked_skill("db", &format!("---\narguments: [to]\n---\n{body}")), "a b")
    };
    let literal = r"$0 $1 \$1 $to $ARGUMENTS[0] \$ARGUMENTS";
    assert!(load_skill(literal).ends_with(&format!("{literal}\n\nARGUMENTS: a b")));
    assert!(load_skill("Do $ARGUMENTS for $1").ends_with("Do a b for $1"));
}
