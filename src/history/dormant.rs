//! The events of tracks that had few and have long had none. A track that comes back takes them up again.

use std::collections::BTreeMap;

use super::track::Track;
use crate::model::{Sample, Strength};

/// No row of the policy is met by so few events, by how much each proves.
const FEW_IF_STRONG: u64 = 2;
const FEW: u64 = 4;

/// By the key of the track, with the event's place in the lowest bits. A tree grows without moving all that it holds.
#[derive(Default)]
pub struct Dormant(BTreeMap<u64, Sample>);

impl Dormant {
    pub fn may_take(track: &Track) -> bool {
        track.count() <= if track.shape().strength >= Strength::Asserted { FEW_IF_STRONG } else { FEW }
    }

    pub fn put(&mut self, key: u64, track: &Track) {
        self.0.extend((0..FEW).map(|place| key - key % FEW + place).zip(track.timeline.recent.iter().copied()));
    }

    pub fn take(&mut self, key: u64) -> impl Iterator<Item = Sample> {
        let first = key - key % FEW;
        (0..FEW).map_while(move |place| self.0.remove(&(first + place)))
    }

    /// How many tracks would fill as much memory.
    pub fn weight(&self) -> usize {
        self.0.len() / 16
    }
}
