//! Generates `docs/reference.md` from the help text and the real JSON output, and checks its environment variables.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;

use crate::sources::server::{MockResponse, MockServer};
use crate::support::Sandbox;

const REPOSITORY_ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../..");
const MARKER: &str = "<!-- `./dev types` generates the rest of this page. -->\n";
/// The commands that need a terminal, an MCP client or a keychain. Their output is documented manually.
const UNSAMPLED_COMMANDS: [&str; 4] = ["browse", "mcp", "key", "connection secret"];
/// `;`-separated command lines, in execution order. The words before `+` are the command's label on the page.
const SAMPLES: &str = "source add + ./kit; source list; source show + kit; source search + one; source sync + kit;
    source disable + kit; source enable + kit; search + one; categories; show + kit:one; add + ./kit --all;
    add --list + ./kit; list; new + own; check + own; approve + edited; outdated; update; diff + one; pin + one;
    unpin + one; versions + one; remove + own; trash; restore + own; trash --empty; source remove + kit;
    assistant templates; assistant create + Web --provider compatible --base-url URL/v1 --model m; assistant list;
    assistant show + Web; assistant edit + Web; assistant duplicate + Web Copy; assistant remove + Copy;
    assistant restore + Copy; attach + Web one two own; detach + Web own; disable + Web one; enable + Web one;
    move + Web two 1; prompt + Web; conflicts + Web; settle + Web ID --dismiss; run + Web -p Hello; chats + Web;
    connection add + Web echo ECHO; connection list + Web; connection add + Web other other;
    connection test + Web echo; connection remove + Web other; scan; scan --tool + claude-code;
    adopt + ~/.claude/skills/found; tools; project add + app; project add + kit; project list; project remove + kit;
    project show + app; project edit + app --stack react; project trust + app; project untrust + app;
    suggest + --project app; apply + Web --tool codex; applied; unapply + Web; add --tool + codex -- one;
    export + Web; import + web.kitbag.toml; docs + kit; serve + --port 0; index + --off; doctor;
    completions + bash; backup";

fn read_page() -> String {
    fs::read_to_string(format!("{REPOSITORY_ROOT}/docs/reference.md")).unwrap()
}

/// Appends a table row for `command`, or for each of its subcommands, to `rows` as `(command, row)`.
fn collect_command_rows(sandbox: &Sandbox, command: &[&str], rows: &mut Vec<(String, String)>) {
    let output = sandbox.build_command(&[command, &["-h"]].concat()).env("COLUMNS", "1000").output().unwrap();
    let help = String::from_utf8(output.stdout).unwrap();
    let list_entries = |heading: &'static str| {
        let lines = help.lines().skip_while(move |line| *line != heading).skip(1).take_while(|line| !line.is_empty());
        let entries = lines.map(|line| line.trim_start().split_once("  ").unwrap_or((line.trim(), "")));
        entries.filter(|(name, text)| !name.ends_with("help") && (!text.trim().is_empty() || name.starts_with('-')))
    };
    let subcommands: Vec<_> = list_entries("Commands:").collect();
    subcommands.iter().for_each(|(name, _)| collect_command_rows(sandbox, &[command, &[name]].concat(), rows));
    if subcommands.is_empty() {
        let usage = help.lines().find_map(|line| line.strip_prefix("Usage: kitbag ")).unwrap();
        let entries = list_entries("Arguments:").chain(list_entries("Options:"));
        let details: String = entries.map(|(name, text)| format!("<br>`{name}` {}", text.trim())).collect();
        let cells =
            [format!("`{}`", usage.replace(" [OPTIONS]", "")), help.lines().next().unwrap().to_owned() + &details];
        rows.push((command.join(" "), format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))));
    }
}

fn format_json_type(value: &Value) -> String {
    match value {
        Value::Object(fields) => format!("`{{{}}}`", Vec::from_iter(fields.keys().cloned()).join(", ")),
        Value::Array(items) => format!("Array of {}", format_json_type(items.first().expect("the sample is empty"))),
        Value::String(_) => "`string`".to_owned(),
        _ => panic!("expected an object, an array or a string, got {value}"),
    }
}

