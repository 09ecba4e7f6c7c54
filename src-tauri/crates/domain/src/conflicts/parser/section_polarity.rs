//! Classifies a heading, lead-in or column header by the polarity that it gives to the blocks below it.

use super::lexicon::{BAN_SYMBOL, BAN_VERB, NEGATOR, USE_VERB};
use super::tokenizer::Token;

const MAX_LABEL_WORDS: usize = 9;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SectionPolarity {
    #[default]
    Neutral,
    /// A label such as "Do" or "Prefer": a noun phrase without a verb is a requirement.
    Required,
    /// A label such as "Must not": a positive instruction is negated.
    Forbidden,
    /// A label such as "Common mistakes": a noun phrase is negated; an imperative is ambiguous and skipped.
    Antipattern,
    /// A label such as "When to use" or "Related skills": the content is not parsed as instructions.
    Ignored,
}

impl SectionPolarity {
    pub fn from_label(label: &[Token]) -> Self {
        let words: Vec<_> = label.iter().filter(|word| !word.in_brackets && word.parse_number().is_none()).collect();
        let texts: Vec<_> = words.iter().map(|word| word.text).collect();
        let has_any = |list: &str| list.split(' ').any(|expected| texts.contains(&expected));
        let has_only = |list: &str| texts.iter().all(|text| list.split(' ').any(|allowed| allowed == *text));
        let is_negative = words.iter().any(|word| word.has_class(NEGATOR | BAN_VERB))
            || has_any("ts donts banned forbidden prohibited");
        match texts[..] {
            [] => Self::Neutral,
            [.., "not" | "never" | "avoid"] | [.., "not" | "never", "do" | "use" | "include"] if texts[0] != "when" => {
                let is_mixed = texts[0] == "do" && texts.len() > 2 && has_any("and vs do") && texts[1] != "not";
                if is_mixed { Self::Neutral } else { Self::Forbidden }
            }
            _ if texts.len() > MAX_LABEL_WORDS => Self::Neutral,
            ["when", "to" | "not", ..] | ["use", .., "when" | "for"] | ["do", "not", "use", .., "when" | "for"] => {
                Self::Ignored
            }
            ["resources" | "references"]
            | ["see", "also"]
            | ["further", "reading"]
            | ["common" | "known", "issues"] => Self::Ignored,
            [.., "non", "goals"] | ["not", .., "goals"] => Self::Ignored,
            ["instead", "of"] | ["bad" | "wrong" | "incorrect" | "before" | "not" | "weak"] => Self::Forbidden,
            _ if has_any("and vs") && has_any("do dos good") => Self::Neutral,
            _ if is_negative && has_only(BAN_WORDS) && texts != ["no"] => Self::Forbidden,
            _ if has_any(IGNORED_WORDS) => Self::Ignored,
            _ if has_any(MISTAKE_WORDS) || words.iter().any(|word| word.has_class(BAN_SYMBOL)) => Self::Antipattern,
            _ if has_any("flags") && has_any("red") || has_any("avoid") && has_any("to") => Self::Antipattern,
            _ if has_only(REQUIRED_WORDS) || matches!(words[..], [word] if word.has_class(USE_VERB)) => Self::Required,
            _ => Self::Neutral,
        }
    }
}

const BAN_WORDS: &str = "do not never no avoid must should ts donts banned forbidden prohibited use using these this \
    the following things what to you any of include add hard absolute strictly always drop remove cut omit skip \
    patterns practices actions words phrases list rules ever ❌ 🚫 ⛔ ✗";
const MISTAKE_WORDS: &str = "anti antipattern antipatterns mistake mistakes pitfall pitfalls smell smells bad wrong";
const IGNORED_WORDS: &str = "related triggers trigger troubleshooting rationalizations rationalization excuse excuses \
    symptom symptoms cause myth myths glossary alternatives comparison thought prerequisites links problem";
const REQUIRED_WORDS: &str = "do dos must always should use prefer preferred good correct right required instead this \
    recommended ✅ ✓ ✔";
