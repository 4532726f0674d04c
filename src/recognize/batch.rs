//! The events of one block, packed so that they outlive it.

use foldhash::HashMap;

use super::shape::{Action, Keys, Start};
use super::traffic::Traffic;
use super::{Document, Facts, Shape, Texts};
use crate::input::Shelved;
use crate::model::{Act, Effect, Event, Place, Role, Sample, hash, hash_on};
use crate::normalize::{kind, message};
use crate::parse::tree::Tree;

/// One event.
#[derive(Debug)]
pub struct Entry {
    pub shape: usize,
    pub sample: Sample,
    /// Where its texts begin in the batch, and where each ends. The record's line is the first.
    start: u32,
    ends: [u32; Texts::COUNT],
}

#[derive(Debug, Default)]
pub struct Batch {
    pub facts: Facts,
    pub shapes: Vec<Shape<Start>>,
    pub entries: Vec<Entry>,
    /// Each with its line.
    pub documents: Vec<(u64, Document)>,
    /// The documents' objects, end to end, so that the reducer reads memory in order and frees it once.
    pub objects: Tree,
    pub traffic: Option<Box<Traffic>>,
    /// The objects of a listing, unread.
    pub listed: Vec<Shelved>,
    shape_index: HashMap<u64, usize>,
    /// Those of the shapes and the entries.
    texts: String,
}

impl Batch {
    /// Empty, with the memory that it has.
    pub fn cleared(self) -> Batch {
        let Batch { mut shapes, mut entries, mut documents, mut objects, mut shape_index, mut texts, .. } = self;
        shapes.clear();
        entries.clear();
        documents.clear();
        objects.clear();
        shape_index.clear();
        texts.clear();
        Batch { shapes, entries, documents, objects, shape_index, texts, ..Batch::default() }
    }

    /// How many bytes of text it has room for.
    pub fn room(&self) -> usize {
        self.texts.capacity() + self.objects.room()
    }

    pub fn push(&mut self, mut event: Event<'_>) {
        // An outage is nobody's, whatever was being done.
        if let Act::Outage = event.act {
            event = Event { act: Act::Outage, at: Place { text: "", ..event.at }, ..Event::default() };
        }
        let sample = sample_of(&event);
        let subject = kind::canonical(event.subject);
        let identity = hash(subject);
        let keys = Keys { identity, track: track_of(&event, identity), variant: sample.variant };
        let shape = *self.shape_index.entry(keys.track ^ u64::from(keys.variant)).or_insert_with(|| {
            self.shapes.push(Shape::new(&event, subject, keys, &mut self.texts));
            self.shapes.len() - 1
        });
        let start = self.texts.len() as u32;
        let ends = Texts::of(&event).append_to(&mut self.texts);
        self.entries.push(Entry { shape, sample, start, ends });
    }

    /// Gives the events that follow shapes of their own, and the index of the first.
    pub(super) fn start_record(&mut self) -> usize {
        self.shape_index.clear();
        self.entries.len()
    }

    /// Adds an event of another batch, as it happened again in a record that begins with `line`.
    #[inline]
    pub(super) fn repeat(
        &mut self,
        other: &Batch,
        entry: &Entry,
        line: &str,
        mut sample: Sample,
        pass_id: Option<u64>,
    ) {
        let known = &other.shapes[entry.shape];
        let shape = *self.shape_index.entry(known.track ^ u64::from(known.variant)).or_insert_with(|| {
            self.shapes.push(known.with(&other.texts).copy_to(&mut self.texts));
            self.shapes.len() - 1
        });
        if let (Action::Pass { has_id: true }, Some(id)) = (known.action, pass_id) {
            sample.token = id as u32;
        }
        let (start, [line_end, .., end]) = (self.texts.len() as u32, entry.ends);
        self.texts.push_str(line);
        let rest = self.texts.len() as u32;
        if end > line_end {
            self.texts.push_str(&other.texts[line_end as usize..end as usize]);
        }
        self.entries.push(Entry { shape, sample, start, ends: entry.ends.map(|end| end - line_end + rest) });
    }

    #[inline]
    pub fn shape(&self, index: usize) -> Shape<&str> {
        self.shapes[index].with(&self.texts)
    }

    /// Gives its index.
    pub(super) fn add_shape(&mut self, shape: &Shape) -> usize {
        self.shapes.push(shape.copy_to(&mut self.texts));
        self.shapes.len() - 1
    }

    /// All that was kept of the record.
    pub(super) fn line(&self, entry: &Entry) -> &str {
        &self.texts[entry.start as usize..entry.ends[0] as usize]
    }

    pub fn texts(&self, entry: &Entry) -> Texts<'_> {
        Texts::within(&self.texts, entry.start, entry.ends).quotable()
    }
}

/// A hash of all that events are counted apart by.
#[inline(always)]
fn track_of(event: &Event<'_>, identity: u64) -> u64 {
    let apart = match &event.act {
        // Without the content, only the writer tells one habit from another.
        Act::Write { effect: Effect::Unknown { .. }, .. } => event.writer,
        Act::Write { effect: Effect::Idle { .. }, change, .. } => {
            change.cause.as_ref().map_or("", |cause| cause.as_str())
        }
        Act::Transition(step) => step.topic,
        _ => "",
    };
    let deed = hash((identity, event.template, Action::of(&event.act), event.strength as u8));
    hash_on(hash_on(deed, apart), event.controller)
}

#[inline(always)]
fn sample_of(event: &Event<'_>) -> Sample {
    let mut wording = event.at.request;
    let (variant, token) = match &event.act {
        Act::Pass { id } => (0, id.unwrap_or(0)),
        Act::Write { effect: Effect::Unknown { replaces }, change, .. } => (hash(change.fields), replaces.unwrap_or(0)),
        Act::Write { effect: Effect::Changed { content, counters }, .. } => (hash((content, event.writer)), *counters),
        Act::Write { effect: Effect::Idle { values }, change, .. } => (hash((change.fields, event.writer)), *values),
        Act::Create { occasion, change, .. } => (hash((occasion, change.fields, event.writer)), 0),
        Act::Delete { .. } | Act::Excused(_) if !event.writer.is_empty() => (hash(event.writer), 0),
        Act::Transition(step) if step.role == Role::Message => (message::fingerprint(step.to).normal, 0),
        Act::Transition(step) => (hash(step.to), step.from.map_or(0, hash)),
        Act::Error { print, .. } => {
            wording = if wording == 0 { print.wording as u16 } else { wording };
            (if event.writer.is_empty() { print.normal } else { hash((print.normal, event.writer)) }, print.raw)
        }
        Act::Progress { to } => (to.unwrap_or(0), 0),
        _ => (0, 0),
    };
    let at = &event.at;
    let mut sample = Sample {
        at: at.time.map_or(Sample::NO_TIME, |time| time.0),
        line: u32::try_from(at.line).unwrap_or(u32::MAX),
        repeats: at.repeats,
        variant: variant as u32,
        token: token as u32,
        wording,
        ..Sample::default()
    };
    if let Some((since, time)) = at.since.zip(at.time) {
        sample.set_length(time.0.abs_diff(since.0));
    }
    sample
}
