use std::sync::{Arc, LazyLock};

use kitbag_domain::conflicts::{Budget, Conflict, ConflictKind, Detector};
use kitbag_domain::skill::Skill;
use kitbag_domain::stack::{Stack, StackedSkill};

pub static DETECTOR: LazyLock<Detector> = LazyLock::new(|| Detector::new(None).unwrap());

pub fn parse_skill(name: &str, text: &str) -> StackedSkill {
    StackedSkill::new(name, format!("{name}/SKILL.md"), Arc::new(Skill::parse(name, text.as_bytes(), None)))
}

/// Builds a skill whose `body` starts on line 5.
pub fn make_skill(name: &str, description: &str, body: &str) -> StackedSkill {
    parse_skill(name, &format!("---\nname: {name}\ndescription: {description}\n---\n{body}\n"))
}

pub fn make_stack(skills: impl IntoIterator<Item = StackedSkill>) -> Stack {
    Stack { skills: skills.into_iter().collect(), ..Stack::default() }
}

pub fn find_conflicts(stack: &Stack, kind: ConflictKind) -> Vec<Conflict> {
    DETECTOR.find_conflicts(stack, &Budget::default()).into_iter().filter(|conflict| conflict.kind == kind).collect()
}

/// Builds a stack of two TypeScript skills, named "one" and "two", with the bodies `left` and `right`.
pub fn make_pair(left: &str, right: &str) -> Stack {
    make_stack([
        make_skill("one", "Conventions for TypeScript code.", left),
        make_skill("two", "Our TypeScript habits.", right),
    ])
}

pub fn find_contradictions(stack: &Stack) -> Vec<Conflict> {
    find_conflicts(stack, ConflictKind::Contradiction)
}

pub fn find_subjects(stack: &Stack) -> Vec<String> {
    find_contradictions(stack).into_iter().map(|conflict| conflict.subject).collect()
}
