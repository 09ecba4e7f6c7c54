//! The MCP server's stdio transport, with limits on message size and on tool calls in progress.

use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::model::{ClientRequest, JsonRpcMessage};
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{Stdin, Stdout};
use tokio::sync::Semaphore;

use crate::commands::server_runtime::{MAX_CONCURRENT_REQUESTS, MAX_REQUEST_MEBIBYTES};

/// Stops reading while the maximum number of tool calls is in progress, so that the backlog stays in the pipe.
pub struct BoundedTransport {
    inner: AsyncRwTransport<RoleServer, Stdin, Stdout>,
    permits: Arc<Semaphore>,
}

impl BoundedTransport {
    pub fn new() -> Self {
        let (stdin, stdout) = rmcp::transport::stdio();
        Self {
            inner: AsyncRwTransport::new(stdin, stdout).with_max_line_length(MAX_REQUEST_MEBIBYTES << 20),
            permits: Arc::new(Semaphore::new(MAX_CONCURRENT_REQUESTS)),
        }
    }
}

impl Transport<RoleServer> for BoundedTransport {
    type Error = std::io::Error;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = std::io::Result<()>> + Send + 'static {
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        let permit = Arc::clone(&self.permits).acquire_owned().await.ok()?;
        let mut message = self.inner.receive().await?;
        if let JsonRpcMessage::Request(envelope) = &mut message
            && let ClientRequest::CallToolRequest(call) = &mut envelope.request
        {
            // The extensions move to the handler's context, which releases the permit when the handler returns.
            call.extensions.insert(Arc::new(permit));
        }
        Some(message)
    }

    async fn close(&mut self) -> std::io::Result<()> {
        self.inner.close().await
    }
}
