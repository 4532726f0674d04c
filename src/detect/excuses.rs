//! The innocent explanations that hold for any rule, and that the subject's other series give.

use foldhash::HashSet;

use super::backoff;
use super::case::Case;
use super::decision::{Loop, seconds};
use super::policy::{FAST, LONG};
use super::rules::requeue_storm;
use crate::history::Series;
use crate::model::{Cause, Excuse, Naming, Novelty, Part, SECOND, Severity, Strength, Subject};
use crate::recognize::Action;

/// One step of progress explains so many changes, or so many passes or writes of a status.
const CHANGES_PER_STEP: u64 = 3;
const PASSES_PER_STEP: u64 = 10;

/// What excuses everything about the subject.
pub fn of_subject(case: &Case<'_, '_>) -> Option<Excuse> {
    let is_lock = |case: &Case<'_, '_>| case.with(|action| action == Action::Excused(Excuse::Lock)).next().is_some();
    // Older clients hold their lock in a second object, beside a Lease of the same name.
    (is_lock(case) || case.subject.as_lease().is_some_and(|lease| is_lock(&Case::of(case.court, lease))))
        .then_some(Excuse::Lock)
}

/// What leaves a loop unsettled, and so minor.
pub fn is_doubtful(found: &Loop<'_>, case: &Case<'_, '_>) -> bool {
    let shape = &found.main().shape;
    let is_poll = shape.action.is_weak()
        || shape.action.written().is_some_and(|part| part >= Part::Following) && shape.strength <= Strength::Asserted;
    // No restart or rollout is done anew every few seconds while the last one is awaited.
    let is_under_way = shape.strength == Strength::Asserted
        && found.ruling.period.is_some_and(|period| period < seconds(FAST))
        && found.ruling.extent.is_some_and(|(first, last)| last.0 - first.0 < LONG);
    let waits: u64 = case.with(|action| action == Action::Excused(Excuse::Waiting)).map(Series::count).sum();
    let is_slower = |seconds: f64| found.ruling.period.is_some_and(|period| period >= seconds);
    // Two things on one slow timer can seem to be one pass. Few poll more often than every other second.
    (shape.is_placed && is_slower(61.0))
        || ((is_poll || is_under_way) && waits * 4 >= found.ruling.count * 3 && is_slower(1.5))
}

/// The excuse leaves a minor loop: a machine that hands out the same work again may be stuck, though each piece of it
/// is finished. Pods are exempt, since CI runners come and go like that.
pub fn is_partial(excuse: Excuse, found: &Loop<'_>, case: &Case<'_, '_>) -> bool {
    let is_seen = found.main().shape.action == Action::Create(Naming::Generated)
        && found.main().shape.strength == Strength::Proven
        && !case.subject.is_a_pod();
    excuse == Excuse::Progress && is_seen && !has_deletes(case) && found.ruling.count >= case.policy().flood.unclocked
}

pub fn of_loop<'a>(found: &Loop<'a>, case: &Case<'_, 'a>) -> Option<Excuse> {
    let shape = &found.main().shape;
    let owner = shape.owner().map(|owner: Subject<'a>| Case::of(case.court, owner));
    let mut cases = [Some(case), owner.as_ref()].into_iter().flatten();
    let is_idle = matches!(shape.action, Action::IdleWrite(_)) || found.cause.is_some();
    if shape.strength == Strength::Cyclic || case.is_nameless() {
        return None;
    }
    if shape.action == Action::Error {
        return ends_well(found, case).then_some(Excuse::EndedWell);
    }
    let has_deletes = has_deletes(case);
    let progress = cases.clone().any(|case| !is_idle && makes_progress(found, case));
    progress.then_some(Excuse::Progress).or_else(|| cases.find_map(|case| failing(found, has_deletes, case)))
}

/// A short run of retries is over when the next try does not fail, and something is done that never was before.
fn ends_well(found: &Loop<'_>, case: &Case<'_, '_>) -> bool {
    let Some(((first, last), period)) = found.ruling.extent.zip(found.ruling.period) else { return false };
    let was_due = case.court.history.extent.is_some_and(|(_, end)| end.seconds_since(last) > period);
    let is_success = |series: &Series<'_>| {
        series.shape.action.written().is_some() && series.has_clock && series.samples[0].at >= last.0
    };
    // The line that reports success may name the object less fully.
    let loosely_named = || case.court.history.about(Subject { namespace: None, ..case.subject });
    was_due
        && last.0 - first.0 < LONG
        && found.ruling.count < case.policy().write_storm.burst
        && (case.all.iter().any(is_success) || loosely_named().iter().any(is_success))
}

