//! Writes by user, from APIRequestCounts.

use std::collections::BTreeMap;

use super::{Measure, coverage, length};
use crate::analysis::Counted;
use crate::model::{HOUR, SourceType, Time};
use crate::recognize::traffic::{Counter, RequestCount};

/// The API server empties the coming hour, which leaves this many whole ones before the current.
const WHOLE_HOURS: i64 = 22;

pub fn measure(counted: &Counted) -> Measure {
    let mut measure = Measure::default();
    let mut found: Vec<(&str, &RequestCount)> = Vec::new();
    for (name, traffic) in counted.streams.iter().filter(|(_, traffic)| !traffic.request_counts.is_empty()) {
        measure.sources.push(coverage::source(name, SourceType::Snapshot, traffic.request_counts.len() as u64, None));
        found.extend(traffic.request_counts.iter().map(|count| (name.as_str(), count)));
    }
    // Of the copies of one object, the newest ends up in the map.
    found.sort_by_key(|(_, count)| count.version);
    let newest: BTreeMap<_, _> = found.into_iter().map(|found| ((&found.1.name, &found.1.uid), found)).collect();
    let mut bundles: BTreeMap<Option<Time>, Vec<&RequestCount>> = BTreeMap::new();
    for (source, count) in newest.into_values() {
        bundles.entry(gather_time(source, &counted.gather_times)).or_default().push(count);
    }

    for (gathered, counts) in bundles {
        let seconds = covered_seconds(&counts, gathered);
        for (deed, count) in counts.iter().flat_map(|count| &count.writes) {
            measure.add(Counter::Writes(deed.clone()), *count, seconds);
        }
        let span = match seconds {
            Some(seconds) => format!("cover about {}", length((seconds / 60.0).round() * 60.0)),
            None => {
                "do not say when they were taken, so they give no rate (--show-managed-fields adds that)".to_owned()
            }
        };
        measure
            .notes
            .push(format!("The APIRequestCounts {span}, and name only each hour's busiest users of a resource."));
    }
    measure
}

/// From the nearest folder above the source that has one.
fn gather_time(source: &str, gather_times: &[(String, Time)]) -> Option<Time> {
    let folders = gather_times.iter().map(|(path, time)| (path.trim_end_matches(|c| c != '/'), *time));
    folders.filter(|(folder, _)| source.starts_with(folder)).max().map(|(_, time)| time)
}

fn covered_seconds(counts: &[&RequestCount], gathered: Option<Time>) -> Option<f64> {
    let hours = counts.iter().fold(0, |hours, count| hours | count.hours);
    let Some(end) = counts.iter().filter_map(|count| count.updated).max().or(gathered) else {
        // In a full day, it matters little how far the current hour has come.
        return (i64::from(hours.count_ones()) > WHOLE_HOURS).then_some((WHOLE_HOURS as f64 + 0.5) * 3600.0);
    };
    let this_hour = end.0.div_euclid(HOUR);
    let oldest_hour = (this_hour - WHOLE_HOURS..=this_hour).find(|hour| hours >> hour.rem_euclid(24) & 1 == 1)?;
    let created = counts.iter().filter_map(|count| count.created).min();
    let start = Time(oldest_hour * HOUR).max(created.unwrap_or_default());
    Some(end.seconds_since(start)).filter(|seconds| *seconds >= 60.0)
}
