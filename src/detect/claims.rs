//! Picks the row for a line that says that something was changed, by how much such a line proves.

use super::backoff;
use super::case::Case;
use super::decision::{Miss, Ruling, strongest};
use super::pace::is_regular;
use super::policy::{Row, SUSTAINED};
use crate::history::Series;
use crate::model::{Excuse, Part, Strength};

pub fn judge<'a>(series: &Series<'a>, case: &Case<'_, 'a>) -> Result<Ruling, Miss> {
    let policy = case.policy();
    match series.shape.strength {
        Strength::ByHand => Err(Miss::Excused(Excuse::ByHand)),
        _ if case.is_nameless() => nameless(series, case),
        Strength::Hinted | Strength::Requested => hinted(series, case),
        // Each may have had its own reason, unless there are many or they keep a schedule.
        Strength::Reported if series.has_clock && is_regular(&series.samples) => case.test(policy.repeated, series),
        Strength::Reported => case.test(policy.persistent, series),
        Strength::Asserted | Strength::Proven | Strength::Cyclic => asserted(series, case),
    }
}

fn asserted<'a>(series: &Series<'a>, case: &Case<'_, 'a>) -> Result<Ruling, Miss> {
    let policy = case.policy();
    let row = match series.shape.action.written() {
        Some(Part::Following) => Row { lasts: 2 * SUSTAINED, ..policy.repeated.needing(policy.flap.repeats) },
        _ => policy.repeated,
    };
    let storm = case.test(policy.write_storm, series);
    let ruling = strongest([case.test(row, series), storm.clone()])?;
    // A number that goes up each time is progress when people set the pace, and a loop's own tally when they do not.
    let tokens: foldhash::HashSet<u32> = series.detailed().map(|sample| sample.token).collect();
    let repeats: usize = series.detailed().map(|sample| sample.repeats as usize).sum();
    let counts_up = tokens.len() * 4 > repeats * 3 && !is_regular(&series.samples);
    let again = if counts_up { Vec::new() } else { series.recurring() };
    let at_any_pace = case.test_some(row, series, &again).map_err(|_| Miss::Excused(Excuse::Progress));
    strongest([at_any_pace, storm])
        .map(|found| if found.count < ruling.count && found.severity == ruling.severity { ruling } else { found })
}

fn hinted<'a>(series: &Series<'a>, case: &Case<'_, 'a>) -> Result<Ruling, Miss> {
    let (policy, storm) = (case.policy(), case.test(case.policy().write_storm, series));
    match series.shape.action.written() {
        // A verb that is as often used of memory proves no more than a pass.
        Some(Part::Following) => return case.test(policy.pass_storm, series),
        // A status follows the world.
        Some(Part::Status) => return storm,
        _ if series.count() < policy.repeated.repeats => return storm,
        _ => {}
    }
    let neighbours = case.court.neighbours();
    let again = series.recurring();
    let at_pace = |gap: i64| {
        let row = Row { gap, lasts: 2 * SUSTAINED, burst: policy.write_storm.burst, ..policy.repeated };
        case.trial(series).test_without_band(row, &again)
    };
    // Nothing tells a write from a line that every pass prints.
    let unsettled = || match neighbours.alike(series) == 0 || neighbours.may_undo(series) {
        true => at_pace(policy.flap.gap).map(Ruling::minor),
        false => Err(Miss::Excused(Excuse::EveryPass)),
    };
    let is_habit = neighbours.is_habit(series);
    let by_contrast = match () {
        () if !is_habit => Err(Miss::Unconcerned),
        () if backoff::is_doubling(&series.samples) => Err(Miss::Excused(Excuse::BackOff)),
        () if neighbours.do_without(series) => at_pace(policy.repeated.gap),
        () if neighbours.are_at_rest(series) || series.shape.strength == Strength::Requested => {
            // Some controllers send an Event for each refresh, on a timer that each object sets for itself.
            let is_alone = neighbours.alike(series) == 0 && series.shape.strength == Strength::Hinted;
            let row = if is_alone {
                Row { gap: policy.churn.gap * 3 / 4, burst: policy.steady.burst, ..policy.churn }
            } else {
                policy.steady
            };
            strongest([case.trial(series).test_without_band(row, &again), unsettled()])
        }
        () => unsettled(),
    };
    // An object may be written often for good reasons, but it is created again only after it was deleted.
    let stands_out = if is_habit && neighbours.say_it_once(series) {
        let found = case.trial(series).test_without_band(policy.persistent, &again);
        if series.shape.action.written().is_some() { found.map(Ruling::minor) } else { found }
    } else {
        Err(Miss::Unconcerned)
    };
    strongest([storm, by_contrast, stands_out])
}

/// Each line may be about another object, so it takes the pace of a storm, or the rhythm of one loop.
fn nameless<'a>(series: &Series<'a>, case: &Case<'_, 'a>) -> Result<Ruling, Miss> {
    let (policy, trial, again) = (case.policy(), case.trial(series), series.recurring());
    let storm = trial.test_without_band(policy.pass_storm, &again);
    if series.shape.strength < Strength::Asserted {
        let is_telling =
            series.shape.action.written().is_none_or(|part| part == Part::Spec) && case.court.history.is_named();
        let row = if is_telling { policy.churn } else { policy.write_storm };
        return strongest([storm, trial.test_without_band(row, &again).map(Ruling::minor)]);
    }
    let slow = trial.test_without_band(policy.flap, &again);
    strongest([storm, slow.map(|ruling| if is_regular(&again) { ruling } else { ruling.minor() })])
}
