//! The time axis that all loops share, and each loop's bars on it.

use std::collections::HashMap;
use std::fmt::Write;

use crate::model::{DAY, Finding, MINUTE, SECOND, Source, Time};
use crate::report::overview;
use crate::report::words::Calendar;

/// The size of a chart in SVG units. Each unit of width is one bar.
pub const BARS: usize = 160;
pub const HEIGHT: usize = 24;
/// A single repeat beside a flood must still be visible.
const LOWEST_BAR: usize = 5;

const MOST_TICKS: i64 = 6;
const HOUR: i64 = 60 * MINUTE;

pub struct Axis<'a> {
    start: Time,
    end: Time,
    /// When each point of view was being recorded.
    watched: HashMap<&'a str, (Time, Time)>,
}

pub struct Tick {
    pub percent: String,
    pub label: String,
}

/// SVG paths.
#[derive(Default)]
pub struct Chart {
    pub bars: String,
    pub watched: String,
}

impl<'a> Axis<'a> {
    /// Spans the loops and some of the input around them. `None` when no loop has a clock.
    pub fn around(findings: &[Finding], sources: &'a [Source]) -> Option<Axis<'a>> {
        let activities = || findings.iter().flat_map(|finding| &finding.timeline);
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
        Some(Axis { start, end, watched })
    }

    pub fn caption(&self, calendar: Calendar) -> String {
        calendar.span(self.start, self.end)
    }

    pub fn ticks(&self, calendar: Calendar) -> Vec<Tick> {
        let length = self.end.0 - self.start.0;
        let within_an_hour = [SECOND, MINUTE].into_iter().flat_map(|unit| [1, 2, 5, 10, 15, 30].map(|n| n * unit));
        let mut steps = within_an_hour.chain([1, 2, 3, 6, 12].map(|hours| hours * HOUR));
        let step = steps.find(|step| length / step < MOST_TICKS).unwrap_or((length / MOST_TICKS / DAY + 1) * DAY);
        let times = (self.start.0.div_euclid(step) + 1..=self.end.0.div_euclid(step)).map(|index| Time(index * step));
        let tick = |time: Time| {
            let (date, clock) = Calendar { year_assumed: calendar.year_assumed || step < DAY }.date_and_clock(time);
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

    pub fn chart(&self, finding: &Finding) -> Option<Chart> {
        let mut repeats = [0.0; BARS];
        for activity in &finding.timeline {
            let (from, to) = (self.bar(activity.from), self.bar(activity.to.max(activity.from)));
            let share = activity.count as f64 / (to - from + 1) as f64;
            repeats[from..=to].iter_mut().for_each(|count| *count += share);
        }
        let peak = repeats.into_iter().reduce(f64::max).filter(|peak| *peak > 0.0)?;
        let mut chart = Chart::default();
        for (at, count) in repeats.into_iter().enumerate().filter(|(_, count)| *count > 0.0) {
            let height = (HEIGHT as f64 * count / peak).round() as usize;
            push_rectangle(&mut chart.bars, at, 1, height.max(LOWEST_BAR));
        }

        let spans = finding.witnesses.iter().filter_map(|witness| self.watched.get(witness.as_str()).copied());
        if let Some((first, last)) = spans.reduce(union) {
            let (from, to) = (self.bar(first), self.bar(last.max(first)));
            push_rectangle(&mut chart.watched, from, to - from + 1, HEIGHT);
        }
        Some(chart)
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

fn push_rectangle(path: &mut String, left: usize, width: usize, height: usize) {
    let _ = write!(path, "M{left} {HEIGHT}v-{height}h{width}v{height}z");
}
