//! Assigns polarity, modality and role to each token of a text block.

use super::lexicon::{
    APPROVAL, BAN_SYMBOL, BAN_VERB, CONJUNCTION, FINITE, HEDGE, MODAL, NEGATOR, OPENER, PERMISSION, PREPOSITION,
    PROHIBITION, RESTRICTOR, SUBORDINATOR, USE_VERB, VERB,
};
use super::markdown::{BlockKind, TextBlock};
use super::section_polarity::SectionPolarity::{self, Antipattern, Forbidden, Ignored, Required};
use super::tokenizer::Modality::{self, Descriptive, Imperative, Listed};
use super::tokenizer::Polarity::{self, Negative, Neutral, Positive};
use super::tokenizer::Separator::{Comma, Label, Space};
use super::tokenizer::{Role, Token};

/// A longer clause without a verb is classified as descriptive.
const MAX_FRAGMENT_WORDS: usize = 6;
const MAX_LABEL_WORDS: usize = 3;

pub fn annotate_tokens(words: &mut [Token], block: &TextBlock) {
    let non_ascii = words.iter().filter(|word| word.text.contains(|ch: char| ch.is_alphabetic() && !ch.is_ascii()));
    if block.section == Ignored || non_ascii.count() * 5 > words.len() {
        return;
    }
    let mut section = block.section;
    let is_followed = words.iter().skip(1).any(|word| word.separator >= Label);
    let (mut is_first, mut follows_ban) = (true, false);
    for clause in words.chunk_by_mut(|_, next| next.separator < Label) {
        let label = (clause.len() <= MAX_LABEL_WORDS).then(|| SectionPolarity::from_label(clause));
        for segment in clause.chunk_by_mut(|left, next| left.in_brackets == next.in_brackets) {
            if segment[0].in_brackets {
                annotate_clause(&mut segment.iter_mut().collect::<Vec<_>>(), SectionPolarity::Neutral, Descriptive);
            }
        }
        let is_topic = std::mem::take(&mut is_first) && is_followed && clause.len() <= MAX_LABEL_WORDS + 1;
        let fragment = match block.kind {
            // A leading label such as "**Bold text.**" is the item's topic, not an instruction.
            _ if is_topic && section == SectionPolarity::Neutral => Descriptive,
            BlockKind::Item => Listed,
            BlockKind::Paragraph | BlockKind::Cell if clause.len() <= MAX_FRAGMENT_WORDS => Listed,
            _ => Descriptive,
        };
        // After an antipattern label, "Using…" describes the antipattern, whereas "Use…" is the correction.
        if block.section == Antipattern && section == SectionPolarity::Neutral && clause[0].text == "using" {
            section = Antipattern;
        }
        // A list without a verb after "Avoid clichés:" enumerates what is forbidden.
        let is_list =
            clause.iter().any(|word| word.separator == Comma) && !clause[0].has_class(VERB | OPENER | NEGATOR);
        if follows_ban && is_list && clause[0].separator == Label && section == SectionPolarity::Neutral {
            section = Ignored;
        }
        annotate_clause(&mut clause.iter_mut().filter(|word| !word.in_brackets).collect::<Vec<_>>(), section, fragment);
        follows_ban = clause.len() > MAX_LABEL_WORDS && clause[0].has_class(NEGATOR | BAN_VERB)
            || clause.get(1).is_some_and(|word| word.text == "not");
        section = label.unwrap_or_default();
    }
    let max_modality = match block.kind {
        BlockKind::FencedLine => Descriptive,
        BlockKind::Heading | BlockKind::Cell => Listed,
        _ => Imperative,
    };
    for word in words {
        word.modality = word.modality.min(max_modality);
        if word.is_cited {
            word.polarity = Neutral;
        }
    }
}

