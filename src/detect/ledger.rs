//! Everything that one source has said so far. Its size depends on the number of objects, not of lines.

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::pace::{Burst, Bursts, is_back_to_back};
use super::samples::Sample;
use super::track::Track;
use crate::model::{Action, Origin, Proof, SourceType, Time, aspect, hash};
use crate::recognize::{Batch, Facts, Memory, Shape};

/// Kinds of line about no object that are counted, outside `hotloop count`.
const UNTIED_TRACKS: usize = 500;
/// Far more lines than a program logs between two repeats of a storm.
const LINES_IN_MIND: usize = 8192;

/// What a ledger must be able to answer.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// How often each thing happened. It needs every event, and no quotes.
    Tally { has_window: bool },
    /// A verdict on a stretch of time that is not known until all is read.
    Window,
    /// A verdict on the whole. Passes outside a burst need only be counted.
    Whole(Bursts),
}

pub struct Ledger {
    pub origin: Origin,
    pub facts: Facts,
    pub tracks: IndexMap<u64, Track, RandomState>,
    pub lines: u64,
    /// Whether the sync cycle under way is a Reconciling one, once a cycle has been seen to begin.
    is_reconciling: Option<bool>,
    /// Time has gone backwards, as in an unsorted export, so a gap between two events tells nothing.
    is_unsorted: bool,
    untied_tracks: usize,
    /// Each object, controller and weak action that has a track.
    tracked: HashSet<u64>,
    /// Lines that have no track yet, by the key that it would have.
    lone_lines: Memory<Sample>,
    /// The track and time of the latest end of a pass, by object.
    pass_ends: Memory<(u64, Time)>,
}

impl Ledger {
    pub fn new(origin: Origin) -> Ledger {
        Ledger {
            origin,
            facts: Facts::default(),
            tracks: IndexMap::default(),
            lines: 0,
            is_reconciling: None,
            is_unsorted: false,
            untied_tracks: 0,
            tracked: HashSet::default(),
            lone_lines: Memory::new(LINES_IN_MIND),
            pass_ends: Memory::new(LINES_IN_MIND),
        }
    }

    /// Takes the next batch, whose line numbers start after `lines_before`.
    pub fn absorb(&mut self, mut batch: Batch, lines_before: u64, purpose: Purpose) {
        self.facts.extend(std::mem::take(&mut batch.facts), lines_before);
        // In a loop of their own, the lookups wait for memory side by side.
        let mut indexes: Vec<Option<usize>> =
            batch.shapes.iter().map(|shape| self.tracks.get_index_of(&shape.track)).collect();
        let is_tally = matches!(purpose, Purpose::Tally { .. });
        // Cycles aside, a tally needs times only for a window, or to find where the files of a container overlap.
        let needs_times = !matches!(purpose, Purpose::Tally { has_window: false }) || self.origin.container.is_some();
        for entry in &batch.entries {
            let shape = &batch.shapes[entry.shape];
            if !is_tally && self.is_expected(shape) {
                continue;
            }
            let burst = match purpose {
                Purpose::Whole(bursts) if !self.is_unsorted && self.facts.source_type == SourceType::Log => {
                    bursts.of(shape.action)
                }
                _ => None,
            };
            let sample = Sample::new(entry, shape.variant, lines_before + entry.line);
            let known = indexes[entry.shape].or_else(|| self.tracks.get_index_of(&shape.track));
            let Some(index) = known.or_else(|| self.open_track(shape, sample, burst, is_tally)) else { continue };
            indexes[entry.shape] = Some(index);
            let burst = burst
                .filter(|burst| self.stays_sorted(self.tracks[index].samples.recent.back().copied(), sample, *burst));
            match shape.action {
                Action::Pass if !self.begins_pass(index, shape, sample) => continue,
                Action::PassEnd if let Some(time) = sample.time() => {
                    self.pass_ends.replace(shape.identity, (shape.track, time));
                }
                _ => {}
            }
            if !needs_times && shape.action != Action::Cycle {
                self.tracks[index].samples.recent.clear();
            }
            self.tracks[index].push(shape, sample, burst, || (!is_tally).then(|| batch.texts(entry)));
        }
    }

