//! Sorts the loops of two runs into fixed, new and remaining.

use serde::Serialize;

use super::counterparts::Counterparts;
use super::watched::{Need, Reach, Views};
use crate::config::thresholds::Thresholds;
use crate::model::{Finding, Report, SCHEMA, Severity, Source, SourceStatus, Time, Verdict};
use crate::normalize::name::same_stem;

/// No rule takes longer than this to report a fast loop.
const SURE_SECONDS: f64 = 120.0;

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub schema: u32,
    pub tool_version: &'static str,
    pub verdict: Verdict,
    pub new: Vec<Finding>,
    pub remaining: Vec<Remaining>,
    pub not_enough_evidence: Vec<Unproven>,
    pub fixed: Vec<Finding>,
    /// What could not be judged on either side.
    pub notes: Vec<String>,
}

/// The loop as AFTER shows it.
#[derive(Debug, Serialize)]
pub struct Remaining {
    #[serde(flatten)]
    pub after: Finding,
    pub before: Finding,
}

/// A loop of BEFORE that AFTER does not show, and could not have shown.
#[derive(Debug, Serialize)]
pub struct Unproven {
    #[serde(flatten)]
    pub before: Finding,
    pub missing: Missing,
}

/// What AFTER lacks.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "what", content = "needed", rename_all = "kebab-case")]
pub enum Missing {
    Source,
    CompleteSource,
    LaterSource,
    UnfilteredReport,
    Cycles(u64),
    Seconds(f64),
    Records(u32),
}

pub fn compare(before: &Report, after: &Report, gate: Severity, thresholds: &Thresholds) -> Comparison {
    let mut comparison = Comparison {
        schema: SCHEMA,
        tool_version: env!("CARGO_PKG_VERSION"),
        verdict: Verdict::Clean,
        new: Vec::new(),
        remaining: Vec::new(),
        not_enough_evidence: Vec::new(),
        fixed: Vec::new(),
        notes: Vec::new(),
    };
    let (earlier, later) = (Counterparts::among(&before.findings), Counterparts::among(&after.findings));
    for finding in &after.findings {
        match earlier.of(finding) {
            Some(earlier) => comparison.remaining.push(Remaining { after: finding.clone(), before: earlier.clone() }),
            None => comparison.new.push(finding.clone()),
        }
    }
    for finding in before.findings.iter().filter(|finding| later.of(finding).is_none()) {
        match missing_evidence(finding, before, after, thresholds) {
            Some(missing) => comparison.not_enough_evidence.push(Unproven { before: finding.clone(), missing }),
            None => comparison.fixed.push(finding.clone()),
        }
    }

    comparison.notes.extend(before.coverage.blockers.iter().map(|note| format!("BEFORE: {note}")));
    comparison.notes.extend(after.coverage.notes.iter().map(|note| format!("AFTER: {note}")));
    let has_no_reference = before.findings.is_empty() && !before.coverage.blockers.is_empty();
    let is_unproven = comparison.not_enough_evidence.iter().any(|unproven| unproven.before.gates(gate));
    let is_blocked = !after.coverage.blockers.is_empty() && !is_only_silent(after, &comparison.fixed);
    if after.findings.iter().any(|finding| finding.gates(gate)) {
        comparison.verdict = Verdict::Loops;
    } else if is_unproven || has_no_reference || before.coverage.lacks_input() || is_blocked {
        comparison.verdict = Verdict::Inconclusive;
    }
    comparison
}