/// Annotates the tokens of one clause. `fragment` is the modality to use if the clause has no verb.
fn annotate_clause(words: &mut [&mut Token], section: SectionPolarity, fragment: Modality) {
    let has_ban_symbol = words.first().is_some_and(|word| word.has_class(BAN_SYMBOL));
    // Before "always" or "must", a ban symbol is a warning marker and does not negate the clause.
    if has_ban_symbol && words.iter().any(|word| matches!(word.text, "always" | "must" | "require" | "requires")) {
        return;
    }
    let section = if has_ban_symbol { Forbidden } else { section };
    let symbols = words.iter().take_while(|word| !word.text.starts_with(char::is_alphanumeric)).count();
    let words = &mut words[symbols..];
    let (condition, words) = words.split_at_mut(count_condition_tokens(words));
    condition.iter_mut().for_each(|word| word.role = Role::Condition);
    let Some(head) = words.iter().position(|word| !word.has_class(OPENER)) else { return };
    let first = &words[head];
    // A clause with the subject "they" is a description, not an instruction.
    if first.text == "they" {
        return;
    }
    let next = words.get(head + 1);
    let negated = first.has_class(NEGATOR) || first.text == "avoid" || next.is_some_and(|word| word.text == "not");
    let contains =
        |class| words.iter().take_while(|word| !word.has_class(SUBORDINATOR)).any(|word| word.has_class(class));
    let is_descriptive = contains(FINITE);
    let is_imperative =
        (first.has_class(VERB) || first.text == "does") && !next.is_some_and(|word| word.has_class(FINITE));
    let mut modality = match () {
        () if is_imperative || first.has_class(NEGATOR) && !is_descriptive => Imperative,
        () if contains(MODAL) => Imperative,
        () if is_descriptive => Descriptive,
        () if section == Required => Imperative,
        () => fragment,
    };
    let polarity = match section {
        Ignored => return,
        Antipattern if matches!(first.text, "no" | "not" | "missing") => return,
        Forbidden | Antipattern if negated => Positive,
        Antipattern if modality == Imperative || is_descriptive => return,
        Antipattern => Negative,
        Forbidden => {
            modality = Imperative;
            Negative
        }
        SectionPolarity::Neutral | Required => Positive,
    };
    // An "if" clause introduces a conditional branch, so the modality is capped.
    if condition.first().is_some_and(|word| word.text == "if") {
        modality = modality.min(Listed);
    }
    let mut parser =
        ClauseParser { polarity, modality, role: Role::Object, expects_verb: true, verb: "", in_ban: false };
    (0..words.len()).for_each(|index| parser.parse_token(words, index));
}

/// Returns the number of tokens in a leading condition such as "When the build fails,".
fn count_condition_tokens(words: &[&mut Token]) -> usize {
    if !words.first().is_some_and(|word| word.has_class(RESTRICTOR | SUBORDINATOR) || word.text == "to") {
        return 0;
    }
    let starts_imperative = |word: &&mut Token| word.separator == Comma && word.has_class(VERB | OPENER | NEGATOR);
    let rest = &words[1..];
    let end = rest.iter().position(starts_imperative).or_else(|| rest.iter().position(|word| word.separator == Comma));
    let end = end.or_else(|| rest.iter().position(|word| matches!(word.text, "use" | "prefer" | "always" | "never")));
    end.map_or(words.len(), |end| end + 1)
}

/// A state machine that parses one clause from left to right.
struct ClauseParser<'a> {
    polarity: Polarity,
    modality: Modality,
    role: Role,
    expects_verb: bool,
    verb: &'a str,
    /// True inside a prepositional phrase of a negated clause, where "or" continues the negation.
    in_ban: bool,
}

