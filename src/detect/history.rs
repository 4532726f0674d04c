//! One controller's, or one API source's, whole past: its files joined, and its tracks grouped by object.

use std::collections::BTreeMap;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::Input;
use super::clock::Clock;
use super::series::{Part, Series};
use super::track::Track;
use crate::model::{Action, Container, MINUTE, Proof, SourceType, Subject, Time, aspect};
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

pub type Objects<'a> = IndexMap<Subject<'a>, Vec<Series<'a>>, RandomState>;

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
        history.general = history.series(|track| track.samples.may_be_loop && is_general(track)).collect();
        history
    }

    /// Made only while the history is judged, since all of a bundle's at once would double its memory.
    pub fn objects(&self) -> Objects<'a> {
        let is_claim = |track: &Track| {
            let shape = track.shape();
            shape.proof == Proof::Claimed && matches!(shape.action, Action::Write | Action::Create)
        };
        // In a log, scattered lines matter only as the neighbours of a claim.
        let wants_scattered = self.source_type != SourceType::Log
            || self.tracks().any(|(_, track)| track.samples.may_be_loop && is_claim(track) && self.is_repeated(track));
        let mut objects = Objects::default();
        for series in self.series(|track| (wants_scattered || track.samples.may_be_loop) && !is_general(track)) {
            objects.entry(series.shape.subject()).or_default().push(series);
        }
        objects
    }

    pub fn cycles(&self) -> Option<&Series<'a>> {
        self.general.iter().find(|series| series.is(Action::Cycle, aspect::RECONCILING))
    }

    fn tracks(&self) -> impl Iterator<Item = (&'a u64, &'a Track)> {
        self.files.iter().flat_map(|(input, _)| &input.ledger.tracks)
    }

    fn is_repeated(&self, track: &Track) -> bool {
        let shape = track.shape();
        track.count >= if shape.action.is_weak() { 3 } else { 2 }
            || self.files.len() > 1
            || shape.aspect() == aspect::NOISE
            || shape.action == Action::Cycle
            || shape.proof == Proof::Cyclic
    }

    /// The tracks that are wanted in one file at least, each joined over all files.
    fn series(&self, is_wanted: impl Fn(&Track) -> bool) -> impl Iterator<Item = Series<'a>> {
        let wanted = self.tracks().filter(|(_, track)| is_wanted(track) && self.is_repeated(track));
        let mut tracks: IndexMap<u64, Vec<Part<'a>>, RandomState> =
            wanted.map(|(key, _)| (*key, Vec::with_capacity(1))).collect();
        for &(input, clock) in &self.files {
            for (key, track) in &input.ledger.tracks {
                if let Some(parts) = tracks.get_mut(key) {
                    parts.push(Part { source: &input.ledger.origin.name, clock, track });
                }
            }
        }
        let (interleave, bounds) = (self.source_type == SourceType::Audit, (self.frame.since, self.frame.until));
        tracks
            .into_values()
            .map(move |parts| Series::new(&parts, interleave, bounds))
            .filter(|series| series.count() > 0)
    }
}

fn is_general(track: &Track) -> bool {
    matches!(track.shape().action, Action::Cycle | Action::Outage | Action::Untied)
}
