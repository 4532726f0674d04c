//! The times when a cluster is busy for a reason: installs, upgrades and API outages.

use super::history::History;
use super::pace::hot_runs;
use crate::model::{Action, MINUTE, SECOND, Time, aspect};

/// Controllers catch up for a while after the API comes back.
const AFTERMATH: i64 = MINUTE;
/// Errors that go on for longer are one broken endpoint, which excuses nothing else.
const LONGEST_OUTAGE: i64 = 10 * MINUTE;
/// An outage is the cluster's when this many controllers saw it.
const WITNESSES: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Windows {
    /// Sorted, and not overlapping.
    closed: Vec<(i64, i64)>,
    /// The start of an install or upgrade that has not finished.
    pub open_since: Option<i64>,
}

impl Windows {
    pub fn of_cluster(rollouts: &[(Time, Option<Time>)], histories: &[History<'_>]) -> Windows {
        let mut closed: Vec<(i64, i64)> =
            rollouts.iter().filter_map(|(start, end)| Some((start.0, (*end)?.0))).collect();
        if rollouts.is_empty() {
            closed.extend(histories.iter().flat_map(rollouts_in_log));
        }
        let mut edges: Vec<(i64, bool)> = histories
            .iter()
            .flat_map(|history| merged(outages(history)))
            .flat_map(|(start, end)| [(start, true), (end, false)])
            .collect();
        edges.sort_unstable();
        let (mut seen_by, mut start) = (0, 0);
        for (at, is_start) in edges {
            seen_by += usize::from(is_start);
            match (seen_by, is_start) {
                (WITNESSES, true) => start = at,
                (WITNESSES, false) => closed.push((start, at)),
                _ => {}
            }
            seen_by -= usize::from(!is_start);
        }
        Windows {
            closed: merged(closed),
            open_since: rollouts.first().filter(|(_, end)| end.is_none()).map(|(start, _)| start.0),
        }
    }

    /// These, and the outages that one controller saw for itself.
    pub fn for_history(&self, history: &History<'_>) -> Windows {
        let mut closed = merged([self.closed.clone(), outages(history)].concat());
        // A history that stops inside a window had no chance to outlive it.
        closed.retain(|(start, end)| history.extent.is_none_or(|(_, last)| !(*start..=*end).contains(&last.0)));
        Windows { closed, open_since: self.open_since }
    }

    pub fn contains(&self, at: i64) -> bool {
        self.closed[..self.closed.partition_point(|(start, _)| *start <= at)].last().is_some_and(|(_, end)| at <= *end)
    }
}

fn outages(history: &History<'_>) -> Vec<(i64, i64)> {
    let errors = history.general.iter().filter(|series| series.shape.action == Action::Outage && series.has_clock);
    let runs = errors
        .flat_map(|series| hot_runs(&series.points, 3, 10 * SECOND))
        .map(|run| (run[0].at, run[run.len() - 1].at));
    runs.filter(|(start, end)| end - start < LONGEST_OUTAGE).map(|(start, end)| (start, end + AFTERMATH)).collect()
}

/// From each cycle that is not a Reconciling one to the next success, or the next that is.
fn rollouts_in_log(history: &History<'_>) -> Vec<(i64, i64)> {
    let cycles = history.general.iter().filter(|series| series.shape.action == Action::Cycle && series.has_clock);
    let (settled, others): (Vec<_>, Vec<_>) =
        cycles.partition(|series| [aspect::RECONCILING, aspect::SUCCEEDED].contains(&series.shape.aspect()));
    let next_settled = |at: i64| {
        let later =
            settled.iter().filter_map(|series| series.points.get(series.points.partition_point(|mark| mark.at < at)));
        later.map(|mark| (at, mark.at)).min()
    };
    others.iter().flat_map(|series| series.recent()).filter_map(|point| next_settled(point.at)).collect()
}

fn merged(mut windows: Vec<(i64, i64)>) -> Vec<(i64, i64)> {
    windows.sort_unstable();
    windows.dedup_by(|next, open| {
        let overlaps = next.0 <= open.1;
        open.1 = if overlaps { open.1.max(next.1) } else { open.1 };
        overlaps
    });
    windows
}
