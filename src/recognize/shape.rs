//! What the events of one variant have in common. See [`Event`] for the meaning of each part.

use crate::model::{Act, Cause, Cycle, Effect, Event, Excuse, Lag, Mood, Naming, Part, Role, Strength, Subject, hash};
use crate::normalize::kind;
use crate::parse::{clip, mark_if_clipped};

const LABEL_BYTES: usize = 240;

/// Where each text stands among the others. A subject takes four places.
const SUBJECT: usize = 0;
const OWNER: usize = 4;
const TOPIC: usize = 8;
const CONTROLLER: usize = 9;
const WRITER: usize = 10;
const FIELDS: usize = 11;
const LABEL: usize = 12;
const TEXTS: usize = 13;

/// An [`Act`] without what differs from one repeat to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    Mention,
    Pass {
        has_id: bool,
    },
    PassEnd,
    /// With content that is not known.
    Request(Part),
    Change(Part),
    IdleWrite(Part),
    Create(Naming),
    Delete(Naming),
    Transition(Role),
    Error,
    Progress {
        has_value: bool,
    },
    Cycle(Cycle),
    Outage,
    Excused(Excuse),
}

impl Action {
    #[inline]
    pub fn of(act: &Act<'_>) -> Action {
        match *act {
            Act::Mention => Action::Mention,
            Act::Pass { id } => Action::Pass { has_id: id.is_some() },
            Act::PassEnd => Action::PassEnd,
            Act::Write { part, effect: Effect::Unknown { .. }, .. } => Action::Request(part),
            Act::Write { part, effect: Effect::Changed { .. }, .. } => Action::Change(part),
            Act::Write { part, effect: Effect::Idle { .. }, .. } => Action::IdleWrite(part),
            Act::Create { naming, .. } => Action::Create(naming),
            Act::Delete { naming } => Action::Delete(naming),
            Act::Transition(ref transition) => Action::Transition(transition.role),
            Act::Error { .. } => Action::Error,
            Act::Progress { to } => Action::Progress { has_value: to.is_some() },
            Act::Cycle(cycle) => Action::Cycle(cycle),
            Act::Outage => Action::Outage,
            Act::Excused(excuse) => Action::Excused(excuse),
        }
    }

    /// The part that it writes, if it is a write of any kind.
    pub fn written(self) -> Option<Part> {
        match self {
            Action::Request(part) | Action::Change(part) | Action::IdleWrite(part) => Some(part),
            _ => None,
        }
    }

    pub fn is_pass(self) -> bool {
        matches!(self, Action::Pass { .. } | Action::PassEnd)
    }

    pub fn alters(self) -> bool {
        self.written().is_some() || matches!(self, Action::Create(_) | Action::Delete(_))
    }

    /// It says that work is going on, and nothing about what.
    pub fn is_weak(self) -> bool {
        self.is_pass() || matches!(self, Action::Mention | Action::Outage | Action::Excused(_))
    }

    /// The word for it in `hotloop count` and `hotloop why`.
    pub fn name(self) -> &'static str {
        match self {
            Action::Pass { .. } => "pass",
            Action::Request(_) | Action::Change(_) | Action::IdleWrite(_) => "write",
            Action::Create(_) => "create",
            Action::Delete(_) => "delete",
            Action::Transition(_) => "state",
            Action::Error => "error",
            _ => "other",
        }
    }
}

/// `T` holds its texts, end to end. In a batch it is a [`Start`], so that only a shape that is kept costs an allocation.
#[derive(Clone, Debug)]
pub struct Shape<T = String> {
    /// A hash of the subject.
    pub identity: u64,
    /// A hash of everything that events are counted apart by.
    pub track: u64,
    pub template: u64,
    pub variant: u32,
    pub action: Action,
    pub strength: Strength,
    pub lag: Lag,
    pub mood: Mood,
    pub is_hearsay: bool,
    /// Its subject is that of the pass that it fell in.
    pub is_placed: bool,
    pub cause: Option<Cause>,
    texts: T,
    ends: [u32; TEXTS],
    /// One bit for each text that the input does not tell.
    unknown: u16,
}

/// The hashes that tell a shape from others, as [`Shape`] describes them.
#[derive(Clone, Copy)]
pub struct Keys {
    pub identity: u64,
    pub track: u64,
    pub variant: u32,
}

/// Where a shape's texts begin in a buffer that it shares.
#[derive(Clone, Copy, Debug)]
pub struct Start(u32);

impl Shape<Start> {
    /// `subject` is the event's in its canonical spelling.
    #[inline(always)]
    pub fn new(event: &Event<'_>, subject: Subject<'_>, keys: Keys, buffer: &mut String) -> Shape<Start> {
        let (mut topic, mut fields, mut label, mut cause) = ("", "", event.label, None);
        let (mut mood, mut is_hearsay) = (Mood::Unknown, false);
        match &event.act {
            Act::Write { change, .. } | Act::Create { change, .. } => {
                (fields, cause) = (change.fields, change.cause.clone())
            }
            Act::Transition(step) => {
                (topic, label, mood, is_hearsay) = (step.topic, step.to, step.mood, step.is_hearsay)
            }
            Act::Error { text, cause: known, .. } => (label, cause) = (text, known.clone()),
            _ => {}
        }
        // Whatever is said of a Lease is leader election.
        let action = if subject.is_kind("Lease") { Action::Excused(Excuse::Lock) } else { Action::of(&event.act) };
        let Keys { identity, track, variant } = keys;
        let words = [topic, event.controller, event.writer, fields, clip(label, LABEL_BYTES)];
        let (texts, ends, unknown) = pack(subject, event.owner.map(kind::canonical), words, buffer);
        Shape {
            identity,
            track,
            template: event.template,
            variant,
            action,
            strength: event.strength,
            lag: event.at.lag,
            mood,
            is_hearsay,
            is_placed: false,
            cause,
            texts,
            ends,
            unknown,
        }
    }

