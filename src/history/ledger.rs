//! Everything that one source has said so far. Its size depends on the number of objects, not of lines.

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::dormant::Dormant;
use super::timeline::Timeline;
use super::track::Track;
use crate::model::{Lag, Origin, SECOND, Sample, hash};
use crate::recognize::{Action, Batch, Facts, Recent};

/// Kinds of line about nothing with a name that are kept, outside `hotloop count`.
const NAMELESS_TRACKS: usize = 500;
/// Far more lines than a program logs between two repeats of a storm.
const LINES_IN_MIND: usize = 8192;
/// A line that is not understood matters only if it comes back this soon.
const SOON: u64 = 30 * SECOND as u64;

/// Past this many tracks, the quietest are kept only as their events.
const AWAKE_TRACKS: usize = 150_000;
/// The same for a live run, which is judged again and again. Past so many of the quietest, it forgets them.
const LIVE_TRACKS: usize = 50_000;
const LIVE_DORMANT_TRACKS: usize = 1_000_000;
/// Past this many, a track has no quotes until it has enough events to be judged, and passes have no track.
const MANY_TRACKS: usize = 10_000;

/// What a ledger must be able to answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// How often each thing happened. It needs every event, and no quotes.
    Tally { has_window: bool },
    /// With `lists_quiet`, an object that was seen once must still be known by name.
    Verdict { lists_quiet: bool },
}

impl Purpose {
    fn spares_quiet(self) -> bool {
        self == Purpose::Verdict { lists_quiet: false }
    }
}

pub struct Ledger {
    pub origin: Origin,
    pub facts: Facts,
    pub tracks: IndexMap<u64, Track, RandomState>,
    pub lines: u64,
    nameless_tracks: usize,
    /// Each object, controller and weak action that has a track.
    tracked: HashSet<u64>,
    /// Lines that have no track yet, by the key that it would have.
    lone_lines: Recent<Sample>,
    dormant: Dormant,
    /// How many tracks were left when the quietest were last taken out.
    busy_tracks: usize,
}

impl Ledger {
    pub fn new(origin: Origin) -> Ledger {
        Ledger {
            origin,
            facts: Facts::default(),
            tracks: IndexMap::default(),
            lines: 0,
            nameless_tracks: 0,
            tracked: HashSet::default(),
            lone_lines: Recent::new(LINES_IN_MIND),
            dormant: Dormant::default(),
            busy_tracks: 0,
        }
    }

    /// Takes the next batch, whose line numbers start after `lines_before`.
    pub fn absorb(&mut self, batch: &mut Batch, lines_before: u64, purpose: Purpose) {
        self.facts.extend(std::mem::take(&mut batch.facts), lines_before);
        if purpose.spares_quiet() && self.is_crowded(AWAKE_TRACKS) {
            self.rest_quietest();
        }
        // In a loop of their own, the lookups wait for memory side by side.
        let mut indexes: Vec<Option<usize>> =
            batch.shapes.iter().map(|shape| self.tracks.get_index_of(&shape.track)).collect();
        // Cycles aside, a tally needs times only for a window, or to find where the files of a container overlap.
        let needs_times = purpose != Purpose::Tally { has_window: false } || self.origin.container.is_some();
        let (is_superseded, is_large) = (superseded(batch), self.tracks.len() > MANY_TRACKS);
        for (entry, is_superseded) in batch.entries.iter().zip(is_superseded) {
            let shape = &batch.shapes[entry.shape];
            let line = u32::try_from(lines_before + u64::from(entry.sample.line)).unwrap_or(u32::MAX).max(1);
            let sample = Sample { line, ..entry.sample };
            let known = indexes[entry.shape].or_else(|| self.tracks.get_index_of(&shape.track));
            let Some(index) = known.or_else(|| self.open_track(batch, entry.shape, sample, purpose)) else { continue };
            indexes[entry.shape] = Some(index);
            let track = &mut self.tracks[index];
            // A controller works on an object once at a time, so the lines of one pass are next to each other.
            if shape.action == (Action::Pass { has_id: true }) && track.timeline.continue_pass(&sample) {
                continue;
            }
            if !needs_times && !matches!(shape.action, Action::Cycle(_)) {
                track.timeline.recent.clear();
            }
            let is_early = is_large && track.count() + u64::from(sample.repeats) <= Dormant::most_events(shape);
            let is_quoted = !is_early && matches!(purpose, Purpose::Verdict { .. });
            track.push(batch, entry.shape, sample, is_superseded, || is_quoted.then(|| batch.texts(entry)));
        }
    }

