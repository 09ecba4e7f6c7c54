use kitbag_domain::conflicts::ConflictLevel;
use kitbag_domain::stack::{Mode, PERSONA, Stack};

use crate::support::{find_contradictions, find_subjects, make_pair, make_skill, make_stack, parse_skill};

#[test]
fn quotes_both_lines_with_headings_and_marked_spans() {
    let stack = make_pair("# Setup\n\n- Always use pnpm.", "## Tools\n\nIntro.\n\nUse npm for everything.");
    let conflicts = find_contradictions(&stack);
    let [conflict] = &conflicts[..] else { panic!("{conflicts:?}") };
    assert_eq!(conflict.subject, "Package manager");
    assert_eq!(conflict.last_word.as_deref(), Some("two"));
    let quotes = conflict.evidence.iter().map(|quote| {
        let marked = quote.spans.iter().find(|span| span.marked).unwrap();
        (quote.line, quote.heading.as_deref().unwrap(), quote.text.as_str(), marked.text.as_str())
    });
    let expected = [(7, "Setup", "Always use pnpm.", "pnpm"), (9, "Tools", "Use npm for everything.", "npm")];
    assert_eq!(quotes.collect::<Vec<_>>(), expected);
}

#[test]
fn detects_each_negation_syntax() {
    for ban in [
        "Never use enums.",
        "Don’t use enums.",
        "## Must not\n\n- Use enums",
        "**Avoid:**\n\n- Enums",
        "| Use | Avoid |\n|---|---|\n| Unions | Enums |",
        "Prefer unions over enums.",
        "Prefer unions, avoid enums.",
        "Use unions instead\nof enums.",
        "Use unions (no enums).",
        "- ❌ Use enums",
        "Enums are forbidden.",
        "Enums must not be used.",
        "<rules>\nNever use enums.\n</rules>",
    ] {
        assert_eq!(find_subjects(&make_pair(ban, "Use enums.")), ["Enums"], "{ban}");
        assert_eq!(find_subjects(&make_pair(ban, "Avoid enums.")), [""; 0], "{ban}");
    }
}

#[test]
fn detects_contradictions_without_shared_words() {
    for (left, right, subject) in [
        ("Indent with tabs.", "Use 4 spaces for indentation.", "Indentation"),
        ("Always use tabs.", "Always use spaces.", "Indentation"),
        ("Ask one question at a time.", "Batch your questions.", "How many questions at once"),
        ("Be concise.", "Give detailed explanations.", "Length of replies"),
        ("Write the test first.", "Add tests afterwards.", "Tests before or after the code"),
        ("Wait for approval.", "Proceed without asking.", "Waiting for approval"),
        ("Never use emoji.", "Use emoji freely.", "Emoji"),
        ("Always use pnpm.", "```sh\nnpm install\n```", "Package manager"),
        ("Keep functions under 20 lines.", "Limit functions to 60 lines.", "Function length"),
        ("Save plans to `docs/plans/`.", "Save the plan in `notes/`.", "Where plans are saved"),
    ] {
        assert_eq!(find_subjects(&make_pair(left, right)), [subject], "{left}");
    }
}

