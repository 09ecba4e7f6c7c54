//! Idle timeouts, retries and bounded concurrency for network requests.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use kitbag_platform::environment::Environment;
use kitbag_platform::tasks::Task;
use kitbag_platform::{Error, ErrorCode, Result};
use parking_lot::Mutex;

const MAX_CONCURRENCY: usize = 4;
const DEFAULT_IDLE_TIMEOUT_SECONDS: u64 = 30;
const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];
/// A `Retry-After` above this duration fails the request instead of delaying it.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(5);

/// The error of one attempt.
pub enum RetryError {
    Permanent(Error),
    /// A retryable error, with the server's `Retry-After` delay if it sent one.
    Transient(Error, Option<Duration>),
}

impl<Source: Into<Error>> From<Source> for RetryError {
    fn from(cause: Source) -> Self {
        Self::Permanent(cause.into())
    }
}

/// Returns the maximum time without received data: `KITBAG_TIMEOUT` seconds if that is a positive integer.
pub fn read_idle_timeout(environment: &Environment) -> Duration {
    let configured = environment.get_variable("KITBAG_TIMEOUT").and_then(|seconds| seconds.parse().ok());
    Duration::from_secs(configured.filter(|seconds| *seconds > 0).unwrap_or(DEFAULT_IDLE_TIMEOUT_SECONDS))
}

pub fn create_idle_timeout_error(host: &str, idle_timeout: Duration) -> Error {
    Error::new(ErrorCode::Network, format!("{host} timed out: no data received for {} s", idle_timeout.as_secs()))
        .with_hint("Check the connection and try again.")
}

pub fn retry_with_backoff<T>(
    task: &Task,
    mut attempt: impl FnMut() -> std::result::Result<T, RetryError>,
) -> Result<T> {
    let mut delays = RETRY_DELAYS.into_iter();
    loop {
        let delay = match (attempt(), delays.next()) {
            (Ok(value), _) => return Ok(value),
            (Err(RetryError::Transient(_, retry_after)), Some(default_delay))
                if retry_after <= Some(MAX_RETRY_AFTER) =>
            {
                retry_after.unwrap_or(default_delay)
            }
            (Err(RetryError::Transient(error, _) | RetryError::Permanent(error)), _) => return Err(error),
        };
        task.sleep_cancellable(delay)?;
    }
}

/// Maps `items` with `work` on up to `MAX_CONCURRENCY` threads, preserving order. Stops at the first error.
pub fn map_concurrently<Item: Sync, Output: Send>(
    items: &[Item],
    work: impl Fn(&Item) -> Result<Output> + Sync,
) -> Result<Vec<Output>> {
    let (next_index, results) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let worker = || {
        while let Some((index, item)) = items.iter().enumerate().nth(next_index.fetch_add(1, Ordering::Relaxed)) {
            let result = work(item).inspect_err(|_| next_index.store(items.len(), Ordering::Relaxed));
            results.lock().push((index, result));
        }
    };
    std::thread::scope(|scope| (0..MAX_CONCURRENCY.min(items.len())).for_each(|_| _ = scope.spawn(worker)));
    let mut results = results.into_inner();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uses_the_default_idle_timeout_unless_the_variable_is_a_positive_integer() {
        for (value, expected_seconds) in [("7", 7), ("0", 30), ("-1", 30), ("", 30)] {
            let environment = Environment::from_variables([("KITBAG_TIMEOUT", value)]);
            assert_eq!(read_idle_timeout(&environment).as_secs(), expected_seconds, "{value:?}");
        }
    }

    #[test]
    fn stops_retrying_when_the_task_is_cancelled() {
        let tasks = kitbag_platform::tasks::Tasks::default();
        let result: Result<()> = retry_with_backoff(&tasks.start_task("test"), || {
            tasks.cancel_all();
            Err(RetryError::Transient(Error::invalid("transient"), None))
        });
        assert_eq!(result.unwrap_err().code, ErrorCode::Cancelled);
    }
}
