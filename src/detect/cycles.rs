//! Judges what a controller does once in each sync cycle. Cycles are minutes apart, so no rate would find it.

use super::draft::Draft;
use super::judge::Judge;
use super::ruling::Ruling;
use super::series::Series;
use crate::model::{Cycles, Rule, Severity};

/// One correction is an edit being undone. The same one in the next cycle is a loop.
const CONSECUTIVE: usize = 2;
/// Or one in this many cycles, for long enough.
const SPARSEST: usize = 3;

pub fn find(rule: Rule, unit: &'static str, series: &Series<'_>, judge: &Judge<'_>) -> Option<Draft> {
    let Some(marks) = judge.history.cycles() else {
        let ruling = Ruling::of(&series.points, series.has_clock, Severity::Medium, None);
        return (ruling.count >= CONSECUTIVE as u64).then(|| Draft::new(rule, unit, series, ruling, judge));
    };
    let cycle_of = |at: i64| marks.points.partition_point(|mark| mark.at <= at);
    let mut hits: Vec<usize> = series.recent().map(|point| cycle_of(point.at)).collect();
    hits.dedup();
    let latest_streak = hits.chunk_by(|a, b| a + 1 == *b).rfind(|streak| streak.len() >= CONSECUTIVE);
    // A slower rival undoes the correction only every second or third cycle.
    let is_frequent = hits.rchunks(judge.proven(1).repeats as usize).next().is_some_and(|latest| {
        latest.len() as u64 == judge.proven(1).repeats
            && marks.points.len() - latest[0] <= SPARSEST * latest.len()
            && marks.points.len() - latest[latest.len() - 1] <= SPARSEST
    });
    // The last cycle may have been cut off before it reached this object.
    let is_going = is_frequent || latest_streak?.last()? + 1 >= marks.points.len();
    let ongoing = if is_going && judge.history.is_stale { None } else { Some(is_going) };

    let recent: u64 = series.recent().map(|point| point.repeats).sum();
    let total = marks.count() + u64::from(hits[0] == 0);
    let hit = (hits.len() as u64 * series.count() / recent).min(total);
    if !is_going && hit < judge.storm_repeats() {
        return None;
    }
    let ruling = Ruling::of(&series.points, series.has_clock, Severity::Medium, ongoing);
    Some(Draft { cycles: Some(Cycles { hit, total }), ..Draft::new(rule, unit, series, ruling, judge) })
}
