//! A loopback HTTP server that serves git repositories and injects faults.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use crate::support::Sandbox;

pub struct Request {
    pub method: String,
    /// The request path, including the query string.
    pub target: String,
    /// Header values by lowercase name.
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
}

#[derive(Clone)]
pub enum MockResponse {
    /// A status code, header lines and a body.
    Complete(u16, String, Vec<u8>),
    /// Sends nothing until the client disconnects.
    Stalled,
    /// Sends fewer body bytes than `Content-Length` declares.
    Truncated,
}

pub struct MockServer {
    pub url: String,
    targets: Arc<Mutex<Vec<String>>>,
    fault: Arc<Mutex<Option<(MockResponse, usize)>>>,
}

impl MockResponse {
    pub fn with_status(status: u16) -> Self {
        Self::Complete(status, String::new(), Vec::new())
    }

    pub fn with_body(body: impl Into<Vec<u8>>) -> Self {
        Self::Complete(200, String::new(), body.into())
    }
}

impl MockServer {
    pub fn start_server(respond: impl Fn(&Request) -> MockResponse + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server = Self { url, targets: Arc::default(), fault: Arc::default() };
        let (targets, fault) = (Arc::clone(&server.targets), Arc::clone(&server.fault));
        let handle = Arc::new(move |stream: TcpStream| {
            let request = read_request(&stream)?;
            targets.lock().unwrap().push(request.target.clone());
            let fault = fault.lock().unwrap().as_mut().filter(|(_, remaining_count)| *remaining_count > 0).map(
                |(response, remaining_count)| {
                    *remaining_count -= 1;
                    response.clone()
                },
            );
            send_response(stream, fault.unwrap_or_else(|| respond(&request))).ok()
        });
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let handle = Arc::clone(&handle);
                std::thread::spawn(move || handle(stream));
            }
        });
        server
    }

    /// Serves the sandbox's repositories at `/DIRECTORY.git` or `/DIRECTORY`, and its other files verbatim.
    pub fn from_sandbox(sandbox: &Sandbox) -> Self {
        let root = sandbox.root.clone();
        Self::start_server(move |request| {
            if request.target.contains("git-upload-pack") {
                return serve_git_request(&root, request);
            }
            let path = request.target[1..].split('?').next().unwrap();
            std::fs::read(root.join(path)).map_or(MockResponse::with_status(404), MockResponse::with_body)
        })
    }

    /// Sends `response` to the next `remaining_count` requests.
    pub fn inject_fault(&self, response: MockResponse, remaining_count: usize) {
        *self.fault.lock().unwrap() = Some((response, remaining_count));
    }

    /// Returns the request targets received since the previous call.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.targets.lock().unwrap())
    }
}

pub fn serve_git_request(root: &Path, request: &Request) -> MockResponse {
    let (path, query) = request.target.split_once('?').unwrap_or((&request.target, ""));
    let header = |name: &str| request.headers.get(name).cloned().unwrap_or_default();
    let mut command = Command::new("git");
    command.arg("http-backend").env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    command.env("GIT_PROJECT_ROOT", root).env("GIT_HTTP_EXPORT_ALL", "1").env("GIT_PROTOCOL", header("git-protocol"));
    command
        .env("REQUEST_METHOD", &request.method)
        .env("PATH_INFO", path.replace(".git/", "/"))
        .env("QUERY_STRING", query);
    command.env("CONTENT_TYPE", header("content-type")).env("HTTP_CONTENT_ENCODING", header("content-encoding"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(&request.body);
    let output = child.wait_with_output().unwrap().stdout;
    let end = output.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap();
    let headers = String::from_utf8_lossy(&output[..end + 2]).into_owned();
    let status = headers.split_once("Status: ").map_or(200, |(_, rest)| rest[..3].parse().unwrap());
    MockResponse::Complete(status, headers, output[end + 4..].to_vec())
}

fn read_request(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = lines.next()?;
    let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
    let headers: HashMap<_, _> = lines.filter_map(header).collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    let mut words = first.split(' ').map(str::to_owned);
    Some(Request { method: words.next()?, target: words.next()?, headers, body })
}

fn send_response(mut stream: TcpStream, response: MockResponse) -> std::io::Result<()> {
    match response {
        MockResponse::Complete(status, headers, body) => {
            let length = body.len();
            write!(
                stream,
                "HTTP/1.1 {status} Reply\r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n"
            )?;
            stream.write_all(&body)
        }
        MockResponse::Stalled => stream.read(&mut [0]).map(drop),
        MockResponse::Truncated => stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\nThe start"),
    }
}
