//! How fast events come.

use crate::model::{Sample, count};

/// The pace is judged over this many repeats at a time.
const STRIDE: u64 = 10;
/// So many gaps tell the present rhythm.
const LATEST_GAPS: usize = 12;

/// The stretches of `repeats` or more in which the mean gap stays at `gap` or under.
pub fn hot_runs(samples: &[Sample], repeats: u64, gap: i64) -> Vec<&[Sample]> {
    let stride = repeats.clamp(2, STRIDE);
    let mut runs: Vec<(usize, usize)> = Vec::new();
    // The window holds its first sample as one event, and `later` more.
    let (mut start, mut later) = (0, 0);
    for (end, sample) in samples.iter().enumerate() {
        later += if end > 0 { u64::from(sample.repeats) } else { 0 };
        while start + 1 < end && later - u64::from(samples[start + 1].repeats) + 1 >= stride {
            start += 1;
            later -= u64::from(samples[start].repeats);
        }
        // The other events of an estimate came before its time.
        let is_full = later + if samples[start].is_estimate { 1 } else { u64::from(samples[start].repeats) } >= stride;
        if !is_full || (sample.at - samples[start].at) / later.max(1) as i64 > gap {
            continue;
        }
        match runs.last_mut() {
            Some((_, last)) if *last >= start => *last = end,
            _ => runs.push((start, end)),
        }
    }
    runs.into_iter().map(|(start, end)| &samples[start..=end]).filter(|run| count(run) >= repeats).collect()
}

pub fn span(samples: &[Sample]) -> i64 {
    samples.first().zip(samples.last()).map_or(0, |(first, last)| last.at - first.at)
}

pub fn mean_gap(samples: &[Sample]) -> Option<i64> {
    let later = count(samples.get(1..)?);
    (later > 0).then(|| span(samples) / later as i64)
}

/// The mean gap in the second half of the time, which leaves out how a loop began.
pub fn present_gap(samples: &[Sample]) -> Option<i64> {
    let middle = samples.last()?.at - span(samples) / 2;
    let start = samples.partition_point(|sample| sample.at < middle);
    mean_gap(&samples[start.min(samples.len().saturating_sub(LATEST_GAPS / 2 + 1))..])
}

/// The latest gaps between repeats, oldest first.
pub fn latest_gaps(samples: &[Sample]) -> Vec<i64> {
    let latest = &samples[samples.len().saturating_sub(LATEST_GAPS + 1)..];
    latest.array_windows().map(|[before, after]| (after.at - before.at) / i64::from(after.repeats.max(1))).collect()
}

/// A long pause that keeps coming back: it ignores one or two odd ones, and the short gaps inside a burst.
pub fn usual_pause(samples: &[Sample]) -> i64 {
    let mut gaps = latest_gaps(samples);
    gaps.sort_unstable_by(|a, b| b.cmp(a));
    gaps.get((gaps.len() / 3).min(2)).copied().unwrap_or(0)
}

/// The latest gaps are known and all much the same, as when a machine and not a person sets the pace.
pub fn is_regular(samples: &[Sample]) -> bool {
    let mut gaps = latest_gaps(samples);
    gaps.sort_unstable();
    !samples.iter().rev().take(gaps.len()).any(|sample| sample.is_estimate)
        && gaps.len() > 4
        && gaps[gaps.len() - 2] <= gaps[1] * 2
}

/// Several sequences as one, in order.
pub fn merged<'s>(sequences: impl IntoIterator<Item = &'s [Sample]>) -> Vec<Sample> {
    let mut all: Vec<Sample> = sequences.into_iter().flatten().copied().collect();
    all.sort_by_key(|sample| (sample.at, sample.line));
    all
}
