//! Adopts files that Kitbag wrote but this manifest does not list, as in a moved, cloned or pulled project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fs_err as fs;
use kitbag_domain::tools::{DirectoryHash, block};

use super::desired_state::DesiredState;
use super::manifest::{AppliedItem, AppliedSubject, ApplyManifest, BlockRecord};
use super::plan::PlanBuilder;
use super::skills::is_copy;

/// Another project whose manifest records the same block in the same file.
struct MatchingProject<'a> {
    current_root: &'a Path,
    other_root: &'a Path,
    manifest: &'a ApplyManifest,
}

impl<'a> MatchingProject<'a> {
    fn find_record<T>(&self, records: &'a BTreeMap<PathBuf, T>, path: &Path) -> Option<&'a T> {
        records.get(&self.other_root.join(path.strip_prefix(self.current_root).ok()?))
    }

    fn has_skill_record(&self, skill: &Path, hash: &DirectoryHash) -> bool {
        self.find_record(&self.manifest.skills, skill).is_some_and(|hashes| hash.is_recorded_in(hashes))
    }
}

/// Records each existing block that equals what `added` would write, and the skill copies that belong to it.
pub(super) fn adopt_untracked_blocks(
    builder: &mut PlanBuilder,
    desired: &DesiredState,
    added: &[AppliedItem],
    others: &BTreeMap<String, ApplyManifest>,
) {
    let target = builder.target;
    let find_untracked_block = |item: &AppliedItem| {
        let file = target.resolve_path(item.get_instruction_file()?).ok()?;
        let hash = block::hash_block(block::render_block(desired.instructions.get(&file)?).as_bytes());
        if builder.new.blocks.get(&file).is_some_and(|record| record.hashes.contains(&hash)) {
            return None;
        }
        Some((target.resolve_path(&item.folder).ok()?, read_block_record(&file, &hash)?, file, hash))
    };
    let untracked_blocks: Vec<_> = added
        .iter()
        .filter(|item| matches!(item.subject, AppliedSubject::Assistant(_)))
        .filter_map(find_untracked_block)
        .collect();
    for (directory, mut record, file, hash) in untracked_blocks {
        let projects = others.iter().filter(|(key, _)| !key.is_empty());
        let matching_projects: Vec<_> = projects
            .filter_map(|(key, manifest)| {
                Some(MatchingProject { current_root: target.project.as_deref()?, other_root: Path::new(key), manifest })
            })
            .filter(|matching| {
                matching.find_record(&matching.manifest.blocks, &file).is_some_and(|old| old.hashes.contains(&hash))
            })
            .collect();
        for (path, copy) in desired.skills.iter().filter(|(path, _)| path.parent() == Some(directory.as_path())) {
            // A copy that equals the library directory may be the user's adopted original, so it needs a matching
            // project.
            let is_written = copy.hash.content != copy.original
                || (!matching_projects.is_empty()
                    && matching_projects.iter().all(|matching| matching.has_skill_record(path, &copy.hash)));
            if is_written && is_copy(path, copy) {
                builder.new.skills.insert(path.clone(), copy.hash.to_record());
            }
        }
        if let [matching] = &matching_projects[..] {
            record.gap = matching.find_record(&matching.manifest.blocks, &file).map_or(record.gap, |old| old.gap);
            inherit_records(&mut builder.new, desired, matching);
        }
        builder.add_warning(format!(
            "{} has this block already, so Kitbag keeps it up to date from now on.",
            target.format_path(&file)
        ));
        builder.new.blocks.insert(file, record);
    }
}

/// Adopts the changes that another Kitbag installation wrote and that git pulled.
pub(super) fn adopt_pulled_changes(builder: &mut PlanBuilder, desired: &DesiredState) {
    let has_a_record = |item: &&AppliedItem| {
        let file = item.get_instruction_file().and_then(|file| builder.target.resolve_path(file).ok());
        file.is_some_and(|file| builder.old.blocks.contains_key(&file))
    };
    let recorded: Vec<_> = builder.old.applications.iter().filter(has_a_record).cloned().collect();
    adopt_untracked_blocks(builder, desired, &recorded, &BTreeMap::new());
}

/// Copies the records of created directories and server entries from `matching`, since the disk does not show them.
fn inherit_records(new: &mut ApplyManifest, desired: &DesiredState, matching: &MatchingProject) {
    let folders =
        matching.manifest.folders.iter().filter_map(|directory| directory.strip_prefix(matching.other_root).ok());
    new.folders.extend(folders.map(|directory| matching.current_root.join(directory)));
    for path in desired.connections.keys() {
        if let Some(servers) = matching.find_record(&matching.manifest.servers, path) {
            new.servers.entry(path.clone()).or_insert_with(|| servers.clone());
        }
    }
}

fn read_block_record(file: &Path, hash: &str) -> Option<BlockRecord> {
    let bytes = read_regular_file(file)?;
    let range =
        block::find_blocks(&bytes).into_iter().find(|range| block::hash_block(&bytes[range.clone()]) == hash)?;
    let before = &bytes[..range.start];
    let gap = usize::from(before.ends_with(b"\n\n") || before.ends_with(b"\n\r\n"));
    Some(BlockRecord { hashes: [hash.to_owned()].into(), gap, made_file: range.len() == bytes.len() })
}

/// Whether `file` consists of one Kitbag block, which means that Kitbag created it.
pub(super) fn is_single_block(file: &Path) -> bool {
    read_regular_file(file)
        .is_some_and(|bytes| block::find_blocks(&bytes).first().is_some_and(|range| range.len() == bytes.len()))
}

/// Reports what an unapply leaves: paths that were desired `before` it, and any unmanaged block in `files`.
pub(super) fn report_leftovers(builder: &mut PlanBuilder, [before, after]: [&DesiredState; 2], files: &[PathBuf]) {
    let skills = before.skills.keys().filter(|path| !after.skills.contains_key(*path) && path.exists());
    let servers = before.connections.keys().filter(|path| !after.connections.contains_key(*path) && path.exists());
    let has_block =
        |path: &&PathBuf| read_regular_file(path).is_some_and(|bytes| !block::find_blocks(&bytes).is_empty());
    let blocks = files.iter().filter(|path| !after.instructions.contains_key(*path)).filter(has_block);
    let elsewhere = "has a Kitbag block that was written elsewhere (apply its assistant here to take it over)";
    let leftovers = skills
        .map(|path| (path, "was not written here by Kitbag"))
        .chain(servers.map(|path| (path, "has no server that Kitbag wrote here")))
        .chain(blocks.map(|path| (path, elsewhere)));
    for (path, reason) in leftovers {
        let is_named = builder.plan.obstacles.iter().any(|obstacle| Path::new(&obstacle.path) == path);
        if !is_named && builder.writes.iter().all(|write| write.get_path() != path) {
            builder.record_obstacle(path, reason, false, None);
        }
    }
}

fn read_regular_file(file: &Path) -> Option<Vec<u8>> {
    file.is_file().then(|| fs::read(file).ok()).flatten()
}
