//! Providers that use the OpenAI chat completions protocol.

use serde_json::{Value, json};

use super::RunFixture;
use crate::support::agents::collect_strings;
use crate::support::{assert_in_order, pluck_field, run_err, run_ok};

const KEY: &str = "openai-key-1234";

#[test]
fn sends_the_persona_stack_and_history() {
    let fixture = RunFixture::with_api("openai");
    fixture.attach_skill("one", "--always", "", &format!("BODY-one {}", "filler ".repeat(30_000)));
    fixture.attach_skill("two", "--always", "", "BODY-two");
    fixture.agents.set_mock_responses(json!([{"text": "First answer.", "any": true}]));
    assert_eq!(run_ok(fixture.build_run("First question.", &[]).env("OPENAI_API_KEY", KEY)), "First answer.\n");
    let request = fixture.agents.take_requests().remove(0);
    assert_eq!((&request["path"], &request["key"]), (&json!("/v1/chat/completions"), &json!(format!("Bearer {KEY}"))));
    assert_in_order(
        &collect_strings(&request["body"]["messages"][0]),
        &["system", "You are the PERSONA.", "BODY-one", "BODY-two"],
    );

    fixture.run_ok(&["move", "A", "two", "1"]);
    fixture.run_turn("/skills", &["--continue"]);
    let turn = fixture.run_turn("Second question.", &["--continue"]);
    let messages = &fixture.take_request()["messages"];
    assert_in_order(&collect_strings(&messages[0]), &["BODY-two", "BODY-one"]);
    assert_eq!(pluck_field(messages, "content")[1..], ["First question.", "First answer.", "Second question."]);
    assert_eq!(turn["usage"], json!({"input_tokens": 100, "output_tokens": 10, "cost": null}));
}

#[test]
fn loads_skills_and_confines_file_reads_to_their_directories() {
    let fixture = RunFixture::with_api("compatible");
    fixture.write_file("src/guide/notes/more.md", "SUPPORTING-TEXT");
    fixture.attach_skill("guide", "--on-demand", "", "GUIDE-BODY for $1");
    fixture.attach_skill("manual", "--on-demand", "disable-model-invocation: true\n", "MANUAL-BODY");
    let private_file = fixture.write_file("private.txt", "PRIVATE-TEXT");
    fixture.run_turn("Hello", &[]);
    assert!(!collect_strings(&fixture.take_request()).contains("-BODY"));
    assert_eq!(fixture.run_turn("/guide a 'b c' with /manual.", &[])["invoked"], json!(["guide", "manual"]));
    assert_in_order(&collect_strings(&fixture.take_request()), &["GUIDE-BODY for b c", "MANUAL-BODY"]);

    let build_load_call = |skill: &str| json!({"tool": "load_skill", "input": {"skill": skill, "arguments": "x y"}});
    let build_read_call = |path: Value| json!({"tool": "read_skill_file", "input": {"skill": "guide", "path": path}});
    let outside = [build_read_call("../../../../private.txt".into()), build_read_call(json!(private_file))];
    fixture.agents.set_mock_responses(json!([
        build_load_call("manual"),
        build_load_call("guide"),
        build_read_call("./notes/more.md".into()),
        outside[0],
        outside[1]
    ]));
    assert_eq!(fixture.run_turn("Go", &[])["invoked"], json!(["guide"]));
    fixture.run_turn("And then?", &["--continue"]);
    let sent = collect_strings(&fixture.take_request());
    assert_in_order(
        &sent,
        &["GUIDE-BODY for y", "SUPPORTING-TEXT", "no supporting file", "no supporting file", "And then?"],
    );
    assert!(!sent.contains("PRIVATE-TEXT") && !sent.contains("MANUAL-BODY"));
}

#[test]
fn redacts_skill_files_sent_to_the_model() {
    let fixture = RunFixture::with_api("compatible");
    fixture.write_file("src/guide/.env", "PASSWORD=hush5678");
    fixture.write_file("src/guide/notes.md", "The key is hush1234.");
    fixture.attach_skill("guide", "--always", "mcpConfig: {command: serve, env: {API_KEY: hush1234}}\n", "Body.");
    let build_read_call = |path: &str| json!({"tool": "read_skill_file", "input": {"skill": "guide", "path": path}});
    fixture.agents.set_mock_responses(json!([build_read_call(".env"), build_read_call("notes.md")]));
    fixture.run_turn("Go", &[]);
    let sent = collect_strings(&fixture.take_request());
    assert_in_order(&sent, &[".env is private", "The key is ${API_KEY}."]);
    assert!(!sent.contains("hush"), "{sent}");
}

