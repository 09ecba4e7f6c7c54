//! Prints the `log` warnings and errors of Kitbag's crates to stderr, in the format of every other warning.

use kitbag_engine::{Error, ErrorCode};
use log::{Level, Log, Metadata, Record};

use crate::output::print_warning;

struct StderrLogger {
    json: bool,
}

pub fn install_logger(json: bool) {
    if log::set_logger(Box::leak(Box::new(StderrLogger { json }))).is_ok() {
        log::set_max_level(Level::Warn.to_level_filter());
    }
}

impl Log for StderrLogger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= Level::Warn && metadata.target().starts_with("kitbag")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            print_warning(&Error::new(ErrorCode::Io, record.args().to_string()), self.json);
        }
    }

    fn flush(&self) {}
}

#[test]
fn accepts_only_warnings_and_errors_from_kitbag_crates() {
    let records = [(Level::Error, "kitbag"), (Level::Info, "kitbag_engine"), (Level::Warn, "sqlx::query")];
    let is_enabled = |(level, target)| {
        StderrLogger { json: false }.enabled(&Metadata::builder().level(level).target(target).build())
    };
    assert_eq!(records.map(is_enabled), [true, false, false]);
}
