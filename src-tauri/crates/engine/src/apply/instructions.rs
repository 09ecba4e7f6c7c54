//! Plans the marked block in instruction files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fs_err as fs;
use kitbag_domain::tools::block;
use kitbag_platform::files::ignore_not_found;
use kitbag_platform::{Error, Result};

use super::desired_state::DesiredState;
use super::manifest::BlockRecord;
use super::plan::{ApplyAction, ApplyPart, FileOperation, PlanBuilder};

pub(super) fn plan_instruction_blocks(builder: &mut PlanBuilder, desired: &DesiredState) {
    let old = builder.old;
    let mut recorded = BTreeMap::new();
    for (path, block) in &old.blocks {
        match builder.resolve_path(path) {
            Some(path) => _ = recorded.insert(path, block),
            None => drop(builder.new.blocks.insert(path.clone(), block.clone())),
        }
    }
    for path in recorded.keys().chain(desired.instructions.keys()).collect::<BTreeSet<_>>() {
        let record = recorded.get(path).copied();
        let text = desired.instructions.get(path).map(|text| block::render_block(text));
        let record = match builder.check_result(path, read_shared_file(path)) {
            Some(file) => plan_block(builder, path, file, record, text),
            None => record.cloned(),
        };
        builder.new.blocks.extend(record.map(|record| (path.clone(), record)));
    }
}

/// Reads a file that the user also edits, or returns `None` if it is absent. Fails if it cannot be rewritten safely.
pub(super) fn read_shared_file(path: &Path) -> Result<Option<Vec<u8>>> {
    let Some(metadata) = ignore_not_found(fs::metadata(path))? else { return Ok(None) };
    if !metadata.is_file() || metadata.permissions().readonly() {
        return Err(Error::invalid(format!("{} is read-only or is not a file", path.display())));
    }
    let bytes = fs::read(path)?;
    if bytes.contains(&0) {
        return Err(Error::invalid(format!(
            "{} is not UTF-8, so the tool cannot read it; save it as UTF-8",
            path.display()
        )));
    }
    Ok(Some(bytes))
}

/// Plans the block `text` for `path`, and returns the new manifest record.
fn plan_block(
    builder: &mut PlanBuilder,
    path: &Path,
    file: Option<Vec<u8>>,
    record: Option<&BlockRecord>,
    text: Option<String>,
) -> Option<BlockRecord> {
    let made_file = file.is_none() || record.is_some_and(|record| record.made_file);
    let (expected, file) = (file.clone(), file.unwrap_or_default());
    let hash = text.as_ref().map(|text| block::hash_block(text.as_bytes()));
    let blocks: Vec<_> =
        block::find_blocks(&file).into_iter().map(|range| (block::hash_block(&file[range.clone()]), range)).collect();
    let managed =
        record.and_then(|record| Some((record, blocks.iter().find(|(hash, _)| record.hashes.contains(hash))?)));
    let (action, bytes, gap) = match (managed, &text) {
        (Some((record, (old, _))), Some(_)) if Some(old) == hash.as_ref() => {
            return Some(BlockRecord { hashes: hash.into_iter().collect(), ..*record });
        }
        (Some((record, (_, range))), Some(text)) => {
            (ApplyAction::Update, block::replace_block(&file, range.clone(), text), record.gap)
        }
        (Some((record, (_, range))), None) => {
            (ApplyAction::Remove, block::remove_block(&file, range.clone(), record.gap), 0)
        }
        (None, Some(text)) if blocks.is_empty() => {
            let (bytes, gap) = block::append_block(&file, text);
            (ApplyAction::Add, bytes, gap)
        }
        _ => {
            if !blocks.is_empty() && blocks.iter().all(|(old, _)| Some(old) != hash.as_ref()) {
                let reason = "has a Kitbag block that was edited or written elsewhere (delete the block and apply again to get a new one)";
                builder.record_obstacle(path, reason, text.is_some(), None);
            }
            return text.and(record.cloned());
        }
    };
    let content = Some(bytes).filter(|bytes| !(made_file && bytes.is_empty()));
    builder.add_write(
        action,
        ApplyPart::Instructions,
        FileOperation::File { path: path.to_owned(), expected, content },
    );
    Some(BlockRecord { hashes: [hash?].into(), gap, made_file })
}
