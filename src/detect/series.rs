//! A track made ready to judge: its events from every file of one history, in order, each counted once.

use std::cmp::Reverse;

use super::clock::Clock;
use super::samples::{Sample, Span};
use super::track::{Track, Variant};
use crate::model::{Action, SECOND, Time, same};
use crate::recognize::Shape;

/// A span or an Event's count is spread evenly over this many points, since the times between are unknown.
const SPREAD: u64 = 32;
/// Two servers finish one request within this time, by their own clocks.
const TWIN_GAP: i64 = SECOND / 2;

#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    /// The time, or with no clock the line.
    pub at: i64,
    pub repeats: u64,
    pub variant: u32,
    pub token: u32,
    pub wording: u32,
    /// How long a pass took.
    pub length: i64,
    /// It stands for older events of which only the number is known.
    pub is_retired: bool,
    /// Its time is a guess, between a first and a last that are known.
    pub is_estimate: bool,
}

#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub source: &'a str,
    pub clock: Clock,
    pub track: &'a Track,
}

pub struct Series<'a> {
    pub shape: &'a Shape,
    pub points: Vec<Point>,
    /// Events that have no point, because each was far from all others.
    scattered: u64,
    pub has_clock: bool,
    /// The most frequent first, each with its source.
    pub variants: Vec<(&'a str, &'a Variant)>,
}

