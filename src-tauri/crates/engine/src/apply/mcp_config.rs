//! Plans Kitbag's entries in a project's `.mcp.json`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use kitbag_domain::connection::Connection;
use kitbag_domain::invocation::build_mcp_config;
use kitbag_domain::text::compute_sha256_hex;
use kitbag_domain::tools::mcp_json;
use serde_json::Value;

use super::desired_state::DesiredState;
use super::instructions::read_shared_file;
use super::manifest::{InitialContent, ServerRecord};
use super::plan::{ApplyAction, ApplyPart, FileOperation, PlanBuilder};

pub(super) fn plan_mcp_servers(builder: &mut PlanBuilder, desired: &DesiredState) {
    let old = builder.old;
    let recorded: BTreeMap<_, _> =
        old.servers.iter().filter_map(|(path, keys)| Some((builder.resolve_path(path)?, keys))).collect();
    for path in recorded.keys().chain(desired.connections.keys()).collect::<BTreeSet<_>>() {
        let record = recorded.get(path).copied().cloned().unwrap_or_default();
        let connections = desired.connections.get(path).map_or(&[][..], Vec::as_slice);
        let planned_record = builder.check_result(path, read_shared_file(path)).and_then(|file| {
            plan_server_entries(builder, path, file.as_deref(), &record, connections, desired).or_else(|| {
                builder.record_obstacle(path, &mcp_json::describe_parse_error(&file.unwrap_or_default()), true, None);
                None
            })
        });
        let record = Some(planned_record.unwrap_or(record)).filter(|record| !record.keys.is_empty());
        builder.new.servers.extend(record.map(|record| (path.clone(), record)));
    }
}

/// Plans the entries of one file, and returns the new record, or `None` if the file cannot be parsed.
fn plan_server_entries(
    builder: &mut PlanBuilder,
    path: &Path,
    file: Option<&[u8]>,
    old: &ServerRecord,
    connections: &[Connection],
    desired: &DesiredState,
) -> Option<ServerRecord> {
    let existing = file.map(|bytes| String::from_utf8(bytes.to_vec())).transpose().ok()?;
    let mut new = ServerRecord { keys: BTreeMap::new(), ..old.clone() };
    let before = match existing {
        Some(text) if !mcp_json::is_blank(&text) => text,
        blank => {
            new.start = blank.map_or(InitialContent::NoFile, InitialContent::Blank);
            mcp_json::EMPTY_FILE.to_owned()
        }
    };
    let present = mcp_json::parse_servers(&before)?;
    let desired_servers = mcp_json::parse_servers(&build_mcp_config(connections).to_string())?;
    let mut text = before.clone();
    for name in old.keys.keys().chain(desired_servers.keys()).collect::<BTreeSet<_>>() {
        let (existing_entry, server) = (present.get(name), desired_servers.get(name));
        let hashes = old.keys.get(name);
        if server.is_none() && desired.is_frozen_server(name) {
            new.keys.extend(hashes.map(|hashes| (name.clone(), hashes.clone())));
            continue;
        }
        let is_managed = |entry: &Value| {
            hashes.is_some_and(|hashes| hashes.contains(&hash_server(entry)) || existing_entry == server)
        };
        if existing_entry.is_some_and(|entry| !is_managed(entry)) {
            if existing_entry != server {
                builder.record_obstacle(path, &format!("has a server of yours named {name}"), server.is_some(), None);
                // The record stays, so that the entry is managed again if the user reverts the edit.
                new.keys.extend(server.and(hashes).map(|hashes| (name.clone(), hashes.clone())));
            }
            continue;
        }
        new.keys.extend(server.map(|server| (name.clone(), [hash_server(server)].into())));
        if existing_entry.is_some() && existing_entry != server {
            text = mcp_json::remove_server(&text, name)?;
        }
        if let Some(server) = server.filter(|_| existing_entry != server) {
            if !mcp_json::has_section(&text) {
                (text, new.made_section) = (mcp_json::add_section(&text)?, true);
            }
            text = mcp_json::add_server(&text, name, server)?;
        }
    }
    if text != before {
        if new.made_section && mcp_json::parse_servers(&text)?.is_empty() {
            text = mcp_json::remove_section(&text)?;
        }
        let action = match (old.keys.is_empty(), new.keys.is_empty()) {
            (true, _) => ApplyAction::Add,
            (_, true) => ApplyAction::Remove,
            _ => ApplyAction::Update,
        };
        let is_empty = text.split_whitespace().eq(mcp_json::EMPTY_FILE.split_whitespace());
        let text = match &new.start {
            InitialContent::NoFile if is_empty => None,
            InitialContent::Blank(blank) if is_empty => Some(blank.clone()),
            _ => Some(text),
        };
        let (expected, content) = (file.map(<[u8]>::to_vec), text.map(String::into_bytes));
        builder.add_write(
            action,
            ApplyPart::Connections,
            FileOperation::File { path: path.to_owned(), expected, content },
        );
    }
    Some(new)
}

fn hash_server(server: &Value) -> String {
    compute_sha256_hex(server.to_string())
}
