//! Everything that one source has said so far. Its size depends on the number of objects, not of lines.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::track::Track;
use crate::model::{Action, Origin, Proof, aspect};
use crate::recognize::{Batch, Facts};

/// Kinds of line about no object that are counted, outside `hotloop count`.
const UNTIED_TRACKS: usize = 500;

#[derive(Debug, Default)]
pub struct Ledger {
    pub origin: Origin,
    pub facts: Facts,
    pub tracks: IndexMap<u64, Track, RandomState>,
    pub lines: u64,
    /// Whether the sync cycle under way is a Reconciling one, once a cycle has been seen to begin.
    is_reconciling: Option<bool>,
    untied_tracks: usize,
}

impl Ledger {
    pub fn new(origin: Origin) -> Ledger {
        Ledger { origin, ..Ledger::default() }
    }

    /// Takes the next batch, whose line numbers start after `lines_before`.
    pub fn absorb(&mut self, mut batch: Batch, lines_before: u64, keeps_everything: bool) {
        self.facts.extend(std::mem::take(&mut batch.facts), lines_before);
        let mut indexes = vec![None; batch.shapes.len()];
        for entry in &batch.entries {
            let shape = &batch.shapes[entry.shape];
            if shape.action == Action::Cycle && batch.aspect(shape) != aspect::SUCCEEDED {
                self.is_reconciling = Some(batch.aspect(shape) == aspect::RECONCILING);
            }
            // An install or upgrade writes by design. Without a cycle's mark, only an update proves a difference.
            let is_expected =
                shape.proof == Proof::Cyclic && !self.is_reconciling.unwrap_or(shape.action == Action::Write);
            if is_expected && !keeps_everything {
                continue;
            }
            let index = match indexes[entry.shape] {
                Some(index) => index,
                None => {
                    if shape.action == Action::Untied && !keeps_everything && !self.tracks.contains_key(&shape.track) {
                        if self.untied_tracks == UNTIED_TRACKS {
                            continue;
                        }
                        self.untied_tracks += 1;
                    }
                    let slot = self.tracks.entry(shape.track);
                    let index = *indexes[entry.shape].insert(slot.index());
                    slot.or_default();
                    index
                }
            };
            self.tracks[index].push(&batch, entry, lines_before + entry.line);
        }
    }

    /// Drops the half of the tracks that were heard of longest ago, so that a live run does not grow for ever.
    pub fn forget_stalest(&mut self) {
        let last_line = |track: &Track| track.samples.back().map(|sample| sample.line);
        let mut lines: Vec<Option<u32>> = self.tracks.values().map(last_line).collect();
        let middle = lines.len() / 2;
        let cutoff = *lines.select_nth_unstable(middle).1;
        self.tracks.retain(|_, track| last_line(track) >= cutoff || track.count >= 10);
        self.untied_tracks = self.tracks.values().filter(|track| track.shape().action == Action::Untied).count();
    }
}