    /// Frees what only the next batch would need.
    pub fn close(&mut self) {
        self.tracks.shrink_to_fit();
        for Timeline { recent, past, .. } in self.tracks.values_mut().map(|track| &mut track.timeline) {
            // Copies, since the allocator keeps a block whole unless it shrinks by half.
            (*recent, *past) = (recent.clone(), past.clone());
        }
        (self.tracked, self.dormant) = Default::default();
        self.lone_lines = Recent::new(LINES_IN_MIND);
    }

    /// Awake or not.
    pub fn all_tracks(&self) -> usize {
        self.tracks.len() + self.dormant.tracks
    }

    /// It holds enough to judge, or stands for input that could not be read.
    pub fn may_hide_loop(&self) -> bool {
        self.facts.damage.is_some() || self.facts.unread.is_some() || self.tracks.values().any(Track::may_show_loop)
    }

    /// Keeps a live run small. Of the half that were heard of longest ago, those with too few events to judge rest.
    pub fn trim(&mut self) {
        if !self.is_crowded(LIVE_TRACKS) {
            return;
        }
        if self.dormant.tracks > LIVE_DORMANT_TRACKS {
            self.dormant = Dormant::default();
        }
        let cutoff = self.middle_line();
        self.rest(|track| track.last_line() < cutoff && Dormant::may_take(track));
        self.nameless_tracks = self.tracks.values().filter(|track| !track.shape().is_about_object()).count();
    }

    fn is_crowded(&self, room: usize) -> bool {
        self.tracks.len() >= room.max(self.busy_tracks * 3 / 2)
    }

    fn rest(&mut self, is_quiet: impl Fn(&Track) -> bool) {
        self.tracks.extract_if(.., |_, track| is_quiet(track)).for_each(|(_, track)| self.dormant.put(&track));
        self.tracked.clear();
        self.busy_tracks = self.tracks.len();
    }

    /// Of the half that were heard of longest ago, those about subjects with too few events to judge.
    fn rest_quietest(&mut self) {
        let cutoff = self.middle_line();
        let is_quiet =
            |track: &Track| track.last_line() < cutoff && track.shape().is_about_object() && Dormant::may_take(track);
        let busy: HashSet<u64> =
            self.tracks.values().filter(|track| !is_quiet(track)).map(|track| track.shape().identity).collect();
        self.rest(|track| !busy.contains(&track.shape().identity));
    }

    /// Half of the tracks were last heard of before it.
    fn middle_line(&self) -> u32 {
        let mut lines: Vec<u32> = self.tracks.values().map(Track::last_line).collect();
        *lines.select_nth_unstable(self.tracks.len() / 2).1
    }

    /// The index of a new track for this event, if it is worth one.
    fn open_track(&mut self, batch: &Batch, index: usize, sample: Sample, purpose: Purpose) -> Option<usize> {
        let (shape, mut before) = (&batch.shapes[index], None);
        let is_mark = matches!(shape.action, Action::Cycle(_) | Action::Outage);
        let may_be_spared = matches!(purpose, Purpose::Verdict { .. }) && !is_mark;
        if may_be_spared && shape.action.is_weak() && (sample.repeats, shape.lag) == (1, Lag::None) {
            // Among so many objects, one more that is merely seen tells nothing.
            let is_in_crowd = self.tracks.len() > MANY_TRACKS && purpose.spares_quiet() && shape.is_about_object();
            // A program has dozens of things to say about each object. The first shows that the object was seen, and
            // the others matter only if they come back.
            let mut is_first =
                || self.tracked.insert(hash((shape.identity, batch.shape(index).controller(), shape.action)));
            if is_in_crowd && shape.action.is_pass() {
                if self.dormant.hold(shape, sample) {
                    return None;
                }
            } else if (is_in_crowd && shape.action == Action::Mention) || !is_first() {
                let is_back =
                    |before: &Sample| shape.action != Action::Mention || before.at.abs_diff(sample.at) <= SOON;
                before = Some(self.lone_lines.replace(shape.track, sample).filter(is_back)?);
            }
        }
        if may_be_spared && !shape.is_about_object() {
            self.nameless_tracks += 1;
            if self.nameless_tracks > NAMELESS_TRACKS {
                return None;
            }
        }
        let mut track = Track::default();
        self.dormant.take(shape).into_iter().for_each(|earlier| track.timeline.push(earlier, shape.action));
        before.into_iter().for_each(|before| track.push(batch, index, before, false, || None));
        Some(self.tracks.insert_full(shape.track, track).0)
    }
}

/// For each event, whether the next of its shape says just the same, and so would take its place as a quote.
fn superseded(batch: &Batch) -> Vec<bool> {
    let (mut next_tokens, mut found) = (vec![None; batch.shapes.len()], vec![false; batch.entries.len()]);
    for (entry, is_superseded) in batch.entries.iter().zip(&mut found).rev() {
        *is_superseded = next_tokens[entry.shape].replace(entry.sample.token) == Some(entry.sample.token);
    }
    found
}
