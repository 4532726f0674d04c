//! Decides whether repeats amount to a loop, how bad it is, and whether it is still going.

use std::num::NonZeroU32;

use super::history::History;
use super::series::{Point, count};
use super::windows::Windows;
use crate::config::thresholds::Thresholds;
use crate::model::{Action, Activity, MINUTE, SECOND, Severity, SourceType, Time};

/// A loop that repeats this often or more is fast.
const FAST: i64 = 15 * SECOND;
/// A healthy install outpaces real loops for about half of this.
const SUSTAINED: i64 = MINUTE;
const SUSTAINED_IN_ROLLOUT: i64 = 10 * MINUTE;
const LONG_RUN: i64 = 30 * MINUTE;
/// The pace is judged over this many repeats at a time.
const STRIDE: u64 = 10;
/// After this many Events about an object, client-go sends one in this long, however fast the loop is.
const EVENT_BURST: u64 = 25;
const EVENT_REFILL: i64 = 5 * MINUTE + 30 * SECOND;
const TIMELINE_STRETCHES: usize = 120;

/// How much repetition it takes to rule out the innocent explanation.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    pub repeats: u64,
    /// The longest mean time between them.
    pub gap: i64,
    /// The shortest time that they must go on for.
    pub span: i64,
    /// Repeats that a burst needs to be reported once it is over.
    pub finished: u64,
    /// Repeats that suffice with no clock, if any number does.
    pub unclocked: Option<u64>,
}

/// The least that a storm begins with.
#[derive(Clone, Copy, Debug)]
pub struct Burst {
    pub repeats: usize,
    pub within: i64,
}

#[derive(Clone, Copy)]
pub struct Bursts {
    passes: Burst,
    untied: Burst,
}

impl Bursts {
    pub fn new(thresholds: &Thresholds) -> Bursts {
        let repeats = stride(thresholds.storm_repeats.get().into()) as usize;
        let at_pace = |per_minute: NonZeroU32| Burst { repeats, within: STRIDE as i64 * (gap_at(per_minute) + 1) };
        Bursts { passes: at_pace(thresholds.passes_per_minute), untied: at_pace(thresholds.writes_per_minute) }
    }

    /// `None` for an action that can be a loop at any pace.
    pub fn of(&self, action: Action) -> Option<Burst> {
        match action {
            Action::Pass | Action::PassEnd | Action::Mention => Some(self.passes),
            Action::Untied => Some(self.untied),
            _ => None,
        }
    }
}

pub struct Judge<'a> {
    pub history: &'a History<'a>,
    pub windows: Windows,
    pub thresholds: Thresholds,
}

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
            period: mean_gap(clocked).map(seconds),
            timeline: timeline(clocked),
        }
    }

    pub fn capped(self, cap: Severity) -> Ruling {
        Ruling { severity: self.severity.min(cap), ..self }
    }
}

