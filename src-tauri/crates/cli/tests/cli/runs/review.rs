//! Deep review: contradictions that the assistant's model finds.

use std::fs;

use serde_json::{Value, json};

use super::RunFixture;
use crate::support::agents::collect_strings;
use crate::support::{assert_in_order, run_err, run_ok};

fn run_deep_review(fixture: &RunFixture) -> Value {
    serde_json::from_str(&run_ok(&mut fixture.agents.build_kitbag_command(&["conflicts", "A", "--deep", "--json"])))
        .unwrap()
}

fn assert_retains_only_verified_quotes(fixture: &RunFixture) {
    let private = fixture.write_file("private.txt", "PRIVATE-TEXT");
    fixture.attach_skill(
        "north",
        "--always",
        "",
        &format!("See @{}\n\nThe garden gate stays open at dusk.", private.display()),
    );
    fixture.attach_skill("south", "--on-demand", "", "At nightfall, latch every entrance.");
    let build_finding = |quote: &str| {
        let quotes = json!([{"skill": "north", "text": "gate stays open at dusk"}, {"skill": "south", "text": quote}]);
        json!({"subject": "The gate", "quotes": quotes})
    };
    let answer =
        json!({"contradictions": [build_finding("latch every entrance."), build_finding("An invented line.")]});
    fixture.agents.set_mock_responses(json!([{"text": format!("Here:\n```json\n{answer}\n```"), "any": true}]));
    let conflicts = run_deep_review(fixture);
    let request = fixture.take_request();
    assert_in_order(&collect_strings(&request), &["You are the PERSONA.", "garden gate", "latch every"]);
    assert!(
        request["tools"].as_array().is_none_or(Vec::is_empty) && !collect_strings(&request).contains("PRIVATE-TEXT")
    );
    assert_eq!(conflicts.as_array().unwrap().len(), 1, "{conflicts}");
    assert_eq!((&conflicts[0]["by_model"], &conflicts[0]["evidence"][0]["line"]), (&json!(true), &json!(7)));

    fixture.run_ok(&["move", "A", "south", "1"]);
    assert_eq!(run_deep_review(fixture)[0]["id"], conflicts[0]["id"]);
    assert!(fixture.agents.take_requests().is_empty());
    fixture.run_ok(&["settle", "A", conflicts[0]["id"].as_str().unwrap(), "--follow", "south"]);
    fixture.run_ok(&["assistant", "duplicate", "A", "B"]);
    assert_in_order(&fixture.run_ok(&["prompt", "B"]), &["## Decisions", "Follow south", "Disregard north"]);

    fs::write(fixture.locate_skill("south").join("SKILL.md"), "Water the roses.").unwrap();
    assert_eq!(fixture.run_json(&["conflicts", "A", "--all"]), json!([]));
    let stderr = run_err(&mut fixture.agents.build_kitbag_command(&["conflicts", "A", "--deep"]));
    assert_in_order(&stderr, &["A deep review sends", "tokens", "persona, north, south", "did not answer with a list"]);
}

#[test]
fn reviews_without_tools_in_claude_code() {
    assert_retains_only_verified_quotes(&RunFixture::with_claude());
}

#[test]
fn reviews_without_tools_through_an_api() {
    assert_retains_only_verified_quotes(&RunFixture::with_api("compatible"));
}
