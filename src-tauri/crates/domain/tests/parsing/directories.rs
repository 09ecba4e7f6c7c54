use kitbag_domain::skill_directory::{FileKind, SkillDirectory, SkillDirectoryError, SkillFile};

fn make_symlink(path: &str, target: &str) -> SkillFile {
    SkillFile { kind: FileKind::Symlink, ..SkillFile::new_regular(path, target) }
}

#[test]
fn rejects_paths_outside_directory() {
    for path in ["../x", "/x", "a/../../x", "a\\..\\x", ".git/hooks/pre-commit", "a/.GIT/config"] {
        assert_eq!(
            SkillDirectory::new(vec![SkillFile::new_regular(path, "")]),
            Err(SkillDirectoryError::UnsafePath(path.to_owned()))
        );
    }
    assert_eq!(
        SkillDirectory::new(vec![make_symlink("a", "b"), SkillFile::new_regular("A/x", "")]),
        Err(SkillDirectoryError::UnsafePath("A/x".to_owned()))
    );
}

#[test]
fn rejects_direct_and_chained_symlink_escapes() {
    for target in ["/etc/hosts", "../x", "here/../x", "HERE/..", "out", "C:\\x"] {
        let files = vec![make_symlink("here", "."), make_symlink("out", target)];
        assert_eq!(SkillDirectory::new(files), Err(SkillDirectoryError::UnsafeSymlink("out".to_owned())), "{target}");
    }
}

#[test]
fn resolves_internal_symlink_on_read() {
    let directory =
        SkillDirectory::new(vec![make_symlink("docs/now.md", "../v2.md"), SkillFile::new_regular("v2.md", "two")])
            .unwrap();
    assert_eq!(directory.read_file("docs/now.md"), Some(&b"two"[..]));
    assert_eq!(directory.read_file("../v2.md"), None);
}

#[test]
fn hashes_paths_and_content_except_generated_files() {
    let hash = |files: &[(&str, &str)]| {
        SkillDirectory::new(files.iter().map(|(path, text)| SkillFile::new_regular(*path, *text)).collect())
            .unwrap()
            .compute_hash()
    };
    assert_eq!(hash(&[("a", "1"), ("b", "2")]), hash(&[("b", "2"), (".DS_Store", "x"), ("a", "1")]));
    assert_ne!(hash(&[("a", "1")]), hash(&[("a", "2")]));
    assert_ne!(hash(&[("a", "b1")]), hash(&[("ab", "1")]));
}
