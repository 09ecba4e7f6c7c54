//! Three-way merging of skill directories, file by file.

use std::collections::BTreeSet;

use super::{ConflictResolver, MergeConflict, MergeSide, TextMerge};
use crate::edit::{decode_if_text, encode_edited_text};
use crate::skill_directory::{FileKind, SkillDirectory, SkillDirectoryError, SkillFile, is_generated_file};
use crate::text::decode_text;

pub struct MergedDirectory {
    /// The merged files. An unresolved conflict takes the upstream side.
    pub directory: SkillDirectory,
    pub conflicts: Vec<MergeConflict>,
    /// The text files that have conflicts.
    pub text_merges: Vec<TextMerge>,
    /// Whether a side was chosen for every conflict.
    pub is_resolved: bool,
}

/// Merges `[base, mine, theirs]`, calling `choose_side` with each conflict's index. With an empty `base`, every
/// difference conflicts and no file is deleted.
pub fn merge_directories(
    [base, mine, theirs]: [&SkillDirectory; 3],
    choose_side: &dyn Fn(usize) -> Option<MergeSide>,
) -> Result<MergedDirectory, SkillDirectoryError> {
    let mut resolver =
        ConflictResolver { choose_side, conflicts: Vec::new(), text_merges: Vec::new(), is_resolved: true };
    let paths: BTreeSet<_> = mine.files().iter().chain(theirs.files()).map(|file| file.path.as_str()).collect();
    let merge_path = |path| merge_file(path, [base, mine, theirs].map(|directory| directory.get(path)), &mut resolver);
    let mut files: Vec<_> = paths.into_iter().filter_map(merge_path).collect();
    for path in find_file_directory_collisions(&files) {
        let is_my_file = mine.get(&path).is_some_and(|file| file.kind != FileKind::EmptyDirectory);
        let [mine, theirs] =
            if is_my_file { ["a file", "a folder"] } else { ["a folder", "a file"] }.map(str::to_owned);
        let keeps_mine = resolver.resolve_conflict(MergeConflict { path: path.clone(), line: None, mine, theirs })
            != MergeSide::Theirs;
        let directory_prefix = format!("{path}/");
        files.retain(|file| {
            if keeps_mine == is_my_file { !file.path.starts_with(&directory_prefix) } else { file.path != path }
        });
    }
    let ConflictResolver { conflicts: clashes, text_merges, is_resolved: is_settled, .. } = resolver;
    Ok(MergedDirectory {
        directory: SkillDirectory::new(files)?,
        conflicts: clashes,
        text_merges,
        is_resolved: is_settled,
    })
}

/// Returns the paths in `files` that are both a file and the ancestor of another file.
fn find_file_directory_collisions(files: &[SkillFile]) -> Vec<String> {
    let directories: BTreeSet<_> =
        files.iter().flat_map(|file| file.path.match_indices('/').map(|(end, _)| &file.path[..end])).collect();
    let collisions =
        files.iter().filter(|file| file.kind != FileKind::EmptyDirectory && directories.contains(&*file.path));
    collisions.map(|file| file.path.clone()).collect()
}

fn merge_file(
    path: &str,
    [base, mine, theirs]: [Option<&SkillFile>; 3],
    resolver: &mut ConflictResolver,
) -> Option<SkillFile> {
    let mut merged = if has_same_content(base, mine) || has_same_content(mine, theirs) {
        theirs?.clone()
    } else if has_same_content(base, theirs) || is_generated_file(path) {
        mine?.clone()
    } else if let (Some(file), Some(before), Some(my_text), Some(their_text)) = (
        mine,
        base.map_or(Some(String::new()), decode_losslessly),
        mine.and_then(decode_losslessly),
        theirs.and_then(decode_losslessly),
    ) {
        let text_merge = TextMerge::new(path, [&before, &my_text, &their_text]);
        let text = text_merge.render_text(|conflict| {
            let (mine, theirs) = (conflict.mine.clone(), conflict.theirs.clone());
            resolver.resolve_conflict(MergeConflict { path: path.to_owned(), line: Some(conflict.line), mine, theirs })
        });
        resolver.text_merges.extend(text_merge.has_conflicts().then_some(text_merge));
        SkillFile { path: path.to_owned(), kind: file.kind, bytes: encode_edited_text(&file.bytes, &text) }
    } else {
        let describe_change = |file: Option<&SkillFile>| match (base, file) {
            (_, None) => "deleted the file".to_owned(),
            (None, Some(file)) => format!("added the file ({} bytes)", file.bytes.len()),
            (Some(_), Some(file)) => format!("changed the file ({} bytes)", file.bytes.len()),
        };
        let side = resolver.resolve_conflict(MergeConflict {
            path: path.to_owned(),
            line: None,
            mine: describe_change(mine),
            theirs: describe_change(theirs),
        });
        if side == MergeSide::Theirs { theirs } else { mine }?.clone()
    };
    if let (Some(FileKind::File { mode }), Some(theirs)) = (mine.map(|file| file.kind), theirs.filter(is_regular)) {
        merged.kind = FileKind::File { mode: merge_mode(mode, base, theirs) };
    }
    Some(merged)
}

/// Applies an upstream change of the executable bit to `my_mode`. The other bits stay, since git records none of them.
fn merge_mode(my_mode: u32, base: Option<&SkillFile>, theirs: &SkillFile) -> u32 {
    match (base.map(SkillFile::is_executable), theirs.is_executable()) {
        (Some(false) | None, true) => my_mode | ((my_mode & 0o444) >> 2),
        (Some(true), false) => my_mode & !0o111,
        _ => my_mode,
    }
}

fn is_regular(file: &&SkillFile) -> bool {
    matches!(file.kind, FileKind::File { .. })
}

/// Compares kind and bytes only; modes are merged separately.
pub(super) fn has_same_content(left: Option<&SkillFile>, right: Option<&SkillFile>) -> bool {
    let [left, right] = [left, right].map(|file| file.map(|file| (std::mem::discriminant(&file.kind), &file.bytes)));
    left == right
}

/// Returns the text of `file` only if it is a regular file that decodes without replacement characters.
fn decode_losslessly(file: &SkillFile) -> Option<String> {
    decode_if_text(&file.bytes).filter(|_| is_regular(&file) && !decode_text(&file.bytes).1)
}
