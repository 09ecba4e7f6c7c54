//! Parses Markdown into tokens annotated with polarity, modality and grammatical role.

mod grammar;
pub mod lexicon;
mod markdown;
pub mod phrase;
mod section_polarity;
mod tokenizer;

pub use self::grammar::annotate_tokens;
pub use self::markdown::{BlockKind, Document, TextBlock};
pub use self::section_polarity::SectionPolarity;
pub use self::tokenizer::{
    Modality, Polarity, Role, Separator, Stem, Token, split_sentences, stem_word, tokenize_range,
};
