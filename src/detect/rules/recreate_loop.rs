//! An object is created again and again, under one name or under generated ones.

use crate::detect::case::Case;
use crate::detect::decision::{Decision, Loop, Miss, Ruling, strongest};
use crate::detect::pace::is_regular;
use crate::detect::policy::{LONG, Row};
use crate::detect::{backoff, claims, cycles};
use crate::history::Series;
use crate::model::{Excuse, Naming, Rule, Strength};
use crate::recognize::Action;

const UNIT: &str = "re-creations";

pub fn find<'a>(series: &Series<'a>, case: &Case<'_, 'a>) -> Decision<'a> {
    let (Action::Create(naming) | Action::Delete(naming)) = series.shape.action else { return Err(Miss::Unconcerned) };
    if series.shape.strength == Strength::Cyclic && cycles::has_marks(case) {
        return cycles::find(Rule::RECREATE_LOOP, UNIT, series, case);
    }
    let is_create = matches!(series.shape.action, Action::Create(_));
    let opposite = if is_create { Action::Delete(naming) } else { Action::Create(naming) };
    let other_half = case
        .with(|action| action == opposite)
        .filter(|other| other.count() * 2 >= series.count())
        .max_by_key(|other| other.count());
    let ruling = match (naming, other_half) {
        _ if series.shape.strength == Strength::ByHand => Err(Miss::Excused(Excuse::ByHand)),
        (_, Some(_)) if !is_create => Err(Miss::Unconcerned),
        (Naming::OfRevision, _) => revisions(series, case),
        (Naming::Generated, _) => generated(series, other_half, case),
        _ if is_create => named(series, naming, other_half.is_some(), case),
        // What is deleted again was created in between. A line may only say that the deletion is still under way.
        _ if series.shape.strength > Strength::Hinted && !case.is_nameless() => named(series, naming, false, case),
        _ if is_made_by_owner(series, case) => {
            case.test(Row { gap: case.policy().pass_storm.gap, ..case.policy().repeated }, series)
        }
        _ => Err(Miss::Unconcerned),
    }?;
    let writers = [Some(series), other_half].into_iter().flatten().map(|half| half.main().shape.writer());
    Ok(Loop { parties: writers.collect(), ..Loop::new(Rule::RECREATE_LOOP, UNIT, series, ruling) })
}

/// Its owner creates something, which the lines do not name, once for each deletion.
fn is_made_by_owner<'a>(deletes: &Series<'a>, case: &Case<'_, 'a>) -> bool {
    let is_in_step = |creates: &Series<'_>| creates.count().abs_diff(deletes.count()) <= 1;
    deletes.shape.owner().is_some_and(|owner| {
        Case::of(case.court, owner).with(|action| matches!(action, Action::Create(_))).any(is_in_step)
    })
}

fn named<'a>(series: &Series<'a>, naming: Naming, has_deletes: bool, case: &Case<'_, 'a>) -> Result<Ruling, Miss> {
    let policy = case.policy();
    let often = Row { gap: policy.flap.gap, ..policy.repeated };
    match series.shape.strength {
        _ if case.is_nameless() => claims::judge(series, case),
        _ if naming == Naming::Rolled => case.test(Row { gap: policy.churn.gap * 2, ..policy.flap }, series),
        Strength::Proven => case.test(Row { gap: often.gap, ..policy.proven }, series),
        Strength::Requested => case.test(policy.proven, series),
        Strength::Hinted if has_deletes => case.test(Row { gap: policy.proven.gap, ..often }, series),
        Strength::Hinted => claims::judge(series, case),
        // A scheduled run, such as a backup, makes the same things each time.
        Strength::Reported => strongest([
            case.test(Row { gap: policy.proven.gap, ..policy.repeated }, series),
            case.test(policy.repeated, series).map(Ruling::minor),
        ]),
        _ => case.test(policy.repeated, series),
    }
}

fn generated<'a>(series: &Series<'a>, deletes: Option<&Series<'a>>, case: &Case<'_, 'a>) -> Result<Ruling, Miss> {
    let policy = case.policy();
    if backoff::is_doubling(&series.samples) {
        return Err(Miss::Excused(Excuse::BackOff));
    }
    match deletes {
        // Its members are seen to go young and unfinished, one as the next comes.
        Some(deletes)
            if deletes.shape.strength >= Strength::Asserted && turns(series, deletes) >= policy.repeated.repeats =>
        {
            strongest([
                case.test(Row { gap: policy.proven.gap, ..policy.repeated }, series),
                case.test(policy.churn, series),
            ])
        }
        Some(_) => case.test(policy.churn, series),
        // A drain evicts a few of them at once, and a loop one after another.
        None if matches!(series.shape.action, Action::Delete(_))
            && series.shape.strength == Strength::Asserted
            && series.has_clock
            && is_regular(&series.samples) =>
        {
            case.test(Row { lasts: LONG / 2, ..policy.repeated }, series)
        }
        None if matches!(series.shape.action, Action::Delete(_)) => case.test(policy.churn, series),
        // Creates alone may be a scale-up, which is over in seconds and has new grounds at each step.
        None => case.test_some(policy.flood, series, &series.recurring()),
    }
}

/// New revisions are progress, but nobody ships one every minute for long.
fn revisions(series: &Series<'_>, case: &Case<'_, '_>) -> Result<Ruling, Miss> {
    let mut seen = foldhash::HashSet::default();
    let new = Vec::from_iter(series.detailed().copied().filter(|sample| seen.insert(sample.variant)));
    case.test_some(case.policy().churn, series, &new)
}

/// How often a create follows a delete, or a delete a create.
fn turns(creates: &Series<'_>, deletes: &Series<'_>) -> u64 {
    let marked = |series: &Series<'_>, is_create: bool| {
        Vec::from_iter(series.samples.iter().map(|sample| (sample.at, is_create)))
    };
    let mut both = [marked(creates, true), marked(deletes, false)].concat();
    both.sort_unstable();
    both.dedup_by_key(|(_, is_create)| *is_create);
    both.len() as u64
}
