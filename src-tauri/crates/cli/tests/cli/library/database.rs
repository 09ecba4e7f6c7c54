use std::fs;

use super::{find_row, get_prompt};
use crate::support::Sandbox;

/// Replaces the database with the result of applying `corrupt` to the bytes of its latest backup.
fn corrupt_database(sandbox: &Sandbox, corrupt: fn(Vec<u8>) -> Vec<u8>) {
    let home = sandbox.home.join(".kitbag");
    let backup = fs::read_dir(home.join("backups")).unwrap().map(|entry| entry.unwrap().path()).max().unwrap();
    sandbox.write_file(home.join("kitbag.db"), corrupt(fs::read(backup).unwrap()));
    for log in ["kitbag.db-wal", "kitbag.db-shm"].map(|name| home.join(name)).iter().filter(|log| log.exists()) {
        fs::remove_file(log).unwrap();
    }
}

#[test]
fn quarantines_a_corrupt_database_and_restores_its_backup() {
    let corruptions: [fn(Vec<u8>) -> Vec<u8>; 4] = [
        |_| b"not a database".repeat(500),
        |_| Vec::new(),
        |intact| intact[..intact.len() / 2].to_vec(),
        |intact| [&intact[..20_480], &vec![0xff; intact.len() - 20_480]].concat(),
    ];
    for corrupt in corruptions {
        let sandbox = Sandbox::new();
        sandbox.install_skill("demo", "", "Text");
        sandbox.create_assistant("Web", &["demo"]);
        corrupt_database(&sandbox, corrupt);

        let output = sandbox.run_command(&["list"]);
        assert!(output.status.success() && output.stdout.starts_with(b"demo"), "{output:?}");
        assert!(String::from_utf8(output.stderr).unwrap().contains("kitbag backup --restore"));
        let directory = sandbox.run_json(&["backup"])["folder"].as_str().unwrap().to_owned();
        assert!(std::path::Path::new(&directory).join("kitbag.db").exists());

        sandbox.run_ok(&["assistant", "create", "Web", "--persona", "Made since"]);
        sandbox.run_ok(&["trash", "--empty"]);
        sandbox.run_ok(&["backup", "--restore"]);
        assert_eq!(sandbox.run_and_pluck(&["assistant", "list"], "name"), ["Web", "Web (restored)"]);
        assert!(get_prompt(&sandbox, "Web (restored)").contains("Text"));
        assert_eq!(find_row(&sandbox, "demo")["source"], "demo");
        assert_eq!(sandbox.run_command(&["diff", "demo"]).stderr, b"");
    }
}

#[test]
fn retains_skills_and_trash_without_an_intact_backup() {
    let sandbox = Sandbox::new();
    ["kept", "removed"].iter().for_each(|name| sandbox.install_skill(name, "", "Text"));
    sandbox.run_ok(&["remove", "removed"]);
    corrupt_database(&sandbox, |_| vec![7; 9000]);
    for backup in fs::read_dir(sandbox.home.join(".kitbag/backups")).unwrap() {
        fs::write(backup.unwrap().path(), "damaged too").unwrap();
    }
    sandbox.run_ok(&["restore", "removed"]);
    assert_eq!(sandbox.run_and_pluck(&["list"], "name"), ["kept", "removed"]);
    assert!(sandbox.run_err(&["backup", "--restore"]).contains("no backup is available"));
    sandbox.run_ok(&["backup", "--dismiss"]);
    assert_eq!(sandbox.run_command(&["list"]).stderr, b"");
}

#[test]
fn quarantines_a_large_database_when_a_query_finds_corruption() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "Text");
    corrupt_database(&sandbox, |mut bytes| {
        let origin = bytes.windows(10).position(|window| window == b"\"standing\"").unwrap();
        bytes[origin / 4096 * 4096..][..4096].fill(0xff);
        bytes.resize(1 << 20, 0);
        bytes
    });
    assert!(sandbox.run_err(&["list"]).contains("set aside"));
    sandbox.run_ok(&["backup", "--restore"]);
    assert_eq!(find_row(&sandbox, "demo")["source"], "demo");
}
