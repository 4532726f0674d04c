//! An object is reconciled over and over, with or without an error, and back-off does not slow it.

use crate::detect::case::Case;
use crate::detect::decision::{Decision, Loop, Miss, Ruling, Seen, strongest};
use crate::detect::episodes::Trial;
use crate::detect::pace::{hot_runs, latest_gaps, mean_gap, merged, span};
use crate::detect::policy::Row;
use crate::detect::{backoff, cycles};
use crate::history::Series;
use crate::model::{Cause, Excuse, Rule, SECOND, Sample, Severity, Strength, Time};
use crate::normalize::error;
use crate::recognize::Action;

const UNIT: &str = "passes";

pub fn find<'a>(series: &Series<'a>, case: &Case<'_, 'a>) -> Decision<'a> {
    let (policy, trial) = (case.policy(), case.trial(series));
    let shape = series.shape;
    let storm = match shape.action {
        Action::Error => return errors(series, case),
        action if action.is_pass() && !case.is_nameless() => case.test(policy.pass_storm, series),
        // Many objects may share a line that names none.
        action if action.is_pass() && shape.strength > Strength::Hinted => {
            trial.test_without_band(policy.chatter, &series.recurring())
        }
        Action::Mention if shape.strength == Strength::Reported => {
            trial.test_without_band(Row { lasts: 2 * policy.write_storm.lasts, ..policy.write_storm }, &series.samples)
        }
        // Any repeated line about an object may be a request being served, so it takes more.
        Action::Mention if !case.is_nameless() => trial.test_without_band(policy.chatter, &series.samples),
        _ => Err(Miss::Unconcerned),
    };
    let busy = never_idle(series, case);
    let is_never_idle = busy.is_ok();
    Ok(Loop { is_never_idle, ..Loop::new(Rule::REQUEUE_STORM, UNIT, series, strongest([storm, busy])?) })
}

/// Slow passes, each of which starts as soon as the one before it ends.
fn never_idle(starts: &Series<'_>, case: &Case<'_, '_>) -> Result<Ruling, Miss> {
    let (Action::Pass { has_id }, true) = (starts.shape.action, starts.has_clock) else {
        return Err(Miss::Unconcerned);
    };
    let ends =
        case.with(|action| action == Action::PassEnd && !has_id).filter(|ends| ends.count() <= starts.count() + 2);
    // Of the lines that name nothing, only the same words end what these begin.
    let ends = ends.filter(|ends| !case.is_nameless() || ends.shape.template == starts.shape.template);
    let ends = merged(ends.map(|ends| &ends.samples[..]));
    let is_busy = |[start, next]: &[Sample; 2]| {
        let end = ends[..ends.partition_point(|end| end.at <= next.at)].last();
        let length = end.map_or(start.length(), |end| end.at - start.at);
        let idle = next.at - start.at - length;
        start.is_detailed()
            && length >= SECOND / 4
            && idle <= (length / 8).clamp(3 * SECOND / 2, 3 * SECOND)
            && idle * 2 <= length
    };
    let row = case.policy().never_idle;
    let known = &starts.samples
        [starts.samples.array_windows().rposition(|pair| !is_busy(pair)).map_or(0, |before| before + 1)..];
    let gap = mean_gap(known).filter(|_| known.len() as u64 >= row.repeats).ok_or(Miss::Unconcerned)?;
    // Of older passes only the pace is kept. Those at the same pace were alike.
    let is_cut = starts.samples.iter().rev().nth(known.len()).is_some_and(|before| !before.is_detailed());
    let whole = hot_runs(&starts.samples, 2, gap * 3 / 2).pop().filter(|run| is_cut && run.len() > known.len());
    case.trial(starts).test_without_band(row, whole.unwrap_or(known))
}

pub fn errors<'a>(series: &Series<'a>, case: &Case<'_, 'a>) -> Decision<'a> {
    let main = series.main();
    let text = main.quotes.last().map_or(main.shape.label(), |quote| quote.texts().detail);
    let error = Some(text).filter(|text| !text.is_empty());
    if series.shape.strength == Strength::Cyclic && cycles::has_marks(case) {
        // It fails once a cycle, which is that controller's back-off.
        let found = cycles::find(Rule::REQUEUE_STORM, UNIT, series, case)?;
        return Ok(Loop { ruling: found.ruling.clone().minor(), error, ..found });
    }
    let same = series.select(|sample| match sample.is_detailed() {
        true => sample.variant == main.shape.variant,
        false => main.count * 2 > series.count(),
    });
    let wording = wording_cause(&same);
    let is_hopeless = error::is_own_not_found(text, case.subject) && series.shape.strength == Strength::Hinted;
    let ruling = match () {
        () if case.is_nameless() => {
            let ruling = case.trial(series).test_without_band(case.policy().chatter, &same);
            ruling.map(|ruling| if series.shape.strength > Strength::Hinted { ruling } else { ruling.minor() })
        }
        () => strongest([
            storm(series, wording.as_ref(), case),
            if is_hopeless { hopeless(series, &same, case) } else { Err(Miss::Unconcerned) },
            stuck(series, &same, case),
        ]),
    }?;
    let cause = match wording.filter(|_| ruling.severity > Severity::Low && !is_hopeless) {
        Some(cause) if cause == Cause::MESSAGE_REORDERED => Some(cause),
        wording => main.shape.cause.clone().or(wording),
    };
    // The error is copied into a condition, and that write is what skips the back-off.
    let rule = if cause == Some(Cause::MESSAGE_REORDERED) { Rule::FLAPPING_CONDITION } else { Rule::REQUEUE_STORM };
    Ok(Loop { cause, error, ..Loop::new(rule, UNIT, series, ruling) })
}

