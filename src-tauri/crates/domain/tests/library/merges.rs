use kitbag_domain::merge::{MergeSide, TextMerge, diff_directories, merge_directories};
use kitbag_domain::skill::Skill;
use kitbag_domain::skill_directory::{FileKind, SkillDirectory, SkillFile};
use proptest::prelude::*;

use crate::{make_directory, make_seeded_config};

/// Returns the merged text and the conflict count.
fn merge_texts(texts: [&str; 3], side: Option<MergeSide>) -> (String, usize) {
    let directories = texts.map(|text| make_directory(&[("a.md", text)]));
    let merged = merge_directories(directories.each_ref(), &|_| side).unwrap();
    assert_eq!(merged.is_resolved, side.is_some() || merged.conflicts.is_empty());
    (String::from_utf8(merged.directory.read_file("a.md").unwrap().to_vec()).unwrap(), merged.conflicts.len())
}

#[test]
fn merges_edits_regardless_of_line_endings() {
    assert_eq!(merge_texts(["a\nb\nc", "A\r\nb\r\nc\r\n", "a\nb\nC"], None), ("A\r\nb\r\nC\r\n".to_owned(), 0));
}

#[test]
fn resolves_each_conflict_independently() {
    let directories = ["1\n-\n2\n-\n3\n-\n4\n", "m1\n-\nm2\n-\nm3\n-\n4\n", "t1\n-\nt2\n-\nt3\n-\nt4\n"]
        .map(|text| make_directory(&[("a", text)]));
    let merged = merge_directories(directories.each_ref(), &|conflict| {
        Some([MergeSide::Mine, MergeSide::Theirs, MergeSide::Both][conflict])
    })
    .unwrap();
    assert_eq!(merged.directory.read_file("a").unwrap(), b"m1\n-\nt2\n-\nm3\nt3\n-\nt4\n");
    assert_eq!(merged.conflicts.iter().map(|conflict| conflict.line).collect::<Vec<_>>(), [Some(1), Some(3), Some(5)]);
}

#[test]
fn retains_added_files_and_reports_deletion_of_edited_file() {
    let base = make_directory(&[("dropped", "x"), ("edited", "x"), ("image", "\0x")]);
    let mine = make_directory(&[
        ("dropped", "x"),
        ("edited", "mine"),
        ("image", "\0mine"),
        ("notes", "mine"),
        ("spot", "mine"),
    ]);
    let theirs = make_directory(&[("image", "\0theirs"), ("new", "x"), ("spot/inner", "x")]);
    let with_mine = merge_directories([&base, &mine, &theirs], &|_| Some(MergeSide::Mine)).unwrap();
    assert_eq!(
        with_mine.conflicts.iter().map(|conflict| &*conflict.path).collect::<Vec<_>>(),
        ["edited", "image", "spot"]
    );
    let expected = [("edited", "mine"), ("image", "\0mine"), ("new", "x"), ("notes", "mine"), ("spot", "mine")];
    assert_eq!(with_mine.directory, make_directory(&expected));
    let with_theirs = merge_directories([&base, &mine, &theirs], &|_| Some(MergeSide::Theirs)).unwrap();
    assert_eq!(
        with_theirs.directory,
        make_directory(&[("image", "\0theirs"), ("new", "x"), ("notes", "mine"), ("spot/inner", "x")])
    );
}

#[test]
fn merges_mode_separately_from_content() {
    let script = |mode, text: &str| {
        SkillDirectory::new(vec![SkillFile { kind: FileKind::File { mode }, ..SkillFile::new_regular("run", text) }])
            .unwrap()
    };
    let (base, executable, changed) = (script(0o644, "old"), script(0o755, "old"), script(0o644, "new"));
    for directories in [[&base, &executable, &changed], [&base, &changed, &executable]] {
        assert_eq!(merge_directories(directories, &|_| None).unwrap().directory, script(0o755, "new"));
    }
    let private = script(0o600, "old");
    assert_eq!(merge_directories([&base, &private, &executable], &|_| None).unwrap().directory, script(0o700, "old"));
    assert_eq!(
        merge_directories([&executable, &script(0o700, "old"), &changed], &|_| None).unwrap().directory,
        script(0o600, "new")
    );
    if cfg!(unix) {
        assert_eq!(diff_directories(&base, &executable)[0].format_unified_diff(), "run is now executable\n");
    }
}

