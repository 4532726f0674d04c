//! Says what was read and what could not be judged, so that "clean" is never a guess.

use std::collections::BTreeSet;

use super::clock::Clock;
use super::history::{Frame, program_of};
use super::judge::{Demand, Judge};
use super::series::{Part, Series};
use super::witness::{View, witnesses};
use super::{Detector, End, Input};
use crate::model::{Action, Coverage, NO_SUCH_PATH, SECOND, Severity, Source, SourceStatus, SourceType, aspect, hash};
use crate::recognize::CVO;
use crate::spread;

const LEAST_RECORDS: u64 = 20;
const LEAST_SPAN: i64 = 30 * SECOND;
const LEAST_CYCLES: u64 = 2;
const MOST_NAMED: usize = 10;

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
    let mut coverage = Coverage { skipped_files, ..Coverage::default() };
    let mut problems = Vec::new();
    let mut described =
        spread::map(inputs, detector.threads, |input| source(input, frame, !gaps.is_empty())).into_iter();
    for lanes in inputs.chunk_by(|a, b| a.ledger.origin.name == b.ledger.origin.name) {
        let mut sources: Vec<(Source, &Input<'_>)> = described.by_ref().take(lanes.len()).zip(lanes).collect();
        // A stream's lines outside any envelope, such as a prompt, are no source of their own.
        if sources
            .iter()
            .any(|(source, _)| source.status != SourceStatus::Empty && source.status != SourceStatus::Unrecognized)
        {
            sources.retain(|(source, _)| !matches!(source.status, SourceStatus::Empty | SourceStatus::Unrecognized));
        }
        for (source, input) in sources {
            let problem = problem(&source, input);
            let holds_nothing = matches!(source.status, SourceStatus::Empty | SourceStatus::Unrecognized)
                || (source.source_type == SourceType::Snapshot && source.witnesses.is_empty());
            if problem.is_none() && holds_nothing && !input.ledger.origin.named {
                coverage.skipped_files += 1;
                continue;
            }
            problems.extend(problem.map(|problem| format!("{}: {problem}", source.source)));
            coverage.sources.push(source);
        }
    }
    problems.dedup();
    if problems.len() > MOST_NAMED + 1 {
        let more = problems.split_off(MOST_NAMED).len();
        problems.push(format!("{more} more inputs were not read in full; `-o json` lists them all."));
    }
    coverage.blockers = problems;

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

fn problem(source: &Source, input: &Input<'_>) -> Option<String> {
    let facts = &input.ledger.facts;
    match (source.status, &input.end, &facts.damage) {
        (SourceStatus::Damaged, End::Failed(error), _) if error == NO_SUCH_PATH => Some(error.clone()),
        (SourceStatus::Damaged, End::Failed(error), _) => Some(format!("could not be read in full: {error}")),
        (SourceStatus::Damaged, _, Some((line, cause))) => Some(format!("line {line}: {cause}")),
        (SourceStatus::Interrupted, ..) => Some("was not read to its end".to_owned()),
        _ if !input.ledger.origin.named => None,
        (SourceStatus::Empty, ..) => {
            Some("is empty; if a command wrote it, see whether that command failed".to_owned())
        }
        (SourceStatus::Unrecognized, ..) => Some(match &facts.first_stray_line {
            Some(line) => format!("is not a log, a watch, Events or an audit log. It begins: {line}"),
            None => "is not a log, a watch, Events or an audit log".to_owned(),
        }),
        _ => None,
    }
}

fn source(input: &Input<'_>, frame: Frame, has_gaps: bool) -> Source {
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
    let span = extent.map_or(0, |(first, last)| last.0 - first.0);
    // `kubectl logs -l` shows ten lines. A few more, over many minutes, are a quiet controller's whole log.
    let is_long = (facts.records >= LEAST_RECORDS && span >= LEAST_SPAN)
        || (facts.records > LEAST_RECORDS / 2 && span >= 10 * LEAST_SPAN);
    let is_enough = match facts.source_type {
        SourceType::Log if cycles.is_some() => cycles >= Some(LEAST_CYCLES),
        SourceType::Log => is_long && (has_objects || (facts.has_klog && !has_gaps)),
        SourceType::Audit => is_long,
        SourceType::Watch | SourceType::Events => facts.records >= LEAST_RECORDS / 4,
        SourceType::Snapshot => has_objects,
    };
    let status = match &input.end {
        End::Failed(_) => SourceStatus::Damaged,
        _ if facts.damage.is_some() => SourceStatus::Damaged,
        End::Open => SourceStatus::Interrupted,
        End::Blank => SourceStatus::Empty,
        End::Read
            if facts.understood == 0 && facts.program.is_none() && !(has_objects && facts.records >= LEAST_RECORDS) =>
        {
            SourceStatus::Unrecognized
        }
        End::Read if is_enough && extent.is_none_or(|(first, last)| first <= last) => SourceStatus::Read,
        End::Read => SourceStatus::TooShort,
    };
    let variants = ledger.tracks.values().flat_map(|track| &track.variants).map(|variant| &variant.shape);
    let mut seen = foldhash::HashSet::default();
    let mut views: Vec<View<'_>> =
        variants.filter(|shape| shape.is_about_object()).map(View::of).filter(|view| seen.insert(hash(view))).collect();
    views.extend(facts.watched_kinds.iter().map(|kind| View { kind, ..View::default() }));
    views.extend((program.is_some() || facts.source_type == SourceType::Events).then(View::default));
    let witnesses: BTreeSet<String> =
        views.into_iter().flat_map(|view| witnesses(facts.source_type, program, view)).collect();
    Source {
        source: ledger.origin.name.clone(),
        source_type: facts.source_type,
        controller: program.map(str::to_owned),
        status,
        records: facts.records,
        first_seen: clock.extent.map(|(first, _)| first),
        last_seen: clock.extent.map(|(_, last)| last),
        gathered_at: frame.gather_time.filter(|_| !ledger.origin.named && ledger.origin.container.is_some()),
        cycles,
        year_assumed: clock.is_year_assumed,
        witnesses: witnesses.into_iter().collect(),
    }
}
