//! A phase, a condition, a message or a chosen value keeps coming back to where it was.

use foldhash::HashMap;

use crate::detect::case::{Case, EVENT_BURST};
use crate::detect::decision::{Decision, Loop, Miss, Ruling, strongest};
use crate::detect::pace::{is_regular, merged};
use crate::detect::policy::Row;
use crate::history::{Series, Variant};
use crate::model::{Lag, Mood, Novelty, Role, Rule, Sample, Severity, Strength, count};
use crate::normalize::error;
use crate::recognize::Action;

pub fn find<'a>(series: &Series<'a>, case: &Case<'_, 'a>) -> Decision<'a> {
    match series.shape.action {
        Action::Transition(role) => undone(series, role, case).or_else(|_| flap(series, role, case)),
        _ if series.lag == Lag::Throttled => taking_turns(series, case),
        _ => Err(Miss::Unconcerned),
    }
}

/// The same step again and again means that something unseen undoes it.
fn undone<'a>(series: &Series<'a>, role: Role, case: &Case<'_, 'a>) -> Decision<'a> {
    let steps: Vec<&Sample> = series.detailed().collect();
    let again =
        steps.array_windows().filter(|[a, b]| b.is_step() && (a.token, a.variant) == (b.token, b.variant)).count();
    if again * 3 < steps.len() * 2 && steps.iter().any(|step| step.repeats == 1 || !step.is_step()) {
        return Err(Miss::Unconcerned);
    }
    // A scheduled run ends in the same state each time, so a state needs the pace of a flap.
    let policy = case.policy();
    let row = match (role, series.main().shape.mood) {
        _ if case.is_nameless() => policy.churn,
        (Role::Value, _) => policy.repeated,
        (_, Mood::Bad) => policy.flap,
        _ => policy.churn,
    };
    let ruling = case.test_some(row, series, &series.recurring())?;
    let (rule, unit) =
        if role == Role::Value { (Rule::REPEATED_UPDATE, "writes") } else { (Rule::FLAPPING_CONDITION, "flips") };
    Ok(Loop::new(rule, unit, series, ruling))
}

fn flap<'a>(series: &Series<'a>, role: Role, case: &Case<'_, 'a>) -> Decision<'a> {
    // A stale read can log one transition twice. An Event's count stands for as many visits.
    let mut previous = None;
    let mut changes = series.samples.clone();
    changes.retain(|sample| match sample.is_detailed() {
        true => previous.replace(sample.variant) != Some(sample.variant) || sample.repeats > 1 || sample.is_estimate,
        false => sample.novelty == Novelty::Back,
    });
    let cycle = cycle_in(&changes).ok_or(Miss::Unconcerned)?;
    let mut states: Vec<&'a Variant> =
        cycle.iter().map(|id| series.variant(*id)).collect::<Option<_>>().ok_or(Miss::Unconcerned)?;
    let bad = states.iter().position(|state| state.shape.mood == Mood::Bad);
    states.rotate_left(bad.unwrap_or(0));
    let has_recovered =
        changes.last().and_then(|last| series.variant(last.variant)).is_some_and(|last| last.shape.mood == Mood::Good);
    changes.retain(|sample| !sample.is_detailed() || cycle.contains(&sample.variant));

    let ruling = judge(series, role, &states, &changes, has_recovered, case)?;
    let (unit, ruling) = match states.len() as u64 {
        length @ 3.. if role == Role::State => ("turns", ruling.in_turns_of(length)),
        _ => ("flips", ruling),
    };
    let mut found = Loop { cause: None, ..Loop::new(Rule::FLAPPING_CONDITION, unit, series, ruling) };
    found.variants.retain(|(_, variant)| cycle.contains(&variant.shape.variant));
    if role != Role::Message {
        let message = |state: &&'a Variant| {
            state.quotes.iter().rev().map(|quote| quote.texts().detail).find(|text| !text.is_empty())
        };
        let with_cause = states.iter().filter_map(message).find(|text| error::cause(text).is_some());
        found.error = bad.and_then(|_| message(&states[0])).or(with_cause);
        found.cause = found.error.and_then(error::cause);
        found.cycle = states.iter().map(|state| state.shape.label()).collect();
    }
    Ok(found)
}

