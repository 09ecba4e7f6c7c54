//! Distinguishes secret values from identifiers, placeholders and documentation examples.

use super::literals::is_latin_graphic;
use super::names::{NameKind, contains_word};

const MIN_PASSWORD_BYTES: usize = 7;
const MIN_CREDENTIAL_BYTES: usize = 8;
const MIN_KEY_BYTES: usize = 16;
const PLACEHOLDER_MARKERS: &str =
    "example xxxx your changeme change-me change_me placeholder redacted ${ $( {{ #{ %( ... … *** :// 00000000-";
/// A value that consists of these words and of counting digits is an example.
const EXAMPLE_WORDS: &str = "a abc access account admin api app auth bar base bytes client correct current db def demo \
    dev dummy encoded erc fake foo hash hashed here invalid jwt key live local mock my new oauth old p pass passwd \
    password pw pwd rd refresh root sample secret secure sha sk some ss ssw ssword string strong super temp test \
    testing the tok token uint user v valid value very w weak word wrong xyz";
/// A phrase that contains one of these words is a label, a description or a validation message.
const MESSAGE_WORDS: &str = "password passwords passphrase key must should required optional enter invalid incorrect \
    least min max minimum maximum characters chars digits string please use used for if when not match";

/// Whether `value`, assigned to a name of this `kind` in prose or code, is a secret.
pub(super) fn is_secret_value(kind: NameKind, value: &str) -> bool {
    if value.len() < MIN_PASSWORD_BYTES || is_placeholder(value) || is_public_identifier(value) {
        return false;
    }
    let is_key = value.len() >= MIN_KEY_BYTES && is_generated(value);
    match kind {
        NameKind::Ambiguous => is_key && !is_uuid(value) && !has_file_extension(value),
        _ if is_example(value) || (is_credential_name(value) && !is_generated(value)) => false,
        NameKind::Credential => {
            let is_single_word = value.bytes().all(|byte| byte.is_ascii_alphanumeric());
            is_generated(value) || is_uuid(value) || (is_single_word && is_distinctive(value) && has_digit(value))
        }
        NameKind::Password => {
            let is_passphrase = value.split('-').count() >= 4
                && value.split('-').all(|word| word.len() > 2 && !contains_word(EXAMPLE_WORDS, word));
            is_generated(value) || is_passphrase || has_digit(value) || has_symbol(value)
        }
    }
}

/// As [`is_secret_value`], for the complete content of a string literal, which may contain spaces.
pub(super) fn is_secret_literal(kind: NameKind, literal: &str) -> bool {
    // After `"Password: "`, the supposed literal is the code between two strings.
    let is_code = literal.starts_with([' ', ',', ')', ';', '.', '+', '\\']) || literal.ends_with([' ', '(', '+']);
    if is_code || is_placeholder(literal) || is_public_identifier(literal) {
        return false;
    }
    if !literal.contains(' ') {
        return (literal.chars().all(is_latin_graphic) || is_generated(literal)) && is_secret_value(kind, literal);
    }
    let is_sentence = literal.starts_with(char::is_uppercase)
        && !literal.chars().skip(1).any(char::is_uppercase)
        && !literal.split(' ').any(|word| has_digit(word) && word.contains(char::is_alphabetic))
        && !has_symbol(literal);
    let is_message = is_sentence
        || split_words(literal).any(|word| contains_word(MESSAGE_WORDS, word))
        || !literal.chars().all(|character| character == ' ' || is_latin_graphic(character));
    let is_passphrase = has_digit(literal) || has_symbol(literal) || literal.split(' ').count() >= 4;
    let is_generated_phrase = literal.split(' ').any(is_generated) || is_generated(literal);
    literal.len() >= MIN_PASSWORD_BYTES
        && !is_message
        && !is_example(literal)
        && (is_generated_phrase || (kind == NameKind::Password && is_passphrase))
}

/// As [`is_secret_value`], for an unquoted `scalar` with punctuation, which may be an expression or a type.
pub(super) fn is_secret_scalar(kind: NameKind, scalar: &str, is_whole_line: bool) -> bool {
    const BRACKETS: [char; 8] = ['(', '[', '{', '<', ')', ']', '}', '>'];
    let is_password_line = is_whole_line && kind == NameKind::Password;
    let is_literal = match scalar.split_once(BRACKETS) {
        None => is_generated(scalar) || (is_password_line && !scalar.contains(['|', '"', '\''])),
        Some(("", _)) => false,
        Some((callee, _)) => {
            // In code, an operator or a delimiter follows a closing bracket.
            let has_syntax_error = scalar.split([')', ']']).skip(1).any(|rest| rest.starts_with(char::is_alphanumeric));
            let is_unclosed = is_whole_line && !scalar.ends_with(BRACKETS) && !scalar.contains('.');
            (has_syntax_error && is_password_line)
                || (is_generated(scalar) && (has_syntax_error || is_unclosed))
                || (is_password_line && is_generated(callee))
        }
    };
    is_literal && is_secret_value(kind, scalar)
}

