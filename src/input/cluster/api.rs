//! The one place that sends requests. They are all GETs, a few at a time, and all wait when the server asks for it.

use std::cell::Cell;
use std::error::Error;
use std::fmt;
use std::time::Duration;

use http::header::{ACCEPT, AsHeaderName, DATE, IF_NONE_MATCH, RETRY_AFTER};
use http::{HeaderMap, Request, StatusCode};
use http_body_util::BodyExt;
use kube::Client;
use kube::client::{AuthError, Body};
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::model::{SECOND, Time, limits};
use crate::parse::{clip, first_line};

pub const JSON: &str = "application/json";

/// Requests that wait for their answer to begin. An open watch is not one of them.
const AT_ONCE: usize = 8;
const PATIENCE: Duration = Duration::from_secs(20);
const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// Trying a server that is down costs it nothing, and its return should not be missed.
const LONGEST_WAIT_WHILE_DOWN: Duration = Duration::from_secs(4);

#[derive(Clone, Debug)]
pub struct Failure {
    /// `None` if the server gave no answer.
    pub status: Option<StatusCode>,
    cause: String,
}

impl Failure {
    pub fn unanswered(cause: impl ToString) -> Failure {
        Failure { status: None, cause: cause.to_string() }
    }

    pub fn answered(status: StatusCode, message: &str) -> Failure {
        let message = clip(first_line(message.trim()), 240);
        let is_news = !message.is_empty() && Some(message) != status.canonical_reason();
        Failure {
            status: Some(status),
            cause: if is_news { format!("{status}: {message}") } else { status.to_string() },
        }
    }

    pub fn is(&self, status: StatusCode) -> bool {
        self.status == Some(status)
    }
}

impl From<kube::Error> for Failure {
    fn from(error: kube::Error) -> Failure {
        let chain = || std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
        // kube's own message holds the plugin's standard output, which may be a token.
        if let Some(AuthError::AuthExecRun { cmd, out }) = chain().find_map(|error| error.downcast_ref()) {
            let said = String::from_utf8_lossy(&out.stderr);
            return Failure::unanswered(format!("{cmd} failed with {}. {}", out.status, said.trim()).trim_end());
        }
        let root = chain().last().map(ToString::to_string).unwrap_or_default();
        Failure::unanswered(match &error {
            kube::Error::Auth(error) => first_line(&error.to_string()).to_owned(),
            _ => root,
        })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.cause)
    }
}

impl Error for Failure {}

pub struct Api {
    client: Client,
    /// The server's host and port.
    pub address: String,
    /// How often the server has come back. A connection from before that may be dead without a sign.
    pub returns: Cell<u32>,
    turns: Semaphore,
    paused_until: Cell<Instant>,
    /// The length of the last pause, until a request succeeds.
    pause: Cell<Duration>,
    clock_error: Cell<i64>,
}

impl Api {
    pub fn new(client: Client, address: String) -> Api {
        Api {
            client,
            address,
            returns: Cell::new(0),
            turns: Semaphore::new(AT_ONCE),
            paused_until: Cell::new(Instant::now()),
            pause: Cell::default(),
            clock_error: Cell::new(0),
        }
    }

    /// The time on the cluster's clock, which its logs and Events go by.
    pub fn now(&self) -> Time {
        Time(Time::now().0 + self.clock_error.get())
    }

    pub fn set_clock(&self, answer: &Answer) {
        let error = answer.header(DATE).and_then(Time::from_http_date).map(|date| date.0 - Time::now().0);
        // The header has whole seconds, and was a while on its way.
        self.clock_error.set(error.filter(|error| error.abs() > 3 * SECOND).unwrap_or(0));
    }

    pub async fn get(&self, path: &str, accept: &str) -> Result<Value, Failure> {
        self.open(path, accept, None).await?.json().await
    }