impl<'a> Series<'a> {
    /// Files of one log follow each other and may overlap. With `interleave`, they are audit logs that ran side by
    /// side, and one may be given twice.
    pub fn new(parts: &[Part<'a>], interleave: bool, (since, until): (Time, Time)) -> Series<'a> {
        let samples = || parts.iter().flat_map(|part| &part.track.samples.recent);
        let has_clock = samples().filter(|sample| sample.time().is_some()).count() * 3 > samples().count();
        let mut runs: Vec<Run> = parts.iter().map(|part| Run::of(part, has_clock)).collect();
        runs.sort_by_key(|run| (run.start(), Reverse(run.points.last().map(|point| point.at))));
        let (mut points, mut scattered): (Vec<Point>, u64) = (Vec::new(), 0);
        for mut run in runs {
            let covered = points.last().filter(|_| !interleave).map_or(i64::MIN, |point| point.at);
            scattered += run.scattered_after(covered);
            run.points.retain(|point| point.at > covered);
            if points.is_empty() { points = run.points } else { points.append(&mut run.points) }
        }
        if interleave && parts.len() > 1 {
            points.sort_by_key(|point| (point.at, point.variant));
            points.dedup_by_key(|point| (point.at, point.variant));
        }
        if interleave {
            drop_repeated_requests(&mut points);
        }
        points.retain(|point| !has_clock || (since.0..=until.0).contains(&point.at));
        let mut variants: Vec<(&str, &Variant)> =
            parts.iter().flat_map(|part| part.track.variants.iter().map(|variant| (part.source, variant))).collect();
        variants.sort_by_key(|(_, variant)| Reverse((variant.last_line.is_some(), variant.count, variant.last_line)));
        Series { shape: parts[0].track.shape(), points, scattered, has_clock, variants }
    }

    pub fn is(&self, action: Action, aspect: &str) -> bool {
        self.shape.action == action && same(self.shape.aspect(), aspect)
    }

    pub fn count(&self) -> u64 {
        count(&self.points) + self.scattered
    }

    /// The points that are known one by one.
    pub fn recent(&self) -> impl DoubleEndedIterator<Item = &Point> + Clone {
        self.points.iter().filter(|point| !point.is_retired)
    }

    pub fn variant(&self, point: &Point) -> Option<&'a Variant> {
        self.variants.iter().map(|(_, variant)| *variant).find(|variant| variant.id() == point.variant)
    }

    /// The recent points that `keep` accepts, in order. If that is most of them, the retired ones are taken to
    /// have been alike.
    pub fn select(&self, mut keep: impl FnMut(&Point) -> bool) -> Vec<Point> {
        let mut kept: Vec<Point> = self.recent().filter(|point| keep(point)).copied().collect();
        let (chosen, all) = (count(&kept), self.recent().map(|point| point.repeats).sum::<u64>());
        if chosen * 3 > all {
            let (mut seen, mut given) = (0, 0);
            let share = if chosen * 10 > all * 9 { 1.0 } else { chosen as f64 / all as f64 };
            kept.extend(self.points.iter().filter(|point| point.is_retired).filter_map(|point| {
                seen += point.repeats;
                let repeats = (seen as f64 * share) as u64 - given;
                given += repeats;
                (repeats > 0).then_some(Point { repeats, ..*point })
            }));
            kept.sort_by_key(|point| point.at);
        }
        kept
    }

    /// The points whose variant is seen more than once: a loop comes back to where it was, and progress does not.
    pub fn recurring(&self) -> Vec<Point> {
        let mut counts = foldhash::HashMap::<u32, u64>::default();
        self.recent().for_each(|point| *counts.entry(point.variant).or_default() += point.repeats);
        self.select(|point| counts[&point.variant] > 1)
    }
}

/// A request to an aggregated API is in two servers' logs under one id.
fn drop_repeated_requests(points: &mut Vec<Point>) {
    let recent = |points: &[Point]| points.iter().filter(|point| !point.is_retired).count() as u64;
    let (mut seen, before) = (foldhash::HashMap::default(), recent(points));
    // A scrubbed log may have one id for all, so the time must agree too.
    points.retain(|point| {
        point.wording == 0 || seen.insert(point.wording, point.at).is_none_or(|at| point.at - at > TWIN_GAP)
    });
    // Of the older requests only the number is known, so they are taken to be doubled as often.
    let (after, mut owed) = (recent(points), 0);
    for point in points.iter_mut().filter(|point| point.is_retired && before > 0) {
        owed += point.repeats * after;
        (point.repeats, owed) = (owed / before, owed % before);
    }
}

pub fn count(points: &[Point]) -> u64 {
    points.iter().map(|point| point.repeats).sum()
}

/// The events of one part.
struct Run {
    points: Vec<Point>,
    scattered: Option<Stretch>,
}

/// A [`Span`] on the axis of the points.
#[derive(Clone, Copy)]
struct Stretch {
    first: i64,
    last: i64,
    repeats: u64,
}

impl Run {
    fn of(part: &Part<'_>, has_clock: bool) -> Run {
        let samples = &part.track.samples;
        let at = |sample: &Sample| {
            if has_clock { sample.time().map(|time| part.clock.resolve(time).0) } else { Some(i64::from(sample.line)) }
        };
        let ends = |span: &Span| {
            let [a, b] = match has_clock {
                true => span.has_clock().then(|| span.times.map(|time| part.clock.resolve(time).0))?,
                false => span.lines.map(i64::from),
            };
            Some(Stretch { first: a.min(b), last: a.max(b), repeats: span.repeats })
        };
        let mut points = Vec::with_capacity(samples.recent.len());
        for Stretch { first, last, repeats } in samples.spans.iter().filter_map(ends) {
            spread(Point { at: last, repeats, is_retired: true, ..Point::default() }, last - first, &mut points);
        }
        // A revision that moves no timestamp came in the same second as the one before it.
        let mut latest = samples.recent.iter().find_map(at);
        for sample in &samples.recent {
            latest = at(sample).or(latest);
            let Some(at) = latest else { continue };
            let Sample { variant, token, wording, .. } = *sample;
            let (repeats, length) = (u64::from(sample.repeats), sample.length());
            let point = Point { at, repeats, variant, token, wording, length, ..Point::default() };
            spread(point, if has_clock && repeats > 1 { length } else { 0 }, &mut points);
        }
        points.sort_by_key(|point| point.at);
        Run { points, scattered: samples.scattered.as_ref().and_then(ends) }
    }

    fn start(&self) -> Option<i64> {
        self.points.first().map(|point| point.at).into_iter().chain(self.scattered.map(|stretch| stretch.first)).min()
    }

    /// Where two files overlap, scattered events are taken to be spread evenly.
    fn scattered_after(&self, covered: i64) -> u64 {
        self.scattered.map_or(0, |Stretch { first, last, repeats }| {
            let share = (last - first.max(covered + 1) + 1).max(0) as u128;
            (u128::from(repeats) * share / (last - first + 1) as u128) as u64
        })
    }
}

/// Adds points for repeats that took `length` and ended at `last`.
fn spread(last: Point, length: i64, points: &mut Vec<Point>) {
    let parts = if length == 0 { 1 } else { last.repeats.clamp(1, SPREAD) };
    if parts == 1 {
        return points.push(last);
    }
    points.extend((0..parts).map(|part| Point {
        at: last.at - length + (i128::from(length) * i128::from(part) / i128::from(parts - 1)) as i64,
        repeats: last.repeats * (part + 1) / parts - last.repeats * part / parts,
        length: 0,
        is_estimate: true,
        ..last
    }));
}
