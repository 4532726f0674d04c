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
    pub writers: IndexMap<WriterKey, Vec<Line<'static>>, RandomState>,
    pub lines: u64,
    /// The line and cause of the first damage.
    pub flaw: Option<(u64, String)>,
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
        for Entry { label, text, .. } in
            self.order.take(std::mem::take(&mut self.unwrapper.entries), is_last || is_live)
        {
            let (number, stamp, is_partial) = (label.line, label.stamp, label.is_partial);
            let writer = label.into_writer();
            let time = stamp.and_then(|stamp| self.timings.entry(writer.clone()).or_default().time_of(&text, stamp));
            unwrapped.writers.entry(writer).or_default().push(Line { number, time, is_partial, text: text.into() });
        }
        unwrapped
    }
}
