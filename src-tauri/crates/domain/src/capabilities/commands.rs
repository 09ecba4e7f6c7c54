//! Detects shell commands in a skill's text.

use std::sync::LazyLock;

use memchr::memmem;
use regex::bytes::Regex;

use super::TextMatch;
use crate::text::truncate_chars;

const MAX_QUOTE_CHARS: usize = 500;

/// Returns each `` !`cmd` `` and each fence opened with `!`. A tool runs these on invocation, even inside other code.
pub fn find_shell_commands(text: &str) -> Vec<TextMatch> {
    let mut matches = find_inline_commands(text);
    for (opening, fence) in [("```!", "```"), ("~~~!", "~~~")] {
        for start in memmem::find_iter(text.as_bytes(), opening) {
            let rest = &text[start + opening.len()..];
            let command = rest[..rest.find(fence).unwrap_or(rest.len())].trim();
            matches.extend((!command.is_empty()).then(|| (start, command.to_owned())));
        }
    }
    matches
}

fn find_inline_commands(text: &str) -> Vec<TextMatch> {
    let mut matches = Vec::new();
    let (mut scanned_offset, mut is_in_code) = (0, false);
    for start in memmem::find_iter(text.as_bytes(), "!`") {
        for byte in text[scanned_offset..start].bytes() {
            is_in_code = byte != b'\n' && is_in_code != (byte == b'`');
        }
        scanned_offset = start;
        let Some((command, _)) = text[start + 2..].split_once('`') else { break };
        // After whitespace, the command always runs. Otherwise the backtick usually closes inline code, as in `panic!`.
        let is_executed = match text[..start].chars().next_back() {
            Some(previous) if !previous.is_whitespace() => !is_in_code && previous != '`' && !command.contains('\n'),
            _ => true,
        };
        matches.extend((is_executed && !command.trim().is_empty()).then(|| (start, format!("!`{command}`"))));
    }
    matches
}

/// Returns the lines of `text` that download content and pass it to an interpreter.
pub fn find_download_executions(text: &str) -> Vec<TextMatch> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let fetch = r"\b(?:curl|wget|iwr|irm|Invoke-WebRequest|Invoke-RestMethod)\b";
        let rest = r"(?:\\\n|[^\n`])*";
        let url_argument = format!(r"{rest}(?:\w\.\w|://|\$){rest}");
        let prefix = r"(?:(?:sudo|env|-\w+|\w+=\S*) +)*(?:/[\w/]*/)?";
        let shell = r"(?:(?:ba|z|da|k|fi)?sh|iex|Invoke-Expression|pwsh|powershell)\b";
        let stdin_interpreter = r#"(?:python3?|node|perl|ruby|php)(?: +-(?: |$)| *(?:$|[`"';&)]))"#;
        let forms = [
            format!(r"{fetch}{url_argument}\|\s*{prefix}(?:{shell}|{stdin_interpreter})"),
            format!(r"{fetch}{url_argument}(?:&&|;)[\s\\]*{prefix}(?:{shell}|chmod +\S*[x7]|\./)"),
            format!(r#"\b(?:{shell}|eval|source|python3?|ruby)(?: +-\w+)* +["']?[$<]?\(+ *{fetch}{url_argument}"#),
            format!(r"\b(?:iex|Invoke-Expression)\b{rest}DownloadString"),
        ];
        Regex::new(&format!("(?im-u){}", forms.join("|"))).expect("the pattern is valid")
    });
    const KEYWORDS: [&str; 5] = ["curl", "wget", "iex", "IEX", "Invoke-"];
    if KEYWORDS.iter().all(|keyword| memmem::find(text.as_bytes(), keyword.as_bytes()).is_none()) {
        return Vec::new();
    }
    let mut matches = Vec::new();
    let mut search_offset = 0;
    while let Some(matched) = PATTERN.find_at(text.as_bytes(), search_offset) {
        let after = text.ceil_char_boundary(matched.end());
        search_offset = text[after..].find('\n').map_or(text.len(), |end| after + end);
        let line = text[..matched.start()].rfind('\n').map_or(0, |end| end + 1);
        let start = if matched.start() - line < MAX_QUOTE_CHARS / 2 { line } else { matched.start() };
        matches.push((start, truncate_chars(text[start..search_offset].trim(), MAX_QUOTE_CHARS).to_owned()));
    }
    matches
}
