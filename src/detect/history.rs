//! One controller's, or one API source's, whole past: its files joined.

use std::collections::BTreeMap;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::Input;
use super::clock::Clock;
use super::series::{Part, Series};
use super::track::Track;
use crate::model::{Action, Container, MINUTE, Proof, SourceType, Time, aspect};
use crate::normalize::name;
use crate::spread;

/// Container names that say nothing about the program in them.
const GENERIC_CONTAINERS: [&str; 7] = ["manager", "controller", "operator", "main", "app", "server", ""];

pub struct History<'a> {
    pub source_type: SourceType,
    pub program: Option<&'a str>,
    pub container: Option<&'a Container>,
    /// From the first record to the last, or to the gather time for a container in a bundle.
    pub extent: Option<(Time, Time)>,
    /// It ended long before the rest of the input, so its end says nothing about now.
    pub is_stale: bool,
    pub lines: u64,
    /// A live source with no clock has said nothing for a good while.
    pub has_gone_quiet: bool,
    /// Cycles, outages and lines about no object.
    pub general: Vec<Series<'a>>,
    files: Vec<(&'a Input<'a>, Clock)>,
    frame: Frame,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key<'a> {
    Container(&'a Container),
    /// Each API server logs the requests that it happened to get.
    Audit,
    Alone(&'a str, usize),
}

/// What holds for all the histories of one cluster.
#[derive(Clone, Copy)]
pub struct Frame {
    pub newest: Option<Time>,
    pub gather_time: Option<Time>,
    pub since: Time,
    pub until: Time,
}

pub fn build<'a>(inputs: &[&'a Input<'a>], frame: Frame, threads: usize) -> Vec<History<'a>> {
    let mut groups: BTreeMap<Key<'a>, Vec<&'a Input<'a>>> = BTreeMap::new();
    for (index, input) in inputs.iter().enumerate().filter(|(_, input)| !input.ledger.tracks.is_empty()) {
        let key = match (input.ledger.facts.source_type, &input.ledger.origin.container) {
            (SourceType::Audit, _) => Key::Audit,
            (SourceType::Log, Some(container)) => Key::Container(container),
            (SourceType::Log, None) => Key::Alone(&input.ledger.origin.name, 0),
            _ => Key::Alone(&input.ledger.origin.name, index),
        };
        groups.entry(key).or_default().push(input);
    }
    spread::map(&Vec::from_iter(groups.into_values()), threads, |inputs| History::new(inputs, frame))
}

pub fn program_of<'a>(input: &Input<'a>) -> Option<&'a str> {
    let in_container = |container: &'a Container| {
        let is_generic = GENERIC_CONTAINERS.contains(&container.name.as_str());
        if is_generic { name::without_generated_suffix(&container.pod) } else { &container.name }
    };
    input.ledger.facts.program.or(input.ledger.origin.container.as_ref().map(in_container))
}

impl<'a> History<'a> {
    fn new(inputs: &[&'a Input<'a>], frame: Frame) -> History<'a> {
        let first = inputs[0].ledger;
        let source_type = first.facts.source_type;
        let clocks: Vec<Clock> = inputs.iter().map(|input| Clock::of(&input.ledger.facts, frame.newest)).collect();
        let ends = clocks.iter().zip(inputs).filter_map(|(clock, input)| Some(Time(clock.extent?.1.0 + input.silence)));
        let starts = clocks.iter().filter_map(|clock| Some(clock.extent?.0));
        // A running container that logs nothing up to the gather is idle. Events and snapshots are taken at that time.
        let is_gathered = inputs.iter().any(|input| !input.ledger.origin.named)
            && !matches!(source_type, SourceType::Audit | SourceType::Watch);
        let end = ends.max().map(|end| end.max(frame.gather_time.filter(|_| is_gathered).unwrap_or(end)));
        let extent = starts.min().zip(end).map(|(start, end)| (start.max(frame.since), end.min(frame.until)));

        let mut history = History {
            source_type,
            program: inputs.iter().find_map(|input| program_of(input)),
            container: first.origin.container.as_ref(),
            extent,
            is_stale: end
                .zip(frame.newest)
                .is_some_and(|(end, newest)| newest.min(frame.until).0 - end.0 > 60 * MINUTE),
            lines: first.lines,
            has_gone_quiet: inputs.iter().all(|input| input.silence > 10 * MINUTE),
            general: Vec::new(),
            files: inputs.iter().copied().zip(clocks).collect(),
            frame,
        };
        let general = history.joined_tracks(|track| track.samples.may_be_loop && track.is_general());
        history.general = general.filter_map(|parts| history.series(&parts)).collect();
        history
    }

    pub fn cycles(&self) -> Option<&Series<'a>> {
        self.general.iter().find(|series| series.is(Action::Cycle, aspect::RECONCILING))
    }

    fn is_repeated(&self, track: &Track) -> bool {
        let shape = track.shape();
        track.count >= if shape.action.is_weak() { 3 } else { 2 }
            || self.files.len() > 1
            || shape.aspect() == aspect::NOISE
            || shape.action == Action::Cycle
            || shape.proof == Proof::Cyclic
    }

    /// The wanted tracks of all files, each with its key.
    pub fn repeated_tracks(&self, is_wanted: impl Fn(&Track) -> bool) -> impl Iterator<Item = (&'a u64, &'a Track)> {
        let tracks = self.files.iter().flat_map(|(input, _)| &input.ledger.tracks);
        tracks.filter(move |(_, track)| is_wanted(track) && self.is_repeated(track))
    }

    /// The tracks that are wanted in one file at least, each with its parts in all files.
    pub fn joined_tracks(&self, is_wanted: impl Fn(&Track) -> bool) -> impl Iterator<Item = Vec<Part<'a>>> {
        let mut tracks: IndexMap<u64, Vec<Part<'a>>, RandomState> =
            self.repeated_tracks(is_wanted).map(|(key, _)| (*key, Vec::with_capacity(1))).collect();
        for &(input, clock) in &self.files {
            for (key, track) in &input.ledger.tracks {
                if let Some(parts) = tracks.get_mut(key) {
                    parts.push(Part { source: &input.ledger.origin.name, clock, track });
                }
            }
        }
        tracks.into_values()
    }

    /// `None` if none of its events lie in the frame.
    pub fn series(&self, parts: &[Part<'a>]) -> Option<Series<'a>> {
        let series = Series::new(parts, self.source_type == SourceType::Audit, (self.frame.since, self.frame.until));
        Some(series).filter(|series| series.count() > 0)
    }
}
