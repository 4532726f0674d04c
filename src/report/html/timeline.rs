//! The time axis that all loops share, and each loop's bars on it.

use std::collections::HashMap;

use crate::gate::group::Bug;
use crate::model::{DAY, HOUR, MINUTE, SECOND, Source, Time, Window};
use crate::report::overview;
use crate::report::words::{self, Calendar};

/// Each bar is one percent wide.
const BARS: usize = 100;
/// A single repeat beside a flood must still be visible. In percent.
const LOWEST_BAR: usize = 20;
/// Every row draws every band.
const MOST_BANDS: usize = 30;

const MOST_TICKS: i64 = 6;

pub struct Axis<'a> {
    start: Time,
    end: Time,
    calendar: Calendar,
    /// When each point of view was being recorded.
    watched: HashMap<&'a str, (Time, Time)>,
}

pub struct Tick {
    pub percent: String,
    pub label: String,
}

/// A stretch of the axis, in percent.
pub struct Stretch {
    pub left: usize,
    pub width: usize,
}

/// An install, upgrade or outage.
pub struct Band {
    pub kind: &'static str,
    pub place: Stretch,
    pub title: String,
}

pub struct Bar {
    pub left: usize,
    pub height: usize,
    pub title: String,
}

pub struct Chart {
    pub bars: Vec<Bar>,
    pub watched: Option<Stretch>,
}

impl<'a> Axis<'a> {
    /// Spans the loops and some of the input around them. `None` when no loop has a clock.
    pub fn around(bugs: &[Bug], sources: &'a [Source], calendar: Calendar) -> Option<Axis<'a>> {
        let activities = || bugs.iter().flat_map(Bug::findings).flat_map(|finding| &finding.timeline);
        let (first, last) = (activities().map(|span| span.from).min()?, activities().map(|span| span.to).max()?);
        let (input_first, input_last) = overview::extent(sources).unwrap_or((first, last));
        let length = (last.0 - first.0).max(SECOND);
        let (least, most) = (length / 50, length / 4);
        let start = Time(first.0 - (first.0 - input_first.0).clamp(least, most));
        let end = Time(last.0 + (input_last.0 - last.0).clamp(least, most));

        let mut watched = HashMap::new();
        for source in sources {
            let Some(span) = source.first_seen.zip(source.last_seen) else { continue };
            for witness in &source.witnesses {
                watched.entry(witness.as_str()).and_modify(|known| *known = union(*known, span)).or_insert(span);
            }
        }
        Some(Axis { start, end, calendar, watched })
    }

    pub fn caption(&self) -> String {
        self.calendar.span(self.start, self.end)
    }

    pub fn ticks(&self) -> Vec<Tick> {
        let length = self.end.0 - self.start.0;
        let within_an_hour = [SECOND, MINUTE].into_iter().flat_map(|unit| [1, 2, 5, 10, 15, 30].map(|n| n * unit));
        let mut steps = within_an_hour.chain([1, 2, 3, 6, 12].map(|hours| hours * HOUR));
        let step = steps.find(|step| length / step < MOST_TICKS).unwrap_or((length / MOST_TICKS / DAY + 1) * DAY);
        let times = (self.start.0.div_euclid(step) + 1..=self.end.0.div_euclid(step)).map(|index| Time(index * step));
        let tick = |time: Time| {
            let (date, clock) =
                Calendar { year_assumed: self.calendar.year_assumed || step < DAY }.date_and_clock(time);
            let label = match clock.strip_suffix(":00").filter(|_| step >= MINUTE) {
                Some("00:00") => date,
                Some(minutes) => minutes.to_owned(),
                None => clock,
            };
            Tick { percent: format!("{:.2}", 100.0 * self.fraction(time)), label }
        };
        // A label at the very edge would be cut in half.
        times.filter(|time| (0.04..0.96).contains(&self.fraction(*time))).map(tick).collect()
    }

    /// The windows that reach into the axis. Where there are too many, the longest.
    pub fn bands(&self, windows: &[Window]) -> Vec<Band> {
        let end_of = |window: &Window| window.to.unwrap_or(self.end);
        let visible = windows.iter().filter(|window| window.from <= self.end && end_of(window) >= self.start);
        let mut bands = Vec::from_iter(visible.map(|window| Band {
            kind: words::window_noun(window.what),
            place: self.stretch((window.from, end_of(window))),
            title: overview::window(window, self.calendar),
        }));
        bands.sort_by_key(|band| std::cmp::Reverse(band.place.width));
        bands.truncate(MOST_BANDS);
        bands
    }

    /// The repeats on all of the bug's objects.
    pub fn chart(&self, bug: &Bug) -> Option<Chart> {
        let mut repeats = [0.0; BARS];
        for activity in bug.findings().flat_map(|finding| &finding.timeline) {
            let (from, to) = (self.bar(activity.from), self.bar(activity.to.max(activity.from)));
            let share = activity.count as f64 / (to - from + 1) as f64;
            repeats[from..=to].iter_mut().for_each(|count| *count += share);
        }
        let peak = repeats.into_iter().reduce(f64::max).filter(|peak| *peak > 0.0)?;
        let start_of = |bar: usize| Time(self.start.0 + (self.end.0 - self.start.0) / BARS as i64 * bar as i64);
        let bar = |(at, count): (usize, f64)| {
            // Older repeats are known only by the stretch in which they fell.
            let about = if count.fract() == 0.0 { "" } else { "about " };
            let repeats = words::counted(count.round().max(1.0) as usize, "repeat");
            Bar {
                left: at,
                height: ((100.0 * count / peak).round() as usize).max(LOWEST_BAR),
                title: format!("{}: {about}{repeats}", self.calendar.span(start_of(at), start_of(at + 1))),
            }
        };
        let spans = bug.first.witnesses.iter().filter_map(|witness| self.watched.get(witness.as_str()).copied());
        Some(Chart {
            bars: repeats.into_iter().enumerate().filter(|(_, count)| *count > 0.0).map(bar).collect(),
            watched: spans.reduce(union).map(|span| self.stretch(span)),
        })
    }

    fn stretch(&self, (first, last): (Time, Time)) -> Stretch {
        let left = self.bar(first);
        Stretch { left, width: self.bar(last.max(first)) - left + 1 }
    }

    fn fraction(&self, time: Time) -> f64 {
        time.seconds_since(self.start) / self.end.seconds_since(self.start)
    }

    fn bar(&self, time: Time) -> usize {
        ((self.fraction(time) * BARS as f64) as usize).min(BARS - 1)
    }
}

fn union(a: (Time, Time), b: (Time, Time)) -> (Time, Time) {
    (a.0.min(b.0), a.1.max(b.1))
}
