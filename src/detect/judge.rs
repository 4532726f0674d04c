//! Decides whether repeats amount to a loop, how bad it is, and whether it is still going.

use std::num::NonZeroU32;

use super::history::History;
use super::objects::Objects;
use super::pace::{gap_at, hot_runs, mean_gap, span, stride, usual_pause};
use super::ruling::{Ruling, period};
use super::series::{Point, count};
use super::windows::Windows;
use crate::config::thresholds::Thresholds;
use crate::model::{MINUTE, SECOND, Severity, SourceType};

/// A loop that repeats this often or more is fast.
const FAST: i64 = 15 * SECOND;
/// A healthy install outpaces real loops for about half of this.
const SUSTAINED: i64 = MINUTE;
const SUSTAINED_IN_ROLLOUT: i64 = 10 * MINUTE;
const LONG_RUN: i64 = 30 * MINUTE;
/// After this many Events about an object, client-go sends one in this long, however fast the loop is.
const EVENT_BURST: u64 = 25;
const EVENT_REFILL: i64 = 5 * MINUTE + 30 * SECOND;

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

pub struct Judge<'a> {
    pub history: &'a History<'a>,
    pub objects: Objects<'a>,
    pub windows: Windows,
    pub thresholds: Thresholds,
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
            period: period(main),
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
        let longest_pause = (usual_pause(run) * 6).max(2 * MINUTE);
        let is_straggler = |pair: &[Point]| pair[1].at - pair[0].at > longest_pause;
        let tail = run.windows(2).rposition(is_straggler).map_or(run, |before| &run[before + 1..]);
        let is_storm = demand.gap <= FAST;
        let needed = if is_storm { demand.repeats } else { demand.repeats.min(3) };
        let in_rollout = self.windows.open_since.is_some_and(|start| start <= run[0].at);
        let least_span = if in_rollout { SUSTAINED_IN_ROLLOUT } else { demand.span };
        let unexcused = self.unexcused(tail);
        count(&unexcused) >= needed && span(if is_storm { &unexcused } else { run }) >= least_span
    }

    fn unexcused(&self, run: &[Point]) -> Vec<Point> {
        let mut points = run.to_vec();
        points.retain(|point| !self.windows.contains(point.at));
        points
    }
}