fn makes_progress(found: &Loop<'_>, case: &Case<'_, '_>) -> bool {
    let action = found.main().shape.action;
    // A watch does not show how every member of a family ends.
    let is_frequent = action.is_weak()
        || (action == Action::Create(Naming::Generated) && !has_deletes(case))
        || action.written() == Some(Part::Status);
    let steps = case.court.progress_of(case.subject).map(|series| steps(&series, found)).max().unwrap_or(0);
    // What is new in every pass of a storm is the storm's own work.
    let length = found.ruling.extent.map(|(first, last)| last.0 - first.0);
    let is_paced =
        length.is_none_or(|length| length / steps.max(1) as i64 > case.policy().pass_storm.gap || !action.is_weak());
    steps > 1 && is_paced && found.ruling.count < steps * if is_frequent { PASSES_PER_STEP } else { CHANGES_PER_STEP }
}

/// How often the subject moved on while the loop ran.
fn steps(progress: &Series<'_>, found: &Loop<'_>) -> u64 {
    let margin = (found.ruling.period.unwrap_or_default() * 3.0 * SECOND as f64) as i64 + 30 * SECOND;
    let during =
        found.ruling.extent.filter(|_| progress.has_clock).map(|(first, last)| first.0 - margin..=last.0 + margin);
    let mut seen = HashSet::default();
    let samples =
        progress.samples.iter().filter(|sample| during.as_ref().is_none_or(|during| during.contains(&sample.at)));
    let news = samples.map(|sample| match progress.shape.action {
        Action::Progress { has_value: true } if sample.is_detailed() => u64::from(seen.insert(sample.variant)),
        Action::Progress { has_value: true } if sample.novelty != Novelty::Unique => 0,
        _ => u64::from(sample.repeats),
    });
    news.sum()
}

/// What a controller says that it does on each failed try is a part of the failure.
fn failing<'a>(found: &Loop<'a>, has_deletes: bool, case: &Case<'_, 'a>) -> Option<Excuse> {
    let shape = &found.main().shape;
    let is_said = shape.action.is_weak()
        || (shape.action.alters()
            && matches!(shape.strength, Strength::Hinted | Strength::Reported | Strength::Asserted));
    let mut errors = case
        .with(|action| action == Action::Error)
        .filter(|errors| is_said && errors.count() * 4 >= found.ruling.count * 3);
    errors.find_map(|errors| {
        let is_refused = || {
            let gates = || requeue_storm::errors(errors, case).is_ok_and(|found| found.ruling.severity > Severity::Low);
            // A conflict follows from a loop, and does not refuse it.
            let is_told = shape.strength == Strength::Hinted || errors.main().shape.cause != Some(Cause::CONFLICT);
            let is_each = errors.count().abs_diff(found.ruling.count) <= 1;
            is_told
                && shape.action.alters()
                && !has_deletes
                && (matches!(shape.action, Action::Create(_)) || gates() || (is_each && errors.shape.is_placed))
        };
        backoff::is_working(&errors.samples)
            .then_some(Excuse::BackOff)
            .or_else(|| is_refused().then_some(Excuse::Refused))
    })
}

fn has_deletes(case: &Case<'_, '_>) -> bool {
    case.with(|action| matches!(action, Action::Delete(_))).next().is_some()
}
