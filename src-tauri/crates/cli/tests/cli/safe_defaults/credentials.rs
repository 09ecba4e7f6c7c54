use crate::sources::repository::Repository;
use crate::sources::server::{MockResponse, MockServer, serve_git_request};
use crate::support::{Sandbox, assert_contains};

const TOKEN: &str = "made-up-token";

/// Serves the repository `kit` to requests whose Basic credentials equal `expected_base64`.
fn start_private_server(sandbox: &Sandbox, expected_base64: &'static str) -> MockServer {
    sandbox.write_skill("kit/knots", "", "Tie it.");
    Repository::new(sandbox, "kit");
    let root = sandbox.root.clone();
    MockServer::start_server(move |request| match request.headers.get("authorization") {
        Some(header) if header.strip_prefix("Basic ") == Some(expected_base64) => serve_git_request(&root, request),
        _ => MockResponse::Complete(401, "WWW-Authenticate: Basic realm=\"kit\"\r\n".to_owned(), Vec::new()),
    })
}

fn format_url(server: &MockServer, user_info: &str) -> String {
    server.url.replace("://", &format!("://{user_info}@")) + "/kit.git"
}

#[test]
fn excludes_a_token_from_git_arguments_and_credential_stores() {
    let cases = [
        (format!("me:{TOKEN}%40+"), "bWU6bWFkZS11cC10b2tlbkAr"),
        (TOKEN.to_owned(), "bWFkZS11cC10b2tlbjo="),
        (format!(":{TOKEN}"), "Z2l0Om1hZGUtdXAtdG9rZW4="),
    ];
    for (user_info, expected_base64) in cases {
        let sandbox = Sandbox::new();
        let server = start_private_server(&sandbox, expected_base64);
        sandbox.write_file("home/.gitconfig", "[credential]\nhelper = store\n");
        let mut command = sandbox.build_command(&["add", &format_url(&server, &user_info)]);
        command.env("GIT_TRACE2_EVENT", sandbox.root.join("trace")).env("GIT_TRACE2_REDACT", "0");
        let output = command.output().unwrap();
        assert!(output.status.success(), "{user_info}: {output:?}");

        let trace = sandbox.read_file("trace");
        assert_contains(&trace, "remote-http");
        assert!(!trace.contains(TOKEN), "{user_info}");
        assert!(!sandbox.home.join(".git-credentials").exists());
    }
}

#[test]
fn selects_a_stored_credential_by_user_name() {
    let sandbox = Sandbox::new();
    let server = start_private_server(&sandbox, "bWU6bWFkZS11cC10b2tlbkAr");
    sandbox.write_file("home/.gitconfig", "[credential]\nhelper = store\n");
    let entries = ["other:wrong".to_owned(), format!("me:{TOKEN}%40%2B")];
    let lines = entries.map(|user_info| server.url.replace("://", &format!("://{user_info}@")) + "\n");
    sandbox.write_file("home/.git-credentials", lines.concat());
    sandbox.run_ok(&["add", &format_url(&server, "me")]);
    assert!(sandbox.locate_skill("knots").exists());
}

#[test]
fn sends_no_token_to_another_origin() {
    let sandbox = Sandbox::new();
    let destination = start_private_server(&sandbox, "bWFkZS11cC10b2tlbjo=");
    let origin = MockServer::start_server(|_| MockResponse::with_status(404));
    sandbox.write_file("home/.gitconfig", format!("[url \"{}\"]\ninsteadOf = {}\n", destination.url, origin.url));
    assert_contains(&sandbox.run_err(&["add", &format_url(&origin, TOKEN)]), "refused access");
    assert!(!destination.take_requests().is_empty());
}
