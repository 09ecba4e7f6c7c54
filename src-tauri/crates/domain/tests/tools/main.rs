use kitbag_domain::connection::Connection;
use kitbag_domain::projects::{ProjectFile, TechnologyMatcher, detect_technologies, find_technology};
use kitbag_domain::skill::Skill;
use kitbag_domain::skill_directory::{SkillDirectory, SkillFile};
use kitbag_domain::tools::{
    CompatibilityIssue, block, find_compatibility_issues, find_tool, format_config_snippet, make_portable_copy,
    mcp_json,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

fn list_issues(text: &str) -> Vec<CompatibilityIssue> {
    find_compatibility_issues(text.as_bytes(), &Skill::parse("x", text.as_bytes(), None))
        .into_iter()
        .map(|(flaw, _)| flaw)
        .collect()
}

#[test]
fn classifies_compatibility_issues() {
    assert_eq!(list_issues("---\nname: x\ndescription: Use when: asked\n---\n"), []);
    assert_eq!(list_issues("---\nname: x\ndescription: Fix #12\n---\n"), [CompatibilityIssue::CommentInDescription]);
    assert_eq!(list_issues("\n---\nname: x\ndescription: y\n---\n"), [CompatibilityIssue::NoFrontmatter]);
    assert_eq!(
        list_issues("---\ndescription: y\ndescription: a --- b\n---\n"),
        [CompatibilityIssue::DuplicateField, CompatibilityIssue::NoName, CompatibilityIssue::FenceInDescription]
    );
}

#[test]
fn retains_fields_and_removes_plugin_manifest_in_copy() {
    let text = "---\nname: Other\ndescription: >\n  Two\n  lines\nmetadata:\n  version: 1.10\n---\nBody\n";
    let files =
        vec![SkillFile::new_regular("skill.md", text), SkillFile::new_regular(".claude-plugin/plugin.json", "{}")];
    let copy = make_portable_copy(&SkillDirectory::new(files).unwrap(), "mine").unwrap();
    let expected = "---\nname: mine\ndescription: \"Two lines\"\nmetadata:\n  version: 1.10\n---\nBody\n";
    assert_eq!(copy.files(), [SkillFile::new_regular("SKILL.md", expected)]);
}

#[test]
fn detects_technologies_from_manifests() {
    let detected = |path: &str, text: &str| {
        let files = [ProjectFile { path: path.into(), text: text.into() }];
        detect_technologies(&files).iter().map(|(technology, _)| technology.id.as_str()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        detected("package.json", r#"{"description":"vue","dependencies":{"next":"1","pg":"1"}}"#),
        "react nextjs postgres"
    );
    assert_eq!(detected("package.json", "{}"), "nodejs");
    assert_eq!(detected("package.json", r#"{"devDependencies":{"vitest":"1"}}"#), "nodejs vitest");
    assert_eq!(detected("requirements.txt", "# flask\nDjango>=5\npsycopg2-binary\n"), "django postgres python");
    assert_eq!(detected("Cargo.toml", "[dependencies]\naxum.workspace = true\n"), "axum rust");
}

#[test]
fn ranks_exact_words_highest_and_excludes_competing_technologies() {
    let matcher = TechnologyMatcher::new(["react", "typescript"].iter().filter_map(|id| find_technology(id)).collect());
    let score = |name, description| matcher.compute_relevance(name, description, &[]).map(|fit| fit.score);
    assert!(
        score("a", "React patterns") > score("a", "Reusable components") && score("a", "Reusable components").is_some()
    );
    for (name, description) in
        [("a", "Reactive reactions"), ("a", "A Vue component in TypeScript"), ("react-native-lists", "Lists")]
    {
        assert_eq!(score(name, description), None, "{name}: {description}");
    }
}

#[test]
fn ignores_incidental_and_competing_database_mentions() {
    let matcher = TechnologyMatcher::new(["nodejs", "postgres"].iter().filter_map(|id| find_technology(id)).collect());
    let fit =
        |name, description| matcher.compute_relevance(name, description, &[]).map(|fit| (fit.is_direct, fit.reason));
    assert_eq!(fit("a", "Profiles Node.js servers. Use when slow."), Some((true, "This project uses Node.js".into())));
    assert_eq!(fit("a", "Resizes images. Works with Node.js too."), Some((false, "Mentions Node.js".into())));
    assert_eq!(fit("oracle-to-postgres", "Moves a database."), None);
}

#[test]
fn excludes_skills_for_other_test_runners() {
    let is_suggested = |stack: &[&str], description| {
        let matcher = TechnologyMatcher::new(stack.iter().filter_map(|id| find_technology(id)).collect());
        matcher.compute_relevance("a", description, &[]).is_some()
    };
    assert!(!is_suggested(&["react", "vitest"], "Tests React components with Jest."));
    assert!(is_suggested(&["react", "vitest"], "Tests React components with Jest or Vitest."));
    assert!(is_suggested(&["react"], "Tests React components with Jest."));
}

#[test]
fn lists_inherited_variables_in_codex_snippet() {
    let servers = json!({
        "db": {"command": "serve", "env": {"API_KEY": "${API_KEY}", "LEVEL": "1"}},
        "web": {"url": "https://a.test", "headers": {"Authorization": "Bearer ${TOKEN}", "X-Key": "${KEY}"}},
    });
    let connections: Vec<_> = Connection::parse_mcp_config(&servers).into_iter().flatten().collect();
    let text = format_config_snippet(find_tool("codex").unwrap(), &connections).1;
    for line in ["env_vars = [\"API_KEY\"]", "LEVEL = \"1\"", "bearer_token_env_var = \"TOKEN\"", "X-Key = \"KEY\""] {
        assert!(text.contains(line) && !text.contains("${"), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn produces_copy_without_compatibility_issues(fields in "((name|description|when_to_use|x): [a-z#:'\"@\\[é -]{0,12}\n){0,4}", start in "\u{feff}?\n?") {
        let text = format!("{start}---\n{fields}---\nBody\n");
        let copy = make_portable_copy(&SkillDirectory::new(vec![SkillFile::new_regular("SKILL.md", text)]).unwrap(), "123").unwrap();
        let skill = copy.parse_skill("other");
        prop_assert_eq!((list_issues(&skill.text), skill.name.as_str(), skill.get_body()), (vec![], "123", "Body\n"));
    }

    #[test]
    fn restores_file_after_removing_block(file in "[a\r\n\u{feff}]{0,8}", text in "(x|\r?\n|<!-- kitbag:end -->|<!-- kitbag:begin \\(){0,6}") {
        let rendered = block::render_block(&text);
        let (with_block, newline_count) = block::append_block(file.as_bytes(), &rendered);
        let ranges = block::find_blocks(&with_block);
        prop_assert_eq!(ranges.len(), 1);
        prop_assert_eq!(block::hash_block(&with_block[ranges[0].clone()]), block::hash_block(rendered.as_bytes()));
        prop_assert_eq!(block::remove_block(&with_block, ranges[0].clone(), newline_count), file.as_bytes());
    }

    #[test]
    fn restores_file_after_removing_servers(
        file in r#"\{( |\r\n)?("n": 1,)?"mcpServers" ?: ?\{[ \n]?("a\}": \{"x": "\\""\} ?(, "b": \{\})?)?\}(,"z": null)?\}\n?"#,
        order in prop::sample::select(vec![["one", "two"], ["two", "one"]]),
    ) {
        let added = ["one", "two"].iter().fold(file.clone(), |text, name| mcp_json::add_server(&text, name, &json!({"command": name})).unwrap());
        prop_assert_eq!(mcp_json::parse_servers(&added).unwrap().len(), mcp_json::parse_servers(&file).unwrap().len() + 2);
        prop_assert_eq!(order.iter().fold(added, |text, name| mcp_json::remove_server(&text, name).unwrap()), file);
    }
}
