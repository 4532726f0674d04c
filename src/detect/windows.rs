//! The times when a cluster is busy for a reason: installs, upgrades and API outages.

use super::pace::hot_runs;
use super::policy::LONG;
use crate::history::History;
use crate::model::{Cycle, Excuse, MINUTE, SECOND, Time};
use crate::recognize::Action;

/// Controllers catch up for a while after the API comes back.
const AFTERMATH: i64 = MINUTE;
/// An outage is the cluster's when this many controllers saw it, and a controller's own after this many errors.
const WITNESSES: usize = 3;
const OUTAGE_GAP: i64 = 10 * SECOND;

/// From when to when.
type Span = (i64, i64);

#[derive(Clone, Debug, Default)]
pub struct Windows {
    /// Each list is sorted, and its spans do not overlap.
    pub rollouts: Vec<Span>,
    pub outages: Vec<Span>,
    /// The start of an install or upgrade that has not finished.
    pub open_since: Option<i64>,
}

impl Windows {
    pub fn of_cluster(rollouts: &[(Time, Option<Time>)], histories: &[History<'_>]) -> Windows {
        let mut closed: Vec<Span> = rollouts.iter().filter_map(|(start, end)| Some((start.0, (*end)?.0))).collect();
        if rollouts.is_empty() {
            closed.extend(histories.iter().flat_map(rollouts_in_log));
        }
        let open_since = rollouts.first().filter(|(_, end)| end.is_none()).map(|(start, _)| start.0);
        Windows { rollouts: merged(closed), outages: shared_outages(histories), open_since }
    }

    /// These, and the outages that one controller saw for itself.
    pub fn for_history(&self, history: &History<'_>) -> Windows {
        // A history that stops inside a window had no chance to outlive it.
        let is_outlived =
            |(start, end): &Span| history.extent.is_none_or(|(_, last)| !(*start..=*end).contains(&last.0));
        let outlived = |spans: Vec<Span>| spans.into_iter().filter(is_outlived).collect();
        Windows {
            rollouts: outlived(self.rollouts.clone()),
            outages: outlived(merged([self.outages.clone(), outages(history)].concat())),
            open_since: self.open_since,
        }
    }

    pub fn excuse_at(&self, at: i64) -> Option<Excuse> {
        let holds = |spans: &[Span]| {
            spans[..spans.partition_point(|(start, _)| *start <= at)].last().is_some_and(|(_, end)| at <= *end)
        };
        holds(&self.rollouts).then_some(Excuse::Rollout).or(holds(&self.outages).then_some(Excuse::Outage))
    }
}

fn shared_outages(histories: &[History<'_>]) -> Vec<Span> {
    let seen = histories.iter().flat_map(|history| merged(outages(history)));
    let mut edges: Vec<(i64, bool)> = seen.flat_map(|(start, end)| [(start, true), (end, false)]).collect();
    edges.sort_unstable();
    let (mut shared, mut seen_by, mut start) = (Vec::new(), 0, 0);
    for (at, is_start) in edges {
        seen_by += usize::from(is_start);
        match (seen_by, is_start) {
            (WITNESSES, true) => start = at,
            (WITNESSES, false) => shared.push((start, at)),
            _ => {}
        }
        seen_by -= usize::from(!is_start);
    }
    merged(shared)
}

/// Errors that go on for long are one broken endpoint, which excuses nothing else.
fn outages(history: &History<'_>) -> Vec<Span> {
    let errors = history.mark(Action::Outage).filter(|series| series.has_clock);
    let runs = errors.into_iter().flat_map(|series| hot_runs(&series.samples, WITNESSES as u64, OUTAGE_GAP));
    let spans = runs.map(|run| (run[0].at, run[run.len() - 1].at));
    spans.filter(|(start, end)| end - start < LONG).map(|(start, end)| (start, end + AFTERMATH)).collect()
}

/// From each cycle of a rollout to the next success, or the next steady cycle.
fn rollouts_in_log(history: &History<'_>) -> Vec<Span> {
    let marks = |cycle: Cycle| {
        history.mark(Action::Cycle(cycle)).filter(|series| series.has_clock).map_or(&[][..], |series| &series.samples)
    };
    let next_settled = |at: i64| {
        let settled = [Cycle::Steady, Cycle::Succeeded].map(marks).into_iter();
        settled
            .filter_map(|marks| marks.get(marks.partition_point(|mark| mark.at < at)))
            .map(|mark| (at, mark.at))
            .min()
    };
    marks(Cycle::Rollout).iter().filter_map(|mark| next_settled(mark.at)).collect()
}

fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_unstable();
    spans.dedup_by(|next, open| {
        let overlaps = next.0 <= open.1;
        open.1 = if overlaps { open.1.max(next.1) } else { open.1 };
        overlaps
    });
    spans
}
