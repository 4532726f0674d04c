//! The work on one stream that must be done in order: joining records across blocks, and keeping the ledgers.

use std::time::Instant;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::Request;
use super::block::Parsed;
use super::live::{Heard, LiveClock};
use crate::history::{End, Input, Ledger};
use crate::input;
use crate::model::{Cluster, Origin, limits};
use crate::parse::Ending;
use crate::parse::assemble::Assembler;
use crate::parse::envelope::WriterKey;
use crate::recognize::traffic::Traffic;
use crate::recognize::{Batch, Recognizer, Sequence};

/// Past this many, a live run forgets the writers that have said too little to be judged.
const LIVE_WRITERS: usize = 2_000;
/// kubectl logs its failed tries before it gives up.
const ERROR_LINES: u64 = 10;

struct Lane {
    assembler: Assembler<'static>,
    sequence: Sequence,
    ledger: Ledger,
    clock: LiveClock,
    traffic: Option<Box<Traffic>>,
}

pub struct Reducer {
    origin: Origin,
    lanes: IndexMap<WriterKey, Lane, RandomState>,
    lines: u64,
    tracks: usize,
    has_content: bool,
    has_ended: bool,
    error: Option<String>,
    ending: Ending,
    heard: Option<Heard>,
    /// When a live stream ended. Its silence up to then still counts.
    closed: Option<Instant>,
}

impl Reducer {
    pub fn new(origin: Origin) -> Reducer {
        let mut reducer = Reducer {
            origin,
            lanes: IndexMap::with_capacity_and_hasher(1, RandomState::default()),
            lines: 0,
            tracks: 0,
            has_content: false,
            has_ended: false,
            error: None,
            ending: Ending::default(),
            heard: None,
            closed: None,
        };
        reducer.lane(WriterKey::default());
        reducer
    }

    pub fn fail(&mut self, error: String) {
        self.error.get_or_insert(error);
    }

    /// The stream is in no known format, and is not read any further. It was seen to hold so many records.
    pub fn give_up(&mut self, records: u64) {
        (self.has_content, self.has_ended) = (true, true);
        self.lane(WriterKey::default()).ledger.facts.count_unread(1, records);
    }

    /// The stream holds nothing but the version of the cluster that its bundle comes from.
    pub fn name_cluster(&mut self, version: String) {
        self.lane(WriterKey::default()).ledger.facts.cluster = Some(Cluster { id: None, version: Some(version) });
    }

    pub fn take_traffic(&mut self) -> Option<(String, Traffic)> {
        let mut lanes = self.lanes.values_mut().filter_map(|lane| lane.traffic.take());
        let mut all = *lanes.next()?;
        lanes.for_each(|traffic| all.extend(*traffic));
        Some((self.origin.name.clone(), all))
    }

    pub fn tracks(&self) -> usize {
        self.tracks
    }

    pub fn has_too_many_writers(&self) -> bool {
        self.lanes.len() > limits::WRITERS
    }

    /// Takes the next block.
    pub fn reduce(&mut self, parsed: Parsed, recognizer: &Recognizer, request: &Request) {
        if self.has_too_many_writers() {
            return;
        }
        if request.follow && !parsed.is_blank {
            let last = Instant::now();
            self.heard = Some(Heard { first: self.heard.map_or(last, |heard| heard.first), last });
        }
        let heard = self.heard;
        let before = if parsed.counts_from_start { 0 } else { self.lines };
        let after = before + parsed.lines;
        for next in parsed.lanes {
            let lane = self.lane(next.writer);
            let tracks_before = lane.ledger.all_tracks();
            let mut joined = Batch::default();
            lane.assembler.resume(next.ends, before, &mut |raw| recognizer.record(raw, &mut joined));
            lane.absorb(joined, 0, heard, recognizer, request);
            lane.absorb(next.batch, before, heard, recognizer, request);
            lane.ledger.lines = after;
            self.tracks = lane.ledger.all_tracks() + self.tracks - tracks_before;
        }
        if parsed.is_last || parsed.is_pause {
            for lane in self.lanes.values_mut() {
                let mut rest = Batch::default();
                if parsed.is_last {
                    lane.assembler.finish(&mut |raw| recognizer.record(raw, &mut rest));
                } else {
                    lane.assembler.flush(&mut |raw| recognizer.record(raw, &mut rest));
                }
                lane.absorb(rest, 0, heard, recognizer, request);
                if parsed.is_last {
                    lane.sequence = Sequence::default();
                    lane.ledger.close();
                }
            }
        }
        if request.follow && self.lanes.len() > LIVE_WRITERS {
            self.forget_quietest();
        }
        if self.has_too_many_writers() {
            self.fail(format!("it mixes the lines of more containers than the limit of {}", limits::WRITERS));
        }
        if parsed.is_last || request.follow {
            self.tracks = self.lanes.values().map(|lane| lane.ledger.all_tracks()).sum();
        }
        if !parsed.is_blank {
            self.has_content = true;
            self.ending.extend(parsed.ending);
        }
        self.lines = after;
        self.has_ended = parsed.is_last;
        self.closed = heard.filter(|_| parsed.is_last).map(|_| Instant::now());
    }

