//! The clock of a live source: when the things that carry no time happened, and how long it has been silent.

use std::time::{Duration, Instant};

use crate::model::{SourceType, Time};
use crate::recognize::{Action, Batch};

/// What a live stream sends at once is its backlog, whose time of arrival means nothing.
const BACKLOG: Duration = Duration::from_secs(2);

/// When a live stream began, and when it last said something.
#[derive(Clone, Copy)]
pub struct Heard {
    pub first: Instant,
    pub last: Instant,
}

#[derive(Default)]
pub struct LiveClock {
    /// The latest time that the source gave, and when that arrived. A cluster's clock need not agree with ours.
    reading: Option<(Time, Instant)>,
    has_times: bool,
    /// When the end of the source's history last moved.
    moved: Option<Instant>,
}

impl LiveClock {
    /// Gives the events that have no time the time of their arrival.
    pub fn stamp(&mut self, batch: &mut Batch, heard: Heard) {
        let is_past_backlog = heard.last - heard.first > BACKLOG;
        for entry in &mut batch.entries {
            match entry.sample.time() {
                // A watch begins by listing objects that were created long ago.
                Some(_) if matches!(batch.shapes[entry.shape].action, Action::Create(_)) => {}
                Some(time) if self.reading.is_none_or(|(latest, _)| time > latest) => {
                    self.reading = Some((time, heard.last));
                }
                None if is_past_backlog => {
                    let (time, at) = self.reading.unwrap_or_else(|| (Time::now(), Instant::now()));
                    let now = Time(time.0 + micros(heard.last.duration_since(at)));
                    entry.sample.at = now.0;
                    batch.facts.include(now);
                    if self.reading.is_none() || batch.facts.source_type == SourceType::Watch {
                        let began = Time(now.0 - micros(heard.last - heard.first));
                        batch.facts.include(began);
                        batch.facts.backlog = Some((began, Time(began.0 + micros(BACKLOG))));
                    }
                }
                _ => {}
            }
        }
        // A record with no time does not bring a history that has times up to now.
        let has_times = batch.facts.extents.iter().any(Option::is_some);
        self.has_times |= has_times;
        if has_times || (!self.has_times && batch.facts.records > 0) {
            self.moved = Some(heard.last);
        }
    }

    /// From the end of the source's history to `now`.
    pub fn silence(&self, now: Instant) -> i64 {
        self.moved.map_or(0, |moved| micros(now.duration_since(moved)))
    }
}

fn micros(length: Duration) -> i64 {
    length.as_micros() as i64
}
