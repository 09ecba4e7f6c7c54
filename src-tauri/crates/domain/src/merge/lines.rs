//! Three-way merging of lines. Unlike in diff3, hunks that are adjacent but do not overlap merge cleanly.

use std::collections::HashSet;
use std::ops::Range;

use similar::{DiffTag, TextDiff};

use super::text::{MergeSegment, TextConflict};
use crate::edit::DIFF_TIMEOUT;

const MINE: usize = 0;
const THEIRS: usize = 1;

/// One side's replacement of a range of base lines.
struct Hunk<'a> {
    side: usize,
    base_range: Range<usize>,
    removed: &'a [&'a str],
    inserted: &'a [&'a str],
}

/// A line of one side, and whether that side inserted it.
type SideLine<'a> = (&'a str, bool);

/// Merges `[base, mine, theirs]`, whose lines all end in `\n`. `first_line` is the line number at which `mine` starts.
pub(super) fn merge_lines(texts: [&str; 3], first_line: usize) -> Vec<MergeSegment> {
    let [base, mine, theirs] = texts.map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    if base.is_empty() {
        return compare_without_base(&mine, &theirs, first_line);
    }
    let mut hunks = find_hunks(MINE, &base, &mine);
    hunks.extend(find_hunks(THEIRS, &base, &theirs));
    hunks.sort_by_key(|hunk| (hunk.base_range.start, hunk.base_range.end));

    let mut builder = SegmentBuilder { segments: Vec::new(), pending: Default::default(), line: first_line };
    let mut base_index = 0;
    for group in group_hunks(&hunks) {
        let range = group[0].base_range.start..group.iter().map(|hunk| hunk.base_range.end).max().unwrap_or_default();
        let unchanged = &base[base_index..range.start];
        builder.push_merged_text(unchanged.concat(), unchanged.len());
        base_index = range.end;
        let sides = [MINE, THEIRS].map(|side| apply_hunks(&base, range.clone(), group, side));
        if group.len() == 1 || join_lines(&sides[MINE]) == join_lines(&sides[THEIRS]) {
            builder.push_merged_text(join_lines(&sides[group[0].side]), sides[MINE].len());
        } else {
            builder.pending.iter_mut().zip(sides).for_each(|(pending, lines)| pending.extend(lines));
        }
    }
    builder.push_merged_text(base[base_index..].concat(), 0);
    builder.flush_conflict();
    builder.segments
}

/// Returns the ranges of `old` and `new` that differ, in order.
fn find_changed_ranges(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut ranges: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    let (mut old_index, mut new_index) = (0, 0);
    for operation in TextDiff::configure().timeout(DIFF_TIMEOUT).diff_slices(old, new).ops() {
        let (tag, old_range, new_range) = operation.as_tag_tuple();
        let (old_end, new_end) = (old_index + old_range.len(), new_index + new_range.len());
        match ranges.last_mut() {
            _ if tag == DiffTag::Equal => {}
            Some(last) if last.0.end == old_index => (last.0.end, last.1.end) = (old_end, new_end),
            _ => ranges.push((old_index..old_end, new_index..new_end)),
        }
        (old_index, new_index) = (old_end, new_end);
    }
    ranges
}

