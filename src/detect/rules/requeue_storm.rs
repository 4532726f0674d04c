//! An object is reconciled over and over, with or without an error, and back-off does not slow it.

use crate::detect::cycles;
use crate::detect::draft::Draft;
use crate::detect::judge::{Demand, Judge};
use crate::detect::pace::{is_back_to_back, latest_gaps, span};
use crate::detect::ruling::Ruling;
use crate::detect::series::{Point, Series};
use crate::model::{Action, Cause, MINUTE, Proof, Rule, SECOND, Severity, SourceType, aspect};
use crate::normalize::error;

const UNIT: &str = "passes";
/// By this many tries, working back-off waits for seconds.
const BACK_TO_BACK: usize = 12;

pub fn find(series: &Series<'_>, all: &[Series<'_>], judge: &Judge<'_>) -> Option<Draft> {
    let storm = judge.storm(judge.thresholds.passes_per_minute);
    let demand = match series.shape.action {
        Action::Error => return errors(series, judge),
        Action::Pass | Action::PassEnd => storm,
        // Any repeated line about an object may be a request being served, so it takes more.
        Action::Mention if matches!(judge.history.source_type, SourceType::Log | SourceType::Events) => {
            Demand { repeats: storm.repeats * 2, gap: storm.gap / 2, finished: storm.finished * 4, ..storm }
        }
        _ => return None,
    };
    let busy = never_idle(series, all, judge);
    let is_never_idle = busy.is_some();
    let ruling = judge
        .rule(&series.points, series.has_clock, demand)
        .into_iter()
        .chain(busy)
        .rev()
        .max_by_key(|ruling| ruling.severity)?;
    let message = (series.shape.aspect() != aspect::IDENTIFIED).then(|| series.shape.label().to_owned());
    Some(Draft { is_never_idle, message, ..Draft::new(Rule::REQUEUE_STORM, UNIT, series, ruling, judge) })
}

/// Slow passes, each of which starts as soon as the one before it ends.
fn never_idle(starts: &Series<'_>, all: &[Series<'_>], judge: &Judge<'_>) -> Option<Ruling> {
    if starts.shape.action != Action::Pass || !starts.has_clock || starts.points.len() < BACK_TO_BACK {
        return None;
    }
    let is_its_end = |other: &&Series<'_>| {
        // Where files overlap, only the numbers of points are exact.
        let difference =
            other.count().abs_diff(starts.count()).min(other.points.len().abs_diff(starts.points.len()) as u64);
        other.shape.action == Action::PassEnd && difference <= 2
    };
    let ends = all
        .iter()
        .filter(is_its_end)
        .rev()
        .max_by_key(|ends| ends.points.len())
        .filter(|_| starts.shape.aspect() != aspect::IDENTIFIED);
    let is_busy = |pair: &[Point]| {
        let last_end =
            ends.and_then(|ends| ends.points[..ends.points.partition_point(|end| end.at <= pair[1].at)].last());
        is_back_to_back(pair[1].at - pair[0].at, last_end.map_or(pair[0].length, |end| end.at - pair[0].at))
    };
    let run =
        &starts.points[starts.points.windows(2).rposition(|pair| !is_busy(pair)).map_or(0, |before| before + 1)..];
    let demand = Demand {
        repeats: BACK_TO_BACK as u64,
        gap: 10 * MINUTE,
        span: MINUTE,
        finished: u64::MAX / 2,
        unclocked: None,
    };
    judge.rule(run, true, demand)
}

