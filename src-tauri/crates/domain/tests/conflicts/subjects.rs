use kitbag_domain::conflicts::{Budget, ConflictKind, Detector};

use crate::support::make_pair;

const TEA: &str =
    "[subjects.drink]\nname = \"Drink\"\nchoices.tea.names = \"tea\"\nchoices.coffee.names = \"coffee|espresso\"\n";

fn find_subjects(table: &str, left: &str, right: &str) -> Vec<String> {
    let mut conflicts = Detector::new(Some(table)).unwrap().find_conflicts(&make_pair(left, right), &Budget::default());
    conflicts.retain(|conflict| conflict.kind == ConflictKind::Contradiction);
    conflicts.into_iter().map(|conflict| conflict.subject).collect()
}

#[test]
fn loads_user_subjects_with_bom_and_crlf() {
    for table in [TEA.to_owned(), format!("\u{feff}{}", TEA.replace('\n', "\r\n"))] {
        assert_eq!(find_subjects(&table, "Always use tea.", "Prefer espresso."), ["Drink"]);
    }
}

#[test]
fn overrides_built_in_subject_with_user_subject() {
    assert_eq!(find_subjects("", "Use pnpm.", "Use Yarn."), ["Package manager"]);
    assert!(find_subjects("[subjects.package-manager]", "Use pnpm.", "Use Yarn.").is_empty());
}

#[test]
fn matches_unknown_verb_in_user_pattern() {
    let table = "[subjects.eggs]\nchoices.boiled.says = \"^boil ... eggs\"\nchoices.fried.says = \"^fry ... eggs\"";
    assert_eq!(find_subjects(table, "Always boil the eggs.", "Fry your eggs."), ["eggs"]);
}

#[test]
fn reports_line_number_of_parse_error() {
    for (line, expected) in [
        ("choices.a.names = \"(tea\"", "`(` is not closed"),
        ("choices.a.names = \"$brew\"", "no phrase `$brew`"),
        ("choices.a.names = \"tea|\"", "needs a word"),
        ("varies_by = [\"colour\"]", "`colour` is not one of"),
        ("nmae = \"Drink\"", "unknown field"),
        ("name = ", ""),
    ] {
        let error = Detector::new(Some(&format!("# Mine\n[subjects.drink]\n{line}\n"))).err().unwrap();
        assert!(error.starts_with("subjects.toml, line 3: ") && error.contains(expected), "{error}");
    }
}
