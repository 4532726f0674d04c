//! The reading of a message's first line, remembered because programs repeat themselves.
//!
//! What is read is a copy with every digit made zero, and what is remembered is positions. So lines that differ only
//! in their numbers share one reading, and the result never depends on which of them came first.

use std::cell::RefCell;

use super::{mention, verb, word};
use crate::model::{Action, Subject, aspect, hash};
use crate::parse::clip;
use crate::recognize::memo::Memo;

const MOST_BYTES: usize = 256;

thread_local! {
    static READINGS: RefCell<Memo<Reading>> = const { RefCell::new(Memo::new()) };
}

/// A part of the line.
type Span = Option<(u16, u16)>;

#[derive(Clone, Copy, Default)]
struct Reading {
    action: Action,
    is_failure: bool,
    is_denial: bool,
    makes_work: bool,
    template: u64,
    object_kind: Span,
    group: Span,
    kind: Span,
    namespace: Span,
    name: Span,
    state: Span,
    topic: Span,
}

pub struct Prose<'a> {
    line: &'a str,
    reading: Reading,
}

impl<'a> Prose<'a> {
    pub fn read(line: &'a str) -> Prose<'a> {
        let line = clip(line, MOST_BYTES);
        let mut buffer = [0; MOST_BYTES];
        let zeroed = &mut buffer[..line.len()];
        zeroed
            .iter_mut()
            .zip(line.bytes())
            .for_each(|(copy, byte)| *copy = if byte.is_ascii_digit() { b'0' } else { byte });
        let read = || Reading::of(str::from_utf8(zeroed).unwrap_or_default());
        let reading = READINGS.with_borrow_mut(|readings| readings.get(hash(&*zeroed), read));
        Prose { line, reading }
    }

    pub fn action(&self) -> Action {
        self.reading.action
    }

    pub fn is_failure(&self) -> bool {
        self.reading.is_failure
    }

    pub fn is_denial(&self) -> bool {
        self.reading.is_denial
    }

    /// See [`verb::Verb::makes_work`].
    pub fn makes_work(&self) -> bool {
        self.reading.makes_work
    }

    /// A hash of the plain words.
    pub fn template(&self) -> u64 {
        self.reading.template
    }

    /// The kind that the verb acts on.
    pub fn object_kind(&self) -> Option<&'a str> {
        self.part(self.reading.object_kind)
    }

    pub fn subject(&self) -> Option<Subject<'a>> {
        let Reading { group, kind, namespace, name, .. } = self.reading;
        Some(Subject {
            name: self.part(name)?,
            group: self.part(group),
            kind: self.part(kind),
            namespace: self.part(namespace),
        })
    }

    /// Operators that allow one object in a namespace, such as Rook, name only the namespace.
    pub fn namespace_as_subject(&self) -> Option<Subject<'a>> {
        let name =
            self.part(self.reading.namespace).filter(|_| matches!(self.action(), Action::Pass | Action::PassEnd))?;
        Some(Subject { namespace: Some(name), name, ..Subject::default() })
    }

    /// The state that something entered.
    pub fn state(&self) -> Option<&'a str> {
        self.part(self.reading.state)
    }

    /// What changes state.
    pub fn topic(&self) -> &'a str {
        self.part(self.reading.topic)
            .map_or(aspect::STATE, |topic| if topic == "Phase" { aspect::PHASE } else { topic })
    }

    fn part(&self, span: Span) -> Option<&'a str> {
        span.map(|(start, end)| &self.line[start.into()..end.into()])
    }
}

impl Reading {
    fn of(line: &str) -> Reading {
        let words = word::split(line);
        let (verb, mention) = (verb::read(&words), mention::read(&words));
        let span = |part: Option<&str>| {
            let start = if part?.is_empty() { 0 } else { part?.as_ptr().addr() - line.as_ptr().addr() };
            Some((start as u16, (start + part?.len()) as u16))
        };
        let object = mention.object.unwrap_or_default();
        Reading {
            action: verb.action,
            is_failure: verb.is_failure && mention.state.is_none(),
            is_denial: verb.is_denial,
            makes_work: verb.makes_work,
            template: words.iter().filter(|word| word.is_plain).fold(0, |template, word| hash((template, word.text))),
            object_kind: span(verb.object_kind),
            group: span(object.group),
            kind: span(object.kind),
            namespace: span(object.namespace.or(mention.namespace)),
            name: span(mention.object.map(|object| object.name)),
            state: span(mention.state),
            topic: span(mention.topic),
        }
    }
}
