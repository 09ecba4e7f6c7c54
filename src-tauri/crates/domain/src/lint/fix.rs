//! Automatic fixes for lint findings.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::edit::set_field;
use crate::skill::Skill;
use crate::skill::frontmatter::Frontmatter;
use crate::text::decode_text;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[ts(rename = "CheckFix")]
pub enum Fix {
    UseFolderName,
    Quote {
        key: String,
    },
    DropRepeats {
        key: String,
    },
    AddFrontmatter,
    CloseFrontmatter,
    TrimStart,
    /// Leaves the text unchanged; the caller rewrites the file as UTF-8 without a byte order mark.
    SaveAsUtf8,
}

impl Fix {
    pub(super) fn quote_field(skill: &Skill, key: String) -> Option<Self> {
        skill.fields.get(&key)?.is_string().then_some(Self::Quote { key })
    }

    /// Returns `text`, the content of a `SKILL.md` with `\n` line endings, with this fix applied.
    pub fn apply_fix(&self, text: &str, directory_name: &str) -> String {
        let skill = Skill::parse(directory_name, text.as_bytes(), None);
        let frontmatter = Frontmatter::parse(text);
        let set = |text: &str, key: &str, value: &str| decode_text(&set_field(text.as_bytes(), key, value)).0;
        match self {
            Self::UseFolderName => set(text, "name", directory_name),
            Self::Quote { key } => match skill.fields.get(key).and_then(|value| value.as_str()) {
                Some(value) => set(text, key, value),
                None => text.to_owned(),
            },
            Self::DropRepeats { key } => {
                let mut text = text.to_owned();
                for duplicate in frontmatter.parse_entries().iter().rev().filter(|entry| entry.key == key).skip(1) {
                    text.replace_range(duplicate.range.clone(), "");
                }
                text
            }
            Self::AddFrontmatter => set(&set(text, "name", directory_name), "description", &skill.description),
            Self::CloseFrontmatter if frontmatter.range.is_some() && frontmatter.diagnostic.is_some() => {
                let (fields, body) = text.split_at(frontmatter.body_start);
                format!("{}\n---\n{body}", fields.trim_end())
            }
            Self::TrimStart => text.trim_start().to_owned(),
            Self::CloseFrontmatter | Self::SaveAsUtf8 => text.to_owned(),
        }
    }
}