#[test]
fn merges_adjacent_edits_without_conflict() {
    for (mine, theirs, expected) in [
        ("A\nb\nc\n", "a\nB\nc\n", "A\nB\nc\n"),
        ("A\nb\nC\n", "a\nB\nc\n", "A\nB\nC\n"),
        ("A\nB\nc\n", "a\nB\nC\n", "A\nB\nC\n"),
        ("b\nc\n", "a\nB\nc\n", "B\nc\n"),
        ("a\nnew\nb\nc\n", "A\nB\nc\n", "A\nnew\nB\nc\n"),
        ("a\nb\nc\nnew\n", "a\nb\nC\n", "a\nb\nC\nnew\n"),
    ] {
        for texts in [["a\nb\nc\n", mine, theirs], ["a\nb\nc\n", theirs, mine]] {
            assert_eq!(merge_texts(texts, None), (expected.to_owned(), 0), "{texts:?}");
        }
    }
}

#[test]
fn omits_replaced_and_duplicate_lines_when_keeping_both() {
    for (mine, theirs, expected) in [
        ("A\nm\nc\n", "a\nt\nC\n", "A\nm\nt\nC\n"),
        ("m\nc\n", "a\nt\n", "m\nt\n"),
        ("m1\nm2\nc\n", "t1\nt2\nc\n", "m1\nm2\nt1\nt2\nc\n"),
        ("A\nnew\nb\nc\n", "a\nnew\nb\nc\n", "A\nnew\nb\nc\n"),
    ] {
        assert_eq!(merge_texts(["a\nb\nc\n", mine, theirs], Some(MergeSide::Both)), (expected.to_owned(), 1));
    }
}

fn wrap_frontmatter(fields: &str) -> String {
    format!("---\n{fields}\n---\nBody\n")
}

#[test]
fn writes_one_frontmatter_key_when_keeping_both_values() {
    for (fields, expected) in [
        (
            ["description: Old", "description: Mine.", "description: Use when: due"],
            "description: \"Mine. Use when: due\"",
        ),
        (["description: Old", "description: >\n  Mine.", "description: 'Theirs.'"], "description: \"Mine. Theirs.\""),
        (["tags: [a, b]", "tags: [b, m]", "tags: [a, b, t]"], "tags: [\"b\",\"m\",\"t\"]"),
        (["tags:\n- a", "tags:\n- a\n- m", "tags:\n- a\n- t"], "tags:\n- a\n- m\n- t"),
        (["model: old", "model: mine", "model: theirs"], "model: mine"),
        (["a: 1", "model: mine\na: 1", "a: 1\nmodel: theirs"], "a: 1\nmodel: mine"),
        (["meta:\n  a: 1\n  b: 1", "meta:\n  a: 2\n  b: 1", "meta:\n  a: 3\n  b: 3"], "meta:\n  a: 2\n  b: 3"),
    ] {
        let texts = fields.map(wrap_frontmatter);
        assert_eq!(
            merge_texts(texts.each_ref().map(String::as_str), Some(MergeSide::Both)),
            (wrap_frontmatter(expected), 1)
        );
    }
}

#[test]
fn merges_different_keys_added_at_same_position() {
    let texts = ["a: 1", "a: 1\nmine: 1", "a: 2\ntheirs: 1"].map(wrap_frontmatter);
    assert_eq!(
        merge_texts(texts.each_ref().map(String::as_str), None),
        (wrap_frontmatter("a: 2\nmine: 1\ntheirs: 1"), 0)
    );
}

/// Generates frontmatter with a random subset of keys in random order, each in a random YAML style.
fn generate_skill_text(word: &'static str) -> impl Strategy<Value = String> {
    let generate_entry = |styles: &[&str]| {
        let entries = styles.iter().flat_map(|style| [word, "base"].map(|word| style.replace('@', word)));
        prop::sample::select(entries.collect::<Vec<_>>())
    };
    let entries = vec![
        generate_entry(&["name: @\n"]),
        generate_entry(&["description: @\n", "description: '@'\n", "description: >\n  @\n  text\n"]),
        generate_entry(&["", "tags: [a, @]\n", "tags:\n  - a\n  - @\n", "tags:\n- @\n# comment\n"]),
        generate_entry(&["", "metadata:\n  a: @\n", "metadata:\n  @: x\n  a: b\n", "metadata:\n  a: b\n  c: @\n"]),
    ];
    entries.prop_shuffle().prop_map(|entries| format!("---\n{}---\nBody\n", entries.concat()))
}

