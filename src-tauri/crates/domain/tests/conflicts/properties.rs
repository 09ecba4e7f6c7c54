use kitbag_domain::conflicts::{Budget, Conflict, ConflictKind, Evidence};
use kitbag_domain::stack::Stack;
use kitbag_domain::text::collapse_whitespace;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{DETECTOR, make_skill, make_stack};

const FRAGMENTS: &str = "\n~\n\n~\n- ~\n  - ~\n1. ~\n# ~\n## Avoid\n~\n> ~\n```\n~\n```sh\n~\n| Do | Don't |\n|-|-|\n| ~ | ~**~`~\"~“~’~(~)~\
    [~](~<b>~\n<rules>\n~: ~. ~, ~?~ — ~❌ ~é~日本~\t~\\~&amp;~Use pnpm. ~Always use npm. ~Never use enums~Use enums~ instead of ~\
    Keep functions under 20 lines~Limit functions to 3-5 lines~Save plans to `a/b`~Save plans to `c/~don't ~only when ~if ";

fn generate_markdown() -> impl Strategy<Value = String> {
    let fragments = prop::sample::select(FRAGMENTS.split('~').collect::<Vec<_>>()).prop_map(str::to_owned);
    prop::collection::vec(prop_oneof![12 => fragments, 1 => "\\PC{0,6}"], 0..40)
        .prop_map(|fragments| fragments.concat())
}

fn generate_stack() -> impl Strategy<Value = Stack> {
    (generate_markdown(), prop::collection::vec(generate_markdown(), 2..4)).prop_map(|(persona, bodies)| {
        let skills =
            bodies.iter().enumerate().map(|(index, body)| make_skill(&format!("s{index}"), "TypeScript rules.", body));
        Stack { persona, ..make_stack(skills) }
    })
}

fn find_all_conflicts(stack: &Stack) -> Vec<Conflict> {
    DETECTOR.find_conflicts(stack, &Budget::default())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn reports_start_line_of_every_quote(stack in generate_stack()) {
        let contradictions = find_all_conflicts(&stack).into_iter().filter(|conflict| conflict.kind == ConflictKind::Contradiction);
        for quote in contradictions.flat_map(|conflict| conflict.evidence) {
            let stacked = stack.skills.iter().find(|stacked| stacked.name == quote.skill);
            let text = stacked.map_or(&stack.persona, |stacked| &stacked.skill.text);
            let lines: Vec<_> = text.split('\n').skip(quote.line - 1).collect();
            let start = collapse_whitespace(&lines.join("\n")).find(&quote.text);
            prop_assert!(start.is_some_and(|start| start < collapse_whitespace(lines[0]).len()), "{quote:?}");
            prop_assert_eq!(quote.spans.iter().map(|span| span.text.as_str()).collect::<String>(), quote.text);
        }
    }

    #[test]
    fn computes_unique_ids_independent_of_order(mut stack in generate_stack()) {
        let ids = |stack: &Stack| {
            let mut ids: Vec<_> = find_all_conflicts(stack).into_iter().map(|conflict| conflict.id).collect();
            ids.sort();
            ids
        };
        let before = ids(&stack);
        prop_assert!(before.windows(2).all(|pair| pair[0] != pair[1]));
        stack.skills.reverse();
        prop_assert_eq!(before, ids(&stack));
    }

    #[test]
    fn quotes_any_non_blank_line(text in generate_markdown(), line in any::<prop::sample::Index>()) {
        let lines: Vec<_> = text.split('\n').collect();
        let line = line.get(&lines);
        prop_assert_eq!(Evidence::from_quote("a", "", &text, line).is_some(), !line.trim().is_empty());
    }
}
