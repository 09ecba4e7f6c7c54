use kitbag_domain::redaction::{KnownSecrets, Redactor};
use kitbag_domain::skill_directory::{SkillDirectory, SkillFile};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

const SECRET: &str = "Zr48nW2kD7xQ5mT9bH3vL6pC";

/// In each template, `§` marks the secret.
const TEMPLATES: [&str; 42] = [
    "password: §",
    "  Password = '§'",
    "api_key = \"§\"",
    "api_key: str = \"§\"",
    "apiKey := `§`",
    "'client_secret' => '§',",
    "{\"accessToken\":\"§\",\"a\":1}",
    r#"-d "{\"password\":\"§\"}""#,
    "os.environ[\"SERVICE_TOKEN\"] = \"§\"",
    "export aws_secret_access_key=§",
    "SECRET_KEY_BASE=§",
    "STRIPE_KEY=§ ./run",
    "$env:DbPassword = \"§\"",
    "spring.datasource.password=§",
    "Server=db;Pwd=§;Database=app",
    "<password>§</password>",
    "- name: API_TOKEN\n  value: §",
    "define('DB_PASSWORD', '§');",
    "token=${TOKEN_OVERRIDE:-§}",
    "**API key:** `§`",
    "The password is §.",
    "deploy --token § --force",
    "curl -H 'authorization: bearer §'",
    "Send Bearer § with each request.",
    "curl -H \"X-Api-Key: §\"",
    "curl -u deploy:§ https://a.test",
    "Cookie: session=§",
    "redis://:§@cache.test:6379",
    "https://a.test/v1?author=bob&access_token=§&page=2",
    "Post to https://hooks.slack.com/services/T01/B01/§ daily.",
    "https://discord.com/api/webhooks/1234/§",
    "ALERT_WEBHOOK_URL=https://chat.test/incoming/§",
    "Use glpat-§.",
    "password: |\n  §",
    "api_key = (\n    \"§\")",
    "headers = {\"Authorization\": \"Bearer \" + \"§\"}",
    "send('Bearer ' + '§')",
    "mysqldump -u root \\\n  -p§ app",
    "sshpass -p '§' ssh host",
    "redis-cli -h cache -a § ping",
    "http://chat.test:8065/team/hooks/§",
    "-----BEGIN OPENSSH PRIVATE KEY-----\n§\n§\nAb==\n-----END OPENSSH PRIVATE KEY-----",
];

fn redact_text(text: &str) -> String {
    Redactor::default().redact_text(text)
}

