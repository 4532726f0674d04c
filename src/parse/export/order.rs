//! Puts an export's lines in the order in which they were written, so that records of many lines are whole again.

use super::unwrap::Entry;
use crate::model::Time;
use crate::parse::{buried, record};

/// The entries that decide whether an export is in order.
const TELLING_ENTRIES: usize = 1000;
/// An export that is out of order is sorted in stretches of this size.
const STRETCH_BYTES: usize = 32 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    InOrder,
    /// Newest first, or not sorted at all. Entries of one time may still be in their own order.
    Mixed {
        reverses_ties: bool,
    },
}

#[derive(Default)]
pub struct Order {
    direction: Option<Direction>,
    held: Vec<Entry>,
    bytes: usize,
}

impl Order {
    /// The entries whose place is now certain, or all of them if the caller `cannot_wait`.
    pub fn take(&mut self, entries: Vec<Entry>, cannot_wait: bool) -> Vec<Entry> {
        if self.direction == Some(Direction::InOrder) {
            return entries;
        }
        let mut ready = Vec::new();
        for entry in entries {
            if self.direction.is_none() && self.held.len() == TELLING_ENTRIES {
                self.direction = Some(direction_of(&self.held));
            }
            // Newest first, a record's header is the last of its lines.
            let ends_record = || !entry.is_attached && self.held.last().is_some_and(is_header);
            if self.bytes > 2 * STRETCH_BYTES || (self.bytes > STRETCH_BYTES && ends_record()) {
                ready.append(&mut self.release());
            }
            self.bytes += entry.text.len() + size_of::<Entry>();
            self.held.push(entry);
        }
        if cannot_wait || self.direction == Some(Direction::InOrder) {
            ready.append(&mut self.release());
        }
        ready
    }

    fn release(&mut self) -> Vec<Entry> {
        let entries = std::mem::take(&mut self.held);
        self.bytes = 0;
        let Direction::Mixed { reverses_ties } = self.direction.unwrap_or_else(|| direction_of(&entries)) else {
            return entries;
        };
        let mut units: Vec<Vec<Entry>> = Vec::new();
        for entry in entries {
            match units.last_mut().filter(|_| entry.is_attached) {
                Some(unit) => unit.push(entry),
                None => units.push(vec![entry]),
            }
        }
        if reverses_ties {
            units.reverse();
        }
        let mut latest = None;
        let mut timed = Vec::from_iter(units.into_iter().map(|unit| {
            latest = time_of(&unit[0]).or(latest);
            (latest, unit)
        }));
        // A time without a year cannot be compared with one that has it.
        if timed.iter().filter_map(|(time, _)| time.map(Time::basis)).is_sorted_by(|a, b| a == b) {
            timed.sort_by_key(|(time, _)| *time);
        }
        timed.into_iter().flat_map(|(_, unit)| unit).collect()
    }
}

fn direction_of(entries: &[Entry]) -> Direction {
    let units = || entries.iter().filter(|entry| !entry.is_attached);
    let timed = Vec::from_iter(units().filter_map(|entry| Some((time_of(entry)?, entry))));
    let count = |is_step: fn(&Time, &Time) -> bool| {
        timed.array_windows().filter(|[a, b]| a.0.basis() == b.0.basis() && is_step(&a.0, &b.0)).count()
    };
    let (forward, back) = (count(Time::lt), count(Time::gt));
    if back * 4 <= forward {
        return Direction::InOrder;
    }
    // The lines of one record often share their time. Its header shows which way they run.
    let ties = timed.chunk_by(|a, b| a.0 == b.0);
    let header_last: i64 =
        ties.map(|tie| i64::from(is_header(tie[tie.len() - 1].1)) - i64::from(is_header(tie[0].1))).sum();
    Direction::Mixed { reverses_ties: header_last > 0 || (header_last == 0 && back > forward) }
}

fn is_header(entry: &Entry) -> bool {
    buried::may_be_record(&entry.text)
}

fn time_of(entry: &Entry) -> Option<Time> {
    entry.label.stamp.or_else(|| record::own_time(&entry.text)).map(|stamp| stamp.time)
}
