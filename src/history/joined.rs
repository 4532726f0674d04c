//! One controller's, or one API source's, whole past: its files joined.

use std::sync::OnceLock;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::clock::Clock;
use super::series::{Piece, Series};
use super::source::{Frame, Input};
use super::track::Track;
use crate::model::{Container, MINUTE, SourceType, Subject, Time, hash};
use crate::recognize::Action;

/// The keys of each subject's tracks, by its identity.
type Index = IndexMap<u64, Vec<u64>, RandomState>;

pub struct History<'a> {
    pub source_type: SourceType,
    pub program: Option<&'a str>,
    pub container: Option<&'a Container>,
    /// From the first record to the last, or to the gather time for a container in a bundle.
    pub extent: Option<(Time, Time)>,
    /// It ended long before the rest of the input, so its end says nothing about now.
    pub is_stale: bool,
    pub lines: u64,
    /// Even with no clock, its records are in the order in which things happened. A tally's are not.
    pub is_in_order: bool,
    /// How long a live source has said nothing.
    pub silence: i64,
    /// Up to then, a live source sent what had happened before, at times that are not known.
    pub backlog_end: Option<Time>,
    /// Sync cycles and outages.
    pub marks: Vec<Series<'a>>,
    files: Vec<(&'a Input<'a>, Clock)>,
    frame: Frame,
    index: OnceLock<Index>,
}

impl<'a> History<'a> {
    pub fn new(inputs: &[&'a Input<'a>], frame: Frame) -> History<'a> {
        let first = inputs[0].ledger;
        let source_type = first.facts.source_type;
        let clocks: Vec<Clock> = inputs.iter().map(|input| Clock::of(&input.ledger.facts, frame.newest)).collect();
        let ends = clocks.iter().zip(inputs).filter_map(|(clock, input)| Some(Time(clock.extent?.1.0 + input.silence)));
        let starts = clocks.iter().filter_map(|clock| Some(clock.extent?.0));
        // A running container that logs nothing up to the gather is idle. Events and snapshots are taken at that time.
        let is_gathered = inputs.iter().any(|input| !input.ledger.origin.named)
            && !matches!(source_type, SourceType::Audit | SourceType::Watch);
        let end = ends.max().map(|end| end.max(frame.gather_time.filter(|_| is_gathered).unwrap_or(end)));
        let mut history = History {
            source_type,
            program: inputs.iter().find_map(|input| input.program()),
            container: first.origin.container.as_ref(),
            extent: starts.min().zip(end).map(|(start, end)| (start.max(frame.since), end.min(frame.until))),
            is_stale: end
                .zip(frame.newest)
                .is_some_and(|(end, newest)| newest.min(frame.until).0 - end.0 > 60 * MINUTE),
            lines: first.lines,
            is_in_order: source_type != SourceType::Log,
            silence: inputs.iter().map(|input| input.silence).min().unwrap_or_default(),
            backlog_end: first.facts.backlog.map(|(_, end)| end),
            marks: Vec::new(),
            files: inputs.iter().copied().zip(clocks).collect(),
            frame,
            index: OnceLock::new(),
        };
        let is_mark = |track: &Track| matches!(track.shape().action, Action::Cycle(_) | Action::Outage);
        let marks = history.index_of(is_mark).into_values().flatten();
        history.marks = marks.filter_map(|key| history.series(key)).collect();
        history
    }

    /// The name of its first file.
    pub fn source(&self) -> &'a str {
        &self.files[0].0.ledger.origin.name
    }

    pub fn tracks(&self) -> impl Iterator<Item = &'a Track> {
        self.files.iter().flat_map(|(input, _)| input.ledger.tracks.values())
    }

    /// The user named one of its files, or piped it in.
    pub fn is_named(&self) -> bool {
        self.files.iter().any(|(input, _)| input.ledger.origin.named)
    }

    pub fn has_klog(&self) -> bool {
        self.files.iter().any(|(input, _)| input.ledger.facts.has_klog)
    }

    pub fn has_several_files(&self) -> bool {
        self.files.len() > 1
    }

    pub fn mark(&self, action: Action) -> Option<&Series<'a>> {
        self.marks.iter().find(|series| series.shape.action == action)
    }

    /// For every subject that has a wanted track, the keys of all its tracks.
    pub fn subjects(&self, is_wanted: impl Fn(&Track) -> bool) -> Vec<Vec<u64>> {
        let wanted: foldhash::HashSet<u64> =
            self.tracks().filter(|track| is_wanted(track)).map(|track| track.shape().identity).collect();
        if wanted.is_empty() {
            return Vec::new();
        }
        self.index_of(|track| wanted.contains(&track.shape().identity)).into_values().collect()
    }

    /// All that it says about one subject. The first call makes an index of them all.
    pub fn about(&self, subject: Subject<'_>) -> Vec<Series<'a>> {
        let keys = self.index.get_or_init(|| self.index_of(|_| true)).get(&hash(subject));
        keys.into_iter().flatten().filter_map(|key| self.series(*key)).collect()
    }

    /// Made one subject at a time, as a series is far larger than its tracks. `None` if none of it lies in the frame.
    pub fn series(&self, key: u64) -> Option<Series<'a>> {
        let piece = |&(input, clock): &(&'a Input<'a>, Clock)| {
            Some(Piece { source: &input.ledger.origin.name, clock, track: input.ledger.tracks.get(&key)? })
        };
        let pieces: Vec<Piece<'a>> = self.files.iter().filter_map(piece).collect();
        let series = Series::new(&pieces, self.source_type == SourceType::Audit, (self.frame.since, self.frame.until));
        Some(series).filter(|series| series.count() > 0)
    }

    fn index_of(&self, is_wanted: impl Fn(&Track) -> bool) -> Index {
        let (mut index, mut seen) = (Index::default(), foldhash::HashSet::default());
        for shape in self.tracks().filter(|track| is_wanted(track)).map(Track::shape) {
            if !self.has_several_files() || seen.insert(shape.track) {
                index.entry(shape.identity).or_default().push(shape.track);
            }
        }
        index
    }
}
