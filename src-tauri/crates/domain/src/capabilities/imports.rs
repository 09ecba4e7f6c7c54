//! `@path` references, which make Claude Code add a file to the request without a permission prompt.
//!
//! In an instructions file the client imports from Markdown text outside code. In an invoked skill it imports every
//! `@path` that follows whitespace, in code too. Any path that exists is imported, so a reference with a directory or
//! an extension is reported unless its context shows that it is a package, a domain or a member access.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag, TextMergeWithOffset};
use regex::Regex;

use super::TextMatch;

/// Extensions that denote a file in every context.
const FILE_EXTENSIONS: &str = "bak bash c cfg conf config cpp crt cs css csv db env go gradle h htm html ini java js \
    json jsonc jsonl jsx key kt local lock log markdown md mdc mdx mjs pdf pem php plist properties py rb rs rst sh \
    sql sqlite swift tf tfstate tfvars toml ts tsv tsx txt vue xml yaml yml";
/// Names that denote a file or directory in every context, unlike a user name or an annotation.
const ROOT_ENTRY_NAMES: &str = "Dockerfile Gemfile LICENSE Makefile README certs config credentials docs id_ed25519 \
    id_rsa keys scripts secrets src";
const PACKAGE_SCOPES: &str = "ai-sdk angular anthropic-ai apollo aws-sdk azure babel clack clerk clickhouse emotion \
    eslint expo fastify google-cloud hotwired koa modelcontextprotocol mui nanostores neondatabase nestjs nuxt nuxtjs \
    nx octokit opentelemetry parcel pinia playwright prisma radix-ui railway react-native react-pdf react-three \
    remotion rollup rspack salesforce sentry socket.io storybook stripe supabase sveltejs swc tailwindcss tanstack \
    tauri-apps testing-library trpc types typescript-eslint vercel vitejs vue zoom";
const TOP_LEVEL_DOMAINS: &str = "com dev io net org";
/// In a code block, a longer suffix is a member name, as in `@transaction.atomic`.
const MAX_CODE_EXTENSION_BYTES: usize = 4;

#[derive(Clone, Copy, Default)]
struct ReferenceContext {
    is_in_code_block: bool,
    is_in_package_command: bool,
}

/// Returns each reference that has the form of a file path, with its offset.
pub fn find_file_imports(text: &str) -> Vec<TextMatch> {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:^|[\s\u{feff}])(@(?:"[^"\n]+"|(?:\\ |\S)+))"#).expect("the pattern is valid")
    });
    static PACKAGE_COMMAND: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)(?:^[ \t$]*|`)(?:npm|npx|pnpm|pnpx|yarn|bun|bunx) (?:\\\r?\n|[^\n`])*")
            .expect("the pattern is valid")
    });
    if !text.contains('@') {
        return Vec::new();
    }
    let (mut matches, mut code_blocks) = (Vec::<TextMatch>::new(), Vec::new());
    for (event, range) in TextMergeWithOffset::new(Parser::new(text).into_offset_iter()) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => code_blocks.push(range),
            // A text node can start without whitespace before it, as in `**@notes.txt**`.
            Event::Text(node) if node.starts_with('@') && !contains_offset(&code_blocks, range.start) => {
                let reference = node.split_whitespace().next().unwrap_or_default();
                let is_whole_line = reference.len() == range.len()
                    && text[..range.start].chars().next_back().is_none_or(|previous| previous == '\n')
                    && text[range.end..].chars().next().is_none_or(|next| matches!(next, '\r' | '\n'));
                if (is_whole_line && reference.len() > 1) || is_file_path(&reference[1..], ReferenceContext::default())
                {
                    matches.push((range.start, reference.to_owned()));
                }
            }
            _ => {}
        }
    }
    let package_commands: Vec<_> = PACKAGE_COMMAND.find_iter(text).map(|command| command.range()).collect();
    for reference in REFERENCE.captures_iter(text).filter_map(|captures| captures.get(1)) {
        let context = ReferenceContext {
            is_in_code_block: contains_offset(&code_blocks, reference.start()),
            is_in_package_command: contains_offset(&package_commands, reference.start()),
        };
        if is_file_path(&reference.as_str()[1..], context) {
            matches.push((reference.start(), reference.as_str().to_owned()));
        }
    }
    matches.sort_unstable();
    matches.dedup_by_key(|(offset, _)| *offset);
    matches
}

/// `ranges` is sorted and has no overlaps.
fn contains_offset(ranges: &[Range<usize>], offset: usize) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= offset)).is_some_and(|range| range.contains(&offset))
}

/// `reference` is the text after `@`.
fn is_file_path(reference: &str, context: ReferenceContext) -> bool {
    let reference = reference.trim_start_matches('"');
    // The client normalizes the path, so any text can precede a `..` segment.
    if reference.contains("/../") {
        return true;
    }
    let path = reference.split(['#', '`', '*', ']', '"']).next().unwrap_or_default();
    let path = path.trim_end_matches(|character: char| !character.is_alphanumeric());
    if path.contains(['@', '(', '<', '{', '$']) {
        return false;
    }
    let segments: Vec<&str> = path.split(['/', '\\']).collect();
    let is_listed = |list: &str, word: &str| list.split(' ').any(|entry| entry == word);
    let extension = segments[segments.len() - 1].rsplit_once('.').map(|(_, extension)| extension);
    let has_drive_prefix = segments.len() > 1 && segments[0].len() == 2 && segments[0].ends_with(':');
    if path.starts_with(['/', '~'])
        || has_drive_prefix
        || segments.iter().any(|segment| segment.starts_with('.'))
        || is_listed(ROOT_ENTRY_NAMES, segments[0])
        || extension.is_some_and(|extension| is_listed(FILE_EXTENSIONS, &extension.to_ascii_lowercase()))
    {
        return true;
    }
    if segments.len() > 1 {
        let is_package = context.is_in_package_command || is_listed(PACKAGE_SCOPES, segments[0]);
        return !is_package || extension.is_some_and(|extension| extension.starts_with(char::is_alphabetic));
    }
    extension.is_some_and(|extension| {
        let is_host = is_listed(TOP_LEVEL_DOMAINS, extension) || path.parse::<std::net::Ipv4Addr>().is_ok();
        let is_member_access = reference[path.len()..].starts_with(['(', '='])
            || path.contains('=')
            || path.starts_with("pytest.")
            || (context.is_in_code_block && extension.len() > MAX_CODE_EXTENSION_BYTES);
        !is_host && !is_member_access
    })
}