impl Judge<'_> {
    pub fn storm_repeats(&self) -> u64 {
        self.thresholds.storm_repeats.get().into()
    }

    /// For evidence that is a loop at any pace. `factor` scales the repeats for weaker proof.
    pub fn proven(&self, factor: u64) -> Demand {
        let repeats = u64::from(self.thresholds.proven_repeats.get()) * factor;
        Demand {
            repeats,
            gap: 20 * MINUTE,
            span: 5 * SECOND,
            finished: self.storm_repeats().max(repeats),
            unclocked: Some(repeats),
        }
    }

    /// For evidence that is a loop only by its rate.
    pub fn storm(&self, per_minute: NonZeroU32) -> Demand {
        let repeats = self.storm_repeats();
        Demand { repeats, gap: gap_at(per_minute), span: self.sustained(), finished: repeats * 8, unclocked: None }
    }

    /// An excerpt that is one storm from end to end needs less time than a burst at the end of a long log.
    pub fn sustained(&self) -> i64 {
        let observed = self.history.extent.map_or(0, |(start, end)| end.0 - start.0);
        (observed * 6 / 10).clamp(4 * SECOND, SUSTAINED)
    }

    pub fn rule(&self, points: &[Point], has_clock: bool, demand: Demand) -> Option<Ruling> {
        if !has_clock {
            return self.rule_by_order(points, demand);
        }
        if count(points) < demand.repeats {
            return None;
        }
        let mut runs = hot_runs(points, stride(demand.repeats), demand.gap);
        runs.retain(|run| count(run) >= demand.repeats);
        let all: Vec<Point> = runs.concat();
        let describe = |main: &[Point], severity: Severity, ongoing: Option<bool>| Ruling {
            period: mean_gap(main).map(seconds),
            ..Ruling::of(&all, true, severity, ongoing)
        };
        let latest = *runs.last()?;
        let reaches_end = self.reaches_end(latest);
        let ongoing = if reaches_end && self.history.is_stale { None } else { Some(reaches_end) };
        if reaches_end && self.outlives_excuses(latest, demand) {
            let is_fast = mean_gap(latest).is_some_and(|gap| gap <= FAST) && ongoing.is_some();
            return Some(describe(latest, if is_fast { Severity::High } else { Severity::Medium }, ongoing));
        }
        let main = runs.iter().copied().max_by_key(|run| count(run)).filter(|run| count(run) >= demand.finished)?;
        let unexcused = self.unexcused(main);
        let was_long = count(&unexcused) >= demand.finished * 2
            && span(&unexcused) >= LONG_RUN
            && self.windows.open_since.is_none();
        Some(describe(main, if was_long { Severity::Medium } else { Severity::Low }, ongoing))
    }

    /// With no clock, a watch still shows what was going on at its end. A tally does not.
    fn rule_by_order(&self, points: &[Point], demand: Demand) -> Option<Ruling> {
        let total = Some(count(points)).filter(|total| demand.unclocked.is_some_and(|needed| *total >= needed))?;
        let lines = self.history.lines as i64;
        let is_recent = lines - points.last()?.at <= (3 * usual_pause(points)).max(lines / 5) || points.len() == 1;
        let ongoing =
            (self.history.source_type != SourceType::Log).then_some(is_recent && !self.history.has_gone_quiet);
        let severity = if ongoing == Some(false) { Severity::Low } else { Severity::Medium };
        (severity > Severity::Low || total >= demand.finished).then(|| Ruling::of(points, false, severity, ongoing))
    }

    pub fn reaches_end(&self, run: &[Point]) -> bool {
        let may_be_throttled = self.history.source_type == SourceType::Events && count(run) >= EVENT_BURST;
        self.is_near_end(
            run[run.len() - 1].at,
            (usual_pause(run) * 5 / 2).max(if may_be_throttled { EVENT_REFILL } else { 0 }),
        )
    }

    pub fn is_near_end(&self, at: i64, pause: i64) -> bool {
        self.history
            .extent
            .is_none_or(|(start, end)| end.0 - at <= pause.max(((end.0 - start.0) / 5).clamp(5 * SECOND, 45 * SECOND)))
    }

    fn outlives_excuses(&self, run: &[Point], demand: Demand) -> bool {
        // One late repeat after a burst is no sign that the burst goes on.
        let is_straggler = |pair: &[Point]| pair[1].at - pair[0].at > (usual_pause(run) * 6).max(2 * MINUTE);
        let tail = run.windows(2).rposition(is_straggler).map_or(run, |before| &run[before + 1..]);
        let is_storm = demand.gap <= FAST;
        let needed = if is_storm { demand.repeats } else { demand.repeats.min(3) };
        let in_rollout = self.windows.open_since.is_some_and(|start| start <= run[0].at);
        let least_span = if in_rollout { SUSTAINED_IN_ROLLOUT } else { demand.span };
        let unexcused = self.unexcused(tail);
        count(&unexcused) >= needed && span(if is_storm { &unexcused } else { run }) >= least_span
    }

    fn unexcused(&self, run: &[Point]) -> Vec<Point> {
        run.iter().filter(|point| !self.windows.contains(point.at)).copied().collect()
    }
}

fn gap_at(per_minute: NonZeroU32) -> i64 {
    MINUTE / i64::from(per_minute.get())
}

fn stride(repeats: u64) -> u64 {
    repeats.clamp(2, STRIDE)
}

/// A slow pass took `length`, and the next began as soon as it ended, `gap` after it had begun.
pub fn is_back_to_back(gap: i64, length: i64) -> bool {
    let idle = gap - length;
    length >= SECOND && idle <= (length / 8).clamp(SECOND, 3 * SECOND) && idle * 2 <= length
}

/// The stretches in which every `stride` repeats come at a mean gap of `gap` or less.
pub fn hot_runs(points: &[Point], stride: u64, gap: i64) -> Vec<&[Point]> {
    let mut runs: Vec<(usize, usize)> = Vec::new();
    let (mut start, mut repeats) = (0, 0);
    for (end, point) in points.iter().enumerate() {
        let was_full = repeats >= stride;
        repeats += point.repeats;
        while was_full && start + 1 < end && repeats - points[start].repeats >= stride {
            repeats -= points[start].repeats;
            start += 1;
        }
        if repeats < stride || mean_gap(&points[start..=end]).is_some_and(|mean| mean > gap) {
            continue;
        }
        match runs.last_mut() {
            Some((_, last)) if *last >= start => *last = end,
            _ => runs.push((start, end)),
        }
    }
    runs.into_iter().map(|(start, end)| &points[start..=end]).collect()
}

pub fn span(points: &[Point]) -> i64 {
    points.first().zip(points.last()).map_or(0, |(first, last)| last.at - first.at)
}

pub fn mean_gap(points: &[Point]) -> Option<i64> {
    let later = count(points.get(1..)?);
    (later > 0).then(|| span(points) / later as i64)
}

/// The latest gaps between repeats, oldest first.
pub fn latest_gaps(points: &[Point]) -> Vec<i64> {
    let latest = &points[points.len().saturating_sub(STRIDE as usize + 3)..];
    latest.windows(2).map(|pair| pair[1].at - pair[0].at).collect()
}

/// A long pause that keeps coming back: it ignores one or two odd ones, and the short gaps inside a burst.
fn usual_pause(points: &[Point]) -> i64 {
    let mut gaps = latest_gaps(points);
    gaps.sort_unstable_by(|a, b| b.cmp(a));
    gaps.get((gaps.len() / 3).min(2)).copied().unwrap_or(0)
}

fn seconds(micros: i64) -> f64 {
    (micros as f64 / 1000.0).round() / 1000.0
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