    pub fn inputs(&self) -> impl Iterator<Item = Input<'_>> {
        let has_records = |lane: &Lane| lane.ledger.facts.records > 0 || lane.ledger.facts.damage.is_some();
        let end = match &self.error {
            Some(error) => End::Failed(error.clone()),
            None if !self.has_ended => End::Open,
            None if let Some(end) = self.bad_end() => end,
            None if self.has_content => End::Read,
            None => End::Blank,
        };
        let now = self.closed.unwrap_or_else(Instant::now);
        let stand_in = self.lanes.values().next().filter(|_| !self.lanes.values().any(has_records));
        let used = self.lanes.values().filter(move |lane| has_records(lane)).chain(stand_in);
        // A finished capture says itself when it ended, and must read the same from its file.
        let is_timed = self.origin.named || !self.has_ended;
        let silence = move |lane: &Lane| if is_timed { lane.clock.silence(now) } else { 0 };
        used.map(move |lane| Input { ledger: &lane.ledger, end: end.clone(), silence: silence(lane) })
    }

    /// The latest stay in any case, as they may have only begun.
    fn forget_quietest(&mut self) {
        let mut last_lines = Vec::from_iter(self.lanes.values().map(|lane| lane.ledger.lines));
        let cutoff = *last_lines.select_nth_unstable(self.lanes.len() - LIVE_WRITERS / 2).1;
        self.lanes.retain(|_, lane| lane.ledger.lines >= cutoff || lane.ledger.may_hide_loop());
    }

    fn bad_end(&self) -> Option<End> {
        let (problem, origin) = (self.ending.problem()?, &self.origin);
        let is_only_error = self.ending.has_failure() && self.lines <= ERROR_LINES;
        let is_optional = self.ending.lacks_nothing() || (!origin.named && input::may_fail(&origin.name));
        if is_only_error && is_optional {
            Some(End::Absent)
        } else if origin.named {
            // A single line is shown as unrecognised input.
            (self.lines > 1).then_some(End::Failed(problem))
        } else if is_only_error {
            Some(End::Failed(problem))
        } else {
            // In a bundle, the ending is a container's own.
            origin.container.is_none().then_some(End::Doubtful(problem))
        }
    }

    fn lane(&mut self, writer: WriterKey) -> &mut Lane {
        self.lanes.entry(writer).or_insert_with_key(|writer| {
            let container = writer.container.clone().or(self.origin.container.clone());
            let ledger = Ledger::new(Origin { container, ..self.origin.clone() });
            Lane {
                assembler: Assembler::at_start_of_stream(),
                sequence: Sequence::default(),
                clock: LiveClock::default(),
                ledger,
                traffic: None,
            }
        })
    }
}

impl Lane {
    fn absorb(
        &mut self,
        mut batch: Batch,
        lines_before: u64,
        heard: Option<Heard>,
        recognizer: &Recognizer,
        request: &Request,
    ) {
        if let Some(traffic) = batch.traffic.take() {
            self.traffic.get_or_insert_default().extend(*traffic);
        }
        self.sequence.advance(recognizer, &mut batch);
        if let Some(heard) = heard {
            self.clock.stamp(&mut batch, heard);
        }
        self.ledger.absorb(&mut batch, lines_before, request.purpose());
        recognizer.recycle(batch);
        if request.follow {
            self.ledger.trim();
        }
    }
}
