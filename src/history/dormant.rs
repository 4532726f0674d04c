//! The events of tracks that have too few to judge, without their texts. A track that gets more takes them up again.

use super::timeline::join_pass;
use super::track::Track;
use crate::model::{Sample, Strength};
use crate::recognize::{Action, Shape};

const FEW: u64 = 4;
/// Short lists are searched as quickly as a hash table, and grow without moving all that is held.
const LISTS: usize = 1 << 16;

#[derive(Default)]
pub struct Dormant {
    lists: Vec<Vec<Held>>,
    pub tracks: usize,
}

/// A [`Sample`] of one event, with the part of its track's key that its list does not tell.
#[derive(Clone, Copy)]
struct Held {
    key: u32,
    at: i64,
    line: u32,
    /// The id of a pass, or the variant of anything else.
    tag: u32,
    tenths: u32,
}

impl Held {
    fn of(key: u32, Sample { at, line, variant, token, tenths, .. }: Sample, action: Action) -> Held {
        Held { key, at, line, tag: if action.is_pass() { token } else { variant }, tenths }
    }

    fn sample(self, action: Action) -> Sample {
        let Held { at, line, tag, tenths, .. } = self;
        let (variant, token) = if action.is_pass() { (0, tag) } else { (tag, line) };
        Sample { at, line, variant, token, tenths, repeats: 1, ..Sample::default() }
    }
}

impl Dormant {
    /// No row of the policy is met by so many events of this shape.
    pub fn most_events<T>(shape: &Shape<T>) -> u64 {
        if shape.strength >= Strength::Asserted { FEW / 2 } else { FEW }
    }

    pub fn may_take(track: &Track) -> bool {
        !track.may_show_loop() && track.count() == track.timeline.recent.len() as u64
    }

    pub fn put(&mut self, track: &Track) {
        let (list, key) = self.list(track.shape().track);
        list.reserve_exact(track.timeline.recent.len());
        list.extend(track.timeline.recent.iter().map(|sample| Held::of(key, *sample, track.shape().action)));
        self.tracks += 1;
    }

    /// Keeps one more event of a track. False if that is too many.
    pub fn hold<T>(&mut self, shape: &Shape<T>, sample: Sample) -> bool {
        let (list, key) = self.list(shape.track);
        let count = list.iter().filter(|held| held.key == key).count() as u64;
        if let Some(latest) = list.iter_mut().rfind(|held| held.key == key) {
            let mut pass = latest.sample(shape.action);
            if shape.action == (Action::Pass { has_id: true }) && join_pass(&mut pass, &sample) {
                *latest = Held::of(key, pass, shape.action);
                return true;
            }
        }
        let has_room = count < Dormant::most_events(shape);
        if has_room {
            list.reserve_exact(if list.len() == list.capacity() { FEW as usize } else { 0 });
            list.push(Held::of(key, sample, shape.action));
            self.tracks += usize::from(count == 0);
        }
        has_room
    }

    pub fn take<T>(&mut self, shape: &Shape<T>) -> Vec<Sample> {
        if self.tracks == 0 {
            return Vec::new();
        }
        let (list, key) = self.list(shape.track);
        let samples = Vec::from_iter(list.extract_if(.., |held| held.key == key).map(|held| held.sample(shape.action)));
        self.tracks -= usize::from(!samples.is_empty());
        samples
    }

    fn list(&mut self, key: u64) -> (&mut Vec<Held>, u32) {
        self.lists.resize_with(LISTS, Vec::new);
        (&mut self.lists[key as usize % LISTS], (key >> 32) as u32)
    }
}
