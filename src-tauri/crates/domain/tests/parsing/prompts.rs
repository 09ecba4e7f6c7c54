use std::sync::Arc;

use kitbag_domain::prompt::{ConflictResolution, Instruction, compose_prompt};
use kitbag_domain::stack::{Mode, Stack, StackedSkill};

use crate::parse_skill;

fn make_stacked_skill(name: &str, fields: &str) -> StackedSkill {
    let skill =
        parse_skill(format!("---\nname: other\ndescription: |\n  About\n  {name}.\n{fields}\n---\n\nDo {name}.\n"));
    StackedSkill::new(name, "", Arc::new(skill))
}

#[test]
fn orders_skills_then_on_demand_list_then_decisions() {
    let skills = vec![
        StackedSkill { mode: Mode::OnDemand, ..make_stacked_skill("later", "") },
        make_stacked_skill("first", ""),
        StackedSkill { directory: Some("/skills/second".to_owned()), ..make_stacked_skill("second", "") },
    ];
    let instruction =
        |from: &str, text: &str| Instruction { from: from.to_owned(), heading: None, text: text.to_owned() };
    let resolution = ConflictResolution {
        subject: "Pace".to_owned(),
        follow: instruction("persona", "Be brief."),
        disregard: vec![instruction("first", "Do first.")],
    };
    let prompt = compose_prompt(&Stack { persona: "Be brief.".to_owned(), skills, ..Stack::default() }, &[resolution]);
    assert_eq!(prompt.system, "Be brief.");
    assert_eq!(
        prompt.append,
        "Follow the skills below. Where two disagree, the later one has the last word.

## Skill: first

Do first.

## Skill: second

Its supporting files are in `/skills/second`.

Do second.

## Skills on demand

Invoke one of these as `/name` when a request fits its description; its instructions load then.

- **later**: About later.

## Decisions

The user has settled these contradictions. They override all of the above.

- Pace
  - Follow the persona: \"Be brief.\"
  - Disregard first: \"Do first.\"
"
    );
}

#[test]
fn omits_muted_and_out_of_scope_skills() {
    let server = "mcpConfig: {command: serve}";
    let skills = vec![
        StackedSkill { enabled: false, ..make_stacked_skill("muted", server) },
        make_stacked_skill("strong", &format!("model-scope: opus\n{server}")),
        make_stacked_skill("kept", server),
    ];
    let prompt = compose_prompt(&Stack { model: Some("haiku".to_owned()), skills, ..Stack::default() }, &[]);
    assert_eq!(prompt.append, "## Skill: kept\n\nDo kept.\n\n");
    assert_eq!(prompt.connections.iter().map(|connection| &*connection.name).collect::<Vec<_>>(), ["kept/default"]);
}
