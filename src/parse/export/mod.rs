//! Reads logs as log stores and CI systems hand them out.
//!
//! What a line means here depends on the lines before it, so one thread unwraps a whole stream. A sample decides which
//! streams come this way, and ordinary logs pay nothing for it.

mod audit;
mod csv;
mod entries;
mod frame;
mod label;
mod order;
mod prefix;
mod row;
pub(super) mod survey;
mod timing;
mod unwrap;
mod values;

use std::ops::Range;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

pub use self::frame::Frame;
use self::frame::Splitter;
use self::order::Order;
use self::timing::Timing;
use self::unwrap::{Entry, Unwrapper};
use super::envelope::{Line, WriterKey};
use super::text::lines;

pub struct Export {
    splitter: Splitter,
    unwrapper: Unwrapper,
    order: Order,
    timings: IndexMap<WriterKey, Timing, RandomState>,
    lines: u64,
}

/// Lines count from the start of the stream.
pub struct Unwrapped {
    pub writers: IndexMap<WriterKey, Written, RandomState>,
    pub lines: u64,
    /// The line and cause of the first damage.
    pub flaw: Option<(u64, String)>,
}

/// One writer's lines, in two allocations, since another thread frees them.
#[derive(Default)]
pub struct Written {
    text: String,
    /// Each without its text, and where that is.
    lines: Vec<(Line<'static>, Range<usize>)>,
}

impl Written {
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.lines.iter().map(|(line, place)| Line { text: self.text[place.clone()].into(), ..*line })
    }
}

impl Export {
    /// The `sample` teaches it prefixes and keys, since a stream may begin inside a record.
    pub fn new(frame: Frame, sample: &str) -> Export {
        // A line that the sample cuts off would teach wrong things.
        let sample = sample.rsplit_once('\n').map_or(sample, |(whole, _)| whole);
        let splitter = Splitter::new(frame);
        Export {
            splitter,
            unwrapper: frame::try_on(sample, frame).1.restart(),
            order: Order::default(),
            timings: IndexMap::default(),
            lines: 0,
        }
    }

    /// Takes the next whole lines. Unless the stream `is_live`, entries may be held back to be put in order.
    pub fn take(&mut self, text: &str, is_last: bool, is_live: bool) -> Unwrapped {
        for line in lines(text) {
            self.lines += 1;
            self.splitter.line(line, self.lines, &mut self.unwrapper);
        }
        if is_last {
            self.splitter.finish(&mut self.unwrapper);
        }
        let mut unwrapped =
            Unwrapped { writers: IndexMap::default(), lines: self.lines, flaw: self.unwrapper.flaw.take() };
        let room = Vec::with_capacity(self.unwrapper.entries.len());
        let entries = std::mem::replace(&mut self.unwrapper.entries, room);
        let mut entries = self.order.take(entries, is_last || is_live).into_iter().peekable();
        while let Some(first) = entries.peek() {
            // Most lines come from the writer of the one before.
            let (named, writer) = (first.label.writer.clone(), first.label.to_writer());
            let timing = self.timings.entry(writer.clone()).or_default();
            let written = unwrapped.writers.entry(writer).or_default();
            while let Some(Entry { label, text, .. }) = entries.next_if(|entry| entry.label.writer == named) {
                let time = label.stamp.and_then(|stamp| timing.time_of(&text, stamp));
                let line = Line { number: label.line, time, is_partial: label.is_partial, text: "".into() };
                written.lines.push((line, written.text.len()..written.text.len() + text.len()));
                written.text.push_str(&text);
            }
        }
        unwrapped
    }
}
