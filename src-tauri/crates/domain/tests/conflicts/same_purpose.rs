use kitbag_domain::conflicts::{Conflict, ConflictKind, ConflictLevel};

use crate::support::{find_conflicts, make_skill, make_stack};

const REVIEW: (&str, &str) = ("code-review", "Review pull requests and diffs for bugs and security problems.");

fn find_same_purpose(skills: &[(&str, &str)]) -> Vec<Conflict> {
    find_conflicts(
        &make_stack(skills.iter().map(|(name, description)| make_skill(name, description, ""))),
        ConflictKind::SameJob,
    )
}

#[test]
fn reports_shared_triggers_independent_of_other_skills() {
    let similar = ("code-reviewer", "Finds bugs in a diff. Use when reviewing pull requests.");
    let baseline = find_same_purpose(&[REVIEW, similar]);
    assert!(baseline[0].triggers.iter().any(|trigger| trigger.contains("pull requests")), "{baseline:?}");
    assert_eq!(baseline[0].evidence.iter().map(|quote| quote.line).collect::<Vec<_>>(), [3, 3]);
    assert_eq!(find_same_purpose(&[REVIEW, ("invoices", "Chase unpaid invoices."), similar]), baseline);
}

#[test]
fn ignores_skills_with_distinguishing_descriptions() {
    for pair in [
        [REVIEW, ("essay-review", "Review essays. Not for code, pull requests, diffs, bugs or security problems.")],
        [REVIEW, ("reviewer", "Review pull requests and diffs for bugs, then hand over to code-review.")],
        [
            ("ship", "Ships the bakery. Use when releasing."),
            ("bakery-conventions", "Conventions of the bakery. Use when editing the bakery."),
        ],
        [("python-testing", "Write unit tests in Python."), ("rust-testing", "Write unit tests in Rust.")],
        [
            ("acme-queues", "Manage Acme queues from the console."),
            ("acme-buckets", "Manage Acme buckets from the console."),
        ],
    ] {
        assert_eq!(find_same_purpose(&pair), [], "{pair:?}");
    }
}

#[test]
fn matches_abbreviation_in_name_to_description() {
    assert_eq!(find_same_purpose(&[REVIEW, ("pr-reviewer", "Reviews a pull request or a diff for bugs.")]).len(), 1);
}

#[test]
fn reports_note_for_general_and_specialized_skill() {
    let general = ("python", "Python applications with type hints, asyncio, dataclasses and packaging. Also testing.");
    let special = ("python-testing", "Python testing with pytest, fixtures and mocks.");
    let levels: Vec<_> = find_same_purpose(&[general, special]).iter().map(|conflict| conflict.level).collect();
    assert_eq!(levels, [ConflictLevel::Note]);
}

#[test]
fn matches_acronym_to_full_name() {
    let short = ("adr", "Record an architecture decision with its reasons.");
    let long = ("architecture-decision-records", "Use when a design choice must be written down for the team.");
    assert_eq!(find_same_purpose(&[short, long]).len(), 1);
}
