use kitbag_domain::redaction::Redactor;
use kitbag_domain::skill_directory::{FileKind, SkillDirectory, SkillFile};

fn create_directory() -> SkillDirectory {
    let files = [
        (".env", "LOGIN=hush"),
        (".env.example", "LOGIN="),
        (".gitignore", "cache/"),
        ("cache/data.txt", "cached"),
        ("local.txt", "LOGIN=hush"),
        ("notes.md", "Notes."),
        ("private/credentials.json", "hush"),
        ("servers.json", r#"{"mcpServers": {"db": {"command": "db", "env": {"DB_PASS": "hush"}}}}"#),
    ];
    let symlinks = [
        ("settings.txt", ".env"),
        ("chain.txt", "settings.txt"),
        ("directory", "private"),
        ("prod.env", "local.txt"),
        ("test.env", ".env.example"),
        ("cached.txt", "cache/data.txt"),
        ("readme.md", "notes.md"),
        ("mcp.json", "servers.json"),
    ];
    let files = files.map(|(path, text)| SkillFile::new_regular(path, text));
    let symlinks =
        symlinks.map(|(path, target)| SkillFile { kind: FileKind::Symlink, ..SkillFile::new_regular(path, target) });
    SkillDirectory::new([files, symlinks].concat()).unwrap()
}

#[test]
fn refuses_every_path_to_a_secret_file() {
    let directory = create_directory();
    let read_file = |path| Redactor::default().redact_requested_file(&directory, path);
    for path in ["settings.txt", "chain.txt", ".env/.", "directory/../.env/", "directory/credentials.json", "local.txt"]
    {
        assert_eq!(read_file(path), Err(format!("{path} is private")));
    }
    assert_eq!(read_file("readme.md").as_deref(), Ok("Notes."));
    assert!(read_file("mcp.json").unwrap().contains("${DB_PASS}"));
}

#[test]
fn omits_symlinks_to_omitted_files() {
    let mut redactor = Redactor::default();
    let redacted = redactor.redact_directory("a", create_directory()).unwrap();
    let paths: Vec<_> = redacted.files().iter().map(|file| file.path.as_str()).collect();
    assert_eq!(paths, [".env.example", ".gitignore", "mcp.json", "notes.md", "readme.md", "servers.json"]);
    assert!(redacted.files().iter().all(|file| !String::from_utf8_lossy(&file.bytes).contains("hush")));
    assert!(redactor.omissions().iter().any(|omission| omission.path == "a/chain.txt"));

    let published = Redactor::default().redact_published_directory("a", create_directory()).unwrap();
    assert!(published.read_file("cached.txt").is_some() && published.get("settings.txt").is_none());
}
