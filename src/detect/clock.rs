//! Gives a source's times the year and zone that klog and journald leave out.

use crate::model::Time;
use crate::recognize::Facts;

/// Stand-ins for when nothing in the input has a year. They must not come from today's date.
const COMMON_YEAR: i32 = 2001;
const LEAP_YEAR: i32 = 2000;

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// No time without a year is later than this.
    limit: Time,
    utc_offset: i64,
    pub is_year_assumed: bool,
    pub extent: Option<(Time, Time)>,
}

impl Clock {
    /// `newest` is the latest time with a year anywhere in the input.
    pub fn of(facts: &Facts, newest: Option<Time>) -> Clock {
        let [yearless, dated] = facts.extents;
        let known = dated.map(|(_, last)| last).or(newest);
        let assumed = yearless.and_then(|(first, last)| {
            first.in_year(COMMON_YEAR).and(last.in_year(COMMON_YEAR)).or(last.in_year(LEAP_YEAR))
        });
        let limit = known.or(assumed).unwrap_or_default();
        let mut clock = Clock {
            limit,
            utc_offset: facts.utc_offset,
            is_year_assumed: known.is_none() && yearless.is_some(),
            extent: None,
        };
        let times = [yearless, dated]
            .into_iter()
            .flatten()
            .flat_map(|(first, last)| [first, last])
            .map(|time| clock.resolve(time));
        clock.extent = times.clone().min().zip(times.max());
        clock
    }

    pub fn resolve(&self, time: Time) -> Time {
        if time.has_year() { time } else { Time(time.in_year_up_to(self.limit).0 - self.utc_offset) }
    }
}
