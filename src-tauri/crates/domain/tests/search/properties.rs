use std::collections::HashSet;

use kitbag_domain::category;
use kitbag_domain::search::{Index, Terms, rank_skills};
use kitbag_domain::skill::Skill;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{SKILLS, build_index, search_hits};

fn generate_text() -> impl Strategy<Value = String> {
    let fragment = prop_oneof![
        "\\PC{0,12}",
        "[a-z]{1,30}",
        "[\"“#+. \n`\u{301}\u{ad}数テ-]{1,4}",
        prop::sample::select(vec!["pdf ", "code review ", "kube", "c++", "load faster ", "数据库"])
            .prop_map(str::to_owned),
    ];
    prop::collection::vec(fragment, 0..30).prop_map(|fragments| fragments.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn returns_unique_hits_with_finite_scores(query in generate_text()) {
        let mut seen = HashSet::new();
        for hit in search_hits(&query) {
            prop_assert!(hit.score.is_finite() && hit.document < SKILLS.len() && seen.insert(hit.document));
        }
    }

    #[test]
    fn categorizes_any_skill_and_finds_it_by_name(name in generate_text(), text in generate_text()) {
        let mut skill = Skill::parse("sample", text.as_bytes(), None);
        skill.name = format!("a {name}");
        let (terms, category) = Terms::analyze_catalog_skill(&skill);
        assert_eq!(category, category::classify_catalog_skill(&skill));
        prop_assert!(category::BUILT_IN_CATEGORIES.contains(&category.as_str()));
        let indexes = [&build_index(&SKILLS), &Index::default(), &Index::new(vec![terms])];
        let best = rank_skills(&indexes, &skill.name).into_iter().max_by(|left, right| left.score.total_cmp(&right.score));
        prop_assert_eq!(best.map(|hit| hit.index), Some(2));
    }

    #[test]
    fn computes_scores_independent_of_index_partitioning(query in generate_text(), split in 0..SKILLS.len()) {
        let partitioned = rank_skills(&[&build_index(&SKILLS[..split]), &build_index(&SKILLS[split..])], &query);
        let partitioned: Vec<_> = partitioned.iter().map(|hit| (hit.index * split + hit.document, hit.score)).collect();
        let combined: Vec<_> = search_hits(&query).iter().map(|hit| (hit.document, hit.score)).collect();
        prop_assert_eq!(partitioned, combined);
    }
}
