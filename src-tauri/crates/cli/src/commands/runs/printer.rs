//! Streams a turn: the answer to stdout, and notices and tool calls to stderr.

use std::collections::HashSet;
use std::io::{IsTerminal, Write};
use std::sync::{Arc, Mutex};

use kitbag_engine::runs::{
    AnswerPermission, ChatEvent, ChatReference, Permission, ToolCall, Turn, TurnEntry, TurnState,
};
use kitbag_engine::{Engine, Event};

use crate::context::Context;
use crate::output::{print_stderr, sanitize_text};

#[derive(Default)]
struct Printer {
    json: bool,
    yes: bool,
    is_interactive: bool,
    /// The number of text bytes already printed, for each entry of the turn.
    printed_bytes: Vec<usize>,
    is_mid_line: bool,
    has_answered: bool,
    answered_calls: HashSet<String>,
}

pub fn subscribe_to_chat(context: &Context) {
    let printer = Printer {
        json: context.json,
        yes: context.yes,
        is_interactive: context.is_interactive(),
        ..Printer::default()
    };
    let (printer, engine) = (Mutex::new(printer), Arc::downgrade(&context.engine));
    context.engine.add_listener(move |event| {
        if let (Event::Chat(event), Some(engine), Ok(mut printer)) = (event, engine.upgrade(), printer.lock()) {
            printer.print_new_entries(&engine, event);
        }
    });
}

impl Printer {
    fn print_new_entries(&mut self, engine: &Engine, ChatEvent { chat, turn }: &ChatEvent) {
        let stop_chat = || drop(engine.stop_chat(ChatReference { chat: chat.clone() }));
        for (index, entry) in turn.entries.iter().enumerate() {
            let is_new = index >= self.printed_bytes.len();
            self.printed_bytes.extend(is_new.then_some(0));
            match entry {
                TurnEntry::Text { text } => {
                    let is_streaming = turn.state == TurnState::Running && index + 1 == turn.entries.len();
                    let text = if is_streaming { trim_incomplete_token(text) } else { text };
                    self.write_text(index, text).unwrap_or_else(|_| stop_chat());
                }
                TurnEntry::Notice { text } if is_new => self.print_notice(text),
                TurnEntry::Tool(call) if is_new => self.print_notice(&format!("[{}] {}", call.name, call.summary)),
                _ => {}
            }
            if let TurnEntry::Tool(call @ ToolCall { permission: Some(Permission::Asked), .. }) = entry
                && self.answered_calls.insert(call.id.clone())
            {
                let build_answer = |allow| AnswerPermission { chat: chat.clone(), call: call.id.clone(), allow };
                self.prompt_permission(call)
                    .map_or_else(stop_chat, |allow| drop(engine.answer_permission(build_answer(allow))));
            }
        }
        if turn.state != TurnState::Running {
            self.end_line();
            (self.printed_bytes, self.has_answered) = (Vec::new(), false);
            format_usage(turn)
                .filter(|_| std::io::stderr().is_terminal() && !self.json)
                .iter()
                .for_each(|line| print_stderr(line));
        }
    }

    /// Prints the unprinted suffix of entry `index`. Fails if stdout is closed.
    fn write_text(&mut self, index: usize, text: &str) -> std::io::Result<()> {
        let offset = self.printed_bytes[index];
        if self.json || text.len() <= offset || !text.is_char_boundary(offset) {
            return Ok(());
        }
        let mut stdout = std::io::stdout();
        if offset == 0 && std::mem::replace(&mut self.has_answered, true) {
            self.end_line();
            writeln!(stdout)?;
        }
        (self.printed_bytes[index], self.is_mid_line) = (text.len(), !text.ends_with('\n'));
        write!(stdout, "{}", sanitize_suffix(text, offset))?;
        stdout.flush()
    }

    fn print_notice(&mut self, text: &str) {
        self.end_line();
        print_stderr(text);
    }

    fn end_line(&mut self) {
        if std::mem::take(&mut self.is_mid_line) {
            let _ = writeln!(std::io::stdout());
        }
    }

    /// Returns whether `call` is allowed, or `None` if the user cancels the prompt.
    fn prompt_permission(&mut self, call: &ToolCall) -> Option<bool> {
        if self.yes {
            return Some(true);
        }
        if !self.is_interactive {
            self.print_notice(&format!(
                "{} was denied, since there is nobody to ask. Pass --yes, or see `kitbag assistant edit --allow-tool`.",
                call.name
            ));
            return Some(false);
        }
        self.print_notice(&call.input);
        inquire::Confirm::new(&sanitize_text(&format!("Allow {}?", call.name))).with_default(false).prompt().ok()
    }
}

fn format_usage(turn: &Turn) -> Option<String> {
    let usage = turn.usage?;
    let cost = usage.cost.map(|cost| format!(", ${cost:.4}")).unwrap_or_default();
    let invoked =
        if turn.invoked.is_empty() { String::new() } else { format!("; invoked {}", turn.invoked.join(", ")) };
    Some(format!("({} tokens in, {} out{cost}{invoked})", usage.input_tokens, usage.output_tokens))
}

/// Removes the last word and an unterminated PEM block from `text`, because a partial secret is undetectable.
fn trim_incomplete_token(text: &str) -> &str {
    let text = text.trim_end_matches(|ch| matches!(ch, '!'..='~' | 'À'..='ɏ'));
    let is_unterminated =
        |start: &usize| text[*start..].split_once("-----END").is_none_or(|(_, rest)| !rest.contains('\n'));
    &text[..text.rfind("-----BEGIN").filter(is_unterminated).unwrap_or(text.len())]
}

/// Sanitizes `text[offset..]` in the context of its first line, whose printed part can contain a secret's name.
fn sanitize_suffix(text: &str, offset: usize) -> String {
    let line_start = text[..offset].rfind('\n').map_or(0, |index| index + 1);
    let (printed, sanitized) = (sanitize_text(&text[line_start..offset]), sanitize_text(&text[line_start..]));
    let common_length = printed.chars().zip(sanitized.chars()).take_while(|(left, right)| left == right).count();
    sanitized.chars().skip(common_length).collect()
}

#[test]
fn redacts_secrets_that_span_streamed_chunks() {
    let key_line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7";
    let pem = format!("-----BEGIN PRIVATE KEY-----\n{key_line}\n-----END PRIVATE KEY-----");
    for secret in [format!("ghp_{}", "a1B2".repeat(9)), "password: Jp6vN2sD9kQ4wZ7c".to_owned(), pem] {
        let text = format!("First line.\nUse {secret}\nto log in.\n");
        assert_ne!(sanitize_text(&text), text);
        for chunk_bytes in [1, 7, 30] {
            let (mut output, mut offset) = (String::new(), 0);
            for end in (0..text.len()).step_by(chunk_bytes).chain([text.len()]) {
                let complete = trim_incomplete_token(&text[..end]);
                output += &sanitize_suffix(complete, offset);
                offset = complete.len();
            }
            assert_eq!(output, sanitize_text(&text), "chunks of {chunk_bytes} bytes");
        }
    }
}
