use kitbag_domain::skill::{DiagnosticKind, Skill};

use crate::{parse_skill, parse_with_fields};

fn list_diagnostics(skill: &Skill) -> Vec<(DiagnosticKind, usize)> {
    skill.diagnostics.iter().map(|problem| (problem.kind, problem.line)).collect()
}

#[test]
fn parses_all_fields_and_preserves_unknown_keys() {
    let skill = parse_with_fields(
        "icon: bug\nlicense: MIT\ncalls: [plan, ship]\nallowed-tools: Bash(git add, git commit), Read\nmood: calm\n\
         metadata:\n  category: Security\n  author: {name: Team}\n  version: 1.10\n  tags: lang:sql, audit",
    );
    assert_eq!(
        (&*skill.name, &*skill.description, skill.get_body(), skill.get_body_line()),
        ("demo", "Does a thing.", "Body.\n", 15)
    );
    let texts =
        [&skill.icon, &skill.license, &skill.category, &skill.author, &skill.version].map(|text| text.clone().unwrap());
    assert_eq!(texts, ["bug", "MIT", "Security", "Team", "1.10"]);
    assert_eq!(skill.tags, ["lang:sql", "audit"]);
    assert_eq!(skill.calls, ["plan", "ship"]);
    assert_eq!(skill.allowed_tools, ["Bash(git add, git commit)", "Read"]);
    assert_eq!(skill.get_field("mood").unwrap(), "calm");
    assert_eq!(list_diagnostics(&skill), []);
}

#[test]
fn recovers_unquoted_description_verbatim() {
    for description in [
        "Use when: the build is red",
        "Fixes issue #12 and its kin",
        "@mentions people",
        "[beta] Sorts mail",
        "[TODO: fill in]",
        "`make` helper",
        "\"Quoted\" first word",
        "#1 way to test",
        "**Bold** start",
        "- starts with a dash",
    ] {
        let skill = parse_skill(format!("---\nname: demo\ndescription: {description}\nlicense: MIT\n---\n"));
        assert_eq!(skill.description, description);
        assert_eq!(skill.license.as_deref(), Some("MIT"));
        assert_eq!(list_diagnostics(&skill), [(DiagnosticKind::LooseYaml, 3)], "{description}");
    }
}

#[test]
fn parses_multiline_description() {
    for source in [
        ">\n  Use when: it\n  rains #1",
        "Use when: it\n  rains #1",
        "Use when: it\nrains #1",
        "\"Use when: it\n  rains #1\"",
    ] {
        assert_eq!(
            parse_skill(format!("---\nname: demo\ndescription: {source}\n---\n")).description,
            "Use when: it rains #1"
        );
    }
}

#[test]
fn accepts_tab_indentation_and_capitalized_keys() {
    let skill =
        parse_skill("---\nName: demo\nDescription: |\n\tFirst.\nmetadata:\n\ttags:\n\t\t- a\n\t\t- lang: go\n---\n");
    assert_eq!((&*skill.name, &*skill.description), ("demo", "First."));
    assert_eq!(skill.tags, ["a", "lang:go"]);
}

#[test]
fn preserves_source_text_of_numbers() {
    for number in ["2048", "007", "1.10", "1e3", "0x10"] {
        let skill = parse_skill(format!("---\nname: {number}\nversion: {number}\n---\n"));
        assert_eq!((&*skill.name, skill.version.as_deref()), (number, Some(number)));
    }
}

#[test]
fn isolates_invalid_field_and_reports_its_line() {
    let skill = parse_with_fields("tags:\n  - a\n - b: [\nlicense: MIT");
    assert_eq!((&*skill.name, skill.license.as_deref()), ("demo", Some("MIT")));
    assert_eq!(list_diagnostics(&skill), [(DiagnosticKind::BrokenYaml, 6)]);
}

#[test]
fn uses_last_duplicate_field() {
    let skill = parse_with_fields("description: Second.");
    assert_eq!(skill.description, "Second.");
    assert_eq!(list_diagnostics(&skill), [(DiagnosticKind::DuplicateField, 4)]);
}

#[test]
fn derives_title_and_description_without_frontmatter() {
    let skill = parse_skill(format!("A badge\n\n# The Title\n\n```\ncode\n```\n\n{}\nsecond line", "é".repeat(700)));
    assert_eq!((&*skill.name, skill.title.as_deref()), ("folder", Some("The Title")));
    assert_eq!(skill.description, "é".repeat(100));
    assert_eq!(list_diagnostics(&skill), [(DiagnosticKind::NoFrontmatter, 1)]);
}

