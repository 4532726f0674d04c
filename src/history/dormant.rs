//! The events of tracks that had few and have long had none. A track that comes back takes them up again.

use std::collections::BTreeMap;

use super::track::Track;
use crate::model::{Sample, Strength};
use crate::recognize::Shape;

const FEW: u64 = 4;

/// The time, line and variant of each event, by the key of its track with the event's place in the lowest bits. A
/// tree grows without moving all that it holds.
#[derive(Default)]
pub struct Dormant {
    events: BTreeMap<u64, (i64, u32, u32)>,
    pub tracks: usize,
}

impl Dormant {
    /// No row of the policy is met by so many events of this shape.
    pub fn most_events<T>(shape: &Shape<T>) -> u64 {
        if shape.strength >= Strength::Asserted { FEW / 2 } else { FEW }
    }

    pub fn may_take(track: &Track) -> bool {
        track.count() <= Dormant::most_events(track.shape()) && track.count() == track.timeline.recent.len() as u64
    }

    pub fn put(&mut self, key: u64, track: &Track) {
        let events = track.timeline.recent.iter().map(|sample| (sample.at, sample.line, sample.variant));
        self.events.extend(places(key).zip(events));
        self.tracks += 1;
    }

    pub fn take(&mut self, key: u64) -> impl Iterator<Item = Sample> {
        let mut events = places(key).map_while(|place| self.events.remove(&place)).peekable();
        self.tracks -= usize::from(events.peek().is_some());
        events.map(|(at, line, variant)| Sample { at, line, variant, token: line, repeats: 1, ..Sample::default() })
    }
}

fn places(key: u64) -> impl Iterator<Item = u64> {
    (0..FEW).map(move |place| key - key % FEW + place)
}
