//! What a loop costs the API server and etcd, where its source shows that.

use crate::detect::Loop;
use crate::history::{History, Series};
use crate::model::{Cause, Cost, MINUTE, SourceType, count};
use crate::recognize::Action;

/// Counts all that is done to the object while the loop runs. Reads are left out.
pub fn of<'a>(found: &Loop<'a>, history: &History<'a>) -> Option<Cost> {
    let (first, last) =
        found.ruling.extent.filter(|_| matches!(history.source_type, SourceType::Audit | SourceType::Watch))?;
    let minutes = Some((last.0 - first.0) as f64 / MINUTE as f64).filter(|minutes| *minutes > 0.0)?;
    let rate = |series: &Series<'_>| {
        count(&series.select(|sample| (first.0 + 1..=last.0).contains(&sample.at))) as f64 / minutes
    };
    let all = history.about(found.main().shape.subject());
    let requests = || all.iter().filter(|series| series.shape.action.alters() || series.shape.action == Action::Error);
    // One revision may flip several conditions.
    let flips =
        all.iter().filter(|series| matches!(series.shape.action, Action::Transition(_))).map(rate).fold(0.0, f64::max);
    let stored = |series: &Series<'_>| match series.shape.action {
        Action::Error => Some(0.0),
        Action::IdleWrite(_) if series.shape.cause == Some(Cause::NO_OP_WRITE) => Some(0.0),
        Action::Request(_) if rate(series) > 0.0 => series.idle_share().map(|idle| rate(series) * (1.0 - idle)),
        _ => Some(rate(series)),
    };
    let rounded = |rate: f64| ((rate + flips) * 10.0).round() / 10.0;
    Some(Cost {
        requests_per_minute: (history.source_type == SourceType::Audit).then(|| rounded(requests().map(rate).sum())),
        stored_per_minute: requests().map(stored).sum::<Option<f64>>().map(rounded),
    })
}
