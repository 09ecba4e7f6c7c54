use kitbag_domain::edit::{NewSkill, NewSkillField, encode_edited_text, set_field};
use kitbag_domain::skill::Skill;
use kitbag_domain::text::{collapse_whitespace, decode_text};
use proptest::prelude::*;

use crate::{encode_utf16, make_seeded_config};

#[test]
fn preserves_bom_line_endings_and_invalid_bytes_of_unedited_lines() {
    let original = b"\xef\xbb\xbfone\r\ncaf\xe9\r\nmixed\nlast\r\n";
    let edited = decode_text(original).0.replace("last", "new\nlines");
    assert_eq!(encode_edited_text(original, &edited), b"\xef\xbb\xbfone\r\ncaf\xe9\r\nmixed\nnew\r\nlines\r\n");
    assert_eq!(encode_edited_text(&encode_utf16("a\r\nb\r\n"), "a\né\n"), encode_utf16("a\r\né\r\n"));
}

#[test]
fn preserves_comments_blocks_and_unknown_fields_when_setting_field() {
    let file = |name| {
        format!("---\r\n# note\r\n{name}\r\nodd:   [1,2]\r\ndescription: >\r\n  Two\r\n  lines\r\n---\r\nname: body")
    };
    assert_eq!(set_field(file("name: Old").as_bytes(), "name", "new"), file("name: new").as_bytes());
    assert_eq!(set_field(b"# Title", "name", "007"), b"---\nname: \"007\"\n---\n# Title");
}

#[test]
fn reports_field_errors_for_blank_values_and_invalid_names() {
    let fields = |skill: NewSkill| skill.validate_fields().into_iter().map(|fault| fault.field).collect::<Vec<_>>();
    let blank = NewSkill { name: " ".into(), description: "\n".into(), category: None, instructions: "\t".into() };
    assert_eq!(fields(blank), [NewSkillField::Name, NewSkillField::Description, NewSkillField::Instructions]);
    for name in ["Upper", "two words", "a--b", "-a", "a-", "../a", "con", &"a".repeat(65)] {
        assert_eq!(fields(NewSkill::new_template(name)), [NewSkillField::Name], "{name}");
    }
    for name in ["a", "pdf-2", "résumé", "写作", "123"] {
        assert_eq!(fields(NewSkill::new_template(name)), [], "{name}");
    }
}

proptest! {
    #![proptest_config(make_seeded_config())]

    #[test]
    fn preserves_bytes_of_unchanged_text(
        mark in prop::sample::select(vec![&b""[..], b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"]),
        rest in prop::collection::vec(prop::sample::select(&b"a\r\n\0\xe9\xd8"[..]), 0..40),
    ) {
        let bytes = [mark, &rest].concat();
        prop_assert_eq!(encode_edited_text(&bytes, &decode_text(&bytes).0), bytes);
    }

    #[test]
    fn round_trips_saved_text(original in "[ab\r\n]{0,30}", text in "[abé\n]{0,30}", is_utf16: bool) {
        let bytes = if is_utf16 { encode_utf16(&original) } else { original.into_bytes() };
        prop_assert_eq!(decode_text(&encode_edited_text(&bytes, &text)).0, text);
    }

    #[test]
    fn round_trips_any_field_value(value in "([-:#'\"\\\\ \n\t&*a1é\u{85}\u{2028}]|null|---){0,12}") {
        let bytes = set_field(b"---\nname: a\ndescription: b\nnote: old\n---\nBody", "note", &value);
        let skill = Skill::parse("a", &bytes, None);
        prop_assert_eq!((skill.get_field("note"), skill.get_body(), &skill.diagnostics[..]), (Some(&value.into()), "Body", &[][..]));
        prop_assert_eq!(skill.text.matches("---").count(), 2);
    }

    #[test]
    fn renders_valid_frontmatter_for_new_skill(description in "\\PC{0,40}[a-z]", category in "[a-z]\\PC{0,10}") {
        let form = NewSkill { description: description.clone(), category: Some(category.clone()), ..NewSkill::new_template("no") };
        let skill = Skill::parse("other", form.render_skill_file().as_bytes(), None);
        prop_assert_eq!(skill.diagnostics, []);
        prop_assert_eq!((&*skill.name, skill.description, skill.category), ("no", collapse_whitespace(&description), Some(collapse_whitespace(&category))));
    }
}
