//! Commands that compare installed skills with their sources and update them.

use std::collections::BTreeMap;

use clap::{Args, Subcommand, ValueEnum};
use kitbag_domain::merge::{FileDiff, MergeConflict, MergeSegment, MergeSide};
use kitbag_domain::redaction::Redactor;
use kitbag_engine::library::{
    Approval, DiffSkill, PinSkills, SkillComparison, UpdateOutcome, UpdateSkills, UpdateStatus,
};
use kitbag_engine::redaction::register_skill;
use kitbag_engine::{Error, Result};

use crate::commands::add::format_review;
use crate::context::Context;
use crate::output::{format_count, print_stderr};

#[derive(Subcommand)]
pub enum Command {
    /// Take new versions from the sources, merged with your edits
    Update(Update),
    /// List the skills whose source has a new version
    Outdated,
    /// Show your edits to a skill, and what its source has changed
    Diff {
        name: String,
        /// Only your edits; the source is not contacted
        #[arg(long)]
        local: bool,
        /// What changed since this earlier version, as `versions` lists it
        #[arg(long, conflicts_with = "local")]
        id: Option<String>,
    },
    /// Keep skills at their present version
    Pin {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
    },
    /// Let pinned skills be updated again
    Unpin {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
    },
}

#[derive(Args)]
pub struct Update {
    /// Without a name, every skill that is not pinned
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Where your edits clash with the new version, keep this side
    #[arg(long, value_name = "SIDE")]
    keep: Option<Keep>,
    /// Print the plan and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Keep {
    Mine,
    Theirs,
    Both,
}

/// The merge side of each [`Keep`] variant, in declaration order.
const SIDES: [MergeSide; 3] = [MergeSide::Mine, MergeSide::Theirs, MergeSide::Both];

impl Command {
    pub fn run_command(self, context: &Context) -> Result<()> {
        match self {
            Self::Update(update) => update.run_command(context),
            Self::Outdated => Update { names: Vec::new(), keep: None, dry_run: true }.run_command(context),
            Self::Diff { name, local, id } => print_diff(context, &name, local, id),
            Self::Pin { names } => set_pinned(context, names, true),
            Self::Unpin { names } => set_pinned(context, names, false),
        }
    }
}

impl Update {
    fn run_command(self, context: &Context) -> Result<()> {
        let request = UpdateSkills {
            names: self.names,
            dry_run: Some(self.dry_run),
            approval: context.yes.then_some(Approval::Everything),
            keep: self.keep.map(|keep| SIDES[keep as usize]),
            include_text_merges: Some(true),
            ..UpdateSkills::default()
        };
        let mut outcomes = run_update(context, &request)?;
        for outcome in outcomes.iter_mut().filter(|_| !self.dry_run) {
            resolve_interactively(context, outcome, request.clone())?;
        }
        outcomes.iter_mut().for_each(|outcome| outcome.text_merges.clear());
        outcomes.iter().filter_map(build_error).for_each(|error| context.report_error(&error));
        let reviewed = outcomes.iter().filter(|outcome| !outcome.review.is_empty());
        let redactor = create_redactor(context, reviewed.map(|outcome| outcome.name.as_str()));
        context.print_redacted(redactor, &outcomes, |outcomes| {
            let mut lines: Vec<_> =
                outcomes.iter().filter_map(|outcome| format_outcome(outcome, self.dry_run)).collect();
            match outcomes.iter().filter(|outcome| outcome.status == UpdateStatus::Current).count() {
                _ if outcomes.is_empty() => lines.push("No installed skill has a source".to_owned()),
                0 => {}
                current => lines.push(format!("{} up to date", format_count(current, "skill"))),
            }
            lines.join("\n")
        })
    }
}

/// Returns the output redactor, with the connections of the skills `names` registered even if they are not attached.
fn create_redactor<'a>(context: &Context, names: impl IntoIterator<Item = &'a str>) -> Redactor {
    let mut redactor = context.engine.create_output_redactor();
    let skills_directory = context.engine.home().get_skills_directory();
    names.into_iter().for_each(|name| register_skill(&mut redactor, &skills_directory.join(name)));
    redactor
}

/// As [`create_redactor`], and registers the secrets of the files that the update changes.
fn create_merge_redactor(context: &Context, outcome: &UpdateOutcome) -> Redactor {
    let mut redactor = create_redactor(context, [outcome.name.as_str()]);
    let request = DiffSkill { name: outcome.name.clone(), comparison: SkillComparison::Update };
    redactor.redact_diffs(&mut context.engine.diff_skill(request).unwrap_or_default());
    for text_merge in &outcome.text_merges {
        // A secret may be recognizable only from the lines around a conflict.
        for side in [MergeSide::Mine, MergeSide::Theirs] {
            redactor.redact_file(&text_merge.path, &text_merge.render_text(|_| side));
        }
    }
    redactor
}