impl<'a> ClauseParser<'a> {
    fn parse_token(&mut self, words: &mut [&mut Token<'a>], index: usize) {
        let (before, rest) = words.split_at_mut(index);
        let Some((word, after)) = rest.split_first_mut() else { return };
        let previous = before.last().map_or("", |word| word.text);
        if index > 0 && (word.separator == Comma || matches!(previous, "and" | "or" | "but" | "then")) {
            self.handle_conjunct(word, previous, after.first().map(|next| &**next));
        }
        (word.polarity, word.modality) = (self.polarity, self.modality);
        let next = after.first().map_or("", |word| word.text);
        let is_implied_verb = self.expects_verb && follows_auxiliary(previous, word);
        let has_permission = after.iter().take(4).any(|word| word.has_class(PERMISSION));
        match word.text {
            _ if word.class == 0 && !is_implied_verb => self.handle_noun(word),
            "do" | "does" if next == "not" && self.expects_verb => word.class = 0,
            "of" if matches!(previous, "instead" | "place" | "lieu") => self.handle_contrast(),
            "than" if previous == "rather" => self.handle_contrast(),
            "of" if matches!(previous, "favor" | "favour") => self.set_polarity(Positive),
            "over" if self.is_comparison() => self.set_polarity(Negative),
            "with" | "to" | "into" if matches!(self.verb, "replace" | "convert") && self.polarity == Negative => {
                self.set_polarity(Positive);
            }
            "only" | "sparingly" if word.text == "sparingly" || matches!(next, "if" | "when" | "where" | "as") => {
                let is_rare = word.text == "sparingly"
                    || has_permission && !after.iter().any(|word| matches!(word.text, "needed" | "necessary"));
                let polarity = if is_rare { Negative } else { Neutral };
                replace_polarity(before, Positive, polarity);
            }
            "without" if self.polarity == Negative => {
                if !has_permission {
                    replace_polarity(before, Negative, Neutral);
                }
                self.set_polarity(Positive);
            }
            // "No install needed" marks a step as optional and does not forbid it.
            "needed" | "required" | "necessary" if self.polarity == Negative && self.verb.is_empty() => {
                replace_polarity(before, Negative, Neutral);
            }
            _ if word.has_class(NEGATOR) => self.handle_negator(word, before, next),
            _ if word.has_class(PROHIBITION | APPROVAL)
                && (after.is_empty()
                    || before.last().is_some_and(|word| word.has_class(FINITE) || word.text == "be")) =>
            {
                let polarity = if word.has_class(PROHIBITION) { Negative } else { self.polarity };
                for subject in before.iter_mut().filter(|subject| subject.polarity == Positive) {
                    (subject.polarity, subject.modality) = (polarity, Imperative);
                }
                self.role = Role::Other;
            }
            _ if word.has_class(HEDGE) && self.polarity == Negative => {
                replace_polarity(before, Negative, Neutral);
                self.polarity = Neutral;
            }
            _ if word.has_class(MODAL) => self.expects_verb = true,
            _ if word.has_class(OPENER) && self.expects_verb => {}
            _ if self.expects_verb && word.has_class(VERB) || is_implied_verb => self.handle_verb(word),
            _ if word.has_class(SUBORDINATOR) => {
                (self.polarity, self.expects_verb, self.in_ban) = (Neutral, false, false);
            }
            _ if word.has_class(PREPOSITION) => {
                self.handle_preposition(word, previous, after.first().is_some_and(|next| next.has_class(VERB)));
            }
            _ if word.has_class(FINITE) => (self.role, self.expects_verb) = (Role::Other, false),
            _ => self.handle_noun(word),
        }
    }

    /// Updates the state after a comma or conjunction, where a verb starts a new clause or continues a negation.
    fn handle_conjunct(&mut self, word: &Token, previous: &str, next: Option<&Token>) {
        let is_verb = word.has_class(VERB)
            && next.is_some_and(|next| next.separator == Space && !next.has_class(FINITE) && next.text != "of");
        let is_correction =
            matches!(word.text, "use" | "prefer" | "always" | "just" | "keep" | "avoid" | "does") && previous != "or";
        if is_correction || is_verb && previous == "but" || word.has_class(NEGATOR) && word.text != "nor" {
            self.polarity = if self.polarity == Neutral && word.separator != Comma { Neutral } else { Positive };
            self.expects_verb = true;
            self.modality =
                if is_correction || word.has_class(NEGATOR) && word.in_brackets { Imperative } else { self.modality };
        } else if is_verb && previous == "or" && self.in_ban {
            (self.polarity, self.expects_verb) = (Negative, true);
        } else if is_verb && self.polarity != Neutral {
            // In "Drop the flag and write a test", the second verb has positive polarity.
            if self.role != Role::Other && self.has_negative_verb() || previous == "and" {
                self.polarity = Positive;
            }
            self.expects_verb = true;
        }
    }

    fn handle_noun(&mut self, word: &mut Token) {
        word.role = self.role;
        self.expects_verb &= word.has_class(CONJUNCTION);
    }

    fn handle_verb(&mut self, word: &mut Token<'a>) {
        word.role = Role::Verb;
        (self.verb, self.expects_verb) = (word.text, false);
        self.role = if word.has_class(USE_VERB | BAN_VERB) { Role::Object } else { Role::Patient };
        let is_replacement = matches!(word.text, "replace" | "convert");
        match self.polarity {
            Positive if word.has_class(BAN_VERB) || is_replacement => self.set_polarity(Negative),
            Negative if word.has_class(BAN_VERB) => self.polarity = Positive,
            _ => {}
        }
        // These verbs often describe a single step ("Remove the mocks") instead of a rule, so the modality is capped.
        if is_replacement || matches!(word.text, "remove" | "disable" | "skip" | "exclude" | "minimize" | "kill") {
            self.modality = self.modality.min(Listed);
        }
    }

    fn handle_negator(&mut self, word: &Token, before: &mut [&mut Token], next: &str) {
        let after_finite = before.last().is_some_and(|word| word.has_class(FINITE));
        if matches!(next, "be" | "allowed" | "permitted" | "acceptable" | "supported" | "recommended") {
            for subject in before.iter_mut().filter(|subject| subject.polarity == Positive && subject.is_content()) {
                (subject.polarity, subject.modality) = (Negative, Imperative);
            }
        } else if after_finite {
            replace_polarity(before, Positive, Neutral);
            self.polarity = Neutral;
        }
        if self.polarity != Neutral {
            self.set_polarity(Negative);
            self.expects_verb = matches!(word.text, "not" | "never");
            self.modality = if word.text == "without" { self.modality.min(Listed) } else { self.modality };
            self.verb = "";
        }
    }

    fn handle_preposition(&mut self, word: &Token, previous: &str, before_verb: bool) {
        self.expects_verb = false;
        let belongs_to_verb = previous == self.verb && self.role == Role::Object && !self.has_negative_verb();
        match (word.text, self.polarity) {
            _ if belongs_to_verb => self.expects_verb = word.text == "to" && before_verb,
            ("like", _) => {}
            ("as", _) if previous == "such" => {}
            ("to", _) if before_verb => self.polarity = Neutral,
            ("with" | "using" | "via", Positive) if !matches!(self.verb, "" | "be") => self.role = Role::Object,
            ("in" | "as", Positive) if matches!(self.verb, "write" | "name" | "format" | "keep") => {
                self.role = Role::Object;
            }
            (_, Negative) => (self.polarity, self.in_ban) = (Neutral, true),
            _ => self.role = Role::Other,
        }
    }

    fn set_polarity(&mut self, polarity: Polarity) {
        (self.polarity, self.role, self.expects_verb) = (polarity, Role::Object, false);
    }

    /// Negates the tokens after "instead of", or makes them neutral if the clause is already negative.
    fn handle_contrast(&mut self) {
        self.set_polarity(if self.polarity == Negative { Neutral } else { Negative });
    }

    fn is_comparison(&self) -> bool {
        let verbs = ["", "prefer", "favor", "favour", "use", "choose", "prioritize", "pick", "recommend"];
        self.polarity != Negative && verbs.contains(&self.verb)
    }

    fn has_negative_verb(&self) -> bool {
        super::lexicon::lookup_class(self.verb) & BAN_VERB != 0
    }
}

/// Returns whether `word` is a content word after an auxiliary such as "must", and therefore a verb.
fn follows_auxiliary(previous: &str, word: &Token) -> bool {
    matches!(previous, "never" | "always" | "must" | "should" | "not") && !word.in_code && word.is_content()
}

fn replace_polarity(words: &mut [&mut Token], from: Polarity, to: Polarity) {
    let affected = words.iter_mut().rev().take_while(|word| word.polarity == from && !word.has_class(NEGATOR));
    affected.for_each(|word| word.polarity = to);
}