fn errors(series: &Series<'_>, judge: &Judge<'_>) -> Option<Draft> {
    let main = series.variants[0].1;
    let text = main.quotes().last()?.detail();
    let with_error = |draft: Draft| Draft { error: Some(text.to_owned()).filter(|text| !text.is_empty()), ..draft };
    if series.shape.proof == Proof::Cyclic {
        // It fails once a cycle, which is that controller's back-off.
        let draft = cycles::find(Rule::REQUEUE_STORM, UNIT, series, judge)?;
        return Some(with_error(Draft { ruling: draft.ruling.clone().capped(Severity::Low), ..draft }));
    }
    let same = series.select(|point| point.variant == main.id());
    let wording_cause = wording_cause(&same);
    let mut storm = judge.storm(judge.thresholds.writes_per_minute);
    if main.shape.cause == Some(Cause::CONFLICT) {
        // Scattered conflicts come with any busy object.
        storm = judge.storm(judge.thresholds.passes_per_minute);
    } else if wording_cause == Some(Cause::MESSAGE_REORDERED) {
        storm.gap = storm.gap.max(30 * SECOND);
    }
    storm.finished = storm.repeats * if main.shape.cause == Some(Cause::CONFLICT) { 8 } else { 3 };
    let is_excused = |ruling: &Ruling| {
        ruling.extent.is_some_and(|(first, last)| judge.windows.contains(first.0) && judge.windows.contains(last.0))
    };
    let is_hopeless =
        error::is_own_not_found(text, series.shape.subject()) && judge.history.source_type == SourceType::Log;
    let rulings = [
        judge
            .rule(&series.points, series.has_clock, storm)
            .filter(|ruling| !is_excused(ruling) && (ruling.ongoing != Some(true) || !is_backing_off(&series.points))),
        is_hopeless.then(|| hopeless(&same, series.has_clock, judge)).flatten(),
        stuck(&same, series, judge),
    ];
    let ruling = rulings.into_iter().flatten().rev().max_by_key(|ruling| ruling.severity)?;
    let is_driven_by_wording = ruling.severity > Severity::Low && !is_hopeless;
    let cause = match wording_cause.filter(|_| is_driven_by_wording) {
        Some(cause) if cause == Cause::MESSAGE_REORDERED => Some(cause),
        wording_cause => main.shape.cause.clone().or(wording_cause),
    };
    // The error is copied into a condition, and that write is what skips the back-off.
    let rule = if cause == Some(Cause::MESSAGE_REORDERED) { Rule::FLAPPING_CONDITION } else { Rule::REQUEUE_STORM };
    Some(with_error(Draft { cause, ..Draft::new(rule, UNIT, series, ruling, judge) }))
}

/// Why errors that say the same thing differ from one pass to the next, if they mostly do.
fn wording_cause(same: &[Point]) -> Option<Cause> {
    let pairs = || same.windows(2).filter(|pair| !pair[0].is_retired && !pair[1].is_retired);
    let changed = pairs().filter(|pair| pair[0].token != pair[1].token).count();
    let reordered = pairs().filter(|pair| pair[0].token != pair[1].token && pair[0].wording == pair[1].wording).count();
    (changed > 1 && changed * 3 > pairs().count()).then_some(if reordered * 2 > changed {
        Cause::MESSAGE_REORDERED
    } else {
        Cause::VOLATILE_MESSAGE
    })
}

/// The latest gaps double.
fn is_backing_off(points: &[Point]) -> bool {
    let gaps = latest_gaps(points);
    gaps.len() >= 4
        && gaps[gaps.len() - 4..].windows(2).all(|pair| pair[1] * 2 > pair[0] * 3)
        && gaps[gaps.len() - 1] > 4 * SECOND
}

/// Retries on the object's own NotFound can never succeed, so they are a loop even under back-off.
fn hopeless(same: &[Point], has_clock: bool, judge: &Judge<'_>) -> Option<Ruling> {
    let last_gap = *latest_gaps(same).last()?;
    let is_going = !has_clock || judge.is_near_end(same[same.len() - 1].at, last_gap.min(1000 * SECOND) * 5 / 2);
    // A cache that lags gives a few of them, and a deleted object one each time.
    let is_retried = same.windows(2).any(|pair| pair[1].at - pair[0].at <= 2 * SECOND) || same.len() >= 3;
    let severity = if same.len() >= 5 && span(same) >= 5 * SECOND { Severity::Medium } else { Severity::Low };
    (is_going && (is_retried || !has_clock)).then(|| Ruling::of(same, has_clock, severity, has_clock.then_some(true)))
}

/// One error that has come back for a long time and still does.
fn stuck(same: &[Point], series: &Series<'_>, judge: &Judge<'_>) -> Option<Ruling> {
    if series.variants[0].1.shape.cause == Some(Cause::CONFLICT) {
        return None;
    }
    let demand = Demand {
        repeats: judge.storm_repeats(),
        span: 10 * MINUTE,
        finished: u64::MAX / 2,
        unclocked: None,
        ..judge.proven(1)
    };
    // By now back-off would wait for minutes. The kubelet, though, retries a pod at a flat pace by design.
    let object = series.shape.subject();
    let may_loop = !object.is_kind("Pod") && !object.is_kind("Node");
    let flat = judge
        .rule(same, series.has_clock, Demand { gap: MINUTE, ..demand })
        .filter(|_| may_loop && !is_backing_off(same));
    flat.map(|ruling| ruling.capped(Severity::Medium))
        .or_else(|| Some(judge.rule(same, series.has_clock, demand)?.capped(Severity::Low)))
}
