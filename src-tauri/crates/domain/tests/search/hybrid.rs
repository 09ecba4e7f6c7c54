use kitbag_domain::search::{extract_embedding_text, merge_semantic_scores};

use crate::{SKILLS, search_hits, sort_names};

fn search_hybrid(query: &str, cosines: &[(&str, Option<f32>)]) -> Vec<&'static str> {
    let cosine = |name: &str| cosines.iter().find(|(key, _)| *key == name).map_or(Some(0.05), |(_, cosine)| *cosine);
    sort_names(merge_semantic_scores(
        query,
        search_hits(query),
        vec![SKILLS.iter().map(|(name, ..)| cosine(name)).collect()],
    ))
}

#[test]
fn adds_only_skills_above_similarity_threshold() {
    let cosines = [("light-curves", Some(0.6)), ("forklift-safety", Some(0.35))];
    assert_eq!(search_hybrid("zzqqxxv", &cosines), ["light-curves"]);
    assert_eq!(search_hybrid("zzqqxxv", &[("light-curves", Some(0.2))]), [""; 0]);
}

#[test]
fn reranks_by_similarity_except_exact_name() {
    assert_eq!(search_hybrid("kubernetes", &[("helm-charts", Some(0.6))]), ["helm-charts", "kubernetes-rollouts"]);
    assert_eq!(search_hybrid("pdf", &[("pdf", Some(-1.0)), ("pdf-to-pdf", Some(1.0))]), ["pdf", "pdf-to-pdf"]);
}

#[test]
fn adds_no_semantic_matches_for_quoted_phrase() {
    assert_eq!(search_hybrid("\"code review\"", &[("unit-tests", Some(0.9))]), ["code-review"]);
}

#[test]
fn preserves_rank_of_skill_without_embedding() {
    let cosines = [("kubernetes-rollouts", None), ("helm-charts", Some(0.6))];
    assert_eq!(search_hybrid("kubernetes", &cosines), ["kubernetes-rollouts", "helm-charts"]);
}

#[test]
fn skips_embedding_for_short_or_non_latin_query() {
    assert_eq!(
        ["ku", "数据库迁移", "react 组件测试", "café menu"].map(extract_embedding_text),
        [None, None, None, Some("café menu".to_owned())]
    );
}
