//! Reports which applied targets a command changed or failed to change.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, channel};

use kitbag_engine::apply::ReconcileOutcome;
use kitbag_engine::{Error, ErrorCode, Event};

use crate::context::Context;
use crate::output;

pub struct ReconcileReport(Receiver<ReconcileOutcome>);

impl ReconcileReport {
    pub fn from_events(context: &Context) -> Self {
        let (sender, receiver) = channel();
        context.engine.add_listener(move |event| {
            if let Event::Reconciled(outcome) = event {
                let _ = sender.send(outcome.clone());
            }
        });
        Self(receiver)
    }

    /// Prints each target's last outcome. An error caused by this command's own change sets the exit status to 1.
    pub fn print_outcomes(self, context: &Context) {
        let mut outcomes = BTreeMap::<_, ReconcileOutcome>::new();
        for mut outcome in self.0.try_iter() {
            outcome.changed |= outcomes.get(&outcome.project).is_some_and(|previous| previous.changed);
            outcomes.insert(outcome.project.clone(), outcome);
        }
        for ReconcileOutcome { project, changed, notes, failures, was_outdated } in outcomes.into_values() {
            let target = project.map_or_else(|| "for the user".to_owned(), |project| format!("in {project}"));
            let create_error = |code, reason| {
                Error::new(code, format!("Not all applied files {target} were updated. {reason}"))
                    .with_hint("See `kitbag applied`; `kitbag apply` tries again.")
            };
            if changed {
                output::print_stderr(&format!("Updated the applied files {target}."));
            }
            for note in notes {
                output::print_warning(&create_error(ErrorCode::WouldOverwrite, note), context.json);
            }
            for error in failures.into_iter().map(|failure| create_error(ErrorCode::Io, failure)) {
                if was_outdated { output::print_warning(&error, context.json) } else { context.report_error(&error) }
            }
        }
    }
}
