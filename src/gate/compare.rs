//! Sorts the loops of two runs into fixed, new and remaining.

use serde::Serialize;

use super::counterparts::Counterparts;
use super::watched::{Need, Reach, Views};
use crate::config::thresholds::Thresholds;
use crate::model::{Finding, Report, SCHEMA, Severity, Source, Verdict};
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
    if after.findings.iter().any(|finding| finding.gates(gate)) {
        comparison.verdict = Verdict::Loops;
    } else if is_unproven || has_no_reference || before.coverage.lacks_input() || !after.coverage.blockers.is_empty() {
        comparison.verdict = Verdict::Inconclusive;
    }
    comparison
}

fn missing_evidence(finding: &Finding, before: &Report, after: &Report, thresholds: &Thresholds) -> Option<Missing> {
    if after.coverage.filtered_out.iter().any(|object| same_stem(object, &finding.object)) {
        return Some(Missing::UnfilteredReport);
    }
    let (showed, could_show) = (witnesses_of(finding, before), witnesses_of(finding, after));
    let (early, later): (Vec<&Source>, Vec<&Source>) =
        could_show.into_iter().partition(|source| may_be_opening(source, &showed, finding, thresholds));
    let need = Need::of(finding, &views(&showed), thresholds);
    let reaches: Vec<Option<Reach>> = views(&later).on(finding).collect();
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

fn witnesses_of<'a>(finding: &Finding, report: &'a Report) -> Vec<&'a Source> {
    let shares_view = |source: &&Source| source.witnesses.iter().any(|witness| finding.witnesses.contains(witness));
    report.coverage.sources.iter().filter(shares_view).collect()
}

fn views<'a>(sources: &[&'a Source]) -> Views<'a> {
    let mut views = Views::default();
    for source in sources {
        let reach = Reach::of(source.status, source.first_seen.zip(source.last_seen), source.records, source.cycles);
        source.witnesses.iter().for_each(|witness| views.add(witness, reach));
    }
    views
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
