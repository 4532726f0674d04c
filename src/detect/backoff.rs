//! Tells working back-off from retries that nothing slows.

use super::pace::{latest_gaps, span};
use crate::model::{SECOND, Sample};

/// Back-off that starts again before it waits for this long has slowed nothing.
const SLOWED: i64 = 2 * SECOND;
/// By so many tries, back-off waits for minutes, whatever else triggers a pass in between.
const LONGEST_SPELL: usize = 30;
const SHORTEST_SPELL: usize = 6;
/// A gap this many times shorter than the one before it is a new start.
const DROP: i64 = 8;

pub fn is_working(errors: &[Sample]) -> bool {
    is_doubling(errors) || starts_anew_after_each_recovery(errors)
}

/// The latest gaps grow by half at least.
pub fn is_doubling(samples: &[Sample]) -> bool {
    latest_gaps(samples)
        .last_chunk::<4>()
        .is_some_and(|gaps| gaps.array_windows().all(|[before, after]| after * 2 > before * 3) && gaps[3] > 2 * SLOWED)
}

/// How long the next wait may be if the waits are growing, and else zero. Each turn may be one event or two.
pub fn next_wait(samples: &[Sample]) -> i64 {
    let gaps = latest_gaps(samples);
    let growing = |events: usize| {
        let waits: Vec<i64> =
            gaps.rchunks_exact(events).take(3).filter_map(|turn| turn.iter().copied().max()).collect();
        let [last, before, first] = waits[..] else { return None };
        (last * 2 > before * 3 && before * 2 > first * 3 && first >= SLOWED).then_some(last * 4)
    };
    growing(1).or_else(|| growing(2)).unwrap_or(0)
}

/// Most of the errors come in spells that begin fast and slow down.
fn starts_anew_after_each_recovery(errors: &[Sample]) -> bool {
    let exact = &errors
        [errors.iter().rposition(|sample| !sample.is_detailed() || sample.is_estimate).map_or(0, |last| last + 1)..];
    // A timer that fires just after a retry makes one short gap, and a new start makes several.
    let is_start = |at: &usize| {
        let pause = exact[*at].at - exact[at - 1].at;
        pause >= SLOWED && exact.get(at + 3).is_some_and(|soon| (soon.at - exact[*at].at) * DROP <= pause)
    };
    let edges: Vec<usize> = [0].into_iter().chain((1..exact.len()).filter(is_start)).chain([exact.len()]).collect();
    let is_damped = |spell: &&[Sample]| {
        (SHORTEST_SPELL..=LONGEST_SPELL).contains(&spell.len())
            && span(spell) >= SLOWED
            && span(&spell[..spell.len() / 2]) * DROP <= span(spell)
    };
    let damped: usize =
        edges.array_windows().map(|[from, to]| &exact[*from..*to]).filter(is_damped).map(<[_]>::len).sum();
    damped * 3 >= exact.len() * 2 && damped > 0
}