#[test]
fn recovers_fields_and_body_from_unclosed_frontmatter() {
    let skill = parse_skill("---\nname: demo\ndescription: Open.\n\n# Steps\n");
    assert_eq!((&*skill.description, skill.get_body()), ("Open.", "\n# Steps\n"));
    assert_eq!(list_diagnostics(&skill), [(DiagnosticKind::UnclosedFrontmatter, 1)]);
}

#[test]
fn rejects_thematic_break_as_closing_delimiter() {
    let skill = parse_skill("---\nname: demo\ndescription: Open.\n\n# Steps\n\nDo it well.\n\n---\n\nMore.\n");
    assert_eq!((&*skill.description, skill.get_body()), ("Open.", "\n# Steps\n\nDo it well.\n\n---\n\nMore.\n"));
    assert_eq!(list_diagnostics(&skill), [(DiagnosticKind::UnclosedFrontmatter, 1)]);
}

#[test]
fn reports_line_of_invalid_utf8() {
    assert_eq!(
        list_diagnostics(&parse_skill(b"---\nname: a\ndescription: caf\xe9\n---\n")),
        [(DiagnosticKind::Encoding, 3)]
    );
    assert_eq!(list_diagnostics(&parse_skill(b"-\0-\0-\0")), [(DiagnosticKind::Unreadable, 1)]);
    assert_eq!(list_diagnostics(&parse_skill(" \n")), [(DiagnosticKind::Empty, 1)]);
}

#[test]
fn reports_exceeded_limit_in_diagnostic() {
    let aliases: String =
        (1..9).map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9))).collect();
    for (skill, limit) in [
        (parse_skill("x".repeat((2 << 20) + 1)), "2 MiB"),
        (parse_with_fields(&format!("long: {}", "x".repeat(17_000))), "16 KiB"),
        (parse_with_fields(&format!("deep: {}", "[".repeat(8_000))), "32 levels"),
        (parse_with_fields(&format!("a0: &a0 [{}]\n{aliases}", "x, ".repeat(200))), "10,000 values"),
    ] {
        assert!(skill.find_fatal_diagnostic().unwrap().message.contains(limit), "{:?}", skill.diagnostics);
    }
}

#[test]
fn applies_overrides_per_field() {
    let file = b"---\nname: demo\ndescription: Old.\nmetadata:\n  category: Media\n---\n";
    let overrides =
        b"\xef\xbb\xbf{\"description\": \"New.\", \"category\": \"Security\", \"mcpConfig\": {\"command\": \"db\"}}";
    let skill = Skill::parse("folder", file, Some(overrides));
    assert_eq!((&*skill.name, &*skill.description, skill.category.as_deref()), ("demo", "New.", Some("Security")));
    assert_eq!(skill.connections[0].format_command_line(), "db");

    let skill = Skill::parse("folder", file, Some(b"{\n\"description\": }"));
    assert_eq!((&*skill.description, list_diagnostics(&skill)), ("Old.", vec![(DiagnosticKind::BadOverrides, 2)]));
}

#[test]
fn parses_single_server_or_server_map() {
    let lines = |fields| {
        let servers = parse_with_fields(fields).connections;
        servers.iter().map(|server| format!("{}={}", server.name, server.format_command_line())).collect::<Vec<_>>()
    };
    assert_eq!(lines("mcpConfig:\n  command: db\n  args: [--port, 0800, a b]"), ["default=db --port 0800 \"a b\""]);
    assert_eq!(
        lines("mcpConfig:\n  command: {command: x}\n  web: {url: 'http://localhost/mcp'}"),
        ["command=x", "web=http://localhost/mcp"]
    );
    assert_eq!(list_diagnostics(&parse_with_fields("mcpConfig:\n  empty: {}")), [(DiagnosticKind::BadField, 4)]);
}

#[test]
fn parses_model_scope_and_allows_unknown_models() {
    let models = ["haiku", "claude-sonnet-4-5", "Opus", "gpt-5"];
    for (scope, expected) in [
        ("all", [true; 4]),
        ("haiku,sonnet", [true, true, false, true]),
        ("[opus]", [false, false, true, true]),
        ("sonnet+", [false, true, true, true]),
        ("mystery", [true; 4]),
    ] {
        let skill = parse_with_fields(&format!("model-scope: {scope}"));
        assert_eq!(models.map(|model| skill.model_scope.allows_model(Some(model))), expected, "{scope}");
        assert!(skill.model_scope.allows_model(None));
    }
}

#[test]
fn preserves_non_ascii_letters_in_local_name() {
    for (name, local) in [
        ("PDF Tools", "pdf-tools"),
        ("../a/b", "a-b"),
        ("re\u{301}sume\u{301}", "résumé"),
        ("代码审查", "代码审查"),
        ("हिन्दी", "हिन्दी"),
        ("CON", "con-skill"),
        ("???", "skill"),
    ] {
        assert_eq!(kitbag_domain::name::to_local_name(name), local);
    }
}