/// A replacement that preserves the line count is split per line, so that only lines edited by both sides conflict.
fn find_hunks<'a>(side: usize, base: &'a [&'a str], changed: &'a [&'a str]) -> Vec<Hunk<'a>> {
    let mut hunks = Vec::new();
    let mut push_hunk = |old: Range<usize>, new: Range<usize>| {
        hunks.push(Hunk { side, removed: &base[old.clone()], inserted: &changed[new], base_range: old });
    };
    for (old, new) in find_changed_ranges(base, changed) {
        if old.len() == new.len() {
            old.zip(new).for_each(|(old, new)| push_hunk(old..old + 1, new..new + 1));
        } else {
            push_hunk(old, new);
        }
    }
    hunks
}

/// Splits sorted `hunks` into groups that can be applied independently of each other.
fn group_hunks<'a>(hunks: &'a [Hunk<'a>]) -> Vec<&'a [Hunk<'a>]> {
    let mut groups = Vec::new();
    let mut start = 0;
    let mut last_by_side: [Option<&Hunk>; 2] = [None, None];
    for (index, hunk) in hunks.iter().enumerate() {
        if index > start && !last_by_side[1 - hunk.side].is_some_and(|previous| previous.interferes_with(hunk)) {
            groups.push(&hunks[start..index]);
            (start, last_by_side) = (index, [None, None]);
        }
        last_by_side[hunk.side] = Some(hunk);
    }
    groups.extend(Some(&hunks[start..]).filter(|group| !group.is_empty()));
    groups
}

impl Hunk<'_> {
    /// Adjacent hunks interfere if they insert or remove the same line: applying both would make that edit twice.
    fn interferes_with(&self, next: &Hunk) -> bool {
        let shares_line = |left: &[&str], right: &[&str]| {
            let lines: HashSet<&str> = left.iter().copied().filter(|line| !line.trim().is_empty()).collect();
            right.iter().any(|line| lines.contains(line))
        };
        next.base_range.start < self.base_range.end
            || next.base_range == self.base_range
            || (next.base_range.start == self.base_range.end
                && (shares_line(self.inserted, next.inserted) || shares_line(self.removed, next.removed)))
    }
}

/// Returns the lines that `side` has in place of `base[range]`.
fn apply_hunks<'a>(base: &[&'a str], range: Range<usize>, group: &[Hunk<'a>], side: usize) -> Vec<SideLine<'a>> {
    let mut lines = Vec::new();
    let mut base_index = range.start;
    for hunk in group.iter().filter(|hunk| hunk.side == side) {
        lines.extend(base[base_index..hunk.base_range.start].iter().map(|line| (*line, false)));
        lines.extend(hunk.inserted.iter().map(|line| (*line, true)));
        base_index = hunk.base_range.end;
    }
    lines.extend(base[base_index..range.end].iter().map(|line| (*line, false)));
    lines
}

fn join_lines(lines: &[SideLine]) -> String {
    lines.iter().map(|(line, _)| *line).collect()
}

fn compare_without_base(mine: &[&str], theirs: &[&str], first_line: usize) -> Vec<MergeSegment> {
    let mut segments = Vec::new();
    let mut my_index = 0;
    for (my_range, their_range) in find_changed_ranges(mine, theirs) {
        segments.push(MergeSegment::Merged { text: mine[my_index..my_range.start].concat() });
        my_index = my_range.end;
        let (line, mine, theirs) = (first_line + my_range.start, mine[my_range].concat(), theirs[their_range].concat());
        segments.push(MergeSegment::Conflict(TextConflict {
            line,
            both: Some(format!("{mine}{theirs}")),
            mine,
            theirs,
        }));
    }
    segments.push(MergeSegment::Merged { text: mine[my_index..].concat() });
    segments
}

/// Joins consecutive conflicting groups into one conflict.
struct SegmentBuilder<'a> {
    segments: Vec<MergeSegment>,
    /// Each side's lines of the conflict that is not yet in `segments`.
    pending: [Vec<SideLine<'a>>; 2],
    /// The line number in the local file at which `pending` starts.
    line: usize,
}

impl SegmentBuilder<'_> {
    fn push_merged_text(&mut self, text: String, my_line_count: usize) {
        if !text.is_empty() || my_line_count > 0 {
            self.flush_conflict();
            self.segments.push(MergeSegment::Merged { text });
            self.line += my_line_count;
        }
    }

    fn flush_conflict(&mut self) {
        let [mine, theirs] = std::mem::take(&mut self.pending);
        let is_equal = |(left, right): &(&SideLine, &SideLine)| left.0 == right.0;
        let prefix_count = mine.iter().zip(&theirs).take_while(is_equal).count();
        let reversed_pairs = mine[prefix_count..].iter().rev().zip(theirs[prefix_count..].iter().rev());
        let suffix_count = reversed_pairs.take_while(is_equal).count();
        let [my_lines, their_lines] = [&mine, &theirs].map(|lines| &lines[prefix_count..lines.len() - suffix_count]);
        self.segments.push(MergeSegment::Merged { text: join_lines(&mine[..prefix_count]) });
        if !my_lines.is_empty() || !their_lines.is_empty() {
            // A base line that one side still has was replaced or removed by the other.
            let inserted = my_lines.iter().chain(their_lines).filter(|(_, is_inserted)| *is_inserted);
            self.segments.push(MergeSegment::Conflict(TextConflict {
                line: self.line + prefix_count,
                mine: join_lines(my_lines),
                theirs: join_lines(their_lines),
                both: Some(inserted.map(|(line, _)| *line).collect()),
            }));
        }
        self.segments.push(MergeSegment::Merged { text: join_lines(&mine[mine.len() - suffix_count..]) });
        self.line += mine.len();
    }
}