/// Runs the update and redacts each outcome's `clashes`. Its `text_merges` stay unredacted, to be written back.
fn run_update(context: &Context, request: &UpdateSkills) -> Result<Vec<UpdateOutcome>> {
    let mut outcomes = context.engine.update_skills(request.clone())?;
    for outcome in outcomes.iter_mut().filter(|outcome| !outcome.clashes.is_empty()) {
        let mut redactor = create_merge_redactor(context, outcome);
        for merge_conflict in outcome.clashes.iter_mut().filter(|merge_conflict| merge_conflict.line.is_some()) {
            merge_conflict.mine = redactor.redact_fragment(&merge_conflict.path, &merge_conflict.mine);
            merge_conflict.theirs = redactor.redact_fragment(&merge_conflict.path, &merge_conflict.theirs);
        }
    }
    Ok(outcomes)
}

/// Prints the merge conflicts and new capabilities of `outcome`. In a terminal, prompts for them and retries.
fn resolve_interactively(context: &Context, outcome: &mut UpdateOutcome, mut request: UpdateSkills) -> Result<()> {
    request.names = vec![outcome.name.clone()];
    let retry = |outcome: &mut UpdateOutcome, request: &UpdateSkills| {
        run_update(context, request).map(|mut outcomes| outcomes.pop().map(|outcomes| *outcome = outcomes))
    };
    if outcome.status == UpdateStatus::Clashes && !context.json {
        let sides: Vec<_> =
            outcome.clashes.iter().map(|merge_conflict| select_side(context, outcome, merge_conflict)).collect();
        if let Some(sides) = sides.into_iter().collect::<Option<Vec<_>>>() {
            let conflicted = outcome.clone();
            let mut texts = render_results(&conflicted, &sides);
            request.choices = Some([(conflicted.fingerprint.clone(), sides)].into());
            let mut redactor = create_merge_redactor(context, &conflicted);
            while review_results(&conflicted.name, &mut texts, &mut redactor) {
                request.resolved_texts = Some([(conflicted.fingerprint.clone(), texts.clone())].into());
                retry(outcome, &request)?;
                // A rejected result is shown again, so that the text edited so far is not lost.
                match &outcome.failure {
                    Some(error) if outcome.status == UpdateStatus::Failed && !texts.is_empty() => {
                        print_stderr(&error.message);
                    }
                    _ => break,
                }
            }
        }
    }
    if matches!(outcome.status, UpdateStatus::NeedsApproval | UpdateStatus::Updated)
        && !outcome.review.is_empty()
        && !context.json
    {
        let review = create_redactor(context, [outcome.name.as_str()]).redact_text(&format_review(&outcome.review));
        print_stderr(&format!("New in what {} can do:\n{review}", outcome.name));
    }
    if outcome.status == UpdateStatus::NeedsApproval
        && context.require_confirmation(&format!("Update {}?", outcome.name)).is_ok()
    {
        request.approval = Some(Approval::Reviewed(vec![outcome.hash.clone()]));
        retry(outcome, &request)?;
    }
    Ok(())
}

/// Returns the merged text of each conflicted text file by path. `sides` is parallel to `outcome.clashes`.
fn render_results(outcome: &UpdateOutcome, sides: &[MergeSide]) -> BTreeMap<String, String> {
    let results = outcome.text_merges.iter().map(|text_merge| {
        let mut choices =
            outcome.clashes.iter().zip(sides).filter(|(merge_conflict, _)| merge_conflict.path == text_merge.path);
        (text_merge.path.clone(), text_merge.render_text(|_| choices.next().map_or(MergeSide::Mine, |(_, side)| *side)))
    });
    results.collect()
}

/// Prints each of `texts` and lets the user edit it. Returns `false` if the user cancels the update.
fn review_results(name: &str, texts: &mut BTreeMap<String, String>, redactor: &mut Redactor) -> bool {
    const ACCEPT: &str = "Use this result";
    const EDIT: &str = "Edit it";
    for (path, text) in texts {
        loop {
            print_stderr(&format!("Result for {name}/{path}:\n{}", indent_lines(&redactor.redact_file(path, text))));
            match inquire::Select::new("Write it?", vec![ACCEPT, EDIT, "Cancel the update"]).prompt() {
                Ok(ACCEPT) => break,
                Ok(EDIT) => match inquire::Editor::new("Merged text").with_predefined_text(text).prompt() {
                    // The prompt strips the final newline.
                    Ok(edited) => *text = edited + if text.ends_with('\n') { "\n" } else { "" },
                    Err(error) => print_stderr(&format!("Could not edit {path}: {error}")),
                },
                _ => return false,
            }
        }
    }
    true
}

