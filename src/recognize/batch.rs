//! The events of one block, packed so that they outlive it.

use foldhash::HashMap;

use super::{Document, Facts, Shape};
use crate::model::{Event, Place, Time, hash};
use crate::parse::tree::Tree;
use crate::parse::{clip, first_line};

const TEXT_BYTES: usize = 700;
const DETAIL_BYTES: usize = 4096;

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
    /// Where each of its three texts begins in the batch, and where the last ends.
    bounds: [u32; 4],
}

#[derive(Debug, Default)]
pub struct Batch {
    pub facts: Facts,
    pub shapes: Vec<Shape>,
    pub entries: Vec<Entry>,
    /// Each with its line.
    pub documents: Vec<(u64, Document)>,
    /// The documents' objects, end to end, so that the reducer reads memory in order and frees it once.
    pub objects: Tree,
    shape_index: HashMap<u64, usize>,
    texts: String,
}

impl Batch {
    /// Room for the events of a block of this size, to save copying them as they grow.
    pub fn for_block(bytes: usize) -> Batch {
        let (shapes, entries) = (Vec::with_capacity(bytes / 160), Vec::with_capacity(bytes / 160));
        Batch { texts: String::with_capacity(bytes * 2), shapes, entries, ..Batch::default() }
    }

    /// Room for so many more events, each of a shape of its own.
    pub fn reserve(&mut self, events: usize) {
        self.shapes.reserve(events);
        self.shape_index.reserve(events);
        self.entries.reserve(events);
        self.texts.reserve(events * 256);
    }

    pub fn push(&mut self, event: Event<'_>) {
        let Event { action, proof, aspect, template, controller, variant, token, wording, .. } = event;
        let (spelling, deed) = (hash(event.subject), hash(((action as u8, proof as u8), template, aspect, controller)));
        let shape = *self.shape_index.entry(spelling ^ deed ^ variant.rotate_left(1)).or_insert_with(|| {
            self.shapes.push(Shape::new(&event, spelling, deed));
            self.shapes.len() - 1
        });
        let Place { time, since, line, repeats, text } = event.at;
        let quotes = ["", clip(text, TEXT_BYTES), clip(event.detail, DETAIL_BYTES), clip(event.replaced, DETAIL_BYTES)];
        let bounds = quotes.map(|quote| {
            if !quote.is_empty() {
                self.texts.push_str(quote);
            }
            self.texts.len() as u32
        });
        self.entries.push(Entry { shape, time, since, line, repeats, token, wording, bounds });
    }

    /// An entry's evidence text, its detail, and the value that the detail replaced.
    pub fn texts(&self, entry: &Entry) -> [&str; 3] {
        let text = |index: usize| &self.texts[entry.bounds[index] as usize..entry.bounds[index + 1] as usize];
        [opening(text(0)), text(1), text(2)]
    }
}

/// The first line, with the next if it only announces an error or the keys that changed. The rest is a stack trace,
/// or a diff that may hold secrets.
fn opening(text: &str) -> &str {
    let first = first_line(text);
    let rest = text.get(first.len() + 1..).filter(|rest| first.ends_with("err=<") || rest.starts_with("cause by "));
    rest.map_or(first, |rest| &text[..first.len() + 1 + first_line(rest).len()])
}
