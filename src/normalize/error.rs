//! What an error's text says about its cause. The phrases are those of apimachinery's `errors` package and Go's `net`.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::kind;
use crate::model::{Cause, Subject};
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

pub fn cause(error: &str) -> Option<Cause> {
    CAUSES.iter().find(|(phrase, _)| phrase.find(error.as_bytes()).is_some()).map(|(_, cause)| cause.clone())
}

/// The API server was down, or the process was stopping. That says nothing about the object.
pub fn is_outage(error: &str) -> bool {
    // Up to 32 bytes, `contains` needs no set-up.
    const SERVER_DOWN: [&str; 5] = [
        "currently unable to handle the",
        "unable to return a response in",
        "etcdserver: ",
        "apiserver is shutting down",
        "context canceled",
    ];
    const NO_ANSWER: [&str; 6] = [
        "connection refused",
        "i/o timeout",
        "connection reset",
        "no route to host",
        "connection lost",
        "deadline exceeded",
    ];
    let has = |phrase: &&str| error.contains(phrase);
    SERVER_DOWN.iter().any(has) || (has(&"443/api") && NO_ANSWER.iter().any(has))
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