fn missing_evidence(finding: &Finding, before: &Report, after: &Report, thresholds: &Thresholds) -> Option<Missing> {
    if after.coverage.filtered_out.iter().any(|object| same_stem(object, &finding.object)) {
        return Some(Missing::UnfilteredReport);
    }
    let showed = sources_with(&finding.witnesses, before);
    // A controller that has nothing left to say is still known by the Lease that it holds.
    let leases = showed.iter().flat_map(|source| &source.witnesses).filter(|witness| witness.starts_with("lease:"));
    let witnesses: Vec<String> = finding.witnesses.iter().chain(leases).cloned().collect();
    let could_show = sources_with(&witnesses, after);
    let (early, later): (Vec<&Source>, Vec<&Source>) =
        could_show.into_iter().partition(|source| may_be_opening(source, &showed, finding, thresholds));
    let need = Need::of(finding, &views(&showed, before), thresholds);
    let reaches: Vec<Option<Reach>> = views(&later, after).on(&witnesses).collect();
    if reaches.iter().flatten().any(|reach| need.is_met_by(*reach)) {
        None
    } else if reaches.is_empty() {
        Some(if early.is_empty() { Missing::Source } else { Missing::LaterSource })
    } else if reaches.iter().any(Option::is_none) {
        Some(Missing::CompleteSource)
    } else {
        let length = need.cycles.map(Missing::Cycles).or(need.seconds.map(|seconds| Missing::Seconds(seconds.ceil())));
        length.or(Some(Missing::Records(need.records)))
    }
}

fn sources_with<'a>(witnesses: &[String], report: &'a Report) -> Vec<&'a Source> {
    let shares_view = |source: &&Source| source.witnesses.iter().any(|witness| witnesses.contains(witness));
    report.coverage.sources.iter().filter(shares_view).collect()
}

fn views<'a>(sources: &[&'a Source], report: &Report) -> Views<'a> {
    let mut views = Views::default();
    for source in sources {
        let reach = Reach::of(source.status, span(source, report), source.records, source.cycles);
        source.witnesses.iter().for_each(|witness| views.add(witness, reach));
    }
    views
}

/// A container was idle from its last line up to the gather, unless it has restarted and so may have been down.
fn span(source: &Source, report: &Report) -> Option<(Time, Time)> {
    let is_earlier_run = |other: &Source| {
        other.controller == source.controller
            && other.source.rsplit('/').next().is_some_and(|file| file.contains("previous"))
    };
    let idle_until = source.gathered_at.filter(|_| !report.coverage.sources.iter().any(is_earlier_run));
    source.first_seen.zip(source.last_seen.max(idle_until))
}

/// AFTER was read whole, and lacks only lines: it has far too few to hold any of the loops that it proves fixed.
fn is_only_silent(after: &Report, fixed: &[Finding]) -> bool {
    let slowest = fixed.iter().map(|finding| finding.period_seconds.unwrap_or(f64::INFINITY)).reduce(f64::max);
    let is_silent = |source: &Source| {
        let seconds = span(source, after).map(|(first, last)| last.seconds_since(first));
        source.status == SourceStatus::TooShort
            && seconds.zip(slowest).is_some_and(|(seconds, period)| source.records as f64 * 2.0 * period < seconds)
    };
    !fixed.is_empty() && after.coverage.blockers.len() == 1 && after.coverage.sources.iter().all(is_silent)
}

/// True for what may be an early part of a source that `showed` the loop: it ends while that source runs and the
/// loop has yet to end, and holds too little of the loop's time for every rule to have reported it.
fn may_be_opening(source: &Source, showed: &[&Source], finding: &Finding, thresholds: &Thresholds) -> bool {
    let spans = source.first_seen.zip(source.last_seen).zip(finding.first_seen.zip(finding.last_seen));
    let Some(((first, last), (loop_start, loop_end))) = spans else { return false };
    let sure_repeats = if finding.cycles.is_some() { 2.0 } else { 2.0 * f64::from(thresholds.storm_repeats.get()) };
    let sure_seconds = SURE_SECONDS.max(sure_repeats * finding.period_seconds.unwrap_or_default());
    showed.iter().any(|earlier| earlier.first_seen.is_some_and(|start| start <= last))
        && last < loop_end
        && last.seconds_since(first.max(loop_start)) < sure_seconds
}
