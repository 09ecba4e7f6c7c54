use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::secrets::create_secrets_sandbox;
use crate::support::{Sandbox, pluck_field};

struct McpClient {
    server: Child,
    replies: BufReader<ChildStdout>,
}

impl McpClient {
    fn start_server(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        let mut server = sandbox.build_command(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut client = Self { replies: BufReader::new(server.stdout.take().unwrap()), server };
        let identity = json!({"name": "test", "version": "1"});
        client.send_request(
            "initialize",
            &json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": identity}),
        );
        client.send_message(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn send_message(&mut self, message: &Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn send_request(&mut self, method: &str, params: &Value) -> Value {
        self.send_message(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    fn call_tool(&mut self, tool: &str, arguments: &Value) -> Result<String, String> {
        let result = self.send_request("tools/call", &json!({"name": tool, "arguments": arguments}));
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }

    fn find_skills(&mut self, task: &str) -> String {
        self.call_tool("find_skills", &json!({"task": task})).unwrap()
    }
}

impl Drop for McpClient {
    fn drop(&mut self) {
        // `wait` closes the server's stdin, which must make it exit.
        let _ = self.server.wait();
    }
}

#[test]
fn exposes_only_installed_skills() {
    let sandbox = Sandbox::new();
    let mut client = McpClient::start_server(&sandbox, &["mcp"]);
    assert_eq!(
        pluck_field(&client.send_request("tools/list", &json!({}))["tools"], "name"),
        ["find_skills", "load_skill", "read_skill_file"]
    );
    assert!(client.find_skills("code review").starts_with("No skill fits"));
    assert!(client.call_tool("load_skill", &json!({"name": "code-review"})).is_err());

    sandbox.write_file("src/sourdough/notes/flour.md", "Use rye.");
    sandbox.write_file("src/sourdough/.env", "KEY=hush");
    sandbox.install_skill("sourdough", "", "Bake $ARGUMENTS.");
    assert_eq!(client.find_skills("make sourdough"), "- sourdough: About sourdough.\n");
    let loaded = client.call_tool("load_skill", &json!({"name": "sourdough", "arguments": "two loaves"})).unwrap();
    assert!(loaded.contains("Bake two loaves.") && loaded.contains("- notes/flour.md"), "{loaded}");
    let mut read_path = |path: &str| client.call_tool("read_skill_file", &json!({"name": "sourdough", "path": path}));
    assert_eq!(read_path("notes/flour.md").as_deref(), Ok("Use rye."));
    let outside = sandbox.write_file("outside.md", "Not in the skill.");
    for path in ["../../../../outside.md", outside.to_str().unwrap(), ".env"] {
        assert!(read_path(path).is_err(), "{path}");
    }
    assert!(client.call_tool("load_skill", &json!({})).unwrap_err().contains("missing field `name`"));
    assert_eq!(sandbox.run_and_pluck(&["list"], "name"), ["sourdough"]);
}

#[cfg(unix)]
#[test]
fn refuses_a_symlink_to_a_secret_file() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("a", "", "Work.");
    sandbox.write_file(sandbox.locate_skill("a").join(".env"), "LOGIN=hush");
    std::os::unix::fs::symlink(".env", sandbox.locate_skill("a").join("settings.txt")).unwrap();
    let arguments = json!({"name": "a", "path": "settings.txt"});
    let error = McpClient::start_server(&sandbox, &["mcp"]).call_tool("read_skill_file", &arguments).unwrap_err();
    assert!(error.contains("settings.txt is private"), "{error}");
}

#[test]
fn filters_skills_by_assistant_and_model() {
    let sandbox = Sandbox::new();
    for (name, fields) in
        [("plain", ""), ("deep", "model-scope: opus\n"), ("manual", "disable-model-invocation: true\n")]
    {
        sandbox.install_skill(name, fields, "Work.");
    }
    sandbox.run_ok(&["assistant", "create", "Web", "--model", "opus"]);
    sandbox.run_ok(&["attach", "Web", "deep", "manual"]);
    assert_eq!(
        McpClient::start_server(&sandbox, &["mcp", "--model", "haiku"]).find_skills(""),
        "- plain: About plain.\n"
    );

    let mut client = McpClient::start_server(&sandbox, &["mcp", "--assistant", "Web"]);
    assert_eq!(client.find_skills(""), "- deep: About deep.\n");
    assert!(client.call_tool("read_skill_file", &json!({"name": "plain", "path": "SKILL.md"})).is_err());
    sandbox.run_ok(&["disable", "Web", "deep"]);
    assert!(client.call_tool("load_skill", &json!({"name": "deep"})).is_err());
    assert!(sandbox.run_err(&["mcp", "--assistant", "Nobody"]).contains("no assistant named Nobody"));
}

#[test]
fn redacts_every_tool_result() {
    let sandbox = create_secrets_sandbox();
    let mut client = McpClient::start_server(&sandbox, &["mcp"]);
    let loaded = client.call_tool("load_skill", &json!({"name": "vault"})).unwrap();
    let mut read_path = |path: &str| client.call_tool("read_skill_file", &json!({"name": "vault", "path": path}));
    for text in [loaded, read_path("SKILL.md").unwrap(), read_path("notes.md").unwrap()] {
        assert!(!text.contains("hush") && text.contains("${"), "{text}");
    }
    assert!(read_path(".env").unwrap_err().contains("private"));
}

#[test]
fn preserves_positional_parameters_in_load_skill() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("sql", "argument-hint: task\n", "It costs $1.\n```sql\nVALUES ($1, $2)\n```");
    let input = json!({"name": "sql", "arguments": "review the page"});
    let loaded = McpClient::start_server(&sandbox, &["mcp"]).call_tool("load_skill", &input).unwrap();
    assert!(loaded.contains("costs $1.\n```sql\nVALUES ($1, $2)") && loaded.contains("ARGUMENTS: review the page"));
}

#[test]
fn answers_pipelined_calls_and_rejects_an_oversized_one() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("notes", "", "Body.");
    let mut client = McpClient::start_server(&sandbox, &["mcp"]);
    let build_call = |id: usize, task: &str| {
        let params = json!({"name": "find_skills", "arguments": {"task": task}});
        json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params})
    };
    client.send_message(&build_call(100, &"x".repeat(4 << 20)));
    (0..100).for_each(|id| client.send_message(&build_call(id, "notes")));
    let replies = (&mut client.replies).lines().take(101).map(|line| serde_json::from_str::<Value>(&line.unwrap()));
    let (errors, results): (Vec<_>, Vec<_>) = replies.map(Result::unwrap).partition(|reply| reply["error"].is_object());
    assert_eq!((errors.len(), results.len()), (1, 100), "{errors:?}");
    assert!(results.iter().all(|reply| reply["result"]["content"][0]["text"] == "- notes: About notes.\n"));
}
