//! A stand-in for an API server on loopback, for the troubles that a real one cannot be made to have.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use serde_json::{Value, json};

use super::{BINARY, Scratch};

#[derive(Clone, Debug)]
pub struct Request {
    /// Such as `GET /api?limit=1`.
    pub line: String,
    /// In lower case, one a line.
    pub headers: String,
    pub at: Instant,
}

pub enum Reply {
    Json(Value),
    /// A status line and any headers.
    Status(&'static str),
    /// These events, and then silence.
    Watch(Vec<Value>),
}

/// Takes a request, and the number of times that its line has come before. `None` leaves it to [`usual_reply`].
type Script = dyn Fn(&Request, usize) -> Option<Reply> + Send + Sync;

pub struct ApiServer {
    pub scratch: Scratch,
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl ApiServer {
    pub fn start(script: impl Fn(&Request, usize) -> Option<Reply> + Send + Sync + 'static) -> ApiServer {
        let listener = TcpListener::bind("127.0.0.1:0").expect("loopback has a free port");
        let url = format!("http://{}", listener.local_addr().expect("the listener has an address"));
        let server = ApiServer { scratch: Scratch::new(), url, requests: Arc::default() };
        server.scratch.write("kubeconfig", kubeconfig(&format!("server: '{}'", server.url), "token: t0k3n"));
        let (script, requests): (Arc<Script>, _) = (Arc::new(script), server.requests.clone());
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let (script, requests) = (script.clone(), requests.clone());
                thread::spawn(move || serve(socket, &*script, &requests));
            }
        });
        server
    }

    pub fn hotloop(&self, args: &str) -> Command {
        hotloop_in(&self.scratch, args)
    }

    pub fn requests_with(&self, text: &str) -> Vec<Request> {
        let requests = self.requests.lock().expect("no thread has panicked");
        requests.iter().filter(|request| request.line.contains(text)).cloned().collect()
    }
}

/// `hotloop cluster ARGS`, which can find no kubeconfig but the file of that name in the folder.
pub fn hotloop_in(scratch: &Scratch, args: &str) -> Command {
    let mut hotloop = scratch.command(BINARY);
    hotloop.env_clear().env("HOME", scratch.path("")).env("KUBECONFIG", scratch.path("kubeconfig"));
    hotloop.arg("cluster").args(args.split_whitespace());
    hotloop
}

pub fn kubeconfig(cluster: &str, user: &str) -> String {
    format!(
        "current-context: test\nclusters: [{{name: test, cluster: {{{cluster}}}}}]\n\
         users: [{{name: test, user: {{{user}}}}}]\ncontexts: [{{name: test, context: {{cluster: test, user: test}}}}]\n"
    )
}

/// What a server older than 1.27 says about a group with these kinds.
pub fn resource_list(kinds: &[impl AsRef<str>]) -> Reply {
    let entry = |kind: &str| json!({ "name": format!("{}s", kind.to_lowercase()), "kind": kind, "namespaced": true, "verbs": ["list", "watch"] });
    Reply::Json(json!({ "resources": Vec::from_iter(kinds.iter().map(|kind| entry(kind.as_ref()))) }))
}

/// A quiet cluster with ConfigMaps and Secrets.
fn usual_reply(line: &str) -> Reply {
    match line {
        "GET /api" => Reply::Json(json!({ "kind": "APIVersions", "versions": ["v1"] })),
        "GET /api/v1" => resource_list(&["ConfigMap", "Secret"]),
        "GET /apis" => Reply::Json(json!({ "kind": "APIGroupList", "groups": [] })),
        _ if line.contains("watch=true") => Reply::Watch(Vec::new()),
        _ if line.contains("limit=1") => Reply::Json(json!({ "metadata": { "resourceVersion": "100" }, "items": [] })),
        _ => Reply::Status("403 Forbidden"),
    }
}

fn serve(mut socket: TcpStream, script: &Script, requests: &Mutex<Vec<Request>>) -> io::Result<()> {
    let mut lines = BufReader::new(socket.try_clone()?).lines().map_while(Result::ok);
    while let Some(line) = lines.next() {
        let headers = Vec::from_iter(lines.by_ref().take_while(|line| !line.is_empty())).join("\n").to_lowercase();
        let request = Request { line: line.trim_end_matches(" HTTP/1.1").to_owned(), headers, at: Instant::now() };
        let mut log = requests.lock().expect("no thread has panicked");
        let earlier = log.iter().filter(|before| before.line == request.line).count();
        log.push(request.clone());
        drop(log);
        let reply = match script(&request, earlier).unwrap_or_else(|| usual_reply(&request.line)) {
            Reply::Json(body) => format!("200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.to_string().len()),
            Reply::Status(status) => format!("{status}\r\nContent-Length: 0\r\n\r\n"),
            Reply::Watch(events) => events.iter().fold("200 OK\r\n\r\n".to_owned(), |all, it| format!("{all}{it}\n")),
        };
        socket.write_all(format!("HTTP/1.1 {reply}").as_bytes())?;
    }
    Ok(())
}
