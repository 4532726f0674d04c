//! Says what was read and what could not be judged, so that "clean" is never a guess.

use std::collections::BTreeSet;

use super::filter::Filter;
use super::status::{self, LEAST_CYCLES, Reading, Standing};
use super::witness::{View, witnesses};
use crate::history::clock::Clock;
use crate::history::{Frame, Input, Piece, Series};
use crate::model::{Coverage, Cycle, Source, SourceStatus, SourceType, hash};
use crate::programs::CVO;
use crate::recognize::Action;
use crate::spread;

pub fn describe(
    inputs: &[Input<'_>],
    skipped_files: u64,
    frame: Frame,
    filter: &Filter,
    shows_loop: bool,
    threads: usize,
) -> Coverage {
    let described = spread::map(inputs, threads, |input| source(input, frame));
    let mut coverage = status::account(described, skipped_files);

    let is_cvo = |source: &&Source| source.controller.as_deref() == Some(CVO);
    let cycles: Option<u64> =
        coverage.sources.iter().filter(is_cvo).map(|source| source.cycles.unwrap_or(0)).reduce(|a, b| a + b);
    let too_few_cycles = cycles.filter(|cycles| *cycles < LEAST_CYCLES).map(|cycles| {
        format!("The {CVO} log holds {cycles} of the {LEAST_CYCLES} Reconciling cycles that it takes to see which objects are rewritten in each.")
    });
    let has_enough = shows_loop
        || coverage.sources.iter().any(|source| source.status == SourceStatus::Read)
        || cycles >= Some(LEAST_CYCLES);
    if !has_enough && coverage.blockers.is_empty() {
        coverage.blockers.push(too_few_cycles.clone().unwrap_or_else(|| {
            let reason = if coverage.sources.is_empty() {
                "holds a log, a watch, Events or an audit log"
            } else {
                "says enough about Kubernetes objects, for long enough, to show a loop"
            };
            format!("No input {reason}.")
        }));
    }
    coverage.notes = coverage.blockers.clone();
    let is_of_interest = filter.matches_a_controller([CVO]);
    coverage.notes.extend(too_few_cycles.filter(|note| is_of_interest && !coverage.blockers.contains(note)));
    coverage
}

fn source(input: &Input<'_>, frame: Frame) -> (Source, Standing) {
    let (ledger, facts) = (input.ledger, &input.ledger.facts);
    let clock = Clock::of(facts, frame.newest);
    let extent = clock.extent.map(|(first, last)| (first.max(frame.since), last.min(frame.until)));
    let program = input.program();
    let shapes = || ledger.tracks.values().map(|track| track.shape()).filter(|shape| shape.is_about_object());
    let marks = || ledger.tracks.values().find(|track| track.shape().action == Action::Cycle(Cycle::Steady));
    let in_bounds =
        |track| Series::new(&[Piece { source: "", clock, track }], false, (frame.since, frame.until)).count();
    let cycles = (facts.program == Some(CVO)).then(|| marks().map_or(0, in_bounds));
    let has_objects = shapes().next().is_some();
    let standing = Reading { facts, end: &input.end, origin: &ledger.origin, extent, cycles, has_objects }.standing();
    let variants = ledger.tracks.values().flat_map(|track| &track.variants).map(|variant| &variant.shape);
    let mut seen = foldhash::HashSet::default();
    let mut views: Vec<View<'_>> =
        variants.filter(|shape| shape.is_about_object()).map(View::of).filter(|view| seen.insert(hash(view))).collect();
    views.extend(facts.watched_kinds.iter().map(|kind| View { kind, ..View::default() }));
    views.extend((program.is_some() || facts.source_type == SourceType::Events).then(View::default));
    let witnesses: BTreeSet<String> =
        views.into_iter().flat_map(|view| witnesses(facts.source_type, program, view)).collect();
    let source = Source {
        source: ledger.origin.name.clone(),
        source_type: facts.source_type,
        controller: program.map(str::to_owned),
        status: standing.status,
        records: facts.records,
        first_seen: clock.extent.map(|(first, _)| first),
        last_seen: clock.extent.map(|(_, last)| last),
        gathered_at: frame.gather_time.filter(|_| !ledger.origin.named && ledger.origin.container.is_some()),
        cycles,
        year_assumed: clock.is_year_assumed,
        witnesses: witnesses.into_iter().collect(),
    };
    (source, standing)
}
