//! Parses install commands such as `npx skills add`, without executing them.

use super::{SourceLocation, SourceSpec, SourceSpecError};

const PROGRAMS: [&str; 12] =
    ["npx", "pnpx", "bunx", "npm", "pnpm", "yarn", "skills", "gh", "git", "kitbag", "claude", "/plugin"];
const SUBCOMMANDS: [&str; 6] = ["add", "a", "install", "i", "clone", "add-skill"];
const FLAGS_WITH_VALUE: [&str; 7] = ["--depth", "--dir", "--scope", "--as", "--to", "--tool", "--project"];

#[derive(Clone, Copy, PartialEq)]
enum ParserState {
    Link,
    Skills,
    Agents,
    Reference,
    Value,
}

/// Returns `None` if `text` does not start with one of `PROGRAMS`.
pub(super) fn parse_command(text: &str) -> Option<Result<SourceSpec, SourceSpecError>> {
    // Skip leading variable assignments, as in `DO_NOT_TRACK=1 npx skills add`.
    let mut words = text.split_whitespace().skip_while(|word| word.contains('=') && !word.contains('/'));
    let program = words.next().filter(|program| PROGRAMS.contains(program) && words.next().is_some())?;
    let text = text.replace(['“', '”'], "\"").replace("\\\r\n", " ");
    Some(shlex::split(&text).ok_or(SourceSpecError::Command).and_then(|words| parse_arguments(program, &words)))
}

fn parse_arguments(program: &str, words: &[String]) -> Result<SourceSpec, SourceSpecError> {
    let is_subcommand = |word: &str| SUBCOMMANDS.contains(&word.split('@').next().unwrap_or_default());
    let words = words.iter().map(String::as_str).skip_while(|word| !is_subcommand(word)).skip(1);
    let words = words.take_while(|word| !matches!(*word, "&&" | "||" | ";" | "|"));
    let words = words.flat_map(|word| word.splitn(if word.starts_with("--") { 2 } else { 1 }, '='));
    let (mut positionals, mut skills, mut reference, mut all) = (Vec::new(), Vec::new(), "", false);
    let mut state = ParserState::Link;
    for word in words.filter(|word| !word.is_empty()) {
        match (word, state) {
            ("--skill" | "-s", _) => state = ParserState::Skills,
            ("--agent" | "-a", _) => state = ParserState::Agents,
            ("--branch" | "-b" | "--pin", _) => state = ParserState::Reference,
            ("--all", _) | ("*", ParserState::Skills) => all = true,
            (flag, _) if FLAGS_WITH_VALUE.contains(&flag) => state = ParserState::Value,
            (flag, _) if flag.starts_with('-') => state = ParserState::Link,
            (_, ParserState::Reference) => (reference, state) = (word, ParserState::Link),
            (_, ParserState::Value) => state = ParserState::Link,
            (_, ParserState::Link) => positionals.push(word),
            _ if positionals.is_empty() && word.contains('/') => positionals.push(word),
            (_, ParserState::Skills) => skills.extend(word.split(',').filter(|name| !name.is_empty())),
            (_, ParserState::Agents) => {}
        }
    }
    // The second positional of `gh skill install` is `skill` or `skill@version`.
    if let ("gh", Some(skill)) = (program, positionals.get(1)) {
        let (skill, version) = skill.split_once('@').unwrap_or((skill, reference));
        skills.push(skill);
        reference = version;
    }
    let mut spec = SourceSpec::parse_argument(positionals.first().ok_or(SourceSpecError::Command)?)?;
    if let (SourceLocation::Web(address), "git") = (&spec.target, program) {
        spec = SourceSpec::parse_argument(&format!("git+{}", address.expose_credential()))?;
    }
    if let SourceLocation::Git(repository) = &mut spec.target {
        repository.set_ref_and_path(reference, "")?;
    }
    spec.skills.extend(skills.into_iter().map(str::to_owned));
    Ok(SourceSpec { all, ..spec })
}
