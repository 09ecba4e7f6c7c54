//! Tests of ranking and categorization on a small catalog.

mod categories;
mod hybrid;
mod properties;
mod ranking;

use kitbag_domain::search::{self, Hit, Index, Terms};
use kitbag_domain::skill::Skill;

/// The fixture skills as `(name, description, body)`.
const SKILLS: [(&str, &str, &str); 20] = [
    ("pdf", "Reads and fills forms.", "Open the file first."),
    ("pdf-to-pdf", "PDF tools: merge PDF files, split a PDF and compress PDFs.", "# PDF\nEvery PDF is a PDF."),
    ("kubernetes-rollouts", "Deploys services to Kubernetes in stages.", "Watch the pods."),
    ("web-vitals", "Measures and improves the performance of a website.", "Start with the largest paint."),
    ("forklift-safety", "Rules for driving in a warehouse.", "Never lift a load above a person."),
    ("modern-cpp", "Conventions for C++ projects.", "Prefer values."),
    ("async-patterns", "Tasks and cancellation in C# on ASP.NET.", "Pass the token."),
    ("plain-c", "Memory rules for C programs that use the net.", "Free what you allocate."),
    ("code-review", "Gives a code review of a change.", "Read the tests first."),
    ("dress-code", "A review of what to wear, by dress code.", "Shoes matter."),
    ("shujuku", "编写数据库迁移脚本并检查索引", "先备份。"),
    ("gijiroku", "会議の議事録をまとめる", "決定事項を先に書く。"),
    ("unit-tests", "Writes unit tests for a module.", "One behaviour a test."),
    ("light-curves", "Finds the period of a variable star from its brightness.", "Use a periodogram."),
    ("json-reports", "Writes output files in JSON format to a directory.", "Validate each value and key."),
    ("web-scraper", "Collects pages politely.", "Honour robots.txt.\n```\nxylophone()\n```\nMind the quokka."),
    ("pocketbase", "A backend in one file.", "Define collections."),
    ("café-menus", "Optimises a menu for a café.", "Few dishes."),
    ("how-to", "Turns steps into a guide.", "Number them."),
    ("helm-charts", "Packages services for Kubernetes.", "Pin versions."),
];

fn make_skill(name: &str, description: &str, fields: &str, body: &str) -> Skill {
    let text = format!("---\nname: {name}\ndescription: \"{description}\"\n{fields}---\n{body}\n");
    Skill::parse(name, text.as_bytes(), None)
}

fn build_index(skills: &[(&str, &str, &str)]) -> Index {
    let skills = skills.iter().map(|(name, description, body)| make_skill(name, description, "", body));
    Index::new(skills.map(|skill| Terms::analyze_catalog_skill(&skill).0).collect())
}

fn sort_names(mut hits: Vec<Hit>) -> Vec<&'static str> {
    hits.sort_by(|left, right| right.score.total_cmp(&left.score));
    hits.iter().map(|hit| SKILLS[hit.document].0).collect()
}

fn search_hits(query: &str) -> Vec<Hit> {
    search::rank_skills(&[&build_index(&SKILLS)], query)
}

/// Returns the names of the skills that match `query`, by descending score.
fn search_names(query: &str) -> Vec<&'static str> {
    sort_names(search_hits(query))
}