    /// Frees what only the next batch would need.
    pub fn close(&mut self) {
        self.tracks.shrink_to_fit();
        self.tracks.values_mut().for_each(|track| track.samples.recent.shrink_to_fit());
        self.tracked = HashSet::default();
        (self.lone_lines, self.pass_ends) = (Memory::new(LINES_IN_MIND), Memory::new(LINES_IN_MIND));
    }

    /// Drops the half of the tracks that were heard of longest ago, so that a live run does not grow for ever.
    pub fn forget_stalest(&mut self) {
        let last_line = |track: &Track| track.samples.recent.back().map(|sample| sample.line);
        let mut lines: Vec<Option<u32>> = self.tracks.values().map(last_line).collect();
        let middle = lines.len() / 2;
        let cutoff = *lines.select_nth_unstable(middle).1;
        self.tracks.retain(|_, track| last_line(track) >= cutoff || track.count >= 10);
        self.untied_tracks = self.tracks.values().filter(|track| track.shape().action == Action::Untied).count();
        self.tracked.clear();
    }

    /// An install or upgrade writes by design. Without a cycle's mark, only an update proves a difference.
    fn is_expected(&mut self, shape: &Shape) -> bool {
        if shape.action == Action::Cycle && shape.aspect() != aspect::SUCCEEDED {
            self.is_reconciling = Some(shape.aspect() == aspect::RECONCILING);
        }
        shape.proof == Proof::Cyclic && !self.is_reconciling.unwrap_or(shape.action == Action::Write)
    }

    fn stays_sorted(&mut self, before: Option<Sample>, sample: Sample, burst: Burst) -> bool {
        let times = before.and_then(|before| before.time()).zip(sample.time());
        self.is_unsorted |=
            times.is_some_and(|(before, now)| now.basis() == before.basis() && before.0 - now.0 > burst.within);
        !self.is_unsorted
    }

    /// The index of a new track for this event, if it is worth one.
    fn open_track(&mut self, shape: &Shape, sample: Sample, burst: Option<Burst>, is_tally: bool) -> Option<usize> {
        let mut track = Track::default();
        match (shape.action, burst) {
            (Action::Untied, _) if !is_tally && self.untied_tracks == UNTIED_TRACKS => return None,
            (Action::Untied, _) => self.untied_tracks += 1,
            // A program has dozens of things to say about each object. The first shows that the object was seen, and
            // the others matter only if they come back. A mention must come back soon.
            (action, Some(burst))
                if sample.tells_pace() && !self.tracked.insert(hash((shape.identity, shape.controller(), action))) =>
            {
                let before = self.lone_lines.replace(shape.track, sample);
                let burst = Some(burst).filter(|burst| self.stays_sorted(before, sample, *burst));
                let before = before.filter(|before| {
                    action != Action::Mention || burst.is_none_or(|burst| before.is_within(burst.within, &sample))
                })?;
                track.push(shape, before, burst, || None);
            }
            _ => {}
        }
        Some(self.tracks.insert_full(shape.track, track).0)
    }

    /// False for one more line of the pass under way. Slow passes are kept if each begins as the last one ends.
    fn begins_pass(&mut self, index: usize, shape: &Shape, sample: Sample) -> bool {
        let samples = &mut self.tracks[index].samples;
        let is_identified = shape.aspect() == aspect::IDENTIFIED;
        // A controller works on an object once at a time, so the lines of one pass are next to each other.
        if is_identified && samples.continue_pass(sample) {
            return false;
        }
        let Some((last, now)) = samples.recent.back().zip(sample.time()) else { return true };
        let Some(start) = last.time() else { return true };
        let end = self.pass_ends.get(shape.identity).filter(|_| !is_identified).copied();
        if is_back_to_back(now.0 - start.0, end.map_or(last.length(), |(_, end)| end.0 - start.0)) {
            samples.keep();
            end.and_then(|(key, _)| self.tracks.get_mut(&key)).into_iter().for_each(|ends| ends.samples.keep());
        }
        true
    }
}
