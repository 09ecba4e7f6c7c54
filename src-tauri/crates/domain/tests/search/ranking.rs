use kitbag_domain::search::{self, Index, Terms};

use crate::{SKILLS, build_index, make_skill, search_names, sort_names};

#[track_caller]
fn assert_first(query: &str, name: &str) {
    assert_eq!(search_names(query).first(), Some(&name), "{query} found {:?}", search_names(query));
}

#[test]
fn ranks_exact_name_first_ignoring_case_and_punctuation() {
    assert_eq!(search_names("pdf"), ["pdf", "pdf-to-pdf"]);
    for (name, ..) in SKILLS {
        for input in [name.to_owned(), name.to_uppercase(), name.replace('-', " "), format!("\"{name}\"")] {
            assert_first(&input, name);
        }
    }
}

#[test]
fn matches_every_name_prefix() {
    for (name, ..) in SKILLS {
        for (end, _) in name.char_indices().skip(1) {
            assert!(search_names(&name[..end]).contains(&name), "{} lost {name}", &name[..end]);
        }
    }
}

#[test]
fn ranks_multi_word_name_prefix_first() {
    let index = build_index(&[
        ("rose-pruning", "Cuts back shrubs.", "Cut above a bud."),
        ("pr", "Opens a PR for a rose: PR titles, PR labels and rose PR checks.", "# Rose PR"),
    ]);
    for input in ["rose p", "rose pr", "Rose-pru", "rose prun"] {
        let best =
            search::rank_skills(&[&index], input).into_iter().max_by(|left, right| left.score.total_cmp(&right.score));
        assert_eq!(best.map(|hit| hit.document), Some(0), "{input}");
    }
}

#[test]
fn completes_last_word() {
    assert_first("cancellat", "async-patterns");
    assert_first("packages kube", "helm-charts");
}

#[test]
fn corrects_typos() {
    for input in ["kuberntes", "kubernetse", "kuberneets stages", "kubbernets", "ukbernetes", "cubernetes"] {
        assert_first(input, "kubernetes-rollouts");
    }
}

#[test]
fn splits_and_joins_compound_words() {
    assert_first("politely webscraper", "web-scraper");
    assert_first("variablestar", "light-curves");
    assert_first("pocket base setup", "pocketbase");
}

#[test]
fn normalizes_inflection_diacritics_and_width() {
    for input in ["cafe", "CAFE\u{301}", "ｃａｆｅ", "optimizing", "menus"] {
        assert_first(input, "café-menus");
    }
    assert_eq!(search_names("pdfs").len(), 2);
}

#[test]
fn expands_query_with_synonyms() {
    assert_first("speed up my site", "web-vitals");
    assert_first("k8s deployment", "kubernetes-rollouts");
    assert_first("feedback on this diff", "code-review");
}

#[test]
fn distinguishes_language_names_by_punctuation() {
    assert_eq!(search_names("c++"), ["modern-cpp"]);
    assert_eq!(search_names("C#"), ["async-patterns"]);
    assert_eq!(search_names(".net"), ["async-patterns"]);
    assert_first("c memory", "plain-c");
}

#[test]
fn requires_word_order_in_quoted_phrase() {
    assert_eq!(search_names("code review"), ["code-review", "dress-code"]);
    assert_eq!(search_names("\"code review\""), ["code-review"]);
    assert_eq!(search_names("review “dress code”"), ["dress-code"]);
    assert_eq!(search_names("\"largest paint\""), ["web-vitals"]);
    assert_eq!(search_names("\"kuberntes\""), [""; 0]);
    assert_eq!(search_names("\"code review"), search_names("code review"));
}

#[test]
fn matches_chinese_and_japanese_without_spaces() {
    assert_first("数据库迁移", "shujuku");
    assert_first("如何检查索引", "shujuku");
    assert_first("議事録", "gijiroku");
    assert_first("テスト", "unit-tests");
}

#[test]
fn matches_description_of_merged_translation() {
    let terms = |description| Terms::from_skill(&make_skill("knots", description, "", ""), "Other");
    let mut original = terms("Ties sailing knots.");
    original.merge_translation(&terms("船の結び方を教える"));
    let index = Index::new(vec![original]);
    for query in ["sailing", "結び方", "「船の結び方」"] {
        assert_eq!(search::rank_skills(&[&index], query).len(), 1, "{query}");
    }
}

#[test]
fn ranks_long_query_by_subject_instead_of_output_format() {
    let task = "The file /root/data/input.json holds the brightness of a star over ninety nights. Find its period. \
        Write the output to /root/output/result.json in the following JSON format: {\"value\": 1.0, \"key\": \"text\"}. \
        Create the directory if it does not exist, and validate that the output file is valid JSON.";
    assert_first(task, "light-curves");
}

#[test]
fn indexes_body_except_code_blocks() {
    assert_eq!(search_names("quokka"), ["web-scraper"]);
    assert_eq!(search_names("xylophone"), [""; 0]);
}

#[test]
fn returns_no_hits_for_nonsense_or_punctuation() {
    for query in ["zzqqxxv", "", "  ", "\"\"", "*", "') OR (", "\0"] {
        assert_eq!(search_names(query), [""; 0], "{query}");
    }
}

#[test]
fn drops_matches_below_score_cutoff() {
    assert_eq!(search_names("tests"), ["unit-tests"]);
}

#[test]
fn indexes_tags_and_custom_category() {
    let tagged = make_skill("notes", "Keeps notes.", "tags: [lang:elvish]\n", "Be brief.");
    let index = Index::new(vec![Terms::from_skill(&tagged, "Beekeeping")]);
    for query in ["elvish", "lang:elvish", "beekeeping"] {
        assert_eq!(search::rank_skills(&[&index], query).len(), 1, "{query}");
    }
}

#[test]
fn finds_similar_skills_by_shared_terms() {
    let sample = make_skill("cluster-releases", "Ships services to Kubernetes.", "", "");
    let mut similar = sort_names(search::find_similar_skills(&[&build_index(&SKILLS)], &sample));
    similar.sort_unstable();
    assert_eq!(similar, ["helm-charts", "kubernetes-rollouts"]);
}
