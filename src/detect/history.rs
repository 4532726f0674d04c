//! One controller's, or one API source's, whole past: its files joined, and its tracks grouped by object.

use std::collections::BTreeMap;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::Input;
use super::clock::Clock;
use super::series::{Part, Series};
use super::spread;
use super::track::Track;
use crate::model::{Action, Container, MINUTE, Proof, SourceType, Subject, Time, aspect};
use crate::normalize::name;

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
    pub objects: IndexMap<Subject<'a>, Vec<Series<'a>>, RandomState>,
    /// Cycles, outages and lines about no object.
    pub general: Vec<Series<'a>>,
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

        let mut tracks = tracks_to_judge(inputs);
        for (input, clock) in inputs.iter().zip(clocks) {
            for (key, track) in &input.ledger.tracks {
                tracks
                    .get_mut(key)
                    .into_iter()
                    .for_each(|parts| parts.push(Part { source: &input.ledger.origin.name, clock, track }));
            }
        }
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
            objects: IndexMap::default(),
            general: Vec::new(),
        };
        for parts in tracks.values() {
            let series = Series::new(parts, source_type == SourceType::Audit, (frame.since, frame.until));
            match series.shape.action {
                _ if series.count() == 0 => {}
                Action::Cycle | Action::Outage | Action::Untied => history.general.push(series),
                _ => history.objects.entry(series.shape.subject()).or_default().push(series),
            }
        }
        history
    }

    pub fn cycles(&self) -> Option<&Series<'a>> {
        self.general.iter().find(|series| series.is(Action::Cycle, aspect::RECONCILING))
    }
}

/// The keys of the tracks that could be a loop or tell about one, each with room for its parts.
fn tracks_to_judge<'a>(inputs: &[&'a Input<'a>]) -> IndexMap<u64, Vec<Part<'a>>, RandomState> {
    let all = || inputs.iter().flat_map(|input| &input.ledger.tracks);
    let is_repeated = |track: &Track| {
        let shape = track.shape();
        track.count >= if shape.action.is_weak() { 3 } else { 2 }
            || inputs.len() > 1
            || shape.aspect() == aspect::NOISE
            || shape.action == Action::Cycle
            || shape.proof == Proof::Cyclic
    };
    let is_claim = |track: &Track| {
        let shape = track.shape();
        shape.proof == Proof::Claimed && matches!(shape.action, Action::Write | Action::Create) && is_repeated(track)
    };
    // In a log, scattered lines matter only as the neighbours of a claim.
    let wants_scattered = inputs[0].ledger.facts.source_type != SourceType::Log
        || all().any(|(_, track)| track.samples.may_be_loop && is_claim(track));
    let wanted = all().filter(|(_, track)| (wants_scattered || track.samples.may_be_loop) && is_repeated(track));
    wanted.map(|(key, _)| (*key, Vec::with_capacity(1))).collect()
}
