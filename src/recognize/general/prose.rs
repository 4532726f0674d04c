//! The reading of a message's first line, remembered because programs repeat themselves.
//!
//! What is read is a copy with every digit made zero and every id made alike, and what is remembered is positions. So
//! lines that differ only in their numbers share one reading, and the result never depends on which of them came first.

use std::cell::RefCell;

use super::verb::{self, Stage, Verb};
use super::{mention, word};
use crate::model::{Subject, hash};
use crate::normalize::memo::Memo;
use crate::normalize::state;
use crate::parse::{ByteSet, Text, byte_set, clip, find_any};

const MOST_BYTES: usize = 256;

thread_local! {
    static READINGS: RefCell<Memo<Reading>> = const { RefCell::new(Memo::new()) };
}

/// A part of the line.
type Span = Option<(u16, u16)>;

#[derive(Clone, Copy, Default)]
struct Reading {
    verb: Verb,
    template: u64,
    /// Of a line that begins or ends something: a hash of all but the first word.
    tail: u64,
    /// The first noun after the verb.
    noun: Span,
    object_kind: Span,
    group: Span,
    kind: Span,
    namespace: Span,
    name: Span,
    thing: Span,
    step: [Span; 2],
    topic: Span,
    revision: Span,
    reason: Span,
}

pub struct Prose<'a> {
    line: &'a str,
    reading: Reading,
}

impl<'a> Prose<'a> {
    pub fn read(line: &'a str) -> Prose<'a> {
        let start = clip(line, MOST_BYTES);
        let mut buffer = [0; MOST_BYTES];
        let zeroed = &mut buffer[..start.len()];
        zeroed
            .iter_mut()
            .zip(start.bytes())
            .for_each(|(copy, byte)| *copy = if byte.is_ascii_digit() { b'0' } else { byte });
        blank_ids(zeroed);
        let read = || Reading::of(str::from_utf8(zeroed).unwrap_or_default());
        let reading = READINGS.with_borrow_mut(|readings| readings.get(hash(&*zeroed), read));
        Prose { line, reading }
    }

    pub fn verb(&self) -> &Verb {
        &self.reading.verb
    }

    /// A hash of the plain words.
    pub fn template(&self) -> u64 {
        self.reading.template
    }

    /// A hash of all but the first word, which is the same for `BEGIN x` and `END x`.
    pub fn tail(&self) -> u64 {
        self.reading.tail
    }

    /// What the verb acts on, in a word.
    pub fn noun(&self) -> Option<&'a str> {
        self.part(self.reading.noun)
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

    /// What the verb acts on, where that has a name and no known kind.
    pub fn thing(&self) -> Option<Subject<'a>> {
        Some(Subject {
            name: self.part(self.reading.thing)?,
            namespace: self.part(self.reading.namespace),
            ..Subject::default()
        })
    }

    pub fn is_thing_quoted(&self) -> bool {
        self.reading.thing.is_some_and(|(start, _)| self.line[..start.into()].ends_with(['"', '\'']))
    }

    /// Operators that allow one object in a namespace, such as Rook, name only the namespace.
    pub fn namespace_as_subject(&self) -> Option<Subject<'a>> {
        let name = self.part(self.reading.namespace).filter(|_| self.verb().stage != Stage::None)?;
        Some(Subject { namespace: Some(name), name, ..Subject::default() })
    }

    /// The word for what changed, if there is one, with its old and its new value.
    pub fn step(&self) -> Option<(Option<&'a str>, [&'a str; 2])> {
        let [from, to] = self.reading.step;
        Some((self.part(self.reading.topic), [self.part(from)?, self.part(to)?]))
    }

    pub fn revision(&self) -> Option<&'a str> {
        self.part(self.reading.revision)
    }

    /// The rest of the line, from where it gives its grounds.
    pub fn reason(&self) -> Option<&'a str> {
        self.reading.reason.map(|(start, _)| &self.line[start.into()..])
    }

    fn part(&self, span: Span) -> Option<&'a str> {
        span.map(|(start, end)| &self.line[start.into()..end.into()])
    }
}

/// Spells all hexadecimal words of one length alike. A long one keeps a letter, so as not to pass for a number.
fn blank_ids(line: &mut [u8]) {
    const HEX: ByteSet = byte_set(&[b"00", b"af"]);
    let is_hex = |byte: &u8| HEX[usize::from(*byte)];
    let mut at = 0;
    while let Some(digit) = find_any(line, at, [b'0']) {
        let start = digit - line[..digit].iter().rev().take_while(|byte| is_hex(byte)).count();
        at = digit + line[digit..].iter().take_while(|byte| is_hex(byte)).count();
        let is_whole =
            [start.wrapping_sub(1), at].iter().all(|edge| !line.get(*edge).is_some_and(u8::is_ascii_alphabetic));
        let word = &mut line[start..at];
        if is_whole && word.len() >= 4 && word.iter().max() > Some(&b'0') {
            word.fill(b'0');
            word[0] = if word.len() > 4 { b'a' } else { b'0' };
        }
    }
}

impl Reading {
    #[inline(never)]
    fn of(line: &str) -> Reading {
        let words = word::split(line);
        let verb = verb::read(&words);
        let mention = mention::read(&words, verb.at.map(usize::from));
        let span = |part: Option<&str>| {
            let start = if part?.is_empty() { 0 } else { line.offset_of(part?) };
            Some((start as u16, (start + part?.len()) as u16))
        };
        let object = mention.object.unwrap_or_default();
        // `from Running to Failed` reports a state.
        let is_state = mention.step.is_some_and(|[_, to]| state::is_state(to));
        Reading {
            verb: Verb { is_failure: verb.is_failure && !is_state, ..verb },
            template: words.iter().filter(|word| word.is_plain).fold(0, |template, word| hash((template, word.text))),
            tail: words
                .iter()
                .skip(1)
                .take_while(|_| verb.bracket != Stage::None)
                .fold(0, |tail, word| hash((tail, word.text))),
            noun: span(
                verb.at
                    .and_then(|at| {
                        words[usize::from(at) + 1..]
                            .iter()
                            .find(|word| word.sense.is_none() || word.text == "finalizer")
                    })
                    .map(|word| word.text),
            ),
            object_kind: span(verb.kind_at.map(|at| words[usize::from(at)].text)),
            group: span(object.group),
            kind: span(object.kind),
            namespace: span(object.namespace.or(mention.namespace)),
            name: span(mention.object.map(|object| object.name)),
            thing: span(mention.thing),
            step: [0, 1].map(|side| span(mention.step.map(|step| step[side]))),
            topic: span(mention.topic),
            revision: span(mention.revision),
            reason: span(mention.reason),
        }
    }
}
