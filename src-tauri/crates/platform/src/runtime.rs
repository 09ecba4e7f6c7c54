//! The async runtime, the bulk thread pool and cancellable blocking.

use std::pin::pin;
use std::sync::LazyLock;
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::runtime::{Builder, Runtime};

use crate::Result;

/// The longest time between two cancellation checks.
pub const POLL_INTERVAL: Duration = Duration::from_millis(25);

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_multi_thread().worker_threads(1).enable_all().build().expect("the system can start a thread")
});

static BULK_POOL: LazyLock<ThreadPool> =
    LazyLock::new(|| ThreadPoolBuilder::new().build().expect("the system can start a thread"));

/// Runs `work` on the bulk Rayon pool, so that it cannot starve search queries on the global pool.
pub fn run_on_bulk_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    BULK_POOL.install(work)
}

/// Blocks the current thread on `future`. The engine is synchronous, but sqlx and reqwest are async.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    RUNTIME.block_on(future)
}

/// Calls `poll` until it returns a value or `check_cancelled` fails. `poll` must block for at most [`POLL_INTERVAL`].
pub fn poll_cancellable<T>(
    mut poll: impl FnMut() -> Result<Option<T>>,
    mut check_cancelled: impl FnMut() -> Result<()>,
) -> Result<T> {
    loop {
        check_cancelled()?;
        if let Some(value) = poll()? {
            return Ok(value);
        }
    }
}

/// Blocks on `future`, and drops it as soon as `check_cancelled` fails.
pub fn block_on_cancellable<T>(
    future: impl Future<Output = T>,
    check_cancelled: impl FnMut() -> Result<()>,
) -> Result<T> {
    let mut future = pin!(future);
    poll_cancellable(
        || Ok(block_on(async { tokio::time::timeout(POLL_INTERVAL, &mut future).await.ok() })),
        check_cancelled,
    )
}
