use kitbag_domain::category::{self, BUILT_IN_CATEGORIES, OTHER};
use kitbag_domain::skill::Skill;

use crate::make_skill;

fn make_skill_in_category(category: &str, description: &str) -> Skill {
    make_skill("sample", description, &format!("category: \"{category}\"\n"), "")
}

#[test]
fn classifies_by_text_without_declared_category() {
    let descriptions = [
        "Writes prompts and tools for an LLM agent.",
        "Refactors Rust code and writes git commits.",
        "Builds responsive React components with CSS.",
        "Writes unit tests and raises coverage.",
        "Deploys containers to Kubernetes with Terraform.",
        "Finds vulnerabilities such as XSS and injection.",
        "Answers questions with SQL on a warehouse and draws charts.",
        "Analyses protein structures and genomes.",
        "Edits essays and blog articles for grammar.",
        "Cuts video and mixes audio with ffmpeg.",
        "Plans ad campaigns and SEO.",
        "Reconciles invoices with the ledger and prepares taxes.",
        "Drafts a product roadmap for stakeholders.",
        "Sorts the inbox and schedules meetings in the calendar.",
        "Suggests dinner recipes from the ingredients at hand.",
    ];
    assert_eq!(
        descriptions.map(|description| category::classify_catalog_skill(&make_skill("sample", description, "", ""))),
        BUILT_IN_CATEGORIES
    );
}

#[test]
fn classifies_chinese_and_japanese_text() {
    assert_eq!(
        category::classify_catalog_skill(&make_skill("gupiao", "分析股票和财务报表", "", "")),
        "Finance & Crypto"
    );
    assert_eq!(
        category::classify_catalog_skill(&make_skill("zeijaku", "セキュリティの脆弱性を探す", "", "")),
        "Security"
    );
}

#[test]
fn defaults_to_other_without_known_terms() {
    assert_eq!(category::classify_catalog_skill(&Skill::default()), OTHER);
    assert_eq!(category::classify_catalog_skill(&make_skill("zzqq", "Xxvv.", "", "")), OTHER);
}

#[test]
fn accepts_each_built_in_category_spelling() {
    for name in BUILT_IN_CATEGORIES {
        for input in [name.to_owned(), name.to_lowercase().replace('&', "and"), name.replace(" & ", "-")] {
            let skill = make_skill_in_category(&input, "Cuts video.");
            assert_eq!([category::classify_catalog_skill(&skill), category::classify_library_skill(&skill)], [name; 2]);
        }
        for part in name.split(" & ").filter(|part| !["Design", "Content", "Business"].contains(part)) {
            assert_eq!(category::classify_catalog_skill(&make_skill_in_category(part, "Cuts video.")), name);
        }
    }
}

#[test]
fn maps_aliases_to_built_in_categories() {
    for (declared, expected) in [
        ("CloudObservability", "DevOps & Infra"),
        ("Frontend Development", "Frontend & Design"),
        ("engineering", "Development"),
        ("blockchain", "Finance & Crypto"),
        ("zzqq", "Media"),
    ] {
        assert_eq!(
            category::classify_catalog_skill(&make_skill_in_category(declared, "Cuts video.")),
            expected,
            "{declared}"
        );
    }
}

#[test]
fn resolves_ambiguous_alias_by_text() {
    assert_eq!(
        category::classify_catalog_skill(&make_skill_in_category("data-ai", "Fine-tunes an LLM.")),
        "AI & Agents"
    );
    assert_eq!(
        category::classify_catalog_skill(&make_skill_in_category("data-ai", "Models a warehouse in SQL.")),
        "Data & Analytics"
    );
}

#[test]
fn preserves_custom_category_of_library_skill() {
    assert_eq!(category::classify_library_skill(&make_skill_in_category("Beekeeping", "Cuts video.")), "Beekeeping");
    assert_eq!(category::classify_library_skill(&make_skill_in_category("养蜂", "Cuts video.")), "养蜂");
    assert_eq!(category::classify_library_skill(&make_skill("sample", "Cuts video.", "", "")), "Media");
}
