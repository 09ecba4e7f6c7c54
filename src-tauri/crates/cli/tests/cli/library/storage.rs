//! How versions, the trash and merge bases are stored: deduplication, modes and unreadable data.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::{edit_skill, find_row, read_skill};
use crate::support::Sandbox;

const ASSET_BYTES: usize = 1 << 20;

fn list_files(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { list_files(&path) } else { vec![path] }).collect()
}

/// Lists the files below `versions/{subdirectory}`.
fn list_stored_files(sandbox: &Sandbox, subdirectory: &str) -> Vec<PathBuf> {
    list_files(&sandbox.home.join(".kitbag/versions").join(subdirectory))
}

/// Returns the size of `versions/` in multiples of `ASSET_BYTES`. Hard links count once.
fn count_stored_assets(sandbox: &Sandbox) -> usize {
    let metadata = list_stored_files(sandbox, "").into_iter().map(|path| fs::metadata(path).unwrap());
    let inodes: HashSet<_> = metadata.map(|metadata| (metadata.ino(), metadata.len())).collect();
    inodes.iter().map(|(_, size)| *size as usize).sum::<usize>() / ASSET_BYTES
}

fn publish_update(sandbox: &Sandbox, body: &str) {
    sandbox.write_skill("src/demo", "", body);
    sandbox.run_ok(&["update", "demo"]);
}

fn corrupt_metadata(sandbox: &Sandbox, subdirectory: &str) -> (PathBuf, Vec<u8>) {
    let path = list_stored_files(sandbox, subdirectory).into_iter().find(|path| path.ends_with("kept.json")).unwrap();
    let original = fs::read(&path).unwrap();
    fs::write(&path, "{").unwrap();
    (path, original)
}

#[test]
fn deduplicates_stored_files_without_linking_the_library() {
    let sandbox = Sandbox::new();
    let asset = vec![0; ASSET_BYTES];
    sandbox.write_file("src/demo/asset.bin", &asset);
    sandbox.install_skill("demo", "", "Version 0");
    (1..4).for_each(|version| publish_update(&sandbox, &format!("Version {version}")));
    sandbox.run_ok(&["remove", "demo"]);
    assert_eq!(count_stored_assets(&sandbox), 1);

    sandbox.run_ok(&["restore", "demo"]);
    let live_asset = sandbox.locate_skill("demo").join("asset.bin");
    fs::write(&live_asset, "Modified in place").unwrap();
    sandbox.run_ok(&["trash", "--empty"]);
    assert!(sandbox.run_ok(&["diff", "demo"]).contains("asset.bin"));
    sandbox.run_ok(&["restore", "demo"]);
    assert!(fs::read(&live_asset).unwrap() == asset);
    assert!(list_files(&sandbox.locate_skill("demo")).iter().all(|path| fs::metadata(path).unwrap().nlink() == 1));

    sandbox.run_ok(&["remove", "demo"]);
    sandbox.run_ok(&["trash", "--empty"]);
    assert_eq!(list_stored_files(&sandbox, ""), Vec::<PathBuf>::new());
}

#[test]
fn treats_a_mode_change_as_an_edit_or_an_update() {
    let sandbox = Sandbox::new();
    let published = sandbox.write_file("src/demo/run.sh", "echo");
    sandbox.install_skill("demo", "", "Text");
    let installed = sandbox.locate_skill("demo").join("run.sh");
    let set_mode = |path: &Path, mode| fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    set_mode(&installed, 0o755);
    assert_eq!(find_row(&sandbox, "demo")["modified"], true);
    set_mode(&installed, 0o644);
    assert_eq!(find_row(&sandbox, "demo")["modified"], false);

    set_mode(&published, 0o755);
    assert_eq!(sandbox.run_json(&["update", "demo"])[0]["status"], "updated");
    assert_eq!(fs::metadata(&installed).unwrap().mode() & 0o777, 0o755);
    assert_eq!(find_row(&sandbox, "demo")["modified"], false);
}

#[test]
fn reports_unreadable_version_metadata_and_retains_the_merge_base() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "First");
    publish_update(&sandbox, "Second");
    let (path, original) = corrupt_metadata(&sandbox, "earlier");
    assert!(sandbox.run_err(&["versions", "demo"]).contains(path.to_str().unwrap()));
    assert!(sandbox.run_err(&["trash", "--empty"]).contains(path.to_str().unwrap()));

    fs::write(path, original).unwrap();
    sandbox.run_ok(&["restore", "demo"]);
    edit_skill(&sandbox, "demo", "First", "Mine");
    assert!(sandbox.run_ok(&["diff", "demo"]).contains("-First"));
}

#[test]
fn reports_and_restores_a_trash_entry_with_unreadable_metadata() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "First");
    sandbox.run_ok(&["remove", "demo"]);
    let (path, _) = corrupt_metadata(&sandbox, "trash");
    assert!(sandbox.run_err(&["trash"]).contains(path.to_str().unwrap()));
    assert!(sandbox.run_err(&["trash", "--empty"]).contains(path.to_str().unwrap()));
    assert!(sandbox.run_json(&["restore", "demo"])["warning"].is_object());
    assert!(read_skill(&sandbox, "demo").contains("First"));
}

#[test]
fn reports_an_unreadable_pack_and_retains_its_objects() {
    let sandbox = Sandbox::new();
    sandbox.write_file("src/demo/asset.bin", vec![0; ASSET_BYTES]);
    sandbox.install_skill("demo", "", "First");
    edit_skill(&sandbox, "demo", "First", "Mine");
    let pack = list_stored_files(&sandbox, "bases").remove(0);
    fs::write(&pack, "truncated").unwrap();
    assert!(sandbox.run_err(&["diff", "demo"]).contains(pack.to_str().unwrap()));
    assert!(sandbox.run_err(&["trash", "--empty"]).contains(pack.to_str().unwrap()));
    assert_eq!(count_stored_assets(&sandbox), 1);
}
