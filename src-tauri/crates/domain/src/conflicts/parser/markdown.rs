//! Splits Markdown into text blocks, each with its headings, lead-in and section polarity.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::section_polarity::SectionPolarity::{self, Antipattern, Forbidden, Ignored, Neutral};
use super::tokenizer::{split_sentences, tokenize_range};
use crate::text::truncate_chars;

/// The number of characters to inspect in order to skip the `>` markers of a blockquote.
const QUOTE_PREFIX_CHARS: usize = 8;

/// The fence languages that contain commands or templates. Source code is skipped, because it causes false positives.
const PARSED_LANGUAGES: [&str; 10] =
    ["", "bash", "sh", "shell", "zsh", "console", "powershell", "text", "markdown", "md"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    Heading,
    Paragraph,
    Item,
    Cell,
    FencedLine,
}

#[derive(Debug, Clone)]
pub struct TextBlock {
    pub range: Range<usize>,
    /// The byte range to quote: the row for a table cell, otherwise `range`.
    pub quote_range: Range<usize>,
    pub kind: BlockKind,
    pub section: SectionPolarity,
    /// The byte ranges of the enclosing headings, outermost first.
    pub headings: Vec<Range<usize>>,
    /// The line that introduces the enclosing list or fence, or the header of the table column.
    pub lead_in: Option<LeadIn>,
}

impl TextBlock {
    /// Returns the byte ranges of the headings, followed by that of the lead-in.
    pub fn iter_labels(&self) -> impl Iterator<Item = &Range<usize>> {
        self.headings.iter().chain(self.lead_in.as_ref().map(|lead_in| &lead_in.range))
    }
}

#[derive(Debug, Clone)]
pub struct LeadIn {
    pub range: Range<usize>,
    pub section: SectionPolarity,
}

#[derive(Default)]
pub struct Document<'a> {
    pub blocks: Vec<TextBlock>,
    /// The language of each skipped code fence.
    pub fences: Vec<String>,
    text: &'a str,
    headings: Vec<(HeadingLevel, LeadIn)>,
    /// The lead-in of each open list, outermost first.
    lists: Vec<Option<LeadIn>>,
    /// The previous block, if it qualifies as a lead-in.
    lead_in: Option<LeadIn>,
    inline: Option<Range<usize>>,
    columns: Vec<LeadIn>,
    row: Range<usize>,
    column: usize,
    in_blockquote: bool,
}

