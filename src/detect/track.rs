//! The bounded history of one thing done to one object, in one source.

use std::collections::VecDeque;

use crate::model::{Action, SECOND, Time, aspect};
use crate::recognize::{Batch, Entry, PackedShape, Shape};

/// The latest events are kept one by one. Older ones shrink to spans.
const SAMPLES: usize = 256;
const SPANS: usize = 48;
const VARIANTS: usize = 12;
const QUOTE_EVERY: u64 = 16;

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

const NO_TIME: Time = Time(i64::MIN);

impl Sample {
    pub fn time(&self) -> Option<Time> {
        (self.time != NO_TIME).then_some(self.time)
    }

    pub fn length(&self) -> i64 {
        i64::from(self.tenths) * (SECOND / 10)
    }
}

/// Older events that came close together.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub first: Sample,
    pub last: Sample,
    pub repeats: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Quote {
    pub line: u64,
    token: u64,
    text: String,
    /// Where the detail, and the value that it replaced, begin in `text`.
    starts: [u32; 2],
}

impl Quote {
    pub fn text(&self) -> &str {
        &self.text[..self.starts[0] as usize]
    }

    pub fn detail(&self) -> &str {
        &self.text[self.starts[0] as usize..self.starts[1] as usize]
    }

    pub fn replaced(&self) -> &str {
        &self.text[self.starts[1] as usize..]
    }

    fn set(&mut self, entry: &Entry, line: u64, [text, detail, replaced]: [&str; 3]) {
        (self.line, self.token) = (line, entry.token);
        self.text.clear();
        self.text.reserve_exact(text.len() + detail.len() + replaced.len());
        self.text.extend([text, detail, replaced]);
        self.starts = [text.len() as u32, (text.len() + detail.len()) as u32];
    }
}

#[derive(Debug)]
pub struct Variant {
    key: u64,
    pub shape: Box<Shape>,
    pub count: u64,
    pub last: Quote,
    /// The latest one that differed from `last`, or else the first.
    pub earlier: Option<Box<Quote>>,
}

impl Variant {
    pub fn id(&self) -> u32 {
        self.key as u32
    }
}

#[derive(Debug, Default)]
pub struct Track {
    pub count: u64,
    pub samples: VecDeque<Sample>,
    pub spans: Vec<Span>,
    /// Never empty once an event is in.
    pub variants: Vec<Variant>,
    /// Spans with a pause shorter than this many doublings of ten seconds are joined.
    coarseness: u8,
}

impl Track {
    /// Any variant's shape tells what the track is of.
    pub fn shape(&self) -> &Shape {
        &self.variants[0].shape
    }

    pub fn push(&mut self, batch: &Batch, entry: &Entry, line: u64) {
        let shape = &batch.shapes[entry.shape];
        let tenths = |from: Time, to: Time| (to.seconds_since(from).abs() * 10.0) as u32;
        // A controller works on an object once at a time, so the lines of one pass are next to each other.
        if shape.action == Action::Pass
            && batch.aspect(shape) == aspect::IDENTIFIED
            && let Some(pass) = self.samples.back_mut().filter(|pass| pass.token == entry.token as u32)
        {
            pass.tenths = pass.time().zip(entry.time).map_or(0, |(start, now)| tenths(start, now));
            return;
        }
        if self.samples.len() == SAMPLES
            && let Some(oldest) = self.samples.pop_front()
        {
            self.retire(oldest);
        }
        if self.samples.is_empty() {
            self.samples.reserve_exact(1);
        }
        self.count += u64::from(entry.repeats);
        self.samples.push_back(Sample {
            time: entry.time.unwrap_or(NO_TIME),
            line: u32::try_from(line).unwrap_or(u32::MAX),
            repeats: entry.repeats,
            variant: shape.variant as u32,
            token: entry.token as u32,
            wording: entry.wording as u32,
            tenths: entry.since.zip(entry.time).map_or(0, |(since, now)| tenths(since, now)),
        });
        let variant = self.variant(batch, shape);
        variant.count += u64::from(entry.repeats);
        // Most events are passes over healthy objects. It takes many to make a loop, and a few quotes show it.
        if shape.action.is_weak()
            && variant.count > u64::from(entry.repeats)
            && !variant.count.is_multiple_of(QUOTE_EVERY)
        {
            return;
        }
        if variant.count > u64::from(entry.repeats) && (variant.earlier.is_none() || variant.last.token != entry.token)
        {
            std::mem::swap(&mut variant.last, variant.earlier.get_or_insert_default());
        }
        variant.last.set(entry, line, batch.texts(entry));
    }

    fn variant(&mut self, batch: &Batch, shape: &PackedShape) -> &mut Variant {
        let known = self.variants.iter().position(|variant| variant.key == shape.variant);
        let index = known.unwrap_or_else(|| {
            let rarest = (0..self.variants.len())
                .min_by_key(|&index| (self.variants[index].count, self.variants[index].last.line));
            if let Some(rarest) = rarest.filter(|_| self.variants.len() == VARIANTS) {
                self.variants.remove(rarest);
            }
            self.variants.reserve_exact(1);
            self.variants.push(Variant {
                key: shape.variant,
                shape: Box::new(batch.unpack(shape)),
                count: 0,
                last: Quote::default(),
                earlier: None,
            });
            self.variants.len() - 1
        });
        &mut self.variants[index]
    }

    fn retire(&mut self, sample: Sample) {
        self.append(Span { first: sample, last: sample, repeats: u64::from(sample.repeats) });
        while self.spans.len() > SPANS {
            self.coarseness += 1;
            std::mem::take(&mut self.spans).into_iter().for_each(|span| self.append(span));
        }
    }

    fn append(&mut self, span: Span) {
        let reach = (10 * SECOND as u128) << self.coarseness;
        match self.spans.last_mut() {
            Some(open) if u128::from(span.first.time.0.abs_diff(open.last.time.0)) <= reach => {
                (open.last, open.repeats) = (span.last, open.repeats + span.repeats);
            }
            _ => self.spans.push(span),
        }
    }
}