fn storm(series: &Series<'_>, wording: Option<&Cause>, case: &Case<'_, '_>) -> Result<Ruling, Miss> {
    let (policy, trial) = (case.policy(), case.trial(series));
    let row = match () {
        // Scattered conflicts come with any busy object.
        () if series.main().shape.cause == Some(Cause::CONFLICT) => policy.pass_storm,
        () if wording == Some(&Cause::MESSAGE_REORDERED) => Row { gap: policy.returning.gap, ..policy.churn },
        () => Row { burst: policy.churn.burst, ..policy.write_storm },
    };
    let ruling = trial.test_without_band(row, &series.samples)?;
    let excuse_at = |at: Time| trial.windows.excuse_at(at.0);
    match ruling.extent.and_then(|(first, last)| excuse_at(first).and(excuse_at(last))) {
        Some(excuse) => Err(Miss::Excused(excuse)),
        None if backoff::is_working(&series.samples) => Err(Miss::Excused(Excuse::BackOff)),
        None => Ok(ruling),
    }
}

/// Why errors that say the same thing differ from one pass to the next, if they mostly do.
fn wording_cause(same: &[Sample]) -> Option<Cause> {
    let pairs = || same.array_windows().filter(|[a, b]| a.is_detailed() && b.is_detailed());
    let changed = pairs().filter(|[a, b]| a.token != b.token).count();
    let reordered = pairs().filter(|[a, b]| a.token != b.token && a.wording == b.wording).count();
    let cause = if reordered * 2 > changed { Cause::MESSAGE_REORDERED } else { Cause::VOLATILE_MESSAGE };
    (changed > 1 && changed * 3 > pairs().count()).then_some(cause)
}

/// Retries on the object's own NotFound can never succeed, so they are a loop even under back-off.
fn hopeless(series: &Series<'_>, same: &[Sample], case: &Case<'_, '_>) -> Result<Ruling, Miss> {
    let (row, has_clock) = (case.policy().hopeless, series.has_clock);
    let below = Miss::Below(row, Seen::of(same, has_clock));
    let last_gap = *latest_gaps(same).last().ok_or(below)?;
    let trial = Trial { lag: last_gap.min(row.gap / 2) * 5 / 2, ..case.trial(series) };
    // A cache that lags gives a few of them, and a deleted object one each time.
    let is_retried = same.array_windows().any(|[a, b]| b.at - a.at <= 2 * SECOND) || same.len() >= 3;
    let is_going = !has_clock || (is_retried && trial.ongoing(same) != Some(false));
    let severity =
        if same.len() as u64 >= row.repeats && span(same) >= row.lasts { Severity::Medium } else { Severity::Low };
    is_going.then(|| Ruling::of(row.name, same, has_clock, severity, has_clock.then_some(true))).ok_or(below)
}

/// One error that has come back for a long time and still does. By now back-off would wait for minutes.
fn stuck(series: &Series<'_>, same: &[Sample], case: &Case<'_, '_>) -> Result<Ruling, Miss> {
    if series.main().shape.cause == Some(Cause::CONFLICT) || case.subject.is_run_by_kubelet() {
        return Err(Miss::Unconcerned);
    }
    let (row, trial) = (case.policy().stuck, case.trial(series));
    let sooner = Row { lasts: row.lasts / 2, ..row.needing(row.repeats * 2) };
    match trial.test_without_band(row, same).or_else(|_| trial.test_without_band(sooner, same)) {
        Ok(_) if backoff::is_working(same) => Err(Miss::Excused(Excuse::BackOff)),
        Ok(flat) => Ok(flat.capped(Severity::Medium)),
        Err(_) => trial.test_without_band(Row { gap: case.policy().hopeless.gap, ..row }, same).map(Ruling::minor),
    }
}
