//! The events of one block, packed so that they outlive it at the cost of a copy and no allocation.

use std::sync::Arc;

use foldhash::HashMap;

use super::Document;
use crate::model::{Action, Basis, Cause, Cluster, Event, Object, Place, Proof, SourceType, Time};
use crate::normalize::{kind, message::hash};
use crate::parse::first_line;

const LABEL_BYTES: usize = 240;
const TEXT_BYTES: usize = 700;
const DETAIL_BYTES: usize = 4096;

/// What the events of one variant have in common. See [`Event`].
#[derive(Debug)]
pub struct Shape {
    /// A hash of everything that events are counted apart by.
    pub track: u64,
    pub object: Object,
    pub action: Action,
    pub proof: Proof,
    pub aspect: Box<str>,
    pub template: u64,
    pub controller: Box<str>,
    pub owner: Option<Box<Object>>,
    pub variant: u64,
    pub writer: Box<str>,
    pub fields: Box<str>,
    pub cause: Option<Cause>,
    pub label: Box<str>,
}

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
    /// Where the three texts begin and end in the batch.
    bounds: [usize; 4],
}

/// What a stretch of input says about its source and the cluster.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub records: u64,
    /// Records that surely come from a log or from the API.
    pub understood: u64,
    /// The earliest and the latest time, kept apart for each [`Basis`].
    pub extents: [Option<(Time, Time)>; 3],
    pub has_leap_day: bool,
    pub source_type: SourceType,
    pub program: Option<&'static str>,
    /// Only Kubernetes programs use klog.
    pub has_klog: bool,
    /// The zone that the process logs in, which klog does not give.
    pub utc_offset: i64,
    pub cluster: Option<Cluster>,
    /// Installs and upgrades: when each began, and when it ended if it has.
    pub rollouts: Vec<(Time, Option<Time>)>,
    /// The kinds of the objects in a watch.
    pub watched_kinds: Vec<String>,
    /// The line and cause of the first damage.
    pub damage: Option<(u64, String)>,
    /// The first line that no logger wrote, which may be an error from kubectl.
    pub first_stray_line: Option<String>,
}

impl Facts {
    #[inline]
    pub fn count_record(&mut self, time: Option<Time>, is_understood: bool) {
        self.records += 1;
        self.understood += u64::from(is_understood || time.is_some());
        if let Some(time) = time {
            self.include(time);
        }
    }

    #[inline]
    pub fn include(&mut self, time: Time) {
        let basis = time.basis();
        self.has_leap_day |= time.is_leap_day();
        let (first, last) = self.extents[basis as usize].get_or_insert((time, time));
        // A time without a year that jumps back by months is the turn of the year, so order decides there.
        let is_new_year = basis == Basis::Yearless && last.seconds_since(time) > 180.0 * 86_400.0;
        if is_new_year || time > *last {
            *last = time;
        } else if basis == Basis::Dated && time < *first {
            *first = time;
        }
    }

    pub fn damage(&mut self, line: u64, cause: String) {
        self.damage.get_or_insert((line, cause));
    }

    /// Adds the facts of the input that follows.
    pub fn extend(&mut self, later: Facts, lines_before: u64) {
        self.records += later.records;
        self.understood += later.understood;
        for (first, last) in later.extents.into_iter().flatten() {
            self.include(first);
            self.include(last);
        }
        self.mark(later.source_type);
        self.has_klog |= later.has_klog;
        self.has_leap_day |= later.has_leap_day;
        self.program = self.program.max(later.program);
        if later.utc_offset != 0 {
            self.utc_offset = later.utc_offset;
        }
        if later.cluster.is_some() {
            (self.cluster, self.rollouts) = (later.cluster, later.rollouts);
        }
        later.watched_kinds.iter().for_each(|kind| self.watch(kind));
        self.damage = self.damage.take().or(later.damage.map(|(line, cause)| (line + lines_before, cause)));
        self.first_stray_line = self.first_stray_line.take().or(later.first_stray_line);
    }

    /// Notes what the source is. One that mixes types counts as the most telling of them.
    pub fn mark(&mut self, found: SourceType) {
        if found != SourceType::Log && (self.source_type == SourceType::Log || found < self.source_type) {
            self.source_type = found;
        }
    }

    pub fn watch(&mut self, kind: &str) {
        if self.watched_kinds.len() < 200 && !self.watched_kinds.iter().any(|known| known == kind) {
            self.watched_kinds.push(kind.to_owned());
        }
    }
}

#[derive(Debug, Default)]
pub struct Batch {
    pub facts: Facts,
    pub shapes: Vec<Arc<Shape>>,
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
        let Event { subject, action, proof, aspect, template, controller, .. } = event;
        let key = hash((subject, action as u8, proof as u8, aspect, template, controller, event.variant));
        let shape = *self.shape_index.entry(key).or_insert_with(|| {
            let subject = kind::canonical(subject);
            self.shapes.push(Arc::new(Shape {
                track: hash((subject, action as u8, proof as u8, aspect, template, controller)),
                object: subject.to_object(),
                action,
                proof,
                aspect: aspect.into(),
                template,
                controller: controller.into(),
                owner: event.owner.map(|owner| Box::new(kind::canonical(owner).to_object())),
                variant: event.variant,
                writer: event.writer.into(),
                fields: event.fields.into(),
                cause: event.cause,
                label: clip(event.label, LABEL_BYTES).into(),
            }));
            self.shapes.len() - 1
        });
        let Place { time, since, line, repeats, text } = event.at;
        let mut append = |text: &str| {
            self.texts.push_str(text);
            self.texts.len()
        };
        let bounds = [
            append(""),
            append(opening(clip(text, TEXT_BYTES))),
            append(clip(event.detail, DETAIL_BYTES)),
            append(clip(event.replaced, DETAIL_BYTES)),
        ];
        self.entries.push(Entry {
            shape,
            time,
            since,
            line,
            repeats,
            token: event.token,
            wording: event.wording,
            bounds,
        });
    }

    /// An entry's evidence text, its detail, and the value that the detail replaced.
    pub fn texts(&self, entry: &Entry) -> [&str; 3] {
        [0, 1, 2].map(|index| &self.texts[entry.bounds[index]..entry.bounds[index + 1]])
    }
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
