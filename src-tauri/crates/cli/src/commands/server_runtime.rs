//! The async runtime and the request limits that the REST and MCP servers share.

use std::sync::Arc;

use kitbag_engine::{Engine, Error, ErrorCode, Result};
use tokio::sync::Semaphore;

/// The maximum number of requests in progress. Each has its own thread and library snapshot.
pub const MAX_CONCURRENT_REQUESTS: usize = 8;
/// The maximum request size, which fits the largest `SKILL.md` escaped as JSON.
pub const MAX_REQUEST_MEBIBYTES: usize = 4;

pub fn run_server(server: impl Future<Output = Result<()>>) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    #[expect(clippy::disallowed_methods, reason = "a server has a runtime of its own")]
    let result = runtime.block_on(server);
    // A pending read of stdin would block a normal shutdown.
    runtime.shutdown_background();
    result
}

/// Runs the blocking engine call `work` on a thread outside the async runtime.
pub async fn run_blocking_task<T: Send + 'static>(
    engine: &Arc<Engine>,
    work: impl FnOnce(&Engine) -> Result<T> + Send + 'static,
) -> Result<T> {
    static PERMITS: Semaphore = Semaphore::const_new(MAX_CONCURRENT_REQUESTS);
    let (engine, permit) = (Arc::clone(engine), PERMITS.acquire().await);
    let result = tokio::task::spawn_blocking(move || {
        // The thread owns the permit, because it continues after a client disconnects.
        let _permit = permit;
        work(&engine)
    })
    .await;
    result.map_err(|error| Error::new(ErrorCode::Io, error.to_string()))?
}