#[test]
fn ignores_compatible_instructions() {
    for (left, right) in [
        ("Always run tests before you commit.", "Never commit without running tests."),
        ("Never use npm.", "Always use pnpm."),
        ("Use npm or pnpm.", "Use pnpm."),
        ("Avoid nested ternaries.", "Use ternaries."),
        ("Do not overuse emoji.", "Use emoji."),
        ("Never use enums in migrations.", "Use enums."),
        ("Never use enums.", "The compiler turns enums into objects."),
        ("Never use enums.", "Bad programs are easy to spot. They hide state, use enums and leak."),
        ("Use enums.", "## Common mistakes\n\n- **Loose types**: Using strings instead of enums"),
        ("Never use enums.", "Should we use enums?"),
        ("Never use enums.", "## When to use\n\n- Use enums"),
        ("Never use enums.", "Reviewers often write \"you could use enums here\"."),
        ("Always use pnpm.", "```sh\n# Bad\nnpm install\n```"),
        ("```sh\npnpm install\n```", "```sh\nnpm install\n```"),
        ("Keep functions under 20 lines.", "Limit functions to 20 lines."),
        ("Use Yarn.", "No Yarn needed."),
        ("Never use Yarn.", "Use a lock file from Yarn, Bun, etc."),
        ("Never use Yarn.", "Use https://example.com/yarn as a guide."),
        ("Use enums.", "Avoid all old habits: namespaces, enums, triple slashes."),
        ("Use enums.", "No unnamed constants or enums."),
        ("Use enums.", "- ⛔ Always use enums"),
        ("Use enums.", "## Pitfalls\n\n- Enums must have a doc comment"),
        ("Never use enums.", "## Example 1: a traffic light\n\nUse enums."),
        ("Never use enums.", "## Non-goals\n\n- Use enums"),
        ("Use enums.", "| Case | Answer |\n|---|---|\n| Wire formats | No enums |"),
    ] {
        assert_eq!(find_subjects(&make_pair(left, right)), [""; 0], "{left} / {right}");
    }
}

#[test]
fn ignores_rules_scoped_to_different_languages() {
    let python = make_skill("snakes", "Python style.", "Indent with 4 spaces.");
    let compare = |other| find_subjects(&make_stack([python.clone(), other]));
    assert!(compare(make_skill("gophers", "Golang style.", "Indent with tabs.")).is_empty());
    assert!(compare(make_skill("any", "Style.", "## Makefiles in Rust\n\nIndent with tabs.")).is_empty());
    assert_eq!(compare(make_skill("any", "Style.", "Indent with tabs.")), ["Indentation"]);
}

#[test]
fn detects_contradictions_outside_subject_table() {
    let make_related = |left, right| {
        let loaves = make_skill("loaves", "Bake sourdough bread.", left);
        make_stack([loaves, make_skill("crusts", "Sourdough bread baking.", right)])
    };
    assert_eq!(find_subjects(&make_related("Always use a banneton.", "Never use a banneton.")), ["“banneton”"]);
    let quantities = make_related("- Proof the dough for 2 hours", "- Proof the dough for 12 hours");
    assert_eq!(find_subjects(&quantities), ["Different figures"]);
}

#[test]
fn orders_persona_first_and_on_demand_skills_last() {
    let mut stack = make_pair("Use pnpm.", "Use Yarn.");
    stack.skills[0].mode = Mode::OnDemand;
    assert_eq!(find_contradictions(&stack)[0].last_word.as_deref(), Some("one"));

    stack.skills[0].enabled = false;
    let conflicts = find_contradictions(&Stack { persona: "You are careful.\nAlways use npm.".to_owned(), ..stack });
    let [conflict] = &conflicts[..] else { panic!("{conflicts:?}") };
    assert_eq!(conflict.skills, [PERSONA, "two"]);
    assert_eq!((conflict.evidence[0].path.as_str(), conflict.evidence[0].line), ("", 2));
    assert_eq!(conflict.last_word.as_deref(), Some("two"));
}

#[test]
fn merges_repeated_statements_into_one_conflict() {
    let conflicts = find_contradictions(&make_pair("Use pnpm.\n\nAlways use pnpm.", "Use Yarn."));
    assert_eq!(conflicts.len(), 1);
    let skills: Vec<_> = conflicts[0].evidence.iter().map(|quote| quote.skill.as_str()).collect();
    assert_eq!(skills, ["one", "two", "one"]);
}

#[test]
fn parses_long_body_to_end() {
    for filler in ["Use pnpm. ", "- Never use widgets\n", "word ", "[a](", "(\""] {
        let long = format!("{}\n\n# Types\n\nNever use enums.", filler.repeat(100_000 / filler.len()));
        assert_eq!(find_subjects(&make_pair(&long, "Use enums.")), ["Enums"], "{filler}");
    }
}