#[test]
fn omits_tools_and_reports_unused_connections_for_perplexity() {
    let fixture = RunFixture::with_api("perplexity");
    fixture.attach_skill("guide", "--on-demand", "mcpConfig: {command: echo-server}\n", "GUIDE-BODY");
    assert!(collect_strings(&fixture.run_turn("/guide", &[])["entries"]).contains("apply only to Claude Code"));
    let request = fixture.take_request();
    assert!(
        request["tools"].is_null() && request["model"] == "sonar" && collect_strings(&request).contains("GUIDE-BODY")
    );
}

#[test]
fn sends_a_key_only_to_its_origin() {
    let fixture = RunFixture::with_api("compatible");
    let is_key_sent = |variable: &str| {
        run_ok(fixture.build_run("Hello", &[]).env(variable, KEY));
        fixture.agents.take_requests()[0]["key"].is_string()
    };
    let port = fixture.agents.url.rsplit(':').next().unwrap();
    assert!(!is_key_sent("OPENAI_API_KEY") && is_key_sent(&format!("KITBAG_KEY_HTTP_127_0_0_1_{port}")));

    // This address reaches the mock API but is not classified as loopback. The namespace has no other host.
    fixture.edit_assistant(&["--provider", "openai", "--base-url", &format!("http://[::ffff:127.0.0.1]:{port}/v1")]);
    assert!(run_err(fixture.build_run("Hello", &[]).env("OPENAI_API_KEY", KEY)).contains("Kitbag is offline"));
    run_ok(fixture.build_run("Hello", &[]).env("OPENAI_API_KEY", KEY).env_remove("KITBAG_OFFLINE"));
    assert!(fixture.agents.take_requests()[0]["key"].is_null());
    assert!(
        fixture.run_err(&["assistant", "edit", "A", "--base-url", "https://me:word@model.invalid"]).contains("secret")
    );
}

#[test]
fn redacts_a_key_that_the_model_repeats() {
    let fixture = RunFixture::with_api("openai");
    fixture.agents.set_mock_responses(json!([{"text": format!("It is {KEY}."), "any": true}]));
    let answer = run_ok(fixture.build_run(&format!("Is it {KEY}?"), &[]).env("OPENAI_API_KEY", KEY));
    assert_eq!(answer, "It is ${OPENAI_API_KEY}.\n");
    assert!(!fixture.has_stored_text(KEY) && fixture.has_stored_text("It is ${OPENAI_API_KEY}."));
}

#[test]
fn includes_a_hint_in_each_provider_error() {
    let fixture = RunFixture::with_api("openai");
    let steps = [
        (json!({"status": 401, "any": true}), ["401", "OPENAI_API_KEY"]),
        (json!({"status": 429, "any": true}), ["429", "Wait a minute"]),
        (json!({"text": "Half an", "unfinished": "cut", "any": true}), ["cut off", "send the message again"]),
    ];
    for (step, expected) in steps {
        fixture.agents.set_mock_responses(json!([step]));
        assert_in_order(&run_err(&mut fixture.build_run("Hello", &[])), &expected);
    }
    fixture.run_turn("Go on", &["--continue"]);
    assert_eq!(pluck_field(&fixture.take_request()["messages"], "content")[1..], ["Hello", "Half an", "Go on"]);
    fixture.edit_assistant(&["--base-url", "http://127.0.0.1:9/v1"]);
    assert!(run_err(&mut fixture.build_run("Hello", &[])).contains("that the server is running"));
}

#[test]
fn escapes_control_characters_in_an_answer() {
    let fixture = RunFixture::with_api("compatible");
    fixture.agents.set_mock_responses(json!([{"text": "red \u{1b}[31m", "any": true}]));
    assert_eq!(run_ok(&mut fixture.build_run("Hello", &[])), "red \\u{1b}[31m\n");
}

#[test]
fn removes_the_chat_lock_file() {
    let fixture = RunFixture::with_api("compatible");
    fixture.run_turn("Hello", &[]);
    let signals = std::fs::read_dir(fixture.home.join(".kitbag/signals")).unwrap().flatten();
    let names: Vec<_> = signals.map(|entry| entry.file_name().into_string().unwrap()).collect();
    assert!(names.iter().all(|name| !name.starts_with("chat-")), "{names:?}");
}
