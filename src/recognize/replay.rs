//! Reads a record once, and replays its events for each later one that differs only in its time and ids.
//!
//! A loop prints the same few lines for ever, so in a large log most records cost a hash.

use std::ops::Range;

use arrayvec::ArrayVec;
use foldhash::HashMap;

use super::Batch;
use crate::model::{Sample, hash, hash_on};
use crate::normalize::memo::Memo;
use crate::parse::assemble::Raw;
use crate::parse::{Incidentals, Record, Text, clip, stamp};

const LONGEST_RECORD: usize = 4096;
/// All is forgotten at this many records, which keeps what is known near the processor.
const MOST_KNOWN: usize = 8192;
/// Each one that is tried costs a hash.
const LAYOUTS_PER_LENGTH: usize = 3;

type Span = (u16, u16);
/// Where a record's incidental values are, in order.
type Layout = ArrayVec<Span, { Incidentals::MOST }>;

#[derive(Clone)]
struct Known {
    entries: Range<usize>,
    stamp: Option<Span>,
    pass_id: Option<Span>,
    utc_offset: i64,
    program: Option<&'static str>,
}

#[derive(Default)]
pub struct Replays {
    /// By a record's length, the latest first.
    layouts: HashMap<usize, ArrayVec<Layout, LAYOUTS_PER_LENGTH>>,
    known: HashMap<u64, Known>,
    /// Without their lines, which each record brings anew.
    events: Batch,
    /// How much of its record each event quotes.
    line_bytes: Vec<usize>,
    /// For the record that is being learnt.
    scratch: Batch,
    /// Most records of a healthy log never come again, so one is learnt only when it does.
    seen: Memo<()>,
}

impl Replays {
    /// Counts the record and adds its events, if one like it is known.
    #[inline]
    pub fn replay(&mut self, raw: &Raw<'_>, batch: &mut Batch) -> Option<()> {
        let layouts = self.layouts.get(&raw.text.len())?;
        let known = layouts.iter().find_map(|layout| self.known.get(&key(raw, layout)?))?;
        let time = match known.stamp {
            Some(span) if raw.time.is_none() => Some(stamp::dated_or_epoch(part(raw, span)?)?),
            _ => raw.time,
        };
        let pass_id = known.pass_id.and_then(|span| part(raw, span)).map(hash);
        batch.facts.count_logged(raw, time, known.utc_offset);
        batch.facts.program = known.program.or(batch.facts.program);
        for (entry, bytes) in
            self.events.entries[known.entries.clone()].iter().zip(&self.line_bytes[known.entries.clone()])
        {
            let at = time.map_or(Sample::NO_TIME, |time| time.0);
            batch.repeat(
                &self.events,
                entry,
                clip(&raw.text, *bytes),
                Sample { at, line: raw.line as u32, ..entry.sample },
                pass_id,
            );
        }

        Some(())
    }

    /// Adds the events that `read` finds in the record, and keeps them for others like it.
    #[inline]
    pub fn learn(&mut self, raw: &Raw<'_>, record: &Record<'_>, batch: &mut Batch, read: impl Fn(&mut Batch)) {
        if raw.text.len() > LONGEST_RECORD {
            return read(batch);
        }
        let span = |value: &str| {
            let start = raw.text.offset_of(value);
            (start as u16, (start + value.len()) as u16)
        };
        let layout = Layout::from_iter(record.incidentals.all.iter().map(|value| span(value)));
        let Some(key) = key(raw, &layout).filter(|key| self.seen.holds(*key)) else { return read(batch) };

        let mut found = std::mem::take(&mut self.scratch).cleared();
        read(&mut found);
        let program = found.facts.program;
        batch.facts.program = program.or(batch.facts.program);
        let (first, mut is_repeatable) = (self.events.start_record(), true);
        for entry in &found.entries {
            let line = found.line(entry);
            is_repeatable &= u64::from(entry.sample.line) == raw.line && raw.text.starts_with(line);
            batch.repeat(&found, entry, line, entry.sample, None);
            self.events.repeat(&found, entry, "", entry.sample, None);
            self.line_bytes.push(line.len());
        }
        self.scratch = found;

        if is_repeatable {
            let entries = first..self.events.entries.len();
            let Incidentals { stamp, pass_id, .. } = record.incidentals;
            let (stamp, pass_id) = (stamp.map(span), pass_id.map(span));
            self.known.insert(key, Known { entries, stamp, pass_id, utc_offset: record.utc_offset, program });
            let layouts = self.layouts.entry(raw.text.len()).or_default();
            if !layouts.contains(&layout) {
                layouts.truncate(LAYOUTS_PER_LENGTH - 1);
                layouts.insert(0, layout);
            }
        }
        if self.known.len() >= MOST_KNOWN || self.events.entries.len() >= 4 * MOST_KNOWN {
            self.layouts.clear();
            self.known.clear();
            self.line_bytes.clear();
            self.events = std::mem::take(&mut self.events).cleared();
        }
    }
}

#[inline]
fn part<'a>(raw: &'a Raw<'_>, (start, end): Span) -> Option<&'a str> {
    raw.text.get(start.into()..end.into())
}

/// A hash of all of the record but its header's time and its incidental values.
#[inline]
fn key(raw: &Raw<'_>, layout: &Layout) -> Option<u64> {
    let (mut from, mut key) = raw.header_key();
    for (start, end) in layout {
        key = hash_on(key ^ u64::from(*end), raw.text.get(from..usize::from(*start))?);
        from = usize::from(*end);
    }
    Some(hash_on(key, raw.text.get(from..)?))
}
