use kitbag_domain::lint::LintLevel::{self, Advice, Error};
use kitbag_domain::lint::{Fix, LintFinding, LintInput, lint_skill};

use crate::{encode_utf16, format_skill_text};

fn lint_bytes(bytes: impl AsRef<[u8]>) -> Vec<LintFinding> {
    let (bytes, exists) = (bytes.as_ref(), &|path: &str| path == "docs/a b.md");
    lint_skill(&LintInput {
        directory_name: "demo",
        file_name: "SKILL.md",
        is_symlink: false,
        bytes,
        overrides: None,
        exists,
    })
}

fn list_finding_lines(text: &str) -> Vec<(LintLevel, usize)> {
    lint_bytes(text).iter().map(|finding| (finding.level, finding.line)).collect()
}

#[test]
fn enforces_limits_and_reports_line_numbers() {
    let with = |description: usize, compatibility: usize| {
        let text = format_skill_text(&format!("compatibility: {}\n", "é".repeat(compatibility)), "Body");
        list_finding_lines(&text.replace("testing.", &"x".repeat(description - "Use when ".len())))
    };
    assert_eq!(with(1024, 500), []);
    assert_eq!(with(1025, 501), [(Error, 3), (Error, 4)]);
    for name in ["Demo", "de--mo", "other", "[demo]"] {
        assert_eq!(list_finding_lines(&format_skill_text("", "Body").replace("demo", name)), [(Error, 2)], "{name}");
    }
    assert_eq!(list_finding_lines("---\nname: demo\ndescription: ' '\n---\n")[0], (Error, 3));
    assert_eq!(list_finding_lines(""), [(Error, 1)]);
}

#[test]
fn accepts_common_encodings_and_line_endings() {
    let clean = format_skill_text("", "Body");
    let loose = clean.replace("testing", "testing: C #1");
    for bytes in [encode_utf16(&clean), format!("\u{feff}\n{clean}").replace('\n', "\r\n").into(), loose.into()] {
        let findings = lint_bytes(bytes);
        assert!(!findings.is_empty() && findings.iter().all(|finding| finding.level == Advice), "{findings:?}");
    }
}

#[test]
fn warns_about_triggers_length_and_broken_links() {
    assert_eq!(
        list_finding_lines(&format_skill_text("", "Body").replace("Use when testing", "Formats tables")),
        [(Advice, 3)]
    );
    assert_eq!(list_finding_lines(&format_skill_text("", "Body").replace("Use when testing", "格式化表格")), []);
    assert_eq!(list_finding_lines(&format_skill_text("", &"line\n".repeat(501))), [(Advice, 5)]);
    let links = "[a](docs/a%20b.md#top) [b](https://example.com) [c](#d) [e]({url})\n`[f](code.md)`\n![g](gone.png)";
    assert_eq!(list_finding_lines(&format_skill_text("", links)), [(Advice, 7)]);
}

#[test]
fn resolves_only_its_finding_with_each_fix() {
    let clean = format_skill_text("odd:  [1,2]\n", "Body");
    let cases = [
        (clean.replace("demo", "My Demo"), clean.clone()),
        (clean.replace("name: demo\n", ""), clean.clone()),
        (clean.replace("odd:", "odd: first\nodd:"), clean.clone()),
        (format!("\n{clean}"), clean.clone()),
        (clean.replace("---\nBody", "\nBody"), clean.replace("Body", "\nBody")),
        (clean.replace("testing.", "on #1"), clean.replace("Use when testing.", "\"Use when on #1\"")),
        ("Use when lost.\n".into(), "---\nname: demo\ndescription: \"Use when lost.\"\n---\nUse when lost.\n".into()),
    ];
    for (broken, expected) in cases {
        let fix = lint_bytes(&broken).into_iter().find_map(|finding| finding.fix).expect(&broken);
        assert_eq!(fix.apply_fix(&broken, "demo"), expected);
        assert_eq!(lint_bytes(&expected), []);
    }
    let marked = lint_bytes(format!("\u{feff}{clean}")).remove(0);
    assert!(marked.fix == Some(Fix::SaveAsUtf8) && marked.message.contains("Codex"), "{marked:?}");
}
