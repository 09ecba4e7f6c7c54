use std::fs;

use kitbag_domain::conflicts::{Budget, ConflictKind};

use crate::support::{DETECTOR, make_stack, parse_skill};

#[test]
fn reports_only_intended_conflicts_between_starters() {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../builtin/skills")).unwrap();
    let starters = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).map(|path| {
        parse_skill(path.file_name().unwrap().to_str().unwrap(), &fs::read_to_string(path.join("SKILL.md")).unwrap())
    });
    let mut conflicts = DETECTOR.find_conflicts(&make_stack(starters), &Budget::default());
    conflicts.retain(|conflict| matches!(conflict.kind, ConflictKind::Contradiction | ConflictKind::SameJob));
    assert!(!conflicts.is_empty());
    for mut conflict in conflicts {
        conflict.skills.sort();
        assert_eq!(conflict.skills, ["quick-prototype", "tdd"], "{conflict:#?}");
    }
}
