use std::fs;

use kitbag_engine::settings::PreferenceChanges;

use crate::support::{Sandbox, assert_contains, execute_sql, open_engine};

/// Returns the preference, which `KITBAG_OFFLINE` does not affect.
fn is_offline(sandbox: &Sandbox) -> bool {
    open_engine(sandbox).get_settings().unwrap().preferences.offline
}

fn set_offline(sandbox: &Sandbox, offline: bool) {
    let engine = open_engine(sandbox);
    engine.save_preferences(PreferenceChanges { offline: Some(offline), ..Default::default() }).unwrap();
}

fn delete_database(sandbox: &Sandbox) {
    for name in ["kitbag.db", "kitbag.db-wal", "kitbag.db-shm"] {
        let _ = fs::remove_file(sandbox.home.join(".kitbag").join(name));
    }
}

fn corrupt_database(sandbox: &Sandbox) {
    delete_database(sandbox);
    sandbox.write_file("home/.kitbag/kitbag.db", [7; 9000]);
}

#[test]
fn retains_offline_mode_after_corruption_and_restore() {
    for flag in ["--restore", "--dismiss"] {
        let sandbox = Sandbox::new();
        sandbox.run_ok(&["assistant", "create", "Web"]);
        set_offline(&sandbox, true);
        corrupt_database(&sandbox);
        assert!(is_offline(&sandbox));
        sandbox.run_ok(&["backup", flag]);
        assert!(is_offline(&sandbox));
        set_offline(&sandbox, false);
        assert!(!is_offline(&sandbox));
    }
}

#[test]
fn retains_an_unmarked_offline_preference_after_database_loss() {
    let sandbox = Sandbox::new();
    assert!(!is_offline(&sandbox));
    execute_sql(&sandbox, r#"INSERT INTO settings VALUES ('preferences', '{"offline":true}')"#);
    assert!(is_offline(&sandbox));
    delete_database(&sandbox);
    assert!(is_offline(&sandbox));
}

#[test]
fn enables_offline_mode_after_corruption_unless_a_backup_disables_it() {
    let sandbox = Sandbox::new();
    sandbox.run_ok(&["assistant", "create", "Web"]);
    corrupt_database(&sandbox);
    assert!(!is_offline(&sandbox));

    fs::remove_dir_all(sandbox.home.join(".kitbag/backups")).unwrap();
    corrupt_database(&sandbox);
    assert!(is_offline(&sandbox));
    assert_contains(&sandbox.run_err(&["add", "https://host.invalid/kit.git"]), ".kitbag/offline");
}
