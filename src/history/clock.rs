//! Gives a source's times the year and zone that klog and journald leave out.

use crate::model::{Basis, DAY, MINUTE, Time};
use crate::recognize::Facts;

/// Stand-ins for when nothing in the input has a year. They are older than Kubernetes, and never today's date.
const COMMON_YEAR: i32 = 2001;
const LEAP_YEAR: i32 = 2000;
/// How far a local clock can be ahead of UTC.
const ZONES: std::ops::RangeInclusive<i64> = MINUTE..=14 * 60 * MINUTE;

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// No time without a year is later than this.
    limit: Time,
    utc_offset: i64,
    /// What to add to a time that counts from the start of the program.
    start: i64,
    /// When a live source sent the events that have no time.
    pub backlog: Option<Time>,
    pub is_year_assumed: bool,
    pub extent: Option<(Time, Time)>,
}

impl Clock {
    /// `newest` is the latest time anywhere in the input.
    pub fn of(facts: &Facts, newest: Option<Time>) -> Clock {
        let ([yearless, _, since_start], dated) = (facts.extents, facts.dated());
        let anchor = dated.map(|(_, last)| last).or(newest).unwrap_or_default();
        // The log begins before the anchor, but may go on long after it.
        let limit = yearless.map(|(first, last)| last.in_year_up_to(Time(first.in_year_up_to(anchor).0 + 362 * DAY)));
        let is_stand_in = Time::from_civil(Some(COMMON_YEAR + 1), 1, 1, 0).is_some_and(|end| anchor < end);
        let mut clock = Clock {
            limit: limit.unwrap_or(anchor),
            utc_offset: facts.utc_offset,
            start: 0,
            backlog: facts.backlog.map(|(began, _)| began),
            is_year_assumed: (yearless.is_some() && is_stand_in) || (since_start.is_some() && dated.is_none()),
            extent: None,
        };
        // Nothing says when the program started, so all its loggers are taken to end together.
        let end = clock.extent_of(&[yearless, dated]).map_or(anchor, |(_, last)| last);
        clock.start = since_start.map_or(0, |(_, last)| end.0 - last.0);
        clock.extent = clock.extent_of(&[yearless, dated, since_start]);
        // klog's lines cannot be later than a line that follows them. They are in another zone.
        if let Some(((_, end), (_, last))) = clock.extent.as_mut().zip(dated).filter(|_| facts.ends_dated)
            && ZONES.contains(&(end.0 - last.0))
        {
            *end = last;
        }
        clock
    }

    pub fn resolve(&self, time: Time) -> Time {
        match time.basis() {
            Basis::Dated => time,
            Basis::Yearless => Time(time.in_year_up_to(self.limit).0 - self.utc_offset),
            Basis::SinceStart => Time(time.0 + self.start),
        }
    }

    fn extent_of(&self, extents: &[Option<(Time, Time)>]) -> Option<(Time, Time)> {
        let times = extents.iter().flatten().flat_map(|(first, last)| [*first, *last]).map(|time| self.resolve(time));
        times.clone().min().zip(times.max())
    }
}

/// The latest time in an input that gives no year. Its sources may end on both sides of New Year.
pub fn assume_newest<'a>(sources: impl Iterator<Item = &'a Facts> + Clone) -> Option<Time> {
    let year = if sources.clone().any(|facts| facts.has_leap_day) { LEAP_YEAR } else { COMMON_YEAR };
    let mut ends: Vec<Time> =
        sources.filter_map(|facts| facts.extents[Basis::Yearless as usize]?.1.in_year(year)).collect();
    ends.sort_unstable();
    let before_long_gap = ends.array_windows::<2>().find(|[end, next]| next.0 - end.0 > 183 * DAY).map(|[end, _]| end);
    before_long_gap.or(ends.last()).copied().or(Time::from_civil(Some(year), 1, 2, 0))
}
