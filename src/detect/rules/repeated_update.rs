//! An object is written again and again, and the writes never make it settle.

use crate::detect::case::Case;
use crate::detect::decision::{Decision, Loop, Miss, Ruling, strongest};
use crate::detect::pace::{latest_gaps, span};
use crate::detect::policy::{Row, SUSTAINED};
use crate::detect::{claims, cycles};
use crate::history::Series;
use crate::model::{Cause, Excuse, Part, Rule, SECOND, Sample, Severity, Strength};
use crate::recognize::Action;

const UNIT: &str = "writes";
/// client-go's leader election renews its lock this often by default, and seldom faster.
const RENEWAL: i64 = 2 * SECOND;

pub fn find<'a>(series: &Series<'a>, case: &Case<'_, 'a>) -> Decision<'a> {
    let policy = case.policy();
    let ruling = match (series.shape.action, series.shape.strength) {
        (action, _) if action.written().is_none() => Err(Miss::Unconcerned),
        (_, Strength::Cyclic) => return cycles::find(Rule::REPEATED_UPDATE, UNIT, series, case),
        (Action::IdleWrite(part), _) => return idle(series, part, case),
        (Action::Request(part), Strength::Requested | Strength::Reported | Strength::Asserted) => {
            return requested(series, part, case);
        }
        (Action::Change(part), Strength::Proven) if !case.is_nameless() => {
            // A status follows the world, which may well return to an earlier state now and then.
            let row = match part {
                Part::Spec | Part::OwnRecord => policy.proven,
                Part::Following => Row { lasts: SUSTAINED, burst: policy.churn.burst, ..policy.returning },
                Part::Status => policy.steady,
            };
            let is_progress = series.count() >= row.repeats && series.recurring().len() * 2 < series.samples.len();
            let same_again = case.test_some(row, series, &series.recurring());
            let same_again =
                same_again.map_err(|miss| if is_progress { Miss::Excused(Excuse::Progress) } else { miss });
            // A rollout takes a new step as fast as its pods start, for as long as it has pods.
            let storm = (part != Part::Following)
                .then(|| case.trial(series).test_without_band(policy.pass_storm, &series.samples));
            strongest([same_again, storm.unwrap_or(Err(Miss::Unconcerned))])
        }
        _ => claims::judge(series, case),
    }?;
    Ok(Loop::new(Rule::REPEATED_UPDATE, UNIT, series, ruling))
}

/// Revisions that differ in nothing, or in nothing that matters.
fn idle<'a>(series: &Series<'a>, part: Part, case: &Case<'_, 'a>) -> Decision<'a> {
    let (policy, cause) = (case.policy(), series.shape.cause.as_ref());
    let is = |wanted: Cause| cause == Some(&wanted);
    let ruling = if is(Cause::LIST_REORDERED) || is(Cause::MESSAGE_REORDERED) {
        // No healthy controller shuffles a message, so in an excerpt that shows nothing else, one change is a sign.
        let is_excerpt = is(Cause::MESSAGE_REORDERED) && case.court.history.tracks().nth(1).is_none();
        let thin = |miss| {
            is_excerpt
                .then(|| Ruling::of(policy.proven.name, &series.samples, series.has_clock, Severity::Low, None))
                .ok_or(miss)
        };
        case.test(Row { lasts: SUSTAINED, ..policy.proven }, series).or_else(thin)
    } else if series.shape.strength == Strength::Asserted {
        case.test(policy.proven, series)
    } else {
        // Heartbeats change only a timestamp too, but every ten seconds or more.
        let storm = Row { unclocked: policy.steady.unclocked, ..policy.write_storm };
        let rapid = Row { repeats: storm.repeats / 2, gap: storm.gap / 3, ..storm };
        let test = |row: Row| case.trial(series).test_without_band(row, &series.samples);
        strongest([test(storm), test(rapid), test(Row { unclocked: storm.repeats, ..storm }).map(Ruling::minor)])
    }?;
    let is_message = part == Part::Status && (is(Cause::MESSAGE_REORDERED) || is(Cause::VOLATILE_MESSAGE));
    Ok(Loop::new(if is_message { Rule::FLAPPING_CONDITION } else { Rule::REPEATED_UPDATE }, UNIT, series, ruling))
}

/// One writer's requests, without their bodies.
fn requested<'a>(series: &Series<'a>, part: Part, case: &Case<'_, 'a>) -> Decision<'a> {
    let policy = case.policy();
    let edits: u64 =
        case.with(|action| matches!(action, Action::Request(Part::Spec | Part::OwnRecord))).map(Series::count).sum();
    if part == Part::Status && series.count() >= policy.repeated.repeats && edits * 2 >= series.count() {
        return Err(Miss::Excused(Excuse::FollowsEdits));
    }
    let is_idle = series.idle_share().is_some_and(|share| share >= 0.5);
    if part == Part::OwnRecord && !is_idle && edits == series.count() && is_renewal(&series.samples) {
        return Err(Miss::Excused(Excuse::Lock));
    }
    let test = |row: Row| case.test(row, series);
    let ruling = match (is_idle, series.shape.strength == Strength::Asserted && part != Part::Status) {
        (true, true) => test(policy.corrective),
        (false, true) => test(policy.repeated),
        // Many controllers write on each resync without looking. It is waste, but no loop until it is frequent.
        (true, false) => {
            let waste = case.trial(series).test_without_band(policy.persistent, &series.samples).map(Ruling::minor);
            strongest([test(policy.write_storm), test(Row { lasts: 2 * SUSTAINED, ..policy.steady }), waste])
        }
        // It writes only on some news, which each of these may have had.
        (false, false) if series.shape.strength == Strength::Reported => {
            let often =
                case.trial(series).test_without_band(Row { gap: policy.flap.gap, ..policy.repeated }, &series.samples);
            strongest([test(policy.write_storm), often.map(Ruling::minor)])
        }
        (false, false) => test(policy.write_storm),
    }?;
    Ok(Loop { cause: is_idle.then_some(Cause::NO_OP_WRITE), ..Loop::new(Rule::REPEATED_UPDATE, UNIT, series, ruling) })
}

/// Each comes a fixed wait after the one before it.
fn is_renewal(samples: &[Sample]) -> bool {
    let mut gaps = latest_gaps(samples);
    gaps.sort_unstable();
    span(samples) > 0 && gaps.len() > 4 && gaps[1] >= RENEWAL * 9 / 10 && gaps[gaps.len() - 2] * 4 <= gaps[1] * 5
}
