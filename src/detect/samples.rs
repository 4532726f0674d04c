//! When the events of one track happened, in bounded memory.

use std::collections::VecDeque;

use super::pace::Burst;
use crate::model::{SECOND, Time};
use crate::recognize::Entry;

/// The latest events are kept one by one. Older ones shrink to spans.
const SAMPLES: usize = 256;
const SPANS: usize = 48;
const NO_TIME: Time = Time(i64::MIN);

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// `NO_TIME` with no clock. An `Option` would make every sample a quarter larger.
    time: Time,
    pub line: u32,
    pub repeats: u32,
    pub variant: u32,
    pub token: u32,
    pub wording: u32,
    /// How long a pass took, or how long ago the first of several repeats was, in tenths of a second.
    tenths: u32,
}

impl Sample {
    pub fn new(entry: &Entry, variant: u64, line: u64) -> Sample {
        Sample {
            time: entry.time.unwrap_or(NO_TIME),
            line: u32::try_from(line).unwrap_or(u32::MAX),
            repeats: entry.repeats,
            variant: variant as u32,
            token: entry.token as u32,
            wording: entry.wording as u32,
            tenths: tenths(entry.since, entry.time),
        }
    }

    pub fn time(&self) -> Option<Time> {
        (self.time != NO_TIME).then_some(self.time)
    }

    pub fn length(&self) -> i64 {
        i64::from(self.tenths) * (SECOND / 10)
    }

    /// It is one event at a known time, so its distance from others tells the pace.
    pub fn tells_pace(&self) -> bool {
        self.time != NO_TIME && self.repeats == 1
    }

    pub fn is_within(&self, reach: i64, other: &Sample) -> bool {
        self.time.0.abs_diff(other.time.0) <= reach.unsigned_abs()
    }
}

fn tenths(from: Option<Time>, to: Option<Time>) -> u32 {
    from.zip(to).map_or(0, |(from, to)| (to.0.abs_diff(from.0) / (SECOND / 10) as u64) as u32)
}

/// Events of which only the number, the first and the last are kept.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub times: [Time; 2],
    pub lines: [u32; 2],
    pub repeats: u64,
}

impl Span {
    fn of(sample: Sample) -> Span {
        Span { times: [sample.time; 2], lines: [sample.line; 2], repeats: sample.repeats.into() }
    }

    pub fn has_clock(&self) -> bool {
        !self.times.contains(&NO_TIME)
    }

    fn extend(&mut self, later: Span) {
        (self.times[1], self.lines[1]) = (later.times[1], later.lines[1]);
        self.repeats += later.repeats;
    }
}

#[derive(Debug, Default)]
pub struct Samples {
    pub recent: VecDeque<Sample>,
    /// Older events that came close together.
    pub spans: Vec<Span>,
    /// Events that were too far from all others to be part of a storm.
    pub scattered: Option<Span>,
    /// How many of the latest samples may yet turn out to be scattered.
    undecided: u16,
    /// Spans with a pause shorter than this many doublings of ten seconds are joined.
    coarseness: u8,
    /// Some samples are kept for good.
    pub may_be_loop: bool,
}

impl Samples {
    /// With a `burst`, only a storm can make a loop of these events, so those that are in none are merely counted.
    /// This is what keeps the memory for a healthy object flat.
    pub fn push(&mut self, sample: Sample, burst: Option<Burst>) {
        let burst = burst.filter(|_| sample.tells_pace());
        while self.undecided > 0
            && let oldest = self.recent.len() - usize::from(self.undecided)
            && burst.is_some_and(|burst| !self.recent[oldest].is_within(burst.within, &sample))
            && let Some(lone) = self.recent.remove(oldest).map(Span::of)
        {
            self.scattered.get_or_insert(Span { repeats: 0, ..lone }).extend(lone);
            self.undecided -= 1;
        }
        if self.recent.len() == SAMPLES
            && let Some(oldest) = self.recent.pop_front()
        {
            self.retire(oldest);
        }
        if self.recent.is_empty() {
            self.recent.reserve_exact(1);
        }
        self.recent.push_back(sample);
        self.undecided = (self.undecided + 1).min(SAMPLES as u16);
        let is_complete = |burst: Burst| {
            let first = self.recent.len().checked_sub(burst.repeats);
            first.is_some_and(|first| self.recent[first].is_within(burst.within, &sample))
        };
        if burst.is_none_or(is_complete) {
            self.keep();
        }
    }

    /// Keeps the latest samples, however far apart they are.
    pub fn keep(&mut self) {
        (self.undecided, self.may_be_loop) = (0, true);
    }

    /// Makes the latest sample last until `sample`, if both are of one pass.
    pub fn continue_pass(&mut self, sample: Sample) -> bool {
        let pass = self.recent.back_mut().filter(|pass| pass.token == sample.token);
        pass.map(|pass| pass.tenths = tenths(pass.time(), sample.time())).is_some()
    }

    fn retire(&mut self, sample: Sample) {
        self.append(Span::of(sample));
        while self.spans.len() > SPANS {
            self.coarseness += 1;
            std::mem::take(&mut self.spans).into_iter().for_each(|span| self.append(span));
        }
    }

    fn append(&mut self, span: Span) {
        let reach = (10 * SECOND as u128) << self.coarseness;
        match self.spans.last_mut() {
            Some(open) if u128::from(span.times[0].0.abs_diff(open.times[1].0)) <= reach => open.extend(span),
            _ => self.spans.push(span),
        }
    }
}
