use kitbag_domain::conflicts::{Budget, ConflictKind, ConflictLevel, count_listing_chars};
use kitbag_domain::stack::{Mode, StackedSkill};

use crate::support::{DETECTOR, find_conflicts, make_pair, make_stack, parse_skill};

fn make_skill(name: &str, field: &str) -> StackedSkill {
    parse_skill(name, &format!("---\nname: {name}\ndescription: About {name}.\n{field}\n---\nText.\n"))
}

#[test]
fn detects_duplicate_connections_by_command_and_arguments() {
    let server = |name, package| make_skill(name, &format!("mcpConfig: {{command: npx, args: [{package}, s3cret]}}"));
    let stack = make_stack([server("a", "maps"), server("b", "mail"), server("c", "maps")]);
    let duplicates = find_conflicts(&stack, ConflictKind::DuplicateTools);
    assert_eq!(duplicates.len(), 1);
    assert_eq!(duplicates[0].skills, ["a", "c"]);
    assert!(!format!("{duplicates:?}").contains("s3cret"));
}

#[test]
fn reports_one_note_per_shared_category() {
    let skills = [("a", "Security"), ("b", "security"), ("c", "Security"), ("d", "Other"), ("e", "Other")];
    let stack = make_stack(skills.map(|(name, kind)| make_skill(name, &format!("category: {kind}"))));
    let notes = find_conflicts(&stack, ConflictKind::ScopeOverlap);
    assert_eq!(notes.len(), 1);
    assert_eq!((notes[0].level, notes[0].skills.len()), (ConflictLevel::Note, 3));
}

#[test]
fn reports_call_to_inactive_skill_and_allows_cycles() {
    let mut skills = make_stack([make_skill("a", "calls: [b]"), make_skill("b", "calls: [a]")]);
    assert!(find_conflicts(&skills, ConflictKind::MissingCall).is_empty());
    skills.skills[1].enabled = false;
    assert_eq!(find_conflicts(&skills, ConflictKind::MissingCall)[0].summary, "a hands off to b, which is muted.");
    skills.skills.pop();
    let missing = &find_conflicts(&skills, ConflictKind::MissingCall)[0];
    assert_eq!((missing.missing.as_deref(), missing.evidence[0].line), (Some("b"), 4));
}

#[test]
fn reports_model_scope_mismatch() {
    let mut skills = make_stack([make_skill("a", "model-scope: opus")]);
    assert!(find_conflicts(&skills, ConflictKind::ModelScope).is_empty());
    skills.model = Some("claude-haiku".to_owned());
    assert_eq!(find_conflicts(&skills, ConflictKind::ModelScope)[0].skills, ["a"]);
}

#[test]
fn warns_only_when_budget_is_exceeded() {
    let mut skills = make_pair("Text.", "Text.");
    skills.skills[0].mode = Mode::OnDemand;
    let overruns = |listing_characters, prompt_tokens| {
        let mut conflicts = DETECTOR.find_conflicts(&skills, &Budget { listing_characters, prompt_tokens });
        conflicts.retain(|conflict| conflict.kind == ConflictKind::Budget);
        conflicts.into_iter().map(|conflict| conflict.subject).collect::<Vec<_>>()
    };
    let listing = count_listing_chars(&skills);
    assert!(overruns(listing, 1_000).is_empty());
    assert_eq!(overruns(listing - 1, 1), ["On-demand list", "Prompt size"]);
}
