//! When the events of one track happened, in bounded memory and in any order of arrival.

use foldhash::HashMap;

use super::stretch::{self, Stretch};
use crate::model::{Novelty, SECOND, Sample};
use crate::recognize::Action;

/// The latest events are kept one by one: this many at least, and twice as many at most.
const DETAILED: usize = 128;
/// Of passes and mentions, only the pace is ever asked.
const DETAILED_IF_WEAK: usize = 16;
/// Events that arrive out of order show their pace only among many others, so this many are gathered first.
const MOST_UNSORTED: usize = 4096;
/// A track earns room for more stretches by its events, so that many quiet objects stay small.
const LEAST_STRETCHES: usize = 12;
const EVENTS_PER_STRETCH: u64 = 32;
const MOST_STRETCHES: usize = 256;

#[derive(Debug, Default)]
pub struct Timeline {
    pub count: u64,
    pub recent: Vec<Sample>,
    pub past: Vec<Stretch>,
}

impl Timeline {
    #[inline]
    pub fn push(&mut self, mut sample: Sample, action: Action) {
        match self.recent.last() {
            None => self.recent.reserve_exact(1),
            // A revision that moves no timestamp came in the same second as the one before it.
            Some(before) if sample.time().is_none() => (sample.at, sample.is_estimate) = (before.at, true),
            Some(_) => {}
        }
        let (held, detailed) = (self.recent.len(), if action.is_weak() { DETAILED_IF_WEAK } else { DETAILED });
        if held >= detailed * 2 && held.is_power_of_two() && (held >= MOST_UNSORTED || !self.is_filling_in()) {
            self.retire(detailed, action);
        }
        self.count += u64::from(sample.repeats);
        self.recent.push(sample);
    }

    /// Makes the latest sample last until `sample`, if both are of one pass.
    #[inline]
    pub fn continue_pass(&mut self, sample: &Sample) -> bool {
        self.recent.last_mut().is_some_and(|pass| join_pass(pass, sample))
    }

    /// The time of the last event that is no longer kept by itself.
    pub fn end_of_past(&self) -> Option<i64> {
        self.past.iter().map(|stretch| stretch.last).max()
    }

    /// The latest to arrive are in no order, or some of them happened among the older ones.
    fn is_filling_in(&self) -> bool {
        let (held, falls) = (self.recent.len(), self.recent.array_windows().filter(|[a, b]| b.at < a.at).count());
        let is_shuffled = self.past.is_empty() && (held / 4..held * 3 / 4).contains(&falls);
        let past = || self.past.iter().map(|stretch| stretch.first).min().zip(self.end_of_past());
        is_shuffled
            || falls > 0
                && past()
                    .is_some_and(|(first, last)| self.recent.iter().any(|sample| first < sample.at && sample.at < last))
    }

    fn retire(&mut self, kept: usize, action: Action) {
        self.recent.sort_by_key(|sample| sample.at);
        if action == (Action::Pass { has_id: true }) {
            self.count -= join_passes(&mut self.recent);
        }
        mark_novelty(&mut self.recent);
        if matches!(action, Action::Transition(_)) {
            mark_steps(&mut self.recent);
        }
        let retired = self.recent.len().saturating_sub(kept);
        let mut open = [self.past.len().checked_sub(1); 3];
        for next in self.recent.drain(..retired).map(|sample| Stretch::of(&sample)) {
            let open = &mut open[next.novelty as usize];
            let stretch = open.map(|index| &mut self.past[index]).filter(|stretch| stretch.novelty == next.novelty);
            if !stretch.is_some_and(|stretch| stretch.extend(&next)) {
                *open = Some(self.past.len());
                self.past.push(next);
            }
        }
        let room = (LEAST_STRETCHES + (self.count / EVENTS_PER_STRETCH) as usize).min(MOST_STRETCHES);
        if self.past.len() > room + room / 2 {
            stretch::compact(&mut self.past, room);
        }
    }
}

/// Makes `pass` last until `next` ends, if both have one id.
#[inline]
pub fn join_pass(pass: &mut Sample, next: &Sample) -> bool {
    let is_same = pass.token == next.token;
    if is_same && pass.time().zip(next.time()).is_some_and(|(start, now)| start.basis() == now.basis()) {
        let end = (next.at + next.length()).max(pass.at + pass.length());
        pass.at = pass.at.min(next.at);
        pass.set_length(end.abs_diff(pass.at));
    }
    is_same
}

/// Joins the lines of a pass that did not arrive together, once they are in order. Gives the number taken out.
pub fn join_passes(samples: &mut Vec<Sample>) -> u64 {
    let before = samples.len();
    samples.dedup_by(|next, pass| pass.is_detailed() && next.is_detailed() && join_pass(pass, next));
    (before - samples.len()) as u64
}

/// `samples` are in the order of time.
pub fn mark_novelty(samples: &mut [Sample]) {
    if samples.len() > 1 && samples.iter().all(|sample| sample.variant == samples[0].variant) {
        return samples.iter_mut().for_each(|sample| sample.novelty = Novelty::Same);
    }
    let mut visits: HashMap<u32, u32> = HashMap::default();
    for visit in samples.chunk_by(|a, b| a.variant == b.variant) {
        *visits.entry(visit[0].variant).or_default() += 1;
    }
    for visit in samples.chunk_by_mut(|a, b| a.variant == b.variant) {
        let is_repeated = visit.len() > 1 || visit[0].repeats > 1;
        visit.iter_mut().for_each(|sample| sample.novelty = if is_repeated { Novelty::Same } else { Novelty::Unique });
        if visits[&visit[0].variant] > 1 {
            visit[0].novelty = Novelty::Back;
        }
    }
}

/// For transitions whose neighbours may be elsewhere. One that names the state that it left is a change by itself,
/// unless it is the one before it logged again.
pub fn mark_steps(samples: &mut [Sample]) {
    let mut before = Sample::NO_TIME;
    for sample in samples {
        if sample.is_step() && sample.novelty == Novelty::Same && sample.at.saturating_sub(before) > SECOND {
            sample.novelty = Novelty::Back;
        }
        before = sample.at;
    }
}
