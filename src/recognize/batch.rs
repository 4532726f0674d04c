//! The events of one block, packed so that they outlive it at the cost of a copy and no allocation.

use foldhash::HashMap;

use super::{Document, Facts};
use crate::model::{Action, Cause, Event, Object, Place, Proof, Subject, Time};
use crate::normalize::{kind, message::hash};
use crate::parse::first_line;

const LABEL_BYTES: usize = 240;
const TEXT_BYTES: usize = 700;
const DETAIL_BYTES: usize = 4096;

/// What the events of one variant have in common. See [`Event`].
#[derive(Debug)]
pub struct Shape {
    pub object: Object,
    pub action: Action,
    pub proof: Proof,
    pub aspect: Box<str>,
    pub template: u64,
    pub controller: Box<str>,
    pub owner: Option<Box<Object>>,
    pub writer: Box<str>,
    pub fields: Box<str>,
    pub cause: Option<Cause>,
    pub label: Box<str>,
}

/// A [`Shape`] whose texts are still in the batch. Most are of variants that the ledger already knows.
#[derive(Debug)]
pub struct PackedShape {
    /// A hash of everything that events are counted apart by.
    pub track: u64,
    pub variant: u64,
    pub action: Action,
    pub proof: Proof,
    template: u64,
    cause: Option<Cause>,
    subject: PackedSubject,
    owner: Option<PackedSubject>,
    /// The aspect, controller, writer, fields and label.
    texts: [Span; 5],
}

/// Where a text begins and ends in the batch.
type Span = (u32, u32);
/// The group, kind, namespace and name.
type PackedSubject = [Option<Span>; 4];

/// One event.
#[derive(Debug)]
pub struct Entry {
    pub shape: usize,
    pub time: Option<Time>,
    pub since: Option<Time>,
    pub line: u64,
    pub repeats: u32,
    pub token: u64,
    pub wording: u64,
    texts: [Span; 3],
}

#[derive(Debug, Default)]
pub struct Batch {
    pub facts: Facts,
    pub shapes: Vec<PackedShape>,
    pub entries: Vec<Entry>,
    /// Each with its line.
    pub documents: Vec<(u64, Document)>,
    shape_index: HashMap<u64, usize>,
    texts: String,
}

impl Batch {
    /// Room for the events of a block of this size, to save copying them as they grow.
    pub fn for_block(bytes: usize) -> Batch {
        Batch { texts: String::with_capacity(bytes), entries: Vec::with_capacity(bytes / 256), ..Batch::default() }
    }

    pub fn push(&mut self, event: Event<'_>) {
        let Event { subject, action, proof, aspect, template, controller, variant, token, wording, .. } = event;
        let track = |subject: Subject<'_>| hash((subject, (action as u8, proof as u8), aspect, template, controller));
        let as_spelled = track(subject);
        let texts = &mut self.texts;
        let shape = *self.shape_index.entry(as_spelled ^ variant.rotate_left(1)).or_insert_with(|| {
            let subject = kind::canonical(subject);
            let mut pack = |Subject { group, kind, namespace, name }: Subject<'_>| {
                [group, kind, namespace, Some(name)].map(|part| part.map(|part| append(texts, part)))
            };
            self.shapes.push(PackedShape {
                track: track(subject),
                variant,
                action,
                proof,
                template,
                cause: event.cause,
                subject: pack(subject),
                owner: event.owner.map(|owner| pack(kind::canonical(owner))),
                texts: [aspect, controller, event.writer, event.fields, clip(event.label, LABEL_BYTES)]
                    .map(|text| append(texts, text)),
            });
            self.shapes.len() - 1
        });
        let Place { time, since, line, repeats, text } = event.at;
        let quotes =
            [opening(clip(text, TEXT_BYTES)), clip(event.detail, DETAIL_BYTES), clip(event.replaced, DETAIL_BYTES)];
        self.entries.push(Entry {
            shape,
            time,
            since,
            line,
            repeats,
            token,
            wording,
            texts: quotes.map(|text| append(texts, text)),
        });
    }

    /// An entry's evidence text, its detail, and the value that the detail replaced.
    pub fn texts(&self, entry: &Entry) -> [&str; 3] {
        entry.texts.map(|span| self.text(span))
    }

    pub fn aspect(&self, shape: &PackedShape) -> &str {
        self.text(shape.texts[0])
    }

    pub fn unpack(&self, shape: &PackedShape) -> Shape {
        let object = |parts: PackedSubject| {
            let [group, kind, namespace, name] = parts.map(|part| part.map(|span| self.text(span).to_owned()));
            Object { group, kind, namespace, name: name.unwrap_or_default() }
        };
        let [aspect, controller, writer, fields, label] = shape.texts.map(|span| self.text(span).into());
        let PackedShape { action, proof, template, .. } = *shape;
        let owner = shape.owner.map(|owner| Box::new(object(owner)));
        Shape {
            object: object(shape.subject),
            action,
            proof,
            aspect,
            template,
            controller,
            owner,
            writer,
            fields,
            cause: shape.cause.clone(),
            label,
        }
    }

    fn text(&self, (start, end): Span) -> &str {
        &self.texts[start as usize..end as usize]
    }
}

#[inline]
fn append(texts: &mut String, text: &str) -> Span {
    let start = texts.len() as u32;
    if !text.is_empty() {
        texts.push_str(text);
    }
    (start, texts.len() as u32)
}

/// The first line, with the next if it only announces an error or the keys that changed. The rest is a stack trace,
/// or a diff that may hold secrets.
fn opening(text: &str) -> &str {
    let first = first_line(text);
    let rest = text.get(first.len() + 1..).filter(|rest| first.ends_with("err=<") || rest.starts_with("cause by "));
    rest.map_or(first, |rest| &text[..first.len() + 1 + first_line(rest).len()])
}

fn clip(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
