//! Judges what a controller does once in each sync cycle. Cycles are minutes apart, so it counts them, and not time.

use super::case::Case;
use super::decision::{Decision, Loop, Miss, Ruling, Seen};
use super::pace::hot_runs;
use super::policy::Row;
use crate::history::Series;
use crate::model::{Cycle, Cycles, Excuse, Rule, Sample, Severity, count};
use crate::recognize::Action;

/// One correction is an edit being undone. The same one in the next cycle is a loop.
const ROW: Row = Row { name: "every-cycle", repeats: 2, gap: 1, lasts: 0, burst: 0, unclocked: 2 };
/// A slower rival undoes the correction only in one of this many cycles.
const SPARSEST: i64 = 3;

pub fn has_marks(case: &Case<'_, '_>) -> bool {
    case.court.history.marks.iter().any(|marks| matches!(marks.shape.action, Action::Cycle(_)))
}

pub fn find<'a>(rule: Rule, unit: &'static str, series: &Series<'a>, case: &Case<'_, 'a>) -> Decision<'a> {
    let history = case.court.history;
    let marks = |cycle: Cycle| history.mark(Action::Cycle(cycle)).map_or(&[][..], |marks| &marks.samples);
    let (steady, rollouts) = (marks(Cycle::Steady), marks(Cycle::Rollout));
    let latest =
        |marks: &[Sample], at: i64| marks[..marks.partition_point(|mark| mark.at <= at)].last().map(|mark| mark.at);
    // An install or upgrade writes by design. Before any mark, only an update proves a difference.
    let samples = series.select(|sample| match (latest(steady, sample.at), latest(rollouts, sample.at)) {
        (None, None) => series.shape.action.written().is_some(),
        (steady, rollout) => steady > rollout,
    });
    let below = Miss::Below(ROW, Seen::of(&samples, series.has_clock));
    if count(&samples) < ROW.repeats {
        return Err(if series.count() < ROW.repeats { below } else { Miss::Excused(Excuse::Rollout) });
    }
    let describe = |samples: &[Sample], ongoing: Option<bool>| {
        Loop::new(rule, unit, series, Ruling::of(ROW.name, samples, series.has_clock, Severity::Medium, ongoing))
    };
    if steady.is_empty() {
        return Ok(describe(&samples, None));
    }

    let (hits, enough) = (hits(&samples, steady), case.policy().proven.repeats);
    let total = count(steady) + u64::from(hits[0].at == 0);
    let episodes =
        [(ROW.repeats, ROW.gap), (enough, SPARSEST)].map(|(repeats, gap)| (hot_runs(&hits, repeats, gap), gap));
    // The last cycle may have been cut off before it reached this object.
    let reaches_end = |episode: &&[Sample], gap: i64| episode[episode.len() - 1].at + gap >= count(steady) as i64;
    let is_going = episodes.iter().any(|(episodes, gap)| episodes.last().is_some_and(|last| reaches_end(last, *gap)));
    let all = episodes.iter().flat_map(|(episodes, _)| episodes);
    let counted = all.filter(|episode| is_going || count(episode) >= enough);
    let bounds = counted.map(|episode| (episode[0].token, episode[episode.len() - 1].token));
    let (first, last) = bounds.reduce(|(a, b), (c, d)| (a.min(c), b.max(d))).ok_or(below)?;
    let hit: u64 =
        hits.iter().filter(|hit| (first..=last).contains(&hit.token)).map(|hit| u64::from(hit.repeats)).sum();
    let end = hits.iter().find(|hit| hit.token > last).map_or(samples.len(), |next| next.token as usize);
    let ongoing = (!is_going || !history.is_stale).then_some(is_going);
    Ok(Loop { cycles: Some(Cycles { hit: hit.min(total), total }), ..describe(&samples[first as usize..end], ongoing) })
}

/// The cycles that had an event, each as a sample at the cycle's number. Its token is the place of the event.
fn hits(samples: &[Sample], marks: &[Sample]) -> Vec<Sample> {
    let mut hits: Vec<Sample> = Vec::new();
    let (mut passed, mut next) = (0, 0);
    for (place, sample) in samples.iter().enumerate() {
        while let Some(mark) = marks.get(next).filter(|mark| mark.at <= sample.at) {
            (passed, next) = (passed + i64::from(mark.repeats), next + 1);
        }
        // Old marks stand for many cycles each, evenly spread.
        let within = marks.get(next).zip(next.checked_sub(1).map(|last| marks[last].at)).map_or(0, |(mark, from)| {
            (i128::from(mark.repeats) * i128::from(sample.at - from) / i128::from(mark.at - from)) as i64
        });
        let (at, before) = (passed + within, hits.last().map_or(-1, |hit| hit.at));
        let repeats = i64::from(sample.repeats).min(at - before + i64::from(sample.is_estimate)) as u32;
        if repeats > 0 {
            hits.push(Sample { at, repeats, token: place as u32, ..*sample });
        }
    }
    hits
}
