//! Says what was read and what could not be judged, so that "clean" is never a guess.

use std::collections::BTreeSet;

use super::clock::Clock;
use super::history::{Frame, program_of};
use super::judge::{Demand, Judge};
use super::series::{Part, Series};
use super::status::{self, LEAST_CYCLES, Reading, Standing};
use super::witness::{View, witnesses};
use super::{Detector, Input};
use crate::model::{Action, Coverage, Severity, Source, SourceStatus, SourceType, aspect, hash};
use crate::recognize::CVO;
use crate::spread;

/// A line that a source repeats heavily and that names no object.
pub struct Gap {
    count: u64,
    source: String,
    message: String,
    template: u64,
}

pub fn gaps(judge: &Judge<'_>) -> impl Iterator<Item = Gap> {
    let untied = judge.history.general.iter().filter(|series| series.shape.action == Action::Untied);
    let storm = judge.storm(judge.thresholds.writes_per_minute);
    let heavy = untied.filter(move |series| {
        let demand = Demand { repeats: storm.repeats * 2, unclocked: Some(storm.finished), ..storm };
        judge.rule(&series.points, series.has_clock, demand).is_some_and(|ruling| ruling.severity > Severity::Low)
    });
    heavy.map(|series| Gap {
        count: series.count(),
        source: judge
            .history
            .container
            .map_or_else(|| series.variants[0].0.to_owned(), |found| format!("{} in {}", found.name, found.pod)),
        message: series.shape.label().to_owned(),
        template: series.shape.template,
    })
}

pub fn describe(detector: &Detector<'_>, frame: Frame, mut gaps: Vec<Gap>, shows_loop: bool) -> Coverage {
    let Detector { inputs, skipped_files, .. } = *detector;
    let described = spread::map(inputs, detector.threads, |input| source(input, frame, !gaps.is_empty()));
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
    coverage.notes.extend(too_few_cycles.filter(|note| !coverage.blockers.contains(note)));
    if coverage.sources.iter().any(|source| source.year_assumed) {
        coverage.notes.push("The input gives no year, so the year in these times is a stand-in.".to_owned());
    }
    gaps.sort_by(|a, b| (b.count, &a.source, &a.message).cmp(&(a.count, &b.source, &b.message)));
    gaps.dedup_by(|a, b| a.source == b.source || a.template == b.template);
    coverage.notes.extend(gaps.iter().take(3).map(|Gap { count, source, message, .. }| {
        format!("{source} repeats a line about no known object {count} times, which could not be judged (see `hotloop count`): {message}")
    }));
    coverage
}

fn source(input: &Input<'_>, frame: Frame, has_gaps: bool) -> (Source, Standing) {
    let (ledger, facts) = (input.ledger, &input.ledger.facts);
    let clock = Clock::of(facts, frame.newest);
    let extent = clock.extent.map(|(first, last)| (first.max(frame.since), last.min(frame.until)));
    let program = program_of(input);
    let shapes = || ledger.tracks.values().map(|track| track.shape()).filter(|shape| shape.is_about_object());
    let marks = || {
        ledger
            .tracks
            .values()
            .find(|track| track.shape().action == Action::Cycle && track.shape().aspect() == aspect::RECONCILING)
    };
    let in_bounds =
        |track| Series::new(&[Part { source: "", clock, track }], false, (frame.since, frame.until)).count();
    let cycles = (facts.program == Some(CVO)).then(|| marks().map_or(0, in_bounds));
    let has_objects = shapes().next().is_some();
    let standing =
        Reading { facts, end: &input.end, origin: &ledger.origin, extent, cycles, has_objects, has_gaps }.standing();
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