fn indent_lines(text: &str) -> String {
    match text {
        "" => "    (no lines)".to_owned(),
        _ => text.lines().map(|line| format!("    {line}")).collect::<Vec<_>>().join("\n"),
    }
}

fn select_side(context: &Context, outcome: &UpdateOutcome, merge_conflict: &MergeConflict) -> Option<MergeSide> {
    let name = &outcome.name;
    let line = merge_conflict.line.map(|line| format!(":{line}")).unwrap_or_default();
    print_stderr(&format!(
        "{name}/{}{line}\n  Yours:\n{}\n  Theirs:\n{}",
        merge_conflict.path,
        indent_lines(&merge_conflict.mine),
        indent_lines(&merge_conflict.theirs)
    ));
    let text_merge = outcome.text_merges.iter().find(|text_merge| text_merge.path == merge_conflict.path);
    let can_keep_both = text_merge.into_iter().flat_map(|text_merge| &text_merge.segments).any(|segment| {
        matches!(segment, MergeSegment::Conflict(conflict) if Some(conflict.line) == merge_conflict.line && conflict.both.is_some())
    });
    let options = ["Keep mine", "Take theirs", "Keep both"][..if can_keep_both { 3 } else { 2 }].to_vec();
    let selected =
        context.is_interactive().then(|| inquire::Select::new("Which side?", options).raw_prompt().ok())??;
    Some(SIDES[selected.index])
}

fn build_error(outcome: &UpdateOutcome) -> Option<Error> {
    let error = outcome.failure.clone()?;
    Some(match outcome.status {
        UpdateStatus::Clashes => error.with_hint("Choose with --keep mine, --keep theirs or --keep both."),
        UpdateStatus::NeedsApproval => error.with_hint("Read what is new, and pass --yes to approve it."),
        _ => error,
    })
}

fn format_outcome(outcome: &UpdateOutcome, dry_run: bool) -> Option<String> {
    let name = &outcome.name;
    let merged = if outcome.merged { ", merged with your edits" } else { "" };
    let review = || format!("\n{}", format_review(&outcome.review)).trim_end().to_owned();
    Some(match outcome.status {
        UpdateStatus::Updated => format!("Updated {name}{merged}. Undo: kitbag restore {name}"),
        UpdateStatus::Outdated => format!("{name} is outdated and would be updated{merged}{}", review()),
        UpdateStatus::Clashes if dry_run => {
            format!(
                "{name} is outdated, and clashes with your edits in {}. To choose: kitbag update {name}{}",
                format_count(outcome.clashes.len(), "place"),
                review()
            )
        }
        UpdateStatus::NeedsApproval if dry_run => {
            format!("{name} is outdated, and its update needs approval{}", review())
        }
        UpdateStatus::Pinned => format!("{name} is pinned"),
        UpdateStatus::Gone => format!("{name} is gone upstream; your copy is kept"),
        UpdateStatus::Own => format!("{name} has no source to update from"),
        _ => return None,
    })
}

fn print_diff(context: &Context, name: &str, local: bool, id: Option<String>) -> Result<()> {
    let compute_diff = |comparison| -> Result<_> {
        let mut files = context.engine.diff_skill(DiffSkill { name: name.to_owned(), comparison })?;
        create_redactor(context, [name]).redact_diffs(&mut files);
        Ok(files)
    };
    let format_section = |title: &str, files: &[FileDiff]| match files {
        [] => String::new(),
        _ => format!("{title}\n{}\n", files.iter().map(FileDiff::format_unified_diff).collect::<String>()),
    };
    let or_placeholder = |text: String| if text.is_empty() { "Nothing differs".to_owned() } else { text };
    if let Some(id) = id {
        return context.print_result(&compute_diff(SkillComparison::Version(id))?, |files| {
            or_placeholder(format_section("Since that version:", files))
        });
    }
    let edits = compute_diff(SkillComparison::Edits)?;
    let update = if local { Ok(Vec::new()) } else { compute_diff(SkillComparison::Update) };
    let update = update.inspect_err(|error| context.report_error(error)).unwrap_or_default();
    context.print_result(&serde_json::json!({ "edits": edits, "update": update }), |_| {
        let text = format_section("Your edits:", &edits) + &format_section("New at the source:", &update);
        if context.has_failed() { text } else { or_placeholder(text) }
    })
}

fn set_pinned(context: &Context, names: Vec<String>, pinned: bool) -> Result<()> {
    context.engine.pin_skills(PinSkills { names: names.clone(), pinned })?;
    context.print_result(&names, |names| format!("{} {}", if pinned { "Pinned" } else { "Unpinned" }, names.join(", ")))
}
