//! A history's tracks by object. Their series are made one object at a time, as they are far larger than the tracks.

use std::sync::OnceLock;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::history::History;
use super::series::{Part, Series};
use super::track::Track;
use crate::model::{Action, Proof, SourceType, Subject};

/// A sample of the neighbours is enough, and keeps the cost linear in the number of objects.
const NEIGHBOURS: usize = 200;

pub struct Objects<'a> {
    history: &'a History<'a>,
    /// The parts of each track.
    tracks: IndexMap<Subject<'a>, Vec<Vec<Part<'a>>>, RandomState>,
    sample: OnceLock<Vec<Vec<Series<'a>>>>,
}

impl<'a> Objects<'a> {
    pub fn of(history: &'a History<'a>) -> Objects<'a> {
        let is_claim = |track: &Track| {
            let shape = track.shape();
            shape.proof == Proof::Claimed && matches!(shape.action, Action::Write | Action::Create)
        };
        // In a log, scattered lines matter only as the neighbours of a claim.
        let wants_scattered = history.source_type != SourceType::Log
            || history.repeated_tracks(|track| track.samples.may_be_loop && is_claim(track)).next().is_some();
        let mut tracks: IndexMap<_, Vec<_>, _> = IndexMap::default();
        for parts in
            history.joined_tracks(|track| (wants_scattered || track.samples.may_be_loop) && !track.is_general())
        {
            tracks.entry(parts[0].track.shape().subject()).or_default().push(parts);
        }
        Objects { history, tracks, sample: OnceLock::new() }
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = Subject<'a>> {
        self.tracks.keys().copied()
    }

    pub fn has(&self, object: Subject<'_>) -> bool {
        self.tracks.contains_key(&object)
    }

    pub fn series<'s>(&self, object: Subject<'s>) -> Vec<Series<'s>>
    where
        'a: 's,
    {
        self.tracks.get(&object).into_iter().flatten().filter_map(|parts| self.history.series(parts)).collect()
    }

    /// The series of the first objects, none of them empty.
    pub fn sample(&self) -> &[Vec<Series<'a>>] {
        let with_events = || self.all().map(|object| self.series(object)).filter(|all| !all.is_empty());
        self.sample.get_or_init(|| with_events().take(NEIGHBOURS).collect())
    }
}
