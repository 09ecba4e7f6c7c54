//! Skill sources, tested against loopback servers.

mod archives;
mod catalog;
mod git;
pub mod repository;
pub mod server;
mod web;

use crate::support::Sandbox;

fn list_skill_names(sandbox: &Sandbox) -> Vec<String> {
    sandbox.run_and_pluck(&["list"], "name")
}

fn format_skill(name: &str) -> String {
    format!("---\nname: {name}\ndescription: About {name}.\n---\nDo it.\n")
}
