//! State and output functions that every command shares.

use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use kitbag_domain::redaction::{Redactor, precompile_patterns};
use kitbag_engine::{Clock, Engine, Environment, Error, ErrorCode, Event, Result};
use serde::Serialize;

use crate::output;

pub struct Context {
    pub engine: Arc<Engine>,
    pub json: bool,
    pub yes: bool,
    failed: AtomicBool,
}

impl Context {
    pub fn new(json: bool, yes: bool) -> Result<Self> {
        std::thread::spawn(precompile_patterns);
        let engine = Engine::open(Environment::from_process(), Clock::System)?;
        if std::io::stderr().is_terminal() {
            engine.add_listener(|event| {
                if let Event::Progress(progress) = event {
                    output::print_progress(progress);
                }
            });
        }
        Ok(Self { engine, json, yes, failed: false.into() })
    }

    /// Prints `data` with secrets redacted: as JSON with `--json`, otherwise as `format_text(data)`.
    pub fn print_result<T: Serialize + ?Sized>(&self, data: &T, format_text: impl FnOnce(&T) -> String) -> Result<()> {
        // Creating the redactor blocks on the database, so it needs its own thread if the caller is async.
        let redactor = std::thread::scope(|scope| scope.spawn(|| self.engine.create_output_redactor()).join());
        self.print_redacted(redactor.unwrap_or_default(), data, format_text)
    }

    /// Prints `items` as a JSON array with `--json`, otherwise as a table of `format_row(item)`.
    pub fn print_table<T: Serialize, const N: usize>(
        &self,
        items: &[T],
        format_row: impl Fn(&T) -> [String; N],
    ) -> Result<()> {
        self.print_result(items, |items| output::format_table(items.iter().map(format_row)))
    }

    /// Equivalent to [`Self::print_result`], using a `redactor` with additional registered secrets.
    pub fn print_redacted<T: Serialize + ?Sized>(
        &self,
        mut redactor: Redactor,
        data: &T,
        format_text: impl FnOnce(&T) -> String,
    ) -> Result<()> {
        // The JSON is always redacted first, because its fields register secrets that the text may repeat.
        let json = serde_json::to_string(data)?;
        let json = redactor.redact_serialized_json(&json);
        if self.json { write_line(&json) } else { write_text(&redactor.redact_text(&format_text(data))) }
    }

    /// Prints `data` without redaction. Use it only for a secret that the command generated for the user.
    pub fn print_unredacted<T: Serialize + ?Sized>(
        &self,
        data: &T,
        format_text: impl FnOnce(&T) -> String,
    ) -> Result<()> {
        if self.json { write_line(&serde_json::to_string(data)?) } else { write_text(&format_text(data)) }
    }

    /// Prints `error` and sets the exit status to 1, without aborting the command.
    pub fn report_error(&self, error: &Error) {
        output::print_error(error, self.json);
        self.mark_failed();
    }

    pub fn mark_failed(&self) {
        self.failed.store(true, Ordering::Relaxed);
    }

    pub fn has_failed(&self) -> bool {
        self.failed.load(Ordering::Relaxed)
    }

    pub fn is_interactive(&self) -> bool {
        !self.json && std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
    }

    /// Succeeds with `--yes`, or if the user confirms `question` in a terminal; otherwise returns an error.
    pub fn require_confirmation(&self, question: &str) -> Result<()> {
        if self.yes {
            return Ok(());
        }
        if !self.is_interactive() {
            return Err(Error::new(ErrorCode::NeedsApproval, format!("This needs approval: {question}"))
                .with_hint("Pass --yes to approve."));
        }
        let is_confirmed =
            inquire::Confirm::new(&output::sanitize_text(question)).with_default(false).prompt().unwrap_or(false);
        if is_confirmed { Ok(()) } else { Err(Error::new(ErrorCode::Cancelled, "Nothing was changed")) }
    }
}

fn write_text(text: &str) -> Result<()> {
    if text.is_empty() { Ok(()) } else { write_line(&output::escape_control_chars(text.trim_end_matches('\n'))) }
}

fn write_line(line: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{line}") {
        // The reader, such as `head`, has closed the pipe.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}
