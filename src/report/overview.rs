//! What every format says about the run as a whole.

use std::collections::{BTreeMap, HashSet};

use super::words::{Calendar, counted, duration, number};
use crate::model::{Finding, Report, Severity, Source, SourceStatus, SourceType, Time, Verdict};

pub fn is_minor(finding: &Finding) -> bool {
    finding.severity == Severity::Low && finding.allowed.is_none()
}

/// `2 loops, 1 allowed, 3 minor`, with no full stop. Only a clean verdict earns "No loops".
pub fn headline(report: &Report) -> String {
    let count = |is_counted: fn(&Finding) -> bool| report.findings.iter().filter(|finding| is_counted(finding)).count();
    let (allowed, minor) = (count(|finding| finding.allowed.is_some()), count(is_minor));
    let loops = report.findings.len() - allowed - minor;
    let mut parts = Vec::new();
    if loops > 0 {
        parts.push(counted(loops, "loop"));
    }
    for (count, adjective) in [(allowed, "allowed"), (minor, "minor")].into_iter().filter(|(count, _)| *count > 0) {
        parts.push(match parts.is_empty() {
            true => counted(count, &format!("{adjective} finding")),
            false => format!("{} {adjective}", number(count as u64)),
        });
    }
    match (report.verdict, parts.join(", ")) {
        (Verdict::Inconclusive, counts) if counts.is_empty() => "Inconclusive".to_owned(),
        (Verdict::Inconclusive, counts) => format!("Inconclusive, with {counts}"),
        (_, counts) if counts.is_empty() => "No loops".to_owned(),
        (Verdict::Clean, counts) if loops + allowed == 0 => format!("No loops, {counts}"),
        (_, counts) => counts,
    }
}

/// `Read 41,220 records from 2 logs over 28m. Cluster version 4.18.3.`
pub fn scope(report: &Report) -> String {
    let version = report.cluster.version.as_ref().map(|version| format!(" Cluster version {version}."));
    what_was_read(&report.coverage.sources) + &version.unwrap_or_default()
}

fn what_was_read(sources: &[Source]) -> String {
    let mut types = BTreeMap::new();
    for source in sources.iter().filter(|source| source.records > 0) {
        *types.entry(source.source_type).or_insert(0) += 1;
    }
    let mut kinds: Vec<_> = types.into_iter().map(|(kind, count)| counted(count, source_noun(kind))).collect();
    let Some(last) = kinds.pop() else { return "Read no records.".to_owned() };
    let kinds = if kinds.is_empty() { last } else { format!("{} and {last}", kinds.join(", ")) };
    let records = sources.iter().map(|source| source.records as usize).sum();
    let length = extent(sources).map(|(first, last)| last.seconds_since(first)).filter(|seconds| *seconds >= 1.0);
    let over = length.map(|seconds| format!(" over {}", duration(seconds))).unwrap_or_default();
    format!("Read {} from {kinds}{over}.", counted(records, "record"))
}

/// The first and last time that the input watched. A snapshot's times are its objects' ages, so they do not count.
pub fn extent(sources: &[Source]) -> Option<(Time, Time)> {
    let histories = || sources.iter().filter(|source| source.source_type != SourceType::Snapshot);
    histories()
        .filter_map(|source| source.first_seen)
        .min()
        .zip(histories().filter_map(|source| source.last_seen).max())
}

pub fn calendar(report: &Report) -> Calendar {
    Calendar { year_assumed: report.coverage.sources.iter().any(|source| source.year_assumed) }
}

/// A titled list of remarks on what could not be judged.
pub struct Caveats<'a> {
    pub title: &'static str,
    pub notes: Vec<&'a str>,
}

/// The blockers, then the other notes. Empty lists are left out.
pub fn caveats(report: &Report) -> Vec<Caveats<'_>> {
    let blockers: Vec<&str> = report.coverage.blockers.iter().map(String::as_str).collect();
    let blocking: HashSet<&str> = blockers.iter().copied().collect();
    let others = report.coverage.notes.iter().map(String::as_str).filter(|note| !blocking.contains(note)).collect();
    let title = if report.verdict == Verdict::Inconclusive { "Why there is no verdict" } else { "There may be more" };
    let lists = [Caveats { title, notes: blockers }, Caveats { title: "Notes", notes: others }];
    lists.into_iter().filter(|list| !list.notes.is_empty()).collect()
}

pub fn source_noun(kind: SourceType) -> &'static str {
    match kind {
        SourceType::Log => "log",
        SourceType::Audit => "audit log",
        SourceType::Watch => "watch stream",
        SourceType::Events => "Event list",
        SourceType::Snapshot => "snapshot",
    }
}

pub fn source_status(status: SourceStatus) -> &'static str {
    match status {
        SourceStatus::Read => "read",
        SourceStatus::TooShort => "too short",
        SourceStatus::Empty => "empty",
        SourceStatus::Unrecognized => "unrecognised",
        SourceStatus::Damaged => "damaged",
        SourceStatus::Interrupted => "interrupted",
    }
}