pub(super) fn is_webhook_path(path: &str) -> bool {
    !is_placeholder(path) && path.split('/').any(|segment| segment.len() >= 6 && is_generated(segment))
}

/// Whether `value` is unlikely to occur in ordinary text, so that every occurrence may be replaced.
pub(super) fn is_distinctive(value: &str) -> bool {
    let is_mixed = has_digit(value) && value.contains(|character: char| character.is_ascii_alphabetic());
    value.len() >= MIN_CREDENTIAL_BYTES
        && (is_mixed || value.len() >= MIN_KEY_BYTES)
        && !is_example(value)
        && (value.contains("://") || !is_placeholder(value))
}

/// Whether `value` looks like the output of a random generator rather than a sequence of words.
pub(super) fn is_generated(value: &str) -> bool {
    let segments = || value.split(|character: char| !character.is_ascii_alphanumeric());
    let length: usize = segments().map(str::len).sum();
    let transition_count: usize = segments().map(|segment| split_words(segment).count().saturating_sub(1)).sum();
    let is_word = |word: &&str| word.bytes().filter(u8::is_ascii_lowercase).count() >= 2 && word.len() >= 3;
    let word_length: usize = split_words(value).filter(is_word).map(str::len).sum();
    let is_long_and_numeric = |segment: &str| {
        let digit_count = segment.bytes().filter(u8::is_ascii_digit).count();
        let number_count = split_words(segment).filter(|word| has_digit(word)).count();
        let is_camel_case = split_words(segment).filter(is_word).any(|word| word.as_bytes()[0].is_ascii_uppercase());
        segment.len() >= MIN_KEY_BYTES
            && digit_count < segment.len()
            && (number_count >= 3 || (digit_count > 4 && !is_camel_case))
    };
    (transition_count >= 4 && transition_count * 4 >= length && word_length * 10 < length * 7)
        || segments().any(is_long_and_numeric)
}

pub(super) fn is_placeholder(value: &str) -> bool {
    let lowercase = value.to_lowercase();
    let is_variable = value.strip_prefix(['$', '%', '@', ':']).is_some_and(|name| {
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_:%.".contains(&byte)) && !is_generated(name)
    });
    let is_constant = value.contains('_')
        && value.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
        && !is_generated(value);
    is_variable
        || is_constant
        || value.starts_with(['<', '{', '['])
        || PLACEHOLDER_MARKERS.split(' ').any(|marker| lowercase.contains(marker))
}

/// Paths, regular expressions, validation rules, resource names, password hashes and blockchain addresses.
fn is_public_identifier(value: &str) -> bool {
    const PREFIXES: [&str; 11] = ["./", "../", "~/", "^", "(?", "arn:", "sha256", "$2a$", "$2b$", "$argon2", "pk_"];
    PREFIXES.iter().any(|prefix| value.starts_with(prefix))
        || (value.starts_with("0x") && value.len() == 42)
        || (value.starts_with('/') && !is_generated(value))
        || ["[A-Z", "[a-z", "[0-9", "[^", "required|", "|min:"].iter().any(|syntax| value.contains(syntax))
}

/// Matches an identifier such as `Ed25519PrivateKey` or `caching_sha2_password`.
fn is_credential_name(value: &str) -> bool {
    split_words(value).last().is_some_and(|word| contains_word("key token secret password credentials hash type", word))
}

fn is_example(value: &str) -> bool {
    let is_example_word = |word: &str| {
        let is_counting = word.len() <= 6 && "01234567890".contains(word);
        is_counting || matches!(word, "20" | "32" | "64" | "256") || is_compound_example(&word.to_lowercase(), 3)
    };
    split_words(value).all(is_example_word)
}

/// Whether `word` is a concatenation of at most `max_parts` example words, as `testpass` is.
fn is_compound_example(word: &str, max_parts: usize) -> bool {
    let is_compound_rest = |rest: &str| rest.len() > 1 && is_compound_example(rest, max_parts - 1);
    contains_word(EXAMPLE_WORDS, word)
        || (max_parts > 1
            && EXAMPLE_WORDS.split(' ').any(|first| word.strip_prefix(first).is_some_and(is_compound_rest)))
}

fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

fn has_file_extension(value: &str) -> bool {
    value.rsplit_once('.').is_some_and(|(_, extension)| extension.len() <= 4)
}

fn has_symbol(value: &str) -> bool {
    value.trim_end_matches('!').contains(['!', '@', '#', '%', '^', '&'])
}

fn has_digit(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit())
}

/// Splits `text` into ASCII words and numbers: at other characters, around digits, and at camel case boundaries.
pub(super) fn split_words(text: &str) -> impl Iterator<Item = &str> {
    let is_same_word = |left: &u8, right: &u8| {
        left.is_ascii_digit() == right.is_ascii_digit() && !(left.is_ascii_lowercase() && right.is_ascii_uppercase())
    };
    text.split(|character: char| !character.is_ascii_alphanumeric())
        .flat_map(move |segment| segment.as_bytes().chunk_by(is_same_word))
        .filter_map(|word| str::from_utf8(word).ok())
}
