//! Builds the frontend, so that `cargo build` and `cargo install` produce a complete app.

use std::path::Path;
use std::process::Command;

const FRONTEND_DIRECTORY: &str = "../ui";

fn main() {
    for input in ["src", "index.html", "package-lock.json", "vite.config.ts"] {
        println!("cargo::rerun-if-changed={FRONTEND_DIRECTORY}/{input}");
    }
    let read_mtime =
        |file: &str| Path::new(FRONTEND_DIRECTORY).join(file).metadata().and_then(|metadata| metadata.modified()).ok();
    if read_mtime("node_modules/.package-lock.json") < read_mtime("package-lock.json") {
        run_npm(&["ci", "--include=dev", "--no-audit", "--no-fund"]);
    }
    run_npm(&["run", "build"]);
    tauri_build::build();
}

fn run_npm(arguments: &[&str]) {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    // Cargo reads a build script's stdout as instructions.
    let status =
        Command::new(program).args(arguments).current_dir(FRONTEND_DIRECTORY).stdout(std::io::stderr()).status();
    let status = status.expect("building Kitbag's frontend requires Node.js 26 or later, with npm, on PATH");
    assert!(status.success(), "`npm {}` failed in ui/", arguments.join(" "));
}
