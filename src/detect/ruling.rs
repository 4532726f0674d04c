//! What a rule says of a loop: how bad it is, how often and when it repeated, and whether it is still going.

use super::pace::{mean_gap, span};
use super::series::{Point, count};
use crate::model::{Activity, SECOND, Severity, Time};

const TIMELINE_STRETCHES: usize = 120;

#[derive(Clone, Debug)]
pub struct Ruling {
    pub severity: Severity,
    pub ongoing: Option<bool>,
    pub count: u64,
    pub extent: Option<(Time, Time)>,
    pub period: Option<f64>,
    pub timeline: Vec<Activity>,
}

impl Ruling {
    /// Describes `points`, with a severity and an ending that the caller knows.
    pub fn of(points: &[Point], has_clock: bool, severity: Severity, ongoing: Option<bool>) -> Ruling {
        let clocked = if has_clock { points } else { &[] };
        Ruling {
            severity,
            ongoing,
            count: count(points),
            extent: clocked.first().zip(clocked.last()).map(|(first, last)| (Time(first.at), Time(last.at))),
            period: period(clocked),
            timeline: timeline(clocked),
        }
    }

    pub fn capped(self, cap: Severity) -> Ruling {
        Ruling { severity: self.severity.min(cap), ..self }
    }
}

/// The mean gap, in seconds.
pub fn period(points: &[Point]) -> Option<f64> {
    mean_gap(points).map(|micros| (micros as f64 / 1000.0).round() / 1000.0)
}

fn timeline(points: &[Point]) -> Vec<Activity> {
    let width = span(points) / TIMELINE_STRETCHES as i64;
    let mut stretches: Vec<Activity> = Vec::new();
    let mut before: Option<&Point> = None;
    for point in points {
        let (from, to) =
            (Time(before.filter(|_| point.repeats > 1).map_or(point.at, |before| before.at)), Time(point.at));
        match stretches.last_mut() {
            Some(open) if to.0 - open.from.0 <= width.max(SECOND) => {
                (open.to, open.count) = (to, open.count + point.repeats)
            }
            _ => stretches.push(Activity { from, to, count: point.repeats }),
        }
        before = Some(point);
    }
    stretches
}
