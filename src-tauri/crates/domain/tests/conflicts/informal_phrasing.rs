//! Tests of informally phrased rules in a persona or a short skill.

use kitbag_domain::stack::Stack;

use crate::support::{find_subjects, make_skill, make_stack};

fn has_contradiction(persona: &str, rule: &str) -> bool {
    let skills = make_stack([make_skill("notes", "Notes from the team.", rule)]);
    !find_subjects(&Stack { persona: persona.to_owned(), ..skills }).is_empty()
}

#[test]
fn detects_informal_contradictions() {
    for (left, right) in [
        ("Keep a formal, professional tone.", "Be casual and friendly."),
        ("Talk to me like a friend, keep it relaxed.", "Always write formally."),
        ("Keep it short.", "Give long, thorough answers with lots of examples."),
        ("Answer in one or two sentences.", "Always explain everything in detail."),
        ("Always reply in German.", "Respond in English only."),
        ("Answer in Spanish.", "All responses must be in French."),
        ("Use British spelling.", "Write in American English."),
        ("No emojis please.", "Add an emoji to every message."),
        ("I hate emoji.", "Sprinkle in some emojis."),
        ("Commit after every change.", "Don't commit unless I ask."),
        ("Push when you are done.", "Never push."),
        ("Commit straight to main.", "Always work on a feature branch."),
        ("Squash your commits before merging.", "Never squash commits."),
        ("Ask me before changing any file.", "Just make the changes, don't ask."),
        ("Always check with me first.", "Don't ask for permission, just do it."),
        ("Comment every function.", "Don't write comments."),
        ("Add lots of comments to the code.", "Keep comments to a minimum."),
        ("Write tests for everything.", "Don't write tests unless asked."),
        ("Run the tests after every change.", "Don't run the tests, I'll do it myself."),
        ("Mock the database in tests.", "Tests should use a real database."),
        ("Use bullet points.", "Write in paragraphs, not lists."),
        ("Format answers in Markdown.", "Plain text only."),
        ("Use single quotes.", "Strings go in double quotes."),
        ("Use tables for comparisons.", "No tables."),
        ("We use yarn here.", "Install packages with npm."),
        ("Search with ripgrep.", "Use grep for searching."),
        ("Lines max 80 chars.", "Wrap lines at 120 characters."),
        ("Keep answers under 100 words.", "Answers should be at least 300 words."),
        ("Test coverage must be 90%.", "Aim for 70% coverage."),
        ("Use metric units.", "Give measurements in imperial units."),
        ("Make jokes now and then.", "No jokes."),
        ("Never apologize.", "Apologize when you make a mistake."),
        ("End every reply with a summary.", "Don't summarize at the end."),
        ("Always cite your sources.", "Don't include citations."),
        ("Explain things as if I'm a beginner.", "Assume I'm an expert."),
        ("Be blunt.", "Be gentle and diplomatic."),
        ("Use 24-hour time.", "Use AM/PM for times."),
    ] {
        assert!(has_contradiction(left, right), "{left} / {right}");
    }
}

#[test]
fn ignores_similar_but_compatible_rules() {
    for (left, right) in [
        ("Keep it short.", "Be concise."),
        ("Always reply in German.", "Write code comments in English."),
        ("Always reply in German.", "Respond in German only."),
        ("Never push to main.", "Push your branch when you are done."),
        ("Never force push.", "Push when you are done."),
        ("Don't commit secrets.", "Commit after every change."),
        ("Ask before deleting files.", "Just make the changes, don't ask."),
        ("Don't write obvious comments.", "Comment the tricky parts."),
        ("No emojis please.", "I hate emoji."),
        ("Use a formal tone in emails.", "Be casual in Slack."),
        ("Keep commit subjects under 50 characters.", "Wrap lines at 120 characters."),
        ("Don't write tests for generated code.", "Write tests for new features."),
        ("Keep answers under 300 words.", "Answers should be at least 100 words."),
        ("No jokes.", "Be serious."),
        ("Never use imperial units.", "Use metric units."),
    ] {
        assert!(!has_contradiction(left, right), "{left} / {right}");
    }
}