    #[inline]
    pub fn with<'a>(&self, buffer: &'a str) -> Shape<&'a str> {
        self.holding(&buffer[self.texts.0 as usize..][..self.ends[LABEL] as usize])
    }
}

impl<T> Shape<T> {
    pub fn is_about_object(&self) -> bool {
        self.ends[SUBJECT + 3] > self.ends[SUBJECT + 2]
    }

    pub fn has_owner(&self) -> bool {
        self.unknown >> (OWNER + 3) & 1 == 0
    }

    #[inline(always)]
    fn holding<U>(&self, texts: U) -> Shape<U> {
        Shape {
            identity: self.identity,
            track: self.track,
            template: self.template,
            variant: self.variant,
            action: self.action,
            strength: self.strength,
            lag: self.lag,
            mood: self.mood,
            is_hearsay: self.is_hearsay,
            is_placed: self.is_placed,
            cause: self.cause.clone(),
            texts,
            ends: self.ends,
            unknown: self.unknown,
        }
    }
}

impl Shape {
    /// Becomes a copy, in the memory that it has.
    pub fn set(&mut self, other: &Shape<&str>) {
        let mut texts = std::mem::take(&mut self.texts);
        other.texts.clone_into(&mut texts);
        *self = other.holding(texts);
    }
}

impl<T: AsRef<str>> Shape<T> {
    pub fn kept(&self) -> Shape {
        self.holding(self.texts.as_ref().to_owned())
    }

    #[inline]
    pub fn copy_to(&self, buffer: &mut String) -> Shape<Start> {
        let start = Start(buffer.len() as u32);
        buffer.push_str(self.texts.as_ref());
        self.holding(start)
    }

    /// The same, as a step of a pass over another subject.
    pub fn within(&self, pass: &Shape<T>) -> Shape {
        let (words, mut texts) =
            ([self.topic(), pass.controller(), self.writer(), self.fields(), self.label()], String::new());
        let (_, ends, unknown) = pack(pass.subject(), None, words, &mut texts);
        let (identity, track) = (pass.identity, hash((pass.identity, self.track)));
        Shape { identity, track, is_placed: true, ends, unknown, ..self.holding(texts) }
    }

    pub fn subject(&self) -> Subject<'_> {
        self.subject_at(SUBJECT).unwrap_or_default()
    }

    pub fn owner(&self) -> Option<Subject<'_>> {
        self.subject_at(OWNER)
    }

    /// The object whose reconcile this is a part of.
    pub fn actor(&self) -> Subject<'_> {
        self.owner().unwrap_or_else(|| self.subject())
    }

    pub fn topic(&self) -> &str {
        self.text(TOPIC)
    }

    pub fn controller(&self) -> &str {
        self.text(CONTROLLER)
    }

    pub fn writer(&self) -> &str {
        self.text(WRITER)
    }

    pub fn fields(&self) -> &str {
        self.text(FIELDS)
    }

    /// The state entered, the error, or else the message.
    pub fn label(&self) -> &str {
        self.text(LABEL)
    }

    /// The label, marked where it was cut.
    pub fn marked_label(&self) -> String {
        mark_if_clipped(self.label(), LABEL_BYTES)
    }

    fn subject_at(&self, first: usize) -> Option<Subject<'_>> {
        let part = |offset: usize| (self.unknown >> (first + offset) & 1 == 0).then(|| self.text(first + offset));
        Some(Subject { name: part(3)?, group: part(0), kind: part(1), namespace: part(2) })
    }

    #[inline]
    fn text(&self, place: usize) -> &str {
        let start = place.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.texts.as_ref()[start as usize..self.ends[place] as usize]
    }
}

#[inline(always)]
fn pack(
    subject: Subject<'_>,
    owner: Option<Subject<'_>>,
    words: [&str; 5],
    texts: &mut String,
) -> (Start, [u32; TEXTS], u16) {
    let [topic, controller, writer, fields, label] = words.map(Some);
    let parts: [Option<&str>; TEXTS] = [
        subject.group,
        subject.kind,
        subject.namespace,
        Some(subject.name),
        owner.and_then(|owner| owner.group),
        owner.and_then(|owner| owner.kind),
        owner.and_then(|owner| owner.namespace),
        owner.map(|owner| owner.name),
        topic,
        controller,
        writer,
        fields,
        label,
    ];
    let (start, mut ends, mut unknown) = (texts.len(), [0; TEXTS], 0);
    for (place, part) in parts.into_iter().enumerate() {
        match part {
            None => unknown |= 1 << place,
            Some("") => {}
            Some(text) => texts.push_str(text),
        }
        ends[place] = (texts.len() - start) as u32;
    }
    (Start(start as u32), ends, unknown)
}
