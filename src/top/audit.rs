//! Writes by user, from audit logs. A request counts once, however many logs and stages record it.

use foldhash::HashMap;

use super::{Measure, coverage, length};
use crate::model::{MINUTE, SourceType, Time};
use crate::recognize::traffic::{Counter, Target, Traffic};

/// A longer time between two logs is a log that is missing, and not a quiet server.
const LONGEST_LULL: i64 = 5 * MINUTE;

pub fn measure(streams: &mut [(String, Traffic)]) -> Measure {
    let mut measure = Measure::default();
    let (mut all, mut extents) = (Traffic::default(), Vec::new());
    for (name, traffic) in streams.iter_mut().filter(|(_, traffic)| traffic.audited > 0) {
        measure.sources.push(coverage::source(name, SourceType::Audit, traffic.audited, traffic.extent));
        extents.extend(traffic.extent);
        all.deeds.extend(traffic.deeds.drain());
        all.writes.extend(std::mem::take(&mut traffic.writes));
    }
    if measure.sources.is_empty() {
        return measure;
    }
    all.writes.sort_unstable_by_key(|write| (write.request, write.deed));
    all.writes.dedup_by_key(|write| write.request);

    let mut by_deed: HashMap<u64, HashMap<Target, u64>> = HashMap::default();
    for write in &all.writes {
        *by_deed.entry(write.deed).or_default().entry(write.target).or_default() += 1;
    }
    let seconds = Some(covered_seconds(extents)).filter(|seconds| *seconds >= 1.0);
    for (key, deed) in all.deeds {
        let Some(targets) = by_deed.remove(&key) else { continue };
        let count = targets.values().sum();
        measure.add(Counter::Writes(deed), count, seconds).targets = targets;
    }
    measure.notes.push(match seconds {
        Some(seconds) => format!("The audit log covers {}.", length(seconds)),
        None => "The audit log covers less than a second, or has no times, so it gives no rate.".to_owned(),
    });
    measure
}

fn covered_seconds(mut extents: Vec<(Time, Time)>) -> f64 {
    extents.sort_unstable();
    extents.dedup_by(|(from, to), (_, end)| {
        let is_joined = from.0 - end.0 <= LONGEST_LULL;
        if is_joined {
            *end = (*end).max(*to);
        }
        is_joined
    });
    extents.iter().map(|(from, to)| to.seconds_since(*from)).sum()
}