fn judge(
    series: &Series<'_>,
    role: Role,
    states: &[&Variant],
    changes: &[Sample],
    has_recovered: bool,
    case: &Case<'_, '_>,
) -> Result<Ruling, Miss> {
    let (policy, length) = (case.policy(), states.len() as u64);
    let with = |mood: Mood| states.iter().filter(|state| state.shape.mood == mood).count() as u64;
    let in_turns = |row: Row, turns: u64| row.needing(row.repeats.max(turns * length.min(4)));
    let test = |row: Row| case.test_some(in_turns(row, 4), series, changes);
    match role {
        _ if case.is_nameless() => test(policy.churn),
        Role::Message => test(policy.returning),
        // A controller that follows the load comes back to a value now and then, but keeps no rhythm.
        Role::Value if series.has_clock && is_regular(changes) => test(policy.flap),
        Role::Value => test(policy.returning),
        // Every rollout, and every scheduled run, leaves one state and comes back to it.
        Role::State if with(Mood::Bad) == 0 && with(Mood::Busy) + 1 >= length => test(policy.returning),
        Role::State if with(Mood::Bad) > 0 && with(Mood::Good) == 0 && length > 2 => {
            // It fails again without having succeeded. Where every step is asserted, one closed turn shows that.
            let turns = if series.shape.strength >= Strength::Asserted { 1 } else { 2 };
            let row = Row {
                name: "failing-turn",
                lasts: 0,
                burst: policy.churn.burst,
                ..policy.flap.needing(turns * length + 1)
            };
            let is_thin = count(changes) <= 2 * (length + 1);
            let ruling =
                case.trial(series).test_without_band(row, if is_thin && has_recovered { &[] } else { changes })?;
            Ok(ruling.capped(if is_thin { Severity::Medium } else { Severity::High }))
        }
        Role::State => {
            strongest([test(policy.flap), case.trial(series).test_without_band(in_turns(policy.fast_flap, 3), changes)])
        }
    }
}

/// Two Events that take turns until the spam filter stops them are a loop, though each is ordinary alone.
fn taking_turns<'a>(series: &Series<'a>, case: &Case<'_, 'a>) -> Decision<'a> {
    let is_partner = |other: &&Series<'a>| {
        other.lag == Lag::Throttled
            && !matches!(other.shape.action, Action::Excused(_) | Action::Progress { .. } | Action::Transition(_))
            && other.count().abs_diff(series.count()) <= 1
            && other.count() + series.count() >= EVENT_BURST
    };
    let pair: Vec<&Series<'a>> = case.all.iter().filter(is_partner).collect();
    let [first, second] = pair[..] else { return Err(Miss::Unconcerned) };
    let is_one_step = first.shape.action.is_pass() || second.shape.action.is_pass();
    if !std::ptr::eq(first, series) || is_one_step {
        return Err(Miss::Unconcerned);
    }
    let row = Row { name: "event-cap", lasts: 0, ..case.policy().write_storm };
    let ruling = case.trial(series).test_without_band(row, &merged([&first.samples[..], &second.samples]))?;
    let variants = vec![first.variants[0], second.variants[0]];
    let cycle = variants.iter().map(|(_, variant)| variant.shape.label()).collect();
    Ok(Loop { variants, cycle, ..Loop::new(Rule::FLAPPING_CONDITION, "flips", series, ruling) })
}

/// The closed walk along the commonest transitions, from the commonest state.
fn cycle_in(changes: &[Sample]) -> Option<Vec<u32>> {
    let visits: Vec<u32> = changes.iter().filter(|sample| sample.is_detailed()).map(|sample| sample.variant).collect();
    // Ties go to what came last, since that is what is still going on.
    let mut steps: HashMap<(u32, u32), (usize, usize)> = HashMap::default();
    for (position, [from, to]) in visits.array_windows().enumerate().filter(|(_, [from, to])| from != to) {
        let step = steps.entry((*from, *to)).or_default();
        *step = (step.0 + 1, position);
    }
    let commonest = |from: Option<u32>| {
        let options = steps.iter().filter(|((start, _), _)| from.is_none_or(|from| from == *start));
        options.max_by_key(|(_, weight)| **weight).map(|(step, _)| *step)
    };
    let mut walk = vec![commonest(None)?.0];
    loop {
        let (_, next) = commonest(walk.last().copied())?;
        if let Some(start) = walk.iter().position(|state| *state == next) {
            return Some(walk.split_off(start));
        }
        walk.push(next);
    }
}
