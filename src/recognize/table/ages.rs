//! A clock for Events in a table, from their counts and ages.

use crate::model::{Lag, Place, SECOND, Time};
use crate::parse::Text;
use crate::parse::table::age;
use crate::recognize::Facts;
use crate::recognize::recent::Recent;

/// How often an Event has come, for how long, and how long ago it last did. Both are in microseconds.
#[derive(Clone, Copy)]
pub struct Tally {
    count: u32,
    length: i64,
    ago: i64,
}

impl Tally {
    /// `5s (x12 over 3m)`, or that age with the count and first age that `-o wide` has columns for.
    pub fn read(last_seen: &str, columns: Option<(&str, &str)>) -> Option<Tally> {
        let (ago, inline) = last_seen
            .cut(" (x")
            .map_or((last_seen, None), |(ago, rest)| (ago, rest.trim_end_matches(')').cut(" over ")));
        let (count, first) = inline.or(columns)?;
        let [first, ago] = [first, ago]
            .map(|cell| age(cell).map(|seconds| i64::from(u32::try_from(seconds).unwrap_or(u32::MAX)) * SECOND));
        Some(Tally { count: count.parse().ok().filter(|count| *count > 1)?, length: (first? - ago?).max(0), ago: ago? })
    }

    /// Times count back from when the table was printed.
    pub fn place<'a>(self, at: Place<'a>, facts: &mut Facts) -> Place<'a> {
        let [since, time, now] = [-self.ago - self.length, -self.ago, 0].map(Time::since_start);
        [since, now].into_iter().for_each(|time| facts.include(time));
        Place { time: Some(time), since: Some(since), repeats: self.count, lag: Lag::Throttled, ..at }
    }
}

/// A watch prints an Event again with each new count.
pub struct Tallies(Recent<(u32, Time)>);

impl Default for Tallies {
    fn default() -> Tallies {
        Tallies(Recent::new(50_000))
    }
}

impl Tallies {
    /// The repeats of the Event with this key that are news.
    pub fn place<'a>(&mut self, key: u64, tally: Tally, at: Place<'a>, facts: &mut Facts) -> Place<'a> {
        let known = self.0.get(key).copied().filter(|(count, _)| *count < tally.count);
        let (place, first) = match known {
            Some((count, first)) => {
                let time = Time(first.0 + tally.length);
                facts.include(time);
                let since = Time(first.0 + tally.length / i64::from(tally.count) * i64::from(count));
                (
                    Place {
                        time: Some(time),
                        since: Some(since),
                        repeats: tally.count - count,
                        lag: Lag::Throttled,
                        ..at
                    },
                    first,
                )
            }
            None => (tally.place(at, facts), Time::since_start(-tally.ago - tally.length)),
        };
        self.0.replace(key, (tally.count, first));
        place
    }
}
