use kitbag_domain::conflicts::ConflictKind;
use kitbag_domain::connection::Connection;
use kitbag_domain::invocation::Quote;
use kitbag_domain::sharing::{
    EmbeddedFile, SharedAssistant, SharedDecision, SharedFileError, SharedSettings, SharedSkill,
};
use kitbag_domain::skill_directory::{FileKind, SkillDirectory, SkillFile};
use kitbag_domain::stack::Mode;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Comma-separated fragments that TOML, git or editors treat specially.
const SPECIAL: &str = "',''',\",\"\"\",\\,\n,\r\n,\r, ,\t,\u{feff},\u{7f},\u{85},#,\n<<<<<<< HEAD,\n=======\n,\n>>>>>>>\n,[[skills]],é,日本";

fn generate_text() -> impl Strategy<Value = String> {
    let special = prop::sample::select(SPECIAL.split(',').map(str::to_owned).collect::<Vec<_>>());
    vec(prop_oneof![3 => special, 1 => any::<char>().prop_map(String::from)], 0..8).prop_map(|pieces| pieces.concat())
}

fn generate_directory() -> impl Strategy<Value = SkillDirectory> {
    let bytes = prop_oneof![generate_text().prop_map(String::into_bytes), vec(any::<u8>(), 0..130)];
    btree_map("[a-z]{1,3}/[a-z '\"]{1,4}", (bytes, any::<bool>()), 0..4).prop_map(|files| {
        let file = |(path, (bytes, executable))| SkillFile {
            path,
            kind: FileKind::File { mode: if executable { 0o755 } else { 0o644 } },
            bytes,
        };
        let fixed = [
            SkillFile::new_regular("SKILL.md", "# One\n"),
            SkillFile { path: "ALIAS".into(), kind: FileKind::Symlink, bytes: b"SKILL.md".into() },
            SkillFile { path: "EMPTY".into(), kind: FileKind::EmptyDirectory, bytes: Vec::new() },
        ];
        SkillDirectory::new(files.into_iter().map(file).chain(fixed).collect()).unwrap()
    })
}

fn make_shared_skill(name: &str, directory: &SkillDirectory) -> SharedSkill {
    SharedSkill {
        name: name.to_owned(),
        priority: -1,
        mode: Mode::OnDemand,
        enabled: false,
        source: None,
        path: None,
        commit: None,
        hash: directory.compute_hash(),
        files: EmbeddedFile::pack_directory(directory),
    }
}

prop_compose! {
    fn generate_assistant()(
        name in generate_text(), persona in generate_text(), quote in generate_text(), args in vec(generate_text(), 0..3),
        env in btree_map(generate_text(), generate_text(), 0..3), directory in generate_directory(),
    ) -> (SharedAssistant, SkillDirectory) {
        let connection = Connection { command: Some(quote.clone()), args: args.clone(), env, ..Connection::default() };
        let settings = SharedSettings { allowed_tools: args, connections: vec![connection; 2], ..Default::default() };
        let decision = SharedDecision {
            kind: ConflictKind::Contradiction,
            subject: name.clone(),
            skills: vec!["one".into(), "two".into()],
            follow: Some("one".into()),
            lines: vec![Quote { skill: "one".into(), text: quote }],
        };
        let skills = vec![make_shared_skill("two", &directory), make_shared_skill("one", &directory)];
        (SharedAssistant { name, persona, settings, skills, decisions: vec![decision] }, directory)
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

    #[test]
    fn round_trips_across_encodings_and_line_endings((assistant, directory) in generate_assistant()) {
        let written = assistant.to_toml();
        let trimmed: String = written.lines().map(|line| format!("{}\n", line.trim_end_matches([' ', '\t']))).collect();
        for saved in [format!("\u{feff}{}", written.replace('\n', "\r\n")), trimmed, written] {
            let read = SharedAssistant::parse(saved.as_bytes());
            prop_assert_eq!(read.as_ref(), Ok(&assistant));
            prop_assert_eq!(&EmbeddedFile::unpack_directory(&read.unwrap().skills[0].files).unwrap(), &directory);
        }
    }

    #[test]
    fn detects_conflict_marker_on_any_line((assistant, _) in generate_assistant(), line_index in any::<prop::sample::Index>()) {
        let written = assistant.to_toml();
        let mut lines: Vec<_> = written.lines().collect();
        let index = line_index.index(lines.len());
        lines.insert(index, "<<<<<<< HEAD");
        let read = SharedAssistant::parse(lines.join("\n").as_bytes());
        prop_assert_eq!(read, Err(SharedFileError::MergeMarker { line: index + 1 }));
    }
}

#[test]
fn reports_reason_for_invalid_file() {
    let reason = |text: &str| SharedAssistant::parse(text.as_bytes()).unwrap_err().to_string();
    let pinned = "[[skills]]\nname = 'a'\npriority = 0\nmode = 'always'\nenabled = true\nhash = 'h'\n";
    assert!(reason("format = 2\nunheard_of = true").contains("a newer Kitbag wrote this in format 2"));
    assert!(reason("[package]\nname = 'x'").contains("not a Kitbag assistant"));
    assert!(reason("format = 1\nname = 'x'\npersonna = ''").starts_with("line 3: unknown field `personna`"));
    assert!(reason(&format!("format = 1\nname = 'x'\n{pinned}")).contains("needs either its files"));
}

#[test]
fn rejects_embedded_paths_outside_skill_directory() {
    let climbing = EmbeddedFile { path: "../x".into(), text: Some(String::new()), ..Default::default() };
    let linked = EmbeddedFile { path: "x".into(), link: Some("../../x".into()), ..Default::default() };
    assert!(EmbeddedFile::unpack_directory(&[climbing]).unwrap_err().contains("does not stay inside"));
    assert!(EmbeddedFile::unpack_directory(&[linked]).unwrap_err().contains("leaves the skill's folder"));
}
