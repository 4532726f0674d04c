//! Holds repeats against a row of the policy: whether they are a loop, how bad, and whether it is still going.
//!
//! A loop is a set of episodes: the stretches in which the repeats keep the row's pace.

use super::backoff;
use super::decision::{Miss, Ruling, Seen, seconds};
use super::pace::{hot_runs, present_gap, span, usual_pause};
use super::policy::{A_MOMENT, FAST, LONG, Row, SUSTAINED};
use super::windows::Windows;
use crate::history::History;
use crate::model::{Excuse, MINUTE, SECOND, Sample, Severity, count};

/// The share of an input, in tenths, that counts as most of it.
const MOST: i64 = 6;
/// An excerpt that is one storm from end to end needs only this long, or else several times the repeats.
const SHORTEST_EXCERPT: i64 = 4 * SECOND;
/// So many times the repeats that the slowest storm has in its least time are a rush.
const RUSH: u64 = 4;
/// Any loop may pause for a fifth of the input, within these bounds, and still be going.
const GRACE: (i64, i64) = (5 * SECOND, 45 * SECOND);

/// The repeats of one subject, and what is known around them.
#[derive(Clone, Copy)]
pub struct Trial<'t> {
    pub history: &'t History<'t>,
    pub windows: &'t Windows,
    pub has_clock: bool,
    /// How long the source may stay silent about a loop that goes on.
    pub lag: i64,
}

