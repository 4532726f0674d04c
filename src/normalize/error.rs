//! What an error's text says about its cause. The phrases are those of apimachinery's `errors` package and Go's `net`.

use std::cell::RefCell;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use memchr::memmem::Finder;

use super::memo::Memo;
use super::{kind, message};
use crate::model::{Act, Cause, Fingerprint, Subject, hash};
use crate::parse::Text;

static CAUSES: LazyLock<[(Finder<'static>, Cause); 6]> = LazyLock::new(|| {
    [
        ("the object has been modified", Cause::CONFLICT),
        ("already exists", Cause::ALREADY_EXISTS),
        (" is forbidden", Cause::FORBIDDEN),
        (" is invalid", Cause::INVALID),
        ("\" not found", Cause::NOT_FOUND),
        ("could not find the requested resource", Cause::NOT_FOUND),
    ]
    .map(|(phrase, cause)| (Finder::new(phrase), cause))
});

const NO_ANSWER: [&str; 9] = [
    "connection refused",
    "i/o timeout",
    "connection reset",
    "no route to host",
    "connection lost",
    "deadline exceeded",
    "no such host",
    "broken pipe",
    ": EOF",
];

/// `None` for an outage.
type Reading = Option<(Fingerprint, Option<Cause>)>;

thread_local! {
    static READINGS: RefCell<Memo<Reading>> = const { RefCell::new(Memo::new()) };
}

/// An error, unless it is the API server that failed.
#[inline]
pub fn act(text: &str) -> Act<'_> {
    let read = || (!is_outage(text)).then(|| (message::fingerprint(text), cause(text)));
    let reading = READINGS.with_borrow_mut(|readings| readings.get(hash(text), read));
    reading.map_or(Act::Outage, |(print, cause)| Act::Error { text, print, cause })
}

pub fn cause(error: &str) -> Option<Cause> {
    CAUSES.iter().find(|(phrase, _)| phrase.find(error.as_bytes()).is_some()).map(|(_, cause)| cause.clone())
}

/// The API server was down, or the process was stopping. That says nothing about the object.
pub fn is_outage(error: &str) -> bool {
    const SERVER_DOWN: [&str; 7] = [
        "currently unable to handle the",
        "unable to return a response in",
        "etcdserver: request timed out",
        "etcdserver: leader changed",
        "etcdserver: no leader",
        "apiserver is shutting down",
        "context canceled",
    ];
    static ANY: LazyLock<AhoCorasick> = LazyLock::new(|| any_of(&SERVER_DOWN));
    ANY.is_match(error) || (is_network(error) && asks_api_server(error))
}

/// Some peer did not answer.
pub fn is_network(error: &str) -> bool {
    static ANY: LazyLock<AhoCorasick> = LazyLock::new(|| any_of(&NO_ANSWER));
    ANY.is_match(error)
}

fn any_of(phrases: &[&str]) -> AhoCorasick {
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .build(phrases)
        .expect("a few short phrases")
}

/// It holds a URL whose path is one of the Kubernetes API. Other servers have an `/api` too.
fn asks_api_server(error: &str) -> bool {
    let path = error.cut("://").and_then(|(_, rest)| rest.cut_at(b'/')).map_or("", |(_, path)| path);
    let mut parts = path.split(['"', '\\', ' ', '?', ':']).next().unwrap_or_default().split('/');
    match (parts.next(), parts.next(), parts.next()) {
        (Some("apis"), ..) | (Some("api"), None, _) | (Some("api"), Some("v1"), None | Some("events")) => true,
        (Some("api"), Some("v1"), Some(resource)) => kind::lookup_resource(resource).is_some(),
        _ => false,
    }
}

/// The object in `Operation cannot be fulfilled on <resource>.<group> "<name>": …`.
pub fn conflicting_object(error: &str) -> Option<Subject<'_>> {
    let (resource, rest) = error.cut("Operation cannot be fulfilled on ")?.1.cut(" \"")?;
    let (resource, group) = resource.split_once('.').unwrap_or((resource, ""));
    Some(Subject { group: Some(group), kind: Some(resource), namespace: None, name: rest.split_once('"')?.0 })
}

/// The error is that the object under reconcile does not exist, which no retry can mend.
pub fn is_own_not_found(error: &str, subject: Subject<'_>) -> bool {
    let missing = error.trim_end().strip_suffix("\" not found").and_then(|start| start.rsplit_once(" \""));
    missing.zip(subject.kind).is_some_and(|((resource, name), own_kind)| {
        let resource = resource.rsplit(' ').next().and_then(|word| word.split('.').next()).unwrap_or_default();
        name == subject.name && kind::is_spelling_of(resource, own_kind)
    })
}