/// Runs [`SAMPLES`], and returns their labels grouped by the type of their output.
fn sample_json_types(sandbox: &Sandbox) -> BTreeMap<String, BTreeSet<&'static str>> {
    let server = MockServer::start_server(|request| match request.method.as_str() {
        "GET" => MockResponse::with_body(
            r#"{"skills": [{"name": "one", "skillId": "one", "source": "a/b", "installs": 1}]}"#,
        ),
        _ => MockResponse::with_body(
            "data: {\"choices\":[{\"delta\":{\"content\":\"Hi\"},\"finish_reason\":\"stop\"}]}\n\n",
        ),
    });
    sandbox.write_skill("kit/one", "", "Always use pnpm.");
    sandbox.write_skill("kit/two", "", "Always use yarn.");
    sandbox.write_skill("home/.claude/skills/found", "", "Text.");
    sandbox.write_skill("home/.kitbag/skills/edited", "allowed-tools: Bash\n", "Text.");
    sandbox.write_file("app/README.md", "");
    let (mut types, mut conflict_id) = (BTreeMap::<_, BTreeSet<_>>::new(), String::new());
    for sample in SAMPLES.split(';').map(str::trim) {
        let label = sample.split(" +").next().unwrap();
        match label {
            "outdated" => drop(sandbox.write_skill("kit/one", "", "Always use pnpm.\n\nVersion two.")),
            "backup" => sandbox.run_shell("rm home/.kitbag/kitbag.db* && echo corrupt > home/.kitbag/kitbag.db"),
            _ => {}
        }
        let mut command = sandbox.build_command(&["--json", "--yes"]);
        command.args(sample.split(' ').filter(|word| *word != "+").map(|word| match word {
            "ID" => conflict_id.clone(),
            "ECHO" => format!("node '{REPOSITORY_ROOT}/tests/mocks/echo-server.ts'"),
            _ => word.replace("URL", &server.url),
        }));
        command.env("KITBAG_SKILLS_SH", &server.url).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        if label == "serve" {
            child.kill().unwrap();
        }
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() || label == "serve", "`kitbag {sample}` failed: {output:?}");
        let value: Value = serde_json::from_str(&line).unwrap();
        if label == "conflicts" {
            conflict_id = value[0]["id"].as_str().unwrap().to_owned();
        }
        assert_ne!(line.trim(), "[]", "`kitbag {sample}` printed no item to sample");
        types.entry(format_json_type(&value)).or_default().insert(label);
    }
    types
}

#[test]
fn documents_every_command_flag_and_json_field() {
    let (sandbox, mut rows) = (Sandbox::new(), Vec::new());
    collect_command_rows(&sandbox, &[], &mut rows);
    let types = sample_json_types(&sandbox);
    let page = read_page();
    let mut expected = page.split_once(MARKER).unwrap().0.to_owned() + MARKER;
    expected += "\n## Commands\n\n| `kitbag …` | Description, arguments and flags |\n|---|---|\n";
    for (command, row) in &rows {
        let mut labels = types.values().flatten().chain(&UNSAMPLED_COMMANDS);
        assert!(labels.any(|label| label == command), "add `{command}` to SAMPLES");
        expected += row;
    }
    expected += "\n## JSON fields\n\n| Commands | Output with `--json` |\n|---|---|\n";
    let json_rows = types.iter().map(|(json_type, labels)| {
        format!("| `{}` | {json_type} |\n", Vec::from_iter(labels.iter().copied()).join("`, `"))
    });
    expected.extend(BTreeSet::from_iter(json_rows));
    if std::env::var_os("KITBAG_WRITE_TYPES").is_some() {
        fs::write(format!("{REPOSITORY_ROOT}/docs/reference.md"), &expected).unwrap();
    }
    assert!(read_page() == expected, "docs/reference.md is out of date: run ./dev types");
}

#[test]
fn documents_exactly_the_environment_variables_in_the_source() {
    let sandbox = Sandbox::new();
    let grep = "grep -rohE 'KITBAG_[A-Z_]+' src-tauri/src src-tauri/builtin src-tauri/crates/*/src";
    sandbox.run_shell(&format!("(cd '{REPOSITORY_ROOT}' && {grep}) > names"));
    let (page, names) = (read_page(), sandbox.read_file("names"));
    let first_cells = page.lines().filter(|line| line.starts_with("| `KITBAG_")).flat_map(|row| row.split('|').nth(1));
    let documented: Vec<_> = first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    let is_match = |pattern: &str, name: &str| {
        pattern.strip_suffix('*').map_or(pattern == name, |prefix| name.starts_with(prefix))
    };
    for name in names.lines() {
        assert!(documented.iter().any(|pattern| is_match(pattern, name)), "add {name} to docs/reference.md");
    }
    for pattern in documented {
        assert!(names.lines().any(|name| is_match(pattern, name)), "remove {pattern} from docs/reference.md");
    }
}