#[test]
fn limits_warnings_per_line_to_two() {
    let mut skills = make_stack(["a", "b", "c"].map(|name| make_skill(name, "A library.", "```sh\nnpm install\n```")));
    skills.persona = "Always use pnpm.".to_owned();
    let levels: Vec<_> = find_contradictions(&skills).iter().map(|conflict| conflict.level).collect();
    assert_eq!(levels, [ConflictLevel::Warning, ConflictLevel::Warning, ConflictLevel::Note]);
}

#[test]
fn ignores_path_after_unclosed_backtick() {
    let unclosed = format!("`{}", "save plans to docs/plans ".repeat(4_000));
    assert_eq!(find_subjects(&make_pair(&unclosed, "Save plans to `notes/`.")), [""; 0]);
}

#[test]
fn scopes_procedure_step_to_its_own_task() {
    let make_interviewer = |heading: &str| {
        let body = format!("## {heading}\n\nAsk one question at a time.\n\n{}", "Listen to the grower. ".repeat(20));
        make_skill("orchard", "Interview growers about their harvest and plan the questions.", &body)
    };
    let body = format!("Batch your questions.\n\n{}", "Count the crates twice. ".repeat(20));
    let other = || make_skill("depot", "Interview lorry drivers about loads, routes and fuel.", &body);
    assert_eq!(find_subjects(&make_stack([make_interviewer("Rules"), other()])), ["How many questions at once"]);
    assert_eq!(find_subjects(&make_stack([make_interviewer("Step 2"), other()])), [""; 0]);
}

#[test]
fn ignores_negation_between_skills_that_reference_each_other() {
    let shaper = make_skill("shape-loaves", "Bake sourdough bread.", "Always use a banneton.");
    let mixer =
        make_skill("mix-dough", "Sourdough bread baking.", "Never use a banneton.\n\nThat is for shape-loaves.");
    assert_eq!(find_subjects(&make_stack([shaper, mixer])), [""; 0]);
}

#[test]
fn labels_mixed_polarity_line_with_positive_choice() {
    let conflicts = find_contradictions(&make_pair("Use pnpm for every install. Never run npm.", "Always use npm."));
    assert_eq!(conflicts[0].evidence[0].choice.as_deref(), Some("pnpm"));
}

#[test]
fn preserves_trailing_code_punctuation_in_quote() {
    let conflicts = find_contradictions(&make_pair("Use Yarn, as in `yarn add .`. Keep logs.", "Always use npm."));
    assert_eq!(conflicts[0].evidence[0].text, "Use Yarn, as in `yarn add .`.");
}

#[test]
fn parses_only_imperatives_in_non_english_prose() {
    let in_russian = |line: &str| format!("{}\n\n{line}", "Пишите код просто и ясно. ".repeat(20));
    assert_eq!(find_subjects(&make_pair(&in_russian("Always use npm."), "Always use pnpm.")), ["Package manager"]);
    assert_eq!(find_subjects(&make_pair(&in_russian("- `npm install` нельзя, npm"), "Always use pnpm.")), [""; 0]);
}

#[test]
fn reports_only_policy_conflicts_for_same_author() {
    let count_conflicts = |author: &str, [left, right]: [&str; 2]| {
        let make_authored = |name: &str, rule: &str| {
            let fields = format!("name: {name}\ndescription: Bake sourdough bread.\n{author}");
            parse_skill(name, &format!("---\n{fields}---\n{rule}\n"))
        };
        find_contradictions(&make_stack([make_authored("one", left), make_authored("two", right)])).len()
    };
    let partitioned = ["Use a banneton.", "Do not use a banneton."];
    assert_eq!([count_conflicts("", partitioned), count_conflicts("author: Shop\n", partitioned)], [1, 0]);
    assert_eq!(count_conflicts("author: Shop\n", ["Always use a banneton.", "Never use a banneton."]), 1);
    assert_eq!(count_conflicts("author: Shop\n", ["Use Brotform.", "Do not use Brotform."]), 1);
}
