//! Downloads with retries, an idle timeout and cancellation.

use std::time::Duration;

use kitbag_domain::limits::Limit;
use kitbag_domain::source_spec::RemoteUrl;
use kitbag_platform::runtime::block_on_cancellable;
use kitbag_platform::tasks::Task;
use kitbag_platform::{Error, ErrorCode, Result};
use reqwest::header::RETRY_AFTER;
use reqwest::{Client, Response};
use url::Url;

use crate::SourceResolver;
use crate::retry::{RetryError, create_idle_timeout_error, read_idle_timeout, retry_with_backoff};

pub struct Downloader<'a> {
    pub resolver: &'a SourceResolver,
    pub task: &'a Task<'a>,
    client: Client,
    idle_timeout: Duration,
}

impl<'a> Downloader<'a> {
    pub fn new(resolver: &'a SourceResolver, base_url: &Url, task: &'a Task) -> Result<Self> {
        let idle_timeout = read_idle_timeout(&resolver.environment);
        Ok(Self { resolver, task, client: resolver.network.create_client_builder(base_url)?.build()?, idle_timeout })
    }

    pub fn download_bytes(&self, url: &Url, limit: Limit) -> Result<Vec<u8>> {
        self.download_with_progress(url, limit, |_| ())
    }

    /// Downloads `url`, and calls `on_progress` with the byte count so far. A retry restarts the count at 0.
    pub fn download_with_progress(
        &self,
        url: &Url,
        limit: Limit,
        mut on_progress: impl FnMut(usize),
    ) -> Result<Vec<u8>> {
        self.resolver.network.check_host_allowed(url.host_str().unwrap_or_default())?;
        retry_with_backoff(self.task, || self.attempt_download(url, limit, &mut on_progress))
    }

    fn attempt_download(
        &self,
        url: &Url,
        limit: Limit,
        on_progress: &mut impl FnMut(usize),
    ) -> std::result::Result<Vec<u8>, RetryError> {
        let mut response = self.await_with_timeout(url, async { self.client.get(url.clone()).send().await })?;
        check_status(&response, url)?;
        limit.check_amount(response.content_length().unwrap_or(0))?;
        let mut bytes = Vec::new();
        while let Some(chunk) = self.await_with_timeout(url, response.chunk())? {
            bytes.extend_from_slice(&chunk);
            limit.check_amount(bytes.len())?;
            on_progress(bytes.len());
        }
        Ok(bytes)
    }

    fn await_with_timeout<T>(
        &self,
        url: &Url,
        work: impl Future<Output = reqwest::Result<T>>,
    ) -> std::result::Result<T, RetryError> {
        let future = async { tokio::time::timeout(self.idle_timeout, work).await };
        match block_on_cancellable(future, || self.task.advance_progress(0))? {
            Ok(Ok(value)) => Ok(value),
            Ok(Err(error)) if error.is_connect() || error.is_redirect() => Err(error.into()),
            Ok(Err(error)) => Err(RetryError::Transient(
                Error::from(error.with_url(url.clone())).with_context("The connection broke off"),
                None,
            )),
            Err(_) => Err(create_idle_timeout_error(url.host_str().unwrap_or_default(), self.idle_timeout).into()),
        }
    }
}

fn check_status(response: &Response, url: &Url) -> std::result::Result<(), RetryError> {
    let (status, host, remote_url) =
        (response.status().as_u16(), url.host_str().unwrap_or_default(), RemoteUrl::from_url(url));
    let retry_after: Option<u64> =
        response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    let create_transient_error = |error: Error| {
        let hint = retry_after.map_or("Try again later.".to_owned(), |seconds| format!("Try again in {seconds} s."));
        RetryError::Transient(error.with_hint(hint), retry_after.map(Duration::from_secs))
    };
    Err(match status {
        200..300 => return Ok(()),
        404 | 410 => Error::not_found(format!("{remote_url} was not found (HTTP {status})")).into(),
        401 | 403 => {
            Error::new(ErrorCode::Unauthorized, format!("Access to {remote_url} was refused (HTTP {status})")).into()
        }
        429 => create_transient_error(Error::new(
            ErrorCode::RateLimited,
            format!("{host} is limiting requests (HTTP 429)"),
        )),
        500.. => create_transient_error(Error::new(
            ErrorCode::Network,
            format!("{host} returned a server error (HTTP {status})"),
        )),
        _ => Error::invalid(format!("{host} rejected the request (HTTP {status})")).into(),
    })
}
