//! Turns histories into decisions, by one policy. It knows no program, format, user or object by name.

mod backoff;
mod case;
mod claims;
mod cycles;
mod decision;
mod episodes;
mod excuses;
mod neighbours;
mod pace;
mod policy;
mod rules;
mod windows;

pub use case::{Case, Court};
pub use decision::{Decision, Loop, Miss, Ruling, Seen, seconds};
pub use policy::{Policy, Row};
pub use windows::Windows;

use crate::history::{Series, Track};
use crate::model::{Strength, Subject};
use crate::recognize::Action;
use crate::spread;

/// Every decision about the subjects of one history that repeat enough to need one.
pub fn judge<'a>(court: &Court<'a>, threads: usize) -> Vec<(Subject<'a>, Vec<Decision<'a>>)> {
    let history = court.history;
    let is_repeated = |track: &Track| {
        let shape = track.shape();
        let least = match shape.action {
            Action::Cycle(_) | Action::Outage | Action::Progress { .. } => return false,
            Action::IdleWrite(_) => 1,
            _ if shape.strength == Strength::Cyclic || shape.action == Action::Error => 2,
            action if action.is_weak() => court.policy.least_if_weak(),
            _ => court.policy.corrective.repeats.min(3),
        };
        track.count() >= least || history.has_several_files()
    };
    let decided = spread::map(&history.subjects(is_repeated), threads, |keys| {
        let case = Case::of_tracks(court, keys)?;
        let decisions = case.all.iter().flat_map(|series| decide(series, &case));
        Some((case.subject, decisions.filter(|decision| matches!(decision, Ok(_) | Err(Miss::Excused(_)))).collect()))
    });
    decided.into_iter().flatten().collect()
}

/// What each rule that is about this series makes of it.
pub fn decide<'a>(series: &Series<'a>, case: &Case<'_, 'a>) -> Vec<Decision<'a>> {
    if let Action::Excused(excuse) = series.shape.action {
        return vec![Err(Miss::Excused(excuse))];
    }
    let unless_excused = |found: Loop<'a>| match excuses::of_subject(case).or_else(|| excuses::of_loop(&found, case)) {
        Some(excuse) if !excuses::is_partial(excuse, &found, case) => Err(Miss::Excused(excuse)),
        None if !excuses::is_doubtful(&found, case) => Ok(found),
        _ => Ok(Loop { ruling: found.ruling.clone().minor(), ..found }),
    };
    let decisions = rules::ALL.iter().map(|find| find(series, case).and_then(unless_excused));
    decisions.filter(|decision| !matches!(decision, Err(Miss::Unconcerned))).collect()
}
