//! How fast events come.

use std::num::NonZeroU32;

use super::series::{Point, count};
use crate::config::thresholds::Thresholds;
use crate::model::{Action, MINUTE, SECOND};

/// The pace is judged over this many repeats at a time.
const STRIDE: u64 = 10;

/// The least that a storm begins with.
#[derive(Clone, Copy, Debug)]
pub struct Burst {
    pub repeats: usize,
    pub within: i64,
}

#[derive(Clone, Copy)]
pub struct Bursts {
    passes: Burst,
    untied: Burst,
}

impl Bursts {
    pub fn new(thresholds: &Thresholds) -> Bursts {
        let repeats = stride(thresholds.storm_repeats.get().into()) as usize;
        let at_pace = |per_minute: NonZeroU32| Burst { repeats, within: STRIDE as i64 * (gap_at(per_minute) + 1) };
        Bursts { passes: at_pace(thresholds.passes_per_minute), untied: at_pace(thresholds.writes_per_minute) }
    }

    /// `None` for an action that can be a loop at any pace.
    pub fn of(&self, action: Action) -> Option<Burst> {
        match action {
            Action::Pass | Action::PassEnd | Action::Mention => Some(self.passes),
            Action::Untied => Some(self.untied),
            _ => None,
        }
    }
}

pub fn gap_at(per_minute: NonZeroU32) -> i64 {
    MINUTE / i64::from(per_minute.get())
}

pub fn stride(repeats: u64) -> u64 {
    repeats.clamp(2, STRIDE)
}

/// A slow pass took `length`, and the next began as soon as it ended, `gap` after it had begun.
pub fn is_back_to_back(gap: i64, length: i64) -> bool {
    let idle = gap - length;
    length >= SECOND && idle <= (length / 8).clamp(SECOND, 3 * SECOND) && idle * 2 <= length
}

/// The stretches in which every `stride` repeats come at a mean gap of `gap` or less.
pub fn hot_runs(points: &[Point], stride: u64, gap: i64) -> Vec<&[Point]> {
    let mut runs: Vec<(usize, usize)> = Vec::new();
    let (mut start, mut repeats) = (0, 0);
    for (end, point) in points.iter().enumerate() {
        let was_full = repeats >= stride;
        repeats += point.repeats;
        while was_full && start + 1 < end && repeats - points[start].repeats >= stride {
            repeats -= points[start].repeats;
            start += 1;
        }
        if repeats < stride || mean_gap(&points[start..=end]).is_some_and(|mean| mean > gap) {
            continue;
        }
        match runs.last_mut() {
            Some((_, last)) if *last >= start => *last = end,
            _ => runs.push((start, end)),
        }
    }
    runs.into_iter().map(|(start, end)| &points[start..=end]).collect()
}

pub fn span(points: &[Point]) -> i64 {
    points.first().zip(points.last()).map_or(0, |(first, last)| last.at - first.at)
}

pub fn mean_gap(points: &[Point]) -> Option<i64> {
    let later = count(points.get(1..)?);
    (later > 0).then(|| span(points) / later as i64)
}

/// The latest gaps between repeats, oldest first.
pub fn latest_gaps(points: &[Point]) -> Vec<i64> {
    let latest = &points[points.len().saturating_sub(STRIDE as usize + 3)..];
    latest.windows(2).map(|pair| pair[1].at - pair[0].at).collect()
}

/// A long pause that keeps coming back: it ignores one or two odd ones, and the short gaps inside a burst.
pub fn usual_pause(points: &[Point]) -> i64 {
    let mut gaps = latest_gaps(points);
    gaps.sort_unstable_by(|a, b| b.cmp(a));
    gaps.get((gaps.len() / 3).min(2)).copied().unwrap_or(0)
}
