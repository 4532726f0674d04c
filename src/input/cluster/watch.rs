//! A watch that goes on where it left off.

use std::time::Duration;

use http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::api::{Answer, Api, Backoff, Failure, JSON, text, url};
use super::sight::Sight;
use crate::model::hash;

/// Neither allows plain JSON as a second choice, so a server that cannot leave out the content sends nothing.
const METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";
const METADATA_LIST: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

/// The server is asked to end a watch after once to twice this long, so one that outlives that is dead.
const LIFE_SECONDS: u64 = 300;
const CHECK_EVERY: Duration = Duration::from_secs(5);
const SHORTEST_LIFE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verb {
    Added,
    Modified,
    Deleted,
    Bookmark,
    Error,
}

#[derive(Deserialize)]
pub struct Change {
    #[serde(rename = "type")]
    pub verb: Verb,
    pub object: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Metadata,
    Full,
}

/// A watch without a version would begin with every object, and fails on some servers whose etcd is old.
pub enum Start {
    Now,
    After(String),
}

pub enum Step {
    Opened,
    Changed(Change),
}

pub struct Watch {
    path: String,
    selector: String,
    detail: Detail,
    start: Start,
    /// It has gone on from the version that an error named, and got nothing since.
    has_skipped: bool,
    connection: Option<Connection>,
}

struct Connection {
    answer: Answer,
    opened: Instant,
    returns: u32,
}

impl Watch {
    /// `selector` is a field selector, or empty.
    pub fn new(path: String, selector: &str, detail: Detail, start: Start) -> Watch {
        Watch { path, selector: selector.to_owned(), detail, start, has_skipped: false, connection: None }
    }

    /// Goes on through failures, unless the server refuses from the outset.
    pub async fn keep(mut self, api: &Api, sight: &Sight, mut take: impl FnMut(Step)) {
        let mut backoff = Backoff::default();
        loop {
            match self.next(api).await {
                Ok(step) => {
                    sight.regain();
                    take(step);
                }
                Err(failure) => {
                    sight.lose(&failure);
                    if sight.is_refused() {
                        return;
                    }
                    backoff.wait(&failure).await;
                }
            }
        }
    }

    pub async fn next(&mut self, api: &Api) -> Result<Step, Failure> {
        let change = match self.connection.take() {
            Some(connection) => self.read(api, connection).await?,
            None => None,
        };
        if let Some(change) = change {
            return Ok(Step::Changed(change));
        }
        let opened = self.open(api).await;
        if opened.as_ref().is_err_and(|failure| failure.is(StatusCode::GONE) || failure.is(StatusCode::GATEWAY_TIMEOUT))
        {
            self.start = Start::Now;
        }
        self.connection = Some(Connection { answer: opened?, opened: Instant::now(), returns: api.returns.get() });
        Ok(Step::Opened)
    }

    async fn open(&mut self, api: &Api) -> Result<Answer, Failure> {
        let version = match &self.start {
            Start::After(version) => version.clone(),
            Start::Now => {
                // A selector would make the server search the collection for its one item.
                let list = api.get(&url(&self.path, &[("limit", "1")]), METADATA_LIST).await?;
                text(&list["metadata"]["resourceVersion"]).to_owned()
            }
        };
        self.start = Start::After(version.clone());
        let query = [
            ("watch", "true"),
            ("allowWatchBookmarks", "true"),
            ("fieldSelector", &self.selector),
            ("resourceVersion", &version),
            ("timeoutSeconds", &self.life().as_secs().to_string()),
        ];
        api.open(&url(&self.path, &query), if self.detail == Detail::Full { JSON } else { METADATA }, None).await
    }

    /// Each watch has its own, so that they do not all come back at once.
    fn life(&self) -> Duration {
        Duration::from_secs(LIFE_SECONDS + hash((&self.path, &self.selector)) % LIFE_SECONDS)
    }

    /// Picks the version to go on from after an error in the stream.
    fn recover(&mut self, status: &Value) -> Failure {
        let code = status["code"].as_u64().and_then(|code| StatusCode::from_u16(code.try_into().ok()?).ok());
        let message = text(&status["message"]);
        // `too old resource version: 12 (345)` ends with the oldest that is left, which saves a list and some changes.
        let oldest = message.strip_prefix("too old resource version: ").and_then(|rest| rest.split(['(', ')']).nth(1));
        let oldest = oldest.filter(|_| !self.has_skipped);
        self.has_skipped = oldest.is_some();
        if code != Some(StatusCode::TOO_MANY_REQUESTS) {
            self.start = oldest.map_or(Start::Now, |version| Start::After(version.to_owned()));
        }
        Failure::answered(code.unwrap_or(StatusCode::INTERNAL_SERVER_ERROR), message)
    }

    /// `None` when it is time for a new connection.
    async fn read(&mut self, api: &Api, mut connection: Connection) -> Result<Option<Change>, Failure> {
        loop {
            let age = || connection.opened.elapsed();
            let line = match timeout(CHECK_EVERY, connection.answer.line()).await {
                Ok(line) => line?,
                Err(_) if connection.returns != api.returns.get() || age() > self.life() + 6 * CHECK_EVERY => None,
                Err(_) => continue,
            };
            let Some(line) = line else {
                return if age() < SHORTEST_LIFE { Err(Failure::unanswered("it ended at once")) } else { Ok(None) };
            };
            let change: Change = serde_json::from_str(&line).map_err(|_| {
                self.start = Start::Now;
                Failure::unanswered("it sent something that is no watch event")
            })?;
            if change.verb == Verb::Error {
                return Err(self.recover(&change.object));
            }
            if let Some(version) = change.object["metadata"]["resourceVersion"].as_str() {
                (self.start, self.has_skipped) = (Start::After(version.to_owned()), false);
            }
            if change.verb != Verb::Bookmark && change.object["metadata"].is_object() {
                self.connection = Some(connection);
                return Ok(Some(change));
            }
        }
    }
}
