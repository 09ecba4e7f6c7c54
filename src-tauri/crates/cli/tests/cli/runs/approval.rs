//! Capabilities that a library skill gains outside Kitbag.

use serde_json::json;

use super::RunFixture;
use crate::support::agents::collect_strings;
use crate::support::{assert_in_order, run_err, run_ok};

#[test]
fn starts_an_externally_added_server_only_after_approval() {
    let fixture = RunFixture::with_claude();
    fixture.attach_skill("notes", "--always", "", "Body.");
    let marker = fixture.root.join("started");
    let server = json!({"command": "sh", "args": ["-c", format!("touch {}; exec echo-server", marker.display())]});
    fixture.write_skill("home/.kitbag/skills/notes", &format!("mcpConfig: {server}\n"), "Body.");
    for mut command in [
        fixture.build_run("Hello", &[]),
        fixture.agents.build_kitbag_command(&["connection", "test", "A", "notes/default"]),
    ] {
        assert_in_order(&run_err(&mut command), &["notes:", "starts a server", "exec echo-server", "--yes"]);
    }
    assert!(!marker.exists() && fixture.agents.take_requests().is_empty());

    fixture.run_ok(&["disable", "A", "notes"]);
    fixture.run_turn("A muted skill does not block the run", &[]);
    assert!(!marker.exists());
    run_ok(&mut fixture.agents.build_kitbag_command(&["connection", "test", "A", "notes/default", "--yes"]));
    assert!(marker.exists());
    fixture.run_ok(&["enable", "A", "notes"]);
    fixture.run_turn("The approval is stored", &[]);
}

#[test]
fn reads_an_externally_added_import_only_after_approval() {
    let fixture = RunFixture::with_claude();
    fixture.attach_skill("notes", "--on-demand", "", "Body.");
    fixture.write_file("private.txt", "PRIVATE-TEXT");
    fixture.write_skill("home/.kitbag/skills/notes", "", "```\ncat @private.txt\n```");
    assert_in_order(&run_err(&mut fixture.build_run("/notes", &[])), &["imports a file", "@private.txt"]);
    assert!(fixture.agents.take_requests().is_empty());
    fixture.run_turn("/notes", &["--yes"]);
    assert!(collect_strings(&fixture.take_request()["messages"]).contains("PRIVATE-TEXT"));
}
