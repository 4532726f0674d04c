//! What a profile is given, and what it may do.

use crate::model::{Event, Place, Strength, Subject};
use crate::parse::fields::{self, Form};
use crate::parse::{Level, Record, Text, first_line, json};

/// Where a profile puts what it finds.
pub trait Sink {
    fn push(&mut self, event: Event<'_>);
    /// Reads the message of an Event that is not about its own object, by the conventions of any log.
    fn read_as_log(&mut self, event: &KubeEvent<'_>);
    /// Reads a request to the API server as its audit record would be read.
    fn read_request(&mut self, verb: &str, uri: &str, agent: &str, code: &str, at: Place<'_>);
    /// Takes a line that shows no loop, and that `hotloop count` should list all the same.
    fn read_as_aside(&mut self, event: Event<'_>);
    /// The log is surely this program's.
    fn identify(&mut self, program: &'static str);
}

/// A Kubernetes Event, wherever it is seen: in the API, in a table, or echoed to a log.
#[derive(Clone, Copy)]
pub struct KubeEvent<'a> {
    pub subject: Subject<'a>,
    pub is_warning: bool,
    pub reason: &'a str,
    pub message: &'a str,
    /// The component that reported it.
    pub reporter: &'a str,
    pub at: Place<'a>,
}

impl<'a> KubeEvent<'a> {
    pub fn level(&self) -> Level {
        if self.is_warning { Level::Error } else { Level::Info }
    }

    /// A table gives no group, and the kind in lower case.
    pub fn is_on(&self, group: &str, kind: &str) -> bool {
        self.subject.kind.is_some_and(|own| own.eq_ignore_ascii_case(kind))
            && self.subject.group.is_none_or(|own| own == group)
    }

    /// Tables and logs do not say who reported an Event.
    pub fn may_be_from(&self, reporter: &str) -> bool {
        self.reporter.is_empty() || self.reporter == reporter
    }

    /// An event that says no more than who and when.
    pub fn base(&self) -> Event<'a> {
        let KubeEvent { subject, reporter, at, .. } = *self;
        Event {
            subject,
            strength: Strength::Reported,
            controller: reporter,
            label: first_line(self.message),
            at,
            ..Event::default()
        }
    }
}

/// Each method gives `Some` when the input is this program's, and nothing else need read it.
pub trait Profile {
    /// See [`super::chatter`].
    #[inline(always)]
    fn chatter(_message: &str) -> Option<Option<&'static str>> {
        None
    }

    #[inline(always)]
    fn log(_record: &Record<'_>, _sink: &mut impl Sink) -> Option<()> {
        None
    }

    #[inline(always)]
    fn event(_event: &KubeEvent<'_>, _sink: &mut impl Sink) -> Option<()> {
        None
    }

    #[inline(always)]
    fn request(_request: &mut Event<'_>, _verb: &str) -> Option<()> {
        None
    }
}

/// An event that says no more than the record's message and time.
pub fn base<'a>(record: &'a Record<'_>) -> Event<'a> {
    Event { label: first_line(&record.message), at: record.at, ..Event::default() }
}

/// The value of a key, still escaped.
pub fn value<'a>(record: &Record<'a>, key: &str) -> Option<&'a str> {
    record.field(key).map(|field| field.raw)
}

/// The object under a key: `namespace/name` in a text log, and an object with those two members in a JSON one.
pub fn reference<'a>(record: &Record<'a>, key: &str, kind: Option<&'a str>) -> Option<Subject<'a>> {
    let field = record.field(key)?;
    if field.form != Form::Nested {
        return Some(Subject::from_key(kind, field.raw));
    }
    let members = json::members(field.raw);
    let member = |key| fields::find(&members, key).map(|member| member.raw);
    Some(Subject { group: None, kind, namespace: member("namespace").or(Some("")), name: member("name")? })
}

/// The Go file that logged the record, without its folder and `.go`, where the logger gives it.
pub fn source_file<'a>(record: &Record<'a>) -> Option<&'a str> {
    record.at.text.cut(".go:")?.0.rsplit([' ', '\t', '/', '"']).next()
}

pub fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
}
