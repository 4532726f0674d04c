//! What the events of one variant have in common, in one allocation. See [`Event`] for the meaning of each part.

use crate::model::{Action, Cause, Event, Proof, Subject, hash};
use crate::normalize::kind;
use crate::parse::clip;

const LABEL_BYTES: usize = 240;

/// Where each text stands among the others. A subject takes four places.
const SUBJECT: usize = 0;
const OWNER: usize = 4;
const ASPECT: usize = 8;
const CONTROLLER: usize = 9;
const WRITER: usize = 10;
const FIELDS: usize = 11;
const LABEL: usize = 12;
const TEXTS: usize = 13;

#[derive(Clone, Debug)]
pub struct Shape {
    /// A hash of the subject.
    pub identity: u64,
    /// A hash of everything that events are counted apart by.
    pub track: u64,
    pub variant: u64,
    pub template: u64,
    pub action: Action,
    pub proof: Proof,
    pub cause: Option<Cause>,
    texts: String,
    ends: [u32; TEXTS],
    /// One bit for each text that the input does not tell.
    unknown: u16,
}

impl Shape {
    /// `spelling` is the identity of the subject as the record spells it, and `deed` a hash of what was done to it.
    pub fn new(event: &Event<'_>, spelling: u64, deed: u64) -> Shape {
        let subject = kind::canonical(event.subject);
        let owner = event.owner.map(kind::canonical);
        let label = clip(event.label, LABEL_BYTES);
        let parts: [Option<&str>; TEXTS] = [
            subject.group,
            subject.kind,
            subject.namespace,
            Some(subject.name),
            owner.and_then(|owner| owner.group),
            owner.and_then(|owner| owner.kind),
            owner.and_then(|owner| owner.namespace),
            owner.map(|owner| owner.name),
            Some(event.aspect),
            Some(event.controller),
            Some(event.writer),
            Some(event.fields),
            Some(label),
        ];
        let mut texts = String::with_capacity(parts.iter().flatten().map(|part| part.len()).sum());
        let (mut ends, mut unknown) = ([0; TEXTS], 0);
        for (place, part) in parts.into_iter().enumerate() {
            match part {
                None => unknown |= 1 << place,
                Some("") => {}
                Some(text) => texts.push_str(text),
            }
            ends[place] = texts.len() as u32;
        }
        let identity = if subject == event.subject { spelling } else { hash(subject) };
        let Event { variant, template, action, proof, .. } = *event;
        let cause = event.cause.clone();
        Shape { identity, track: hash((identity, deed)), variant, template, action, proof, cause, texts, ends, unknown }
    }

    /// Becomes a copy, in the memory that it has.
    pub fn set(&mut self, other: &Shape) {
        let mut texts = std::mem::take(&mut self.texts);
        texts.clone_from(&other.texts);
        *self = Shape { texts, cause: other.cause.clone(), ..*other };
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

    pub fn aspect(&self) -> &str {
        self.text(ASPECT)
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

    pub fn label(&self) -> &str {
        self.text(LABEL)
    }

    pub fn is_about_object(&self) -> bool {
        !self.text(SUBJECT + 3).is_empty()
    }

    fn subject_at(&self, first: usize) -> Option<Subject<'_>> {
        let part = |offset: usize| (self.unknown >> (first + offset) & 1 == 0).then(|| self.text(first + offset));
        Some(Subject { name: part(3)?, group: part(0), kind: part(1), namespace: part(2) })
    }

    #[inline]
    fn text(&self, place: usize) -> &str {
        let start = place.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.texts[start as usize..self.ends[place] as usize]
    }
}