    /// With an `etag`, the answer may be that nothing has changed.
    pub async fn open(&self, path: &str, accept: &str, etag: Option<&str>) -> Result<Answer, Failure> {
        let request = Request::get(path).header(ACCEPT, accept);
        let request = etag.into_iter().fold(request, |request, etag| request.header(IF_NONE_MATCH, etag));
        let request = request.body(Body::empty()).map_err(Failure::unanswered)?;
        let _turn = self.turns.acquire().await;
        while self.paused_until.get() > Instant::now() {
            sleep_until(self.paused_until.get()).await;
        }
        let sent = in_time(self.client.send(request)).await?;
        let (head, body) = sent.inspect_err(|_| self.pause_for(FIRST_WAIT))?.into_parts();
        let answer = Answer { status: head.status, headers: head.headers, body, buffer: Vec::new(), read: 0 };
        if answer.status.is_success() || answer.status == StatusCode::NOT_MODIFIED {
            self.pause.take();
            return Ok(answer);
        }
        let asked = answer.header(RETRY_AFTER).and_then(|seconds| seconds.parse::<u32>().ok());
        let failure = answer.failure().await;
        // A resource whose cache is still being filled answers 429 too, but only for itself.
        if failure.is(StatusCode::TOO_MANY_REQUESTS) && !failure.cause.contains("initializing") {
            if self.paused_until.get() <= Instant::now() {
                self.pause.update(|pause| (pause * 2).clamp(FIRST_WAIT, LONGEST_WAIT));
            }
            self.pause_for(self.pause.get().max(Duration::from_secs(asked.unwrap_or(0).into())));
        }
        Err(failure)
    }

    fn pause_for(&self, length: Duration) {
        self.paused_until.update(|until| until.max(Instant::now() + length));
    }
}

async fn in_time<T>(work: impl Future<Output = T>) -> Result<T, Failure> {
    timeout(PATIENCE, work).await.map_err(|_| Failure::unanswered(format!("no answer within {PATIENCE:?}")))
}

pub struct Answer {
    pub status: StatusCode,
    headers: HeaderMap,
    body: Body,
    buffer: Vec<u8>,
    /// How much of the buffer was handed out.
    read: usize,
}

impl Answer {
    pub fn header(&self, name: impl AsHeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub async fn json(self) -> Result<Value, Failure> {
        let bytes = in_time(self.body.collect_bytes()).await??;
        serde_json::from_slice(&bytes).map_err(|error| Failure::unanswered(format!("its answer is not JSON: {error}")))
    }

    /// The next whole line. Nothing is lost if the wait is given up.
    pub async fn line(&mut self) -> Result<Option<String>, Failure> {
        let mut searched = self.read;
        loop {
            if let Some(end) = memchr::memchr(b'\n', &self.buffer[searched..]).map(|end| searched + end) {
                let start = std::mem::replace(&mut self.read, end + 1);
                return Ok(Some(String::from_utf8_lossy(&self.buffer[start..end]).into_owned()));
            }
            // A buffer for each of hundreds of watches must not stay as large as its largest object.
            if self.read > 0 {
                self.buffer = self.buffer.split_off(std::mem::take(&mut self.read));
            }
            searched = self.buffer.len();
            if searched > limits::RECORD_BYTES {
                return Err(Failure::unanswered(limits::record_too_large("a line")));
            }
            let Some(frame) = self.body.frame().await else { return Ok(None) };
            self.buffer.extend_from_slice(frame?.data_ref().map_or(&[], |data| data));
        }
    }

    async fn failure(self) -> Failure {
        let bytes = in_time(self.body.collect_bytes()).await.ok().and_then(Result::ok).unwrap_or_default();
        let (status, text) = (serde_json::from_slice::<Value>(&bytes), String::from_utf8_lossy(&bytes));
        Failure::answered(self.status, status.as_ref().ok().and_then(|it| it["message"].as_str()).unwrap_or(&text))
    }
}

/// The waits between one task's tries.
#[derive(Default)]
pub struct Backoff {
    wait: Duration,
    last_try: Option<Instant>,
}

impl Backoff {
    pub async fn wait(&mut self, failure: &Failure) {
        let has_worked = self.last_try.is_some_and(|last| last.elapsed() > LONGEST_WAIT);
        let longest = if failure.status.is_some() { LONGEST_WAIT } else { LONGEST_WAIT_WHILE_DOWN };
        self.wait = if has_worked { FIRST_WAIT } else { (self.wait * 2).clamp(FIRST_WAIT, longest) };
        sleep(self.wait).await;
        self.last_try = Some(Instant::now());
    }
}

/// `path` with a query of the pairs that have a value.
pub fn url(path: &str, pairs: &[(&str, &str)]) -> String {
    let given = pairs.iter().filter(|(_, value)| !value.is_empty());
    format!("{path}?{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish())
}

/// The field selector for one object.
pub fn named(name: &str) -> String {
    format!("metadata.name={}", name.replace('\\', r"\\").replace(',', r"\,").replace('=', r"\="))
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