#[test]
fn redacts_each_syntax_as_text_and_as_json() {
    let leaks = |template: &&str| {
        let text = format!("First line.\n{}\nLast line.", template.replace('§', SECRET));
        let redacted = redact_text(&text);
        let mut value = json!({"items": [text]});
        Redactor::default().redact_json(&mut value);
        assert_eq!(value["items"][0], redacted);
        assert_eq!(redact_text(&redacted), redacted);
        assert!(redacted.starts_with("First line.\n") && redacted.ends_with("\nLast line."), "{redacted}");
        redacted.contains(&SECRET[..6]) || redacted.contains(&SECRET[18..])
    };
    assert_eq!(TEMPLATES.into_iter().filter(leaks).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn replaces_only_the_value() {
    for (text, expected) in [
        ("password: hunter22 # staging", "password: ${PASSWORD} # staging"),
        ("password: grün7Apfel", "password: ${PASSWORD}"),
        ("DB_PASS='Winter&Sun#7'", "DB_PASS='${DB_PASS}'"),
        ("Authorization: Basic Ym9iOmh1bnRlcjIy", "Authorization: Basic ${AUTHORIZATION}"),
        ("[a](https://a.test/?author=bob&token=§&b=2)", "[a](https://a.test/?author=bob&token=${TOKEN}&b=2)"),
        ("Run login §, with api_key=§.", "Run login ${API_KEY}, with api_key=${API_KEY}."),
        ("token: §\ntoken: §x9Y", "token: ${TOKEN}\ntoken: ${TOKEN_2}"),
        (r#"["-----BEGIN PRIVATE KEY-----\n§\n-----END PRIVATE KEY-----\n"]"#, r#"["${PRIVATE_KEY}\n"]"#),
    ] {
        assert_eq!(redact_text(&text.replace('§', SECRET)), expected);
    }
}

#[test]
fn replaces_the_complete_value() {
    for (template, value) in [
        ("password: §", "Pq8v(K2m)X9$tail"),
        ("  db.password=§ # staging", "Pq8vK2mX9,a;b|c<d'e*"),
        ("password: §", "ab,cd;12"),
        ("password: §", "hunter22 second word"),
        ("run DB_PASSWORD=§ now", "Jq8v,K2m;X9"),
        ("Server=db;Password=§;Database=app", "Jq8v,K2m(X9)z"),
        ("password: \"§\"", "correct horse 9 Battery! staple"),
        ("password: \"§\"", "purple monkey dishwasher lamp"),
        ("{\"password\": \"§\", \"port\": 1}", "Jq8v,K2m;X9 tail"),
        ("password = \"§\"", r#"ab\"c'd\\9 x"#),
        ("password: '§'", "hunter22''s tail"),
        ("password = \"\"\"§\"\"\"", "hunter22 tail"),
        ("login --password '§' --verbose", "blue 7 horses"),
        ("db:\n  password: >- # folded\n    §\n  port: 1", "Lq8vK2mX9\n\n    tail"),
        ("password: |\r\n  §\r\nport: 1", "blue 7 horses"),
        ("password = (\n    \"§\"\n)", "hunter22\"\n    \"tail"),
        ("password = '§' + suffix", "hunter22' + 'tail"),
        ("mysql -u root -p§ app", "Wq8v,K2mX9"),
        ("mysql -p'§' app", "blue 7 horses"),
        ("curl -u 'bob:§' https://a.test", "hunter22 tail"),
    ] {
        let redacted = redact_text(&template.replace('§', value));
        assert_eq!(redacted.replace("DB_PASSWORD}", "PASSWORD}"), template.replace('§', "${PASSWORD}"));
        assert_eq!(redact_text(&redacted), redacted);
    }
}

#[test]
fn never_assigns_a_system_variable() {
    assert_eq!(redact_text(&format!("Server=db;Pwd={SECRET};")), "Server=db;Pwd=${SECRET_PWD};");
    for name in ["pwd", "PATH", "Home", "USER", "LD_PRELOAD"] {
        let mut secrets = KnownSecrets::default();
        secrets.insert_secret(name, SECRET);
        assert_eq!(secrets.redact_text(SECRET), format!("${{SECRET_{}}}", name.to_uppercase()));
    }
}

#[test]
fn preserves_code_placeholders_and_identifiers() {
    let lines = r#"KEY = load_key()
        SIGNING_KEY = load_signing_key_v2()
        password = hashed_password2
        secret: process.env.AUTH0_SECRET,
        auth: oauth2Client
        token = response2.json()["token"]
        password: string;
        Each review should pass: "would we ship this today?"
        Reset the password: `admin reset --user 12`
        password: Option<Vec<u8>>,
        password: z.string().min(8),
        password = sys.argv[2]
        password = sha256(salt1+input2).hexdigest()
        password: "Must be at least 8 characters",
        "password": "Mindestens 8 zeichen",
        "password": "密码至少需要8位",
        print("password: " + value2 + "!")
        password = input("Password: ") or read("file2")
        headers = {"Authorization": "Bearer " + token2}
        mysql -u root -p database2
        mysql -p"$MYSQL_PASSWORD" -P3306
        docker run --name mysql -p3306:3306 mysql
        https://docs.test/hooks/useSyncExternalStore
        private_key: Ed25519PrivateKey
        if isinstance(key, ed25519.Ed25519PublicKey):
        Plugin::Sha2Password => "caching_sha2_password",
        'password' => 'required|min:8',
        date -u +%Y-%m-%dT%H:%M:%SZ
        SIGNATURE_ALGORITHM = "RSASSA-PKCS1-v1_5"
        CACHE_KEY = "node-modules-v20-linux-x64"
        TOKEN_MODEL = "text-embedding-3-small"
        key: "reports/q4-2024.pdf"
        Idempotency-Key: 7c9e6679-7425-40de-944b-e07fc1f90ae7
        PublicKeyToken=b03f5f7f11d50a3a
        POSTGRES_PASSWORD: postgres
        password='testpass123'
        api_key="your-32-char-api-key"
        API_KEY=<paste-key-here>
        token: ${{ secrets.TOKEN2 }}
        Authorization: Bearer $ACCESS_TOKEN2
        Authorization: Bearer eyJhbGciOiJIUzI1NiIs...
        https://blog.test/sk-learn-pipelines-tutorial-part-2?author=bob
        https://hooks.slack.com/services/T00000000/B00000000/XXXXXXXXXXXXXXXXXXXXXXXX
        if pem.startswith("-----BEGIN RSA PRIVATE KEY-----"):
        docker run -u 1000:1000 app@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"#;
    assert_eq!(lines.lines().filter(|line| redact_text(line) != *line).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn preserves_file_encoding() {
    let encoders: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|character| character as u8).collect(),
    ];
    for encode in encoders {
        let file = SkillFile::new_regular("setup.ps1", encode(&format!("# café\r\n$Token = '{SECRET}'\r\n")));
        let mut redactor = Redactor::default();
        let redacted = redactor.redact_directory("a", SkillDirectory::new(vec![file]).unwrap()).unwrap();
        assert_eq!(redacted.read_file("setup.ps1").unwrap(), encode("# café\r\n$Token = '${TOKEN}'\r\n"));
        assert_eq!(json!(redactor.replacements()), json!([{"path": "a/setup.ps1", "line": 2, "variable": "TOKEN"}]));
    }
}

#[test]
fn assigns_distinct_variables_to_secrets_with_same_name() {
    let text: String = (1..=5000).map(|row| format!("API_KEY = \"{SECRET}{row:05}\"\n")).collect();
    assert!(redact_text(&text).ends_with("API_KEY = \"${API_KEY_4999}\"\nAPI_KEY = \"${API_KEY_5000}\"\n"));
}

#[test]
fn redacts_secret_split_across_spans() {
    let spans = json!([{"text": format!("token={}", &SECRET[..4]), "marked": true}, {"text": &SECRET[4..]}]);
    let mut value = json!({"spans": spans, "hash": "9f86d081884c7d659a2feaa0c55ad015"});
    Redactor::default().redact_json(&mut value);
    let expected_spans = json!([{"text": "token=${TOKEN}", "marked": false}]);
    assert_eq!(value, json!({"spans": expected_spans, "hash": "9f86d081884c7d659a2feaa0c55ad015"}));
}

#[test]
fn matches_longest_known_secret_and_withholds_incomplete_one() {
    let mut secrets = KnownSecrets::default();
    secrets.insert_secret("SHORT", "hush12");
    secrets.insert_secret("LONG", "hush12-more");
    assert_eq!(secrets.redact_text("é hush12-more hush12-next"), "é ${LONG} ${SHORT}-next");
    assert_eq!(secrets.compute_safe_length("é hus"), "é ".len());
}

proptest! {
    #![proptest_config(Config { cases: 512, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn redacts_generated_values(
        template in prop::sample::select(&TEMPLATES[..]),
        secret in "[A-Za-z][0-9][A-Za-z0-9]{12}[a-z][0-9][a-z][0-9][A-Za-z0-9]{14}|[a-f][0-9][0-9a-f]{38}",
    ) {
        let redacted = redact_text(&template.replace('§', &secret));
        prop_assert!(!redacted.contains(&secret), "{}", redacted);
    }

    #[test]
    fn redacts_idempotently_and_preserves_json_validity(
        text in r#"(token|password|api_key|Bearer |sk-|://a:|Zr48nW2kD7xQ5mT9bH3vL6pC|hunter22|[ :="'\\\n&@é,]){0,14}"#,
    ) {
        let redacted = redact_text(&text);
        prop_assert_eq!(&redact_text(&redacted), &redacted);
        let serialized = json!([{"a": text, "b": 1}]).to_string();
        let value: Value = serde_json::from_str(&Redactor::default().redact_serialized_json(&serialized)).unwrap();
        prop_assert_eq!(&value[0]["b"], 1);
    }
}