#[test]
fn lists_changed_files_except_generated_ones() {
    let files = diff_directories(
        &make_directory(&[("a", "1\n2\n"), ("b", "\0")]),
        &make_directory(&[("a", "1\n3\n"), (".DS_Store", "x")]),
    );
    let text: String = files.iter().map(|file| file.format_unified_diff()).collect();
    assert_eq!(text, "--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n 1\n-2\n+3\nBinary files a/b and /dev/null differ\n");
}

fn generate_lines(unique_line: &'static str) -> impl Strategy<Value = String> {
    let line = prop::sample::select(vec!["a\n", "b\n", "c\n", "\n", unique_line]);
    prop::collection::vec(line, 0..10).prop_map(|lines| lines.concat())
}

proptest! {
    #![proptest_config(make_seeded_config())]

    #[test]
    fn retains_inserted_lines_and_writes_no_markers(base in generate_lines("base\n"), mine in generate_lines("mine\n"), theirs in generate_lines("theirs\n")) {
        let count = |text: &str, word| text.matches(word).count();
        let [with_mine, with_theirs, both] = [MergeSide::Mine, MergeSide::Theirs, MergeSide::Both].map(|side| merge_texts([&base, &mine, &theirs], Some(side)).0);
        prop_assert_eq!([count(&with_mine, "mine"), count(&both, "mine")], [count(&mine, "mine"); 2]);
        prop_assert_eq!([count(&with_theirs, "theirs"), count(&both, "theirs")], [count(&theirs, "theirs"); 2]);
        prop_assert!(!both.contains(['<', '=', '>']));
    }

    #[test]
    fn reproduces_one_sided_and_identical_changes(
        (base, changed) in prop_oneof![
            (generate_lines("base\n"), generate_lines("new\n")).prop_map(|(base, changed)| (base + "end\n", changed)),
            (generate_skill_text("old"), generate_skill_text("new")),
        ],
    ) {
        for texts in [[&base, &base, &changed], [&base, &changed, &base], [&base, &changed, &changed]] {
            let text_merge = TextMerge::new("SKILL.md", texts.map(String::as_str));
            prop_assert!(!text_merge.has_conflicts());
            prop_assert_eq!(&text_merge.render_text(|_| MergeSide::Mine), &changed);
        }
    }

    #[test]
    fn applies_all_edits_to_different_lines(editors in prop::collection::vec(0..3_usize, 1..12)) {
        let build_text = |applied: &[usize]| -> String {
            let lines = editors.iter().enumerate();
            lines.map(|(index, editor)| format!("{index} {}\n", if applied.contains(editor) { *editor } else { 0 })).collect()
        };
        let texts = [build_text(&[]), build_text(&[1]), build_text(&[2])];
        prop_assert_eq!(merge_texts(texts.each_ref().map(String::as_str), None), (build_text(&[1, 2]), 0));
    }

    #[test]
    fn retains_only_unremoved_base_lines_when_keeping_both(
        operations in prop::collection::vec([0..4_usize, 0..4_usize], 1..10),
    ) {
        // For each line, each side randomly retains, replaces or deletes it, or inserts a line after it.
        let build_text = |side: usize| -> String {
            let lines = operations.iter().enumerate().map(|(index, operation)| {
                let (old, new) = (format!("base {index}\n"), format!("new {side} {index}\n"));
                [old.clone(), old + &new, new, String::new()][operation[side]].clone()
            });
            lines.collect()
        };
        let base: String = (0..operations.len()).map(|index| format!("base {index}\n")).collect();
        let (mine, theirs) = (build_text(0), build_text(1));
        let both = merge_texts([&base, &mine, &theirs], Some(MergeSide::Both)).0;
        for line in [&base, &mine, &theirs].into_iter().flat_map(|text| text.split_inclusive('\n')) {
            let is_expected = line.starts_with("new") || (mine.contains(line) && theirs.contains(line));
            prop_assert_eq!(both.matches(line).count(), usize::from(is_expected), "{} in {}", line, both);
        }
    }

    #[test]
    fn produces_valid_frontmatter_for_every_resolution(
        base in prop_oneof![4 => generate_skill_text("base"), 1 => Just(String::new())],
        mine in generate_skill_text("mine"),
        theirs in generate_skill_text("theirs"),
        sides in prop::collection::vec(prop::sample::select(vec![MergeSide::Mine, MergeSide::Theirs, MergeSide::Both]), 4),
    ) {
        let mut sides = sides.into_iter();
        let text = TextMerge::new("SKILL.md", [&base, &mine, &theirs]).render_text(|_| sides.next().unwrap());
        prop_assert_eq!(Skill::parse("demo", text.as_bytes(), None).diagnostics, [], "{}", text);
    }
}