impl Trial<'_> {
    pub fn test(&self, row: Row, samples: &[Sample]) -> Result<Ruling, Miss> {
        self.test_without_band(row, samples).or_else(|miss| {
            let mut near = row.band().into_iter().filter_map(|band| self.test_without_band(band, samples).ok());
            near.find(|ruling| ruling.severity > Severity::Low).map(Ruling::minor).ok_or(miss)
        })
    }

    pub fn test_without_band(&self, row: Row, samples: &[Sample]) -> Result<Ruling, Miss> {
        let below =
            |samples: &[Sample], was_hot: bool| Miss::Below(row, Seen { was_hot, ..Seen::of(samples, self.has_clock) });
        if count(samples) < if self.has_clock { row.repeats } else { row.unclocked } {
            return Err(below(samples, false));
        }
        if !self.has_clock {
            return self.by_order(row, samples).ok_or_else(|| below(samples, true));
        }
        let episodes = hot_runs(samples, row.repeats, row.gap);
        let latest = *episodes.last().ok_or_else(|| below(samples, false))?;
        let largest = episodes.iter().copied().max_by_key(|episode| count(episode)).unwrap_or(latest);
        let ongoing = self.ongoing(latest);
        let is_live = ongoing != Some(false) && self.outlives_excuses(row, latest);
        let pace = self.pace(if is_live { latest } else { largest });
        let severity = match () {
            () if is_live && ongoing.is_some() && pace.is_some_and(|gap| gap <= FAST) => Severity::High,
            () if is_live || self.ran_long(row, &episodes) => Severity::Medium,
            () if count(largest) >= row.burst => Severity::Low,
            () => return Err(self.excuse(largest).map_or_else(|| below(largest, true), Miss::Excused)),
        };
        Ok(Ruling { period: pace.map(seconds), ..Ruling::of(row.name, &episodes.concat(), true, severity, ongoing) })
    }

    /// `None` where the input cannot tell.
    pub fn ongoing(&self, episode: &[Sample]) -> Option<bool> {
        let last = episode.last()?.at;
        // A loop that is only backing off is not over.
        let pause = (usual_pause(episode) * 5 / 2).max(backoff::next_wait(episode));
        let Some((start, end)) = self.history.extent else { return Some(true) };
        let is_near = |pause: i64| end.0 - last <= pause.max(((end.0 - start.0) / 5).clamp(GRACE.0, GRACE.1));
        match () {
            () if !is_near(pause.max(self.lag)) => Some(false),
            () if self.history.is_stale || (self.lag > LONG && !is_near(pause)) => None,
            () => Some(true),
        }
    }

    /// What excuses all of an episode, or its end.
    pub fn excuse(&self, episode: &[Sample]) -> Option<Excuse> {
        let closed = self.windows.excuse_at(episode[episode.len() / 2].at);
        closed.or(self.is_in_open_rollout(episode).then_some(Excuse::Rollout))
    }

    /// With no clock, a watch still shows what was going on at its end. A tally does not.
    fn by_order(&self, row: Row, samples: &[Sample]) -> Option<Ruling> {
        let lines = self.history.lines as i64;
        let is_recent = lines - samples.last()?.at <= (3 * usual_pause(samples)).max(lines / 5) || samples.len() == 1;
        let ongoing = self.history.is_in_order.then_some(is_recent && self.history.silence <= LONG);
        let severity = if ongoing == Some(false) { Severity::Low } else { Severity::Medium };
        (severity > Severity::Low || count(samples) >= row.burst)
            .then(|| Ruling::of(row.name, samples, false, severity, ongoing))
    }

    fn outlives_excuses(&self, row: Row, episode: &[Sample]) -> bool {
        // One late repeat after a burst is no sign that the burst goes on.
        let longest_pause = (usual_pause(episode) * 6).max(2 * MINUTE);
        let is_straggler =
            |[before, after]: &[Sample; 2]| (after.at - before.at) / i64::from(after.repeats.max(1)) > longest_pause;
        let tail = episode.array_windows().rposition(is_straggler).map_or(episode, |before| &episode[before + 1..]);
        let unexcused = self.unexcused(tail);
        let (needed, timed) =
            if row.is_storm() { (row.repeats, &unexcused[..]) } else { (row.repeats.min(3), episode) };
        count(&unexcused) >= needed && self.lasts(row, timed) && !self.is_in_open_rollout(episode)
    }

    fn lasts(&self, row: Row, episode: &[Sample]) -> bool {
        let is_telling = span(episode) >= SHORTEST_EXCERPT || count(episode) >= row.repeats * 3;
        // A source that has fallen behind cut the episode short.
        let is_cut = self.lag > 0 && !row.is_storm() && is_telling;
        // It began before the clock did, so its length is not known, and what suffices with no clock still does.
        let began_unseen = self.history.backlog_end.zip(episode.first()).is_some_and(|(end, first)| first.at <= end.0);
        // Far more repeats than the row asks for make up for some of the time.
        let rush = (row.lasts / row.gap.max(1)) as u64 * RUSH;
        let is_rush = row.gap < FAST / 2
            && span(episode) >= A_MOMENT
            && span(episode) as u64 * count(episode) >= row.lasts as u64 * rush.max(row.repeats * 2);
        is_cut
            || is_rush
            || (began_unseen && count(episode) >= row.unclocked)
            || span(episode) >= row.lasts
            || (row.lasts <= SUSTAINED && is_telling && self.is_most_of_input(span(episode)))
    }

    /// An install or upgrade that has not finished excuses a loop that began in it, but not for ever.
    fn is_in_open_rollout(&self, episode: &[Sample]) -> bool {
        self.windows.open_since.is_some_and(|start| start <= episode[0].at) && span(episode) < LONG
    }

    /// Short bursts never add up, or enough healthy days would.
    fn ran_long(&self, row: Row, episodes: &[&[Sample]]) -> bool {
        let unexcused =
            episodes.iter().filter(|episode| !self.is_in_open_rollout(episode)).map(|episode| self.unexcused(episode));
        let lasting =
            unexcused.filter(|episode| count(episode) >= row.repeats * 2 && span(episode) >= row.lasts.max(SUSTAINED));
        let time: i64 = lasting.map(|episode| self.active_time(&episode)).sum();
        row.burst != u64::MAX && time > 0 && (time >= LONG || self.is_most_of_input(time))
    }

    /// The time from first to last, less the windows in between.
    fn active_time(&self, episode: &[Sample]) -> i64 {
        let (first, last) = (episode[0].at, episode[episode.len() - 1].at);
        let overlap = |(start, end): &(i64, i64)| (last.min(*end) - first.max(*start)).max(0);
        span(episode) - self.windows.rollouts.iter().chain(&self.windows.outages).map(overlap).sum::<i64>()
    }

    fn is_most_of_input(&self, time: i64) -> bool {
        self.history.extent.is_none_or(|(start, end)| time >= (end.0 - start.0) / 10 * MOST)
    }

    fn pace(&self, episode: &[Sample]) -> Option<i64> {
        let unexcused = self.unexcused(episode);
        present_gap(if unexcused.len() > 2 { &unexcused } else { episode })
    }

    fn unexcused(&self, episode: &[Sample]) -> Vec<Sample> {
        episode.iter().copied().filter(|sample| self.windows.excuse_at(sample.at).is_none()).collect()
    }
}
