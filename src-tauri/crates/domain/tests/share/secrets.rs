use kitbag_domain::connection::Connection;
use kitbag_domain::redaction::{Redactor, is_secret_file};
use kitbag_domain::skill_directory::{SkillDirectory, SkillFile};
use serde_json::{Value, json};

fn redact_config(config: &Value) -> Connection {
    let safe = Connection::parse_mcp_config(config).remove(0).unwrap().to_redacted();
    assert_eq!(safe.to_redacted(), safe, "masking twice changes nothing");
    safe
}

#[test]
fn redacts_secrets_in_arguments() {
    for (typed, expected) in [
        ("--token hunter --port 80", "--token ${TOKEN} --port 80"),
        ("--api-key=hunter", "--api-key=${API_KEY}"),
        ("run -e DB_PASS=hunter -e MODE=fast", "run -e DB_PASS=${DB_PASS} -e MODE=fast"),
        ("--env=API_TOKEN=hunter", "--env=API_TOKEN=${API_TOKEN}"),
        ("--header 'Authorization: Bearer hunter'", "--header Authorization: Bearer ${AUTHORIZATION}"),
        ("-c 'server --secret hunter'", "-c server --secret ${SECRET}"),
        ("postgres://me:hun@ter@db.test/app", "postgres://me:${DB_TEST_PASSWORD}@db.test/app"),
        ("--url=https://a.test/?q=1&apiKey=hunter", "--url=https://a.test/?q=1&apiKey=${A_TEST_APIKEY}"),
        ("--webhook-url https://a.test/hunter", "--webhook-url ${WEBHOOK_URL}"),
        ("--token-url https://a.test/token", "--token-url https://a.test/token"),
        ("ghp_a1b2c3d4e5f6g7h8i9j0k1l2", "${API_KEY}"),
    ] {
        assert_eq!(redact_config(&json!({"command": "x", "args": typed})).args.join(" "), expected);
    }
}

#[test]
fn preserves_values_that_are_not_secrets() {
    let args =
        "-y @scope/server@1.2 --no-auth . --key-file a.pem --auth false --max-tokens 9 ssh://git@a.test/r --token $T";
    let config = json!({"command": "npx", "args": args, "env": {"API_KEY": "${MINE}", "USE_AUTH": true, "A": "it's"}});
    assert_eq!(redact_config(&config), Connection::parse_mcp_config(&config).remove(0).unwrap());
}

#[test]
fn assigns_distinct_header_variables_per_server() {
    let header = |url| redact_config(&json!({"url": url, "headers": {"Authorization": "Bearer hunter"}})).headers;
    assert_eq!(header("https://one.test/mcp")["Authorization"], "Bearer ${ONE_TEST_AUTHORIZATION}");
    assert_eq!(header("http://127.0.0.1:9/mcp")["Authorization"], "Bearer ${HOST_127_0_0_1_AUTHORIZATION}");
}

#[test]
fn redacts_only_secrets_in_directory() {
    let body = "Connect to postgres as in postgres://user:password@localhost.\r\n";
    let fields =
        "mcpConfig:\r\n  command: /home/me/db\r\n  cwd: .\r\n  env: {PGPASSWORD: postgres, KEY: k3y-v4lue}\r\nname: db";
    let directory = SkillDirectory::new(vec![
        SkillFile::new_regular("SKILL.md", format!("---\r\n{fields}\r\n---\r\n{body}")),
        SkillFile::new_regular("rondoflow.json", r#"{"mcpConfig": {"a": {"url": "https://a.test?token=hunter"}}}"#),
        SkillFile::new_regular("run.sh", "login k3y-v4lue /home/me /home/media /mnt/home/me\n"),
        SkillFile::new_regular(".env", "A=b"),
        SkillFile::new_regular(".env.example", "A="),
    ]);
    let mut redactor = Redactor::with_home_directory("/home/me/");
    let safe = redactor.redact_directory("db", directory.unwrap()).unwrap();
    let text = |path| str::from_utf8(safe.read_file(path).unwrap()).unwrap();
    let config = r#"{"command":"${HOME}/db","cwd":".","env":{"KEY":"${KEY}","PGPASSWORD":"${PGPASSWORD}"}}"#;
    assert_eq!(text("SKILL.md"), format!("---\r\nmcpConfig: {config}\nname: db\r\n---\r\n{body}"));
    assert!(text("rondoflow.json").contains("token=${A_TEST_TOKEN}"));
    assert_eq!(text("run.sh"), "login ${KEY} ${HOME} /home/media /mnt/home/me\n");
    assert!(safe.get(".env").is_none() && safe.get(".env.example").is_some());
    let listed =
        redactor.replacements().iter().map(|entry| format!("{}:{} {}", entry.path, entry.line, entry.variable));
    let expected = "db/SKILL.md:3 HOME, db/SKILL.md:5 PGPASSWORD, db/SKILL.md:5 KEY, db/rondoflow.json:1 A_TEST_TOKEN, \
        db/run.sh:1 KEY, db/run.sh:1 HOME";
    assert_eq!(listed.collect::<Vec<_>>().join(", "), expected);
    assert_eq!(redactor.redact_directory("db", safe.clone()).unwrap(), safe);
}

#[test]
fn assigns_distinct_variables_to_secrets_of_one_server() {
    let safe = redact_config(
        &json!({"command": "x", "args": ["postgres://bob:Hunter2PW@db/x"], "env": {"DB_PASSWORD": "other"}}),
    );
    assert_eq!(safe.env["DB_PASSWORD"], "${DB_PASSWORD}");
    assert_eq!(safe.args, ["postgres://bob:${DB_PASSWORD_2}@db/x"]);
}

#[test]
fn detects_passwords_by_compound_name() {
    for (names, is_masked) in
        [("PGPASS DBPASS dbPwd SSHPASS KEY2", true), ("BYPASS COMPASS PROXY_BYPASS OLDPWD", false)]
    {
        for name in names.split(' ') {
            assert_eq!(
                redact_config(&json!({"command": "x", "env": {name: "hunter"}})).env[name] != "hunter",
                is_masked,
                "{name}"
            );
        }
    }
}

#[test]
fn distinguishes_secret_files_from_samples_and_settings() {
    for path in [".env.local", "a/Prod.ENV", ".envrc", ".netrc", ".pypirc", "credentials.json", "secrets.yaml", "a.p12"]
    {
        assert!(is_secret_file(path, b"a"), "{path}");
    }
    for path in [".env.example", "sample.env", ".env.dist", "credentials.example.json", "secrets.md", "env.py", "a.pem"]
    {
        assert!(!is_secret_file(path, b"a"), "{path}");
    }
    assert!(is_secret_file(".npmrc", b"//a.test/:_authToken=hush"));
    assert!(!is_secret_file(".npmrc", b"@a:registry=https://a.test\n//a.test/:_authToken=${TOKEN}"));
    assert!(is_secret_file("id_rsa", b"-----BEGIN RSA PRIVATE KEY-----\r\na"));
    assert!(is_secret_file("account.json", br#"{"private_key": "-----BEGIN PRIVATE KEY-----\na"}"#));
}

#[test]
fn redacts_escaped_secret() {
    let text = "---\nmcpConfig:\n  command: x\n  env: {TOKEN: 'hun''ter'}\n---\n";
    let output = Redactor::default().redact_file("SKILL.md", text);
    assert!(output.contains("${TOKEN}") && !output.contains("hun"), "{output}");
}
