//! Sorts the loops of two runs into fixed, new and remaining.

use serde::Serialize;

use super::is_partial;
use super::watched::{Need, Reach, Views};
use crate::config::thresholds::Thresholds;
use crate::model::{Finding, Report, SCHEMA, Severity, Source, Time, Verdict};
use crate::normalize::name::same_stem;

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
    for finding in &after.findings {
        match counterpart(finding, &before.findings) {
            Some(earlier) => comparison.remaining.push(Remaining { after: finding.clone(), before: earlier.clone() }),
            None => comparison.new.push(finding.clone()),
        }
    }
    let views_before = views(&before.coverage.sources, span);
    for finding in before.findings.iter().filter(|finding| counterpart(finding, &after.findings).is_none()) {
        let views_after = views(&after.coverage.sources, |source| span_that_counts(source, finding, before));
        match missing_evidence(finding, Need::of(finding, &views_before, thresholds), &views_after) {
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
    } else if is_unproven || has_no_reference || is_partial(&before.coverage) || !after.coverage.blockers.is_empty() {
        comparison.verdict = Verdict::Inconclusive;
    }
    comparison
}

/// The same loop among the findings of another run, or of another moment.
pub fn counterpart<'a>(finding: &Finding, others: &'a [Finding]) -> Option<&'a Finding> {
    let is_same_object = |other: &&Finding| other.object == finding.object;
    others.iter().find(is_same_object).or_else(|| others.iter().find(|other| same_stem(&other.object, &finding.object)))
}

fn missing_evidence(finding: &Finding, need: Need, views: &Views) -> Option<Missing> {
    let reaches: Vec<Option<Reach>> = views.on(finding).collect();
    if reaches.iter().flatten().any(|reach| need.is_met_by(*reach)) {
        None
    } else if reaches.is_empty() {
        Some(Missing::Source)
    } else if reaches.iter().any(Option::is_none) {
        Some(Missing::CompleteSource)
    } else {
        let length = need.cycles.map(Missing::Cycles).or(need.seconds.map(|seconds| Missing::Seconds(seconds.ceil())));
        length.or(Some(Missing::Records(need.records)))
    }
}

fn views(sources: &[Source], span: impl Fn(&Source) -> Option<(Time, Time)>) -> Views<'_> {
    let mut views = Views::default();
    for source in sources {
        let reach = Reach::of(source.status, span(source), source.records, source.cycles);
        source.witnesses.iter().for_each(|witness| views.add(witness, reach));
    }
    views
}

fn span(source: &Source) -> Option<(Time, Time)> {
    source.first_seen.zip(source.last_seen)
}

/// A source that overlaps BEFORE may be the same log, whose quiet opening says nothing about a fix.
fn span_that_counts(source: &Source, finding: &Finding, before: &Report) -> Option<(Time, Time)> {
    let (first, last) = span(source)?;
    let Some(loop_start) = finding.first_seen.filter(|loop_start| *loop_start > first) else {
        return Some((first, last));
    };
    let showed_loop = |source: &&Source| source.witnesses.iter().any(|witness| finding.witnesses.contains(witness));
    let overlaps = before.coverage.sources.iter().filter(showed_loop).filter_map(span).any(|(start, _)| start <= last);
    Some((if overlaps { loop_start.min(last) } else { first }, last))
}
