use kitbag_domain::conflicts::{Conflict, ConflictKind, ConflictLevel, Evidence};

use crate::support::{find_conflicts, find_contradictions, make_pair};

/// Stored decisions reference these ids, so a changed value reopens settled conflicts.
#[test]
fn computes_stable_id_for_each_kind() {
    for (kind, expected) in [
        (ConflictKind::Contradiction, "d2b6a39583b8"),
        (ConflictKind::SameJob, "1bb03f1c9b0c"),
        (ConflictKind::DuplicateTools, "0bd80ad198bc"),
        (ConflictKind::MissingCall, "f9d9e73cbfe7"),
        (ConflictKind::Budget, "56cd81c49f7f"),
        (ConflictKind::Shadowed, "d1dc070e8c77"),
        (ConflictKind::ModelScope, "bc9fcd393f1e"),
        (ConflictKind::ScopeOverlap, "40310a92556c"),
    ] {
        assert_eq!(Conflict::new(kind, ConflictLevel::Warning, ["b", "a"]).id, expected, "{kind:?}");
    }
}

#[test]
fn preserves_id_when_line_moves_but_not_when_it_changes() {
    let id = |left| find_contradictions(&make_pair(left, "Use Yarn."))[0].id.clone();
    assert_eq!(id("Use pnpm."), id("A new opening.\n\nUse pnpm."));
    assert_ne!(id("Use pnpm."), id("Always use pnpm."));
}

#[test]
fn resolves_contradiction_in_favor_of_one_skill() {
    let stack = make_pair("## Avoid\n\n- Enums", "Use enums.");
    let conflict = &find_contradictions(&stack)[0];
    let resolution = conflict.to_resolution("one").unwrap();
    assert_eq!((resolution.follow.heading.as_deref(), resolution.follow.text.as_str()), (Some("Avoid"), "Enums"));
    assert_eq!(resolution.disregard.iter().map(|line| line.text.as_str()).collect::<Vec<_>>(), ["Use enums."]);
    assert_eq!(conflict.to_resolution("three"), None);
    assert!(find_conflicts(&stack, ConflictKind::ScopeOverlap).iter().all(|note| note.to_resolution("one").is_none()));
}

#[test]
fn finds_quote_ignoring_whitespace() {
    let text = "---\nname: a\n---\n# Thé\n\n```\n# not a heading\n```\n- Brew  for\n  four minutes.\n";
    let quote = Evidence::from_quote("a", "a.md", text, "for four minutes").unwrap();
    assert_eq!((quote.line, quote.heading.as_deref(), quote.text.as_str()), (9, Some("Thé"), "Brew for four minutes."));
    assert_eq!(Evidence::from_quote("a", "a.md", text, "five minutes"), None);
    assert_eq!(Evidence::from_quote("a", "a.md", text, " "), None);
}

#[test]
fn computes_same_id_from_quotes_as_detector() {
    let stack = make_pair("Use pnpm.", "Use Yarn.");
    let quote = |side: usize| {
        let stacked = &stack.skills[side];
        Evidence::from_quote(&stacked.name, &stacked.path, &stacked.skill.text, "Use").unwrap()
    };
    let built = Conflict::new_contradiction(&stack, "Installing", quote(1), quote(0));
    assert_eq!(built.id, find_contradictions(&stack)[0].id);
    assert_eq!((built.skills, built.last_word), (vec!["one".to_owned(), "two".to_owned()], Some("two".to_owned())));
}

#[test]
fn resolves_each_sentence_of_line_separately() {
    let conflicts =
        find_contradictions(&make_pair("Use npm. Always indent with 2 spaces.", "Use pnpm. Always indent with tabs."));
    let mut disregarded: Vec<_> =
        conflicts.iter().map(|conflict| conflict.to_resolution("two").unwrap().disregard[0].text.clone()).collect();
    disregarded.sort();
    assert_eq!(disregarded, ["Always indent with 2 spaces.", "Use npm."]);
}
