use super::repository::Repository;
use super::{format_skill, list_skill_names};
use crate::support::{Sandbox, assert_contains};

const FILE: u8 = b'0';
const SYMLINK: u8 = b'2';

/// Builds a tar entry without validation, so that it can be malformed. `size` is the size in its header.
fn build_entry(path: &str, kind: u8, content: &str, size: usize) -> Vec<u8> {
    let mut block = vec![0; 512];
    let mut write_field =
        |offset: usize, text: &str| block[offset..offset + text.len()].copy_from_slice(text.as_bytes());
    write_field(0, path);
    write_field(100, "0000644");
    write_field(124, &format!("{size:011o}"));
    write_field(148, "        ");
    write_field(157, if kind == SYMLINK { content } else { "" });
    write_field(257, "ustar\u{0}00");
    block[156] = kind;
    let sum: usize = block.iter().map(|byte| usize::from(*byte)).sum();
    block[148..155].copy_from_slice(format!("{sum:06o}\0").as_bytes());
    block.extend(content.bytes().filter(|_| kind == FILE));
    block.resize(block.len().next_multiple_of(512), 0);
    block
}

fn build_file_entry(path: &str, content: &str) -> Vec<u8> {
    build_entry(path, FILE, content, content.len())
}

#[test]
fn installs_each_archive_format() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("kit/knots", "", "Tie it.");
    sandbox.write_file("kit/knots/notes/bowline.md", "A loop.");
    sandbox.write_file("kit/__MACOSX/knots/._SKILL.md", "x");
    let repository = Repository::new(&sandbox, "kit");
    for (format, name) in [("zip", "one.zip"), ("zip", "two.skill"), ("tar.gz", "three.tar.gz")] {
        repository.run_git(&["archive", &format!("--format={format}"), "-o", &format!("../{name}"), "HEAD"]);
        sandbox.run_ok(&["add", name, "--as", &name[..3]]);
        assert_eq!(sandbox.read_file(sandbox.locate_skill(&name[..3]).join("notes/bowline.md")), "A loop.");
    }
}

#[test]
fn rejects_an_invalid_archive_without_writing() {
    let sandbox = Sandbox::new();
    let outside = sandbox.root.join("outside.txt").display().to_string();
    let cases = [
        (build_file_entry("knots/../../outside.txt", "x"), "knots/../../outside.txt"),
        (build_file_entry(&outside, "x"), &outside),
        (build_entry("knots/up", SYMLINK, "../..", 0), "the link up"),
        ([build_entry("knots/in", SYMLINK, ".", 0), build_file_entry("knots/in/x", "x")].concat(), "the link knots/in"),
        (build_entry("knots/huge", FILE, "", 2 << 30), "1 GiB"),
        (build_entry("knots/short", FILE, "x", 9000), "cannot be read"),
        (build_file_entry(&format!("knots/{}x", "a/".repeat(40)), "x"), "32 nested folders"),
    ];
    for (invalid_entry, cause) in cases {
        sandbox.write_file(
            "bad.tar",
            [build_file_entry("knots/SKILL.md", &format_skill("knots")), invalid_entry].concat(),
        );
        assert_contains(&sandbox.run_err(&["add", "bad.tar", "--yes"]), cause);
    }
    assert!(list_skill_names(&sandbox).is_empty() && !sandbox.root.join("outside.txt").exists());
}

#[test]
fn includes_sibling_files_only_from_the_skill_directory() {
    let sandbox = Sandbox::new();
    for (directory, name, is_included) in
        [("knots", "knots", true), ("Downloads", "ropes", false), ("misc", "sails", false)]
    {
        sandbox.write_file(format!("{directory}/SKILL.md"), format_skill(name));
        sandbox.write_file(format!("{directory}/other.txt"), "x");
        sandbox.run_ok(&["add", &format!("{directory}/SKILL.md")]);
        assert_eq!(sandbox.locate_skill(name).join("other.txt").exists(), is_included, "{directory}");
    }
}
