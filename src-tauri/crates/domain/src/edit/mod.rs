//! Creates and edits skill files, preserving every byte outside the edit.

mod encoding;
mod field;
mod new_skill;
mod quote;

pub(crate) use self::encoding::DIFF_TIMEOUT;
pub use self::encoding::{decode_if_text, encode_edited_text, is_minor_edit, to_utf8_without_bom};
pub use self::field::set_field;
pub use self::new_skill::{FieldError, NewSkill, NewSkillField};
pub(crate) use self::quote::{quote_yaml_string, to_inline_yaml};