impl<'a> Document<'a> {
    /// Parses `text[start..]`, which must be in ASCII lowercase.
    pub fn parse(text: &'a str, start: usize) -> Self {
        let mut document = Self { text, ..Self::default() };
        let mut fence = None;
        let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS;
        for (event, range) in Parser::new_ext(&text[start..], options).into_offset_iter() {
            let range = start + range.start..start + range.end;
            match event {
                Event::Start(Tag::CodeBlock(kind)) => fence = document.open_fence(&kind),
                Event::End(TagEnd::CodeBlock) => (fence, document.lead_in, document.inline) = (None, None, None),
                Event::Text(_) if fence.is_some() => document.add_fenced_lines(range, &mut fence),
                // Markdown parses text wrapped in tags such as `<rules>` as an HTML block.
                Event::Html(line) if !line.trim_start().starts_with('<') => document.add_html_line(range),
                Event::Text(_) | Event::Code(_) | Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. }) => {
                    let open = document.inline.take().unwrap_or(range.clone());
                    document.inline = Some(open.start..open.end.max(range.end));
                }
                Event::Start(tag) => document.start_tag(&tag, range),
                Event::End(tag) => document.end_tag(tag),
                _ => {}
            }
        }
        document
    }

    fn start_tag(&mut self, tag: &Tag, range: Range<usize>) {
        if !matches!(tag, Tag::Image { .. }) {
            self.end_prose();
        }
        match tag {
            Tag::List(_) => self.lists.push(self.lead_in.take()),
            // A blockquote is treated as an example, unless it is a callout that starts with bold text or `[!note]`.
            Tag::BlockQuote(_) => {
                let prefix = truncate_chars(&self.text[range], QUOTE_PREFIX_CHARS).trim_start_matches(['>', ' ']);
                self.in_blockquote = prefix.starts_with(|ch: char| ch.is_alphanumeric() || ch == '"');
            }
            Tag::Table(_) => self.columns.clear(),
            Tag::TableHead => self.row = 0..0,
            Tag::TableRow => (self.row, self.column) = (range, 0),
            _ => {}
        }
    }

    fn end_tag(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Paragraph => self.end_prose(),
            TagEnd::Item => {
                self.end_prose();
                self.lead_in = None;
            }
            TagEnd::List(_) => drop(self.lists.pop()),
            TagEnd::Heading(level) => {
                self.headings.retain(|(outer, _)| *outer < level);
                self.lead_in = None;
                if let Some(range) = self.inline.take() {
                    self.push_block(range.clone(), BlockKind::Heading, None);
                    // The document title sets no section polarity other than `Forbidden`.
                    let is_title = level == HeadingLevel::H1 && self.blocks.len() == 1;
                    let section =
                        Some(self.classify_label(&range)).filter(|section| !is_title || *section == Forbidden);
                    self.headings.push((level, LeadIn { range, section: section.unwrap_or_default() }));
                }
            }
            TagEnd::BlockQuote(_) => self.in_blockquote = false,
            TagEnd::TableCell => self.end_cell(),
            _ => {}
        }
    }

    fn end_prose(&mut self) {
        let Some(range) = self.inline.take() else { return };
        let kind = if self.lists.is_empty() { BlockKind::Paragraph } else { BlockKind::Item };
        self.push_block(range.clone(), kind, self.lists.last().cloned().flatten());
        let text = &self.text[range.clone()];
        let is_lead_in = text.trim_end_matches(['*', '_']).ends_with(':')
            || text.starts_with("**") && text.ends_with("**") && !text.ends_with(".**")
            || text.split(' ').nth(2).is_none() && !text.ends_with('.');
        self.lead_in = is_lead_in.then(|| LeadIn { section: self.classify_label(&range), range });
    }

    fn end_cell(&mut self) {
        let cell = self.inline.take();
        if self.row.is_empty() {
            let range = cell.unwrap_or_default();
            self.columns.push(LeadIn { section: self.classify_label(&range), range });
            return;
        }
        if let Some(range) = cell {
            self.push_block(range, BlockKind::Cell, self.columns.get(self.column).cloned());
        }
        self.column += 1;
    }

    fn open_fence(&mut self, kind: &CodeBlockKind) -> Option<Fence> {
        self.end_prose();
        let language = match kind {
            CodeBlockKind::Fenced(info) => info.split([' ', ',', ':']).next().unwrap_or_default(),
            CodeBlockKind::Indented => "",
        };
        if PARSED_LANGUAGES.contains(&language) {
            return Some(Fence::Parsed(self.lead_in.take()));
        }
        self.fences.push(language.to_owned());
        Some(Fence::Skipped)
    }

    fn add_fenced_lines(&mut self, range: Range<usize>, fence: &mut Option<Fence>) {
        let Some(Fence::Parsed(lead_in)) = fence else { return };
        let mut start = range.start;
        for line in self.text[range].split_inclusive('\n') {
            let range = start..start + line.trim_end().len();
            start += line.len();
            if line.trim_start().starts_with("# ") {
                let label = range.start..range.start + line.find([':', '(']).unwrap_or(range.len()).min(range.len());
                *lead_in = Some(LeadIn { section: self.classify_label(&label), range: label });
            } else if !range.is_empty() {
                self.push_block(range, BlockKind::FencedLine, lead_in.clone());
            }
        }
    }

    fn add_html_line(&mut self, range: Range<usize>) {
        let line = self.text[range.clone()].trim_end();
        let words = line.trim_start_matches([' ', '-', '*']);
        self.push_block(range.start + line.len() - words.len()..range.start + line.len(), BlockKind::Item, None);
    }

    fn classify_label(&self, range: &Range<usize>) -> SectionPolarity {
        split_sentences(&tokenize_range(self.text, range.clone()))
            .last()
            .map(SectionPolarity::from_label)
            .unwrap_or_default()
    }

    /// Returns whether an enclosing heading below H1 starts with "example".
    fn is_in_example(&self) -> bool {
        let starts_example = |heading: &LeadIn| self.text[heading.range.clone()].starts_with("example");
        self.headings.iter().any(|(level, heading)| *level > HeadingLevel::H1 && starts_example(heading))
    }

    fn push_block(&mut self, range: Range<usize>, kind: BlockKind, lead_in: Option<LeadIn>) {
        let mut ancestors = self.headings.iter().rev().map(|(_, heading)| heading.section);
        let nearest = ancestors.next().unwrap_or_default();
        let section = match lead_in.as_ref().map(|lead_in| lead_in.section).unwrap_or_default() {
            _ if self.in_blockquote || kind != BlockKind::FencedLine && self.is_in_example() => Ignored,
            _ if nearest == Ignored || ancestors.any(|section| section == Ignored) => Ignored,
            // Only top-level list items inherit `Forbidden`; paragraphs, nested items and cells are explanations.
            Neutral if kind == BlockKind::Item && self.lists.len() == 1 => nearest,
            Neutral if kind == BlockKind::Cell && self.column > 0 && nearest == Antipattern => Ignored,
            Neutral if kind == BlockKind::Heading && nearest != Neutral => Ignored,
            Neutral if matches!(nearest, Forbidden | Antipattern) => Antipattern,
            section => section,
        };
        let quote_range = if kind == BlockKind::Cell { self.row.clone() } else { range.clone() };
        let headings = self.headings.iter().map(|(_, heading)| heading.range.clone()).collect();
        self.blocks.push(TextBlock { range, quote_range, kind, section, headings, lead_in });
    }
}

enum Fence {
    /// A fence whose lines become blocks, with the preceding line or shell comment as their lead-in.
    Parsed(Option<LeadIn>),
    Skipped,
}
