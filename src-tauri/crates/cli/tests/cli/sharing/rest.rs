use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::secrets::create_secrets_sandbox;
use super::{create_author, extract_examples};
use crate::support::{Sandbox, pluck_field};

pub struct RestClient {
    server: Child,
    authority: String,
    token: String,
}

impl RestClient {
    pub fn start_server(sandbox: &Sandbox) -> Self {
        let mut server =
            sandbox.build_command(&["serve", "--port", "0", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let ready: Value = serde_json::from_str(&line).unwrap();
        let authority = ready["url"].as_str().unwrap().strip_prefix("http://").unwrap().to_owned();
        assert!(authority.starts_with("127.0.0.1:"));
        Self { server, authority, token: ready["token"].as_str().unwrap().to_owned() }
    }

    fn build_headers(&self) -> String {
        format!("Host: {}\r\nAuthorization: Bearer {}\r\n", self.authority, self.token)
    }

    fn send_request(&self, route: &str, headers: &str, body: &str) -> (u16, Value) {
        let mut stream = TcpStream::connect(&self.authority).unwrap();
        let head = format!("{route} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {}", body.len());
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        let status: u16 = response[9..12].parse().unwrap();
        let body: Value = serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap();
        assert_eq!((body["success"].as_bool(), body["error"].is_string()), (Some(status < 300), status >= 300));
        (status, body)
    }

    /// Sends `body` to `route`, asserts that the response has `status`, and returns its JSON body.
    #[track_caller]
    pub fn assert_response(&self, status: u16, route: &str, body: &Value) -> Value {
        let response = self.send_request(
            route,
            &self.build_headers(),
            &if body.is_null() { String::new() } else { body.to_string() },
        );
        assert_eq!(response.0, status, "{route}: {}", response.1);
        response.1
    }

    #[track_caller]
    fn get_json(&self, path: &str) -> Value {
        self.assert_response(200, &format!("GET /api/{path}"), &Value::Null)
    }
}

impl Drop for RestClient {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

#[test]
fn runs_the_documented_rest_examples() {
    let sandbox = Sandbox::new();
    let api = RestClient::start_server(&sandbox);
    let mut shell = Command::new("sh");
    shell.args(["-c", &extract_examples("rest-api.md")]).env_clear().current_dir(&sandbox.root);
    shell.envs(sandbox.build_command(&[]).get_envs().filter_map(|(name, value)| Some((name, value?))));
    let output = shell.env("URL", format!("http://{}", api.authority)).env("TOKEN", &api.token).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(sandbox.run_and_pluck(&["list"], "name"), ["code-review"]);
    assert_eq!(sandbox.run_and_pluck(&["trash"], "name"), ["tone"]);
    assert_eq!(api.get_json("skills/code-review")["data"]["used_by"], json!(["Web"]));
}

#[test]
fn requires_a_local_origin_and_the_token() {
    let sandbox = Sandbox::new();
    let api = RestClient::start_server(&sandbox);
    let valid_headers = api.build_headers();
    for (status, headers) in [
        (401, format!("Host: {}\r\n", api.authority)),
        (401, valid_headers.replace(&api.token, &api.token[1..])),
        (403, valid_headers.replace("127.0.0.1", "elsewhere.test")),
        (403, format!("{valid_headers}Origin: http://elsewhere.test\r\n")),
        (403, format!("{valid_headers}Origin: null\r\n")),
        (200, format!("{valid_headers}Origin: http://{}\r\n", api.authority).replace("127.0.0.1", "localhost")),
    ] {
        assert_eq!(api.send_request("GET /api/skills", &headers, "").0, status, "{headers}");
    }
    assert_eq!(api.send_request("POST /api/skills/install", &valid_headers, &" ".repeat((4 << 20) + 1)).0, 413);
    assert_eq!(api.send_request("POST /api/skills/install", &valid_headers, "{").0, 400);
    for (status, route) in [(404, "GET /api/none"), (405, "PUT /api/skills"), (400, "GET /api/skills?limit=x")] {
        api.assert_response(status, route, &Value::Null);
    }
}

#[test]
fn installs_by_name_or_id_after_approval() {
    let sandbox = Sandbox::new();
    let api = RestClient::start_server(&sandbox);
    let install_skill = |status, body: Value| api.assert_response(status, "POST /api/skills/install", &body);
    sandbox.write_skill("team/tdd", "allowed-tools: Bash\n", "Test first.");
    sandbox.run_ok(&["source", "add", "./team"]);

    let page = api.get_json("skills/catalog?limit=2&offset=1");
    assert!(page["data"].as_array().unwrap().len() == 2 && page["meta"]["total"].as_u64() > Some(10));
    assert!(page["data"][0].get("body").is_none());
    assert_eq!(install_skill(409, json!({"name": "tdd", "source": "marketplace"}))["meta"]["code"], "ambiguous");
    install_skill(404, json!({"name": "./team/tdd", "source": "marketplace"}));
    install_skill(400, json!({"name": "tdd", "source": "git"}));

    let review = install_skill(403, json!({"id": "team:tdd"}))["data"].take();
    assert_eq!(review["review"][0]["text"], "Bash");
    install_skill(403, json!({"id": "team:tdd", "approve": "another hash"}));
    assert_eq!(api.get_json("skills")["data"], json!([]));
    install_skill(201, json!({"id": "team:tdd", "approve": review["hash"]}));
    install_skill(200, json!({"name": "team:tdd"}));
    install_skill(409, json!({"name": "kitbag:tdd"}));
    assert_eq!(api.get_json("skills/team%3Atdd")["data"]["id"], "tdd");

    api.assert_response(200, "DELETE /api/skills/tdd/uninstall", &Value::Null);
    api.assert_response(404, "GET /api/skills/tdd", &Value::Null);
    api.assert_response(404, "DELETE /api/skills/tdd", &Value::Null);
    assert_eq!(sandbox.run_and_pluck(&["trash"], "name"), ["tdd"]);
}

#[test]
fn creates_a_custom_skill_under_an_unused_name() {
    let sandbox = Sandbox::new();
    let api = RestClient::start_server(&sandbox);
    let create_skill = |status, name: &str, content: &str| {
        let body = json!({"name": name, "description": "Tone: #1", "category": "Ours", "content": content});
        api.assert_response(status, "POST /api/skills/install/custom", &body)
    };
    create_skill(201, "tone", "---\nname: tone\n---\nBe brief.");
    create_skill(409, "tone", "Be long.");
    create_skill(400, "../tone", "Be long.");
    create_skill(400, "other", "---\nallowed-tools: Bash\n---\nRun.");
    let skill = api.get_json("skills/tone")["data"].take();
    assert_eq!([&skill["description"], &skill["category"], &skill["body"]], ["Tone: #1", "Ours", "\nBe brief.\n"]);
}

#[test]
fn edits_attachment_fields_independently() {
    let sandbox = create_author();
    let api = RestClient::start_server(&sandbox);
    let id = api.get_json("agents")["data"][0]["id"].take();
    let skills = format!("/api/agents/{}/skills", id.as_str().unwrap());
    assert_eq!(api.get_json("agents/Web/skills/conflicts")["data"][0]["decision"], json!({"follow": "house"}));

    api.assert_response(200, &format!("POST {skills}/house"), &json!({"priority": 7}));
    let house = api.assert_response(200, &format!("POST {skills}/house"), &json!({"enabled": false}))["data"]["stack"]
        [1]
    .take();
    assert_eq!((&house["name"], &house["priority"], &house["enabled"]), (&json!("house"), &json!(7), &json!(false)));
    api.assert_response(400, &format!("POST {skills}/house"), &json!({"priority": "high"}));
    api.assert_response(200, &format!("DELETE {skills}/legacy"), &Value::Null);
    api.assert_response(404, &format!("DELETE {skills}/legacy"), &Value::Null);
    api.assert_response(404, "POST /api/agents/Nobody/skills/house", &Value::Null);
    assert_eq!(sandbox.run_json(&["prompt", "Web"])["append"], "");
    api.assert_response(200, &format!("POST {skills}/legacy"), &Value::Null);
    assert!(sandbox.run_ok(&["prompt", "Web"]).contains("## Skill: legacy"));
}

#[test]
fn redacts_every_response() {
    let sandbox = create_secrets_sandbox();
    let api = RestClient::start_server(&sandbox);
    let install_skill = json!({"name": "other", "gitUrl": sandbox.root.join("src/other")});
    let responses = [
        api.get_json("skills/vault"),
        api.get_json("agents"),
        api.assert_response(403, "POST /api/skills/install/git", &install_skill),
        api.get_json("agents/Web/skills/conflicts"),
        api.get_json("skills"),
        api.get_json("skills/catalog?query=vault"),
        api.assert_response(200, "POST /api/agents/Web/skills/vault", &json!({"priority": 5})),
    ];
    for response in responses.iter().map(Value::to_string) {
        assert!(!response.contains("hush"), "{response}");
    }
    assert!(responses[0]["data"]["body"].as_str().unwrap().contains("Log in with ${API_KEY}."), "{}", responses[0]);
    assert!(responses[2].to_string().contains("API_KEY=${API_KEY}"), "{}", responses[2]);
}

#[test]
fn requires_approval_for_a_custom_skill_with_a_capability() {
    let sandbox = Sandbox::new();
    let api = RestClient::start_server(&sandbox);
    let create_skill = |status, content: &str, approve: Value| {
        let body = json!({"name": "shell", "description": "Use when testing.", "content": content, "approve": approve});
        api.assert_response(status, "POST /api/skills/install/custom", &body)
    };
    let rejection = create_skill(403, "!`date`", Value::Null);
    assert_eq!(rejection["meta"]["code"], "needs_approval");
    assert_eq!(pluck_field(&rejection["data"]["review"], "text"), ["!`date`"]);
    create_skill(403, "Read @../.env", json!(false));
    create_skill(403, "!`uname`", rejection["data"]["hash"].clone());
    assert!(!sandbox.locate_skill("shell").exists());
    create_skill(201, "!`date`", rejection["data"]["hash"].clone());
}

#[test]
fn redacts_error_responses_and_reviews() {
    let sandbox = Sandbox::new();
    let api = RestClient::start_server(&sandbox);
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let skill = json!({"name": "shell", "description": "Use when testing.", "content": format!("!`login {token}`")});
    for response in [
        api.assert_response(403, "POST /api/skills/install/custom", &skill),
        api.assert_response(404, &format!("GET /api/skills/{token}"), &Value::Null),
    ] {
        assert!(!response.to_string().contains(&token) && response.to_string().contains("${"), "{response}");
    }
}
