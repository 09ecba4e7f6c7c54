//! How an export treats the existing content of its output path.

use super::{FILE, create_author};

const EXPORT_PLUGIN: [&str; 6] = ["export", "Web", "--format", "claude-plugin", "--out", "plugin"];

#[test]
fn preserves_a_repository_inside_a_plugin() {
    for path in ["skills/.git/HEAD", "skills/house/.git/HEAD", "agents/.git"] {
        let author = create_author();
        author.write_file("plugin/.git/HEAD", "top");
        author.run_ok(&EXPORT_PLUGIN);
        let file = author.write_file(format!("plugin/{path}"), "nested");
        assert!(author.run_err(&EXPORT_PLUGIN).contains("contains a git repository"));
        assert_eq!([author.read_file(file), author.read_file("plugin/.git/HEAD")], ["nested", "top"]);
    }
}

#[test]
fn removes_abandoned_staging_directories() {
    let author = create_author();
    for arguments in [&EXPORT_PLUGIN[..], &["export", "Web", "--out", "plugin"], &["export", "Web", "--out", "plugin"]]
    {
        author.write_file("plugin/.kitbag-staging-1/new/file", "partial");
        author.run_ok(arguments);
        assert!(!author.root.join("plugin/.kitbag-staging-1").exists(), "{arguments:?}");
    }
}

#[test]
fn creates_a_missing_output_directory() {
    let author = create_author();
    author.run_ok(&["export", "Web", "--out", "team/v1.2/"]);
    author.run_ok(&["export", "Web", "--out", "other/named.toml"]);
    author.run_ok(&["export", "house", "--format", "zip", "--out", "archives"]);
    for path in [&format!("team/v1.2/{FILE}"), "other/named.toml", "archives/house.zip"] {
        assert!(author.root.join(path).is_file(), "{path}");
    }
}
