//! Permissions, offline mode, concurrent updates, credentials and the cache, under default settings.

mod cache;
mod credentials;
mod offline;
mod records;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::support::{Sandbox, assert_contains};

fn get_mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o7777
}

#[test]
fn restricts_the_home_directory_to_its_owner() {
    let sandbox = Sandbox::new();
    let root = sandbox.home.join(".kitbag");
    sandbox.install_skill("demo", "", "Text");
    assert_eq!(get_mode(&root), 0o700);

    fs::set_permissions(&root, PermissionsExt::from_mode(0o775)).unwrap();
    sandbox.run_ok(&["list"]);
    assert_eq!(get_mode(&root), 0o700);
}

#[test]
fn reports_a_shared_sticky_directory_without_changing_its_mode() {
    let sandbox = Sandbox::new();
    fs::set_permissions(&sandbox.home, PermissionsExt::from_mode(0o1777)).unwrap();
    let output = sandbox.build_command(&["doctor"]).env("KITBAG_HOME", &sandbox.home).output().unwrap();
    assert_contains(&String::from_utf8_lossy(&output.stdout), "it is a shared directory");
    assert_eq!(get_mode(&sandbox.home), 0o1777);
}
